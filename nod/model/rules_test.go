package model_test

import (
	"strings"
	"testing"

	"github.com/nodmcp/nod-mcp/nod/internal/expect"
	"github.com/nodmcp/nod-mcp/nod/internal/format/nodjson"
	"github.com/nodmcp/nod-mcp/nod/internal/sample"
	"github.com/nodmcp/nod-mcp/nod/model"
)

const (
	allOffers = `"transactions":{"purchase":{"endpoint":"/orders","cart_api":{"checkout":{"endpoint":"/cart/checkout"}}},
		"subscription":{"endpoint":"/plans"},"quote":{"endpoint":"/quotes"},"donation":{"endpoint":"/give"},"auction":{"endpoint":"/bid"},
		"custom":{"endpoint":"/custom"},"booking":{"endpoint":"/book","cancellation_endpoint":"/book/{id}"}},
		"discovery":{"search":{"endpoint":"/find"},"feeds":{"document_access":"/documents"},
		"mcp_server":{"url":"/mcp","capabilities":["update_account","modify_appointment","change_plan","zap_it"]}}`

	above100      = `"purchases_above":100,"currency":"USD"`
	autonomous    = `{"level":"autonomous"}`
	prohibited    = `{"level":"prohibited"}`
	confirmLevel  = `{"level":"requires_human_confirmation"}`
	autonomous500 = `{"level":"autonomous","threshold":{"amount_above":500}}`
)

func parseManifest(text string) *model.Manifest {
	return expect.Must(nodjson.Parse(expect.Must(model.ParseDomain(sample.Host)), []byte(text)))
}

// The build functions return a member of an agent contract, followed by a comma.

func buildConfirmation(requirements string) string {
	return `"policies":{"allow_automated_purchases":true,"confirmation_requirements":{` + requirements + `}},`
}

func buildPolicies(members string) string { return `"policies":{` + members + `},` }
func buildLevels(entries string) string   { return `"authorization_levels":{` + entries + `},` }
func buildServices(entries string) string {
	return `"automated_booking_capabilities":[` + entries + `],`
}

const (
	allowPurchases  = sample.Open + ","
	forbidPurchases = sample.Closed + ","
)

// A policyTest is the members of a contract, and its answers in the form of expect.Answers.
type policyTest struct{ name, members, expected string }

func runPolicyTests(t *testing.T, tests []policyTest) {
	t.Helper()
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			expect.Answers(t, parseManifest(sample.Manifest(test.members+allOffers)), test.expected)
		})
	}
}

func TestPurchaseSetting(t *testing.T) {
	runPolicyTests(t, []policyTest{
		{"true", allowPurchases, "buy=yes subscribe=yes donate=yes booking@80=yes search=yes zap_it=confirm zap=no cancel_order=no"},
		{"false", forbidPurchases, `place_order=no checkout=no subscribe=no bid=no donate=no custom=no booking=yes booking@0=yes
			booking@80=confirm request_quote@80=yes cancel_booking@10=yes modify_booking@10=confirm search=yes`},
		{"false outranks autonomous", forbidPurchases + buildLevels(`"place_order":`+autonomous), "buy=no"},
		{"absent", "", "buy=confirm subscribe=confirm booking=yes"},
		{"absent but autonomous", buildLevels(`"place_order":` + autonomous), "buy=yes subscribe=confirm"},
	})
}

func TestAuthorizationLevels(t *testing.T) {
	const room = `{"service_type":"lodging_room","can_book_directly":true}`
	runPolicyTests(t, []policyTest{
		{"prohibited", allowPurchases + buildLevels(`"purchase":`+prohibited+`,"search":`+prohibited),
			"place_order=no checkout=no search=no subscribe=yes"},
		{"specific prohibition binds generic action", allowPurchases + buildLevels(`"order_food":`+prohibited), "purchase=no"},
		{"specific permission does not lift generic action", buildLevels(`"order_food":` + autonomous), "purchase=confirm"},
		{"book_appointment binds every booking", buildLevels(`"book_appointment":` + confirmLevel), "booking=confirm cancel_booking=yes"},
		{"book_table does not bind a room", buildLevels(`"book_table":`+prohibited) + buildServices(room), "book_room=yes booking=no"},
		{"book_appointment lifts every booking",
			buildConfirmation(`"all_bookings":true`) + buildLevels(`"book_appointment":`+autonomous) + buildServices(room), "book_room=yes"},
		{"its alias lifts only appointments",
			buildConfirmation(`"all_bookings":true`) + buildLevels(`"consultation":`+autonomous) + buildServices(room), "book_room=confirm"},
		{"confirmation ignores its threshold",
			allowPurchases + buildLevels(`"place_order":{"level":"requires_human_confirmation","threshold":{"amount_above":50}}`), "buy@1=confirm"},
		{"unknown key", allowPurchases + buildLevels(`"engrave_item":`+prohibited+`,"address_changes":`+prohibited), "buy=yes"},
		{"purchases", allowPurchases + buildLevels(`"purchases":`+prohibited), "buy=no subscribe=confirm booking=yes"},
		{"purchases with a threshold", allowPurchases + buildLevels(`"purchases":`+autonomous500), "buy@5=yes subscribe=confirm"},
		{"cancellations", allowPurchases + buildLevels(`"cancellations":`+prohibited), "cancel_booking=confirm buy=yes"},
		{"similar key", allowPurchases + buildLevels(`"resubscribe":`+prohibited), "subscribe=yes"},
		{"autonomous collective key", buildLevels(`"*":` + autonomous), "buy=confirm booking=yes"},
	})
	for _, key := range []string{"*", "all", "all_purchases", "anyTransaction", "transactions", "financial_transactions", "default"} {
		m := parseManifest(sample.Manifest(allowPurchases + buildLevels(`"`+key+`":`+prohibited) + allOffers))
		expect.Answers(t, m, "buy=confirm cancel_booking=confirm search=yes")
		expect.Contains(t, expect.Verdict(m, "buy").Reason, key)
	}
}

func TestThresholds(t *testing.T) {
	const narrowLevel = `"place_order":{"level":"autonomous","threshold":{"amount_above":500,"applies_to_categories":["hats"]}}`
	runPolicyTests(t, []policyTest{
		{"purchases_above", buildConfirmation(above100), `buy=yes buy@100=yes buy@100.01=confirm buy@1@usd=yes buy@1@EUR=confirm
			buy@@EUR=yes booking=yes booking@101=confirm search@101=yes`},
		{"zero", buildConfirmation(`"purchases_above":0`), "buy=confirm buy@0=yes buy@1=confirm booking=yes"},
		{"no currency", buildConfirmation(`"purchases_above":100`), "buy@5=yes buy@5@JPY=confirm"},
		{"of a level", buildConfirmation(above100) + buildLevels(`"place_order":`+autonomous500),
			"buy@500@USD=yes buy@501=confirm subscribe@101=confirm"},
		{"of some categories", buildConfirmation(above100) + buildLevels(narrowLevel), "buy@100=yes buy@101=confirm"},
		{"autonomous without one", buildConfirmation(above100) + buildLevels(`"place_order":`+autonomous), "buy@101=confirm"},
		{"misspelled categories", buildConfirmation(above100) + buildLevels(strings.Replace(narrowLevel, "ies", "is", 1)), "buy@300=confirm"},
	})
}

func TestConfirmationFlags(t *testing.T) {
	runPolicyTests(t, []policyTest{
		{"known", buildConfirmation(`"subscription_signups":true,"account_changes":true,"all_bookings":true,"engagement_requests":true`),
			"subscribe=confirm update_account=confirm booking=confirm request_quote=confirm cancel_booking=yes buy=yes"},
		{"reservations", buildConfirmation(`"reservation_modifications":true`), "cancel_booking=confirm modify_booking=confirm booking=yes"},
		{"plan_downgrades", buildConfirmation(`"plan_downgrades":true`), "modify_subscription=confirm subscribe=yes"},
		{"access", buildConfirmation(`"document_access":true,"medical_record_access":true`), "document_access=confirm buy=yes"},
		{"false", buildConfirmation(`"all_bookings":false,"gift_wrapping":false`), "booking=yes"},
		{"unknown", buildConfirmation(`"all_purchases":null`) + buildLevels(`"place_order":`+autonomous),
			"buy=confirm cancel_booking=confirm search=yes"},
	})
}

func TestBookingServices(t *testing.T) {
	const fixed = `{"service_type":"appointment","can_book_directly":true,"modification_allowed":false}`
	const room = `{"service_type":"lodging_room","can_book_directly":true}`
	runPolicyTests(t, []policyTest{
		{"indirect", buildServices(`{"service_type":"appointment","can_book_directly":false},` + room),
			"book_appointment=confirm booking=confirm book_room=yes"},
		{"unknown type", buildServices(`{"service_type":"massage","can_book_directly":false}`), "book_appointment=confirm"},
		{"appointment can be any service", buildServices(`{"service_type":"service_call"}`), "book_appointment=confirm"},
		{"no entry allows modification", buildServices(fixed), "booking=yes modify_booking=no"},
		{"one entry allows modification", buildServices(fixed + "," + room), "modify_booking=confirm"},
		{"unreadable modification_allowed", buildServices(strings.Replace(fixed, "false", `"never"`, 1)), "modify_booking=confirm"},
	})
}

func TestZeroRateLimit(t *testing.T) {
	buildLimit := func(name string) string {
		return buildPolicies(`"allow_automated_purchases":true,"rate_limits":{"` + name + `":{"requests":0,"period":"day"}}`)
	}
	runPolicyTests(t, []policyTest{
		{"transactions", buildLimit("transactions"), "buy=no cancel_booking=no search=yes"},
		{"misspelled", buildLimit("transactons"), "buy=no search=yes"},
		{"one action", buildLimit("search"), "buy=yes search=no"},
		{"plural", buildLimit("orders"), "buy=no subscribe=yes search=yes"},
		{"plural in es", buildLimit("searches"), "buy=yes search=no"},
		{"with a period", buildLimit("all_appointments_per_day"), "booking=no buy=yes"},
		{"payments", buildLimit("payments"), "buy=no donate=no booking=yes"},
		{"every request", buildLimit("per_agent"), "buy=no search=no"},
		{"unknown name", buildLimit("engraving"), "buy=yes search=yes"},
		{"count under another key", buildPolicies(`"rate_limits":{"global":{"requests_per_minute":0}}`), "search=no"},
		{"burst is no count", buildPolicies(`"rate_limits":{"global":{"burst":0}}`), "search=yes"},
		{"singular section", buildPolicies(`"rate_limit":{"requests":0,"period":"day"}`), "search=no"},
		{"misplaced", allowPurchases + `"rate_limits":{"transactions":"0","search":{"requests":9}},`, "buy=no search=yes"},
	})
}

func TestAmbiguousPolicyWithholdsYes(t *testing.T) {
	runPolicyTests(t, []policyTest{
		{"true as text", buildPolicies(`"allow_automated_purchases":"true"`) + buildLevels(`"place_order":`+autonomous), "buy=confirm"},
		{"false as text", buildPolicies(`"allow_automated_purchases":"false"`), "buy=no"},
		{"policies as text", `"policies":"ask us",`, "buy=confirm booking=confirm search=yes"},
		{"threshold as text", buildConfirmation(`"purchases_above":"100"`), "buy=confirm booking=yes"},
		{"negative threshold", buildConfirmation(`"purchases_above":-1`), "buy=confirm"},
		{"infinite threshold", buildConfirmation(`"purchases_above":1e999`), "buy=confirm"},
		{"flag as text", buildConfirmation(`"all_bookings":"yes"`) + buildLevels(`"book_appointment":`+autonomous), "booking=confirm buy=yes"},
		{"unknown level", allowPurchases + buildLevels(`"place_order":{"level":"ask_first"}`), "buy=confirm subscribe=yes"},
		{"level as text", allowPurchases + buildLevels(`"place_order":"Prohibited"`), "buy=no"},
		{"levels as list", allowPurchases + `"authorization_levels":[1],`, "buy=confirm search=confirm"},
		{"repeated value", buildPolicies(`"allow_automated_purchases":true,"allow_automated_purchases":true`), "buy=confirm"},
		{"repeated escaped key", buildPolicies(`"\u0061llow_automated_purchases":false,"allow_automated_purchases":true`), "buy=no"},
		{"repeated section", forbidPurchases + allowPurchases, "buy=no booking=confirm"},
		{"repeated level", allowPurchases + buildLevels(`"place_order":`+prohibited+`,"place_order":`+autonomous), "buy=no"},
		{"key in upper case", buildPolicies(`"ALLOW_AUTOMATED_PURCHASES":true`), "buy=confirm"},
		{"misspelled threshold", buildConfirmation(`"purchase_above":10`), "buy=confirm"},
		{"misspelled level key", allowPurchases + buildLevels(`"place_orders":`+prohibited), "buy=confirm booking=yes"},
		{"plural level key", allowPurchases + buildLevels(`"orders":`+prohibited), "buy=confirm"},
		{"amount outside threshold", buildLevels(`"place_order":{"level":"autonomous","amount_above":5}`), "buy=confirm"},
		{"threshold in policies", buildPolicies(`"allow_automated_purchases":true,"purchases_above":5`), "buy=confirm"},
	})
}

func TestMisplacedKeyRestrictsAndNeverPermits(t *testing.T) {
	nestMember := func(member string) string {
		return `"support":{"a":[{"b":{` + strings.TrimSuffix(member, ",") + `}}]},`
	}
	runPolicyTests(t, []policyTest{
		{"prohibition", allowPurchases + nestMember(`"allow_automated_purchases":false`), "buy=no booking=yes"},
		{"permission", `"allow_automated_purchases":true,`, "buy=confirm"},
		{"threshold", allowPurchases + nestMember(`"confirmation_requirements":{"purchases_above":5}`), "buy=confirm booking=yes"},
		{"flag", nestMember(`"require_human_confirmation":{"all_bookings":true}`) + buildLevels(`"book_appointment":`+autonomous),
			"booking=confirm request_quote=yes"},
		{"boolean", nestMember(`"require_human_confirmation":true`), "booking=confirm search=yes"},
		{"boolean in a read", `"information":{"faq":{"url":"/faq","require_human_confirmation":true}},`, "get_faq=confirm search=yes"},
		{"prohibited level", allowPurchases + nestMember(buildLevels(`"search":`+prohibited)), "search=no buy=yes"},
		{"autonomous level", buildPolicies(`"authorization_levels":{"place_order":` + autonomous + `}`), "buy=confirm"},
		{"threshold of a level", allowPurchases + nestMember(buildLevels(`"place_order":`+autonomous500)), "buy=confirm subscribe=yes"},
		{"inside requirements", buildConfirmation(`"allow_automated_purchases":false`), "buy=no"},
		{"bare threshold", allowPurchases + nestMember(`"purchases_above":5`), "buy=confirm booking=yes"},
		{"bare flag", allowPurchases + nestMember(`"subscription_signups":true,"all_bookings":false`), "subscribe=confirm booking=yes buy=yes"},
		{"misspelled boolean", nestMember(`"requiresHumanConfirmation":true`), "booking=confirm search=yes"},
		{"misspelled levels", allowPurchases + nestMember(`"authorisation_levels":{"place_order":`+prohibited+`}`), "buy=no booking=yes"},
		{"booking entries", nestMember(buildServices(`{"service_type":"appointment","can_book_directly":false}`)), "booking=confirm"},
		{"schema in camel case", allowPurchases + nestMember(`"inputSchema":{"require_human_confirmation":true}`), "buy=yes"},
		{"parameter", allowPurchases + nestMember(`"parameters":{"allow_automated_purchases":false}`), "buy=yes"},
		{"schema", allowPurchases + nestMember(`"response_schema":{"require_human_confirmation":true}`), "buy=yes"},
	})
	for member, expected := range map[string]string{
		`"allow_automated_purchases":false`:                          "buy=no",
		`"policies":{"allow_automated_purchases":false}`:             "buy=no",
		`"com.vendor.extension":{"allow_automated_purchases":false}`: "buy=yes",
	} {
		text := strings.Replace(sample.Manifest(allowPurchases+allOffers), `"extensions":{`, `"extensions":{`+member+",", 1)
		expect.Answers(t, parseManifest(text), expected)
	}
}

func TestHalfMigratedManifestGetsStricterAnswer(t *testing.T) {
	parseWithV1 := func(policiesV1, membersV2 string) *model.Manifest {
		return parseManifest(`{"agent_policies":{` + policiesV1 + `},` + sample.Manifest(membersV2 + allOffers)[1:])
	}
	const confirmationV1 = `"require_human_confirmation":{"purchases_above":10,"subscription_signups":true}`
	expect.Answers(t, parseWithV1(`"allow_automated_purchases":false`, allowPurchases), "buy=no")
	expect.Answers(t, parseWithV1(confirmationV1, buildConfirmation(above100)), "buy@10=yes buy@11=confirm")
	levels := buildLevels(`"subscribe":` + autonomous + `,"place_order":` + autonomous500)
	expect.Answers(t, parseWithV1(confirmationV1, levels), "buy@11=confirm subscribe=confirm")
}
