package shop

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/nodmcp/nod-mcp/nod/internal/sanitize"
	"github.com/nodmcp/nod-mcp/nod/pipeline"
	"github.com/nodmcp/nod-mcp/nod/shopping"
)

const maxDescriptionLength = 4000

func prepareSearch(backend Backend, input *input, shopCurrency string) (pipeline.PreparedRequest, error) {
	filter, err := parsePriceFilter(input, shopCurrency)
	if err != nil {
		return nil, err
	}
	search := Search{
		Query: input.query, Filter: filter, Currency: cmp.Or(input.currency, filter.Currency()), Country: input.country, Cursor: input.cursor,
	}
	operation, err := backend.SearchProducts(search)
	if err != nil {
		return nil, err
	}
	return newPreparedRequest(operation, pipeline.CommitmentRead, func(list *shopping.ProductList) *pipeline.Response {
		warnings := applyPriceFilter(list, search)
		response := newResponse(list, append(warnings, list.Warnings...))
		if list.NextCursor != "" {
			response.NextPage = "Repeat the search with next_cursor as the cursor param."
		}
		return response
	}), nil
}

// parsePriceFilter reads min_price and max_price. A bound is in its own currency ("40 EUR"), else in the currency param,
// else in the country's, else in shopCurrency, which is "" if discovery does not give it.
func parsePriceFilter(input *input, shopCurrency string) (shopping.PriceFilter, error) {
	_, minCurrency, _ := strings.Cut(input.minPrice, " ")
	_, maxCurrency, _ := strings.Cut(input.maxPrice, " ")
	currency := strings.ToUpper(cmp.Or(input.currency, minCurrency, maxCurrency, input.country.Currency(), shopCurrency))
	minPrice, err := parseBound("min_price", input.minPrice, currency)
	if err != nil {
		return shopping.PriceFilter{}, err
	}
	maxPrice, err := parseBound("max_price", input.maxPrice, currency)
	if err != nil {
		return shopping.PriceFilter{}, err
	}
	if minPrice.IsAbove(maxPrice) {
		return shopping.PriceFilter{}, fmt.Errorf("param min_price is %s, which is above max_price, %s", minPrice, maxPrice)
	}
	return shopping.PriceFilter{Min: minPrice, Max: maxPrice}, nil
}

func parseBound(name, text, currency string) (shopping.Money, error) {
	if text == "" {
		return shopping.Money{}, nil
	}
	if currency == "" {
		return shopping.Money{}, fmt.Errorf("param %s is %.60q, in no known currency; give currency or country, or set NOD_COUNTRY", name, text)
	}
	bound, err := shopping.ParseMoney(text, currency)
	if err != nil || bound.IsNegative() {
		return shopping.Money{}, fmt.Errorf("param %s is %.60q; give a number of 0 or more in whole units, such as 39.99", name, text)
	}
	if bound.Currency() != currency {
		return shopping.Money{}, fmt.Errorf("param %s is %s, but the filter's currency is %s; use one currency", name, bound, currency)
	}
	return bound, nil
}

// applyPriceFilter removes the products that the search's filter excludes, since a shop may ignore it, and returns warnings.
func applyPriceFilter(list *shopping.ProductList, search Search) []string {
	var warnings []string
	receivedCount := len(list.Products)
	if search.Filter.Currency() != "" {
		list.Products = slices.DeleteFunc(list.Products, func(product shopping.Product) bool { return product.Price.IsZero() })
	}
	pricedCount := len(list.Products)
	list.Products = slices.DeleteFunc(list.Products, func(product shopping.Product) bool { return search.Filter.Excludes(&product) })
	if removedCount := pricedCount - len(list.Products); removedCount > 0 {
		const format = "The shop did not apply the price filter: %d of its %d products on this page were out of range, and were removed."
		warnings = append(warnings, fmt.Sprintf(format, removedCount, receivedCount))
	}
	index := slices.IndexFunc(list.Products, func(product shopping.Product) bool {
		return !product.Price.IsZero() && product.Price.Currency() != search.Currency
	})
	if search.Currency == "" || index < 0 {
		return warnings
	}
	shopCurrency := list.Products[index].Price.Currency()
	warning := fmt.Sprintf("The shop gave prices in %s, not in the requested currency, %s.", shopCurrency, search.Currency)
	if search.Filter.Currency() != "" {
		warning += " The price filter could not be applied to them."
	}
	return append(warnings, warning)
}

func prepareGetProduct(backend Backend, input *input) (pipeline.PreparedRequest, error) {
	operation, err := backend.GetProduct(ProductQuery{ID: input.productID, Options: input.options, Country: input.country})
	if err != nil {
		return nil, err
	}
	return newPreparedRequest(operation, pipeline.CommitmentRead, func(product *shopping.Product) *pipeline.Response {
		product.Description = sanitize.Truncate(product.Description, maxDescriptionLength)
		warnings := selectVariants(product, input.options)
		return newResponse(product, append(warnings, product.Warnings...))
	}), nil
}

// selectVariants keeps the variants that have the selected options, since a shop may relax a selection, and returns warnings.
func selectVariants(product *shopping.Product, selected map[string]string) []string {
	var warnings []string
	for _, name := range slices.Sorted(maps.Keys(selected)) {
		labels, hasOption := findOption(product.Options, name)
		if !hasOption {
			warnings = append(warnings, fmt.Sprintf("The product has no option %.60q, so it was ignored.", name))
		} else if findIndexFold(labels, selected[name]) < 0 {
			const format = "Option %.60q has no label %.60q; it has %s."
			warnings = append(warnings, fmt.Sprintf(format, name, selected[name], strings.Join(labels, ", ")))
		}
	}
	product.Variants = slices.DeleteFunc(product.Variants, func(variant shopping.Variant) bool { return !hasOptions(variant.Options, selected) })
	if len(product.Variants) == 0 && len(selected) > 0 {
		warnings = append(warnings, fmt.Sprintf("No variant has the options %s.", EncodeJSON(selected)))
	}
	return warnings
}

// CorrectSelection returns a selection that matched no variant in the product's own letter case, without the options that the product lacks.
// For example, {"size": "m", "Fit": "Slim"} becomes {"Size": "M"}. A selection that matched is returned as it is.
func CorrectSelection(product *shopping.Product, selected map[string]string) map[string]string {
	if slices.ContainsFunc(product.Variants, func(variant shopping.Variant) bool { return hasOptions(variant.Options, selected) }) {
		return selected
	}
	corrected := map[string]string{}
	for name, labels := range product.Options {
		selectedLabel, isSelected := findOption(selected, name)
		if !isSelected {
			continue
		}
		corrected[name] = selectedLabel
		if index := findIndexFold(labels, selectedLabel); index >= 0 {
			corrected[name] = labels[index]
		}
	}
	return corrected
}

// findIndexFold returns the index of text in any letter case, or -1.
func findIndexFold(texts []string, text string) int {
	return slices.IndexFunc(texts, func(candidate string) bool { return strings.EqualFold(candidate, text) })
}

// hasOptions reports whether a variant's options agree with the selected ones, in any letter case.
// An option that the variant does not state agrees with every label.
func hasOptions(options, selected map[string]string) bool {
	for name, label := range options {
		if selectedLabel, isSelected := findOption(selected, name); isSelected && !strings.EqualFold(label, selectedLabel) {
			return false
		}
	}
	return true
}

func findOption[V any](options map[string]V, name string) (value V, found bool) {
	if value, found = options[name]; found {
		return value, true
	}
	for candidate, value := range options {
		if strings.EqualFold(candidate, name) {
			return value, true
		}
	}
	return value, false
}
