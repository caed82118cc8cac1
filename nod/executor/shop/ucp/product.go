package ucp

import (
	"cmp"
	"context"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"maps"
	"net/http"
	"slices"

	"github.com/nodmcp/nod-mcp/nod/executor/shop"
	"github.com/nodmcp/nod-mcp/nod/internal/format/htmlpage"
	"github.com/nodmcp/nod-mcp/nod/shopping"
)

type productRequest struct {
	ID       string           `json:"id"`
	Selected []selectedOption `json:"selected,omitempty"`
	Context  requestContext   `json:"context,omitzero"`
}

type productResponse struct {
	envelope
	Product product `json:"product"`
}

func (r *productResponse) isPresent() bool { return r.Product.ID != "" }

func (b *backend) GetProduct(query shop.ProductQuery) (shop.Operation[*shopping.Product], error) {
	return newOperation(b, buildProductCall(query), func(ctx context.Context, client *http.Client) (*shopping.Product, error) {
		detail, err := b.fetchProduct(ctx, client, query)
		if err != nil {
			return nil, err
		}
		// A shop lists only some variants and may match a selection exactly, so {"size": "m"} can miss the variant of {"Size": "M"}.
		corrected := query
		corrected.Options = shop.CorrectSelection(detail, query.Options)
		if maps.Equal(corrected.Options, query.Options) {
			return detail, nil
		}
		return b.fetchProduct(ctx, client, corrected)
	}), nil
}

func buildProductCall(query shop.ProductQuery) call {
	payload := productRequest{ID: query.ID, Context: requestContext{Country: query.Country}}
	for _, name := range slices.Sorted(maps.Keys(query.Options)) {
		payload.Selected = append(payload.Selected, selectedOption{Name: name, Label: query.Options[name]})
	}
	return call{method: getProduct, payload: shop.EncodeJSON(payload)}
}

func (b *backend) fetchProduct(ctx context.Context, client *http.Client, query shop.ProductQuery) (*shopping.Product, error) {
	var response productResponse
	if err := b.sendCall(ctx, client, buildProductCall(query), &response); err != nil {
		return nil, err
	}
	return response.toProduct(len(query.Options) > 0), nil
}

func (r *productResponse) toProduct(hasSelection bool) *shopping.Product {
	detail := r.Product.toSummary()
	detail.VariantID = ""
	detail.Listing = shopping.Listing{} // each variant has its own
	detail.Description = convertDescription(r.Product.Description)
	detail.Variants = []shopping.Variant{}
	var titles []string
	for _, wire := range r.Product.Variants {
		options := make(map[string]string, len(wire.Options))
		for _, option := range wire.Options {
			options[option.Name] = option.Label
		}
		detail.Variants = append(detail.Variants, shopping.Variant{
			ID: wire.ID, Title: wire.Title, Price: wire.Price.toMoney(), IsAvailable: wire.isAvailable(), Options: options,
			PriceUnit: wire.QuantityUnit.getName(), QuantityStep: wire.QuantityUnit.formatMeasure(1), Listing: wire.toListing(),
		})
		titles = append(titles, wire.Title)
	}
	detail.Warnings = r.formatMessages("product.variants", titles)
	if combinationCount := r.Product.countCombinations(); !hasSelection && combinationCount > len(titles) {
		const format = "The shop listed %d variants for %d combinations of options. Give the options param to get another."
		detail.Warnings = append(detail.Warnings, fmt.Sprintf(format, len(titles), combinationCount))
	}
	return &detail
}

// convertDescription returns a description as plain text, or "" if it is not UCP's object of formats.
func convertDescription(description jsontext.Value) string {
	var formats struct {
		Plain    string `json:"plain"`
		HTML     string `json:"html"`
		Markdown string `json:"markdown"`
	}
	if json.Unmarshal(description, &formats, jsontext.AllowInvalidUTF8(true)) != nil {
		return ""
	}
	return cmp.Or(formats.Plain, htmlpage.ConvertFragment(formats.HTML), formats.Markdown)
}
