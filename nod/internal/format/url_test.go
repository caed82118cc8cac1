package format_test

import (
	"net/url"
	"strings"
	"testing"

	"github.com/nodmcp/nod-mcp/nod/internal/expect"
	"github.com/nodmcp/nod-mcp/nod/internal/format"
	"github.com/nodmcp/nod-mcp/nod/model"
)

func TestResolveEndpoint(t *testing.T) {
	builder := format.NewBuilder(expect.Must(model.ParseDomain("shop.example")), model.SourceNOD, "https://shop.example/a/b")
	for text, expected := range map[string]string{
		"/orders":                        "https://shop.example/orders",
		"./orders":                       "https://shop.example/a/orders",
		"../orders/{id}":                 "https://shop.example/orders/{id}",
		"/orders{?branch}":               "https://shop.example/orders{?branch}",
		"/a%2Fb{/id*}{#part}":            "https://shop.example/a%2Fb{/id*}{#part}",
		"HTTPS://api.shop.example/{+x}":  "https://api.shop.example/{+x}",
		"https://api.shop.example{?q}":   "https://api.shop.example/{?q}",
		"//api.shop.example/orders":      "https://api.shop.example/orders",
		"disabled":                       "",
		"call us":                        "",
		"n/a":                            "",
		"api/orders":                     "",
		"shop.example/orders":            "",
		"http://shop.example/orders":     "",
		"https://{tenant}.shop.example/": "",
		"https://shop.example{/path}":    "",
		"https://user@shop.example/":     "",
	} {
		if actual := builder.ResolveEndpoint(text); actual != expected {
			t.Errorf("%q resolves to %q, expected %q", text, actual, expected)
		}
	}
}

func FuzzResolveURL(f *testing.F) {
	for _, seed := range []string{"/a/{id}", "../a?b#c", "https://shop.example{?q}", "//other.example/a", "//.", "//::"} {
		f.Add(seed)
	}
	base := expect.Must(url.Parse("https://shop.example/a/"))
	f.Fuzz(func(t *testing.T, reference string) {
		resolved := format.ResolveURL(base, reference)
		if host := model.HostOf(resolved); resolved != "" && (host == "" || strings.Contains(host, "{")) {
			t.Fatalf("%q resolves to %q, which has no fixed host", reference, resolved)
		}
	})
}
