package openapi

import (
	"encoding/json/jsontext"
	"slices"
	"strings"

	"github.com/nodmcp/nod-mcp/nod/internal/jsondoc"
)

// ConvertValue returns value in the type that the schema declares where no information is lost, and otherwise unchanged.
// For example, the command line gives 4 as "4", and a model may give the order number "7" as 7 or the list [7] as 7.
func (s Schema) ConvertValue(value jsontext.Value) jsontext.Value {
	types := s.ListTypes()
	parsed, err := jsondoc.Parse(value)
	if err != nil || len(types) == 0 || !parsed.Given() || hasAnyType(parsed, types) {
		return value
	}
	switch {
	case parsed.Kind() == jsondoc.String:
		return s.convertText(parsed.Text(), value)
	case parsed.Kind() == jsondoc.Number && slices.Contains(types, "string"):
		return jsontext.Value(`"` + parsed.Raw() + `"`)
	case slices.Contains(types, "array"):
		return s.convertItems([]jsontext.Value{value})
	}
	return value
}

// convertText reads text as JSON or as a comma-separated list. It returns fallback if text fits no declared type.
func (s Schema) convertText(text string, fallback jsontext.Value) jsontext.Value {
	types := s.ListTypes()
	// IsValid refuses a repeated member name, which nod-mcp and the business could read differently.
	if parsed, err := jsondoc.Parse([]byte(text)); err == nil && hasAnyType(parsed, types) && jsontext.Value(text).IsValid() {
		return jsontext.Value(parsed.Raw())
	}
	looksLikeJSON := strings.IndexAny(strings.TrimSpace(text), "[{") == 0
	if !slices.Contains(types, "array") || looksLikeJSON || text == "" {
		return fallback
	}
	var items []jsontext.Value
	for item := range strings.SplitSeq(text, ",") {
		quoted, _ := jsontext.AppendQuote(nil, strings.TrimSpace(item)) // invalid UTF-8 becomes U+FFFD
		items = append(items, quoted)
	}
	return s.convertItems(items)
}

// convertItems returns a JSON array of items, each in the type that the schema declares for its elements.
func (s Schema) convertItems(items []jsontext.Value) jsontext.Value {
	itemSchema := s.getItems()
	if slices.Contains(itemSchema.ListTypes(), "array") { // a schema can be its own item
		itemSchema = Schema{}
	}
	texts := make([]string, len(items))
	for index, item := range items {
		texts[index] = string(itemSchema.ConvertValue(item))
	}
	return jsontext.Value("[" + strings.Join(texts, ",") + "]")
}

func hasAnyType(value jsondoc.Value, types []string) bool {
	return slices.ContainsFunc(types, func(name string) bool { return hasType(value, name) })
}
