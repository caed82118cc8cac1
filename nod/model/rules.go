package model

import (
	"fmt"
	"slices"

	"github.com/nodmcp/nod-mcp/nod/internal/spec"
)

// commitments are the writes that cost money when they have an amount, as a refund or a request for a quote does not.
var commitments = []string{"booking", "modify_booking", "modify_order", "modify_subscription", "accept_quote", "sign_contract"}

// checkProhibitions applies the rules that give No whether or not the action is offered.
func (e *evaluation) checkProhibitions() ruleResult {
	prohibited := e.findLevel(LevelProhibited)
	purchaseBan := e.policy.findPurchaseBan()
	switch {
	// lookalike.example serves a manifest with "url": "https://shop.example"
	case e.action.isWrite() && !e.manifest.IsInferred && e.manifest.IsOnAnotherSite():
		return ruleResult{answer: No, field: "business.url", reason: describeOtherSite(e.manifest)}
	// "place_order": {"level": "prohibited"}
	case prohibited != nil:
		return newProhibition(prohibited.Field, "is prohibited")
	// "allow_automated_purchases": false
	case purchaseBan != "" && e.action.Effect == EffectPayment:
		return newProhibition(purchaseBan, "is false")
	// "modification_allowed": false, in every entry
	case e.action.Is("modify_booking") && e.policy.ForbidsModification():
		return newProhibition(spec.KeyBookingCapabilities, "has modification_allowed false in every entry")
	}
	return ruleResult{}
}

func describeOtherSite(m *Manifest) string {
	host := HostOf(m.Business.URL)
	if host == "" {
		return fmt.Sprintf("business.url is %.100q, so the manifest does not show that it belongs to %s.", m.Business.URL, m.Domain)
	}
	return fmt.Sprintf("business.url is on another site, so %s cannot act for this business. Ask %s instead.", m.Domain, host)
}

// checkRateLimits forbids a request under a limit such as "transactions": {"requests": 0}.
func (e *evaluation) checkRateLimits() ruleResult {
	protocol := e.offer.Binding.Protocol()
	if protocol == ProtocolManifest || protocol == ProtocolNone {
		return ruleResult{} // no request is sent
	}
	const predicate = "allows 0 requests"
	if limit := e.offer.RateLimit; limit != nil && limit.Requests == 0 {
		return newProhibition(limit.Field, predicate)
	}
	for i := range e.policy.RateLimits {
		if limit := &e.policy.RateLimits[i]; limit.Requests == 0 && e.isLimitedBy(limit) {
			return newProhibition(limit.Field, predicate)
		}
	}
	return ruleResult{}
}

// checkAmbiguities withholds Yes where a policy value is unreliable, as "purchases_above": "100" is.
func (e *evaluation) checkAmbiguities() ruleResult {
	for _, ambiguity := range e.policy.Ambiguities {
		if ambiguity.AppliesTo(e.action, e.question.Amount) || ambiguity.AppliesTo(e.served, e.question.Amount) {
			return newConfirmation(ambiguity.Field, ambiguity.Field+" "+ambiguity.Problem+", so the policy is ambiguous.")
		}
	}
	return ruleResult{}
}

// checkLevels applies "place_order": {"level": "requires_human_confirmation"}, whatever its threshold.
func (e *evaluation) checkLevels() ruleResult {
	if level := e.findLevel(LevelConfirm); level != nil {
		return newConfirmation(level.Field, level.Field+" requires human confirmation.")
	}
	return ruleResult{}
}

func (e *evaluation) findLevel(value string) *AuthorizationLevel {
	for i := range e.levels {
		if e.levels[i].Level == value {
			return &e.levels[i]
		}
	}
	return nil
}

// checkThresholds compares the amount with each threshold. No currency in the question means the threshold's.
func (e *evaluation) checkThresholds() ruleResult {
	amount := e.question.Amount
	currency := NormalizeCurrency(e.question.Currency)
	for _, threshold := range e.thresholds {
		field := threshold.Field
		switch {
		// "purchases_above": 0
		case amount == nil && threshold.Amount == 0:
			return newConfirmation(field, field+" is 0, so any amount needs a person.")
		case amount == nil:
		// 5 JPY, and "purchases_above": 100 with no currency
		case currency != "" && threshold.Currency == "":
			const format = "%s is %s in no stated currency, so %s can't be compared with it."
			return newConfirmation(field, fmt.Sprintf(format, field, threshold, e.question.Cost()))
		// 90 GBP, and a threshold of 100 USD
		case currency != "" && currency != threshold.Currency:
			return newConfirmation(field, fmt.Sprintf("%s is in another currency than the %s in %s.", e.question.Cost(), threshold, field))
		// 100.01, and a threshold of 100
		case *amount > threshold.Amount:
			return newConfirmation(field, fmt.Sprintf("%s is above the %s in %s.", formatMoney(*amount, threshold.Currency), threshold, field))
		}
	}
	return ruleResult{}
}

// checkBookingServices applies automated_booking_capabilities.
// An entry of an unknown service type applies to every booking that has no entry of its own.
func (e *evaluation) checkBookingServices() ruleResult {
	action := e.action
	if !action.Is("booking") && !action.Is("modify_booking") {
		return ruleResult{}
	}
	hasOwnEntry := slices.ContainsFunc(e.policy.Services, func(service BookingService) bool { return service.Action.key == action.key })
	for _, service := range e.policy.Services {
		mayCoverAction := action.overlaps(service.Action) || (action.Is("booking") && service.Action.isUnknown)
		coversAction := service.Action.key == action.key || action.Name == "booking" || (!hasOwnEntry && mayCoverAction)
		switch {
		// {"service_type": "appointment", "can_book_directly": false}
		case coversAction && !service.CanBookDirectly:
			field := service.Field + ".can_book_directly"
			return newConfirmation(field, fmt.Sprintf("%s is not true for %.60q.", field, service.Name))
		// "modification_allowed": false in one entry of several
		case action.Is("modify_booking") && service.ForbidsModification:
			field := service.Field + ".modification_allowed"
			return newConfirmation(field, fmt.Sprintf("%s is false for %.60q.", field, service.Name))
		}
	}
	return ruleResult{}
}

// checkPurchaseSetting applies the cases of allow_automated_purchases that are no prohibition.
func (e *evaluation) checkPurchaseSetting() ruleResult {
	purchaseBan := e.policy.findPurchaseBan()
	hasCost := e.question.Amount != nil && *e.question.Amount > 0
	liftsAction := func(level AuthorizationLevel) bool { return level.lifts(e.action) }
	switch {
	// A booking of 80 USD, and "allow_automated_purchases": false
	case purchaseBan != "" && hasCost && e.action.isAnyOf(commitments...):
		return newConfirmation(purchaseBan, "It costs money, and "+purchaseBan+" is false.")
	// A purchase, with neither allow_automated_purchases nor an autonomous level
	case e.action.Effect == EffectPayment && len(e.policy.Purchases) == 0 && !slices.ContainsFunc(e.levels, liftsAction):
		return newConfirmation(spec.KeyAllowPurchases, "It spends money, and the manifest does not set allow_automated_purchases.")
	}
	return ruleResult{}
}

// checkFlags applies the confirmation flags.
func (e *evaluation) checkFlags() ruleResult {
	if len(e.policy.Flags) == 0 {
		return ruleResult{}
	}
	waiver := e.findWaiver(func(*AuthorizationLevel) bool { return true })
	for i := range e.policy.Flags {
		flag := &e.policy.Flags[i]
		switch {
		case !e.isRestrictedBy(flag):
		// "all_purchases": true, which no autonomous level lifts
		case flag.RestrictedActions == nil:
			const format = "%s is %.60s. That flag is not known, so it restricts every write."
			return newConfirmation(flag.Field, fmt.Sprintf(format, flag.Field, flag.JSON))
		// "subscription_signups": true
		case !waiver.waives(flag.FieldPath):
			return newConfirmation(flag.Field, flag.Field+" is true.")
		}
	}
	return ruleResult{}
}

// checkProvenance withholds Yes where the manifest or the meaning of the action is uncertain.
func (e *evaluation) checkProvenance() ruleResult {
	listing := e.listing
	switch {
	// /.well-known/nod.json answered 503, and this manifest is from /nod.json
	case e.action.isWrite() && e.manifest.FailedLocation != "":
		return newConfirmation("", "The request for "+e.manifest.FailedLocation+" failed, and a manifest there would outrank this one.")
	// "capabilities": ["zap_it"]
	case e.action.hasUnknownEffect() || e.offer.Action.hasUnknownEffect() || listing.Action.hasUnknownEffect() || e.offer.HasAmbiguousName:
		const format = "Manifest lists %q under %s, but what it does is not known."
		return newConfirmation(listing.Field, fmt.Sprintf(format, listing.Name, listing.Field))
	}
	return ruleResult{}
}
