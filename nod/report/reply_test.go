package report_test

import (
	"encoding/json/v2"
	"strings"
	"testing"
	"time"

	"github.com/nodmcp/nod-mcp/nod/internal/expect"
	"github.com/nodmcp/nod-mcp/nod/internal/format/nodjson"
	"github.com/nodmcp/nod-mcp/nod/internal/sample"
	"github.com/nodmcp/nod-mcp/nod/model"
	"github.com/nodmcp/nod-mcp/nod/pipeline"
	"github.com/nodmcp/nod-mcp/nod/report"
)

func newSearchResult(body string) *pipeline.Result {
	domain := expect.Must(model.ParseDomain(sample.Host))
	manifest := expect.Must(nodjson.Parse(domain, []byte(sample.Manifest(`"discovery":{"search":"/find"}`))))
	plan := &pipeline.Plan{Manifest: manifest, Verdict: expect.Must(manifest.Check(model.Question{Action: "search"}))}
	return &pipeline.Result{Plan: plan, Response: &pipeline.Response{Status: 200, Body: []byte(body)}}
}

func newQueryReply(t *testing.T, body, expression string, offset int) (*report.Reply, error) {
	t.Helper()
	reply, err := report.NewQueryReply(t.Context(), newSearchResult(body), expect.Must(report.ParseSelector(expression)), offset, time.Time{})
	if err == nil {
		expect.Lacks(t, report.Render(reply).Text, "end in …")
	}
	return reply, err
}

func TestLargeResponseGivesItsShape(t *testing.T) {
	feed := `{"items":[` + sample.Repeat(5000, `{"name":"Item %d","price":%d}`) + `]}`
	for _, expression := range []string{"", "$"} {
		reply := expect.Must(newQueryReply(t, feed, expression, 0))
		expect.Equal(t, reply.Shape, `{"items": [5000 items like {"name": "Item 0", "price": 0}]}`)
		expect.Contains(t, reply.Omitted[0], "select")
		expect.Equal(t, reply.NextOffset, 0)
	}
}

func TestPagesOfMatchesGiveEachOnce(t *testing.T) {
	object := `{"stock":{` + sample.Repeat(6000, `"sku%d":"Item %d"`) + `}}`
	var names []string
	for offset := 0; len(names) == 0 || offset > 0; {
		reply := expect.Must(newQueryReply(t, object, "$['stock','absent'].*", offset))
		var page []string
		expect.Equal(t, json.Unmarshal(reply.Data, &page), nil)
		names = append(names, page...)
		offset = reply.NextOffset
	}
	expect.Equal(t, strings.Join(names, ","), sample.Repeat(6000, "Item %d"))
	_, err := newQueryReply(t, object, "$.stock.*", 6000)
	expect.Error(t, err, "offset 6000 is past")
}

func TestPagesOfTextJoinToWhole(t *testing.T) {
	text := sample.Repeat(6000, "é \"row\" %d\n")
	var pages strings.Builder
	for offset := 0; pages.Len() == 0 || offset > 0; {
		reply := expect.Must(newQueryReply(t, text, "", offset))
		pages.WriteString(reply.Text)
		offset = reply.NextOffset
	}
	expect.Equal(t, pages.String() == text, true)
	expect.Equal(t, expect.Must(newQueryReply(t, `{"doc":"`+strings.Repeat("x", 50_000)+`"}`, "$.doc", 30_000)).Text, strings.Repeat("x", 20_000))
	_, err := newQueryReply(t, text, "$.a", 0)
	expect.Error(t, err, "select needs a JSON response")
}

func TestLargeIntegerIsStringInStructuredForm(t *testing.T) {
	const numbers = "[9007199254740991,9007199254740992,-99999999999999999999,1.2345678901234567890]"
	result := report.Render(expect.Must(newQueryReply(t, numbers, "", 0)))
	expect.Contains(t, result.Text, numbers)
	expect.Contains(t, string(result.JSON), `[9007199254740991,"9007199254740992","-99999999999999999999",1.2345678901234567890]`)
}

func TestTextStartsWithOutcome(t *testing.T) {
	for outcome, expected := range map[pipeline.Outcome]string{pipeline.OutcomeDone: "Done. ", pipeline.OutcomeAccepted: "Accepted. "} {
		result := newSearchResult(strings.Repeat("x", 50_000))
		result.Outcome = outcome
		rendered := report.Render(report.NewActionReply(result, time.Time{}))
		expect.Equal(t, strings.HasPrefix(rendered.Text, expected), true)
		expect.Lacks(t, string(rendered.JSON), "next_offset")
	}
}
