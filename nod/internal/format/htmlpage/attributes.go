package htmlpage

import (
	"bytes"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/nodmcp/nod-mcp/nod/internal/sanitize"
)

// attributes holds the attribute values that the parser uses. They are valid until the next token.
type attributes struct {
	id, class, lang       []byte
	href, src, rel        []byte
	name, content         []byte // name is also a <meta>'s property or itemprop
	title, alt, ariaLabel []byte
	mediaType, onClick    []byte
	hasToggleAttribute    bool
}

// needsAttributes reports whether the start tag in raw has an attribute that the parser uses.
// Decoding allocates for each attribute, and most elements matter only if they have an id.
func needsAttributes(tag atom.Atom, raw []byte) bool {
	switch tag {
	case atom.A, atom.Area, atom.Base, atom.Body, atom.Button, atom.Html, atom.I, atom.Iframe, atom.Img, atom.Link, atom.Meta,
		atom.Script, atom.Svg:
		return true
	default:
		return bytes.Contains(raw, []byte("id=")) || bytes.Contains(raw, []byte("ID=")) || bytes.Contains(raw, []byte("id ="))
	}
}

func (a *attributes) readFrom(tokenizer *html.Tokenizer) {
	for hasMore := true; hasMore; {
		var key, value []byte
		key, value, hasMore = tokenizer.TagAttr()
		// Of two equal attributes, a browser keeps the first.
		if field := a.selectField(key); field != nil && len(*field) == 0 {
			*field = bytes.TrimSpace(value)
		}
	}
}

func (a *attributes) selectField(key []byte) *[]byte {
	switch string(key) {
	case "id":
		return &a.id
	case "class":
		return &a.class
	case "lang":
		return &a.lang
	case "href":
		return &a.href
	case "src":
		return &a.src
	case "rel":
		return &a.rel
	case "name", "property", "itemprop":
		return &a.name
	case "content":
		return &a.content
	case "title":
		return &a.title
	case "alt":
		return &a.alt
	case "aria-label":
		return &a.ariaLabel
	case "type":
		return &a.mediaType
	case "onclick":
		return &a.onClick
	case "aria-controls", "aria-expanded", "data-toggle", "data-bs-toggle":
		a.hasToggleAttribute = true
	}
	return nil
}

// controlMarkers are parts of the class or id of a link that opens the navigation or skips to it.
// "trigger" alone is not one: Bootstrap themes give every link to a section the class "js-scroll-trigger".
var controlMarkers = []string{
	"toggle", "burger", "skip", "offcanvas", "off-canvas", "menu-open", "open-menu", "menu-icon", "menu-trigger", "nav-trigger",
}

func (a *attributes) isControl() bool {
	for _, marker := range controlMarkers {
		if bytes.Contains(a.class, []byte(marker)) || bytes.Contains(a.id, []byte(marker)) {
			return true
		}
	}
	return a.hasToggleAttribute
}

// toLabel collapses the whitespace of a short text, and truncates it to maxLabelBytes.
func toLabel(text []byte) string {
	var label lineBuffer
	label.appendText(text)
	return sanitize.Truncate(string(label.text), maxLabelBytes)
}
