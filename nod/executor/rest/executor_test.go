package rest_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/nodmcp/nod-mcp/nod/internal/expect"
	"github.com/nodmcp/nod-mcp/nod/internal/fakeweb"
	"github.com/nodmcp/nod-mcp/nod/internal/sample"
)

const searchSection = `"discovery":{"openapi":"/openapi","search":{"endpoint":"/find"}}`

func TestSendsWhatThePreviewShows(t *testing.T) {
	f := newFixture(t, fakeweb.New(t), true, searchSection, sample.Purchase)
	members := `"parameters":[{"name":"X-Branch","in":"header"}],` + buildBody(formType, `{"schema":{"required":["sku"]}}`)
	f.Serve(documentRoute, http.StatusOK, newDocumentedCase("POST /orders", members).document)
	f.Serve(sample.Host+"/orders", http.StatusCreated, `{}`)
	expect.Must(f.Perform(t.Context(), newCall("place_order", `{"sku":"A 1","X-Branch":"north"}`), approvingApprover{}))
	request := f.ListRequests("/orders")[0]
	expect.Equal(t, request.Header.Get("Content-Type"), formType)
	expect.Equal(t, request.Header.Get("X-Branch"), "north")
	expect.Equal(t, request.Body, "sku=A+1")

	input, _, err := f.DescribeInput(t.Context(), sample.Host, "place_order", false)
	expect.Equal(t, err, nil)
	expect.Contains(t, string(input.Schema), "X-Branch", `"required":["sku"]`)
	expect.Equal(t, len(f.ListRequests(documentRoute)), 1)
}

func TestSlowDocumentBlocksNothing(t *testing.T) {
	fakeweb.RunInBubble(t, func(t *testing.T, web *fakeweb.Web) {
		f := newFixture(t, web, true, searchSection, sample.Purchase)
		f.ServeAfter(time.Hour, documentRoute, http.StatusOK, "")
		f.Serve(sample.Host+"/find", http.StatusOK, `{}`)
		start := time.Now()
		for range 3 {
			expect.Must(f.Query(t.Context(), newCall("search", `{"q":"tea"}`)))
		}
		plan := expect.Must(f.PrepareCall(t.Context(), newCall("place_order", `{"sku":"A1"}`)))
		expect.Contains(t, strings.Join(plan.Preview.Warnings, " "), "manifest alone", "no answer within 3s")
		expect.Equal(t, time.Since(start), 3*time.Second)
		expect.Equal(t, len(f.ListRequests(documentRoute)), 1)

		time.Sleep(5 * time.Minute)
		expect.Must(f.Query(t.Context(), newCall("search", `{"q":"tea"}`)))
		expect.Equal(t, len(f.ListRequests(documentRoute)), 2)
	})
}

func TestDocumentIsRequestedOnlyWhenNeededAndAllowed(t *testing.T) {
	const restriction = `"authorization_levels":{"get_docs":{"level":"requires_human_confirmation"}}`
	for params, sections := range map[string][]string{`{}`: {searchSection}, `{"q":"tea"}`: {searchSection, restriction}} {
		f := newFixture(t, fakeweb.New(t), true, sections...)
		f.Serve(sample.Host+"/find", http.StatusOK, `{}`)
		expect.Must(f.Query(t.Context(), newCall("search", params)))
		expect.Equal(t, len(f.ListRequests(documentRoute)), 0)
	}
}

func TestNextPage(t *testing.T) {
	const feed, cursor = `"url":"/feed"`, `"url":"/feed","pagination":{"type":"cursor","page_size":2}`
	for _, test := range []struct{ catalog, params, link, body, expected string }{
		{feed, `{"q":"a"}`, `</feed?q=a&cursor=z%2B9>; rel=next`, `[]`, `{"cursor":"z+9"}`},
		{`"url":"/feed?p={page}"`, `{"page":1}`, `<?p=2>; rel=next`, `[]`, `{"page":"2"}`},
		{`"url":"/{name}"`, `{"name":"feed"}`, `</feed2>; rel=next`, `[]`, `{"name":"feed2"}`},
		{feed, `{}`, `<https://cdn.example/2>; rel=next`, `[]`, "at https://cdn.example/2"},
		{feed, `{}`, "", `{"next_cursor":"z9"}`, ""},
		{cursor, `{}`, "", `{"items":[1],"meta":{"nextPageToken":"z9"}}`, `{"pageToken":"z9"}`},
		{cursor, `{}`, "", `{"items":[1],"next":"/feed?after=z9"}`, `{"after":"z9"}`},
		{cursor, `{}`, "", `{"items":[1,2]}`, "cursor"},
		{cursor, `{}`, "", `{"items":[1,2],"next_cursor":null}`, ""},
		{cursor, `{}`, "", `{"items":[1,2],"has_more":false}`, ""},
		{cursor, `{}`, "", `{"items":[1]}`, ""},
		{cursor, `{}`, `</feed>; rel=prev`, `{"items":[1,2]}`, ""},
		{`"url":"/feed","pagination":{"type":"page","page_size":2}`, `{"page":3}`, "", `[1,2]`, `{"page":"4"}`},
		{`"url":"/feed","pagination":{"type":"offset","page_size":2}`, `{}`, "", `[1,2]`, `{"offset":"2"}`},
	} {
		f := newFixture(t, fakeweb.New(t), true, `"discovery":{"catalog":{`+test.catalog+`}}`)
		f.Serve(sample.Host+"/feed", http.StatusOK, test.body, "Link: "+test.link)
		nextPage := expect.Must(f.Query(t.Context(), newCall("view_catalog", test.params))).Response.NextPage
		expect.Contains(t, nextPage, test.expected)
		expect.Equal(t, nextPage == "", test.expected == "")
	}
}
