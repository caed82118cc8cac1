package discovery

import (
	"context"
	"fmt"
	"net/url"

	"github.com/nodmcp/nod-mcp/nod/internal/format/ucp"
	"github.com/nodmcp/nod-mcp/nod/model"
)

const profilePath = "/.well-known/ucp"

// probeUCP reads the domain's UCP profile, in the newest revision that the shop and this client share.
func probeUCP(ctx context.Context, run *discoveryRun) (*model.Manifest, error) {
	profile, err := findProfile(ctx, run)
	if err != nil {
		return nil, err
	}
	for _, alternative := range profile.Alternatives {
		negotiated, _, err := fetchProfile(ctx, run, alternative.URL)
		if err == nil && negotiated.Manifest.Version == alternative.Revision {
			return negotiated.Manifest, nil
		}
		if err == nil {
			err = fmt.Errorf("its ucp.version is %s", negotiated.Manifest.Version)
		}
		message := fmt.Sprintf("The UCP %s profile at %.200s could not be used: %.300s.", alternative.Revision, alternative.URL, err.Error())
		profile.Manifest.ParseWarnings = append(profile.Manifest.ParseWarnings, model.ParseWarning{Message: message})
	}
	return profile.Manifest, nil
}

// findProfile requests the well-known profile. UCP forbids redirects, but a domain and its www. form
// are one business, so where one leads to the other, the profile is requested there.
func findProfile(ctx context.Context, run *discoveryRun) (*ucp.Profile, error) {
	profile, location, err := fetchProfile(ctx, run, run.domain.URL(profilePath))
	if !isMiss(err) {
		return profile, err
	}
	if location == nil {
		// A domain registrar's forwarding may redirect only the home page.
		if home, homeErr := run.waitForHomePage(); homeErr == nil {
			location = home.Page.URL
		}
	}
	if location == nil {
		return nil, err
	}
	target, parseErr := model.ParseDomain(location.Host)
	if parseErr != nil || target == run.domain || target.Business() != run.domain.Business() {
		return nil, err
	}
	profile, _, err = fetchProfile(ctx, run, target.URL(profilePath))
	return profile, err
}

// fetchProfile follows no redirect. A redirect is a miss, and location is where it leads.
func fetchProfile(ctx context.Context, run *discoveryRun, address string) (profile *ucp.Profile, location *url.URL, err error) {
	response, err := run.fetch(ctx, fetchRequest{URL: address, Accept: "application/json", NoRedirects: true})
	if err != nil {
		return nil, nil, err
	}
	if response.isRedirect() {
		header := response.Header.Get("Location")
		location, _ = response.URL.Parse(header) // nil if it is malformed
		return nil, location, newWarningMiss("HTTP %d to %.200q, and a UCP profile may not redirect", response.StatusCode, header)
	}
	profile, err = ucp.Parse(run.domain, address, response.Body)
	if err != nil {
		return nil, nil, newMiss("%v", err)
	}
	response.setOrigin(profile.Manifest)
	return profile, nil, nil
}
