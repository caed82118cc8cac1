package report

import (
	"cmp"
	"encoding/json/v2"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/nodmcp/nod-mcp/nod/model"
	"github.com/nodmcp/nod-mcp/nod/pipeline"
	"github.com/nodmcp/nod-mcp/nod/shopping"
)

// getShoppingAction returns the shopping action that a result answers, or "" if its business is no shop.
func getShoppingAction(result *pipeline.Result) string {
	offer := result.Plan.Verdict.Offer
	_, isShop := offer.Binding.(model.ShopBinding)
	return textIf(isShop, offer.Name)
}

// writeShoppingData writes the data of a shopping action as tables. It reports false, and writes nothing, for any other data.
// It reads the JSON form, from which secrets were redacted.
func writeShoppingData(w *textWriter, action string, data []byte) bool {
	switch action {
	case "":
		return false
	case shopping.ActionSearch:
		return writeDecoded(w, data, writeProductList)
	case shopping.ActionGetProduct:
		return writeDecoded(w, data, writeProduct)
	case shopping.ActionCheckStatus:
		return writeDecoded(w, data, writeOrder)
	}
	return writeDecoded(w, data, writeCart)
}

func writeDecoded[T any](w *textWriter, data []byte, write func(*textWriter, *T)) bool {
	var value T
	if json.Unmarshal(data, &value) != nil {
		return false
	}
	w.writeLine()
	write(w, &value)
	return true
}

func writeProductList(w *textWriter, list *shopping.ProductList) {
	if len(list.Products) == 0 {
		w.writeLine("No products match", textIf(list.NextCursor != "", " on this page"), ".")
	}
	rows := make([][]string, len(list.Products))
	for index, product := range list.Products {
		rows[index] = []string{
			product.Title, formatProductPrice(&product), product.ID, product.VariantID, formatOptions(product.Options),
			product.Seller, product.URL, product.CheckoutURL,
		}
	}
	w.writeTable([]string{"Product", "Price", "id", "variant_id", "Options", "Seller", "URL", "checkout_url"}, rows)
	if list.NextCursor != "" {
		w.writeLine()
		w.writeField("next_cursor", list.NextCursor)
	}
}

func formatProductPrice(product *shopping.Product) string {
	price := joinNonEmpty(" to ", cmp.Or(product.Price.String(), "no price"), product.MaxPrice.String())
	return price + textIf(product.IsUnavailable, " (unavailable)")
}

func formatOptions(options map[string][]string) string {
	var parts []string
	for _, name := range slices.Sorted(maps.Keys(options)) {
		parts = append(parts, name+": "+strings.Join(options[name], ", "))
	}
	return strings.Join(parts, "; ")
}

func writeProduct(w *textWriter, product *shopping.Product) {
	w.writeField("Product", product.Title)
	w.writeField("id", product.ID)
	w.writeField("Price", formatProductPrice(product))
	w.writeField("URL", product.URL)
	w.writeField("Options", formatOptions(product.Options))
	w.writeQuote(product.Description)
	w.writeLine()
	if len(product.Variants) == 0 {
		w.writeLine("No variants match.")
	}
	rows := make([][]string, len(product.Variants))
	for index, variant := range product.Variants {
		price := joinNonEmpty(" per ", cmp.Or(variant.Price.String(), "no price"), variant.PriceUnit)
		availability := cmp.Or(textIf(variant.IsAvailable, "yes"), "no")
		rows[index] = []string{variant.Title, price, variant.QuantityStep, availability, variant.ID, variant.Seller, variant.CheckoutURL}
	}
	w.writeTable([]string{"Variant", "Price", "Quantity 1 is", "Available", "id", "Seller", "checkout_url"}, rows)
}

func writeCart(w *textWriter, cart *shopping.Cart) {
	if len(cart.Lines) == 0 {
		w.writeLine("The cart is empty.")
	}
	writeLinesAndTotals(w, cart.Lines, cart.Totals)
	w.writeField("Coupons", strings.Join(cart.Coupons, ", "))
	w.writeField("cart_id", cart.ID)
	w.writeField("continue_url", cart.ContinueURL)
}

func writeLinesAndTotals(w *textWriter, lines []shopping.Line, totals []shopping.Total) {
	rows := make([][]string, len(lines))
	for index, line := range lines {
		rows[index] = []string{line.Title, strconv.Itoa(line.Quantity), line.Measure, line.Total.String(), line.Status, line.VariantID}
	}
	w.writeTable([]string{"Item", "Quantity", "Measure", "Total", "Status", "id"}, rows)
	w.writeLine()
	totalRows := make([][]string, len(totals))
	for index, total := range totals {
		totalRows[index] = []string{total.Label, total.Amount.String()}
	}
	w.writeTable([]string{"Totals", "Amount"}, totalRows)
	w.writeLine()
}

func writeOrder(w *textWriter, order *shopping.Order) {
	w.writeField("Order", joinNonEmpty(", ", order.Label, order.ID))
	w.writeField("URL", order.URL)
	w.writeField("Expected delivery", strings.Join(order.Deliveries, "; "))
	w.writeLine()
	writeLinesAndTotals(w, order.Lines, order.Totals)
	var rows [][]string
	for _, event := range slices.Concat(order.Events, order.Adjustments) {
		details := []string{event.Description, event.Carrier, event.TrackingNumber, event.TrackingURL}
		for _, total := range event.Totals {
			details = append(details, total.Label+" "+total.Amount.String())
		}
		rows = append(rows, []string{event.OccurredAt, event.Type, event.Status, joinNonEmpty(", ", details...)})
	}
	w.writeTable([]string{"Time", "Event", "Status", "Details"}, rows)
}
