package model

import (
	"cmp"
	"slices"
)

// Constraints are the parts of a Policy that apply to one question.
type Constraints struct {
	Purchases             *bool // allow_automated_purchases, if it is given
	Thresholds            []Threshold
	Flags                 []ConfirmationFlag
	Levels                []AuthorizationLevel
	UnknownLevels         []AuthorizationLevel // for a write, the restricting levels whose key is no known action
	RateLimits            []RateLimit
	Returns, Cancellation *Terms
}

func (e *evaluation) collectConstraints() Constraints {
	policy := e.policy
	constraints := Constraints{Levels: e.levels, Thresholds: e.thresholds}
	if e.action.isWrite() {
		constraints.Purchases = policy.AllowsPurchases()
		constraints.UnknownLevels = e.selectLevels(func(level *AuthorizationLevel) bool {
			return level.Action.isUnknown && level.IsRestriction() && !e.isGovernedBy(level)
		})
	}
	for i := range policy.Flags {
		if e.isRestrictedBy(&policy.Flags[i]) {
			constraints.Flags = append(constraints.Flags, policy.Flags[i])
		}
	}
	if e.offer != nil && e.offer.RateLimit != nil {
		constraints.RateLimits = append(constraints.RateLimits, *e.offer.RateLimit)
	}
	for i := range policy.RateLimits {
		if e.isLimitedBy(&policy.RateLimits[i]) {
			constraints.RateLimits = append(constraints.RateLimits, policy.RateLimits[i])
		}
	}

	isPayment := e.action.Effect == EffectPayment
	if isPayment || e.action.isAnyOf("start_return", "request_refund") {
		constraints.Returns = policy.Returns
	}
	if isPayment || e.action.isAnyOf("booking", "cancel_booking", "modify_booking", "cancel_order", "modify_order", "unsubscribe") {
		constraints.Cancellation = policy.Cancellation
	}
	return constraints
}

func (e *evaluation) isGovernedBy(level *AuthorizationLevel) bool {
	return level.Restricts(e.action) || (e.served != e.action && level.Restricts(e.served))
}

func (e *evaluation) isLimitedBy(limit *RateLimit) bool {
	return limit.covers(e.action) || (e.served != e.action && limit.covers(e.served))
}

func (e *evaluation) isRestrictedBy(flag *ConfirmationFlag) bool {
	if flag.RestrictedActions == nil {
		return e.action.isWrite()
	}
	return e.action.isAnyOf(flag.RestrictedActions...) || (e.served != e.action && e.served.isAnyOf(flag.RestrictedActions...))
}

func (e *evaluation) selectLevels(isSelected func(*AuthorizationLevel) bool) []AuthorizationLevel {
	var levels []AuthorizationLevel
	for i := range e.policy.Levels {
		if isSelected(&e.policy.Levels[i]) {
			levels = append(levels, e.policy.Levels[i])
		}
	}
	return levels
}

// collectSharingRules returns the restrictions on the data that any write may carry.
func (e *evaluation) collectSharingRules() []AuthorizationLevel {
	return e.selectLevels(func(level *AuthorizationLevel) bool {
		return e.action.isWrite() && level.IsRestriction() && level.Action.IsSharing()
	})
}

// collectThresholds returns the thresholds that apply to the action at amount, in ascending order.
func (e *evaluation) collectThresholds(amount *float64) []Threshold {
	var thresholds []Threshold
	for _, level := range e.levels {
		if level.Threshold != nil {
			thresholds = append(thresholds, *level.Threshold)
		}
	}
	if OnPayments(e.action, amount) {
		// An autonomous level's own threshold replaces purchases_above, unless it covers only some categories.
		waiver := e.findWaiver(func(level *AuthorizationLevel) bool { return level.Threshold != nil && !level.Threshold.IsNarrow })
		for _, general := range e.policy.Thresholds {
			if !waiver.waives(general.FieldPath) {
				thresholds = append(thresholds, general)
			}
		}
	}
	for i := range thresholds {
		thresholds[i].Currency = cmp.Or(thresholds[i].Currency, e.inferCurrency())
	}
	slices.SortStableFunc(thresholds, func(a, b Threshold) int { return cmp.Compare(a.Amount, b.Amount) })
	return thresholds
}

// inferCurrency returns the currency of a threshold that states none: that of purchases_above, or the transaction's only one.
func (e *evaluation) inferCurrency() string {
	if general := e.policy.Thresholds; len(general) == 1 && general[0].Currency != "" {
		return general[0].Currency
	}
	if e.offer != nil && e.offer.Transaction != nil && len(e.offer.Transaction.Currencies) == 1 {
		return e.offer.Transaction.Currencies[0]
	}
	return ""
}

// A waiver records which parts of a manifest have an autonomous level for the action.
// In a half-migrated manifest the stricter part wins, so a level waives only the general rules of its own part.
type waiver struct{ isInExtension, isAtTopLevel bool }

func (e *evaluation) findWaiver(isEligible func(*AuthorizationLevel) bool) waiver {
	var found waiver
	for i := range e.levels {
		if level := &e.levels[i]; level.lifts(e.action) && isEligible(level) {
			found.isInExtension = found.isInExtension || level.InExtension
			found.isAtTopLevel = found.isAtTopLevel || !level.InExtension
		}
	}
	return found
}

func (w waiver) waives(rule FieldPath) bool {
	if rule.InExtension {
		return w.isInExtension
	}
	return w.isAtTopLevel
}
