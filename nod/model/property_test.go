package model_test

import (
	"encoding/json/v2"
	"flag"
	"maps"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/nodmcp/nod-mcp/manifests"
	"github.com/nodmcp/nod-mcp/nod/generate"
	"github.com/nodmcp/nod-mcp/nod/internal/expect"
	"github.com/nodmcp/nod-mcp/nod/internal/format/nodjson"
	"github.com/nodmcp/nod-mcp/nod/internal/spec"
	"github.com/nodmcp/nod-mcp/nod/lint"
	"github.com/nodmcp/nod-mcp/nod/model"
	"github.com/nodmcp/nod-mcp/nod/report"
)

// The seed makes runs repeatable; -rapid.seed selects another.
func init() { _ = flag.Set("rapid.seed", "1") }

type jsonObject = map[string]any

// A businessModel is a random business that can be encoded in either version.
type businessModel struct {
	businessType, naicsCode                      string
	transactions, policies, confirmation, levels jsonObject
}

var actionNames = []string{
	"place_order", "order_food", "checkout", "cancel_order", "booking", "book_table", "book_room", "book_appointment",
	"cancel_booking", "modify_booking", "subscribe", "modify_subscription", "request_quote", "donate",
}

func drawBusiness(t *rapid.T) *businessModel {
	industry := rapid.SampledFrom([][2]string{{"restaurant", "722511"}, {"hotel", "721110"}, {"ecommerce", "458210"}}).Draw(t, "industry")
	business := &businessModel{
		businessType: industry[0], naicsCode: industry[1],
		transactions: jsonObject{}, policies: jsonObject{}, confirmation: jsonObject{}, levels: jsonObject{},
	}
	drawOptional := func(object jsonObject, key string, values ...any) {
		if rapid.Bool().Draw(t, "has "+key) {
			object[key] = rapid.SampledFrom(values).Draw(t, key)
		}
	}
	for _, kind := range spec.TransactionKinds {
		transaction := jsonObject{
			"endpoint": "/" + kind, "cancellation_endpoint": "/cancel", "modification_endpoint": "/modify",
			"cart_api": jsonObject{"checkout": "/pay"},
		}
		drawOptional(transaction, "type", "api", "api", "redirect")
		drawOptional(transaction, "payment_methods", []string{}, []string{"credit_card"})
		drawOptional(transaction, "currencies", []string{"USD"}, []string{"EUR", "USD"})
		drawOptional(business.transactions, kind, transaction)
	}
	drawOptional(business.policies, spec.KeyAllowPurchases, true, true, true, false, "perhaps")
	drawOptional(business.confirmation, spec.KeyPurchasesAbove, 0, 50, 500)
	drawOptional(business.confirmation, "currency", "USD", "EUR")
	for _, name := range spec.ListFlagNames() {
		drawOptional(business.confirmation, name, true, false)
	}
	return business
}

func (b *businessModel) encode(version string) string {
	business := jsonObject{"name": "Shop", "url": "https://shop.example"}
	manifest := jsonObject{"nod_version": version, "generated_at": "2027-03-01T00:00:00Z", "business": business}
	policies := maps.Clone(b.policies)
	if version == spec.Version1 {
		business["type"] = b.businessType
		policies[spec.KeyConfirmationV1] = b.confirmation
		manifest[spec.KeyTransactions] = b.transactions
		manifest[spec.KeyPoliciesV1] = policies
	} else {
		business["naics_code"] = b.naicsCode
		policies[spec.KeyConfirmationV2] = b.confirmation
		contract := jsonObject{spec.KeyTransactions: b.transactions, spec.KeyPoliciesV2: policies, spec.KeyAuthorizationLevels: b.levels}
		manifest[spec.KeyExtensions] = jsonObject{spec.CommerceExtension: contract}
	}
	return string(expect.Must(json.Marshal(manifest, json.Deterministic(true))))
}

// drawQuestions returns one question for each of actionNames, all with the same cost.
func drawQuestions(t *rapid.T) []model.Question {
	amount := rapid.Ptr(rapid.SampledFrom([]float64{0, 1, 50, 51, 500, 1e6}), true).Draw(t, "amount")
	currency := rapid.SampledFrom([]string{"", "USD", "JPY"}).Draw(t, "currency")
	var questions []model.Question
	for _, name := range actionNames {
		questions = append(questions, model.Question{Action: name, Amount: amount, Currency: currency})
	}
	return questions
}

func rankStrictness(m *model.Manifest, question model.Question) int {
	return slices.Index([]model.Answer{model.Yes, model.Confirm, model.No}, expect.Must(m.Check(question)).Answer)
}

func TestBothVersionsAndMigrationGiveSameVerdicts(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		business := drawBusiness(t)
		textV1 := business.encode(spec.Version1)
		migration := expect.Must(generate.Migrate([]byte(textV1), generate.Facts{}, time.Now()))
		original := parseManifest(textV1)
		equivalents := []*model.Manifest{parseManifest(business.encode(spec.Version2)), parseManifest(string(migration.File))}
		for _, question := range drawQuestions(t) {
			for _, equivalent := range equivalents {
				if rankStrictness(equivalent, question) != rankStrictness(original, question) {
					t.Fatalf("the verdict on %s differs in %s", question.Action, equivalent.Raw)
				}
			}
		}
	})
}

// addRestriction adds one random restriction. It never replaces the level of keptKey.
func (b *businessModel) addRestriction(t *rapid.T, keptKey string) {
	keys := slices.DeleteFunc(slices.Concat(actionNames, []string{"*", "share_pii"}), func(key string) bool { return key == keptKey })
	key := rapid.SampledFrom(keys).Draw(t, "key")
	transaction, isOffered := b.transactions[rapid.SampledFrom(spec.TransactionKinds).Draw(t, "kind")].(jsonObject)
	if !isOffered {
		transaction = jsonObject{}
	}
	rapid.SampledFrom([]func(){
		func() {
			// Replacing an unreadable value would also remove its ambiguity.
			if _, isText := b.policies[spec.KeyAllowPurchases].(string); !isText {
				b.policies[spec.KeyAllowPurchases] = false
			}
		},
		func() { b.policies["rate_limits"] = jsonObject{key: jsonObject{"requests": 0, "period": "day"}} },
		func() { b.confirmation[spec.KeyPurchasesAbove] = 0 },
		func() {
			b.confirmation[rapid.SampledFrom(append(spec.ListFlagNames(), "unknown_flag")).Draw(t, "flag")] = true
		},
		func() { b.levels[key] = jsonObject{"level": model.LevelProhibited} },
		func() {
			b.levels[key] = jsonObject{"level": model.LevelConfirm, "threshold": jsonObject{"amount_above": 1e9}}
		},
		func() { delete(b.levels, keptKey) },
		func() { b.transactions["capabilities"] = []string{} },
		func() { transaction["type"] = "redirect" },
		func() { transaction["endpoint"] = "disabled" },
		func() { transaction["payment_methods"] = []jsonObject{{"rail": "card", "max_amount": 50}} },
		func() { transaction[spec.KeyConfirmationV1] = jsonObject{spec.KeyPurchasesAbove: 1e9} },
		func() {
			level := jsonObject{"level": model.LevelAutonomous, "threshold": jsonObject{"amount_above": 1e9}}
			transaction[spec.KeyAuthorizationLevels] = jsonObject{key: level}
		},
	}).Draw(t, "restriction")()
}

func TestRestrictionNeverMakesVerdictMorePermissive(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		business := drawBusiness(t)
		autonomousKey := rapid.SampledFrom(actionNames).Draw(t, "autonomous key")
		business.levels[autonomousKey] = jsonObject{"level": model.LevelAutonomous}
		before := parseManifest(business.encode(spec.Version2))
		business.addRestriction(t, autonomousKey)
		after := parseManifest(business.encode(spec.Version2))
		for _, question := range drawQuestions(t) {
			if rankStrictness(after, question) < rankStrictness(before, question) {
				t.Fatalf("%s is more permissive in %s", question.Action, after.Raw)
			}
		}
	})
}

// It holds for manifests with no min_amount, as these are.
func TestHigherAmountNeverMakesVerdictMorePermissive(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		m := parseManifest(drawBusiness(t).encode(spec.Version2))
		lowAmount := rapid.Float64Range(0, 600).Draw(t, "low amount")
		highAmount := lowAmount + rapid.Float64Range(0, 600).Draw(t, "increase")
		for _, name := range actionNames {
			strictnessAtHigh := rankStrictness(m, model.Question{Action: name, Amount: &highAmount})
			if strictnessAtHigh < rankStrictness(m, model.Question{Action: name, Amount: &lowAmount}) {
				t.Fatalf("%s is more permissive at %v than at %v", name, highAmount, lowAmount)
			}
		}
	})
}

var unexpectedValues = []any{
	nil, true, -1, 1e300, "", "x", "https://[", []any{}, []any{nil}, []any{[]any{jsonObject{}}},
	jsonObject{}, jsonObject{"": nil}, jsonObject{"url": jsonObject{}},
}

// mutateValue replaces about one member in thirty below value with one of unexpectedValues.
func mutateValue(t *rapid.T, value any) {
	switch value := value.(type) {
	case jsonObject:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			mutateValue(t, value[key])
			if key != "nod_version" && rapid.IntRange(0, 30).Draw(t, "mutation") == 17 {
				value[key] = rapid.SampledFrom(unexpectedValues).Draw(t, key)
			}
		}
	case []any:
		for _, element := range value {
			mutateValue(t, element)
		}
	}
}

// Random bytes are seldom JSON, so this test mutates the demo manifests.
func TestEveryListedActionHasToolOrFallback(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		domain := rapid.SampledFrom(manifests.Domains()).Draw(t, "demo")
		var document any
		if err := json.Unmarshal(manifests.Read(domain, time.Now()), &document); err != nil {
			t.Fatal(err)
		}
		mutateValue(t, document)
		file := expect.Must(json.Marshal(document, json.Deterministic(true)))
		m := expect.Must(nodjson.Parse(expect.Must(model.ParseDomain(domain)), file))
		actions, _ := m.ListActions(100)
		for _, action := range actions {
			verdict := expect.Must(m.Check(model.Question{Action: action.Name}))
			isUncallableYes := verdict.Answer == model.Yes && verdict.CallWith == "" && verdict.Action.Effect != model.EffectRead
			if verdict.Answer != action.Answer || verdict.Fallback.URL == "" || isUncallableYes {
				t.Fatalf("%s is listed as %s, and has the verdict %+v", action.Name, action.Answer, verdict)
			}
		}
		if !report.Render(report.NewSummary(m, time.Now())).JSON.IsValid() || lint.Check(file, time.Now()).Manifest == nil {
			t.Fatalf("%s has no valid summary or validation result", file)
		}
	})
}
