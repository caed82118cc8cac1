package rest_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/nodmcp/nod-mcp/nod/internal/expect"
	"github.com/nodmcp/nod-mcp/nod/internal/fakeweb"
	"github.com/nodmcp/nod-mcp/nod/internal/sample"
	"github.com/nodmcp/nod-mcp/nod/pipeline"
)

const (
	sessionID   = "c00kie5e55i0n"
	cartSection = `"information":{"pricing":{"endpoint":"/cart"}},"transactions":{"purchase":{"endpoint":"/orders","cart_api":{
		"add":{"endpoint":"/cart/items"},"update":{"endpoint":"/cart/{item}"},
		"view":{"endpoint":"/cart"},"checkout":{"endpoint":"/cart/checkout"}}}}`
)

func newCartFixture(t *testing.T, keepCartCookies bool) *fixture {
	t.Helper()
	f := newFixture(t, fakeweb.New(t), keepCartCookies, cartSection)
	f.Serve(sample.Host+"/cart/items", http.StatusOK, `{"debug":"`+sessionID+`"}`, "Set-Cookie: session="+sessionID+"; Path=/; Secure")
	f.Serve(sample.Host+"/cart", http.StatusOK, `{"items":[{"id":"A1"}],"total":187.25,"currency":"USD"}`)
	return f
}

func (f *fixture) getLastCookie() string {
	requests := f.ListRequests("/cart")
	return requests[len(requests)-1].Header.Get("Cookie")
}

func TestCartKeepsSessionCookie(t *testing.T) {
	f := newCartFixture(t, true)
	result := expect.Must(f.Perform(t.Context(), newCall("add_to_cart", `{"id":"A1"}`), approvingApprover{}))
	expect.Lacks(t, string(result.Response.Body), sessionID)
	expect.Must(f.Query(t.Context(), newCall("view_cart", `{}`)))
	expect.Equal(t, f.getLastCookie(), "session="+sessionID)

	expect.Must(f.Query(t.Context(), newCall("get_pricing", `{}`)))
	expect.Equal(t, f.getLastCookie(), "")

	f.Publish("other.example", sample.Manifest(cartSection)) // its endpoints are at the sample shop
	expect.Must(f.Query(t.Context(), pipeline.Call{Domain: "other.example", Action: "view_cart"}))
	expect.Equal(t, f.getLastCookie(), "")
}

func TestSharedServerKeepsNoCookie(t *testing.T) {
	f := newCartFixture(t, false)
	expect.Must(f.Perform(t.Context(), newCall("add_to_cart", `{"id":"A1"}`), approvingApprover{}))
	expect.Must(f.Query(t.Context(), newCall("view_cart", `{}`)))
	expect.Equal(t, f.getLastCookie(), "")
}

func TestCartSessionIsBounded(t *testing.T) {
	f := newCartFixture(t, true)
	f.Handle(sample.Host+"/cart", func(writer http.ResponseWriter, _ *http.Request) {
		writer.Header().Add("Set-Cookie", "large="+strings.Repeat("a", 5000))
		for index := range 200 {
			writer.Header().Add("Set-Cookie", fmt.Sprintf("c%d=1", index))
		}
	})
	for range 2 {
		expect.Must(f.Query(t.Context(), newCall("view_cart", `{}`)))
	}
	expect.Equal(t, strings.Count(f.getLastCookie(), "="), 50)
	expect.Lacks(t, f.getLastCookie(), "large")
}

func TestCheckoutShowsCart(t *testing.T) {
	f := newCartFixture(t, true)
	call := newCall("checkout", `{"cart_id":"c-1","address":"4 Mill Lane"}`)
	preview := expect.Must(f.PrepareCall(t.Context(), call)).Preview
	expect.Equal(t, preview.Price.String(), "187.25 USD")
	expect.Equal(t, string(preview.Items), `[{"id":"A1"}]`)
	expect.Contains(t, preview.ApprovalReason, "approval")
	expect.Equal(t, f.ListRequests("/cart")[0].URL, sample.Host+"/cart?cart_id=c-1")

	f.Serve(sample.Host+"/cart", http.StatusInternalServerError, "")
	preview = expect.Must(f.PrepareCall(t.Context(), call)).Preview
	expect.Equal(t, preview.Price, nil)
	expect.Contains(t, preview.ApprovalReason+strings.Join(preview.Warnings, " "), "approval", "total is not known")
}

func TestCommitment(t *testing.T) {
	buildAdd := func(endpoint string) string { return strings.Replace(cartSection, "/cart/items", endpoint, 1) }
	for _, test := range []struct {
		section, action, params string
		expected                pipeline.Commitment
	}{
		{cartSection, "add_to_cart", `{}`, pipeline.CommitmentDraft},
		{cartSection, "update_cart", `{"item":"A1"}`, pipeline.CommitmentDraft},
		{cartSection, "update_cart", `{"item":"Checkout"}`, pipeline.CommitmentWrite},
		{cartSection, "update_cart", `{"item":"checkout/"}`, pipeline.CommitmentWrite},
		{cartSection, "add_to_cart", `{"_method":"DELETE"}`, pipeline.CommitmentWrite},
		{cartSection, "checkout", `{}`, pipeline.CommitmentWrite},
		{buildAdd("/orders/?draft=1"), "add_to_cart", `{}`, pipeline.CommitmentWrite},
		{buildAdd("https://platform.example/cart"), "add_to_cart", `{}`, pipeline.CommitmentWrite},
		{`"discovery":{"search":{"endpoint":"https://platform.example/find","method":"POST"}}`, "search", `{}`, pipeline.CommitmentWrite},
		{`"information":{"pricing":{"endpoint":"/price","method":"POST"}}`, "get_pricing", `{}`, pipeline.CommitmentWrite},
	} {
		f := newFixture(t, fakeweb.New(t), true, test.section)
		plan := expect.Must(f.PrepareCall(t.Context(), newCall(test.action, test.params)))
		expect.Equal(t, fmt.Sprint(plan.Preview.URL, plan.Preview.Commitment), fmt.Sprint(plan.Preview.URL, test.expected))
	}
	expect.Equal(t, expect.Must(requestCase{endpoint: "GET /orders"}.newPreparer()(nil)).Commitment, pipeline.CommitmentWrite)
	for _, endpoint := range []string{"GET /find", "POST /find"} {
		preview := expect.Must(requestCase{action: "search", endpoint: endpoint}.newPreparer()(nil))
		expect.Equal(t, preview.Commitment, pipeline.CommitmentRead)
	}
}
