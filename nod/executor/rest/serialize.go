package rest

import (
	"encoding/json/jsontext"
	"net/url"
	"strings"

	"github.com/nodmcp/nod-mcp/nod/internal/jsondoc"
	"github.com/nodmcp/nod-mcp/nod/internal/uritemplate"
	"github.com/nodmcp/nod-mcp/nod/openapi"
)

// A field is one name and value of a serialized param. Both are escaped.
type field struct {
	name, value string
	isMember    bool // name is that of an exploded object's member, so every style writes it
	isJSON      bool
}

// An escaper makes text safe for its location.
type escaper func(text string) string

// listFields serializes a param as encoding says. A null, or an empty list or object, has no fields.
func listFields(name string, value jsondoc.Value, encoding openapi.Encoding, escape escaper) []field {
	var fields []field
	addField := func(name string, value jsondoc.Value, isMember bool) {
		text := formatContent(value, encoding.MediaType)
		isJSON := isCollection(value) || openapi.IsJSON(encoding.MediaType)
		if value.Given() {
			fields = append(fields, field{name: escape(name), value: escape(text), isMember: isMember, isJSON: isJSON})
		}
	}
	switch {
	case encoding.Style == "": // by media type: one field for each item of a list
		for item := range value.Items() {
			addField(name, item, false)
		}
	case encoding.MediaType != "" || !isCollection(value):
		addField(name, value, false)
	case encoding.Style == openapi.StyleDeepObject:
		// OpenAPI defines one level. Deeper ones continue in the same way, as in items[0][sku].
		for child := range value.Children() {
			fields = append(fields, listFields(name+"["+child.Name()+"]", child, encoding, escape)...)
		}
	case encoding.Explode && value.Kind() == jsondoc.Object:
		for member := range value.Members() {
			for item := range member.Items() {
				addField(member.Name(), item, true)
			}
		}
	case encoding.Explode:
		for item := range value.Items() {
			addField(name, item, false)
		}
	default:
		if items := listItems(value, escape); len(items) > 0 {
			fields = append(fields, field{name: escape(name), value: strings.Join(items, formatDelimiter(encoding, escape))})
		}
	}
	return fields
}

// listItems returns the escaped elements of a list, or the names and values of an object in turn.
func listItems(collection jsondoc.Value, escape escaper) []string {
	var items []string
	for child := range collection.Children() {
		if !child.Given() {
			continue
		}
		if collection.Kind() == jsondoc.Object {
			items = append(items, escape(child.Name()))
		}
		items = append(items, escape(formatContent(child, "")))
	}
	return items
}

// formatDelimiter leaves a comma unescaped, which tells it from a comma in an item. The other delimiters are not valid in a URL.
func formatDelimiter(encoding openapi.Encoding, escape escaper) string {
	if encoding.Delimiter == "" {
		return ","
	}
	return escape(encoding.Delimiter)
}

func isCollection(value jsondoc.Value) bool {
	return value.Kind() == jsondoc.Object || value.Kind() == jsondoc.Array
}

// formatContent returns a string's content, unless mediaType is JSON, and any other value as JSON.
func formatContent(value jsondoc.Value, mediaType string) string {
	if value.Kind() == jsondoc.String && !openapi.IsJSON(mediaType) {
		return value.Text()
	}
	return value.Raw()
}

// truncateValue applies a prefix modifier, as in {name:3}. A maxLength of 0 is no limit.
func truncateValue(value jsondoc.Value, maxLength int) jsondoc.Value {
	if maxLength == 0 || isCollection(value) || !value.Given() {
		return value
	}
	characters := []rune(formatContent(value, ""))
	quoted, _ := jsontext.AppendQuote(nil, string(characters[:min(len(characters), maxLength)])) // runes make valid UTF-8
	prefix, _ := jsondoc.Parse(quoted)
	return prefix
}

// joinFields writes one variable's fields as RFC 6570 does for operator, with the operator's leading character.
func joinFields(fields []field, operator uritemplate.Operator) string {
	var text strings.Builder
	isNamed := operator.IsQuery() || operator == uritemplate.OperatorPathParameter
	for index, field := range fields {
		switch {
		case index > 0 && isRequiredOperator(operator):
			text.WriteByte(',')
		case index > 0 && operator.IsQuery():
			text.WriteByte('&')
		case !isRequiredOperator(operator):
			text.WriteByte(byte(operator))
		}
		switch {
		case operator == uritemplate.OperatorPathParameter && field.value == "":
			text.WriteString(field.name)
		case isNamed || field.isMember:
			text.WriteString(field.name + "=" + field.value)
		default:
			text.WriteString(field.value)
		}
	}
	return text.String()
}

// selectEscaper returns the percent-encoding of a value in a URL. Reserved expansion still escapes
// the characters that would end the value's part of the URL: "?" in a path, and "&", "=" and "+" in a query.
func selectEscaper(encoding openapi.Encoding, location openapi.Location) escaper {
	switch {
	case !encoding.AllowReserved:
		return escapeUnreserved
	case location == openapi.InQuery:
		return func(text string) string { return escapeExcept(text, ":/@!$'()*,?") }
	}
	return func(text string) string { return escapeExcept(text, ":/@!$'()*,;&=+") }
}

// escapeUnreserved percent-encodes all but letters, digits and "-._~".
func escapeUnreserved(text string) string {
	return strings.ReplaceAll(url.QueryEscape(text), "+", "%20")
}

// escapeExcept is escapeUnreserved that keeps the allowed characters and existing percent-escapes.
func escapeExcept(text, allowed string) string {
	var escaped strings.Builder
	for index := range len(text) {
		character := text[index : index+1]
		if strings.Contains(allowed, character) || startsWithPercentEscape(text[index:]) {
			escaped.WriteString(character)
		} else {
			escaped.WriteString(escapeUnreserved(character))
		}
	}
	return escaped.String()
}

func startsWithPercentEscape(text string) bool {
	return len(text) >= 3 && text[0] == '%' && strings.Trim(text[1:3], "0123456789ABCDEFabcdef") == ""
}

// keepText is the escaper of a location with no percent-encoding.
func keepText(text string) string { return text }
