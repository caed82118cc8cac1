package wix_test

import (
	"net/http"
	"net/url"
	"testing"

	"github.com/nodmcp/nod-mcp/nod/internal/expect"
	"github.com/nodmcp/nod-mcp/nod/internal/format/htmlpage"
	"github.com/nodmcp/nod-mcp/nod/internal/format/wix"
	"github.com/nodmcp/nod-mcp/nod/model"
)

func TestHasMarker(t *testing.T) {
	pageURL := expect.Must(url.Parse("https://shop.example/"))
	for html, expected := range map[string]bool{
		`<meta name="generator" content="Wix.com Website Builder">`:                        true,
		`<meta name="generator" content="Imported from Wix.com">`:                          false,
		`<a href="https://www.wix.com/">Wix</a><img src="https://static.wixstatic.com/a">`: false,
	} {
		page := htmlpage.Parse(pageURL, "text/html", []byte(html))
		expect.Equal(t, wix.HasMarker(http.Header{}, &page), expected)
		expect.Equal(t, wix.HasMarker(http.Header{"X-Wix-Request-Id": {"1"}}, &page), true)
	}
}

func TestServerIsOnHostOfHomePage(t *testing.T) {
	manifest := wix.NewManifest(expect.Must(model.ParseDomain("shop.example")), expect.Must(url.Parse("https://www.shop.example/en?a=1")))
	expect.ManifestInvariants(t, manifest)
	verdict := expect.Must(manifest.Check(model.Question{Action: "search"}))
	expect.Equal(t, verdict.Answer, model.Yes)
	expect.Equal(t, verdict.Offer.URL, "https://www.shop.example/_api/mcp")
}
