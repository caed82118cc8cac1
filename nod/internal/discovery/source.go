package discovery

import (
	"context"
	"errors"
	"fmt"

	"github.com/nodmcp/nod-mcp/nod/internal/httpcache"
	"github.com/nodmcp/nod-mcp/nod/model"
)

// A source looks for a business's description at one location.
type source func(ctx context.Context, run *discoveryRun) probeResult

// nodSources lists the locations of a NOD manifest, highest rank first.
var nodSources = []source{probePrimaryPath, probeSecondaryPath, probeManifestLink, probeTXTRecord}

// inferredSources lists the formats that can allow an action but cannot forbid one, highest rank first.
var inferredSources = []source{probeProfile, probePlatforms, probePageFacts}

// A platformProbe recognizes a platform by its markers on the home page, and may confirm it with run.fetch.
// With no marker it returns errNoMarker, and makes no request. After any error the site is an ordinary one.
type platformProbe func(ctx context.Context, run *discoveryRun, home *homePage) (*model.Manifest, error)

// platformProbes lists the platforms, highest rank first.
var platformProbes = []platformProbe{probeWooCommerce, probeWix}

var errNoMarker = newMiss("no marker of a known platform")

// A probeResult is what a source found: a manifest, a miss or a failure.
type probeResult struct {
	location string
	manifest *model.Manifest
	err      error

	// isHomePageError is set if err is that of the home page's request, and not of what the page leads to.
	isHomePageError bool
	policy          httpcache.CachePolicy
	document        *model.Document // the file as served, only for FetchDocument
}

func (r probeResult) isFailure() bool { return r.err != nil && !isMiss(r.err) }

// A missError says that a location has no manifest. Any other error is a failure: the location may have one.
type missError struct {
	error
	isWarning bool
}

func (e missError) Unwrap() error { return e.error }

func newMiss(format string, arguments ...any) error {
	return missError{error: fmt.Errorf(format, arguments...)}
}

// newWarningMiss returns a miss that a lower-ranked source's manifest reports in its warnings.
func newWarningMiss(format string, arguments ...any) error {
	return missError{error: fmt.Errorf(format, arguments...), isWarning: true}
}

func isMiss(err error) bool {
	_, found := errors.AsType[missError](err)
	return found
}
