package rest

import (
	"cmp"
	"context"
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/nodmcp/nod-mcp/nod/internal/jsondoc"
	"github.com/nodmcp/nod-mcp/nod/pipeline"
)

// addCartToPreview makes a checkout need approval, and shows the total and the items of the cart that it orders.
func (e *Executor) addCartToPreview(ctx context.Context, target *pipeline.Target, params pipeline.Params, preview *pipeline.Preview) {
	preview.ApprovalReason = "Checking out a cart always needs approval."
	body, err := e.readCart(ctx, target, params)
	if err != nil {
		cause := strings.TrimSuffix(err.Error(), ".")
		preview.Warnings = append(preview.Warnings, fmt.Sprintf("The cart's total is not known: %.400s.", cause))
		return
	}
	preview.Price = pipeline.ParseTotal(body)
	cart, _ := jsondoc.Parse(body) // absent if the body is not JSON
	if preview.Price == nil {
		total := cmp.Or(cart.Get("total").Raw(), "absent")
		preview.Warnings = append(preview.Warnings, fmt.Sprintf("The cart's total is not known: its top-level total is %.60s.", total))
	}
	if items := cmp.Or(cart.Get("items"), cart.Get("line_items"), cart.Get("lines")); items.Kind() == jsondoc.Array {
		preview.Items = jsontext.Value(items.Raw())
	}
}

func (e *Executor) readCart(ctx context.Context, target *pipeline.Target, checkoutParams pipeline.Params) ([]byte, error) {
	var response *pipeline.Response
	view, err := target.OpenRelated(ctx, "view_cart")
	if err == nil {
		response, err = target.QueryRelated(ctx, "view_cart", e.selectViewParams(ctx, view, checkoutParams))
	}
	if refusal, isRefusal := errors.AsType[*pipeline.RequestRefusedError](err); isRefusal {
		return nil, fmt.Errorf("view_cart cannot be called: %w", refusal.Cause)
	}
	if err != nil {
		return nil, err
	}
	return response.Body, nil
}

// selectViewParams returns the checkout's params that identify the cart. The others, such as an address,
// must not leave before the person approves.
func (e *Executor) selectViewParams(ctx context.Context, view *pipeline.Target, checkoutParams pipeline.Params) pipeline.Params {
	names := append([]string{"cart_id", "cartId"}, newInputSchema(view.Offer).Required...)
	declaredNames := listDeclaredNames(view.Offer)
	if operation, _ := e.findOperation(ctx, view); operation != nil { // an unreadable document blocks nothing
		for _, parameter := range operation.ReadRequest().Parameters {
			declaredNames = append(declaredNames, parameter.Name)
			if parameter.IsRequired {
				names = append(names, parameter.Name)
			}
		}
	}
	params := pipeline.Params{}
	for name, value := range checkoutParams {
		lowerName := strings.ToLower(name)
		isIdentifier := strings.HasSuffix(lowerName, "id") || strings.Contains(lowerName, "cart") || strings.Contains(lowerName, "session")
		if slices.Contains(names, name) || (isIdentifier && slices.Contains(declaredNames, name)) {
			params[name] = value
		}
	}
	return params
}
