package htmlpage

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"strings"
)

// ErrNoText is the error for a page with no visible text.
var ErrNoText = errors.New("the page has no text without JavaScript, which is not run; open it in a browser")

// ExtractText returns the visible text of an HTML document, one line per block element, with each link's URL after its text.
// Relative URLs resolve against base; if base is nil, no URL is written. The only error is ErrNoText.
func ExtractText(document []byte, contentType string, base *url.URL) (string, error) {
	p := newParser(decodeBody(document, contentType), base)
	p.appendsURLs = base != nil
	p.readTokens()
	lines := p.page.Lines
	if len(lines) == 0 {
		return "", ErrNoText
	}
	if len(lines) == maxLineCount {
		lines = append(lines, fmt.Sprintf("(Text after the limit of %d lines is omitted.)", maxLineCount))
	}
	return strings.Join(lines, "\n"), nil
}

// ConvertFragment returns a UTF-8 HTML fragment, such as a product description, as one line of plain text with entities decoded.
func ConvertFragment(fragment string) string {
	if !strings.ContainsAny(fragment, "<&") {
		return strings.Join(strings.Fields(fragment), " ")
	}
	p := newParser([]byte(fragment), nil)
	p.readTokens()
	return strings.Join(p.page.Lines, " ")
}

// appendURL writes the URL of a link to another page. A menu page often only links to its PDFs.
func (p *parser) appendURL(link *Link) {
	if strings.HasPrefix(link.Href, "#") || cmp.Or(link.Text, link.Label) == "" {
		return
	}
	target := ResolveLink(cmp.Or(p.page.Base, p.page.URL), link.Href)
	if target == "" {
		return
	}
	if link.Text == "" {
		p.line.appendText([]byte(" " + link.Label))
	}
	p.line.appendText([]byte(" (" + target + ") "))
}
