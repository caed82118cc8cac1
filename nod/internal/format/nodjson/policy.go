package nodjson

import (
	"slices"

	"github.com/nodmcp/nod-mcp/nod/internal/jsondoc"
	"github.com/nodmcp/nod-mcp/nod/internal/spec"
	"github.com/nodmcp/nod-mcp/nod/model"
)

// readPolicies reads the agent policies and authorization levels of one contract, under the names of both versions.
func (r *reader) readPolicies(contract jsondoc.Value) {
	isRoot := !contract.Parent().Exists()
	// At the root of a v0.2 manifest the levels are misplaced, and can only restrict.
	if !isRoot || r.Version == spec.Version1 {
		r.readLevels(contract)
	}
	r.reportStrayKeys(contract, "agent_policy")
	for _, key := range []string{spec.KeyPoliciesV2, spec.KeyPoliciesV1} {
		// At the root, "policies" is no key of the protocol, and may be a link.
		if isRoot && key == spec.KeyPoliciesV2 && contract.Get(key).Kind() != jsondoc.Object {
			continue
		}
		for _, policies := range r.findPolicyObjects(contract, key, model.OnWrites) {
			r.readPolicyObject(policies)
		}
	}
}

func (r *reader) readPolicyObject(policies jsondoc.Value) {
	for _, value := range r.findPolicyValues(policies, spec.KeyAllowPurchases, model.OnPayments) {
		r.readPurchaseSetting(value)
	}
	r.reportStrayKeys(policies, "confirmation", "human_confirmation", "require_confirmation", "require_human_confirm")
	for _, key := range []string{spec.KeyConfirmationV2, spec.KeyConfirmationV1} {
		for _, requirements := range r.findPolicyObjects(policies, key, model.OnWrites) {
			r.readConfirmation(requirements)
		}
	}
	r.readTermsOfUse(policies)
}

func (r *reader) readPurchaseSetting(value jsondoc.Value) {
	if value.True() || isRefusal(value) {
		r.Policy.Purchases = append(r.Policy.Purchases, model.BooleanSetting{FieldPath: newFieldPath(value), IsTrue: value.True()})
	}
	if value.Kind() != jsondoc.Bool {
		r.addUnreadableAmbiguity(value, model.OnPayments)
	}
}

func (r *reader) readConfirmation(requirements jsondoc.Value) {
	r.Policy.Thresholds = append(r.Policy.Thresholds, r.readThresholds(requirements, spec.KeyPurchasesAbove, model.OnPayments)...)
	var knownFlags []string
	for member := range r.iterateRules(requirements) {
		name := member.Name()
		actions := spec.FindFlagActions(name)
		switch {
		case actions == nil:
		case slices.Contains(knownFlags, name):
			r.addAmbiguity(member, "is given twice", model.OnActions(actions...))
		case member.Kind() != jsondoc.Bool:
			r.addUnreadableAmbiguity(member, model.OnActions(actions...))
		default:
			knownFlags = append(knownFlags, name)
		}
		if isRaisedFlag(member) {
			flag := model.ConfirmationFlag{FieldPath: newFieldPath(member), Name: name, JSON: member.Raw(), RestrictedActions: actions}
			r.Policy.Flags = append(r.Policy.Flags, flag)
		}
	}
}

// isRaisedFlag reports whether a member of the confirmation requirements is a flag that is not false.
func isRaisedFlag(member jsondoc.Value) bool {
	name := member.Name()
	return name != spec.KeyPurchasesAbove && name != "currency" && !member.False()
}

// readThresholds reads each amount that object gives under key, in the object's currency.
func (r *reader) readThresholds(object jsondoc.Value, key string, scope model.Scope) []model.Threshold {
	amounts := r.findPolicyValues(object, key, scope)
	if len(amounts) == 0 {
		return nil
	}
	currency := ""
	for _, value := range r.findPolicyValues(object, "currency", scope) {
		currency = model.NormalizeCurrency(value.Text())
		if currency == "" {
			r.addUnreadableAmbiguity(value, scope)
		}
	}
	var thresholds []model.Threshold
	for _, value := range amounts[:min(len(amounts), maxRules)] {
		amount, isNumber := value.Float()
		if !isNumber || amount < 0 {
			r.addUnreadableAmbiguity(value, scope)
			continue
		}
		threshold := model.Threshold{FieldPath: newFieldPath(value), Amount: amount, Currency: currency}
		threshold.IsGeneral = key == spec.KeyPurchasesAbove
		thresholds = append(thresholds, threshold)
	}
	return thresholds
}
