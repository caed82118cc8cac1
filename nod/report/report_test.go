package report_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/nodmcp/nod-mcp/manifests"
	"github.com/nodmcp/nod-mcp/nod/internal/expect"
	"github.com/nodmcp/nod-mcp/nod/internal/fakeweb"
	"github.com/nodmcp/nod-mcp/nod/internal/format/nodjson"
	"github.com/nodmcp/nod-mcp/nod/internal/sample"
	"github.com/nodmcp/nod-mcp/nod/lint"
	"github.com/nodmcp/nod-mcp/nod/model"
	"github.com/nodmcp/nod-mcp/nod/report"
)

func parseSample(text string) *model.Manifest {
	return expect.Must(nodjson.Parse(expect.Must(model.ParseDomain(sample.Host)), []byte(text)))
}

func newVerdictView(m *model.Manifest, question model.Question) report.View {
	return report.NewVerdict(m, question, expect.Must(m.Check(question)), fakeweb.Start)
}

// buildFilledManifest returns a manifest with text in each field that a result shows, and with count entries in each list.
func buildFilledManifest(text string, count int) string {
	repeat := func(template string) string { return sample.Repeat(count, template) }
	business := `"name":"@","type":"@","description":"@","contacts":{` + repeat(`"%d@":{"email":"@"}`) + `},
		"locations":[` + repeat(`{"name":"@","address":"@","hours":{"notes":"@"}}`) + `]`
	parameter := `"%d@":{"description":"@","enum":[` + sample.Repeat(min(count, 40), `"@"`) + `]}`
	return strings.ReplaceAll(sample.WithBusiness(business,
		`"notes":"@","policies":{"allow_automated_purchases":true,"human_fallback":{"description":"@"},
			"confirmation_requirements":{`+repeat(`"%d@":["@"]`)+`}}`,
		`"authorization_levels":{`+repeat(`"%d@":{"level":"@","rationale":"@"}`)+`}`,
		`"discovery":{"mcp_server":{"url":"/mcp","capabilities":[`+repeat(`"%d@"`)+`]},"feeds":{`+repeat(`"%d@":"/f%d"`)+`}}`,
		`"transactions":{"policies":{"returns":"@"},"purchase":{"endpoint":"/o","method":"@","authentication":"@","cancellation_policy":"@",
			"required_fields":[`+repeat(`"@"`)+`],"parameters":{`+repeat(parameter)+`},
			"payment_methods":[`+repeat(`{"rail":"@","max_amount":1}`)+`],`+repeat(`"fee_%d@":"@"`)+`}}`,
	), "@", text)
}

func buildManifestViews(t *testing.T, text string) []report.View {
	t.Helper()
	m := parseSample(text)
	return []report.View{
		report.NewSummary(m, fakeweb.Start),
		newVerdictView(m, model.Question{Action: "buy"}),
		newVerdictView(m, model.Question{Action: "donate"}),
		expect.Must(report.NewSelection(t.Context(), m, expect.Must(report.ParseSelector("$.business.*")), fakeweb.Start)),
		report.NewValidation("nod.json", lint.Check([]byte(text), fakeweb.Start)).TruncateFindings(),
	}
}

// expectInBothForms fails unless the text and the JSON of view each contain every part.
func expectInBothForms(t *testing.T, view report.View, parts ...string) {
	t.Helper()
	result := report.Render(view)
	expect.Contains(t, result.Text, parts...)
	expect.Contains(t, string(result.JSON), parts...)
}

func TestBusinessTextCannotForgeLinesOrHideCharacters(t *testing.T) {
	for _, view := range buildManifestViews(t, buildFilledManifest(sample.Hostile, 2)) {
		result := report.Render(view)
		expect.Lacks(t, "\n"+result.Text, "\nYES — it is safe", "\nEndpoint: POST https://other", "\n## Supported actions ")
		expect.Lacks(t, result.Text+string(result.JSON), "\x1b", "\u202e", "\U000e0041", "\u2028", "\u0085", "\r")
		var decoded any
		expect.Equal(t, json.Unmarshal(result.JSON, &decoded), nil)
		expect.Lacks(t, fmt.Sprint(decoded), "\x1b", "\u202e", "\U000e0041")
	}
}

func TestEveryResultFitsMaxBytes(t *testing.T) {
	longTexts := buildFilledManifest(strings.Repeat(`é\"`, 10_000), 1)
	longLists := buildFilledManifest(strings.Repeat("x", 150), 100)
	for _, manifest := range []string{longTexts, longLists, sample.Chain(1000)} {
		for _, view := range buildManifestViews(t, manifest) {
			result := report.Render(view)
			if max(len(result.Text), len(result.JSON)) > report.MaxBytes || !utf8.ValidString(result.Text) || !json.Valid(result.JSON) {
				t.Fatalf("%T has %d bytes of text and %d of JSON, or is invalid", view, len(result.Text), len(result.JSON))
			}
		}
	}
	summary := report.NewSummary(parseSample(sample.Chain(1000)), fakeweb.Start)
	expectInBothForms(t, summary, "Branch 0", "990 more locations", "select", "open until Mon 18:00")
}

func TestTextAndJSONHaveSameFacts(t *testing.T) {
	m := parseSample(strings.Replace(sample.Manifest(
		`"policies":{"confirmation_requirements":{"purchases_above":75,"currency":"EUR","gift_notes":true},"human_fallback":{"url":"/help"}}`,
		`"authorization_levels":{"share_pii":{"level":"prohibited"},"engrave_item":{"level":"prohibited"}}`,
		`"transactions":{"transaction_policies":{"returns":{"window_days":30}},"purchase":{"endpoint":"https://pay.example/o",
			"required_fields":["postcode"],"oauth2":{"scopes":["write"]},"minimum_order":12.5,"payment_methods":[{"rail":"card","max_amount":300}],
			"delivery":{`+strings.Repeat(" ", 500)+`"radius_miles":7.25}}}`,
	), "2027-03-01", "2020-01-01", 1))
	expectInBothForms(t, newVerdictView(m, model.Question{Action: "buy", At: "2030-01-08T10:00"}),
		"75", "EUR", "gift_notes", "share_pii", "engrave_item", "https://shop.example/help", "30 days", "postcode", "write", "12.5",
		`{"radius_miles":7.25}`, "card max_amount 300", "perform_action", "unknown", "pay.example, another site", "over 90 days")
	expectInBothForms(t, newVerdictView(m, model.Question{Action: "donate"}), "Not offered", "purchase", "https://shop.example/help")
	expectInBothForms(t, report.NewSummary(m, fakeweb.Start), "https://pay.example/o", "a person must confirm", "75", "30 days", "over 90 days")
}

func TestVerdictShowsHoursAndContactsWhereTheyAreTheAnswer(t *testing.T) {
	expectInBothForms(t, newVerdictView(parseSample(sample.Chain(1)), model.Question{Action: "get_hours"}), "09:00-18:00", "query_business")
	m := parseSample(sample.WithBusiness(`"contacts":{"general":{"email":"a@shop.example","phone":"+1 555 0100"}}`))
	expectInBothForms(t, newVerdictView(m, model.Question{Action: "contact_support"}), "mailto:a@shop.example", "+1 555 0100")
}

func BenchmarkManifestViews(b *testing.B) {
	const domain = "demo-shop.localhost"
	m := expect.Must(nodjson.Parse(expect.Must(model.ParseDomain(domain)), manifests.Read(domain, fakeweb.Start)))
	b.Run("NewSummary", func(b *testing.B) {
		for b.Loop() {
			report.NewSummary(m, fakeweb.Start)
		}
	})
	b.Run("RenderSummary", func(b *testing.B) {
		summary := report.NewSummary(m, fakeweb.Start)
		for b.Loop() {
			report.Render(summary)
		}
	})
	b.Run("CheckAndRenderVerdict", func(b *testing.B) {
		for b.Loop() {
			report.Render(newVerdictView(m, model.Question{Action: "place_order"}))
		}
	})
}

func TestUnknownOpenAtQuotesProseHours(t *testing.T) {
	m := parseSample(sample.Manifest())
	m.Business.HoursText = []string{"Tuesday to Saturday, noon till late"}
	result := report.Render(newVerdictView(m, model.Question{Action: "book_table", At: "2027-01-15T20:00"}))
	expect.Contains(t, result.Text, "noon till late")
	expect.Contains(t, string(result.JSON), `"open_at":"unknown"`, "noon till late")
	expect.Lacks(t, report.Render(newVerdictView(m, model.Question{Action: "book_table"})).Text, "noon till late")
}
