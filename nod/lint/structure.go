package lint

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/nodmcp/nod-mcp/nod/internal/jsondoc"
)

var kindNames = [...]string{
	jsondoc.Null:   "null",
	jsondoc.Bool:   "boolean",
	jsondoc.Number: "number",
	jsondoc.String: "string",
	jsondoc.Object: "object",
	jsondoc.Array:  "array",
}

// checkStructure validates the manifest against the schema of its version, and then looks at the keys that are not in it.
func (c *checker) checkStructure() {
	schema := getSchemaV2()
	if c.isVersion1 {
		schema = getSchemaV1()
	}
	c.checkNode(c.root, schema)
	c.checkKeys(c.root, schema, keyContext{isVersion1: c.isVersion1})
}

func (c *checker) checkNode(value jsondoc.Value, node *schemaNode) {
	if node == nil || c.errors.hasOverflowed {
		return
	}
	if !node.acceptsKind(value.Kind()) {
		c.reportWrongType(value, node)
		return
	}
	if node.enum != nil && !slices.Contains(node.enum, value.Text()) {
		c.addError(value, "enum", `%s must be one of "%s"%s%s.`,
			fieldLabel(value), strings.Join(node.enum, `", "`), formatActualValue(value), formatSuggestion(value.Text(), node.enum))
		return
	}
	switch value.Kind() {
	case jsondoc.String:
		c.checkString(value, node)
	case jsondoc.Number:
		c.checkNumber(value, node)
	case jsondoc.Array:
		c.checkArray(value, node)
	case jsondoc.Object:
		c.checkObject(value, node)
	}
	if node.checkFurther != nil {
		node.checkFurther(c, value)
	}
}

func (c *checker) checkString(value jsondoc.Value, node *schemaNode) {
	text := value.Text()
	if node.format != nil && !node.format.isValid(text) {
		c.addError(value, codeFormat, "%s must be %s%s.", fieldLabel(value), node.format.description, formatActualValue(value))
	}
	if node.minLength > 0 && text == "" {
		c.addError(value, codeRange, "%s must not be empty.", fieldLabel(value))
	}
	if length := utf8.RuneCountInString(text); node.maxLength > 0 && length > node.maxLength {
		c.addError(value, codeRange, "%s must have at most %d characters, not %d.", fieldLabel(value), node.maxLength, length)
	}
}

func (c *checker) checkNumber(value jsondoc.Value, node *schemaNode) {
	if node.kinds == nil {
		return
	}
	number, _ := strconv.ParseFloat(value.Raw(), 64) // an out-of-range literal gives an infinity, which compares correctly
	switch {
	case node.isInteger && number != math.Trunc(number):
		c.reportWrongType(value, node)
	case number < node.minimum:
		c.addError(value, codeRange, "%s must be at least %g%s.", fieldLabel(value), node.minimum, formatActualValue(value))
	case number > node.maximum:
		c.addError(value, codeRange, "%s must be at most %g%s.", fieldLabel(value), node.maximum, formatActualValue(value))
	}
}

func (c *checker) checkArray(value jsondoc.Value, node *schemaNode) {
	itemCount := 0
	for item := range value.Children() {
		c.checkNode(item, node.items)
		itemCount++
	}
	if node.maxLength > 0 && itemCount > node.maxLength {
		c.addError(value, codeRange, "%s must have at most %d entries, not %d.", fieldLabel(value), node.maxLength, itemCount)
	}
}

func (c *checker) checkObject(value jsondoc.Value, node *schemaNode) {
	for _, name := range node.required {
		if !value.Get(name).Exists() {
			c.addError(value, "required", "%s lacks %q; add it%s.", fieldLabel(value), name, formatClosedHint(value))
		}
	}
	for member := range value.Members() {
		if property := node.properties[member.Name()]; property != nil {
			c.checkNode(member, property)
		} else {
			c.checkNode(member, node.mapValues)
		}
	}
}

func (c *checker) reportWrongType(value jsondoc.Value, node *schemaNode) {
	var expected []string
	for _, kind := range node.kinds {
		expected = append(expected, kindNames[kind])
	}
	if node.isInteger {
		expected = []string{"integer"}
	}
	c.addError(value, "type", "%s must be of type %s, not %s%s.",
		fieldLabel(value), strings.Join(expected, " or "), kindNames[value.Kind()], formatTypeHint(value, node))
}

// formatTypeHint recognizes a value that is only quoted wrongly, such as "true" for true.
func formatTypeHint(value jsondoc.Value, node *schemaNode) string {
	isLiteral := func(kind jsondoc.Kind) bool { return kind == jsondoc.Number || kind == jsondoc.Bool }
	unquoted, err := jsondoc.Parse([]byte(value.Text()))
	switch {
	case isLiteral(value.Kind()) && node.acceptsKind(jsondoc.String):
		return "; put it in quotes"
	case err == nil && isLiteral(unquoted.Kind()) && node.acceptsKind(unquoted.Kind()):
		return "; remove the quotes"
	case value.Kind() == jsondoc.Null:
		return "; give it a value or remove it"
	}
	return ""
}

// formatActualValue quotes a short scalar, unless it could hold a credential: findings end up in CI logs.
func formatActualValue(value jsondoc.Value) string {
	const maxQuotedBytes = 60
	raw := value.Raw()
	isScalar := value.Kind() != jsondoc.Object && value.Kind() != jsondoc.Array
	if !isScalar || len(raw) > maxQuotedBytes || mayHoldURLCredentials(raw) || containsToken(value.Text()) {
		return ""
	}
	return ", not " + raw
}
