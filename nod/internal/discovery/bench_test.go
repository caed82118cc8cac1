package discovery_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/nodmcp/nod-mcp/nod/internal/expect"
	"github.com/nodmcp/nod-mcp/nod/internal/fakeweb"
	"github.com/nodmcp/nod-mcp/nod/internal/sample"
)

// Each benchmark includes the request, over TLS on loopback, and the server's work.

func BenchmarkGetManifest(b *testing.B) {
	for _, locationCount := range []int{1, 600, 6000} {
		manifest := sample.Chain(locationCount)
		b.Run(fmt.Sprintf("%dKB", len(manifest)/1000), func(b *testing.B) {
			web := fakeweb.New(b)
			web.Publish(sample.Host, manifest, "Cache-Control: no-store")
			client := web.Client()
			for b.Loop() {
				expect.Must(client.Lookup(b.Context(), sample.Host))
			}
		})
	}
}

func BenchmarkFetchHomePage(b *testing.B) {
	const block = `<div class="card wide"><a href="/products/one?ref=home" data-id="17"><img src="/i/1.jpg" alt="One"></a>` +
		`<p>Fresh &amp; good, every day.</p></div>`
	for _, size := range []int{200_000, 2_000_000} {
		b.Run(fmt.Sprintf("%dKB", size/1000), func(b *testing.B) {
			web := fakeweb.New(b)
			web.Serve(homeRoute, http.StatusOK, bakeryPage+strings.Repeat(block, size/len(block)), "Content-Type: text/html; charset=utf-8")
			client := web.Client()
			for b.Loop() {
				expect.Must(client.HomePage(b.Context(), sample.Host))
			}
		})
	}
}
