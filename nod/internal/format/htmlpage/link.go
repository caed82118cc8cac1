package htmlpage

import (
	"bytes"
	"cmp"
	"net/url"
	"regexp"
	"strings"
	"sync"

	"golang.org/x/net/html/atom"

	"github.com/nodmcp/nod-mcp/nod/internal/format"
)

// compileNavigation captures the URL in "location.href='/menu'" and in "window.open('/menu', '_blank')".
var compileNavigation = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:javascript: ?)?(?:(?:window|document|parent|top)\.)?(?:location(?:\.href)? ?= ?|open\( ?)` +
		`['"]([^'"\\]+)['"] ?(?:[;,)]|$)`)
})

// findClickTarget returns the literal URL that the onclick attribute navigates to, or nil.
func (a *attributes) findClickTarget() []byte {
	if len(a.onClick) == 0 || len(a.onClick) > format.MaxURLLength {
		return nil
	}
	if match := compileNavigation().FindSubmatch(a.onClick); match != nil {
		return match[1]
	}
	return nil
}

// openButtonLink leaves an enclosing <a> open unless the button has a target of its own.
func (p *parser) openButtonLink(values *attributes) {
	values.href = values.findClickTarget()
	if values.href != nil {
		p.openNewLink(atom.Button, values)
	}
}

func (p *parser) openNewLink(tag atom.Atom, values *attributes) {
	p.closeLink()
	p.openLinkTag = tag
	if len(values.href) <= len("#") || bytes.HasPrefix(values.href, []byte("javascript:")) {
		if target := values.findClickTarget(); target != nil {
			values.href = target
		}
	}
	if len(values.href) == 0 || len(values.href) > format.MaxURLLength {
		return
	}
	if len(p.page.Links) == maxLinkCount {
		p.page.IsTruncated = true
		return
	}
	p.page.Links = append(p.page.Links, Link{
		Href:      string(values.href),
		Label:     cmp.Or(toLabel(values.ariaLabel), toLabel(values.title), toLabel(values.alt)),
		LineIndex: len(p.page.Lines),
		IsControl: values.isControl(),
	})
	p.openLink = &p.page.Links[len(p.page.Links)-1]
}

func (p *parser) closeLink() {
	if p.openLink == nil {
		return
	}
	p.openLink.Text = toLabel(p.linkText.text)
	p.linkText.reset()
	if p.appendsURLs {
		p.appendURL(p.openLink)
	}
	p.openLink = nil
}

// hrefEscaper does what a browser does to an href: file names often hold spaces, and editors wrap long URLs.
var hrefEscaper = strings.NewReplacer(" ", "%20", "\t", "", "\n", "", "\r", "")

// ResolveLink returns href as an absolute HTTP or HTTPS URL, or "" if it is no such URL.
func ResolveLink(base *url.URL, href string) string {
	return format.ResolveURL(base, hrefEscaper.Replace(href))
}
