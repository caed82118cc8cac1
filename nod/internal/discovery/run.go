package discovery

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"sync"
	"time"

	"github.com/nodmcp/nod-mcp/nod/internal/safehttp"
	"github.com/nodmcp/nod-mcp/nod/memorybudget"
	"github.com/nodmcp/nod-mcp/nod/model"
)

const (
	// hedgeDelay is how long the first source runs alone. Most sites have no manifest there, and many are slow to say so.
	hedgeDelay = 100 * time.Millisecond
	// pageGracePeriod is how much longer the home page may take once a profile has answered.
	pageGracePeriod = time.Second
)

var errPageTooSlow = fmt.Errorf("no answer within %s of the UCP profile", pageGracePeriod)

// A discoveryRun is one search for a domain's manifest.
type discoveryRun struct {
	client         *Client
	httpClient     *http.Client
	domain         model.Domain
	revalidate     bool
	stale          *cacheEntry // the previous result, or nil
	keepsDocuments bool        // a broken NOD manifest ends the search, and no other format is requested

	// startLowerSources sets these. Any source but the first may call them.
	waitForHomePage func() (*homePage, error)
	waitForProfile  func() (*model.Manifest, error)

	// attempts holds the misses and failures so far, in rank order. Only the run's own goroutine uses it.
	attempts []probeResult
}

func (c *Client) newRun(domain model.Domain, revalidate bool) *discoveryRun {
	return &discoveryRun{client: c, httpClient: c.network.NewHTTPClient(domain.Host()), domain: domain, revalidate: revalidate}
}

func (r *discoveryRun) isLocal() bool { return r.client.network.IsLocal(r.domain.Host()) }

// formatLocation returns the URL that a request for path is sent to.
func (r *discoveryRun) formatLocation(path string) string {
	return r.client.network.RouteURL(r.domain.URL(path))
}

// findNOD returns the result of the highest-ranked NOD source that has a manifest, without waiting for lower ones.
// The caller must cancel ctx afterwards, which stops the sources that are still running.
func (r *discoveryRun) findNOD(ctx context.Context) (hit probeResult, found bool) {
	startLowerSources := sync.OnceValue(func() []func() probeResult { return r.startLowerSources(ctx) })
	hedge := time.AfterFunc(hedgeDelay, func() { startLowerSources() })
	first := r.runSource(ctx, nodSources[0])
	hedge.Stop()
	if r.acceptResult(first) {
		return first, true
	}
	if _, isServerDown := errors.AsType[*safehttp.LocalServerDownError](first.err); isServerDown {
		return probeResult{}, false
	}
	for _, waitForResult := range startLowerSources() {
		if result := waitForResult(); r.acceptResult(result) {
			return result, true
		}
	}
	return probeResult{}, false
}

// findInferred returns the manifest of the highest-ranked other format, with the home page's facts added, or nil.
func (r *discoveryRun) findInferred(ctx context.Context) *model.Manifest {
	for _, probe := range inferredSources {
		result := r.runSource(ctx, probe)
		if !r.acceptResult(result) {
			continue
		}
		home, err := r.waitForHomePage()
		if err != nil || home.facts == result.manifest {
			return result.manifest
		}
		return mergePage(result.manifest, home.facts)
	}
	return nil
}

// acceptResult reports whether result ends the search. If not, it records the attempt.
func (r *discoveryRun) acceptResult(result probeResult) bool {
	isBrokenDocument := result.document != nil && result.isFailure()
	if result.err == nil || isBrokenDocument {
		return true
	}
	// A source with no location did not apply, as TXT does not to a local domain.
	if result.location != "" {
		r.attempts = append(r.attempts, result)
	}
	return false
}

// runSource gives a source its own memory scope, so that what it reserved is free once it returns.
func (r *discoveryRun) runSource(ctx context.Context, probe source) probeResult {
	ctx, release := memorybudget.WithChildScope(ctx)
	defer release()
	return probe(ctx, r)
}

// startLowerSources starts every request that does not depend on another.
// It returns a function that waits for each NOD source after the first, in rank order.
func (r *discoveryRun) startLowerSources(ctx context.Context) []func() probeResult {
	pageCtx, cancelPage := context.WithCancelCause(ctx)
	r.waitForHomePage = startTask(func() (*homePage, error) {
		defer cancelPage(nil)
		return r.fetchHomePage(pageCtx)
	})
	if !r.keepsDocuments {
		r.waitForProfile = startTask(func() (*model.Manifest, error) {
			parseCtx, release := memorybudget.WithChildScope(ctx)
			defer release()
			manifest, err := probeUCP(parseCtx, r)
			if err != nil {
				return nil, err
			}
			time.AfterFunc(pageGracePeriod, func() { cancelPage(errPageTooSlow) })
			return manifest, memorybudget.Retain(ctx, int64(manifest.Size()))
		})
	}
	var waiters []func() probeResult
	for _, probe := range nodSources[1:] {
		waiters = append(waiters, r.startSource(ctx, probe))
	}
	return waiters
}

func (r *discoveryRun) startSource(ctx context.Context, probe source) (waitForResult func() probeResult) {
	wait := startTask(func() (probeResult, error) {
		result := r.runSource(ctx, probe)
		if result.manifest == nil {
			return result, nil
		}
		// The manifest stays in memory for as long as a higher-ranked source takes.
		return result, memorybudget.Retain(ctx, int64(result.manifest.Size()))
	})
	return func() probeResult {
		result, err := wait()
		if err != nil {
			return probeResult{location: r.domain.String(), err: err}
		}
		return result
	}
}

// startTask runs task on a new goroutine, and returns a function that waits for its result.
// A panic becomes an error, because no caller could recover from it on that goroutine.
func startTask[V any](task func() (V, error)) (wait func() (V, error)) {
	var value V
	var err error
	done := make(chan struct{})
	go func() {
		defer close(done)
		defer func() {
			if cause := recover(); cause != nil {
				err = fmt.Errorf("internal error: %v", cause)
			}
		}()
		value, err = task()
	}()
	return func() (V, error) {
		<-done
		return value, err
	}
}
