package shoptest

import (
	"bytes"
	"encoding/json/jsontext"
	"io"
	"net/http"
	"testing"

	"github.com/nodmcp/nod-mcp/nod/executor/shop"
	"github.com/nodmcp/nod-mcp/nod/model"
	"github.com/nodmcp/nod-mcp/nod/pipeline"
	"github.com/nodmcp/nod-mcp/nod/shopping"
)

// A fixedTransport answers every request with one JSON body, and opens no connection.
type fixedTransport []byte

func (body fixedTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	header := http.Header{"Content-Type": {"application/json"}}
	return &http.Response{StatusCode: http.StatusOK, Header: header, Body: io.NopCloser(bytes.NewReader(body)), Request: request}, nil
}

// CheckEveryAction runs each shopping action at a store that always answers with body.
// It fails unless each one ends in an error or in valid JSON. cartID must be valid on the platform.
func CheckEveryAction(t *testing.T, openBackend shop.BackendOpener, binding model.ShopBinding, cartID string, body []byte) {
	client := &http.Client{Transport: fixedTransport(body)}
	executor := shop.NewExecutor(shop.Options{OpenBackend: openBackend, Country: "US"})
	for action, params := range map[string]string{
		shopping.ActionSearch:      `{"query":"tea","min_price":1,"max_price":50}`,
		shopping.ActionGetProduct:  `{"id":"7","options":{"Size":"M"}}`,
		shopping.ActionAddToCart:   `{"items":[{"id":"7"}],"coupon":"TEN"}`,
		shopping.ActionUpdateCart:  `{"cart_id":"` + cartID + `","items":[{"id":"7","quantity":0}]}`,
		shopping.ActionViewCart:    `{"cart_id":"` + cartID + `"}`,
		shopping.ActionCheckout:    `{"cart_id":"` + cartID + `"}`,
		shopping.ActionCheckStatus: `{"order_id":"7"}`,
	} {
		offer := shopping.NewOffer(action, "", "https://"+Host+"/api", binding)
		target := &pipeline.Target{Manifest: &model.Manifest{}, Offer: &offer, HTTP: client}
		request, err := executor.PrepareRequest(t.Context(), target, ParseParams(params))
		if err != nil {
			continue
		}
		response, err := request.SendRequest(t.Context(), client)
		isSuccess := err == nil && response.Failure == "" && response.BodyError == nil
		if isSuccess && !jsontext.Value(response.Body).IsValid() {
			t.Fatalf("%s returned invalid JSON: %s", action, response.Body)
		}
	}
}
