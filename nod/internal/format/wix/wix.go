// Package wix recognizes a Wix site, and describes the two read-only tools of its MCP server that an agent may call.
package wix

import (
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/nodmcp/nod-mcp/nod/internal/format/htmlpage"
	"github.com/nodmcp/nod-mcp/nod/model"
)

const serverPath = "/_api/mcp"

// HasMarker reports whether Wix served the page. An image from wixstatic.com or a link to Wix is no marker.
func HasMarker(header http.Header, page *htmlpage.Page) bool {
	isWixGenerator := func(generator string) bool {
		return strings.HasPrefix(strings.ToLower(strings.TrimSpace(generator)), "wix.com")
	}
	return len(header.Values("X-Wix-Request-Id")) > 0 || slices.ContainsFunc(page.MetaContents("generator"), isWixGenerator)
}

// NewManifest returns the offers of the Wix site whose home page, after redirects, is at pageURL.
// The server's other tools can write and have no annotations, so they are never offered.
func NewManifest(domain model.Domain, pageURL *url.URL) *model.Manifest {
	serverURL := (&url.URL{Scheme: "https", Host: pageURL.Host, Path: serverPath}).String()
	newOffer := func(action string, binding model.MCPBinding, parameters ...model.Parameter) model.Offer {
		return model.Offer{
			Name: action, Action: model.ActionNamed(action), Field: "wix." + binding.FixedTool,
			URL: serverURL, Binding: binding, Authentication: "none", Parameters: parameters,
		}
	}
	query := model.Parameter{Name: "query", Type: "string", Required: true}
	return &model.Manifest{
		Domain: domain, Source: model.SourceWix, URL: serverURL, IsInferred: true,
		Offers: []model.Offer{
			newOffer("search", model.MCPBinding{FixedTool: "SearchInSite", QueryArgument: "searchTerm"}, query),
			newOffer("get_hours", model.MCPBinding{FixedTool: "GetBusinessDetails"}),
		},
	}
}
