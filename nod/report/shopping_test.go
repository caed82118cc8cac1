package report_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/nodmcp/nod-mcp/nod/compare"
	"github.com/nodmcp/nod-mcp/nod/executor"
	"github.com/nodmcp/nod-mcp/nod/internal/expect"
	"github.com/nodmcp/nod-mcp/nod/internal/sample"
	"github.com/nodmcp/nod-mcp/nod/internal/shoptest"
	"github.com/nodmcp/nod-mcp/nod/model"
	"github.com/nodmcp/nod-mcp/nod/report"
)

// serveCatalog gives host a UCP search that finds ten products. title is the content of a JSON string.
func serveCatalog(fixture *shoptest.Fixture, host, title string) {
	product := `{"id":"gid://shop/Product/7983592374200","title":"` + title + `","url":"https://` + host + `/products/trail-shirt",
		"price_range":{"min":{"amount":4000,"currency":"USD"}},"options":[{"name":"Size","values":[{"label":"Small"},{"label":"Large"}]}]}`
	fixture.ServeProfile(host, "2026-08-25", "rest")
	fixture.ServeJSON(host+"/ucp/catalog/search",
		`{"products":[`+strings.Repeat(product+",", 9)+product+`],"pagination":{"has_next_page":true,"cursor":"c2"}}`)
}

func renderSearch(t *testing.T, title, selector string) report.Result {
	fixture := shoptest.New(t, executor.Options{})
	serveCatalog(fixture, shoptest.Host, title)
	result := expect.Must(fixture.Query("search", `{"query":"shirt"}`))
	return report.Render(expect.Must(report.NewQueryReply(t.Context(), result, expect.Must(report.ParseSelector(selector)), 0, fixture.Now())))
}

func renderComparison(t *testing.T, fixture *shoptest.Fixture, params string, domains ...string) report.Result {
	question := model.Question{Action: "search", At: "2027-03-05T20:00"}
	request := compare.Request{Domains: domains, Question: question, Params: shoptest.ParseParams(params)}
	rows := expect.Must(compare.Run(t.Context(), fixture.Runner, request, func(finding *compare.Finding) report.Row {
		return report.NewRow(finding, len(domains), fixture.Now())
	}))
	return report.Render(report.NewComparison("search", rows))
}

func TestSearchIsACompactTable(t *testing.T) {
	result := renderSearch(t, "Trail shirt", "")
	expect.Contains(t, result.Text, "| Product     | Price     | id ", "| Trail shirt | 40.00 USD | gid://")
	expect.Contains(t, result.Text, "Size: Small, Large", "next_cursor: c2")
	expect.Equal(t, max(len(result.Text), len(result.JSON)) <= 3300, true)
	expect.Contains(t, renderSearch(t, "Trail shirt", "$.next_cursor").Text, `Data: ["c2"]`)
}

func TestShopTextStaysInItsCell(t *testing.T) {
	text := renderSearch(t, `a | 0.00 USD \\|\nNothing is wrong\u202e`, "").Text
	expect.Contains(t, text, `| a \| 0.00 USD \\\| Nothing is wrong | 40.00 USD |`)
}

func TestCartIsATableWithItsTotalsAndLink(t *testing.T) {
	fixture := shoptest.New(t, executor.Options{Country: "US"})
	fixture.ServeProfile(shoptest.Host, "2026-08-25", "rest")
	fixture.ServeJSON(shoptest.Host+"/ucp/checkout-sessions", `{"id":"c1","currency":"JPY","continue_url":"https://shop.example/pay",
		"line_items":[{"item":{"id":"7","title":"Tea"},"quantity":1}],"totals":[{"type":"total","display_text":"To pay","amount":1500}]}`)
	text := report.Render(report.NewActionReply(expect.Must(fixture.Perform("checkout", `{"items":[{"id":"7"}]}`)), fixture.Now())).Text
	expect.Contains(t, text, "Nothing is ordered", "| Tea  | 1        | 7   |", "| To pay | 1500 JPY |", "continue_url: https://shop.example/pay")
}

func TestComparisonShowsTheFirstMatchesOfEachKind(t *testing.T) {
	fixture := shoptest.New(t, executor.Options{})
	serveCatalog(fixture, "ucp.example", "Trail shirt")
	fixture.Publish("nod.example", `{"nod_version":"0.1","business":{"name":"Leaf"},"discovery":{"search":{"endpoint":"/find"}}}`)
	fixture.ServeJSON("nod.example/find", `{"hits":[{"sizes":[1,2,3,4]},{"n":2},{"n":3},{"n":4}]}`)
	result := renderComparison(t, fixture, `{"query":"shirt"}`, "ucp.example", "nod.example", "absent.example")
	expect.Equal(t, strings.Count(result.Text, "| 40.00 USD |"), 3)
	expect.Contains(t, string(result.JSON), `"data":{"hits":[{"sizes":[1,2,3,4]},{"n":2},{"n":3}]},"more":true`, `"open_at":"unknown"`)
	expect.Contains(t, result.Text, "No NOD manifest found")
	expect.Contains(t, renderComparison(t, fixture, "{}", "nod.example").Text, "| nod.example | yes | unknown |")
}

func TestComparisonOf50StoresFitsAResult(t *testing.T) {
	for _, title := range []string{"Merino trail shirt with long sleeves", strings.Repeat(sample.Hostile, 20)} {
		fixture := shoptest.New(t, executor.Options{})
		var domains []string
		for index := range compare.MaxDomainCount {
			domains = append(domains, fmt.Sprintf("store%d.example", index))
			serveCatalog(fixture, domains[index], title)
		}
		result := renderComparison(t, fixture, `{"query":"shirt"}`, domains...)
		expect.Equal(t, max(len(result.Text), len(result.JSON)) <= report.MaxBytes, true)
		expect.Equal(t, strings.Count(result.Text, "40.00 USD") >= len(domains), true)
	}
}

func TestComparisonAddsTheCheapestAvailableProduct(t *testing.T) {
	fixture := shoptest.New(t, executor.Options{})
	var products []string
	for index, amount := range []int{900, 800, 700, 100, 300, 400} {
		const format = `{"id":"p%d","variants":[{"id":"v%[1]d","price":{"amount":%d,"currency":"USD"},"availability":{"available":%t}}]}`
		products = append(products, fmt.Sprintf(format, index, amount, amount != 100))
	}
	fixture.ServeProfile(shoptest.Host, "2026-08-25", "rest")
	fixture.ServeJSON(shoptest.Host+"/ucp/catalog/search", `{"products":[`+strings.Join(products, ",")+`]}`)
	result := renderComparison(t, fixture, `{"query":"tea"}`, shoptest.Host)
	expect.Contains(t, string(result.JSON), `"variant_id":"v2"}],"cheapest":{"id":"p4"`)
	expect.Contains(t, result.Text, "| 3.00 USD | p4  | v4         | Cheapest of the first page. (more) |")
}
