package woocommerce

import (
	"fmt"
	"net/url"
	"strings"

	"github.com/nodmcp/nod-mcp/nod/executor/shop"
	"github.com/nodmcp/nod-mcp/nod/internal/format/htmlpage"
	"github.com/nodmcp/nod-mcp/nod/model"
	"github.com/nodmcp/nod-mcp/nod/shopping"
)

type cartResponse struct {
	Items   []cartItem `json:"items"`
	Coupons []struct {
		Code string `json:"code"`
	} `json:"coupons"`
	Totals cartTotals   `json:"totals"`
	Errors []storeError `json:"errors"`
}

type cartItem struct {
	Key       string `json:"key"`
	ID        int64  `json:"id"`
	Name      string `json:"name"` // HTML, without the options
	Quantity  int    `json:"quantity"`
	Variation []struct {
		Label string `json:"value"`
	} `json:"variation"`
	Totals struct {
		denomination
		Subtotal amount `json:"line_subtotal"`
	} `json:"totals"`
}

type cartTotals struct {
	denomination
	Items    amount `json:"total_items"`
	Discount amount `json:"total_discount"`
	Fees     amount `json:"total_fees"`
	Shipping amount `json:"total_shipping"`
	Tax      amount `json:"total_tax"`
	Price    amount `json:"total_price"`
}

func (r *cartResponse) toCart(cartID string, binding model.ShopBinding) *shopping.Cart {
	cart := &shopping.Cart{
		ID: cartID, Totals: r.Totals.toTotals(), AmountDue: r.Totals.toMoney(r.Totals.Price), HasDiscount: r.Totals.Discount.units != 0,
	}
	for _, item := range r.Items {
		cart.Lines = append(cart.Lines, item.toLine())
	}
	for _, coupon := range r.Coupons {
		cart.Coupons = append(cart.Coupons, coupon.Code)
	}
	for _, failure := range r.Errors {
		cart.Warnings = append(cart.Warnings, "The shop's message: "+htmlpage.ConvertFragment(failure.Message))
	}
	if len(cart.Lines) > 0 {
		setContinueURL(cart, binding)
	}
	return cart
}

func (i *cartItem) toLine() shopping.Line {
	title := htmlpage.ConvertFragment(i.Name)
	var labels []string
	for _, option := range i.Variation {
		labels = append(labels, htmlpage.ConvertFragment(option.Label))
	}
	if len(labels) > 0 {
		title += " - " + strings.Join(labels, " / ")
	}
	return shopping.Line{LineID: i.Key, VariantID: formatID(i.ID), Title: title, Quantity: i.Quantity, Total: i.Totals.toMoney(i.Totals.Subtotal)}
}

// toTotals labels the totals, since the API does not. It leaves out an adjustment of 0.
func (t *cartTotals) toTotals() []shopping.Total {
	totals := []shopping.Total{{Label: "Subtotal", Amount: t.toMoney(t.Items)}}
	addAdjustment := func(label string, value amount) {
		if value.units != 0 {
			totals = append(totals, shopping.Total{Label: label, Amount: t.toMoney(value)})
		}
	}
	addAdjustment("Discount", amount{units: -t.Discount.units, isKnown: t.Discount.isKnown})
	addAdjustment("Fees", t.Fees)
	addAdjustment("Shipping", t.Shipping)
	addAdjustment("Tax", t.Tax)
	return append(totals, shopping.Total{Label: "Total", Amount: t.toMoney(t.Price)})
}

// setContinueURL gives a cart the link that rebuilds it in the user's browser, and warns of what that link cannot carry.
func setContinueURL(cart *shopping.Cart, binding model.ShopBinding) {
	omittedCoupons := cart.Coupons
	if binding.HasCheckoutLink {
		products := make([]string, len(cart.Lines))
		for i, line := range cart.Lines {
			products[i] = fmt.Sprintf("%s:%d", line.VariantID, line.Quantity)
		}
		// The documented path, /checkout-link/, fails at a store with plain permalinks.
		cart.ContinueURL = binding.StoreURL + "?checkout-link=true&products=" + strings.Join(products, ",")
		if len(cart.Coupons) > 0 {
			cart.ContinueURL += "&coupon=" + url.QueryEscape(cart.Coupons[0])
			omittedCoupons = cart.Coupons[1:]
		}
	} else {
		cart.ContinueURL = buildAddToCartURL(cart.Lines[0], binding)
		for _, line := range cart.Lines[1:] {
			const format = "At this store a link adds one line, so continue_url lacks %s. The user must also open %s"
			cart.Warnings = append(cart.Warnings, fmt.Sprintf(format, shop.DescribeLine(line), buildAddToCartURL(line, binding)))
		}
	}
	for _, coupon := range omittedCoupons {
		cart.Warnings = append(cart.Warnings, fmt.Sprintf("continue_url cannot carry coupon %.100q. The user must enter it at checkout.", coupon))
	}
}

func buildAddToCartURL(line shopping.Line, binding model.ShopBinding) string {
	return fmt.Sprintf("%s?add-to-cart=%s&quantity=%d", binding.StoreURL, line.VariantID, line.Quantity)
}
