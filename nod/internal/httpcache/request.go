package httpcache

import (
	"context"
	"fmt"
	"net/http"

	"github.com/nodmcp/nod-mcp/nod/internal/safehttp"
)

// A Request is a GET request, which is conditional if Stored has an ETag.
type Request struct {
	URL         string
	Accept      string
	Revalidate  bool        // caches on the way must contact the origin too
	NoRedirects bool        // a redirect is returned, not followed
	Stored      CachePolicy // of the stale entry, if there is one
}

// A Response is an HTTP response of any status. The caller must close its body.
type Response struct {
	*http.Response
	Policy      CachePolicy
	IsUnchanged bool // a 304 confirmed the stored entry
}

// SendRequest sends request through client, and reads the cache policy of the response.
func (c *Cache) SendRequest(ctx context.Context, client *http.Client, request Request) (Response, error) {
	first, err := http.NewRequestWithContext(ctx, http.MethodGet, request.URL, nil)
	if err != nil {
		return Response{}, fmt.Errorf("%.200q is not a URL", request.URL)
	}
	first.Header.Set("Accept", request.Accept)
	if request.Revalidate {
		first.Header.Set("Cache-Control", "no-cache")
	}
	request.Stored.setCondition(first)

	conditionalClient := new(*client)
	conditionalClient.CheckRedirect = func(next *http.Request, via []*http.Request) error {
		if request.NoRedirects {
			return http.ErrUseLastResponse
		}
		request.Stored.setCondition(next)
		return client.CheckRedirect(next, via)
	}
	response, err := conditionalClient.Do(first) //nolint:bodyclose // the caller closes it
	if err != nil {
		return Response{}, safehttp.StripURL(err)
	}
	if response.StatusCode == http.StatusNotModified && request.Stored.hasETagFor(response.Request) {
		return Response{Response: response, Policy: readPolicy(response, request.Stored, c.now()), IsUnchanged: true}, nil
	}
	return Response{Response: response, Policy: readPolicy(response, CachePolicy{}, c.now())}, nil
}

// setCondition sends the ETag only to the URL that gave it. Another URL could use the same ETag for other content.
func (p CachePolicy) setCondition(request *http.Request) {
	request.Header.Del("If-None-Match")
	if p.hasETagFor(request) {
		request.Header.Set("If-None-Match", p.etag)
	}
}

func (p CachePolicy) hasETagFor(request *http.Request) bool {
	return p.etag != "" && p.etagURL == request.URL.String()
}
