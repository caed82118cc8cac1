package discovery

import (
	"context"
	"errors"
	"net/http"

	"github.com/nodmcp/nod-mcp/nod/internal/format/htmlpage"
	"github.com/nodmcp/nod-mcp/nod/internal/format/pagefacts"
	"github.com/nodmcp/nod-mcp/nod/internal/safehttp"
	"github.com/nodmcp/nod-mcp/nod/memorybudget"
	"github.com/nodmcp/nod-mcp/nod/model"
)

// A homePage is the domain's home page, fetched and parsed once for all sources.
type homePage struct {
	Header http.Header
	Page   *htmlpage.Page // Page.URL is the URL after redirects

	// facts is what the page itself says about its business, and factsErr why that is too little for an answer of its own.
	facts    *model.Manifest
	factsErr error
}

// probeProfile returns the result of the request for the UCP profile, which starts together with the lower NOD sources.
func probeProfile(_ context.Context, run *discoveryRun) probeResult {
	manifest, err := run.waitForProfile()
	return probeResult{location: run.formatLocation(profilePath), manifest: manifest, err: err}
}

func probePlatforms(ctx context.Context, run *discoveryRun) probeResult {
	home, err := run.waitForHomePage()
	if err != nil {
		return probeResult{err: err, isHomePageError: true}
	}
	ctx, cancel := run.client.withOptionalTimeout(ctx)
	defer cancel()
	for _, probePlatform := range platformProbes {
		manifest, err := probePlatform(ctx, run, home)
		if errors.Is(err, errNoMarker) {
			continue
		}
		return probeResult{location: run.formatLocation("/") + " platform API", manifest: manifest, err: err}
	}
	return probeResult{err: errNoMarker}
}

func probePageFacts(_ context.Context, run *discoveryRun) probeResult {
	location := run.formatLocation("/") + " home page"
	home, err := run.waitForHomePage()
	if err != nil {
		return probeResult{location: location, err: err, isHomePageError: true}
	}
	if home.factsErr != nil {
		return probeResult{location: location, err: newMiss("%w", home.factsErr)}
	}
	return probeResult{location: location, manifest: home.facts}
}

// fetchHomePage parses the page in a memory scope of its own, and retains the result in ctx's.
func (r *discoveryRun) fetchHomePage(ctx context.Context) (*homePage, error) {
	parseCtx, release := memorybudget.WithChildScope(ctx)
	defer release()
	response, err := r.fetchPage(parseCtx, r.domain.URL("/"))
	if err != nil {
		return nil, err
	}
	if err := memorybudget.Retain(ctx, int64(len(response.Body))); err != nil {
		return nil, err
	}
	page, err := parsePage(ctx, response)
	if err != nil {
		return nil, err
	}
	home := &homePage{Header: response.Header, Page: page}
	home.facts, home.factsErr = pagefacts.Parse(r.domain, page, r.client.config.Now())
	if home.factsErr == nil {
		response.setOrigin(home.facts)
	}
	return home, nil
}

func (r *discoveryRun) fetchPage(ctx context.Context, pageURL string) (*fetchResult, error) {
	response, err := r.fetch(ctx, fetchRequest{URL: pageURL, Accept: "text/html, */*;q=0.1", isPage: true})
	// A page that redirects until it gets a cookie, or to plain HTTP, will do so again.
	if errors.Is(err, safehttp.ErrRedirect) {
		return nil, newMiss("%w", err)
	}
	return response, err
}
