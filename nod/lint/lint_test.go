package lint_test

import (
	"fmt"
	"net/http"
	"os"
	"strings"
	"testing"

	"github.com/nodmcp/nod-mcp/manifests"
	"github.com/nodmcp/nod-mcp/nod/internal/expect"
	"github.com/nodmcp/nod-mcp/nod/internal/fakeweb"
	"github.com/nodmcp/nod-mcp/nod/internal/sample"
	"github.com/nodmcp/nod-mcp/nod/internal/spec"
	"github.com/nodmcp/nod-mcp/nod/lint"
	"github.com/nodmcp/nod-mcp/nod/report"
)

var now = fakeweb.Start

// formatFindings lists each finding as "severity code pointer", without the commerce extension's prefix.
func formatFindings(result lint.Result) string {
	var lines []string
	for _, finding := range result.Findings {
		pointer := strings.TrimPrefix(finding.Pointer, "/extensions/"+spec.CommerceExtension)
		lines = append(lines, strings.TrimSpace(fmt.Sprint(finding.Severity, " ", finding.Code, " ", pointer)))
	}
	return strings.Join(lines, "; ")
}

// expectFindings also checks that the report holds each of messageParts and none of the tests' secrets,
// and that the manual lists each code.
func expectFindings(t *testing.T, manifest, expected string, messageParts ...string) {
	t.Helper()
	result := lint.Check([]byte(manifest), now)
	if actual := formatFindings(result); actual != expected {
		t.Errorf("%s\n got      %s\n expected %s", manifest, actual, expected)
		return
	}
	manual := string(expect.Must(os.ReadFile("../../docs/publishing.md")))
	for _, finding := range result.Findings {
		expect.Contains(t, manual, "| `"+finding.Code+"` |")
	}
	text := renderReport(result)
	expect.Contains(t, text, messageParts...)
	expect.Lacks(t, text, "a1b2c3d4", "hunter22", "abcdefgh1234")
}

func renderReport(result lint.Result) string {
	return report.Render(report.NewValidation("nod.json", result).TruncateFindings()).Text
}

func buildVersion1(members string) string {
	return `{"nod_version":"0.1","generated_at":"2027-03-01T00:00:00Z",
		"business":{"name":"Shop","type":"ecommerce","url":"https://shop.example"},` + members + `}`
}

func editSample(old, replacement string) string {
	return strings.Replace(sample.Manifest(), old, replacement, 1)
}

func addToBusiness(members string) string { return editSample(`"Store"`, `"Store",`+members) }

func addToExtensions(members string) string {
	return editSample(`"extensions":{`, `"extensions":{`+members+`,`)
}

func buildPurchase(members string) string {
	return `"transactions":{"capabilities":["purchase"],"purchase":{` + members + `}}`
}

func buildShop(purchaseMembers string) string {
	return sample.Manifest(sample.Open, buildPurchase(purchaseMembers))
}

func buildPolicies(members string) string { return sample.Manifest(`"policies":{` + members + `}`) }

const validEndpoint = `"endpoint":"https://shop.example/o"`

func TestSchemaFindings(t *testing.T) {
	expectFindings(t, buildShop(`"endpoint":"https://shop.example/o/{order-id}"`), "")
	expectFindings(t, "[]", "error type")
	expectFindings(t, `{"a":1,}`, "error syntax", "trailing comma")
	expectFindings(t, editSample(`"name":"Café Zoë",`, ""), "error required /business", `lacks "name"`)
	expectFindings(t, editSample(`"0.2"`, `0.2`), "error enum /nod_version")
	expectFindings(t, editSample("2027-03-01T", "2027-02-30T"), "error format /generated_at", `not "2027-02-30T00:00:00Z"`)
	expectFindings(t, editSample("2027-03-01T", "2027-01-01T"), "warning stale /generated_at")
	expectFindings(t, editSample("458210", "448210"), "warning naics /business/naics_code")
	expectFindings(t, editSample("458210", "999999"), "warning naics /business/naics_code")
	expectFindings(t, editSample(`"Store"`, `""`), "error range /business/gbp_primary_category")
	expectFindings(t, addToBusiness(`"name":"Two"`), "error duplicate-key /business/name")
	expectFindings(t, addToBusiness(`"contacts":{"a":{"email":"@shop.example"}}`), "error format /business/contacts/a/email")
	expectFindings(t, addToExtensions(`"ai.opennod.merchant-voice":{"specialties":[""]}`),
		"error range /extensions/ai.opennod.merchant-voice/specialties/0")
	expectFindings(t, addToExtensions(`"ai.opennod.schema-org-extension":{"schema_org_type":"Store"}`),
		"error required /extensions/ai.opennod.schema-org-extension")
	expectFindings(t, buildShop(validEndpoint+`,"payment_methods":["card"]`), "error type /transactions/purchase/payment_methods/0")
	for seconds, code := range map[string]string{"-1e999999": "range", "1.5": "type"} {
		expectFindings(t, buildPolicies(`"data_usage":{"cache_ttl_seconds":`+seconds+`}`),
			"error "+code+" /policies/data_usage/cache_ttl_seconds")
	}
}

func TestHoursFindings(t *testing.T) {
	const pointer = "/business/locations/0/hours"
	buildHours := func(members string) string { return addToBusiness(`"locations":[{"hours":{` + members + `}}]`) }
	buildWeek := func(days string) string { return buildHours(`"timezone":"UTC","regular":{` + days + `}`) }
	expectFindings(t, buildWeek(`"monday":"closed","tuesday":{"status":"closed"},"friday":[{"open":"22:00","close":"02:00"}]`), "")
	expectFindings(t, buildHours(`"timezone":"Pacific Time"`), "error format "+pointer+"/timezone")
	expectFindings(t, buildHours(`"regular":{"monday":"closed"}`), "warning hours "+pointer)
	expectFindings(t, buildWeek(`"Monday":"closed"`), "error hours "+pointer+"/regular/Monday", `did you mean "monday"`)
	expectFindings(t, buildWeek(`"monday":{"status":"closed","open":"09:00","close":"10:00"}`), "error hours "+pointer+"/regular/monday")
	expectFindings(t, buildWeek(`"monday":{"open":"9:00","close":"10:00"}`), "error format "+pointer+"/regular/monday/open")
	expectFindings(t, buildWeek(`"monday":{"open":"09:00","close":"09:00"}`), "warning unreadable "+pointer+"/regular/monday")
}

func TestEndpointFindings(t *testing.T) {
	const pointer = "/transactions/purchase"
	const oauth2 = validEndpoint + `,"authentication":"oauth2"`
	expectFindings(t, buildShop(`"endpoint":"http://shop.example/o"`), "error https "+pointer+"/endpoint")
	expectFindings(t, buildShop(`"endpoint":"https://other.example/o"`), "warning other-site "+pointer+"/endpoint")
	expectFindings(t, buildShop(validEndpoint+`,"cancellation_endpoint":"/cancel"`), "")
	expectFindings(t, buildShop(validEndpoint+`,"cancellation_endpoint":"call us"`),
		"warning endpoint "+pointer+"/cancellation_endpoint", `not "call us"`)
	expectFindings(t, buildShop(oauth2), "warning oauth2 "+pointer)
	expectFindings(t, buildVersion1(`"agent_policies":{"allow_automated_purchases":true},`+buildPurchase(oauth2)), "error oauth2 "+pointer)
	expectFindings(t, buildVersion1(`"transactions":{"capabilities":["booking"],"booking":null}`),
		"error unconfigured /transactions; warning unconfigured /transactions/capabilities/0")
}

func TestSecretFindings(t *testing.T) {
	const pointer = "/transactions/purchase"
	expectFindings(t, buildShop(`"endpoint":"https://me:hunter22@shop.example/o"`), "error secret "+pointer+"/endpoint")
	expectFindings(t, buildShop(`"endpoint":"https://shop.example/o?api_key=a1b2c3d4"`), "error secret "+pointer+"/endpoint")
	expectFindings(t, buildShop(validEndpoint+`,"client_secret":"hunter22"`), "error secret "+pointer+"/client_secret")
	expectFindings(t, addToBusiness(`"logo":"https://cdn.example/l.png?token=1b4e28ba"`), "warning secret /business/logo")
	expectFindings(t, sample.Manifest(`"notes":"Use sk_`+`live_abcdefgh1234"`), "error secret /notes")
}

func TestPolicyFindings(t *testing.T) {
	expectFindings(t, sample.Manifest(sample.Purchase), "warning purchases-unset")
	expectFindings(t, buildPolicies(`"max_spend":5`), "warning unknown-policy /policies/max_spend")
	expectFindings(t, buildPolicies(`"confirmation_requirements":{"large_orders":true,"small_orders":false}`),
		"warning unknown-policy /policies/confirmation_requirements/large_orders", "every write")
	expectFindings(t, buildPolicies(`"confirmation_requirements":{"purchases_above":5}`),
		"warning no-currency /policies/confirmation_requirements/purchases_above", "nod.json:3:")
	autonomousLevel := `"authorization_levels":{"subscribe":{"level":"autonomous"}}`
	expectFindings(t, sample.Manifest(`"policies":{"allow_automated_purchases":false}`, autonomousLevel),
		"warning contradiction /authorization_levels/subscribe")
}

func TestMisspelledKeys(t *testing.T) {
	expectFindings(t, buildPolicies(`"allow_automated_purchase":false`),
		"warning misspelt-key /policies/allow_automated_purchase", `"allow_automated_purchases"`)
	expectFindings(t, sample.Manifest(`"authorization_levels":{"place_ordr":{"level":"prohibited"}}`),
		"warning misspelt-key /authorization_levels/place_ordr", `"place_order"`)
	expectFindings(t, buildPolicies(`"rate_limits":{"serch":{"requests":1,"period":"minute"},"search":{"requests":1,"period":"minute"}}`),
		"warning misspelt-key /policies/rate_limits/serch", `"search"`)
	expectFindings(t, buildPolicies(`"confirmation_requirements":{"all_bokings":true}`),
		"warning misspelt-key /policies/confirmation_requirements/all_bokings", `"all_bookings"`)
}

func TestMisplacedKeys(t *testing.T) {
	const commerce = `extensions["ai.opennod.agent-commerce"]`
	expectFindings(t, editSample(`"extensions"`, `"support":{},"extensions"`), "warning misplaced /support", commerce+".support, or run")
	expectFindings(t, addToExtensions(`"transactions":{"purchase":{}}`), "warning misplaced /extensions/transactions", commerce+".transactions")
	expectFindings(t, sample.Manifest(`"purchase":{}`), "warning misplaced /purchase", commerce+".transactions.purchase")
	expectFindings(t, sample.Manifest(`"authentication":{"methods":[]}`), "warning misplaced /authentication", ".policies.authentication")
	expectFindings(t, sample.Manifest(`"agent_policies":{}`), "warning misplaced /agent_policies", commerce+".policies")
	expectFindings(t, buildPolicies(`"purchases_above":5`), "warning misplaced /policies/purchases_above", "confirmation_requirements")
	expectFindings(t, buildPolicies(`"allow_caching":false`), "warning misplaced /policies/allow_caching", "data_usage.allow_caching")
	expectFindings(t, addToBusiness(`"timezone":"UTC"`), "warning misplaced /business/timezone", "business.locations[].hours.timezone")
	expectFindings(t, addToExtensions(`"com.example":{"a":[{"allow_automated_purchases":false}]}`),
		"warning misplaced /extensions/com.example/a/0/allow_automated_purchases")
	expectFindings(t, buildVersion1(`"mcp_server":{}`), "warning misplaced /mcp_server", "to discovery.mcp_server or support.contact.mcp_server")
	expectFindings(t, buildVersion1(`"agent_policies":{"confirmation_requirements":{}}`),
		"warning misplaced /agent_policies/confirmation_requirements", "agent_policies.require_human_confirmation")

	// The publisher or another vendor chooses these names.
	expectFindings(t, addToBusiness(`"contacts":{"support":{"phone":"1"}},"awards":[{"date":"2020","level":"gold"}]`), "")
	expectFindings(t, addToExtensions(`"com.example":{"search":{},"support":{}}`), "")
	expectFindings(t, buildShop(validEndpoint+`,"parameters":{"rate_limits":{},"endpoint":"string"}`), "")
}

func TestFindingsAreLimitedAndWarningsHideNoError(t *testing.T) {
	locations := sample.Repeat(6000, `{"phome":"%d"}`) + `,{"name":1}`
	result := lint.Check([]byte(addToBusiness(`"locations":[`+locations+`]`)), now)
	expect.Equal(t, result.Valid(), false)
	expect.Equal(t, len(result.Findings), 5002)
	expect.Contains(t, renderReport(result), "locations[6000].name must be of type string", "more warnings than one report holds")
}

func TestReportPreviewsProhibitionsAndHostLogin(t *testing.T) {
	prohibitions := `"policies":{"allow_automated_purchases":false},"authorization_levels":{"sign_contract":{"level":"prohibited"}}`
	expectFindings(t, sample.Manifest(prohibitions), "", "place_order: NO", "sign_contract: NO")

	const platformEndpoint = `"endpoint":"https://api.platform.example/o","authentication":`
	expect.Contains(t, renderReport(lint.Check([]byte(buildShop(platformEndpoint+`"api_key"`)), now)),
		"nod-mcp login shop.example --host api.platform.example")
	expect.Lacks(t, renderReport(lint.Check([]byte(buildShop(platformEndpoint+`"none"`)), now)), "--host")
}

func TestFindingHasPositionAndFix(t *testing.T) {
	manifest := sample.Manifest(`"notes":"é","policies":{"allow_automated_purchases":"true"}`)
	finding := lint.Check([]byte("\ufeff"+strings.ReplaceAll(manifest, "\n", "\r\n")), now).Findings[0]
	expect.Equal(t, [2]int{finding.Line, finding.Column}, [2]int{3, 68})
	expect.Contains(t, finding.Message, "remove the quotes")
}

func TestServedManifest(t *testing.T) {
	headers := []string{"Content-Type: application/json; charset=utf-8", "Access-Control-Allow-Origin: *", `ETag: "1"`}
	web := fakeweb.New(t)
	web.Publish("lookalike.example", sample.Manifest(), "Content-Type: text/plain")
	web.Serve("broken.example/nod.json", http.StatusOK, "{,}", headers...)
	web.Serve("lookalike.example/staging.json", http.StatusOK, "{,}", headers...)
	for domain, expected := range map[string]string{
		"lookalike.example":                      "error content-type; warning cors; warning cache-headers; error wrong-domain /business/url",
		"broken.example":                         "error syntax",
		"https://lookalike.example/staging.json": "error syntax",
	} {
		document := expect.Must(web.Client().FetchDocument(t.Context(), domain))
		expect.Equal(t, formatFindings(lint.CheckServed(document, now)), expected)
	}
}

func TestDemoManifestsHaveNoFindingsInAnyYear(t *testing.T) {
	later := now.AddDate(5, 0, 0)
	for _, domain := range manifests.Domains() {
		result := lint.Check(manifests.Read(domain, later), later)
		expect.Equal(t, formatFindings(result), "")
		expect.Equal(t, result.Level, 4)
	}
}

func TestConformanceLevelsAreCumulative(t *testing.T) {
	const page = `"https://shop.example/x"`
	sections := []string{
		sample.Open,
		`"discovery":{"catalog":{"type":"menu","format":"json","url":` + page + `},"mcp_server":{"url":` + page + `}}`,
		`"information":{"hours":{"endpoint":` + page + `}}`,
		sample.Purchase,
		`"support":{"webhooks":{}},"authorization_levels":{"sign_contract":{"level":"prohibited"}}`,
	}
	for i, next := range []string{"discovery.catalog", "information", "transaction", "support.webhooks", ""} {
		result := lint.Check([]byte(sample.Manifest(sections[:i+1]...)), now)
		expect.Equal(t, result.Level, i+1)
		expect.Contains(t, result.NextStep, next)
	}
	expect.Equal(t, lint.Check([]byte(sample.Manifest(sample.Open, sample.Purchase)), now).Level, 1)
}

func FuzzCheck(f *testing.F) {
	for _, domain := range manifests.Domains() {
		f.Add(manifests.Read(domain, now))
	}
	f.Fuzz(func(t *testing.T, file []byte) {
		result := lint.Check(file, now)
		if result.Valid() != (result.Level > 0) {
			t.Fatalf("valid is %t at level %d", result.Valid(), result.Level)
		}
	})
}

func BenchmarkValidate(b *testing.B) {
	for _, locations := range []int{64, 640} {
		file := []byte(sample.Chain(locations))
		b.Run(fmt.Sprintf("%dKB", len(file)/1000), func(b *testing.B) {
			for b.Loop() {
				expect.Equal(b, lint.Check(file, now).Valid(), true)
			}
		})
	}
}

func BenchmarkValidate1000Manifests(b *testing.B) {
	var files [][]byte
	for _, domain := range manifests.Domains() {
		files = append(files, manifests.Read(domain, now))
	}
	for b.Loop() {
		for index := range 1000 {
			validation := report.NewValidation("nod.json", lint.Check(files[index%len(files)], now))
			expect.Equal(b, validation.Valid, true)
		}
	}
}
