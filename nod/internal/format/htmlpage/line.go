package htmlpage

import (
	"unicode"
	"unicode/utf8"

	"golang.org/x/net/html/atom"

	"github.com/nodmcp/nod-mcp/nod/internal/sanitize"
)

// A boundary is how a tag separates the text on its two sides, weakest first.
type boundary uint8

const (
	boundaryNone   boundary = iota
	boundaryInline          // a space only between two words; see startsNewWord
	boundarySpace
	boundaryLine
)

func classifyBoundary(tag atom.Atom) boundary {
	switch tag {
	case atom.Address, atom.Article, atom.Aside, atom.Blockquote, atom.Body, atom.Br, atom.Caption, atom.Center, atom.Dd, atom.Details,
		atom.Dialog, atom.Div, atom.Dl, atom.Dt, atom.Fieldset, atom.Figcaption, atom.Figure, atom.Footer, atom.Form, atom.H1, atom.H2,
		atom.H3, atom.H4, atom.H5, atom.H6, atom.Header, atom.Hr, atom.Legend, atom.Li, atom.Main, atom.Nav, atom.Ol, atom.P, atom.Pre,
		atom.Section, atom.Summary, atom.Table, atom.Tr, atom.Ul:
		return boundaryLine
	case atom.Td, atom.Th, atom.Button, atom.Label, atom.Img, atom.Input, atom.Select, atom.Svg:
		return boundarySpace
	default:
		return boundaryInline
	}
}

// A lineBuffer collects text with its whitespace collapsed and trimmed, and without invisible characters.
type lineBuffer struct {
	text    []byte
	pending boundary
}

func (b *lineBuffer) reset() {
	b.text = b.text[:0]
	b.pending = boundaryNone
}

func (b *lineBuffer) markBoundary(kind boundary) { b.pending = max(b.pending, kind) }

func (b *lineBuffer) appendText(text []byte) {
	for _, character := range string(text) {
		isPrintableASCII := character > ' ' && character <= '~'
		if isPrintableASCII && b.pending == boundaryNone {
			b.text = append(b.text, byte(character))
			continue
		}
		if unicode.IsSpace(character) {
			b.pending = boundarySpace
			continue
		}
		if isRemovable(character) {
			continue
		}
		needsSpace := b.pending >= boundarySpace || (b.pending == boundaryInline && b.startsNewWord(character))
		if needsSpace && len(b.text) > 0 {
			b.text = append(b.text, ' ')
		}
		b.pending = boundaryNone
		b.text = utf8.AppendRune(b.text, character)
	}
}

func isRemovable(character rune) bool {
	return sanitize.IsInvisible(character) && !sanitize.IsSanitized(string(character))
}

// startsNewWord guesses whether a style sheet puts a gap at an inline tag. <b>Monday</b><i>9am</i> is two words,
// as is <b>Soup</b><i>£6</i>, but site builders also split one word: <b>M</b><i>enu</i>.
func (b *lineBuffer) startsNewWord(next rune) bool {
	previous, _ := utf8.DecodeLastRune(b.text)
	switch {
	case unicode.IsUpper(next):
		return unicode.IsLower(previous) || unicode.IsDigit(previous)
	case unicode.IsDigit(next), unicode.Is(unicode.Sc, next):
		return unicode.IsLetter(previous)
	}
	return false
}
