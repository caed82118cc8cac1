package mcp

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/nodmcp/nod-mcp/nod/internal/jsondoc"
	"github.com/nodmcp/nod-mcp/nod/internal/mcpclient"
	"github.com/nodmcp/nod-mcp/nod/model"
	"github.com/nodmcp/nod-mcp/nod/openapi"
	"github.com/nodmcp/nod-mcp/nod/pipeline"
)

const (
	queryParam = "query"
	// maxArgumentBytes bounds a tool's arguments: a person must be able to read all that they approve.
	maxArgumentBytes = 16 << 10
)

// buildArguments converts each param to the type that the tool's input schema declares, and validates the result.
// A param that the schema does not list is a warning. An unreadable schema blocks nothing.
func buildArguments(tool *mcpclient.Tool, params pipeline.Params) (arguments jsontext.Value, warnings []string, err error) {
	schema, _ := openapi.ParseSchema(tool.InputSchema) // after an error it is the zero Schema, which refuses nothing
	converted := pipeline.Params{}
	for name, value := range params {
		converted[name] = schema.GetProperty(name).ConvertValue(value)
	}
	arguments, err = json.Marshal(converted, json.Deterministic(true), jsontext.ReorderRawObjects(true))
	if err != nil {
		return nil, nil, fmt.Errorf("params are not valid JSON: %w", err)
	}
	findings := schema.Validate("", arguments)
	if len(findings.Unknown) > 0 {
		warnings = []string{fmt.Sprintf("The input schema of the tool %.100q does not have %s.", tool.Name, formatNames(findings.Unknown))}
	}
	return arguments, warnings, findings.Err()
}

// checkParamsSize runs before any work whose cost depends on params.
func checkParamsSize(params pipeline.Params) error {
	byteCount := 0
	for name, value := range params {
		byteCount += len(name) + len(value)
	}
	if byteCount > maxArgumentBytes {
		return fmt.Errorf("params take %d bytes, more than the limit of %d KiB", byteCount, maxArgumentBytes>>10)
	}
	return nil
}

// mapFixedArguments returns the arguments of binding.FixedTool. No param reaches the tool under a name that the caller chose.
func mapFixedArguments(binding model.MCPBinding, params pipeline.Params) (arguments jsontext.Value, warnings []string, err error) {
	names := slices.Sorted(maps.Keys(params))
	if binding.QueryArgument == "" {
		if len(names) > 0 {
			return nil, nil, fmt.Errorf("this action takes no params, but params has %s", formatNames(names))
		}
		return jsontext.Value("{}"), nil, nil
	}
	// A shop's search takes these too, so one set of params can compare a site with shops.
	filterNames := []string{"min_price", "max_price", "currency", "country", "cursor"}
	names = slices.DeleteFunc(names, func(name string) bool { return name == queryParam })
	for _, name := range names {
		if !slices.Contains(filterNames, name) {
			return nil, nil, fmt.Errorf("param %.64q is not known; this search takes only %q", name, queryParam)
		}
	}
	if len(names) > 0 {
		warnings = []string{fmt.Sprintf("This site's search has no filters, so the results ignore %s.", formatNames(names))}
	}
	query, _ := jsondoc.Parse(params[queryParam]) // absent if it is not given
	text := query.Text()
	if query.Kind() == jsondoc.Number {
		text = query.Raw()
	}
	if strings.TrimSpace(text) == "" {
		return nil, nil, fmt.Errorf("params needs %q, the text to search for", queryParam)
	}
	arguments, err = json.Marshal(map[string]string{binding.QueryArgument: text})
	return arguments, warnings, err
}

// describeFixedTool returns the params that mapFixedArguments takes.
func describeFixedTool(binding model.MCPBinding, serverURL string) pipeline.InputSchema {
	schema := `{"type":"object","properties":{}}`
	if binding.QueryArgument != "" {
		schema = `{"type":"object","required":["query"],"properties":{"query":{"type":"string","description":"The text to search for."}}}`
	}
	return pipeline.InputSchema{Source: formatToolSource(binding.FixedTool, serverURL), Schema: jsontext.Value(schema)}
}
