package woocommerce_test

import (
	"encoding/base64"
	"encoding/json/v2"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/nodmcp/nod-mcp/nod/executor"
	"github.com/nodmcp/nod-mcp/nod/executor/shop/woocommerce"
	"github.com/nodmcp/nod-mcp/nod/internal/expect"
	"github.com/nodmcp/nod-mcp/nod/internal/shoptest"
	"github.com/nodmcp/nod-mcp/nod/model"
	"github.com/nodmcp/nod-mcp/nod/shopping"
)

const (
	api = shoptest.Host + "/wp-json/wc/store/v1/"
	// The store shows whole dollars, so its amounts are not in cents.
	dollars = `"currency_code":"USD","currency_minor_unit":0`

	productsJSON = `[{"id":7,"name":"Salt &amp; Pepper","type":"simple","is_purchasable":true,"is_in_stock":true,
		"prices":{"price":"11",` + dollars + `}},
		{"id":8,"name":"Sample","type":"simple","is_in_stock":true,"prices":{"price":"0","price_range":null,` + dollars + `}}]`
	shirtJSON = `{"id":7,"name":"Shirt","type":"variable","description":"<p>It&#8217;s <b>soft</b></p>",
		"attributes":[{"name":"Size","has_variations":true,"terms":[{"name":"X-Large","slug":"xl"},{"name":"Small","slug":"s"}]}],
		"variations":[{"id":1,"attributes":[{"name":"Size","value":"xl"}]},{"id":2,"attributes":[{"name":"Size","value":"s"}]},
			{"id":3,"attributes":[{"name":"Size","value":null}]}]}`
	emptyCartJSON = `{"items":[],"totals":{"total_items":"0","total_price":"0",` + dollars + `}}`
	cartJSON      = `{"items":[{"key":"k7","id":7,"name":"Shirt","quantity":2,"variation":[{"value":"Small"}]},{"key":"k8","id":8,"quantity":1}],
		"coupons":[{"code":"a&b"},{"code":"two"}],"errors":[{"message":"&quot;Shirt&quot; is low."}],
		"totals":{"total_items":"30","total_discount":"5","total_fees":"0","total_shipping":null,
		"total_tax":"2","total_price":"27",` + dollars + `}}`
)

func newFixture(t *testing.T, version string) *shoptest.Fixture {
	fixture := shoptest.New(t, executor.Options{})
	page := `<html><head><meta name="generator" content="WooCommerce ` + version + `"></head></html>`
	fixture.Serve(shoptest.Host+"/", http.StatusOK, page, "Content-Type: text/html")
	fixture.ServeJSON(api+"products", productsJSON, "X-WP-TotalPages: 2")
	return fixture
}

func newToken(sessionID string) string {
	return "header." + base64.RawURLEncoding.EncodeToString([]byte(`{"user_id":"`+sessionID+`"}`)) + ".signature"
}

func TestSearchUsesTheStoresScale(t *testing.T) {
	fixture := newFixture(t, "10.6.0")
	body := string(expect.Must(fixture.Query("search", `{"query":"a&b"}`)).Response.Body)
	expect.Equal(t, body, `{"products":[{"id":"7","title":"Salt & Pepper","price":"11.00 USD","variant_id":"7"},`+
		`{"id":"8","title":"Sample","unavailable":true,"variant_id":"8"}],"next_cursor":"2"}`)
	body = string(expect.Must(fixture.Query("search", `{"query":"a","min_price":10.5,"max_price":11.5,"country":"US","cursor":2}`)).Response.Body)
	expect.Lacks(t, body, "Sample", "next_cursor")
	expect.Equal(t, len(fixture.ListRequests("max_price=12&min_price=10&page=2")), 1)
	expect.Must(fixture.Query("search", `{"query":"euro","max_price":"5 EUR"}`))
	expect.Lacks(t, fixture.ListRequests("search=euro")[0].URL, "max_price")
}

func TestVariationsAreMatchedByLabel(t *testing.T) {
	fixture := newFixture(t, "10.6.0")
	fixture.ServeJSON(api+"products/7", shirtJSON)
	fixture.ServeJSON(api+"products", `[{"id":1,"variation":"Size: X-Large"},{"id":2},{"id":3,"name":"Any size"},{"id":4}]`)
	body := string(expect.Must(fixture.Query("get_product", `{"id":7,"options":{"size":"x-large"}}`)).Response.Body)
	expect.Contains(t, body, `"description":"It’s soft"`,
		`"variants":[{"id":"1","title":"Size: X-Large","available":false},{"id":"3","title":"Any size","available":false}]`)
	_, err := fixture.Query("get_product", `{"id":"../checkout"}`)
	expect.Error(t, err, "param id")
}

func TestCartIDCarriesTheSessionOfTheFirstWrite(t *testing.T) {
	fixture := newFixture(t, "10.0.0")
	fixture.ServeJSON(api+"cart", emptyCartJSON, "Cart-Token: "+newToken("t_1"), "Nonce: n1")
	fixture.ServeJSON(api+"cart/add-item", cartJSON, "Cart-Token: "+newToken("t_2"), "Set-Cookie: wp_woocommerce_session_a=t_2%7C9; path=/")
	fixture.Serve(api+"cart/apply-coupon", http.StatusBadRequest, `{"message":"Coupon &quot;old&quot; does not exist."}`)
	response := expect.Must(fixture.Perform("add_to_cart", `{"items":[{"id":7,"quantity":2},{"id":"08"}],"coupon":"OLD"}`)).Response
	expect.Equal(t, fixture.ListRequests("add-item")[0].Header.Get("Nonce"), "n1")
	expect.Contains(t, string(response.Body), `"title":"Shirt - Small"`, `/?checkout-link=true&products=7:2,8:1&coupon=a%26b"`,
		`{"label":"Discount","amount":"-5.00 USD"},{"label":"Tax","amount":"2.00 USD"},{"label":"Total","amount":"27.00 USD"}]`)
	expect.Contains(t, strings.Join(response.Warnings, " "), `Coupon "old" does not exist`, `"Shirt" is low`, `carry coupon "two"`, "no item 08")

	var cart shopping.Cart
	expect.Equal(t, json.Unmarshal(response.Body, &cart), nil)
	_, err := fixture.Query("view_cart", `{"cart_id":"`+cart.ID+`"}`)
	expect.Error(t, err, "the cart has expired") // the fixed response is that of session t_1
	header := fixture.ListRequests("v1/cart")[3].Header
	expect.Equal(t, []string{header.Get("Cart-Token"), header.Get("Cookie")}, []string{newToken("t_2"), "wp_woocommerce_session_a=t_2%7C9"})
}

func TestUpdateAddressesLinesByKey(t *testing.T) {
	fixture := newFixture(t, "10.6.0")
	for _, route := range []string{"cart", "cart/update-item", "cart/remove-item"} {
		fixture.ServeJSON(api+route, cartJSON)
	}
	expect.Must(fixture.Perform("update_cart", `{"cart_id":"`+newToken("t_1")+`","items":[{"id":7,"quantity":5},{"id":8,"quantity":0}]}`))
	expect.Equal(t, fixture.GetLastBody("update-item"), `{"key":"k7","quantity":5}`)
	expect.Equal(t, fixture.GetLastBody("remove-item"), `{"key":"k8"}`)
}

func TestPartialWriteHasAnUnknownOutcome(t *testing.T) {
	fixture := newFixture(t, "10.6.0")
	fixture.ServeJSON(api+"cart", emptyCartJSON, "Cart-Token: "+newToken("t_1"))
	fixture.ServeJSON(api+"cart/add-item", cartJSON)
	fixture.Handle(api+"cart/apply-coupon", func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(http.StatusForbidden)
		_, _ = io.WriteString(w, "blocked")
	})
	_, err := fixture.Perform("add_to_cart", `{"items":[{"id":7}],"coupon":"TEN"}`)
	expect.Error(t, err, "Unknown", "changed only in part", newToken("t_1"))
}

func TestCheckoutAtAnOldStoreNamesWhatItsLinkLacks(t *testing.T) {
	fixture := newFixture(t, "9.9.5")
	fixture.ServeJSON(api+"cart", cartJSON)
	response := expect.Must(fixture.Perform("checkout", `{"cart_id":"`+newToken("t_1")+`"}`)).Response
	expect.Contains(t, string(response.Body), `"continue_url":"https://shop.example/?add-to-cart=7&quantity=2"`)
	expect.Contains(t, strings.Join(response.Warnings, " "), "?add-to-cart=8&quantity=1", `coupon "a&b"`)
	expect.Equal(t, len(fixture.ListRequests("v1/checkout")), 0)
}

func TestPersonalDataAndForeignCartIDsAreRefused(t *testing.T) {
	fixture := newFixture(t, "10.6.0")
	_, err := fixture.Perform("checkout", `{"items":[{"id":7}],"buyer":{"email":"a@mail.example"}}`)
	expect.Error(t, err, "cannot take param buyer")
	_, err = fixture.Query("view_cart", `{"cart_id":"gid://shop/Cart/1"}`)
	expect.Error(t, err, "param cart_id")
	expect.Equal(t, len(fixture.Prompts)+len(fixture.ListRequests("v1/cart")), 0)
}

func FuzzResponse(f *testing.F) {
	for _, seed := range []string{productsJSON, shirtJSON, cartJSON} {
		f.Add([]byte(seed))
	}
	binding := model.ShopBinding{Platform: model.ProtocolWooCommerce, Transport: model.ShopTransportREST, HasCart: true, Currency: "USD"}
	f.Fuzz(func(t *testing.T, body []byte) {
		shoptest.CheckEveryAction(t, woocommerce.OpenBackend, binding, newToken("t_1"), body)
	})
}

func TestUnreachableEmptyCartHasNoID(t *testing.T) {
	fixture := newFixture(t, "10.0.0")
	fixture.ServeJSON(api+"cart", emptyCartJSON, "Cart-Token: "+newToken("t_1"))
	fixture.Serve(api+"cart/add-item", http.StatusBadRequest, `{"message":"Out of stock."}`, "Cart-Token: "+newToken("t_2"))
	response := expect.Must(fixture.Perform("add_to_cart", `{"items":[{"id":7}]}`)).Response
	expect.Lacks(t, string(response.Body), "cart_id")
	expect.Contains(t, strings.Join(response.Warnings, " "), "Out of stock.")
}

func TestPriceFilterDefaultsToTheStoresCurrency(t *testing.T) {
	fixture := newFixture(t, "10.6.0")
	response := expect.Must(fixture.Query("search", `{"query":"a","max_price":12}`)).Response
	expect.Equal(t, len(fixture.ListRequests("max_price=12&")), 1)
	expect.Lacks(t, string(response.Body), "Sample")
	expect.Equal(t, response.Warnings, nil) // removing a product with no price does not show that the store ignored the filter
}

func TestRefusalNamesABlockedAPI(t *testing.T) {
	fixture := newFixture(t, "10.6.0")
	fixture.Serve(shoptest.Host+"/", http.StatusOK, `<body class="woocommerce-no-js"><a href="mailto:a@shop.example">Email</a>`, "Content-Type: text/html")
	fixture.Serve(api+"products", http.StatusForbidden, "Forbidden")
	_, err := fixture.Query("search", `{"query":"a"}`)
	expect.Error(t, err, "Nothing was sent", "Store API is blocked")
}
