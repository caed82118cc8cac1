// Package model is what a business publishes, and the verdict on an action there. It does no I/O.
package model

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

// Source is the format that a Manifest was read from.
type Source string

// The formats, best first.
const (
	SourceNOD         Source = "nod"
	SourceUCP         Source = "ucp"
	SourceWooCommerce Source = "woocommerce"
	SourceWix         Source = "wix"
	SourceSchemaOrg   Source = "schema.org"
	SourcePage        Source = "page"
)

const (
	staleAfter  = 90 * 24 * time.Hour
	maxWarnings = 8
)

// A Manifest is what a business publishes, in whichever format. A Client shares
// one among its callers, so treat it as read-only.
type Manifest struct {
	Domain  Domain // the one that was asked about
	Source  Source
	URL     string // where it was found
	PageURL string // the home page, if its data was added to a shop's profile
	// ContactPageURL is the first-party contact or hours page that the home page links, if it lacks the hours or the phone.
	ContactPageURL string
	Embedded       bool   // served by the demo in this process
	Raw            string // the JSON as published

	// FailedLocation is the URL of a higher-ranked NOD location whose request failed, or "". A write is then at best Confirm.
	FailedLocation string

	Version     string
	GeneratedAt time.Time // the date alone
	Business    Business

	Declared []string // capability names, as listed
	Offers   []Offer  // endpoints, the preferred one for an action first
	Tools    []Offer  // what the business's own MCP servers list
	// UnlistedServers are MCP servers with no capabilities list, whose own tools are the list.
	UnlistedServers []Offer
	Transports      []Transport // of a UCP profile
	Payments        []string
	OpenAPI         string
	Policy          Policy
	Notes           string

	ParseWarnings []ParseWarning

	IsInferred bool // the format can't say no, so silence means unknown
}

// A ParseWarning is a part of a manifest that could not be read.
type ParseWarning struct {
	Pointer string // RFC 6901; "" if it is about no single value
	Message string
}

// A Transport is one way to speak UCP to a shop.
type Transport struct{ Name, URL string }

// IsOnAnotherSite reports whether the manifest describes a business on another
// site than the one asked about.
func (m *Manifest) IsOnAnotherSite() bool {
	// Every write's verdict asks this, so the usual URL is recognized without parsing it.
	isOwnHost := strings.TrimPrefix(strings.TrimPrefix(m.Business.URL, "https://"), "www.") == m.Domain.Host()
	return m.Business.URL != "" && !isOwnHost && !m.Domain.IsSameSite(m.Business.URL)
}

// Warnings lists what a reader should know before trusting the manifest.
func (m *Manifest) Warnings(now time.Time) []string {
	warnings := []string{}
	if m.IsOnAnotherSite() {
		const format = "business.url is %.200s, which is on another site than %s. This may not be that business."
		warnings = append(warnings, fmt.Sprintf(format, m.Business.URL, m.Domain))
	}
	if !m.GeneratedAt.IsZero() && now.Sub(m.GeneratedAt) > staleAfter {
		warnings = append(warnings, "generated_at is "+m.GeneratedAt.Format(time.DateOnly)+", over 90 days ago. The manifest may be stale.")
	}
	for _, warning := range m.ParseWarnings[:min(len(m.ParseWarnings), maxWarnings)] {
		warnings = append(warnings, warning.Message)
	}
	if len(m.ParseWarnings) > maxWarnings {
		warnings = append(warnings, "More parts could not be read; validate_nod lists them.")
	}
	return warnings
}

// WithTools returns a copy of the manifest that also lists tools, which are those of its UnlistedServers.
func (m *Manifest) WithTools(tools []Offer) *Manifest {
	extended := *m
	extended.Tools = slices.Concat(m.Tools, tools)
	extended.UnlistedServers = nil
	return &extended
}

// Size estimates the bytes of memory that the manifest holds. Most strings are slices of Raw.
func (m *Manifest) Size() int {
	size := 1024 + len(m.Raw)*5/4 + 400*(cap(m.Offers)+cap(m.Tools)) + 128*cap(m.Business.Locations)
	size += 64 * (cap(m.Business.Contacts) + cap(m.Declared) + cap(m.Payments) + cap(m.Transports))
	size += 384 * (m.Policy.RuleCount() + len(m.ParseWarnings))
	for i := range m.Offers {
		size += m.Offers[i].estimateSize()
	}
	for _, location := range m.Business.Locations {
		size += location.Hours.Size()
	}
	return size
}
