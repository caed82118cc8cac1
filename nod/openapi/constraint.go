package openapi

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/nodmcp/nod-mcp/nod/internal/jsondoc"
	"github.com/nodmcp/nod-mcp/nod/internal/sanitize"
)

const maxListedOptions = 30

// findViolatedConstraint returns what value must be to satisfy one schema object's own keywords, or "" if it does.
func (r *reader) findViolatedConstraint(schema, value jsondoc.Value) string {
	for keyword := range r.listMembers(schema) {
		var expected string
		switch name := keyword.Name(); name {
		case "type":
			expected = r.checkType(schema, value)
		case "enum":
			expected = r.checkEnum(keyword, value)
		case "const":
			if !r.isEqual(keyword, value) {
				expected = keyword.Raw()
			}
		case "minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum":
			expected = r.checkRange(schema, keyword, value)
		case "minLength", "maxLength":
			if value.Kind() == jsondoc.String {
				expected = r.checkCount(keyword, utf8.RuneCountInString(r.readText(value)), "%s characters long")
			}
		case "minItems", "maxItems":
			if value.Kind() == jsondoc.Array {
				expected = r.checkCount(keyword, len(slices.Collect(r.listChildren(value))), "a list of %s items")
			}
		}
		if expected != "" {
			return expected
		}
	}
	return ""
}

func (r *reader) checkType(schema, value jsondoc.Value) string {
	var descriptions []string
	for _, name := range r.listTexts(schemaSet{objects: []jsondoc.Value{schema}}, "type") {
		description := describeType(name)
		// Servers take a number for a string, as a postcode often is.
		isScalarForString := name == "string" && value.Kind() != jsondoc.Object && value.Kind() != jsondoc.Array
		if description == "" || hasType(value, name) || isScalarForString {
			return ""
		}
		descriptions = appendFindings(descriptions, description)
	}
	return strings.Join(descriptions, " or ")
}

// describeType returns "" for a name that JSON Schema does not define, such as Swagger's "file".
func describeType(name string) string {
	switch name {
	case "string":
		return "text"
	case "integer":
		return "a whole number"
	case "number":
		return "a number"
	case "boolean":
		return "true or false"
	case "array":
		return "a list"
	case "object":
		return "an object"
	case "null":
		return "null"
	}
	return ""
}

func hasType(value jsondoc.Value, name string) bool {
	switch value.Kind() {
	case jsondoc.String:
		return name == "string"
	case jsondoc.Number:
		number, _ := value.Float()
		return name == "number" || (name == "integer" && number == math.Trunc(number))
	case jsondoc.Bool:
		return name == "boolean"
	case jsondoc.Array:
		return name == "array"
	case jsondoc.Object:
		return name == "object"
	default:
		return name == "null"
	}
}

func (r *reader) checkEnum(enum, value jsondoc.Value) string {
	var options []string
	for option := range r.listChildren(enum) {
		// Documents often put the enum of a list's items on the list.
		isEnumOfItems := value.Kind() == jsondoc.Array && option.Kind() != jsondoc.Array
		if isEnumOfItems || r.isEqual(option, value) {
			return ""
		}
		if len(options) < maxListedOptions {
			options = append(options, sanitize.Truncate(r.readScalar(option), 60))
		} else {
			options[maxListedOptions-1] = "…"
		}
	}
	if len(options) == 0 {
		return ""
	}
	return "one of " + strings.Join(options, ", ")
}

// isEqual compares scalars as they would stand in a URL, so "5" equals 5 and 5.0. Lists and objects are not compared.
func (r *reader) isEqual(option, value jsondoc.Value) bool {
	if option.Kind() == jsondoc.Object || option.Kind() == jsondoc.Array {
		return option.Kind() == value.Kind()
	}
	optionText := r.readScalar(option)
	if optionText == r.readScalar(value) {
		return true
	}
	number, isNumber := value.Float()
	optionNumber, err := strconv.ParseFloat(optionText, 64)
	return isNumber && err == nil && number == optionNumber
}

func (r *reader) checkRange(schema, keyword, value jsondoc.Value) string {
	limit, hasLimit := r.readNumber(keyword)
	if !hasLimit || value.Kind() != jsondoc.Number {
		return ""
	}
	number, _ := r.readNumber(value) // ±Inf if it overflows
	order := cmp.Compare(number, limit)
	// Before OpenAPI 3.1, exclusiveMinimum is a flag on minimum, not a limit of its own.
	switch name := keyword.Name(); {
	case order <= 0 && (name == "exclusiveMinimum" || (name == "minimum" && r.get(schema, "exclusiveMinimum").True())):
		return "more than " + keyword.Raw()
	case order >= 0 && (name == "exclusiveMaximum" || (name == "maximum" && r.get(schema, "exclusiveMaximum").True())):
		return "less than " + keyword.Raw()
	case order < 0 && name == "minimum":
		return "at least " + keyword.Raw()
	case order > 0 && name == "maximum":
		return "at most " + keyword.Raw()
	}
	return ""
}

// checkCount checks a keyword such as maxItems. format describes the value, with %s for "at most 3".
func (r *reader) checkCount(keyword jsondoc.Value, count int, format string) string {
	limit, hasLimit := r.readNumber(keyword)
	isMinimum := strings.HasPrefix(keyword.Name(), "min")
	switch {
	case hasLimit && isMinimum && float64(count) < limit:
		return fmt.Sprintf(format, "at least "+keyword.Raw())
	case hasLimit && !isMinimum && float64(count) > limit:
		return fmt.Sprintf(format, "at most "+keyword.Raw())
	}
	return ""
}

func (r *reader) readNumber(node jsondoc.Value) (number float64, isFinite bool) {
	if node.Kind() != jsondoc.Number {
		return 0, false
	}
	r.addByteCost(len(node.Raw()))
	return node.Float()
}
