package compare_test

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/nodmcp/nod-mcp/nod/compare"
	"github.com/nodmcp/nod-mcp/nod/executor"
	"github.com/nodmcp/nod-mcp/nod/internal/expect"
	"github.com/nodmcp/nod-mcp/nod/internal/shoptest"
	"github.com/nodmcp/nod-mcp/nod/model"
)

const productsJSON = `{"products":[{"id":"p1","title":"Tea","price_range":{"min":{"amount":900,"currency":"USD"}}}]}`

func publishSearch(fixture *shoptest.Fixture, host, search, policies string) {
	const manifest = `{"nod_version":"0.1","business":{"name":"Leaf"},"discovery":{"search":{%s}},"policies":{%s}}`
	fixture.Publish(host, fmt.Sprintf(manifest, search, policies))
	fixture.ServeJSON(host+"/find", `{"hits":["tea"]}`)
}

func describeFinding(finding *compare.Finding) string {
	switch {
	case finding.Err != nil:
		return finding.Err.Error()
	case finding.Result != nil:
		return string(finding.Result.Response.Body) + strings.Join(finding.Warnings, " ")
	}
	return finding.Domain + " " + string(finding.Verdict.Answer)
}

func newSearch(params string, domains ...string) compare.Request {
	return compare.Request{Domains: domains, Question: model.Question{Action: "search"}, Params: shoptest.ParseParams(params)}
}

func TestEachFailureCostsOnlyItsRow(t *testing.T) {
	fixture := shoptest.New(t, executor.Options{})
	fixture.ServeProfile("ucp.example", "2026-08-25", "rest")
	fixture.ServeJSON("ucp.example/ucp/catalog/search", productsJSON)
	fixture.ServeProfile("broken.example", "2026-08-25", "rest")
	publishSearch(fixture, "private.example", `"endpoint":"/find"`, `"data_usage":{"allow_comparison":false}`)
	publishSearch(fixture, "none.example", `"endpoint":"disabled"`, "")
	request := newSearch(`{"query":"tea"}`, "UCP.example", "broken.example", "private.example", "none.example", "absent.example", "oops")
	var doneCounts []int
	request.ReportProgress = func(doneCount, _ int) { doneCounts = append(doneCounts, doneCount) }
	rows := expect.Must(compare.Run(t.Context(), fixture.Runner, request, describeFinding))
	for index, expected := range []string{"9.00 USD", "404", "allow_comparison", "none.example no", "No NOD manifest", "single label"} {
		expect.Contains(t, rows[index], expected)
	}
	expect.Equal(t, doneCounts, []int{1, 2, 3, 4, 5, 6})
	expect.Equal(t, len(fixture.ListRequests("/find")), 0)
}

func TestQueryStandsForTheSearchsOwnTextParameter(t *testing.T) {
	for search, expected := range map[string]string{
		`"endpoint":"/find","parameters":{"category":{"type":"string"},"q":{"type":"string"}}`:                 "?q=tea",
		`"endpoint":"/find","parameters":{"brand":{"type":"string"},"what":{"type":"string","required":true}}`: "?what=tea",
		`"endpoint":"/find","parameters":{"sort":{"enum":["new"]},"dish":{"type":"string"}}`:                   "?dish=tea",
		`"endpoint":"/find?w={words}"`: "?w=tea",
	} {
		fixture := shoptest.New(t, executor.Options{})
		publishSearch(fixture, "nod.example", search, "")
		request := newSearch(`{"query":"tea","max_price":9,"country":"US"}`, "nod.example")
		expect.Contains(t, expect.Must(compare.Run(t.Context(), fixture.Runner, request, describeFinding))[0], "hits", "no max_price")
		_, query, _ := strings.Cut(fixture.ListRequests("/find")[0].URL, "/find")
		expect.Equal(t, query, expected)
	}
}

func TestInvalidRequestsAreRefused(t *testing.T) {
	runner := shoptest.New(t, executor.Options{}).Runner
	write := newSearch(`{"items":[{"id":"1"}]}`, "shop.example")
	write.Question.Action = "add_to_cart"
	for expected, request := range map[string]compare.Request{
		"1 to 50": newSearch("{}", make([]string, 51)...), "0 entries": newSearch("{}"), "only for a read": write,
	} {
		_, err := compare.Run(t.Context(), runner, request, describeFinding)
		expect.Error(t, err, expected)
	}
}

// BenchmarkSearch50ColdStoresOf100ms starts each iteration with an empty cache and no connection. The goal is under 600 ms.
func BenchmarkSearch50ColdStoresOf100ms(b *testing.B) {
	serveSlowly := func(status int, contentType, body string) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) {
			time.Sleep(100 * time.Millisecond)
			w.Header().Set("Content-Type", contentType)
			w.WriteHeader(status)
			_, _ = io.WriteString(w, body)
		}
	}
	for b.Loop() {
		b.StopTimer()
		fixture := shoptest.New(b, executor.Options{})
		request := newSearch(`{"query":"tea"}`)
		for index := range compare.MaxDomainCount {
			host := fmt.Sprintf("store%d.example", index)
			request.Domains = append(request.Domains, host)
			fixture.Handle(host+"/.well-known/nod.json", serveSlowly(http.StatusNotFound, "text/plain", ""))
			fixture.Handle(host+"/nod.json", serveSlowly(http.StatusNotFound, "text/plain", ""))
			fixture.Handle(host+"/", serveSlowly(http.StatusOK, "text/html", "<title>Leaf</title>"))
			fixture.Handle(host+"/.well-known/ucp", serveSlowly(http.StatusOK, "application/json", shoptest.FormatProfile("2026-08-25", "rest")))
			fixture.Handle(host+"/ucp/catalog/search", serveSlowly(http.StatusOK, "application/json", productsJSON))
		}
		b.StartTimer()
		failures := expect.Must(compare.Run(b.Context(), fixture.Runner, request, func(finding *compare.Finding) error { return finding.Err }))
		expect.Equal(b, errors.Join(failures...), nil)
	}
}
