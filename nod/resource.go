package nod

import (
	"context"
	"net/http"

	"github.com/nodmcp/nod-mcp/nod/internal/httpcache"
	"github.com/nodmcp/nod-mcp/nod/internal/safehttp"
	"github.com/nodmcp/nod-mcp/nod/model"
)

// A ResourceRequest names a file that a manifest links to, such as its OpenAPI document.
type ResourceRequest struct {
	Manifest   *Manifest // its data_usage policy limits caching
	URL        string
	Accept     string
	MaxBytes   int64
	Revalidate bool // contact the server even if the cached value is fresh
}

// GetResource returns a parsed file from the client's cache, or else fetches it through httpClient, which is
// NewHTTPClient's or a copy of it.
// Callers share the value, so it is read-only. Its Size method gives the bytes of memory that it retains.
func (c *Client) GetResource[V interface{ Size() int }](
	ctx context.Context, httpClient *http.Client, request ResourceRequest, parse func(context.Context, *model.Document) (V, error),
) (V, error) {
	fetch := func(ctx context.Context, stale *httpcache.Entry[V]) (*httpcache.Entry[V], error) {
		ctx, cancel := safehttp.WithTimeout(ctx, c.Timeout())
		defer cancel()
		get := httpcache.Request{URL: request.URL, Accept: request.Accept, Revalidate: request.Revalidate}
		if stale != nil {
			get.Stored = stale.Policy
		}
		response, err := c.cache.SendRequest(ctx, httpClient, get)
		if err != nil {
			return nil, err
		}
		defer response.Body.Close()
		policy := response.Policy.LimitByDataUsage(&request.Manifest.Policy)
		if response.IsUnchanged {
			return &httpcache.Entry[V]{Value: stale.Value, Size: stale.Size, Policy: policy}, nil
		}
		document, err := c.readDocument(response.Response, request)
		if err != nil {
			return nil, err
		}
		value, err := parse(ctx, document)
		if err != nil {
			return nil, err
		}
		return &httpcache.Entry[V]{Value: value, Size: value.Size(), Policy: policy}, nil
	}
	return c.cache.GetValue(ctx, httpcache.Key{Business: request.Manifest.Domain.String(), URL: request.URL}, request.Revalidate, fetch)
}

func (c *Client) readDocument(response *http.Response, request ResourceRequest) (*model.Document, error) {
	if safehttp.IsBotCheck(response.Header) {
		return nil, model.ErrBotCheck
	}
	if response.StatusCode/100 != 2 {
		return nil, safehttp.NewStatusError(response, c.Now())
	}
	body, err := safehttp.ReadBody(response, request.MaxBytes)
	if err != nil {
		return nil, err
	}
	return &model.Document{Domain: request.Manifest.Domain, URL: response.Request.URL.String(), Header: response.Header, Body: body}, nil
}
