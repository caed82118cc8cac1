package approval

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"html"
	"net/http"
	"net/http/httptest"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/nodmcp/nod-mcp/nod/model"
	"github.com/nodmcp/nod-mcp/nod/pipeline"
	"github.com/nodmcp/nod-mcp/nod/report"
)

func renderPendingPage(view *promptView) string {
	recorder := httptest.NewRecorder()
	writePage(recorder, http.StatusOK, pageData{Prompt: view, State: statePending})
	return recorder.Body.String()
}

func TestEveryChannelShowsSameFacts(t *testing.T) {
	plan := newPrompt("a").Plan
	plan.Question = model.Question{Amount: new(5.0), Currency: "USD"}
	plan.Preview.Price = &pipeline.Price{Amount: "187.5", Currency: "USD"}
	plan.Preview.Items = jsontext.Value(`[{"title":"Trail shoes"}]`)
	plan.Preview.Header = http.Header{"X-Branch": {"north-7"}}
	plan.Preview.Warnings = []string{"The schema has no field named gift."}
	plan.Verdict.Returns = &model.Terms{Summary: "Unused goods only.", Window: "60 days"}
	plan.Verdict.Offer.Details = []model.Detail{{Name: "cancellation_policy", JSON: `"Free until noon"`}}
	view := newPromptView(plan)
	for _, text := range []string{formatMarkdown(view), formatPlainText(view), html.UnescapeString(renderPendingPage(view))} {
		assertContains(t, text, "shop.example", "Café Zoë", "Place an order", "Trail shoes", "A1", "187.50 USD", "the business's own total",
			"the agent estimated 5 USD", "no field named gift", "Unused goods only. Window: 60 days.", "Free until noon",
			"It acts in your name.", "POST https://shop.example/orders", "X-Branch: north-7", string(plan.Preview.Body))
	}
}

func TestThirdPartyHostMakesReasonsWarnings(t *testing.T) {
	plan := newPrompt("a").Plan
	plan.Preview.URL = "https://other.example/orders"
	assertContains(t, formatPlainText(newPromptView(plan)), "Warning: It acts in your name.", "Price: Not known")
}

func TestDetailsLayOutJSON(t *testing.T) {
	for value, expected := range map[string]details{
		`"Ann\u202e"`:                  {Fields: []field{{Label: "X", Value: `Ann\u202e`}}},
		`12345678901234567890`:         {Fields: []field{{Label: "X", Value: "12345678901234567890"}}},
		`[1, "a"]`:                     {Fields: []field{{Label: "X", Value: `[1,"a"]`}}},
		`{"order_id":"","b":{}}`:       {Fields: []field{{Label: "X › Order ID", Value: `""`}, {Label: "X › B", Value: "{}"}}},
		`{"a":{"b":{"c":{"d":null}}}}`: {Fields: []field{{Label: "X › A › B › C", Value: `{"d":null}`}}},
		`[{"sku":"A1"},{"n":1,"n":99}]`: {
			Tables: []table{{Label: "X", Columns: []string{"SKU", "N"}, Rows: [][]string{{"A1", ""}, {"", "1 / 99"}}}},
		},
	} {
		var actual details
		actual.addValue("X", jsontext.Value(value), 0)
		if !reflect.DeepEqual(actual.Fields, expected.Fields) || !reflect.DeepEqual(actual.Tables, expected.Tables) {
			t.Errorf("%s is laid out as %+v, expected %+v", value, actual, expected)
		}
	}
}

func TestDetailsSayWhenRowsAreLeftOut(t *testing.T) {
	var actual details
	actual.addValue("X", jsontext.Value("["+strings.Repeat(`{"a":1},`, maxRowCount)+`{"a":2}]`), 0)
	assertContains(t, formatDetails(actual), "More rows are left out")
}

// removeFencedBlocks follows CommonMark: a line of at least as many backticks as the opening fence closes a block.
func removeFencedBlocks(markdown string) string {
	var outside strings.Builder
	fence := ""
	for line := range strings.Lines(markdown) {
		switch trimmed := strings.TrimSpace(line); {
		case fence == "" && strings.HasPrefix(line, "```"):
			fence = trimmed
		case fence == "":
			outside.WriteString(line)
		case strings.HasPrefix(trimmed, fence):
			fence = ""
		}
	}
	return outside.String()
}

func TestUntrustedTextNeverActsAsMarkup(t *testing.T) {
	fragments := rapid.SampledFrom([]string{
		"`", "```", "````", "~~~", "\n", "\r", "\t", " ", "[a](", ")", "<!--", "<script>", `"><img>`, "\u202e", "\u200d", "\x1b[2J", "é", "_",
	})
	tagPattern := regexp.MustCompile(`<(script|img|!--)`)
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOf(fragments).Draw(t, "fragments"), "")
		plan := newPrompt("a").Plan
		plan.Manifest.Business.Name = text
		plan.Verdict.Action = model.ActionNamed("custom action " + text)
		plan.Verdict.Cancellation = &model.Terms{Summary: text, URL: text}
		plan.Params = pipeline.Params{text: must(json.Marshal([]map[string]string{{text: text}})), "note": must(json.Marshal(text))}
		plan.Preview.Body = []byte(text)
		plan.Preview.Header = http.Header{"X-Note": {text}}
		plan.Preview.Price = &pipeline.Price{Amount: "1", Currency: text}
		plan.Preview.Warnings = []string{text}
		plan.ApprovalReasons = []string{text}
		view := newPromptView(plan)

		markdown := formatMarkdown(view)
		if outside := removeFencedBlocks(markdown); outside != "Send a request at `shop.example`?\n\n\nThe exact request:\n\n" {
			t.Fatalf("outside the fences is %q", outside)
		}
		page := renderPendingPage(view)
		if tagPattern.MatchString(page) {
			t.Fatalf("the page has a tag from %q", text)
		}
		if joined := strings.ReplaceAll(markdown+page, "\n", ""); report.EscapeInvisible(joined) != joined {
			t.Fatalf("an invisible character of %q is not escaped", text)
		}
	})
}

func FuzzDetails(f *testing.F) {
	for _, seed := range []string{`[{"a":1},{"b":[2]}]`, `{"":{"_":"\u001b"}}`, `[{`, "\"\xff\""} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, value []byte) {
		var laidOut details
		laidOut.addValue("X", value, 0)
		if text := strings.ReplaceAll(formatDetails(laidOut), "\n", ""); report.EscapeInvisible(text) != text {
			t.Errorf("%q is shown with an invisible character: %q", value, text)
		}
	})
}

func TestModeDecode(t *testing.T) {
	var mode Mode
	if mode.Decode(" Browser ") != nil || mode != ModeBrowser || mode.Decode("never") == nil {
		t.Errorf("mode is %d, expected ModeBrowser and an error for an unknown name", mode)
	}
}

func TestCheckoutThatTheBuyerCompletesIsNotTitledAnOrder(t *testing.T) {
	plan := newPrompt("a").Plan
	plan.Verdict.Offer.CompletedBy = model.CompletedByBuyer
	assertContains(t, formatPlainText(newPromptView(plan)), "Start a checkout at")
}
