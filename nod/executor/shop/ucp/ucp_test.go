package ucp_test

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/nodmcp/nod-mcp/nod/executor"
	"github.com/nodmcp/nod-mcp/nod/executor/shop/ucp"
	"github.com/nodmcp/nod-mcp/nod/internal/expect"
	"github.com/nodmcp/nod-mcp/nod/internal/shoptest"
	"github.com/nodmcp/nod-mcp/nod/model"
)

const (
	endpoint = shoptest.Host + "/ucp"
	april    = "2026-04-08"
	august   = "2026-08-25"

	searchJSON = `{"products":[
		{"id":"p1","title":"Tea","url":"javascript:x",
		 "price_range":{"min":{"amount":900,"currency":"USD"},"max":{"amount":1500,"currency":"USD"}},
		 "variants":[{"id":"v1","seller":{"name":"Leaf","url":"https://leaf.example/"},"checkout_url":"https://leaf.example/buy"}]},
		{"id":"p2","title":"Pot","price_range":{"min":{"amount":9000,"currency":"USD"}}}],
		"pagination":{"has_next_page":true,"cursor":"c2"}}`
	cartJSON = `{"id":"c1","currency":"USD","continue_url":"https://shop.example/cart",
		"line_items":[{"id":"l1","item":{"id":"7","title":"Tea","price":900,"quantity_unit":{"unit":"LBR","scale":2,"display_text":"lb"}},
			"quantity":150,"totals":[{"type":"total","amount":1350}]}],
		"context":{"address_country":"CA","language":"fr"},"buyer":{"email":"a@mail.example"},"discounts":{"codes":["TEN"],"applied":[{}]},
		"fulfillment":{"methods":[{"id":"m1","type":"pickup","line_item_ids":["l1"],"destinations":[{"id":"d1"}],"selected_destination_id":"d1",
			"groups":[{"id":"g1","options":[{"id":"o1"}],"selected_option_id":"o1"}]}]},
		"totals":[{"type":"total","amount":1350}],
		"messages":[{"type":"warning","content":"Has caffeine.","path":"$.line_items[0]","presentation":"disclosure",
			"image_url":"https://shop.example/label.png"}]}`
	orderJSON = `{"id":"o1","currency":"JPY","totals":[{"type":"total","display_text":"Sum","amount":1500}],
		"line_items":[{"item":{"id":"7","title":"Tea"},"quantity":{"total":2,"fulfilled":1},"status":"partial"},{"quantity":3}],
		"fulfillment":{"events":[{"type":"shipped","tracking_number":"T1"}]},"adjustments":[{"type":"refund","totals":[{"amount":-500}]}]}`
)

func newFixture(t testing.TB, revision, transport string) *shoptest.Fixture {
	fixture := shoptest.New(t, executor.Options{Country: "US"})
	fixture.ServeProfile(shoptest.Host, revision, transport)
	return fixture
}

// serveTools answers each tool with a fixed member of a JSON-RPC response, such as `"result":{...}`.
func serveTools(fixture *shoptest.Fixture, members map[string]string) {
	fixture.Handle(endpoint, func(w http.ResponseWriter, r *http.Request) {
		var request struct {
			ID     jsontext.Value `json:"id"`
			Params struct {
				Name string `json:"name"`
			} `json:"params"`
		}
		_ = json.UnmarshalRead(r.Body, &request)
		w.Header().Set("Content-Type", "application/json")
		_, _ = fmt.Fprintf(w, `{"jsonrpc":"2.0","id":%s,%s}`, request.ID, members[request.Params.Name])
	})
}

// formatResult sets isError, as Shopify does on a usable checkout.
func formatResult(structuredContent string) string {
	return `"result":{"isError":true,"structuredContent":` + structuredContent + `}`
}

func TestSearchOverMCPIsOneRequest(t *testing.T) {
	fixture := newFixture(t, august, "mcp")
	serveTools(fixture, map[string]string{"search_catalog": fmt.Sprintf(`"result":{"content":[{"type":"text","text":%q}]}`, searchJSON)})
	response := expect.Must(fixture.Query("search", `{"query":"tea","min_price":0.001,"max_price":19.999,"cursor":"c1"}`)).Response
	expect.Equal(t, string(response.Body), `{"products":[{"id":"p1","title":"Tea","price":"9.00 USD","price_max":"15.00 USD","variant_id":"v1",`+
		`"seller":"leaf.example","checkout_url":"https://leaf.example/buy"}],"next_cursor":"c2"}`)
	expect.Contains(t, response.Warnings[0], "did not apply the price filter", "1 of its 2")
	expect.Equal(t, len(fixture.ListRequests(endpoint)), 1)
	expect.Contains(t, fixture.GetLastBody(endpoint), `"filters":{"price":{"min":1,"max":1999}}`, `"cursor":"c1"`,
		`"context":{"address_country":"US","currency":"USD"}`, "agent-profiles/2026-08-25/")
}

func TestUpdateResendsTheCartWithoutResponseOnlyFields(t *testing.T) {
	for revision, idMember := range map[string]string{april: `"id":"c/1?key=k",`, august: ""} {
		fixture := newFixture(t, revision, "mcp")
		serveTools(fixture, map[string]string{"get_cart": formatResult(cartJSON), "update_cart": formatResult(cartJSON)})
		response := expect.Must(fixture.Perform("add_to_cart", `{"cart_id":"c/1?key=k","items":[{"id":"8"}],"coupon":"NEW"}`)).Response
		expect.Contains(t, fixture.GetLastBody(endpoint), `"idempotency-key":"`, `"cart":{`+idMember+
			`"line_items":[{"id":"l1","item":{"id":"7"},"quantity":150},{"item":{"id":"8"},"quantity":1}],"discounts":{"codes":["TEN","NEW"]},`+
			`"context":{"address_country":"US","language":"fr"},"buyer":{"email":"a@mail.example"},"fulfillment":{"methods":[{"id":"m1",`+
			`"type":"pickup","line_item_ids":["l1"],"selected_destination_id":"d1","groups":[{"id":"g1","selected_option_id":"o1"}]}]}}`)
		expect.Contains(t, string(response.Body), `"measure":"1.50 lb"`)
		expect.Contains(t, strings.Join(response.Warnings, " "), `must see about "Tea": Has caffeine. https://shop.example/label.png`)
	}
}

func TestRESTWriteHasTheProtocolsHeaders(t *testing.T) {
	fixture := shoptest.New(t, executor.Options{Country: "US", UCPProfileURL: "https://me.example/agent.json"})
	fixture.ServeProfile(shoptest.Host, august, "rest")
	fixture.ServeJSON(endpoint+"/carts", cartJSON)
	expect.Must(fixture.Perform("add_to_cart", `{"items":[{"id":"7"}]}`))
	header := fixture.ListRequests("/carts")[0].Header
	expect.Equal(t, header.Get("UCP-Agent"), `profile="https://me.example/agent.json"`)
	expect.Equal(t, []int{len(header.Get("Request-Id")), len(header.Get("Idempotency-Key"))}, []int{36, 36})
}

func TestCheckoutFallsBackToTheCartsLink(t *testing.T) {
	for name, answer := range map[string]string{
		"refused":   `"error":{"code":-32000,"message":"Unauthorized"}`,
		"no link":   formatResult(strings.Replace(cartJSON, "https://shop.example/cart", "http://shop.example/pay", 1)),
		"cancelled": formatResult(strings.Replace(cartJSON, `/cart"`, `/pay","status":"canceled"`, 1)),
	} {
		t.Run(name, func(t *testing.T) {
			fixture := newFixture(t, august, "mcp")
			serveTools(fixture, map[string]string{"create_checkout": answer, "create_cart": formatResult(cartJSON)})
			response := expect.Must(fixture.Perform("checkout", `{"items":[{"id":"7"}],"buyer":{"email":"b@mail.example"}}`)).Response
			expect.Contains(t, string(response.Body), `"continue_url":"https://shop.example/cart"`)
			expect.Contains(t, strings.Join(response.Warnings, " "), "the cart's link", "may lack the buyer")
			expect.Lacks(t, fixture.GetLastBody(endpoint), "b@mail.example")
		})
	}
}

func TestWriteOutcomeFollowsTheResponse(t *testing.T) {
	for answer, expected := range map[string][]string{
		formatResult(`{"ucp":{"status":"error"},"id":"c1","messages":[{"content":"Closed."}]}`): {"Rejected", "Closed."},
		`"result":{"isError":true,"content":[{"type":"text","text":"Bad arguments"}]}`:          {"Rejected", "Bad arguments"},
		`"error":{"code":-32001,"message":"Bad profile","data":{"code":"invalid_profile_url"}}`: {"Rejected", "invalid_profile_url"},
		`"error":{"code":-32000,"message":"Slow down","data":{"retry_after":30}}`:               {"Rejected", "30"},
		`"error":{"code":-32603,"message":"Internal error"}`:                                    {"Unknown", "Internal error"},
		`"result":{"structuredContent":{"ok":true}}`:                                            {"Unknown", "not a result of"},
		formatResult(`{"id":"c1","line_items":7}`):                                              {"Unknown", "cannot be read"},
	} {
		fixture := newFixture(t, august, "mcp")
		serveTools(fixture, map[string]string{"create_cart": answer})
		_, err := fixture.Perform("add_to_cart", `{"items":[{"id":"7"}]}`)
		expect.Error(t, err, expected...)
	}
}

func TestSearchRefusesAResponseThatIsNoResult(t *testing.T) {
	for body, expected := range map[string]string{
		"<!doctype html><html><body>Wait</body></html>":           "web page",
		`{"products":[` + strings.Repeat("{},", 200_001) + `{}]}`: "more than 200000 JSON values",
	} {
		fixture := newFixture(t, august, "rest")
		fixture.Serve(endpoint+"/catalog/search", http.StatusOK, body)
		_, err := fixture.Query("search", `{"query":"tea"}`)
		expect.Error(t, err, expected)
	}
}

func TestOrderIsReadWithTheCredential(t *testing.T) {
	fixture := newFixture(t, april, "rest")
	fixture.ServeJSON(endpoint+"/orders/o1", orderJSON)
	body := string(expect.Must(fixture.Query("check_status", `{"order_id":"o1"}`)).Response.Body)
	expect.Contains(t, body, `"quantity":2,"status":"partial"`, `"quantity":3`,
		`{"label":"Sum","amount":"1500 JPY"}`, `"tracking_number":"T1"`, `"-500 JPY"`)
	expect.Contains(t, fixture.ListRequests("/orders")[0].Header.Get("Authorization"), "Bearer ")
}

// BenchmarkWarmSearch includes the shop's side of loopback. Like Shopify, the shop sends its result both as text and as structuredContent.
func BenchmarkWarmSearch(b *testing.B) {
	const (
		description = `"description":{"html":"<p>A plain shirt in soft cotton and linen, with a round neck. It keeps its shape.</p>"}`
		price       = `{"amount":4000,"currency":"USD"}`
		variant     = `{"id":"gid://shop/ProductVariant/4369693320010","title":"Small / Green",` + description + `,"price":` + price + `,
			"media":[{"type":"image","url":"https://cdn.example/s/files/1/0688/1755/products/shirt.jpg?v=1675463247"}],
			"availability":{"available":true},"options":[{"name":"Size","label":"Small"},{"name":"Color","label":"Green"}],
			"checkout_url":"https://shop.example/cart/4369693320010:1"}`
	)
	product := `{"id":"gid://shop/Product/7983592374200","title":"Shirt",` + description + `,"price_range":{"min":` + price +
		`},"variants":[` + strings.Repeat(variant+",", 9) + variant + `]}`
	result := `{"products":[` + strings.Repeat(product+",", 9) + product + `]}`
	fixture := newFixture(b, august, "mcp")
	serveTools(fixture, map[string]string{
		"search_catalog": fmt.Sprintf(`"result":{"content":[{"type":"text","text":%q}],"structuredContent":%s}`, result, result),
	})
	b.ReportAllocs()
	for b.Loop() {
		expect.Must(fixture.Query("search", `{"query":"shirt"}`))
	}
}

func FuzzResponse(f *testing.F) {
	for _, seed := range []string{searchJSON, cartJSON, orderJSON, `{"product":{"id":"7","description":{"html":"<p>a"},"variants":[{}]}}`} {
		f.Add([]byte(seed))
	}
	binding := model.ShopBinding{Platform: model.ProtocolUCP, Transport: model.ShopTransportREST, Revision: august, HasCart: true}
	openBackend := ucp.NewBackendOpener("")
	f.Fuzz(func(t *testing.T, body []byte) { shoptest.CheckEveryAction(t, openBackend, binding, "c1", body) })
}

func TestSelectionIsResentInTheShopsLetterCase(t *testing.T) {
	fixture := newFixture(t, august, "rest")
	fixture.ServeJSON(endpoint+"/catalog/product", `{"product":{"id":"p1","options":[{"name":"Size","values":[{"label":"Large"}]}]}}`)
	expect.Must(fixture.Query("get_product", `{"id":"p1","options":{"Size":"Large"}}`))
	expect.Equal(t, len(fixture.ListRequests("/catalog/product")), 1)
	expect.Must(fixture.Query("get_product", `{"id":"p1","options":{"size":"large","Fit":"Slim"}}`))
	expect.Contains(t, fixture.GetLastBody("/catalog/product"), `"selected":[{"name":"Size","label":"Large"}]`)
}

func TestRefusedWriteNamesItsNewItems(t *testing.T) {
	fixture := newFixture(t, august, "rest")
	for _, route := range []string{"/carts", "/checkout-sessions"} {
		fixture.Serve(endpoint+route, http.StatusBadRequest, `{"content":"Invalid input."}`)
	}
	for _, action := range []string{"add_to_cart", "checkout"} {
		_, err := fixture.Perform(action, `{"items":[{"id":"p1"},{"id":"v2"}]}`)
		expect.Error(t, err, "Rejected", "variant's ID", "p1, v2", "Invalid input.")
	}
}
