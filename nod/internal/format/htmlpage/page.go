// Package htmlpage tokenizes a web page once, into the metadata, links and visible text that the formats read.
// It builds no DOM, so its time and memory are linear in the input at any nesting depth.
package htmlpage

import (
	"cmp"
	"net/url"
	"slices"
	"strings"
)

// A Page is a parsed HTML document. Its lists stop at the limits in parser.go.
type Page struct {
	URL           *url.URL
	Base          *url.URL // relative URLs resolve against it
	Language      string   // the lang attribute of <html>
	Title         string
	ManifestLink  string   // the href of <link rel="nod-manifest">, as written
	Scripts       [][]byte // the JSON-LD scripts
	AssetURLs     []string // the src of each <script> and <img> and the href of each <link>, as written
	FrameURLs     []string // the src of each <iframe>, as written
	BodyClasses   []string
	Lines         []string // the visible text, one line per block element or <br>
	Links         []Link
	HasJavaScript bool
	IsTruncated   bool // Lines, Links or Scripts reached its limit

	metaTags  []keyValue
	headLinks []keyValue // rel and href
	anchors   map[string]Anchor
}

type keyValue struct{ key, value string }

// A Link is an <a> or <area> element, or a <button> whose onclick attribute navigates to a literal URL.
type Link struct {
	Href      string // as written
	Text      string
	Label     string // aria-label, title, or the alt of an image inside
	LineIndex int    // the index in Page.Lines at which the link starts; len(Lines) if no text follows
	IsControl bool   // its attributes say that it toggles a part of the page, as a hamburger button does
}

// An Anchor is an element with an id, or an <a> with a name.
type Anchor struct {
	LineIndex    int  // the index in Page.Lines at which its text starts
	IsNavigation bool // it is a <nav> or a <header>
}

// Parse reads an HTML document. contentType is the Content-Type header, which may name the charset.
func Parse(address *url.URL, contentType string, body []byte) Page {
	p := newParser(decodeBody(body, contentType), address)
	p.readTokens()
	p.page.Base = cmp.Or(p.page.Base, address)
	return p.page
}

// MetaContents returns the content of each <meta> whose name, property or itemprop is name, which must be in lower case.
func (p *Page) MetaContents(name string) []string {
	var contents []string
	for _, tag := range p.metaTags {
		if tag.key == name {
			contents = append(contents, tag.value)
		}
	}
	return contents
}

// FindHeadLink returns the href, as written, of the first <link> before <body> that has the lower-case rel, or "".
func (p *Page) FindHeadLink(rel string) string {
	for _, link := range p.headLinks {
		if slices.Contains(strings.Fields(link.key), rel) {
			return link.value
		}
	}
	return ""
}

// FindAnchor returns the element that a URL fragment names.
func (p *Page) FindAnchor(fragment string) (Anchor, bool) {
	anchor, found := p.anchors[fragment]
	return anchor, found
}
