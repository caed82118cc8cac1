package report

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/nodmcp/nod-mcp/nod/internal/sanitize"
	"github.com/nodmcp/nod-mcp/nod/memorybudget"
	"github.com/nodmcp/nod-mcp/nod/model"
)

const (
	maxContacts      = 12
	maxNotesBytes    = 4000
	maxNameBytes     = 200
	maxCategoryBytes = 100

	// selectionCostFactor is the peak memory of parsing a manifest again, as a multiple of its size.
	selectionCostFactor = 24

	hoursTextTitle = "Hours, as the business states them"
)

// A Summary is an overview of a business, or the parts of its manifest that a JSONPath selects.
type Summary struct {
	Notice        string               `json:"notice,omitempty"`
	Name          string               `json:"name"`
	Type          string               `json:"type,omitempty"`
	Description   string               `json:"description,omitempty"`
	URL           string               `json:"url,omitempty"`
	Source        model.Source         `json:"source"`
	ManifestURL   string               `json:"manifest_url"`
	Capabilities  []string             `json:"capabilities,omitempty"`
	Actions       []Action             `json:"actions,omitempty"`
	MCPServers    []MCPServer          `json:"mcp_servers,omitempty"`
	Transports    []string             `json:"ucp_transports,omitempty"`
	Pages         []Action             `json:"pages_for_people,omitempty"`
	Payments      []string             `json:"payment_methods,omitempty"`
	Policies      *Constraints         `json:"policies,omitzero"`
	HumanFallback *model.HumanFallback `json:"human_fallback,omitzero"`
	Locations     []Location           `json:"locations,omitempty"`
	HoursText     []string             `json:"hours_text,omitempty"`
	Contacts      []string             `json:"contacts,omitempty"`
	Notes         string               `json:"notes,omitempty"`
	Payload
	Notices

	isSelection bool
}

// NewSummary presents a business.
func NewSummary(m *model.Manifest, now time.Time) *Summary {
	s := newSummaryHeader(m, now)
	notices := &s.Notices
	business := &m.Business
	s.Type = sanitize.Truncate(business.Category, maxCategoryBytes)
	s.Description = notices.truncateProse(business.Description, maxProseBytes, "the description")
	s.URL = sanitize.Truncate(business.URL, maxProseBytes)
	s.Capabilities = truncateList(notices, m.Declared, maxNameCount, "capabilities")
	s.Payments = truncateList(notices, m.Payments, maxRules, "payment methods")
	s.addActions(m)
	for _, transport := range truncateList(notices, m.Transports, maxContacts, "transports") {
		s.Transports = append(s.Transports, joinNonEmpty(" ", transport.Name, transport.URL))
	}
	if policy := &m.Policy; m.Source == model.SourceNOD {
		s.Policies = new(newConstraints(&model.Constraints{
			Purchases: policy.AllowsPurchases(), Thresholds: policy.Thresholds, Flags: policy.Flags, Levels: policy.Levels,
			RateLimits: policy.RateLimits, Returns: policy.Returns, Cancellation: policy.Cancellation,
		}, notices))
		s.HumanFallback = truncateFallback(policy.HumanFallback, notices)
	}
	s.Locations = newLocations(business.Locations, now, notices)
	s.HoursText = truncateList(notices, business.HoursText, maxRules, "lines of hours")
	s.Contacts = formatContacts(business.Contacts, notices)
	s.Notes = notices.truncateProse(m.Notes, maxNotesBytes, "the notes")
	return s
}

// NewSelection presents the parts of a manifest, as published, that a JSONPath matches.
func NewSelection(ctx context.Context, m *model.Manifest, selector *Selector, now time.Time) (*Summary, error) {
	ctx, release := memorybudget.WithScope(ctx)
	defer release()
	if err := memorybudget.Reserve(ctx, int64(len(m.Raw))*selectionCostFactor); err != nil {
		return nil, err
	}
	root, err := parseJSON([]byte(m.Raw))
	if err != nil {
		return nil, fmt.Errorf("select: %w", err)
	}
	s := newSummaryHeader(m, now)
	s.isSelection = true
	if err := s.setMatches(ctx, root, selector, 0, &s.Notices); err != nil {
		return nil, err
	}
	// lookup_nod takes no offset, so a note replaces next_offset.
	if s.NextOffset > 0 && s.Text != "" {
		s.addOmitted("The rest of this text; the resource nod://%s/manifest has it whole.", m.Domain)
	} else if s.NextOffset > 0 {
		s.addOmitted("Matches after the first %d; narrow select with a filter, or a slice such as [%d:].", s.NextOffset, s.NextOffset)
	}
	s.NextOffset = 0
	return s, nil
}

func newSummaryHeader(m *model.Manifest, now time.Time) *Summary {
	s := &Summary{
		Name:        sanitize.Truncate(cmp.Or(m.Business.Name, m.Domain.String()), maxNameBytes),
		Source:      m.Source,
		ManifestURL: m.URL,
		Warnings:    m.Warnings(now),
	}
	if m.Source != model.SourceNOD {
		s.Notice = fmt.Sprintf("No NOD manifest found for %s. Found %s, which sets no rules for agents.", m.Domain, describeSource(m))
	}
	return s
}

// describeSource names the documents that a manifest was inferred from.
func describeSource(m *model.Manifest) string {
	var document string
	switch m.Source {
	case model.SourceUCP:
		document = "a UCP profile (" + m.Version + ")"
	case model.SourceWooCommerce:
		document = "a WooCommerce store"
	case model.SourceWix:
		document = "a Wix site"
	case model.SourceSchemaOrg:
		document = "schema.org data"
	default:
		document = "a home page"
	}
	return document + " at " + m.URL + textIf(m.PageURL != "" && m.PageURL != m.URL, ", and the home page at "+m.PageURL)
}

func formatContacts(contacts []model.Contact, notices *Notices) []string {
	var lines []string
	for _, contact := range truncateList(notices, contacts, maxContacts, "contacts") {
		lines = append(lines, joinNonEmpty(": ", contact.Purpose, joinNonEmpty(", ", contact.Email, contact.Phone, contact.URL)))
	}
	return lines
}

func (s *Summary) writeText(w *textWriter) {
	if s.Notice != "" {
		w.writeLine(s.Notice)
		w.writeLine()
	}
	w.writeLine("# ", s.Name, textIf(s.Type != "", "  ("+s.Type+")"))
	if s.Description != "" {
		w.writeLine("> ", s.Description)
	}
	if s.URL != "" || s.Source == model.SourceNOD {
		w.writeLine()
	}
	w.writeField("- URL", s.URL)
	w.writeField("- Manifest", textIf(s.Source == model.SourceNOD, s.ManifestURL))
	if s.isSelection {
		s.Payload.writeText(w)
		return
	}
	w.writeList("Declared capabilities", s.Capabilities)
	s.writeActions(w)
	w.writeList("Policies", s.describePolicies())
	writeLocations(w, s.Locations)
	w.writeList(hoursTextTitle, s.HoursText)
	w.writeList("Contacts", s.Contacts)
	if s.Notes != "" {
		w.writeHeading("The business's notes for agents")
		w.writeLine("> ", s.Notes)
	}
}

func (s *Summary) describePolicies() []string {
	var lines []string
	if s.Policies != nil {
		lines = s.Policies.describe()
	}
	if len(s.Payments) > 0 {
		lines = append(lines, "Payment: "+strings.Join(s.Payments, ", "))
	}
	if s.HumanFallback != nil {
		lines = append(lines, "Human fallback: "+s.HumanFallback.String())
	}
	return lines
}
