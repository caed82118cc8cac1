package report

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/nodmcp/nod-mcp/nod/hours"
	"github.com/nodmcp/nod-mcp/nod/internal/sanitize"
	"github.com/nodmcp/nod-mcp/nod/model"
)

const maxParameterDescriptionBytes = 200

// A Verdict is the answer to one question about one business.
type Verdict struct {
	Verdict          model.Answer         `json:"verdict"`
	Supported        bool                 `json:"supported"`
	Domain           string               `json:"domain"`
	Action           string               `json:"action"`
	NormalizedAction string               `json:"normalized_action"`
	Reason           string               `json:"reason"`
	DecidedBy        string               `json:"decided_by,omitempty"`
	CallWith         model.CallTool       `json:"call_with,omitempty"`
	OpenAt           hours.OpenState      `json:"open_at,omitempty"`
	Source           model.Source         `json:"source"`
	Embedded         bool                 `json:"embedded,omitzero"`
	MatchedVia       string               `json:"matched_via,omitempty"`
	Endpoint         string               `json:"endpoint,omitempty"`
	Method           string               `json:"method,omitempty"`
	Authentication   string               `json:"authentication,omitempty"`
	ParentAuth       string               `json:"transaction_authentication,omitempty"`
	OAuth2           *model.OAuth2        `json:"oauth2,omitzero"`
	RequiredFields   []string             `json:"required_fields,omitempty"`
	OptionalFields   []string             `json:"optional_fields,omitempty"`
	Parameters       []model.Parameter    `json:"parameters,omitempty"`
	Documentation    string               `json:"documentation,omitempty"`
	Locations        []Location           `json:"locations,omitempty"`
	HoursText        []string             `json:"hours_text,omitempty"`
	Contacts         []string             `json:"contacts,omitempty"`
	Constraints      Constraints          `json:"constraints"`
	Notes            string               `json:"notes,omitempty"`
	HumanFallback    *model.HumanFallback `json:"human_fallback,omitzero"`
	Offered          []string             `json:"offered,omitempty"`
	Notices

	headline string
	at       string // the question's
}

// NewVerdict presents the verdict that m gave on question.
func NewVerdict(m *model.Manifest, question model.Question, verdict model.Verdict, now time.Time) *Verdict {
	view := &Verdict{
		Verdict:          verdict.Answer,
		Supported:        verdict.Answer.Supported(),
		Domain:           m.Domain.String(),
		Action:           question.Action,
		NormalizedAction: verdict.Action.Name,
		Reason:           sanitize.Truncate(verdict.Reason, maxProseBytes),
		DecidedBy:        textIf(verdict.Field != verdict.MatchedVia, verdict.Field),
		CallWith:         verdict.CallWith,
		OpenAt:           verdict.OpenAt,
		Source:           m.Source,
		Embedded:         m.Embedded,
		MatchedVia:       verdict.MatchedVia,
		Warnings:         listVerdictWarnings(m, verdict, now),
		headline:         formatHeadline(m.Domain, question.Action, &verdict),
		at:               question.At,
	}
	if verdict.Answer != model.Yes || verdict.CallWith == "" {
		view.HumanFallback = truncateFallback(verdict.Fallback, &view.Notices)
	}
	// The rules for an action that is not offered would only distract, unless they forbid it.
	if verdict.Offer != nil || verdict.Forbidden {
		view.addConstraints(&verdict)
	}
	if view.Supported {
		view.addEndpoint(&verdict.Offer.Endpoint)
		view.addBusinessFacts(m, &verdict, now)
	} else if verdict.Offer == nil {
		view.Offered = listSupportedActions(m)
	}
	// Hours in prose are never parsed, but the reader can still answer the question from them.
	if verdict.OpenAt == hours.OpenUnknown && view.HoursText == nil {
		view.HoursText = truncateList(&view.Notices, m.Business.HoursText, maxRules, "lines of hours")
	}
	return view
}

func formatHeadline(domain model.Domain, action string, verdict *model.Verdict) string {
	business := domain.String()
	subject := strconv.Quote(action)
	switch {
	case verdict.Answer == model.Yes:
		return "YES — " + business + " supports " + subject + "."
	case verdict.Answer == model.Confirm && verdict.CallWith == "":
		return "CONFIRM — " + business + " supports " + subject + ", but a person must do it."
	case verdict.Answer == model.Confirm:
		return "CONFIRM — " + business + " supports " + subject + " once a person approves."
	case verdict.Answer == model.Unknown:
		return "UNKNOWN — " + business + " does not say whether it supports " + subject + "."
	case verdict.Forbidden:
		return "NO — " + business + " forbids " + subject + " to agents."
	}
	return "NO — " + business + " does not offer " + subject + "."
}

func listVerdictWarnings(m *model.Manifest, verdict model.Verdict, now time.Time) []string {
	warnings := m.Warnings(now)
	if !verdict.OffSite {
		return warnings
	}
	// A shop's endpoint is usually on its platform's domain, which only the summary mentions.
	if _, isShop := verdict.Offer.Binding.(model.ShopBinding); !isShop {
		warnings = append(warnings, formatOffSiteWarning(m, verdict.Offer))
	}
	return warnings
}

func formatOffSiteWarning(m *model.Manifest, offer *model.Offer) string {
	return fmt.Sprintf("The endpoint of %.100s is on %s, another site than %s.", offer.Name, model.HostOf(offer.URL), m.Domain)
}

func listSupportedActions(m *model.Manifest) []string {
	var names []string
	actions, _ := m.ListActions(maxNameCount)
	for _, action := range actions {
		if action.Answer.Supported() {
			names = append(names, action.Name)
		}
	}
	return names
}

func (view *Verdict) addConstraints(verdict *model.Verdict) {
	rules := verdict.Constraints
	// For share_pii itself, its own rule is among the levels already.
	rules.Levels = slices.DeleteFunc(slices.Clone(rules.Levels), func(level model.AuthorizationLevel) bool {
		return level.Action.IsSharing() && level.IsRestriction()
	})
	rules.Levels = slices.Concat(verdict.SharingRules, rules.Levels)
	view.Constraints = newConstraints(&rules, &view.Notices)
}

// addEndpoint adds what an agent needs to make the call.
func (view *Verdict) addEndpoint(endpoint *model.Endpoint) {
	notices := &view.Notices
	view.Constraints.Details = newDetails(endpoint, notices)
	if endpoint.Binding.Protocol() == model.ProtocolManifest {
		return // there is no request
	}
	view.Endpoint = endpoint.URL
	view.Method = endpoint.Binding.String()
	view.Authentication = endpoint.Authentication
	view.ParentAuth = textIf(endpoint.Authentication == model.AuthUnspecified, formatAuth(endpoint.ParentAuthentication))
	view.Documentation = endpoint.Documentation
	view.RequiredFields = truncateList(notices, endpoint.RequiredFields, maxNameCount, "required fields")
	view.OptionalFields = truncateList(notices, endpoint.OptionalFields, maxNameCount, "optional fields")
	if endpoint.OAuth2 != nil {
		view.OAuth2 = new(*endpoint.OAuth2)
		view.OAuth2.Scopes = truncateList(notices, endpoint.OAuth2.Scopes, maxNameCount, "scopes")
	}
	for _, parameter := range truncateList(notices, endpoint.Parameters, maxRules, "parameters") {
		parameter.Enum = truncateList(notices, parameter.Enum, maxRules, "values of a parameter")
		parameter.Description = sanitize.Truncate(parameter.Description, maxParameterDescriptionBytes)
		view.Parameters = append(view.Parameters, parameter)
	}
}

// addBusinessFacts adds the hours or the contacts where they are the answer, and the business's notes to a write.
func (view *Verdict) addBusinessFacts(m *model.Manifest, verdict *model.Verdict, now time.Time) {
	notices := &view.Notices
	answersHours := m.IsInferred || verdict.Offer.Binding.Protocol() == model.ProtocolManifest
	switch {
	case verdict.Action.Effect != model.EffectRead:
		view.Notes = notices.truncateProse(m.Notes, maxProseBytes, "the business's notes")
	case verdict.Action.Is("get_hours") && answersHours:
		view.Locations = newLocations(m.Business.Locations, now, notices)
		view.HoursText = truncateList(notices, m.Business.HoursText, maxRules, "lines of hours")
	case verdict.Action.Is("contact_support"):
		view.Contacts = formatContacts(m.Business.Contacts, notices)
	}
}

func (view *Verdict) writeText(w *textWriter) {
	w.writeLine(view.headline)
	w.writeLine(view.Reason)
	w.writeLine()
	w.writeField("Call with", string(view.CallWith))
	w.writeField("Endpoint", joinNonEmpty(" ", view.Method, view.Endpoint))
	w.writeField("Authentication", view.Authentication+textIf(view.ParentAuth != "", " (its transaction uses "+view.ParentAuth+")"))
	w.writeField("Matched via", view.MatchedVia)
	if oauth2 := view.OAuth2; oauth2 != nil {
		scopes := strings.Join(oauth2.Scopes, " ")
		w.writeLine("OAuth2: authorize at ", oauth2.AuthorizationURL, "; token at ", oauth2.TokenURL, "; scopes ", scopes)
	}
	w.writeField("Required fields", strings.Join(view.RequiredFields, ", "))
	w.writeField("Optional fields", strings.Join(view.OptionalFields, ", "))
	for _, parameter := range view.Parameters {
		w.writeLine("Parameter ", parameter.Name, ": ", describeParameter(&parameter))
	}
	w.writeField("Documentation", view.Documentation)
	w.writeField("The business's notes", view.Notes)
	if view.OpenAt != "" {
		w.writeLine("At ", view.at, ": ", string(view.OpenAt))
	}
	if view.HumanFallback != nil {
		w.writeField("Human fallback", view.HumanFallback.String())
	}
	w.writeField("Offered", strings.Join(view.Offered, ", "))
	source := textIf(view.Source != model.SourceNOD, string(view.Source))
	w.writeField("Source", joinNonEmpty(", ", source, textIf(view.Embedded, "the embedded demo")))
	writeLocations(w, view.Locations)
	w.writeList(hoursTextTitle, view.HoursText)
	w.writeList("Contacts", view.Contacts)
	view.writeConstraints(w)
}

func (view *Verdict) writeConstraints(w *textWriter) {
	constraints := marshalJSON(&view.Constraints)
	if string(constraints) == "{}" {
		return
	}
	if !isSanitizedJSON(constraints) {
		constraints = sanitizeData(constraints)
	}
	w.writeLine()
	w.writeLine("Constraints:")
	w.writeLine(string(constraints))
}

func describeParameter(parameter *model.Parameter) string {
	formatBound := func(label string, bound *float64) string {
		if bound == nil {
			return ""
		}
		return fmt.Sprint(label, *bound)
	}
	return joinNonEmpty("; ", parameter.Type, textIf(parameter.Required, "required"), strings.Join(parameter.Enum, "|"),
		formatBound("min ", parameter.Min), formatBound("max ", parameter.Max), parameter.Description)
}
