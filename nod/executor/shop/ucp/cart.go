package ucp

import (
	"cmp"
	"context"
	"encoding/json/jsontext"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/nodmcp/nod-mcp/nod/executor/shop"
	"github.com/nodmcp/nod-mcp/nod/shopping"
)

// bodyIDRevision is the revision in which a cart's update repeats the cart's ID in its body.
const bodyIDRevision = "2026-04-08"

// A cartRequest is the payload of a write to a cart or a checkout. An update replaces all that the shop holds.
type cartRequest struct {
	ID        string        `json:"id,omitempty"`
	CartID    string        `json:"cart_id,omitempty"`
	LineItems []lineRequest `json:"line_items"`
	Discounts struct {
		Codes []string `json:"codes,omitempty"`
	} `json:"discounts,omitzero"`
	cartState
}

// A cartState is the part of a cart that an update sends back. It has no response-only field.
type cartState struct {
	Context     map[string]jsontext.Value `json:"context,omitempty"`
	Buyer       map[string]jsontext.Value `json:"buyer,omitempty"`
	Attribution jsontext.Value            `json:"attribution,omitempty"`
	Fulfillment fulfillment               `json:"fulfillment,omitzero"`
}

type lineRequest struct {
	ID   string `json:"id,omitempty"`
	Item struct {
		ID string `json:"id"`
	} `json:"item"`
	Quantity int `json:"quantity"`
}

// A cartResponse is a cart or a checkout.
type cartResponse struct {
	envelope
	cartState
	ID        string `json:"id"`
	Status    string `json:"status"` // only of a checkout
	Currency  string `json:"currency"`
	LineItems []struct {
		ID       string  `json:"id"`
		Item     item    `json:"item"`
		Quantity int     `json:"quantity"`
		Totals   []total `json:"totals"`
	} `json:"line_items"`
	Discounts struct {
		Codes   []string   `json:"codes"`
		Applied []struct{} `json:"applied"`
	} `json:"discounts"`
	Totals      []total `json:"totals"`
	ContinueURL string  `json:"continue_url"`
}

type item struct {
	ID           string       `json:"id"`
	Title        string       `json:"title"`
	QuantityUnit quantityUnit `json:"quantity_unit"`
}

type total struct {
	Type        string `json:"type"`
	DisplayText string `json:"display_text"`
	Amount      *int64 `json:"amount"`
}

func (t total) toMoney(currency string) shopping.Money {
	return price{Amount: t.Amount, Currency: currency}.toMoney()
}

func (r *cartResponse) isPresent() bool { return r.ID != "" }

func (r *cartResponse) toCart() *shopping.Cart {
	cart := &shopping.Cart{
		ID: r.ID, Coupons: r.Discounts.Codes, Totals: convertTotals(r.Totals, r.Currency), AmountDue: findTotal(r.Totals, r.Currency),
		ContinueURL: keepHTTPS(r.ContinueURL),
	}
	hasDiscountTotal := slices.ContainsFunc(r.Totals, func(entry total) bool { return strings.HasSuffix(entry.Type, "discount") })
	cart.HasDiscount = hasDiscountTotal || len(r.Discounts.Applied) > 0
	var titles []string
	for _, line := range r.LineItems {
		titles = append(titles, line.Item.Title)
		cart.Lines = append(cart.Lines, line.Item.toLine(line.ID, line.Quantity, findTotal(line.Totals, r.Currency)))
	}
	cart.Warnings = r.formatMessages("line_items", titles)
	return cart
}

func (i item) toLine(lineID string, quantity int, lineTotal shopping.Money) shopping.Line {
	return shopping.Line{
		LineID: lineID, VariantID: i.ID, Title: i.Title, Quantity: quantity, Measure: i.QuantityUnit.formatMeasure(quantity), Total: lineTotal,
	}
}

func convertTotals(totals []total, currency string) []shopping.Total {
	converted := make([]shopping.Total, len(totals))
	for i, entry := range totals {
		converted[i] = shopping.Total{Label: cmp.Or(entry.DisplayText, entry.Type), Amount: entry.toMoney(currency)}
	}
	return converted
}

// findTotal returns the amount of the entry whose type is "total", or the zero Money.
func findTotal(totals []total, currency string) shopping.Money {
	index := slices.IndexFunc(totals, func(entry total) bool { return entry.Type == "total" })
	if index < 0 {
		return shopping.Money{}
	}
	return totals[index].toMoney(currency)
}

// A cartHandle is a cart as the shop last gave it. A new cart has no ID.
type cartHandle struct {
	backend  *backend
	response *cartResponse
	contents *shopping.Cart
}

func (b *backend) newCartHandle(response *cartResponse) *cartHandle {
	return &cartHandle{backend: b, response: response, contents: response.toCart()}
}

func (b *backend) NewCart() shop.CartHandle { return b.newCartHandle(&cartResponse{}) }

func (b *backend) GetCart(cartID string) (shop.Operation[shop.CartHandle], error) {
	request := call{method: getCart, id: cartID}
	return newOperation(b, request, func(ctx context.Context, client *http.Client) (shop.CartHandle, error) {
		response, err := b.sendCartCall(ctx, client, request)
		if err != nil {
			return nil, err
		}
		// Shopify's ID holds a key that every later call needs, so the ID that worked is kept.
		response.ID = cartID
		return b.newCartHandle(response), nil
	}), checkResourceID("cart_id", cartID)
}

// checkResourceID refuses an ID that a REST server would read as a relative path.
func checkResourceID(paramName, id string) error {
	if strings.Trim(id, ".") == "" {
		return fmt.Errorf("param %s is %.40q, which is not an ID", paramName, id)
	}
	return nil
}

func (b *backend) sendCartCall(ctx context.Context, client *http.Client, request call) (*cartResponse, error) {
	response := &cartResponse{}
	return response, b.sendCall(ctx, client, request, response)
}

func (h *cartHandle) Contents() *shopping.Cart { return h.contents }

func (h *cartHandle) UpdateCart(update shop.CartUpdate) shop.Operation[*shopping.Cart] {
	payload := h.response.buildRequest(update)
	request := call{method: createCart}
	if h.response.ID != "" {
		request = call{method: updateCart, id: h.response.ID}
	}
	if h.backend.binding.Revision == bodyIDRevision {
		payload.ID = h.response.ID
	}
	request.payload = shop.EncodeJSON(payload)
	return newOperation(h.backend, request, func(ctx context.Context, client *http.Client) (*shopping.Cart, error) {
		response, err := h.backend.sendCartCall(ctx, client, request)
		if err != nil {
			return nil, err
		}
		return response.toCart(), nil
	})
}

// buildRequest returns the payload that applies update to the cart and keeps the rest of it.
func (r *cartResponse) buildRequest(update shop.CartUpdate) cartRequest {
	request := cartRequest{cartState: r.cartState}
	// Without a country, Shopify can drop every line as sold out.
	request.Context = mergeFields(r.Context, map[string]string{"address_country": string(update.Country)})
	keptLineIDs := map[string]bool{}
	for _, line := range update.Lines {
		wire := lineRequest{ID: line.LineID, Quantity: line.Quantity}
		wire.Item.ID = line.VariantID
		request.LineItems = append(request.LineItems, wire)
		keptLineIDs[line.LineID] = true
	}
	request.Fulfillment = r.Fulfillment.keepLines(keptLineIDs)
	request.Discounts.Codes = append(request.Discounts.Codes, r.Discounts.Codes...)
	if update.Coupon != "" {
		request.Discounts.Codes = append(request.Discounts.Codes, update.Coupon)
	}
	return request
}

// mergeFields returns a copy of object with fields set in it.
func mergeFields(object map[string]jsontext.Value, fields map[string]string) map[string]jsontext.Value {
	merged := map[string]jsontext.Value{}
	maps.Copy(merged, object)
	for name, text := range fields {
		merged[name] = shop.EncodeJSON(text)
	}
	return merged
}
