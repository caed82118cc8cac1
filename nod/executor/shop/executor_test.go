package shop_test

import (
	"fmt"
	"net/http"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/nodmcp/nod-mcp/nod/demo"
	"github.com/nodmcp/nod-mcp/nod/executor"
	"github.com/nodmcp/nod-mcp/nod/internal/expect"
	"github.com/nodmcp/nod-mcp/nod/internal/shoptest"
	"github.com/nodmcp/nod-mcp/nod/pipeline"
	"github.com/nodmcp/nod-mcp/nod/shopping"
)

// newDemoFixture serves the demo's UCP shop at shoptest.Host.
func newDemoFixture(t *testing.T, country shopping.Country) *shoptest.Fixture {
	fixture := shoptest.New(t, executor.Options{Country: country})
	fixture.ServeProfile(shoptest.Host, "2026-08-25", "rest")
	businesses := demo.New("", time.Now)
	for _, route := range []string{
		"catalog/search", "catalog/product", "carts", "carts/CART-1001", "carts/CART-9", "checkout-sessions", "checkout-sessions/CHECKOUT-1001",
	} {
		fixture.Handle(shoptest.Host+"/ucp/"+route, func(w http.ResponseWriter, r *http.Request) {
			r.URL.Path = "/" + demo.UCPShop + "/api" + r.URL.Path
			businesses.ServeHTTP(w, r)
		})
	}
	return fixture
}

func TestInvalidParamsAreNamedAndNothingIsSent(t *testing.T) {
	fixture := newDemoFixture(t, "")
	for _, test := range []struct{ action, params, expected string }{
		{action: "search", params: `{"query":" "}`, expected: "param query is missing"},
		{action: "search", params: `{"query":"a","color":"red"}`, expected: `no param "color"`},
		{action: "search", params: `{"query":["a"]}`, expected: `param query: ["a"] is not a string`},
		{action: "search", params: `{"query":"a","max_price":9}`, expected: "give currency or country"},
		{action: "search", params: `{"query":"a","max_price":"$9","country":"US"}`, expected: `max_price is "$9"`},
		{action: "search", params: `{"query":"a","min_price":-1,"country":"US"}`, expected: `min_price is "-1"`},
		{action: "search", params: `{"query":"a","min_price":9,"max_price":8,"country":"US"}`, expected: "above max_price"},
		{action: "search", params: `{"query":"a","max_price":"9 EUR","currency":"USD"}`, expected: "use one currency"},
		{action: "search", params: `{"query":"a","country":"UK"}`, expected: `param country: "UK"`},
		{action: "search", params: `{"query":"a","currency":"dollars"}`, expected: `param currency: "dollars"`},
		{action: "get_product", params: `{"id":"a","options":"M"}`, expected: "param options"},
		{action: "view_cart", params: `{"cart_id":".."}`, expected: "param cart_id"},
		{action: "add_to_cart", params: `{"items":[{"id":"a"}]}`, expected: "NOD_COUNTRY"},
		{action: "add_to_cart", params: `{"items":[]}`, expected: "param items: [] is not a list"},
		{action: "add_to_cart", params: `{"items":[{"id":"a","quantity":0}]}`, expected: `quantity "0"`},
		{action: "add_to_cart", params: `{"items":[{"id":"a","quantity":1.5}]}`, expected: `quantity "1.5"`},
		{action: "add_to_cart", params: `{"items":[{"sku":"a"}]}`, expected: `no field "sku"`},
		{action: "add_to_cart", params: `{"buyer":{"email":"a@mail.example"}}`, expected: `no param "buyer"`},
		{action: "update_cart", params: `{"items":[{"id":"a"}]}`, expected: `quantity ""`},
		{action: "update_cart", params: `{"items":[{"id":"a","quantity":1},{"id":"a","quantity":2}]}`, expected: "two quantities"},
		{action: "checkout", params: `{"country":"US"}`, expected: "exactly one of"},
		{action: "checkout", params: `{"buyer":{"consent":"yes"}}`, expected: `no field "consent"`},
		{action: "checkout", params: `{"payment":{}}`, expected: `no param "payment"`},
	} {
		call := fixture.Perform
		if test.action == "search" || test.action == "get_product" || test.action == "view_cart" {
			call = fixture.Query
		}
		_, err := call(test.action, test.params)
		expect.Error(t, err, test.expected)
	}
	expect.Equal(t, len(fixture.ListRequests("/ucp/")), 0)
}

func TestInputSchemaHasTheVerdictsParams(t *testing.T) {
	fixture := newDemoFixture(t, "US")
	schema, plan, err := fixture.Runner.DescribeInput(t.Context(), shoptest.Host, "add_to_cart", false)
	expect.Equal(t, err, nil)
	expect.Contains(t, string(schema.Schema), `"required":["items"]`)
	for _, parameter := range plan.Verdict.Offer.Parameters {
		expect.Contains(t, string(schema.Schema), fmt.Sprintf(`%q:{"type":%q`, parameter.Name, parameter.Type))
	}
}

func TestFlowFromSearchToPaymentLink(t *testing.T) {
	fixture := newDemoFixture(t, "US")
	getBody := func(result *pipeline.Result, err error) string { return string(expect.Must(result, err).Response.Body) }
	products := getBody(fixture.Query("search", `{"query":"trail shoes","max_price":"120 USD","cursor":null}`))
	expect.Contains(t, products, `"98.00 USD"`, `"119.00 USD"`)
	expect.Lacks(t, products, "Summit", "variants")
	variants := getBody(fixture.Query("get_product", `{"id":"ridge","options":"{\"size\":9}"}`))
	expect.Contains(t, variants, `"variants":[{"id":"ridge-9","title":"Ridge trail shoe, size 9","price":"98.00 USD","available":true}]`)

	expect.Must(fixture.Perform("add_to_cart", `{"items":[{"id":"ridge-9"},{"id":"flask-1"}],"coupon":"trail10"}`))
	expect.Must(fixture.Perform("add_to_cart", `{"cart_id":"CART-1001","items":[{"id":"ridge-9"}],"coupon":"TRAIL10"}`))
	cart := getBody(fixture.Perform("update_cart", `{"cart_id":"CART-1001","items":[{"id":"flask-1","quantity":0}]}`))
	expect.Contains(t, cart, `"quantity":2`, `"coupons":["trail10"]`, `"-19.60 USD"`)
	expect.Lacks(t, cart, "flask")
	expect.Equal(t, len(fixture.Prompts), 0)

	checkout := expect.Must(fixture.Perform("checkout", `{"cart_id":"CART-1001","address":{"postal_code":80302}}`)).Response
	expect.Contains(t, checkout.Notice+string(checkout.Body), "Nothing is ordered until the user pays", "/pay/CHECKOUT-1001")
	expect.Equal(t, checkout.Warnings, nil)
	receipts := string(expect.Must(os.ReadFile(fixture.ReceiptsPath)))
	expect.Contains(t, receipts, `"action":"start_checkout"`, "Nothing is ordered", "Ridge trail shoe")
	expect.Lacks(t, receipts, "CHECKOUT-1001", "CART-1001")
	expect.Equal(t, len(fixture.Prompts), 1)
	expect.Equal(t, fixture.Prompts[0].Preview.Price.String(), "176.40 USD")
	expect.Contains(t, fixture.GetLastBody("CHECKOUT-1001"), `{"address_country":"US","postal_code":"80302"}`)
}

func TestWarningsNameWhatTheShopDidNotDo(t *testing.T) {
	fixture := newDemoFixture(t, "US")
	response := expect.Must(fixture.Perform("add_to_cart", `{"items":[{"id":"ridge-11"}],"coupon":"OLD"}`)).Response
	expect.Contains(t, response.Notice, "changed no quantity")
	expect.Contains(t, strings.Join(response.Warnings, " "), "dropped item ridge-11", `no discount for coupon "OLD"`, "is not available")
	response = expect.Must(fixture.Perform("update_cart", `{"cart_id":"CART-1001","items":[{"id":"socks-1","quantity":0}]}`)).Response
	expect.Contains(t, response.Warnings[0], "socks-1 was not in the cart")
	response = expect.Must(fixture.Query("get_product", `{"id":"ridge","options":{"Size":"13","Width":"EE"}}`)).Response
	expect.Contains(t, strings.Join(response.Warnings, " "), `no label "13"; it has 8, 9, 10, 11`, `no option "Width"`, "No variant has")
	response = expect.Must(fixture.Query("search", `{"query":"socks","max_price":90,"currency":"eur"}`)).Response
	expect.Contains(t, response.Warnings[0], "prices in USD", "EUR", "could not be applied")
}

func TestUnusableCartsAndCheckoutsFail(t *testing.T) {
	fixture := newDemoFixture(t, "US")
	_, err := fixture.Perform("checkout", `{"items":[{"id":"ridge-11"}]}`)
	expect.Error(t, err, "Rejected", "none of the items", "ridge-11")
	_, err = fixture.Perform("add_to_cart", `{"cart_id":"CART-9","items":[{"id":"flask-1"}]}`)
	expect.Error(t, err, "Nothing was sent", `there is no cart "CART-9"`)
}

func TestConcurrentAdditionsToOneCartAreAllKept(t *testing.T) {
	fixture := newDemoFixture(t, "US")
	expect.Must(fixture.Perform("add_to_cart", `{"items":[{"id":"flask-1"}]}`))
	variantIDs := []string{"ridge-8", "ridge-9", "scree-8", "scree-9", "socks-1"}
	var group sync.WaitGroup
	for _, id := range variantIDs {
		group.Go(func() {
			if _, err := fixture.Perform("add_to_cart", `{"cart_id":"CART-1001","items":[{"id":"`+id+`"}]}`); err != nil {
				t.Error(err)
			}
		})
	}
	group.Wait()
	expect.Contains(t, string(expect.Must(fixture.Query("view_cart", `{"cart_id":"CART-1001"}`)).Response.Body), variantIDs...)
}
