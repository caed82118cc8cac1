// Package discovery finds what a business publishes, by trying ranked sources, and caches the result.
// A new format is one function, and one entry in a list in source.go.
package discovery

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/nodmcp/nod-mcp/nod/internal/format/htmlpage"
	"github.com/nodmcp/nod-mcp/nod/internal/format/nodjson"
	"github.com/nodmcp/nod-mcp/nod/internal/httpcache"
	"github.com/nodmcp/nod-mcp/nod/internal/safehttp"
	"github.com/nodmcp/nod-mcp/nod/memorybudget"
	"github.com/nodmcp/nod-mcp/nod/model"
)

// Config holds a Client's settings.
type Config struct {
	Timeout   time.Duration // of one search, for all sources together
	Now       func() time.Time
	LookupTXT func(ctx context.Context, name string) ([]string, error)
}

// A Client finds manifests and caches them. It is safe for concurrent use.
type Client struct {
	network *safehttp.Client
	cache   *httpcache.Cache
	config  Config
}

// NewClient returns a client that sends requests through network and stores results in cache.
func NewClient(network *safehttp.Client, cache *httpcache.Cache, config Config) *Client {
	return &Client{network: network, cache: cache, config: config}
}

func newManifestKey(domain model.Domain) httpcache.Key {
	return httpcache.Key{Business: domain.String()}
}

// GetManifest returns the manifest of a domain. With revalidate it always contacts the site.
func (c *Client) GetManifest(ctx context.Context, domain model.Domain, revalidate bool) (*model.Manifest, error) {
	if revalidate {
		// One timeout covers the wait for an older fetch and the fetch after it.
		var cancel context.CancelFunc
		ctx, cancel = safehttp.WithTimeout(ctx, c.config.Timeout)
		defer cancel()
	}
	discover := func(ctx context.Context, stale *cacheEntry) (*cacheEntry, error) {
		ctx, cancel := safehttp.WithTimeout(ctx, c.config.Timeout)
		defer cancel()
		run := c.newRun(domain, revalidate)
		run.stale = stale
		return run.discoverManifest(ctx), nil
	}
	result, err := c.cache.GetValue(ctx, newManifestKey(domain), revalidate, discover)
	if err != nil {
		return nil, fmt.Errorf("could not look up %s: %w", domain, err)
	}
	return result.manifest, result.err
}

// GetCachedManifest returns the fresh manifest of a domain, or nil.
func (c *Client) GetCachedManifest(domain model.Domain) *model.Manifest {
	result, _ := c.cache.GetFreshValue[discoveryResult](newManifestKey(domain))
	return result.manifest
}

// InvalidateManifest makes the next call about domain fetch its manifest again.
func (c *Client) InvalidateManifest(domain model.Domain) {
	c.cache.RemoveValue[discoveryResult](newManifestKey(domain))
}

// FetchDocument returns the file at the highest-ranked NOD location that has one, even if it is broken, without the cache.
// If input, the text that domain was parsed from, is the URL of a .json file, only that file is requested.
func (c *Client) FetchDocument(ctx context.Context, domain model.Domain, input string) (*model.Document, error) {
	run := c.newRun(domain, true)
	run.keepsDocuments = true
	document := run.findDocument(ctx, input)
	if document == nil {
		return nil, run.newLookupError(!slices.ContainsFunc(run.attempts, probeResult.isFailure))
	}
	if err := memorybudget.Retain(ctx, int64(len(document.Body))); err != nil {
		return nil, fmt.Errorf("could not read %s: %w", document.URL, err)
	}
	return document, nil
}

func (r *discoveryRun) findDocument(ctx context.Context, input string) *model.Document {
	ctx, release := memorybudget.WithChildScope(ctx)
	defer release()
	ctx, cancel := safehttp.WithTimeout(ctx, r.client.config.Timeout)
	defer cancel()

	inputURL, err := url.Parse(strings.TrimSpace(input))
	namesFile := err == nil && inputURL.IsAbs() && strings.HasSuffix(inputURL.Path, ".json") && inputURL.Path != wellKnownPath
	var result probeResult
	var found bool
	if namesFile {
		result = r.fetchManifest(ctx, r.domain.URL(inputURL.RequestURI()))
		found = r.acceptResult(result)
	} else {
		result, found = r.findNOD(ctx)
	}
	// With nothing better, other JSON at the first location was meant to be a manifest.
	if !found && errors.Is(r.attempts[0].err, nodjson.ErrOtherJSON) {
		return r.attempts[0].document
	}
	if !found {
		return nil
	}
	return result.document
}

// FetchHomePage returns what a site's home page says about its business, whatever else the site publishes.
func (c *Client) FetchHomePage(ctx context.Context, domain model.Domain) (*model.Manifest, error) {
	ctx, cancel := safehttp.WithTimeout(ctx, c.config.Timeout)
	defer cancel()
	run := c.newRun(domain, true)
	run.waitForHomePage = func() (*homePage, error) { return run.fetchHomePage(ctx) }
	result := probePageFacts(ctx, run)
	if result.err != nil {
		return nil, fmt.Errorf("%s: %w", result.location, result.err)
	}
	return result.manifest, nil
}

// getPageManifest returns what read makes of the page at pageURL. The result is cached and shared, so it is read-only.
func (c *Client) getPageManifest(
	ctx context.Context, domain model.Domain, pageURL string, read func(*htmlpage.Page) *model.Manifest,
) (*model.Manifest, error) {
	fetch := func(ctx context.Context, _ *cacheEntry) (*cacheEntry, error) {
		ctx, cancel := c.withOptionalTimeout(ctx)
		defer cancel()
		policy := httpcache.CachePolicy{Lifetime: inferredLifetime}
		response, err := c.newRun(domain, false).fetchPage(ctx, pageURL)
		if isMiss(err) {
			return &cacheEntry{Value: discoveryResult{err: err}, Policy: policy}, nil
		}
		if err != nil {
			return nil, err
		}
		page, err := parsePage(ctx, response)
		if err != nil {
			return nil, err
		}
		return newManifestEntry(read(page), policy), nil
	}
	result, err := c.cache.GetValue(ctx, httpcache.Key{Business: domain.String(), URL: pageURL}, false, fetch)
	if err != nil {
		return nil, err
	}
	return result.manifest, result.err
}

// withOptionalTimeout bounds a request that a call can do without, so that time remains for the rest of the call.
func (c *Client) withOptionalTimeout(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeout(ctx, c.config.Timeout/2)
}
