package discovery

import (
	"context"
	"net/http"
	"net/url"
	"slices"

	"github.com/nodmcp/nod-mcp/nod/internal/httpcache"
	"github.com/nodmcp/nod-mcp/nod/internal/safehttp"
	"github.com/nodmcp/nod-mcp/nod/model"
)

// missStatuses say that a URL has no file. Wix answers an unknown /.well-known/ path with 400, and S3 a missing key with 403.
var missStatuses = []int{http.StatusBadRequest, http.StatusUnauthorized, http.StatusForbidden, http.StatusNotFound, http.StatusGone}

// A fetchRequest is one GET request of a source.
type fetchRequest struct {
	URL         string
	Accept      string
	NoRedirects bool // a redirect is returned, not followed

	// isPage makes a body past the size limit be cut and not refused, and any refusal that a retry would not change a miss.
	isPage bool
	stored httpcache.CachePolicy // makes the request conditional
}

// A fetchResult is a complete response.
type fetchResult struct {
	StatusCode int
	Header     http.Header
	Body       []byte
	URL        *url.URL // after redirects

	origin      string // URL after local routing
	isEmbedded  bool
	isUnchanged bool // a 304 confirmed the stored manifest
	policy      httpcache.CachePolicy
}

func (r *fetchResult) isRedirect() bool { return r.StatusCode/100 == 3 }

// setOrigin records in manifest where the response came from.
func (r *fetchResult) setOrigin(manifest *model.Manifest) {
	manifest.URL = r.origin
	manifest.Embedded = r.isEmbedded
}

// fetch returns a 2xx response or, with request.NoRedirects, a 3xx. Any other status is a miss or a failure.
func (r *discoveryRun) fetch(ctx context.Context, request fetchRequest) (*fetchResult, error) {
	response, err := r.client.cache.SendRequest(ctx, r.httpClient, httpcache.Request{
		URL: request.URL, Accept: request.Accept, NoRedirects: request.NoRedirects, Revalidate: r.revalidate, Stored: request.stored,
	})
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	result := &fetchResult{
		StatusCode: response.StatusCode, Header: response.Header, URL: response.Request.URL,
		isUnchanged: response.IsUnchanged, policy: response.Policy,
	}
	result.origin, result.isEmbedded = r.client.network.GetOrigin(response.Response)

	switch status := response.StatusCode; {
	case safehttp.IsBotCheck(response.Header):
		return nil, model.ErrBotCheck
	case result.isUnchanged, result.isRedirect() && request.NoRedirects:
		return result, nil
	case slices.Contains(missStatuses, status), request.isPage && isPermanentRefusal(status):
		return nil, newMiss("%s", safehttp.FormatStatus(status))
	case status/100 != 2:
		return nil, safehttp.NewStatusError(response.Response, r.client.config.Now())
	case request.isPage:
		result.Body, err = safehttp.ReadPrefix(response.Response, safehttp.MaxBody)
	default:
		result.Body, err = safehttp.ReadBody(response.Response, safehttp.MaxBody)
	}
	if err != nil {
		return nil, err
	}
	return result, nil
}

func isPermanentRefusal(status int) bool {
	return status/100 == 4 && status != http.StatusRequestTimeout && status != http.StatusTooManyRequests
}
