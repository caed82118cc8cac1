package compare

import (
	"context"
	"encoding/json/v2"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"sync"

	"github.com/nodmcp/nod-mcp/nod/internal/fuzzy"
	"github.com/nodmcp/nod-mcp/nod/model"
	"github.com/nodmcp/nod-mcp/nod/pipeline"
	"github.com/nodmcp/nod-mcp/nod/shopping"
)

const queryParam = "query"

// textParameterNames are the usual names of a search's text parameter, the most certain first.
var textParameterNames = []string{
	queryParam, "q", "search", "search_query", "search_term", "search_term_string", "search_text", "term", "keyword", "keywords", "text", "s",
}

// getPlaceholderPattern matches the first variable of an RFC 6570 expression, such as {term} or {?q}.
var getPlaceholderPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\{([?&]?)(\w+)`) })

// adaptParams turns the params of the shopping search into those of a business's own search, and returns warnings.
// For example, {"query": "tea", "max_price": 9} becomes {"term": "tea"} where the search takes only term.
func adaptParams(ctx context.Context, runner *pipeline.Runner, finding *Finding, params pipeline.Params) (pipeline.Params, []string) {
	_, isShop := finding.Verdict.Offer.Binding.(model.ShopBinding)
	if isShop || finding.Verdict.CallWith != model.CallWithQuery {
		return params, nil
	}
	declared := listDeclaredParameters(ctx, runner, finding)
	if len(declared) == 0 {
		return params, nil
	}
	adapted := maps.Clone(params)
	if textName := findTextParameter(declared, params); textName != "" && params[queryParam] != nil {
		delete(adapted, queryParam)
		adapted[textName] = params[queryParam]
	}
	var warnings []string
	for _, parameter := range shopping.ListParameters(shopping.ActionSearch) {
		name := parameter.Name
		isDeclared := slices.ContainsFunc(declared, func(candidate model.Parameter) bool { return candidate.Name == name })
		if name == queryParam || isDeclared || adapted[name] == nil {
			continue
		}
		delete(adapted, name)
		if name != "country" {
			warnings = append(warnings, fmt.Sprintf("It takes no %s, so that param was not applied.", name))
		}
	}
	return adapted, warnings
}

// listDeclaredParameters returns the inputs that the offer names in any way, or that its MCP tool's schema has.
func listDeclaredParameters(ctx context.Context, runner *pipeline.Runner, finding *Finding) []model.Parameter {
	offer := finding.Verdict.Offer
	declared := slices.Clone(offer.Parameters)
	for _, match := range getPlaceholderPattern().FindAllStringSubmatch(offer.URL, -1) {
		declared = append(declared, model.Parameter{Name: match[2], Required: match[1] == ""})
	}
	for index, name := range slices.Concat(offer.RequiredFields, offer.OptionalFields) {
		declared = append(declared, model.Parameter{Name: name, Required: index < len(offer.RequiredFields)})
	}
	if len(declared) > 0 || offer.Binding.Protocol() != model.ProtocolMCP {
		return declared
	}
	input, _, err := runner.DescribeInput(ctx, finding.Domain, offer.Name, false)
	var schema struct {
		Properties map[string]struct{} `json:"properties"`
		Required   []string            `json:"required"`
	}
	if err != nil || json.Unmarshal(input.Schema, &schema) != nil {
		return nil // the query itself reports what is wrong with the server
	}
	isRequired := make(map[string]bool, len(schema.Required))
	for _, name := range schema.Required {
		isRequired[name] = true
	}
	for _, name := range slices.Sorted(maps.Keys(schema.Properties)) {
		declared = append(declared, model.Parameter{Name: name, Required: isRequired[name]})
	}
	return declared
}

// findTextParameter returns the parameter that query stands for, or "" if that is ambiguous.
// It is one with a usual name, else the only required free-text one that params lack, else the only free-text one.
func findTextParameter(declared []model.Parameter, params pipeline.Params) string {
	candidates := slices.DeleteFunc(slices.Clone(declared), func(parameter model.Parameter) bool {
		isText := (parameter.Type == "" || parameter.Type == "string") && len(parameter.Enum) == 0
		return parameter.Name != queryParam && (!isText || params[parameter.Name] != nil)
	})
	for _, name := range textParameterNames {
		for _, candidate := range candidates {
			if fuzzy.IsSameName(candidate.Name, name) {
				return candidate.Name
			}
		}
	}
	if slices.ContainsFunc(candidates, func(candidate model.Parameter) bool { return candidate.Required }) {
		candidates = slices.DeleteFunc(candidates, func(candidate model.Parameter) bool { return !candidate.Required })
	}
	// One name may be declared twice, as a parameter and as a placeholder.
	candidates = slices.CompactFunc(candidates, func(a, b model.Parameter) bool { return a.Name == b.Name })
	if len(candidates) != 1 {
		return ""
	}
	return candidates[0].Name
}
