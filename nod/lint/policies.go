package lint

import (
	"slices"

	"github.com/nodmcp/nod-mcp/nod/internal/fuzzy"
	"github.com/nodmcp/nod-mcp/nod/internal/jsondoc"
	"github.com/nodmcp/nod-mcp/nod/internal/spec"
	"github.com/nodmcp/nod-mcp/nod/model"
)

var levelNames = []string{model.LevelAutonomous, model.LevelConfirm, model.LevelProhibited}

// checkPolicies looks for rules that override each other, as the agents' parser understands them.
func (c *checker) checkPolicies(manifest *model.Manifest) {
	c.checkPurchaseRules(manifest)
	c.checkCachingRules(c.root.Get(spec.KeyPoliciesV1, "data_usage"))
	c.checkCachingRules(c.getCommerceExtension().Get(spec.KeyPoliciesV2, "data_usage"))

	// Each verdict reads all the levels, so repeated and invalid ones, which have their own findings, are skipped.
	type levelKey struct{ action, level string }
	isChecked := map[levelKey]bool{}
	for _, level := range manifest.Policy.Levels {
		key := levelKey{action: fuzzy.NormalizeName(level.Key), level: level.Level}
		if !level.Action.Known() {
			c.checkLevelSpelling(level)
		} else if !isChecked[key] && slices.Contains(levelNames, level.Level) {
			isChecked[key] = true
			c.checkLevel(manifest, level)
		}
	}
}

func (c *checker) checkPurchaseRules(manifest *model.Manifest) {
	allowsPurchases := manifest.Policy.AllowsPurchases()
	isForbidden := allowsPurchases != nil && !*allowsPurchases
	for _, setting := range manifest.Policy.Purchases {
		if setting.IsTrue && isForbidden {
			c.addWarningAt(setting.Pointer, codeContradiction,
				"allow_automated_purchases is true here and false elsewhere, and false wins; keep one.")
		}
	}
	for _, threshold := range manifest.Policy.Thresholds {
		if isForbidden {
			c.addWarningAt(threshold.Pointer, codeContradiction,
				"purchases_above suggests that agents may buy, but allow_automated_purchases is false; change one of them.")
		} else if threshold.Currency == "" {
			c.addWarningAt(threshold.Pointer, "no-currency",
				`purchases_above has no currency, so agents cannot compare an amount with it; add "currency".`)
		}
	}
	if allowsPurchases != nil {
		return
	}
	for _, kind := range spec.TransactionKinds {
		verdict, _ := manifest.Check(model.Question{Action: kind})
		if verdict.Field == spec.KeyAllowPurchases && verdict.Offer != nil {
			c.addWarning(c.root, "purchases-unset",
				"%s is offered but allow_automated_purchases is not set, so agents ask the user every time; set it to true or false.",
				verdict.Offer.Field)
			return
		}
	}
}

func (c *checker) checkCachingRules(dataUsage jsondoc.Value) {
	lifetime := dataUsage.Get("cache_ttl_seconds")
	if seconds, _ := lifetime.Float(); seconds > 0 && dataUsage.Get("allow_caching").False() {
		c.addWarning(lifetime, codeContradiction, "cache_ttl_seconds has no effect, because allow_caching is false; remove one of them.")
	}
}

func (c *checker) checkLevelSpelling(level model.AuthorizationLevel) {
	if closest := fuzzy.FindClosest(level.Key, spec.AuthorizationKeys); closest != "" {
		c.addWarningAt(level.Pointer, codeMisspelledKey, "%.60q is not an action that agents know; did you mean %q?", level.Key, closest)
	}
}

func (c *checker) checkLevel(manifest *model.Manifest, level model.AuthorizationLevel) {
	verdict, err := manifest.Check(model.Question{Action: level.Key})
	if err != nil {
		return
	}
	isAutonomous := level.Level == model.LevelAutonomous
	isProhibited := level.Level == model.LevelProhibited
	needsConfirmation := slices.ContainsFunc(verdict.Levels, func(other model.AuthorizationLevel) bool {
		return other.Level == model.LevelConfirm
	})
	switch {
	// place_order is prohibited, with a threshold of 100.
	case !isAutonomous && level.Threshold != nil:
		c.addWarningAt(level.Pointer, codeContradiction,
			"The threshold has no effect at level %s; make the level autonomous, or remove the threshold.", level.Level)
	// subscribe is autonomous, and allow_automated_purchases is false.
	case (!isProhibited && verdict.Forbidden) || (isAutonomous && needsConfirmation):
		c.addWarningAt(level.Pointer, codeContradiction,
			"%.60s is %s, but a stricter rule wins (%s); change one of them.", level.Key, level.Level, verdict.Field)
	// place_order is prohibited, and transactions.purchase has an endpoint.
	case isProhibited && verdict.Offer != nil:
		c.addWarningAt(level.Pointer, codeContradiction,
			"%.60s is prohibited, yet %s offers it; agents are told no. If that is intended, remove the endpoint.",
			level.Key, verdict.Offer.Field)
	}
}
