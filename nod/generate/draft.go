package generate

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/nodmcp/nod-mcp/nod/internal/format/schemaorg"
	"github.com/nodmcp/nod-mcp/nod/internal/spec"
	"github.com/nodmcp/nod-mcp/nod/lint"
	"github.com/nodmcp/nod-mcp/nod/model"
)

// genericSchemaTypes say nothing about a line of business.
var genericSchemaTypes = []string{"Organization", "LocalBusiness", "Corporation", "Place", "Thing"}

// flagsByPointer names the flag that an error in a draft comes from.
var flagsByPointer = map[string]string{"/business/naics_code": "--naics", "/business/url": "--url"}

type manifestJSON struct {
	Schema      string        `json:"$schema"`
	Version     string        `json:"nod_version"`
	GeneratedAt string        `json:"generated_at"`
	Business    businessJSON  `json:"business"`
	Extensions  orderedObject `json:"extensions"`
}

type commerceJSON struct {
	Policies struct {
		AllowsPurchases bool                `json:"allow_automated_purchases"`
		HumanFallback   model.HumanFallback `json:"human_fallback"`
	} `json:"policies"`
}

// NewDraft writes a v0.2 manifest that allows no purchases. page, which may be nil, is what the business's home page says.
// The draft keeps all of that, so that publishing it takes no answer away from agents.
func NewDraft(facts Facts, page *model.Manifest, now time.Time) (*Draft, error) {
	draft := &Draft{}
	facts = facts.trimSpace()
	if page == nil {
		page = &model.Manifest{}
	} else {
		facts = draft.inferFacts(facts, page)
	}
	err := requireFlags(map[string]string{"--name": facts.Name, "--url": facts.URL, "--naics": facts.NAICS, "--category": facts.Category})
	if err != nil {
		return nil, err
	}
	facts.URL, err = normalizeSiteURL(facts.URL)
	if err != nil {
		return nil, fmt.Errorf("--url: %w", err)
	}

	var commerce commerceJSON
	commerce.Policies.HumanFallback.URL = facts.URL
	manifest := manifestJSON{
		Schema:      schemaURL,
		Version:     spec.Version2,
		GeneratedAt: now.UTC().Format(time.RFC3339),
		Business:    draft.convertBusiness(facts, &page.Business, now),
		Extensions:  orderedObject{{name: spec.CommerceExtension, value: commerce}},
	}
	if links := convertLinks(page); links != nil {
		manifest.Extensions.setMember(spec.SchemaOrgExtension, links)
	}
	if err := draft.encodeFile(manifest); err != nil {
		return nil, err
	}

	draft.addNote("Agents may not buy (allow_automated_purchases is false), and no endpoint is declared. " +
		"Add what is missing of description, locations, contacts and endpoints, then run nod-mcp validate.")
	result := lint.Check(draft.File, now)
	for _, finding := range result.Findings {
		if flag := flagsByPointer[finding.Pointer]; flag != "" && finding.Severity == lint.Error {
			return nil, errors.New(flag + ": " + finding.Message)
		}
		draft.addNote("Line %d: %s", finding.Line, finding.Message)
	}
	draft.IsValid = result.Valid()
	return draft, nil
}

// inferFacts fills the facts that are not stated from the page.
func (d *Draft) inferFacts(facts Facts, page *model.Manifest) Facts {
	d.addNote("The name, description, addresses, hours, contacts and links are from %s; check them.", page.URL)
	facts.URL = cmp.Or(facts.URL, page.Domain.URL(""))
	facts.Name = cmp.Or(facts.Name, page.Business.Name)
	schemaType := page.Business.Category
	basis := "the schema.org type " + schemaType
	facts.NAICS = d.inferFact(facts.NAICS, schemaorg.NAICSOfSchemaType(schemaType), "naics_code", basis)
	if !slices.Contains(genericSchemaTypes, schemaType) {
		facts.Category = d.inferFact(facts.Category, formatCategory(schemaType), "gbp_primary_category", basis)
	}
	return facts
}

// normalizeSiteURL returns an address as it was typed, but with a scheme and in ASCII.
func normalizeSiteURL(typed string) (string, error) {
	domain, err := model.ParseDomain(typed)
	if err != nil {
		return "", err
	}
	if !strings.Contains(typed, "://") {
		typed = "https://" + typed
	}
	parsed, err := url.Parse(typed)
	if err != nil {
		return "", err
	}
	if parsed.Port() == "" {
		parsed.Host = domain.Host()
	}
	return parsed.String(), nil
}
