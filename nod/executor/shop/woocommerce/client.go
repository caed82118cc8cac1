// Package woocommerce is the shop.Backend of WooCommerce's Store API. It never requests the API's checkout route,
// where a POST places an order and a GET creates a draft order.
package woocommerce

import (
	"context"
	"encoding/json/jsontext"
	"errors"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"github.com/nodmcp/nod-mcp/nod/executor/shop"
	"github.com/nodmcp/nod-mcp/nod/internal/format/htmlpage"
	storeapi "github.com/nodmcp/nod-mcp/nod/internal/format/woocommerce"
	"github.com/nodmcp/nod-mcp/nod/model"
	"github.com/nodmcp/nod-mcp/nod/pipeline"
	"github.com/nodmcp/nod-mcp/nod/shopping"
)

type backend struct {
	apiURL  string
	binding model.ShopBinding
}

// OpenBackend is the shop.BackendOpener of WooCommerce stores.
func OpenBackend(target *pipeline.Target, binding model.ShopBinding) shop.Backend {
	return &backend{apiURL: target.Offer.URL, binding: binding}
}

func (b *backend) buildURL(route string, query url.Values) string {
	return storeapi.BuildRouteURL(b.apiURL, route, query)
}

// getJSON decodes the response to a GET request into result, and returns the number of pages that the result is one of.
func getJSON(ctx context.Context, client *http.Client, address string, result any) (pageCount int, err error) {
	response, err := shop.SendJSON(ctx, client, http.MethodGet, address, http.Header{}, nil)
	if err != nil {
		return 0, err
	}
	pageCount, _ = strconv.Atoi(response.Header.Get("X-WP-TotalPages")) // 0 without the header
	return pageCount, decodeResponse(ctx, response, result)
}

// decodeResponse decodes a 2xx response into result, and returns any other as an error with the store's message.
func decodeResponse(ctx context.Context, response *pipeline.Response, result any) error {
	if response.Status/100 == 2 {
		return shop.DecodeBody(ctx, response, result)
	}
	var failure storeError
	if shop.DecodeBody(ctx, response, &failure) != nil || failure.Message == "" {
		return shop.NewUnreadableError(response, errors.New("it is not an error of the Store API"))
	}
	refusal := shop.NewRefusalError(response, htmlpage.ConvertFragment(failure.Message))
	// The Store API's rate limiter has its own header, and some versions answer 400.
	if delay := response.Header.Get("RateLimit-Retry-After"); delay != "" {
		refusal.Response.Status = http.StatusTooManyRequests
		refusal.Response.Header = http.Header{"Retry-After": {delay}}
	}
	return refusal
}

type storeError struct {
	Message string `json:"message"` // HTML
}

// A denomination says what the amounts beside it count. Scale is the store's display setting, not that of ISO 4217.
type denomination struct {
	Currency string `json:"currency_code"`
	Scale    int    `json:"currency_minor_unit"`
}

// An amount is an integer in a string, or "" or null if there is none.
type amount struct {
	units   int64
	isKnown bool
}

// UnmarshalJSONFrom implements json.UnmarshalerFrom.
func (a *amount) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	value, err := decoder.ReadValue()
	units, parseErr := strconv.ParseInt(strings.Trim(string(value), `"`), 10, 64)
	*a = amount{units: units, isKnown: parseErr == nil}
	return err
}

func (d denomination) toMoney(value amount) shopping.Money {
	if !value.isKnown {
		return shopping.Money{}
	}
	return shopping.NewMoney(value.units, d.Scale, d.Currency)
}
