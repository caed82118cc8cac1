package pipeline

import (
	"cmp"
	"context"
	"log/slog"
	"net/http"
	"net/url"
	"time"

	"github.com/nodmcp/nod-mcp/nod/internal/safehttp"
	"github.com/nodmcp/nod-mcp/nod/memorybudget"
	"github.com/nodmcp/nod-mcp/nod/model"
)

// A ManifestSource finds what a business publishes. *nod.Client is one.
type ManifestSource interface {
	// GetManifest returns a business's manifest. With revalidate, it asks the site even if the cache is fresh.
	GetManifest(ctx context.Context, domain string, revalidate bool) (*model.Manifest, error)
	// GetCachedManifest returns a business's manifest if the cache holds a fresh one, and nil otherwise.
	GetCachedManifest(domain string) *model.Manifest
	// ExtendManifest adds what only this action needs, such as the hours on a contact page.
	ExtendManifest(ctx context.Context, manifest *model.Manifest, action *model.Action) *model.Manifest
	// InvalidateManifest makes the next call about domain ask the site.
	InvalidateManifest(domain model.Domain)
}

// A Client finds manifests and reaches businesses. *nod.Client is one.
type Client interface {
	ManifestSource
	// NewHTTPClient returns a client for the calls about one business, which enforces the address check.
	NewHTTPClient(business model.Domain) *http.Client
	// CheckRetryAfter returns an error if target answered with a Retry-After that has not passed.
	CheckRetryAfter(target *url.URL) error
	// ForcesLocal reports whether every request goes to a local server instead of the business.
	ForcesLocal() bool
	Timeout() time.Duration
	Now() time.Time
}

// Options configure a Runner.
type Options struct {
	Executors   map[model.Protocol]Executor
	Credentials CredentialStore // if nil, no saved credential is used
	Receipts    ReceiptStore    // if nil, every write that needs a receipt is refused
	AutoApprove []model.Domain  // where a write whose verdict is yes needs no approval
	// DemoCredential returns the published credential of a demo host, and "" for any other. It may be nil.
	DemoCredential func(host string) string
	Log            *slog.Logger
}

// A Runner sends requests to businesses. It is safe for concurrent use.
type Runner struct {
	client      Client
	options     Options
	rateLimiter rateLimiter
	prompts     promptHistory
}

// NewRunner returns a Runner that finds manifests and reaches businesses through client.
func NewRunner(client Client, options Options) *Runner {
	options.Log = cmp.Or(options.Log, slog.New(slog.DiscardHandler))
	return &Runner{client: client, options: options}
}

// startStage gives one stage of a call the client's timeout and a memory scope, until finish is called.
func (r *Runner) startStage(ctx context.Context) (stage context.Context, finish func()) {
	ctx, release := memorybudget.WithScope(ctx)
	ctx, cancel := safehttp.WithTimeout(ctx, r.client.Timeout())
	return ctx, func() {
		cancel()
		release()
	}
}
