package discovery

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/nodmcp/nod-mcp/nod/internal/httpcache"
	"github.com/nodmcp/nod-mcp/nod/model"
)

const (
	// missLifetime is how long a domain is known to have nothing.
	missLifetime = time.Minute
	// inferredLifetime is how long an answer from a profile or a page is fresh. Home pages often forbid caching, for their visitors' sake.
	inferredLifetime = 10 * time.Minute
)

// A discoveryResult is what the cache stores for a domain or a page: a manifest, or why there is none.
type discoveryResult struct {
	manifest *model.Manifest
	err      error
}

type cacheEntry = httpcache.Entry[discoveryResult]

// discoverManifest tries the sources by rank, and decides for how long the result may be cached.
func (r *discoveryRun) discoverManifest(ctx context.Context) *cacheEntry {
	if hit, found := r.findNOD(ctx); found {
		return r.newNODEntry(hit)
	}
	// A NOD manifest that could not be read may forbid what the other formats allow. A failed home page is no evidence of one.
	if slices.ContainsFunc(r.attempts, isManifestFailure) {
		return r.newErrorEntry(false)
	}
	isAbsent := !slices.ContainsFunc(r.attempts, probeResult.isFailure)
	blockedIndex := slices.IndexFunc(r.attempts, isBlockedManifest)
	manifest := r.findInferred(ctx)
	if manifest == nil {
		return r.newErrorEntry(isAbsent)
	}
	manifest = r.addWarnings(manifest)
	if blockedIndex >= 0 {
		manifest.FailedLocation = r.attempts[blockedIndex].location
	}
	return r.newInferredEntry(manifest)
}

// isManifestFailure excludes a bot check. No retry passes one, so it would hide for good a profile that the site does serve to agents.
func isManifestFailure(result probeResult) bool {
	return result.isFailure() && !result.isHomePageError && !isBlockedManifest(result)
}

func isBlockedManifest(result probeResult) bool {
	return errors.Is(result.err, model.ErrBotCheck) && !result.isHomePageError
}

func (r *discoveryRun) newNODEntry(hit probeResult) *cacheEntry {
	index := slices.IndexFunc(r.attempts, probeResult.isFailure)
	if index < 0 {
		return newManifestEntry(hit.manifest, hit.policy.LimitByDataUsage(&hit.manifest.Policy))
	}
	// The failed location may hold a stricter manifest, so this one allows no write unasked, and is not cached.
	manifest := r.addWarnings(hit.manifest)
	manifest.FailedLocation = r.attempts[index].location
	return newManifestEntry(manifest, httpcache.CachePolicy{})
}

func (r *discoveryRun) newInferredEntry(manifest *model.Manifest) *cacheEntry {
	policy := httpcache.CachePolicy{Lifetime: inferredLifetime}
	// For example, a page's answer is not cached while the site's UCP profile answers 503.
	if slices.ContainsFunc(r.attempts, isManifestFailure) {
		policy = httpcache.CachePolicy{}
	}
	return newManifestEntry(manifest, policy)
}

func newManifestEntry(manifest *model.Manifest, policy httpcache.CachePolicy) *cacheEntry {
	return &cacheEntry{Value: discoveryResult{manifest: manifest}, Size: manifest.Size(), Policy: policy}
}

func (r *discoveryRun) newErrorEntry(isAbsent bool) *cacheEntry {
	lookupError := r.newLookupError(isAbsent)
	entry := &cacheEntry{Value: discoveryResult{err: lookupError}, Size: lookupError.Size()}
	// A local miss is cheap to repeat, and a publisher's new file should be found at once.
	if !slices.ContainsFunc(r.attempts, probeResult.isFailure) && !r.isLocal() {
		entry.Policy.Lifetime = missLifetime
	}
	return entry
}

func (r *discoveryRun) newLookupError(isAbsent bool) *model.LookupError {
	lookupError := &model.LookupError{Domain: r.domain, Absent: isAbsent}
	for _, result := range r.attempts {
		attempt := model.Attempt{Location: fmt.Sprintf("%.300s", result.location), Outcome: fmt.Sprintf("%.300s", result.err)}
		if result.isFailure() {
			attempt.Err = result.err
		}
		lookupError.Attempts = append(lookupError.Attempts, attempt)
	}
	return lookupError
}

// addWarnings returns a copy of manifest that reports the failures, and the notable misses, of the higher-ranked sources.
func (r *discoveryRun) addWarnings(manifest *model.Manifest) *model.Manifest {
	var warnings []model.ParseWarning
	for _, result := range r.attempts {
		miss, isMiss := errors.AsType[missError](result.err)
		switch {
		case !isMiss:
			message := fmt.Sprintf("%.200s could not be read (%.200s), so this may not be the whole answer.", result.location, result.err)
			warnings = append(warnings, model.ParseWarning{Message: message})
		case miss.isWarning:
			warnings = append(warnings, model.ParseWarning{Message: fmt.Sprintf("%.200s: %.300s", result.location, miss)})
		}
	}
	extended := new(*manifest)
	extended.ParseWarnings = slices.Concat(warnings, manifest.ParseWarnings)
	return extended
}
