package discovery

import (
	"context"
	"errors"
	"net"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/nodmcp/nod-mcp/nod/internal/format"
	"github.com/nodmcp/nod-mcp/nod/internal/format/nodjson"
	"github.com/nodmcp/nod-mcp/nod/model"
)

const (
	wellKnownPath = "/.well-known/nod.json"
	rootPath      = "/nod.json"
	// txtTimeout keeps a silent DNS server from delaying the lower-ranked sources.
	txtTimeout = 2 * time.Second
)

// probePrimaryPath reads the well-known URL or, at a local domain, /nod.json, which is where the local server has manifests.
func probePrimaryPath(ctx context.Context, run *discoveryRun) probeResult {
	if run.isLocal() {
		return run.fetchManifest(ctx, run.domain.URL(rootPath))
	}
	return run.fetchManifest(ctx, run.domain.URL(wellKnownPath))
}

// probeSecondaryPath reads the path that probePrimaryPath does not.
func probeSecondaryPath(ctx context.Context, run *discoveryRun) probeResult {
	if run.isLocal() {
		return run.fetchManifest(ctx, run.domain.URL(wellKnownPath))
	}
	return run.fetchManifest(ctx, run.domain.URL(rootPath))
}

// probeManifestLink follows the home page's <link rel="nod-manifest">.
func probeManifestLink(ctx context.Context, run *discoveryRun) probeResult {
	location := run.formatLocation("/") + ` <link rel="nod-manifest">`
	home, err := run.waitForHomePage()
	if err != nil {
		return probeResult{location: location, err: err, isHomePageError: true}
	}
	link := home.Page.ManifestLink
	if link == "" {
		return probeResult{location: location, err: newMiss("no such link")}
	}
	manifestURL := format.ResolveURL(home.Page.Base, strings.ReplaceAll(link, " ", "%20"))
	if manifestURL == "" {
		return probeResult{location: location, err: newMiss("%.100q is not a web URL", link)}
	}
	return run.followReference(ctx, location, manifestURL)
}

// probeTXTRecord follows the DNS record _nod.{domain}.
func probeTXTRecord(ctx context.Context, run *discoveryRun) probeResult {
	if run.isLocal() {
		return probeResult{err: newMiss("a local domain has no DNS records")}
	}
	name := "_nod." + run.domain.Host()
	location := "TXT " + name
	lookupCtx, cancel := context.WithTimeout(ctx, txtTimeout)
	defer cancel()
	// The final dot turns off the machine's search domains.
	records, err := run.client.config.LookupTXT(lookupCtx, name+".")
	if dnsError, found := errors.AsType[*net.DNSError](err); found && !dnsError.IsNotFound {
		return probeResult{location: location, err: newMiss("the DNS query failed")}
	}
	// DNS gives the records in any order.
	for _, record := range slices.Sorted(slices.Values(records)) {
		if manifestURL := parseRecord(record); manifestURL != "" {
			return run.followReference(ctx, location, manifestURL)
		}
	}
	return probeResult{location: location, err: newMiss("no v=nod1 record")}
}

// parseRecord returns the URL in "v=nod1; manifest=https://…", or "".
func parseRecord(record string) string {
	fields := map[string]string{}
	for field := range strings.SplitSeq(strings.Trim(record, `" `), ";") {
		name, value, _ := strings.Cut(field, "=")
		fields[strings.ToLower(strings.TrimSpace(name))] = strings.TrimSpace(value)
	}
	if !strings.EqualFold(fields["v"], "nod1") || model.HostOf(fields["manifest"]) == "" {
		return ""
	}
	return format.ResolveURL(&url.URL{Scheme: "https"}, fields["manifest"])
}

// followReference reads the manifest that a link or record names, unless a higher-ranked source has requested it.
func (r *discoveryRun) followReference(ctx context.Context, location, manifestURL string) probeResult {
	if manifestURL == r.domain.URL(wellKnownPath) || manifestURL == r.domain.URL(rootPath) {
		return probeResult{location: location, err: newMiss("points to %s", manifestURL)}
	}
	result := r.fetchManifest(ctx, manifestURL)
	result.location = location + " → " + result.location
	return result
}

func (r *discoveryRun) fetchManifest(ctx context.Context, manifestURL string) probeResult {
	request := fetchRequest{URL: manifestURL, Accept: "application/json, */*;q=0.1"}
	if r.stale != nil {
		request.stored = r.stale.Policy
	}
	result := probeResult{location: r.client.network.RouteURL(manifestURL)}
	response, err := r.fetch(ctx, request)
	if err != nil {
		result.err = err
		return result
	}
	if r.keepsDocuments {
		result.document = &model.Document{Domain: r.domain, URL: response.origin, Header: response.Header, Body: response.Body}
	}
	result.policy = response.policy
	result.manifest, result.err = r.parseManifest(response)
	return result
}

func (r *discoveryRun) parseManifest(response *fetchResult) (*model.Manifest, error) {
	if response.isUnchanged {
		return r.stale.Value.manifest, nil
	}
	manifest, err := nodjson.Parse(r.domain, response.Body)
	if errors.Is(err, nodjson.ErrNotManifest) {
		return nil, newMiss("%w", err)
	}
	if err != nil {
		return nil, err
	}
	response.setOrigin(manifest)
	return manifest, nil
}
