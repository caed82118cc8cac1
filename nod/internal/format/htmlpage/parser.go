package htmlpage

import (
	"bytes"
	"cmp"
	"net/url"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/nodmcp/nod-mcp/nod/internal/format"
)

// These limits are far above real pages. They keep a Page within a small multiple of its input.
const (
	maxLineCount   = 100_000
	maxLinkCount   = 10_000
	maxListLength  = 2000    // of meta tags, head links, assets, scripts and anchors
	maxScriptBytes = 2 << 20 // of all JSON-LD scripts together
	maxLabelBytes  = 500     // of a title, a link's text or label, and a meta tag's content
)

// LimitsDescription names the limits that set Page.IsTruncated.
const LimitsDescription = "the limits are 100,000 lines of text, 10,000 links, and 2 MiB of JSON-LD in 2,000 scripts"

// A parser builds a Page from a token stream.
type parser struct {
	tokenizer *html.Tokenizer
	page      Page
	line      lineBuffer

	openLink    *Link // nil outside a link
	openLinkTag atom.Atom
	linkText    lineBuffer
	// appendsURLs writes each link's URL after its text, for ExtractText.
	appendsURLs bool

	isInBody     bool
	skippedTag   atom.Atom // the open element whose content is not visible text
	skippedDepth int
	scriptBytes  int
}

func newParser(document []byte, address *url.URL) *parser {
	return &parser{
		tokenizer: html.NewTokenizer(bytes.NewReader(document)),
		page:      Page{URL: address, anchors: map[string]Anchor{}},
	}
}

func (p *parser) readTokens() {
	for {
		switch tokenType := p.tokenizer.Next(); tokenType {
		case html.ErrorToken:
			p.closeLink()
			p.endLine()
			p.page.ManifestLink = p.page.FindHeadLink("nod-manifest")
			return
		case html.TextToken:
			if p.skippedDepth == 0 {
				p.addText(p.tokenizer.Text())
			}
		case html.StartTagToken, html.SelfClosingTagToken:
			p.readStartTag(tokenType == html.SelfClosingTagToken)
		case html.EndTagToken:
			p.readEndTag()
		case html.CommentToken, html.DoctypeToken:
		}
	}
}

func (p *parser) readStartTag(isSelfClosing bool) {
	name, hasAttributes := p.tokenizer.TagName()
	tag := atom.Lookup(name)
	// An unclosed <svg> or <select> ends at the next container, so that it does not hide the rest of the page.
	if p.skippedDepth > 0 && p.skippedTag != atom.Template && tag == atom.Div {
		p.skippedDepth = 0
	}
	if p.skippedDepth > 0 {
		if isSelfClosing {
			p.tokenizer.NextIsNotRawText() // SVG allows <title/> and <style/>
		} else if tag == p.skippedTag {
			p.skippedDepth++
		}
		return
	}
	var values attributes
	if hasAttributes && needsAttributes(tag, p.tokenizer.Raw()) {
		values.readFrom(p.tokenizer)
	}
	p.markBoundary(tag)
	p.addAnchor(values.id, tag)
	// Without this, a number after a fax icon would read as a phone number.
	if (tag == atom.I || tag == atom.Svg) && bytes.Contains(values.class, []byte("-fax")) {
		p.addText([]byte(" Fax "))
	}
	switch tag {
	case atom.Html:
		p.page.Language = cmp.Or(p.page.Language, toLabel(values.lang))
	case atom.Body:
		p.isInBody = true
		p.page.BodyClasses = strings.Fields(string(values.class[:min(len(values.class), maxListLength)]))
	case atom.Base, atom.Meta, atom.Link:
		p.readMetadata(tag, &values)
	case atom.Title:
		p.page.Title = cmp.Or(p.page.Title, toLabel(p.readRawText()))
	case atom.Script:
		p.readScript(&values)
	case atom.Iframe:
		p.page.FrameURLs = appendReference(p.page.FrameURLs, values.src)
		p.skipRawText()
	case atom.Button:
		p.openButtonLink(&values)
	case atom.Style, atom.Noscript, atom.Textarea, atom.Noembed, atom.Noframes:
		p.skipRawText()
	case atom.Svg, atom.Template, atom.Select:
		if !isSelfClosing {
			p.skippedTag = tag
			p.skippedDepth = 1
		}
	case atom.A, atom.Area:
		p.addAnchor(values.name, tag)
		p.openNewLink(tag, &values)
		if tag == atom.Area {
			p.closeLink()
		}
	case atom.Img:
		p.addAsset(values.src)
		if p.openLink != nil && p.openLink.Label == "" {
			p.openLink.Label = toLabel(values.alt)
		}
	default:
	}
}

func (p *parser) readEndTag() {
	name, _ := p.tokenizer.TagName()
	tag := atom.Lookup(name)
	if p.skippedDepth > 0 {
		if tag == p.skippedTag {
			p.skippedDepth--
		}
		return
	}
	if tag == p.openLinkTag {
		p.closeLink()
	}
	p.markBoundary(tag)
}

func (p *parser) readMetadata(tag atom.Atom, values *attributes) {
	page := &p.page
	switch {
	case tag == atom.Meta:
		if len(page.metaTags) < maxListLength && len(values.name) > 0 {
			page.metaTags = append(page.metaTags, keyValue{key: strings.ToLower(toLabel(values.name)), value: toLabel(values.content)})
		}
	case len(values.href) == 0:
	case tag == atom.Link:
		p.addAsset(values.href)
		// A <link> or <base> in the body could be from a visitor's comment.
		if !p.isInBody && len(page.headLinks) < maxListLength {
			page.headLinks = append(page.headLinks, keyValue{key: strings.ToLower(toLabel(values.rel)), value: string(values.href)})
		}
	case !p.isInBody && page.Base == nil && page.URL != nil:
		if base, err := page.URL.Parse(string(values.href)); err == nil && len(base.String()) <= format.MaxURLLength {
			page.Base = base
		}
	}
}

func (p *parser) readScript(values *attributes) {
	p.addAsset(values.src)
	if !bytes.HasPrefix(bytes.ToLower(values.mediaType), []byte("application/ld+json")) {
		p.page.HasJavaScript = true
		p.skipRawText()
		return
	}
	script := p.readRawText()
	if p.scriptBytes+len(script) > maxScriptBytes || len(p.page.Scripts) == maxListLength {
		p.page.IsTruncated = true
		return
	}
	if len(bytes.TrimSpace(script)) > 0 {
		p.scriptBytes += len(script)
		p.page.Scripts = append(p.page.Scripts, bytes.Clone(script))
	}
}

// readRawText returns the content of an element such as <script>, which is one token. It is valid until the next token.
func (p *parser) readRawText() []byte {
	if p.tokenizer.Next() != html.TextToken {
		return nil
	}
	return p.tokenizer.Text()
}

func (p *parser) skipRawText() { p.tokenizer.Next() }

func (p *parser) addAsset(reference []byte) {
	p.page.AssetURLs = appendReference(p.page.AssetURLs, reference)
}

func appendReference(references []string, reference []byte) []string {
	if len(reference) == 0 || len(reference) > format.MaxURLLength || len(references) == maxListLength {
		return references
	}
	return append(references, string(reference))
}

func (p *parser) addAnchor(name []byte, tag atom.Atom) {
	if len(name) > 0 && len(p.page.anchors) < maxListLength {
		p.page.anchors[string(name)] = Anchor{LineIndex: len(p.page.Lines), IsNavigation: tag == atom.Nav || tag == atom.Header}
	}
}

func (p *parser) addText(text []byte) {
	p.line.appendText(text)
	if p.openLink != nil && len(p.linkText.text) < maxLabelBytes {
		p.linkText.appendText(text)
	}
}

// markBoundary separates the text before a start or end tag from the text after it.
func (p *parser) markBoundary(tag atom.Atom) {
	kind := classifyBoundary(tag)
	p.linkText.markBoundary(kind)
	if kind == boundaryLine {
		p.endLine()
		return
	}
	p.line.markBoundary(kind)
}

func (p *parser) endLine() {
	switch {
	case len(p.line.text) == 0:
	case len(p.page.Lines) == maxLineCount:
		p.page.IsTruncated = true
	default:
		p.page.Lines = append(p.page.Lines, string(p.line.text))
	}
	p.line.reset()
}
