package woocommerce

import (
	"context"
	"fmt"
	"net/http"

	"github.com/nodmcp/nod-mcp/nod/executor/shop"
	"github.com/nodmcp/nod-mcp/nod/shopping"
)

// A cartHandle is a cart as the store last gave it, with its session.
type cartHandle struct {
	backend  *backend
	session  session
	response *cartResponse // nil for a new cart
	contents *shopping.Cart
}

// A cartStep is one write. The API takes one line or coupon in each request.
type cartStep struct {
	route   string
	subject string // names the line or coupon in a warning
	body    stepBody
}

type stepBody struct {
	ID       int64  `json:"id,omitzero"`
	Key      string `json:"key,omitempty"`
	Quantity int    `json:"quantity,omitzero"`
	Code     string `json:"code,omitempty"`
}

func (b *backend) NewCart() shop.CartHandle {
	return &cartHandle{backend: b, contents: &shopping.Cart{}}
}

func (b *backend) GetCart(cartID string) (shop.Operation[shop.CartHandle], error) {
	parsed, err := parseCartID(cartID)
	address := b.buildURL("cart", nil)
	send := func(ctx context.Context, client *http.Client) (shop.CartHandle, error) {
		session := parsed
		response, err := session.sendRequest(ctx, client, http.MethodGet, address, nil)
		if err != nil {
			return nil, err
		}
		return &cartHandle{backend: b, session: session, response: response, contents: response.toCart(session.formatCartID(), b.binding)}, nil
	}
	return shop.Operation[shop.CartHandle]{Method: http.MethodGet, URL: address, Send: send}, err
}

func (h *cartHandle) Contents() *shopping.Cart { return h.contents }

// CreateCheckout only fills the cart, whose link opens the store's checkout page.
func (h *cartHandle) CreateCheckout(checkout shop.Checkout) shop.Operation[*shopping.Cart] {
	return h.UpdateCart(checkout.CartUpdate)
}

func (h *cartHandle) UpdateCart(update shop.CartUpdate) shop.Operation[*shopping.Cart] {
	steps, warnings := planSteps(h.contents.Lines, update)
	operation := shop.Operation[*shopping.Cart]{Method: http.MethodGet, URL: h.backend.buildURL("cart", nil)}
	if len(steps) > 0 {
		operation.Method = http.MethodPost
		operation.URL = h.backend.buildURL(steps[0].route, nil)
		operation.Body = shop.EncodeJSON(steps[0].body)
	}
	operation.Send = func(ctx context.Context, client *http.Client) (*shopping.Cart, error) {
		cart, err := h.sendSteps(ctx, client, steps)
		if err != nil {
			return nil, err
		}
		cart.Warnings = append(cart.Warnings, warnings...)
		return cart, nil
	}
	return operation
}

// planSteps returns the writes that turn the current lines into the update's, and warnings about the lines that no write can add.
func planSteps(current []shopping.Line, update shop.CartUpdate) (steps []cartStep, warnings []string) {
	quantities := make(map[string]int, len(update.Lines))
	for _, line := range update.Lines {
		quantities[line.LineID] = line.Quantity
	}
	for _, line := range current {
		body := stepBody{Key: line.LineID, Quantity: quantities[line.LineID]}
		step := cartStep{route: "cart/update-item", subject: shop.DescribeLine(line), body: body}
		if step.body.Quantity == 0 {
			step.route = "cart/remove-item"
		}
		if step.body.Quantity != line.Quantity {
			steps = append(steps, step)
		}
	}
	for _, line := range update.Lines {
		if line.LineID != "" {
			continue
		}
		id, isID := parseID(line.VariantID)
		if !isID {
			warnings = append(warnings, fmt.Sprintf("This store's IDs are numbers, so it has no %s.", shop.DescribeLine(line)))
			continue
		}
		steps = append(steps, cartStep{route: "cart/add-item", subject: shop.DescribeLine(line), body: stepBody{ID: id, Quantity: line.Quantity}})
	}
	if update.Coupon != "" {
		subject := fmt.Sprintf("coupon %.100q", update.Coupon)
		steps = append(steps, cartStep{route: "cart/apply-coupon", subject: subject, body: stepBody{Code: update.Coupon}})
	}
	return steps, warnings
}

// sendSteps sends each step once. A step that the store rejects becomes a warning, and does not undo the others.
func (h *cartHandle) sendSteps(ctx context.Context, client *http.Client, steps []cartStep) (*shopping.Cart, error) {
	session := h.session
	latest := h.response
	if latest == nil {
		var err error
		if latest, err = session.sendRequest(ctx, client, http.MethodGet, h.backend.buildURL("cart", nil), nil); err != nil {
			return nil, err
		}
	}
	var warnings []string
	isChanged := false
	for _, step := range steps {
		response, err := session.sendRequest(ctx, client, http.MethodPost, h.backend.buildURL(step.route, nil), shop.EncodeJSON(step.body))
		switch {
		case err == nil:
			latest = response
			isChanged = true
		case shop.FindInputRefusal(err) != nil:
			warnings = append(warnings, fmt.Sprintf("The store rejected %s: %v", step.subject, err))
		case isChanged:
			// The earlier steps took effect, so err is not wrapped: a 4xx would make the whole write count as rejected.
			const format = "the cart changed only in part, since the request for %s failed (%s); call view_cart with cart_id %s"
			return nil, fmt.Errorf(format, step.subject, err.Error(), session.formatCartID())
		default:
			return nil, err
		}
	}
	cart := latest.toCart(session.formatCartID(), h.backend.binding)
	cart.Warnings = append(warnings, cart.Warnings...)
	return cart, nil
}
