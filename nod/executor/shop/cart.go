package shop

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/nodmcp/nod-mcp/nod/pipeline"
	"github.com/nodmcp/nod-mcp/nod/shopping"
)

const (
	cartNotice      = "Nothing is ordered: this is only a cart."
	unchangedNotice = "The shop changed no quantity; see the warnings. "
)

func prepareViewCart(backend Backend, input *input) (pipeline.PreparedRequest, error) {
	operation, err := backend.GetCart(input.cartID)
	if err != nil {
		return nil, err
	}
	return newPreparedRequest(operation, pipeline.CommitmentRead, func(handle CartHandle) *pipeline.Response {
		return newResponse(handle.Contents(), handle.Contents().Warnings)
	}), nil
}

// openCart reads a cart, or returns a new one if cartID is empty.
func openCart(ctx context.Context, client *http.Client, backend Backend, cartID string) (CartHandle, error) {
	if cartID == "" {
		return backend.NewCart(), nil
	}
	operation, err := backend.GetCart(cartID)
	if err != nil {
		return nil, err
	}
	handle, err := operation.Send(ctx, client)
	if err != nil {
		return nil, fmt.Errorf("the cart in param cart_id could not be read: %w", err)
	}
	return handle, nil
}

// A cartWrite is a call of add_to_cart or update_cart.
type cartWrite struct {
	backend    Backend
	input      *input
	isAddition bool // each item's quantity is added to the cart's, and does not replace it
}

// prepareCartWrite serializes the writes to one cart. A write sends the whole cart, so of two concurrent ones, the later would undo the earlier.
func (e *Executor) prepareCartWrite(ctx context.Context, readClient *http.Client, write cartWrite) (pipeline.PreparedRequest, error) {
	writeCount := e.locks.writeCount.Load()
	request, err := write.prepareRequest(ctx, readClient)
	if err != nil {
		return nil, err
	}
	if write.input.cartID == "" {
		return request, nil
	}
	send := func(ctx context.Context, client *http.Client) (*pipeline.Response, error) {
		unlock, err := e.locks.lockCart(ctx, write.input.cartID)
		if err != nil {
			return nil, err
		}
		defer unlock()
		if e.locks.writeCount.Load() == writeCount {
			return request.send(ctx, client)
		}
		// The cart may have changed since it was read.
		current, err := write.prepareRequest(ctx, readClient)
		if err != nil {
			return nil, err
		}
		return current.send(ctx, client)
	}
	return &preparedRequest{preview: request.preview, send: send}, nil
}

func (w cartWrite) prepareRequest(ctx context.Context, client *http.Client) (*preparedRequest, error) {
	handle, err := openCart(ctx, client, w.backend, w.input.cartID)
	if err != nil {
		return nil, err
	}
	previous := handle.Contents()
	update := CartUpdate{Lines: applyItems(previous.Lines, w.input.items, w.isAddition), Country: w.input.country}
	if !hasCoupon(previous, w.input.coupon) {
		update.Coupon = w.input.coupon
	}
	return newPreparedRequest(nameNewItemsOnRefusal(handle.UpdateCart(update), update.Lines), pipeline.CommitmentDraft, func(cart *shopping.Cart) *pipeline.Response {
		lineWarnings := compareLines(update.Lines, cart.Lines)
		couponWarnings := compareCoupons(previous, update.Coupon, cart)
		response := newResponse(cart, slices.Concat(lineWarnings, w.warnOfAbsentItems(previous), couponWarnings, cart.Warnings))
		response.Notice = cartNotice
		if len(lineWarnings) > 0 && len(compareLines(previous.Lines, cart.Lines)) == 0 {
			response.Notice = unchangedNotice + cartNotice
		}
		return response
	}), nil
}

// nameNewItemsOnRefusal adds the IDs of the new lines to a refusal. A shop may refuse a whole write for one unknown ID without naming it.
func nameNewItemsOnRefusal(operation Operation[*shopping.Cart], lines []shopping.Line) Operation[*shopping.Cart] {
	var newIDs []string
	for _, line := range lines {
		if line.LineID == "" {
			newIDs = append(newIDs, line.VariantID)
		}
	}
	send := operation.Send
	operation.Send = func(ctx context.Context, client *http.Client) (*shopping.Cart, error) {
		cart, err := send(ctx, client)
		if refusal := FindInputRefusal(err); refusal != nil && len(newIDs) > 0 {
			const format = "Each id in items must be a variant's ID from get_product, not a product's; the new ones were %.500s."
			refusal.Warnings = append(refusal.Warnings, fmt.Sprintf(format, strings.Join(newIDs, ", ")))
		}
		return cart, err
	}
	return operation
}

func (w cartWrite) warnOfAbsentItems(previous *shopping.Cart) []string {
	var warnings []string
	quantities := sumQuantities(previous.Lines)
	for _, item := range w.input.items {
		if item.quantity == 0 && quantities[item.variantID] == 0 {
			warnings = append(warnings, fmt.Sprintf("Item %.200s was not in the cart, so it was not removed.", item.variantID))
		}
	}
	return warnings
}

// applyItems returns a cart's lines after a write. A cart can have several lines of one variant, as for a free gift:
// an increase goes to the first of them, and a decrease starts at the last.
func applyItems(lines []shopping.Line, items []item, isAddition bool) []shopping.Line {
	quantities := sumQuantities(lines)
	lines = slices.Clone(lines)
	for _, item := range items {
		change := item.quantity
		if !isAddition {
			change -= quantities[item.variantID]
		}
		firstIndex := slices.IndexFunc(lines, func(line shopping.Line) bool { return line.VariantID == item.variantID })
		if firstIndex < 0 {
			lines = append(lines, shopping.Line{VariantID: item.variantID, Quantity: change})
			continue
		}
		for index := len(lines) - 1; index > firstIndex && change < 0; index-- {
			if lines[index].VariantID == item.variantID {
				decrease := min(-change, lines[index].Quantity)
				lines[index].Quantity -= decrease
				change += decrease
			}
		}
		lines[firstIndex].Quantity += change
	}
	return slices.DeleteFunc(lines, func(line shopping.Line) bool { return line.Quantity <= 0 })
}

func sumQuantities(lines []shopping.Line) map[string]int {
	quantities := make(map[string]int, len(lines))
	for _, line := range lines {
		quantities[line.VariantID] += line.Quantity
	}
	return quantities
}

// compareLines returns a warning for each variant whose quantity is not the requested one. Shops change quantities without a message.
func compareLines(requested, actual []shopping.Line) []string {
	requestedQuantities := sumQuantities(requested)
	actualQuantities := sumQuantities(actual)
	isReported := map[string]bool{}
	var warnings []string
	for _, line := range slices.Concat(actual, requested) {
		requestedQuantity := requestedQuantities[line.VariantID]
		actualQuantity := actualQuantities[line.VariantID]
		if requestedQuantity == actualQuantity || isReported[line.VariantID] {
			continue
		}
		isReported[line.VariantID] = true
		verb := "increased"
		if actualQuantity == 0 {
			verb = "dropped"
		} else if actualQuantity < requestedQuantity {
			verb = "reduced"
		}
		const format = "The shop %s %s: the quantity is %d, not the requested %d."
		warnings = append(warnings, fmt.Sprintf(format, verb, DescribeLine(line), actualQuantity, requestedQuantity))
	}
	return warnings
}

// DescribeLine names a line in a warning.
func DescribeLine(line shopping.Line) string {
	if line.Title == "" {
		return fmt.Sprintf("item %.200s", line.VariantID)
	}
	return fmt.Sprintf("%.200q (item %.200s)", line.Title, line.VariantID)
}

// compareCoupons returns a warning for each coupon that the shop dropped, and for a new one that had no effect.
func compareCoupons(previous *shopping.Cart, newCoupon string, cart *shopping.Cart) []string {
	var warnings []string
	for _, coupon := range previous.Coupons[:min(len(previous.Coupons), maxWarningCount)] {
		if !hasCoupon(cart, coupon) {
			warnings = append(warnings, fmt.Sprintf("The shop dropped coupon %.100q.", coupon))
		}
	}
	isApplied := hasCoupon(cart, newCoupon) && cart.HasDiscount
	if newCoupon != "" && !isApplied {
		warnings = append(warnings, fmt.Sprintf("The cart shows no discount for coupon %.100q.", newCoupon))
	}
	return warnings
}

func hasCoupon(cart *shopping.Cart, coupon string) bool {
	return findIndexFold(cart.Coupons, coupon) >= 0
}
