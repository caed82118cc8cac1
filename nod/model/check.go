package model

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/nodmcp/nod-mcp/nod/hours"
)

// Answer is a verdict in one word.
type Answer string

// The answers.
const (
	Yes     Answer = "yes"     // an agent may do it
	Confirm Answer = "confirm" // offered, once a person approves
	No      Answer = "no"      // not offered, or forbidden to agents
	Unknown Answer = "unknown" // there is no NOD manifest, and the other sources don't say
)

// Supported reports whether the action can be done, with or without approval.
func (a Answer) Supported() bool { return a == Yes || a == Confirm }

// A Verdict is the answer to a Question, with all that it rests on.
type Verdict struct {
	Answer     Answer
	Reason     string
	Field      string // the part of the manifest that decided it, if one did
	Action     *Action
	Offer      *Offer   // nil unless the business has a usable endpoint for it
	CallWith   CallTool // "" if no tool can carry it out
	MatchedVia string
	Forbidden  bool           // a No by policy, rather than for lack of an offer
	OffSite    bool           // the endpoint is on another site
	Fallback   *HumanFallback // the most specific place where a person does it; it always has a URL
	// SharingRules are the restricted share_pii and share_payment_credentials levels, for a write. With any, the user is always asked.
	SharingRules []AuthorizationLevel
	// OpenAt is whether the business is open at Question.At, or "" if that is not given.
	OpenAt hours.OpenState
	Constraints
}

// Check says whether an agent may do something. Its only errors are Question.Validate's.
func (m *Manifest) Check(question Question) (Verdict, error) {
	if err := question.Validate(); err != nil {
		return Verdict{}, err
	}
	e := m.newEvaluation(question)
	return e.buildVerdict(), nil
}

// An evaluation is one question, and the parts of the manifest that apply to it.
type evaluation struct {
	manifest *Manifest
	policy   *Policy
	question Question
	action   *Action
	// served is the specific action whose offer serves a generic one, or else action. The rules of both apply,
	// so that asking for "booking" does not bypass a prohibition of the only bookable service.
	served         *Action
	offer, listing *Offer // see matchOffer
	levels         []AuthorizationLevel
	thresholds     []Threshold // in ascending order
}

// A ruleResult is an answer, the field that gave it, and why. The zero value means that the rule does not apply.
type ruleResult struct {
	answer        Answer
	field, reason string
	isForbidden   bool
}

func newConfirmation(field, reason string) ruleResult {
	return ruleResult{answer: Confirm, field: field, reason: reason}
}

func newProhibition(field, predicate string) ruleResult {
	return ruleResult{answer: No, field: field, reason: "Forbidden to agents: " + field + " " + predicate + ".", isForbidden: true}
}

func (m *Manifest) newEvaluation(question Question) evaluation {
	e := evaluation{manifest: m, policy: &m.Policy, question: question, action: m.resolveAction(question.Action)}
	e.offer, e.listing = m.matchOffer(e.action, question.Action)
	e.served = e.action
	if e.offer != nil && e.offer.Action.generic != nil {
		e.served = e.offer.Action
	}
	e.levels = e.selectLevels(e.isGovernedBy)
	e.thresholds = e.collectThresholds(question.Amount)
	return e
}

func (e *evaluation) isOffered() bool { return e.offer != nil && e.offer.URL != "" }

func (e *evaluation) isOffSite() bool {
	return e.isOffered() && strings.HasPrefix(e.offer.URL, "https://") && !e.manifest.Domain.IsSameSite(e.offer.URL)
}

// findStrictestResult applies the rules: first those that give No, then those that give Confirm.
// Within each group, the order decides only which reason is shown. A Yes has no reason yet, since a summary shows none.
func (e *evaluation) findStrictestResult() ruleResult {
	if result := e.checkProhibitions(); result.answer != "" {
		return result
	}
	if !e.isOffered() {
		return e.explainMissingOffer()
	}
	for _, applyRule := range offerRules {
		if result := applyRule(e); result.answer != "" {
			return result
		}
	}
	return ruleResult{answer: Yes, field: e.listing.Field}
}

// offerRules are the rules for an action that has a usable endpoint, strictest first.
var offerRules = [...]func(*evaluation) ruleResult{
	(*evaluation).checkRateLimits,
	(*evaluation).checkCallability,
	(*evaluation).checkTransaction,
	(*evaluation).checkAmbiguities,
	(*evaluation).checkLevels,
	(*evaluation).checkThresholds,
	(*evaluation).checkBookingServices,
	(*evaluation).checkFlags,
	(*evaluation).checkPurchaseSetting,
	(*evaluation).checkProvenance,
}

func (e *evaluation) buildVerdict() Verdict {
	result := e.findStrictestResult()
	verdict := Verdict{
		Answer:       result.answer,
		Reason:       result.reason,
		Field:        result.field,
		Action:       e.action,
		CallWith:     e.selectCallTool(result.answer),
		Forbidden:    result.isForbidden,
		OffSite:      e.isOffSite(),
		Fallback:     e.selectFallback(result.answer),
		SharingRules: e.collectSharingRules(),
		OpenAt:       e.question.evaluateOpenAt(&e.manifest.Business),
		Constraints:  e.collectConstraints(),
	}
	if e.isOffered() {
		verdict.Offer = e.offer
		verdict.MatchedVia = e.listing.Field
	}
	if result.answer == Yes {
		verdict.Reason = e.describeListing() + e.describeThreshold()
	}
	return verdict
}

func (e *evaluation) describeListing() string {
	switch {
	case e.manifest.IsInferred:
		return "The site has no NOD manifest, but it publishes " + e.listing.Field + "."
	case e.offer.Binding.Protocol() == ProtocolManifest:
		return "Manifest gives the answer under " + e.listing.Field + "."
	}
	return `Manifest declares "` + e.listing.Name + `" under ` + e.listing.Field + "."
}

// describeThreshold states the limit of a Yes that was given with no amount.
func (e *evaluation) describeThreshold() string {
	switch {
	case e.question.Amount != nil:
	case len(e.thresholds) > 0:
		return " Above " + e.thresholds[0].String() + ", a person must approve."
	case e.action.Is("booking"): // purchases_above applies to a booking only if it has a price
		if thresholds := e.collectThresholds(new(0.0)); len(thresholds) > 0 {
			return " If it costs more than " + thresholds[0].String() + ", a person must approve."
		}
	}
	return ""
}

// explainMissingOffer gives the answer for an action that has no usable endpoint.
func (e *evaluation) explainMissingOffer() ruleResult {
	m := e.manifest
	if m.IsInferred {
		if page := m.findPage(e.action); page != nil {
			const reason = "The site has no NOD manifest. It has a page where a person can do this, and does not say whether an agent may."
			return ruleResult{answer: Unknown, field: page.Field, reason: reason}
		}
		return ruleResult{answer: Unknown, reason: fmt.Sprintf("The site has no NOD manifest, and its %s data does not say.", m.Source)}
	}

	var field, cause string
	switch {
	case e.offer != nil && e.offer.IsUnusable:
		field = e.offer.Field
		cause = field + " declares it, but its endpoint is not an HTTPS URL with a fixed host"
	case e.offer != nil:
		field = e.offer.Field
		cause = field + " declares it, but gives no endpoint"
	case e.action.industry != 0 && FindBestOffer(m.Offers, e.action.generic, "") != nil:
		cause = "the business is in another industry, and its manifest does not list " + e.action.Name
	case e.action.isUnknown:
		cause = "it is not a known action, and the manifest does not list it"
	}
	return ruleResult{answer: No, field: field, reason: "Not offered: " + cmp.Or(cause, "the manifest does not declare it") + "."}
}
