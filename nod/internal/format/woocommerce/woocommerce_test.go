package woocommerce

import (
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/nodmcp/nod-mcp/nod/internal/expect"
	"github.com/nodmcp/nod-mcp/nod/internal/format/htmlpage"
	"github.com/nodmcp/nod-mcp/nod/model"
)

const (
	origin    = "https://shop.example"
	generator = `<meta name="generator" content="WordPress 6.9"><meta name="generator" content="WooCommerce 10.6.0">`
)

var domain = expect.Must(model.ParseDomain("shop.example"))

func recognizePage(html, linkHeader string) *Store {
	page := htmlpage.Parse(expect.Must(url.Parse(origin+"/")), "text/html", []byte(html))
	candidates := Recognize(domain, http.Header{"Link": {linkHeader}}, &page)
	if len(candidates) == 0 {
		return nil
	}
	return &candidates[0]
}

func TestOneMarkerIsEnough(t *testing.T) {
	for html, expected := range map[string]bool{
		generator: true,
		`<script src="/wp-content/plugins/woocommerce/a.js"></script>`:             true,
		`<body class="home woocommerce-no-js">`:                                    true,
		`<meta name="generator" content="WordPress 6.9"><p>We left WooCommerce`:    false,
		`<script src="/wp-content/plugins/woocommerce-themes-demo/a.js"></script>`: false,
	} {
		expect.Equal(t, recognizePage(html, "") != nil, expected)
	}
}

func TestURLsFollowTheAPIRoot(t *testing.T) {
	for _, test := range []struct{ root, probe, base string }{
		{root: origin + "/store/wp-json/", probe: "/store/wp-json/wc/store/v1/products?per_page=1", base: "/store/"},
		{root: origin + "/index.php/wp-json/", probe: "/index.php/wp-json/wc/store/v1/products?per_page=1", base: "/"},
		{root: origin + "/store/index.php?rest_route=/", probe: "/store/index.php?per_page=1&rest_route=/wc/store/v1/products", base: "/store/"},
		{root: origin + "/?rest_route=/", probe: "/?per_page=1&rest_route=/wc/store/v1/products", base: "/"},
		{root: "http://shop.example/api/", probe: "/api/wc/store/v1/products?per_page=1", base: "/"},
		{root: "https://other.example/store/wp-json/", probe: "/wp-json/wc/store/v1/products?per_page=1", base: "/"},
	} {
		fromHeader := recognizePage(generator, `</font>; rel=preload, <`+test.root+`>; rel="https://api.w.org/"`)
		expect.Equal(t, []string{fromHeader.ProbeURL(), fromHeader.BaseURL}, []string{origin + test.probe, origin + test.base})
		expect.Equal(t, recognizePage(generator+`<link rel="https://api.w.org/" href="`+test.root+`">`, ""), fromHeader)
	}
}

func FuzzStore(f *testing.F) {
	f.Add(generator, `</index.php?rest_route=/>; rel="https://api.w.org/"`, `[{"prices":{"currency_code":"USD","currency_minor_unit":2}}]`)
	f.Fuzz(func(t *testing.T, html, linkHeader, probeBody string) {
		store := recognizePage(html, linkHeader)
		if store == nil {
			return
		}
		for _, address := range []string{store.ProbeURL(), store.BaseURL} {
			if !strings.HasPrefix(address, "https://") || !domain.IsFirstParty(address) {
				t.Fatalf("%q is not a first-party HTTPS URL", address)
			}
		}
		if manifest, err := store.Parse(domain, []byte(probeBody)); err == nil {
			expect.ManifestInvariants(t, manifest)
		}
	})
}
