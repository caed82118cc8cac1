package nod_test

import (
	"context"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/nodmcp/nod-mcp/nod"
	"github.com/nodmcp/nod-mcp/nod/internal/expect"
	"github.com/nodmcp/nod-mcp/nod/internal/fakeweb"
	"github.com/nodmcp/nod-mcp/nod/internal/sample"
	"github.com/nodmcp/nod-mcp/nod/model"
)

type textResource string

func (r textResource) Size() int { return len(r) }

func TestGetResourceCachesAndRevalidates(t *testing.T) {
	fakeweb.RunInBubble(t, func(t *testing.T, web *fakeweb.Web) {
		web.Publish(sample.Host, sample.Manifest(`"policies":{"data_usage":{"cache_ttl_seconds":60}}`))
		web.Serve(sample.Host+"/api", http.StatusOK, "first", `ETag: "1"`)
		client := web.Client()
		manifest := expect.Must(client.Lookup(t.Context(), sample.Host))
		request := nod.ResourceRequest{Manifest: manifest, URL: "https://shop.example/api", Accept: "*/*", MaxBytes: 1 << 10}
		parse := func(_ context.Context, document *model.Document) (textResource, error) {
			return textResource(document.Body), nil
		}
		getText := func() (textResource, error) {
			return client.GetResource(t.Context(), client.NewHTTPClient(manifest.Domain), request, parse)
		}
		expect.Equal(t, expect.Must(getText()), "first")
		web.Serve(sample.Host+"/api", http.StatusNotModified, "")
		expect.Equal(t, expect.Must(getText()), "first")
		expect.Equal(t, len(web.ListRequests("/api")), 1)

		time.Sleep(time.Minute)
		expect.Equal(t, expect.Must(getText()), "first")
		expect.Equal(t, web.ListRequests("/api")[1].Header.Get("If-None-Match"), `"1"`)

		request.Revalidate = true
		web.Serve(sample.Host+"/api", http.StatusOK, strings.Repeat("x", 2<<10))
		_, err := getText()
		expect.Error(t, err, "1 KiB")
	})
}
