package discovery_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/nodmcp/nod-mcp/nod/internal/expect"
	"github.com/nodmcp/nod-mcp/nod/internal/fakeweb"
	"github.com/nodmcp/nod-mcp/nod/internal/sample"
	"github.com/nodmcp/nod-mcp/nod/model"
)

const (
	ucpPath     = "/.well-known/ucp"
	ucpShopPage = `<html><head><title>Leaf</title></head><body><a href="mailto:help@shop.example">Email</a></body></html>`
)

func TestUCPNegotiatesTheNewestSharedRevision(t *testing.T) {
	future := strings.Replace(sample.Profile, `"version":"2026-04-08",`,
		`"version":"2031-01-01","supported_versions":{"2026-04-08":"/april","2026-08-25":"/august"},`, 1)
	for augustProfile, expected := range map[string]string{
		strings.ReplaceAll(sample.Profile, "2026-04-08", "2026-08-25"): "https://shop.example/august",
		future:     "https://shop.example/april",
		"not JSON": "https://shop.example/april",
	} {
		web := fakeweb.New(t)
		web.Serve("shop.example"+ucpPath, http.StatusOK, future)
		web.Serve("shop.example/august", http.StatusOK, augustProfile)
		web.Serve("shop.example/april", http.StatusOK, sample.Profile)
		expect.Equal(t, expect.Must(web.Client().Lookup(t.Context(), "shop.example")).URL, expected)
	}
}

func TestUCPProfileIsRequestedAtTheWWWForm(t *testing.T) {
	for _, test := range []struct{ domain, redirectedPath, target string }{
		{domain: "shop.example", redirectedPath: ucpPath, target: "www.shop.example"},
		{domain: "www.shop.example", redirectedPath: ucpPath, target: "shop.example"},
		{domain: "shop.example", redirectedPath: "/", target: "www.shop.example"},
	} {
		web := fakeweb.New(t)
		web.Serve(test.domain+test.redirectedPath, http.StatusMovedPermanently, "", "Location: https://"+test.target+"/")
		web.Serve(test.target+"/", http.StatusOK, ucpShopPage, "Content-Type: text/html")
		web.Serve(test.target+ucpPath, http.StatusOK, sample.Profile)
		expect.Equal(t, expect.Must(web.Client().Lookup(t.Context(), test.domain)).URL, "https://"+test.target+ucpPath)
	}
}

func TestUCPReportsAnyOtherRedirect(t *testing.T) {
	web := fakeweb.New(t)
	web.Serve("shop.example/", http.StatusOK, ucpShopPage, "Content-Type: text/html")
	web.Serve("shop.example"+ucpPath, http.StatusFound, "", "Location: https://cdn.shop.example"+ucpPath)
	manifest := expect.Must(web.Client().Lookup(t.Context(), "shop.example"))
	expect.Equal(t, manifest.Source, model.SourcePage)
	expect.Contains(t, strings.Join(manifest.Warnings(web.Now()), " "), "cdn.shop.example")
	expect.Equal(t, len(web.ListRequests("cdn.shop.example")), 0)
}
