package nodjson

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"
	"sync"

	"github.com/nodmcp/nod-mcp/nod/internal/fuzzy"
	"github.com/nodmcp/nod-mcp/nod/internal/jsondoc"
	"github.com/nodmcp/nod-mcp/nod/internal/spec"
	"github.com/nodmcp/nod-mcp/nod/model"
)

// loadCollectivePattern matches a key that stands for several actions:
// *, all_purchases, anyTransaction, default, transactions or financial_transactions.
var loadCollectivePattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\*|^(?i:all|any|every|other)s?([^a-z]|$)|^(?i:everything|anything|default|global|commerce|spending)([^a-z]|$)|` +
		`^(?i:transaction|payment|write|action|changes)$|(?i:transactions|purchases|payments|writes|actions|operations|mutations)$`)
})

func (r *reader) readLevels(contract jsondoc.Value) {
	for _, levels := range r.findPolicyObjects(contract, spec.KeyAuthorizationLevels, model.OnEverything) {
		seenKeys := map[string]bool{}
		for entry := range r.iterateRules(levels) {
			level := r.readLevel(entry)
			key := fuzzy.NormalizeName(level.Key)
			if seenKeys[key] {
				r.addAmbiguity(entry, "is given twice", newLevelScope(level))
			}
			seenKeys[key] = true
			r.Policy.Levels = append(r.Policy.Levels, level)
		}
	}
}

// newLevelScope returns the scope of the actions that level can restrict.
func newLevelScope(level model.AuthorizationLevel) model.Scope {
	return func(action *model.Action, _ *float64) bool { return level.Restricts(action) }
}

// readLevel reads one entry of authorization_levels, and records its ambiguities.
func (r *reader) readLevel(entry jsondoc.Value) model.AuthorizationLevel {
	level := model.AuthorizationLevel{
		FieldPath: newFieldPath(entry), Key: entry.Name(), Rationale: entry.Get("rationale").Text(), Action: model.ActionNamed(entry.Name()),
	}
	ambiguityCount := len(r.Policy.Ambiguities)
	scope := newLevelScope(level)
	level.Level = r.readLevelValue(entry, scope)
	level.Threshold = r.readLevelThreshold(entry, scope)
	if level.IsRestriction() || len(r.Policy.Ambiguities) > ambiguityCount {
		r.reportAmbiguousKey(entry, level)
	}
	return level
}

func (r *reader) readLevelValue(entry jsondoc.Value, scope model.Scope) string {
	values := r.findPolicyValues(entry, "level", scope)
	if len(values) == 0 {
		r.addUnreadableAmbiguity(entry, scope)
		values = []jsondoc.Value{entry} // a bare "prohibited" still forbids
	}
	level := ""
	for _, value := range values {
		text := value.Text()
		if text != model.LevelAutonomous && text != model.LevelConfirm && text != model.LevelProhibited {
			r.addUnreadableAmbiguity(value, scope)
		}
		if fuzzy.IsSameName(text, model.LevelProhibited) {
			return model.LevelProhibited
		}
		// Of repeated values, a restriction holds.
		if level == "" || level == model.LevelAutonomous {
			level = cmp.Or(text, value.Raw())
		}
	}
	return level
}

func (r *reader) readLevelThreshold(entry jsondoc.Value, scope model.Scope) *model.Threshold {
	const amountKey, categoriesKey = "amount_above", "applies_to_categories"
	if misplaced := entry.Get(amountKey); misplaced.Exists() {
		r.addAmbiguity(misplaced, "belongs inside threshold", scope)
	}
	objects := r.findPolicyObjects(entry, "threshold", scope)
	if len(objects) == 0 {
		return nil
	}
	object := objects[0] // a second one is an ambiguity already
	thresholds := r.readThresholds(object, amountKey, scope)
	if len(thresholds) == 0 {
		r.addUnreadableAmbiguity(object, scope)
		return nil
	}
	categories := entry.Get(categoriesKey)
	if values := r.findPolicyValues(object, categoriesKey, scope); len(values) > 0 {
		categories = values[0]
	}
	threshold := thresholds[0]
	threshold.Categories = r.ReadTexts(categories)
	threshold.IsNarrow = categories.Exists()
	return &threshold
}

// reportAmbiguousKey handles a restriction whose key may be meant for other actions than the one of that name.
// A key such as engrave_item restricts only an action of that name.
func (r *reader) reportAmbiguousKey(entry jsondoc.Value, level model.AuthorizationLevel) {
	key := level.Key
	addCollective := func(scope model.Scope) {
		r.addAmbiguity(entry, fmt.Sprintf("has level %.40q and may be meant for several actions", level.Level), scope)
	}
	switch fuzzy.NormalizeName(key) {
	// These are aliases of place_order, yet allow_automated_purchases uses the same word for all that spends money.
	case "purchases", "automatedpurchases":
		addCollective(func(action *model.Action, _ *float64) bool {
			return action.Effect == model.EffectPayment && !level.Restricts(action)
		})
	case "ordering", "purchasing", "buying", "shopping":
		addCollective(model.OnPayments)
	case "cancel", "cancellation", "cancellations":
		addCollective(model.OnActions("cancel_order", "cancel_booking", "unsubscribe"))
	case "modify", "modification", "modifications":
		addCollective(model.OnActions("modify_order", "modify_booking", "modify_subscription"))
	}
	if level.Action.Known() || len(key) > fuzzy.MaxNameBytes {
		return
	}
	intendedKey := findIntendedName(key, spec.AuthorizationKeys)
	intended := model.ActionNamed(intendedKey)
	switch {
	// "all_purchases"
	case loadCollectivePattern().MatchString(key):
		addCollective(model.OnWrites)
	// "engrave_item", and "resubscribe", which is another word
	case intendedKey == "" || strings.HasSuffix(key, intendedKey):
	// "share_payment_credential", which concerns every write
	case intended.IsSharing():
		r.addAmbiguity(entry, "looks like a misspelling of "+intendedKey, model.OnWrites)
	// "place_orders"
	default:
		r.addAmbiguity(entry, "looks like a misspelling of "+intendedKey, model.OnActions(intended.Family().Name))
	}
}

// findIntendedName returns the one of knownNames that name misspells, or else the action of which it is the plural, or "".
func findIntendedName(name string, knownNames []string) string {
	if closest := fuzzy.FindClosest(name, knownNames); closest != "" {
		return closest
	}
	for _, suffix := range []string{"s", "es"} {
		if singular := strings.TrimSuffix(name, suffix); model.ActionNamed(singular).Known() {
			return singular
		}
	}
	return ""
}
