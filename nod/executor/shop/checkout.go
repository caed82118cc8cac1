package shop

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"slices"

	"github.com/nodmcp/nod-mcp/nod/pipeline"
	"github.com/nodmcp/nod-mcp/nod/shopping"
)

const (
	checkoutNotice       = "Nothing is ordered until the user pays at continue_url."
	personalDataApproval = "It sends the buyer's personal data to the shop. Nothing is ordered until you pay on the shop's own page."
)

func prepareCheckout(ctx context.Context, client *http.Client, backend Backend, input *input) (pipeline.PreparedRequest, error) {
	if (input.cartID == "") == (input.items == nil) {
		return nil, errors.New("a checkout takes exactly one of the params cart_id and items")
	}
	handle, err := openCart(ctx, client, backend, input.cartID)
	if err != nil {
		return nil, err
	}
	cart := handle.Contents()
	checkout := Checkout{Lines: applyItems(cart.Lines, input.items, true), Country: input.country, Buyer: input.buyer, Address: input.address}
	if len(checkout.Lines) == 0 {
		return nil, errors.New("the cart in param cart_id is empty; call add_to_cart first")
	}
	if checkout.Address != nil {
		checkout.Address["address_country"] = cmp.Or(checkout.Address["address_country"], string(input.country))
	}
	operation := nameNewItemsOnRefusal(handle.CreateCheckout(checkout), checkout.Lines)
	request := newPreparedRequest(operation, pipeline.CommitmentDraft, func(result *shopping.Cart) *pipeline.Response {
		warnings := slices.Concat(compareLines(checkout.Lines, result.Lines), compareCoupons(cart, "", result), result.Warnings)
		return presentCheckout(result, warnings)
	})
	if !cart.AmountDue.IsZero() {
		request.preview.Price = &pipeline.Price{Amount: cart.AmountDue.Number(), Currency: cart.AmountDue.Currency()}
		request.preview.Items = EncodeJSON(cart.Lines)
	}
	if checkout.Buyer != nil || checkout.Address != nil {
		request.preview.Commitment = pipeline.CommitmentWrite
		request.preview.ApprovalReason = personalDataApproval
	}
	return request, nil
}

// presentCheckout fails a checkout that the user cannot pay, so that it is never reported as done.
// An error shows Failure after "The business answered:".
func presentCheckout(checkout *shopping.Cart, warnings []string) *pipeline.Response {
	response := newResponse(checkout, warnings)
	response.AccessKeys = []string{checkout.ContinueURL, checkout.ID}
	switch {
	case len(checkout.Lines) == 0:
		response.Failure = "a checkout with none of the items, so nothing is ordered."
	case checkout.ContinueURL == "":
		response.Failure = "a checkout with no HTTPS link where the user can pay, so nothing is ordered."
	default:
		response.Notice = checkoutNotice
	}
	return response
}
