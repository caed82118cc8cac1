package nod

import (
	"context"
	"net/http"
	"net/url"
	"time"

	"github.com/nodmcp/nod-mcp/nod/internal/discovery"
	"github.com/nodmcp/nod-mcp/nod/internal/httpcache"
	"github.com/nodmcp/nod-mcp/nod/internal/safehttp"
	"github.com/nodmcp/nod-mcp/nod/memorybudget"
	"github.com/nodmcp/nod-mcp/nod/model"
)

// A Client finds manifests and caches them. It is safe for concurrent use.
//
// Concurrent calls about one domain share a fetch, which runs on the first caller's goroutine.
// If that caller is cancelled while others wait, it returns when the fetch ends.
type Client struct {
	options   Options
	network   *safehttp.Client
	cache     *httpcache.Cache
	discovery *discovery.Client
}

// NewClient returns a client. It opens no connection until it is used.
func NewClient(options Options) *Client {
	options.setDefaults()
	header := http.Header{"User-Agent": {"NOD-Agent/" + Version + " (nod-mcp)"}}
	if options.AgentID != "" {
		header.Set("X-Agent-Id", options.AgentID)
	}
	network := safehttp.NewClient(safehttp.Config{
		Timeout:     options.Timeout,
		Header:      header,
		Exemptions:  safehttp.Exemptions(options.AllowPrivate),
		MaxFetches:  options.MaxFetches,
		Local:       safehttp.LocalRouting{ServerURL: options.LocalServer, IsForced: options.ForceLocal, Embedded: options.Embedded},
		Now:         options.Now,
		DialContext: options.DialContext,
		Proxy:       options.Proxy,
		RootCAs:     options.RootCAs,
	})
	cache := httpcache.NewCache(options.Now)
	config := discovery.Config{Timeout: options.Timeout, Now: options.Now, LookupTXT: options.LookupTXT}
	return &Client{options: options, network: network, cache: cache, discovery: discovery.NewClient(network, cache, config)}
}

// PreloadCertificates loads the system's root certificates, which the first HTTPS request would otherwise wait for. It blocks.
func PreloadCertificates() { safehttp.PreloadCertificates() }

// Lookup returns what a business publishes, from the cache if that is fresh. domain may also be a URL.
// If the site has nothing that can be read, the error is a [*model.LookupError].
func (c *Client) Lookup(ctx context.Context, domain string) (*Manifest, error) {
	return c.GetManifest(ctx, domain, false)
}

// GetManifest is Lookup, but with revalidate it always contacts the site.
func (c *Client) GetManifest(ctx context.Context, domain string, revalidate bool) (*Manifest, error) {
	return runForDomain(ctx, domain, func(ctx context.Context, business model.Domain) (*Manifest, error) {
		return c.discovery.GetManifest(ctx, business, revalidate)
	})
}

// GetCachedManifest returns domain's manifest if a fresh one is in the cache, and otherwise nil. It makes no request.
func (c *Client) GetCachedManifest(domain string) *Manifest {
	business, err := model.ParseDomain(domain)
	if err != nil {
		return nil
	}
	return c.discovery.GetCachedManifest(business)
}

// ExtendManifest returns manifest, with the facts of the site's contact page added if action needs them.
func (c *Client) ExtendManifest(ctx context.Context, manifest *Manifest, action *model.Action) *Manifest {
	return c.discovery.ExtendManifest(ctx, manifest, action)
}

// InvalidateManifest makes the next call about domain fetch its manifest again.
func (c *Client) InvalidateManifest(domain model.Domain) { c.discovery.InvalidateManifest(domain) }

// FetchDocument returns the file at the highest-ranked NOD location that has one, even if it is broken, without the cache.
// If domain is the URL of a .json file, only that file is requested.
func (c *Client) FetchDocument(ctx context.Context, domain string) (*model.Document, error) {
	return runForDomain(ctx, domain, func(ctx context.Context, business model.Domain) (*model.Document, error) {
		return c.discovery.FetchDocument(ctx, business, domain)
	})
}

// HomePage returns what a site's home page says about its business, whatever else the site publishes.
func (c *Client) HomePage(ctx context.Context, domain string) (*Manifest, error) {
	return runForDomain(ctx, domain, c.discovery.FetchHomePage)
}

// NewHTTPClient returns a client for the calls about one business. It enforces the address check and follows only HTTPS redirects.
func (c *Client) NewHTTPClient(business model.Domain) *http.Client {
	return c.network.NewHTTPClient(business.Host())
}

// CheckRetryAfter returns an error if target answered with a Retry-After that has not passed. It makes no request.
func (c *Client) CheckRetryAfter(target *url.URL) error { return c.network.CheckRetryAfter(target) }

// Timeout is the time limit of one call's network work.
func (c *Client) Timeout() time.Duration { return c.options.Timeout }

// ForcesLocal reports whether every request goes to the local server.
func (c *Client) ForcesLocal() bool { return c.options.ForceLocal }

// Now is the time by the client's clock.
func (c *Client) Now() time.Time { return c.options.Now() }

// Close closes idle connections. The client can still be used.
func (c *Client) Close() { c.network.CloseIdleConnections() }

// runForDomain parses domain, and calls run in a memory scope.
func runForDomain[V any](ctx context.Context, domain string, run func(context.Context, model.Domain) (*V, error)) (*V, error) {
	business, err := model.ParseDomain(domain)
	if err != nil {
		return nil, err
	}
	ctx, release := memorybudget.WithScope(ctx)
	defer release()
	return run(ctx, business)
}
