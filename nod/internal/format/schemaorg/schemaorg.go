// Package schemaorg reads the business that a page's JSON-LD describes.
package schemaorg

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/nodmcp/nod-mcp/nod/internal/format"
	"github.com/nodmcp/nod-mcp/nod/internal/format/htmlpage"
	"github.com/nodmcp/nod-mcp/nod/internal/jsondoc"
	"github.com/nodmcp/nod-mcp/nod/model"
)

// A Result is what a page's JSON-LD says.
type Result struct {
	// Manifest is never nil. Without a business it has at most a WebSite's actions, and warnings.
	Manifest *model.Manifest
	SiteName string // the name of a WebSite
	// MissReason says why there is no business, and is nil if there is one.
	MissReason error
}

// A reader adds the nodes of one graph to a manifest.
type reader struct {
	*format.Builder
	graph    *graph
	pageURL  string
	language string // the page's, as a BCP 47 tag
	siteName string
	now      time.Time
}

// Parse reads the JSON-LD scripts of a page. It drops hours that expired before now.
func Parse(domain model.Domain, page *htmlpage.Page, now time.Time) Result {
	g := newGraph(page.Base, page.Scripts)
	builder := format.NewBuilder(domain, model.SourceSchemaOrg, page.Base.String())
	r := &reader{Builder: builder, graph: g, pageURL: page.URL.String(), language: page.Language, now: now}
	webSites := slices.DeleteFunc(slices.Clone(g.roots), func(root *node) bool { return !root.hasType("WebSite") })
	for _, webSite := range webSites {
		r.siteName = cmp.Or(r.siteName, webSite.readText("name"))
	}
	result := Result{Manifest: r.Manifest, SiteName: r.siteName}
	switch found := g.findSubject(domain); {
	case len(found.best) > 0:
		r.readBusiness(found)
	case g.brokenCount > 0:
		result.MissReason = fmt.Errorf("no readable schema.org data about a business (broken scripts: %d)", g.brokenCount)
	default:
		result.MissReason = errors.New("no schema.org data about a business")
	}
	for _, webSite := range webSites {
		r.addActionOffers(webSite)
	}
	if g.brokenCount > 0 {
		r.AddWarning("JSON-LD scripts that could not be read: %d.", g.brokenCount)
	}
	if g.isExhausted() {
		r.AddWarning("The page's JSON-LD is past the limit of %d values read; the rest is ignored.", maxWorkUnits)
	}
	r.Raw = strings.Join(g.sources, ",")
	if len(g.sources) > 1 {
		r.Raw = "[" + r.Raw + "]"
	}
	return result
}

// ParseObject reads one JSON-LD-like object as a page's business, whatever its @type. Relative URLs resolve against documentURL.
func ParseObject(domain model.Domain, documentURL string, object jsondoc.Value) *model.Manifest {
	r := &reader{Builder: format.NewBuilder(domain, model.SourceSchemaOrg, documentURL), pageURL: documentURL, now: time.Now()}
	r.graph = newGraph(r.Base, nil)
	if object.Kind() == jsondoc.Object {
		r.readBusiness(subject{best: []*node{r.graph.resolve(object)}})
	}
	return r.Manifest
}
