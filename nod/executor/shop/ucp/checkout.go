package ucp

import (
	"context"
	"encoding/json/jsontext"
	"errors"
	"net/http"
	"slices"

	"github.com/nodmcp/nod-mcp/nod/executor/shop"
	"github.com/nodmcp/nod-mcp/nod/shopping"
)

const missingPersonalDataWarning = "The page at continue_url may lack the buyer or the address. The user enters them there."

type fulfillment struct {
	Methods []fulfillmentMethod `json:"methods,omitempty"`
}

type fulfillmentMethod struct {
	ID                    string                      `json:"id,omitempty"`
	Type                  string                      `json:"type,omitempty"`
	LineItemIDs           []string                    `json:"line_item_ids,omitempty"`
	Destinations          []map[string]jsontext.Value `json:"destinations,omitempty"`
	SelectedDestinationID string                      `json:"selected_destination_id,omitempty"`
	Groups                []struct {
		ID               string `json:"id"`
		SelectedOptionID string `json:"selected_option_id,omitempty"`
	} `json:"groups,omitempty"`
}

// keepLines returns the fulfillment as an update sends it: only for the lines in lineIDs, and without the shop's pickup locations.
func (f fulfillment) keepLines(lineIDs map[string]bool) fulfillment {
	var kept fulfillment
	for _, method := range f.Methods {
		method.LineItemIDs = slices.DeleteFunc(slices.Clone(method.LineItemIDs), func(id string) bool { return !lineIDs[id] })
		if method.Type != "shipping" {
			method.Destinations = nil
		}
		if len(method.LineItemIDs) > 0 {
			kept.Methods = append(kept.Methods, method)
		}
	}
	return kept
}

func (h *cartHandle) CreateCheckout(checkout shop.Checkout) shop.Operation[*shopping.Cart] {
	payload := h.response.buildRequest(checkout.CartUpdate)
	payload.CartID = h.response.ID
	// A request that creates a checkout has no line or method IDs, since the shop assigns them.
	payload.Fulfillment = fulfillment{}
	for i := range payload.LineItems {
		payload.LineItems[i].ID = ""
	}
	payload.setPersonalData(checkout, nil)
	request := call{method: createCheckout, payload: shop.EncodeJSON(payload)}
	return newOperation(h.backend, request, func(ctx context.Context, client *http.Client) (*shopping.Cart, error) {
		response, err := h.backend.sendCartCall(ctx, client, request)
		if isRefusal(err) {
			return h.fallBackToCart(ctx, client, checkout, err)
		}
		if err != nil {
			return nil, err
		}
		return h.finishCheckout(ctx, client, checkout, response)
	})
}

func (r *cartRequest) setPersonalData(checkout shop.Checkout, lineIDs []string) {
	r.Buyer = mergeFields(r.Buyer, checkout.Buyer)
	if checkout.Address != nil {
		destinations := []map[string]jsontext.Value{mergeFields(nil, checkout.Address)}
		r.Fulfillment.Methods = []fulfillmentMethod{{Type: "shipping", LineItemIDs: lineIDs, Destinations: destinations}}
	}
}

// finishCheckout makes sure that a new checkout has the buyer's data and a link.
func (h *cartHandle) finishCheckout(
	ctx context.Context, client *http.Client, checkout shop.Checkout, created *cartResponse,
) (*shopping.Cart, error) {
	response := created
	hasPersonalData := checkout.Buyer != nil || checkout.Address != nil
	var warnings []string
	// A checkout that is made from a cart takes the cart's buyer, and ignores ours until it is updated.
	if hasPersonalData && h.response.ID != "" {
		updated, err := h.backend.sendCartCall(ctx, client, buildPersonalDataCall(created, checkout))
		switch {
		case isRefusal(err):
			warnings = append(warnings, "The shop refused the buyer or the address: "+err.Error())
		case err != nil:
			return nil, err
		default:
			response = updated
		}
	}
	result := response.toCart()
	result.ID = h.response.ID
	result.Warnings = append(warnings, result.Warnings...)
	if !response.hasPersonalData(checkout) {
		result.Warnings = append(result.Warnings, missingPersonalDataWarning)
	}
	// Shopify also gives a link with a canceled checkout.
	if response.Status == "canceled" {
		result.ContinueURL = ""
	}
	if result.ContinueURL != "" {
		return result, nil
	}
	cart, err := h.fallBackToCart(ctx, client, checkout, errors.New("it gave no link to the checkout"))
	if err != nil {
		return result, nil //nolint:nilerr // the executor reports a checkout with no link, with its warnings
	}
	cart.Warnings = slices.Compact(slices.Concat(result.Warnings, cart.Warnings))
	return cart, nil
}

func buildPersonalDataCall(created *cartResponse, checkout shop.Checkout) call {
	lines := created.toCart().Lines
	lineIDs := make([]string, len(lines))
	for i, line := range lines {
		lineIDs[i] = line.LineID
	}
	payload := created.buildRequest(shop.CartUpdate{Lines: lines, Country: checkout.Country})
	payload.setPersonalData(checkout, lineIDs)
	return call{method: updateCheckout, id: created.ID, payload: shop.EncodeJSON(payload)}
}

// hasPersonalData reports whether a checkout holds the requested buyer fields and an address.
// Values are not compared, since shops normalize them.
func (r *cartResponse) hasPersonalData(checkout shop.Checkout) bool {
	for name := range checkout.Buyer {
		if r.Buyer[name] == nil {
			return false
		}
	}
	hasAddress := slices.ContainsFunc(r.Fulfillment.Methods, func(method fulfillmentMethod) bool { return len(method.Destinations) > 0 })
	return checkout.Address == nil || hasAddress
}

// fallBackToCart returns the cart, whose link also leads to payment, and creates it if need be. With no such link it returns cause.
func (h *cartHandle) fallBackToCart(ctx context.Context, client *http.Client, checkout shop.Checkout, cause error) (*shopping.Cart, error) {
	cart := h.response.toCart()
	if cart.ID == "" && h.backend.binding.HasCart {
		var err error
		if cart, err = h.UpdateCart(checkout.CartUpdate).Send(ctx, client); err != nil {
			return nil, cause
		}
	}
	if cart.ContinueURL == "" {
		return nil, cause
	}
	var warnings []string
	if checkout.Buyer != nil || checkout.Address != nil {
		warnings = append(warnings, missingPersonalDataWarning)
	}
	warnings = append(warnings, "continue_url is the cart's link, because the shop offered no usable checkout: "+cause.Error())
	cart.Warnings = append(warnings, cart.Warnings...)
	return cart, nil
}

// isRefusal reports whether the shop certainly did not carry out a request, and did not ask for a later retry.
func isRefusal(err error) bool {
	responseError, found := errors.AsType[*shop.ResponseError](err)
	if !found {
		return false
	}
	switch status := responseError.Response.Status; status {
	case http.StatusRequestTimeout, http.StatusConflict, http.StatusTooManyRequests:
		return false
	default:
		return status/100 == 4 || (status/100 == 2 && responseError.Response.Failure != "")
	}
}
