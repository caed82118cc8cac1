package openapi

import (
	"cmp"
	"strings"

	"github.com/nodmcp/nod-mcp/nod/internal/jsondoc"
)

// A Style is how a list or an object is written as text.
type Style string

// The styles of OpenAPI 3.
const (
	StyleSimple     Style = "simple"
	StyleLabel      Style = "label"
	StyleMatrix     Style = "matrix"
	StyleForm       Style = "form"
	StyleDeepObject Style = "deepObject"
	StyleCookie     Style = "cookie" // StyleForm without percent-encoding
)

// An Encoding says how a parameter or a form field is serialized.
type Encoding struct {
	Style         Style // "" for a form field that is serialized by its media type
	Explode       bool
	AllowReserved bool
	// Delimiter separates the items of a value that is not exploded. "" is a comma.
	// The styles spaceDelimited and pipeDelimited are StyleForm with a Delimiter.
	Delimiter string
	// MediaType is the format of a parameter with "content", or the contentType of a form field. It is "" for the default.
	MediaType string
}

func getDefaultStyle(location Location) Style {
	if location == InPath || location == InHeader {
		return StyleSimple
	}
	return StyleForm
}

// readEncoding reads the style, explode and allowReserved of a Parameter or Encoding Object.
func (r *reader) readEncoding(node jsondoc.Value, defaultStyle Style) Encoding {
	encoding := Encoding{Style: cmp.Or(Style(r.getText(node, "style")), defaultStyle), AllowReserved: r.get(node, "allowReserved").True()}
	encoding.Explode = encoding.Style == StyleForm || encoding.Style == StyleCookie
	if explode := r.get(node, "explode"); explode.Kind() == jsondoc.Bool {
		encoding.Explode = explode.True()
	}
	if format, isDelimited := strings.CutSuffix(string(encoding.Style), "Delimited"); isDelimited {
		encoding.Style = StyleForm
		encoding.Delimiter = getDelimiter(format)
	}
	return encoding
}

// readFieldEncoding reads an Encoding Object. Any of style, explode and allowReserved overrides its contentType.
func (r *reader) readFieldEncoding(node jsondoc.Value) Encoding {
	if cmp.Or(r.get(node, "style"), r.get(node, "explode"), r.get(node, "allowReserved")).Exists() {
		return r.readEncoding(node, StyleForm)
	}
	firstType, _, _ := strings.Cut(r.getText(node, "contentType"), ",")
	if firstType == "" || strings.Contains(firstType, "*") {
		return Encoding{}
	}
	return Encoding{MediaType: normalizeMediaType(firstType)}
}

// readSwaggerEncoding reads a collectionFormat, whose default is csv.
func (r *reader) readSwaggerEncoding(node jsondoc.Value, location Location) Encoding {
	format := r.getText(node, "collectionFormat")
	return Encoding{Style: getDefaultStyle(location), Explode: format == "multi", Delimiter: getDelimiter(format)}
}

func getDelimiter(format string) string {
	switch format {
	case "space", "ssv":
		return " "
	case "pipe", "pipes":
		return "|"
	case "tsv":
		return "\t"
	}
	return ""
}
