package woocommerce

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"github.com/nodmcp/nod-mcp/nod/executor/shop"
	"github.com/nodmcp/nod-mcp/nod/internal/format"
	"github.com/nodmcp/nod-mcp/nod/internal/format/htmlpage"
	"github.com/nodmcp/nod-mcp/nod/shopping"
)

const (
	variationPageSize     = 100 // the most that the API allows
	maxVariationPageCount = 5
	noMatchWarning        = "This store matches the whole query as one substring of a title or SKU. Try one word, in the singular."
)

// A product is a product or one of its variations. Its texts are HTML.
type product struct {
	ID               int64  `json:"id"`
	Name             string `json:"name"`
	Type             string `json:"type"`
	Variation        string `json:"variation"` // a variation's labels, such as "Size: Small"
	Permalink        string `json:"permalink"`
	Description      string `json:"description"`
	ShortDescription string `json:"short_description"`
	Prices           struct {
		denomination
		Price amount `json:"price"`
		Range struct {
			Min amount `json:"min_amount"`
			Max amount `json:"max_amount"`
		} `json:"price_range"`
	} `json:"prices"`
	Attributes []struct {
		Name          string `json:"name"`
		HasVariations bool   `json:"has_variations"`
		Terms         []struct {
			Name string `json:"name"`
			Slug string `json:"slug"`
		} `json:"terms"`
	} `json:"attributes"`
	Variations []struct {
		ID         int64 `json:"id"`
		Attributes []struct {
			Name string `json:"name"`
			Slug string `json:"value"` // "" for any value
		} `json:"attributes"`
	} `json:"variations"`
	IsPurchasable bool `json:"is_purchasable"`
	IsInStock     bool `json:"is_in_stock"`
}

func (b *backend) SearchProducts(search shop.Search) (shop.Operation[*shopping.ProductList], error) {
	page, err := strconv.Atoi(cmp.Or(search.Cursor, "1"))
	if err != nil || page < 1 {
		return shop.Operation[*shopping.ProductList]{}, fmt.Errorf("param cursor is %.60q; give next_cursor of the previous page", search.Cursor)
	}
	query := url.Values{"search": {search.Query}, "per_page": {strconv.Itoa(shop.PageSize)}, "page": {strconv.Itoa(page)}}
	// The store reads a bound in its own currency and scale. Rounding outward loses no match, and the executor applies the exact bounds.
	isInStoreCurrency := search.Filter.Currency() == b.binding.Currency
	if isInStoreCurrency && !search.Filter.Min.IsZero() {
		query.Set("min_price", search.Filter.Min.FloorUnits(b.binding.PriceScale).String())
	}
	if isInStoreCurrency && !search.Filter.Max.IsZero() {
		query.Set("max_price", search.Filter.Max.CeilUnits(b.binding.PriceScale).String())
	}
	address := b.buildURL("products", query)
	send := func(ctx context.Context, client *http.Client) (*shopping.ProductList, error) {
		var products []product
		pageCount, err := getJSON(ctx, client, address, &products)
		if err != nil {
			return nil, err
		}
		list := &shopping.ProductList{}
		for i := range products {
			list.Products = append(list.Products, products[i].toSummary())
		}
		if page < pageCount {
			list.NextCursor = strconv.Itoa(page + 1)
		}
		if len(products) == 0 {
			list.Warnings = []string{noMatchWarning}
		}
		return list, nil
	}
	return shop.Operation[*shopping.ProductList]{Method: http.MethodGet, URL: address, Send: send}, nil
}

// toSummary returns the product as a search lists it.
func (p *product) toSummary() shopping.Product {
	summary := shopping.Product{
		ID: formatID(p.ID), Title: htmlpage.ConvertFragment(p.Name), URL: format.ResolveURL(&url.URL{}, p.Permalink),
		Price: p.getPrice(), IsUnavailable: !p.isAvailable(), Options: map[string][]string{},
	}
	if p.Prices.Range.Min.isKnown {
		summary.SetPriceRange(p.Prices.toMoney(p.Prices.Range.Min), p.Prices.toMoney(p.Prices.Range.Max))
	}
	for _, attribute := range p.Attributes {
		if !attribute.HasVariations {
			continue
		}
		name := htmlpage.ConvertFragment(attribute.Name)
		for _, term := range attribute.Terms {
			summary.Options[name] = append(summary.Options[name], htmlpage.ConvertFragment(term.Name))
		}
	}
	if p.Type == "simple" {
		summary.VariantID = summary.ID
	}
	return summary
}

func (p *product) isAvailable() bool { return p.IsInStock && p.IsPurchasable }

// getPrice returns the zero Money for a product with no price, which the API gives as "0" and not purchasable.
func (p *product) getPrice() shopping.Money {
	if p.Prices.Price.units == 0 && !p.IsPurchasable {
		return shopping.Money{}
	}
	return p.Prices.toMoney(p.Prices.Price)
}

func (p *product) toVariant() shopping.Variant {
	title := htmlpage.ConvertFragment(cmp.Or(p.Variation, p.Name))
	return shopping.Variant{ID: formatID(p.ID), Title: title, Price: p.getPrice(), IsAvailable: p.isAvailable()}
}

func (b *backend) GetProduct(query shop.ProductQuery) (shop.Operation[*shopping.Product], error) {
	id, isID := parseID(query.ID)
	if !isID {
		return shop.Operation[*shopping.Product]{}, fmt.Errorf("param id is %.60q; give a product's numeric ID from search", query.ID)
	}
	address := b.buildURL("products/"+formatID(id), nil)
	send := func(ctx context.Context, client *http.Client) (*shopping.Product, error) {
		var wire product
		if _, err := getJSON(ctx, client, address, &wire); err != nil {
			return nil, err
		}
		if wire.ID != id {
			return nil, fmt.Errorf("the store did not return product %d", id)
		}
		detail := wire.toSummary()
		detail.VariantID = ""
		detail.Description = cmp.Or(htmlpage.ConvertFragment(wire.Description), htmlpage.ConvertFragment(wire.ShortDescription))
		if len(wire.Variations) > 0 || wire.Type == "variable" {
			return &detail, b.addVariations(ctx, client, &wire, &detail)
		}
		detail.Variants = []shopping.Variant{wire.toVariant()}
		return &detail, nil
	}
	return shop.Operation[*shopping.Product]{Method: http.MethodGet, URL: address, Send: send}, nil
}

// addVariations requests the prices and stock of a variable product's variations, which the product itself lacks.
func (b *backend) addVariations(ctx context.Context, client *http.Client, parent *product, detail *shopping.Product) error {
	optionsByID := parent.indexVariationOptions()
	detail.Variants = []shopping.Variant{}
	query := url.Values{"type": {"variation"}, "parent": {detail.ID}, "per_page": {strconv.Itoa(variationPageSize)}}
	for page := 1; page <= maxVariationPageCount; page++ {
		query.Set("page", strconv.Itoa(page))
		var variations []product
		pageCount, err := getJSON(ctx, client, b.buildURL("products", query), &variations)
		if err != nil {
			return err
		}
		for i := range variations[:min(len(variations), variationPageSize)] {
			// The parent lists only the variations that the store shows.
			if options, isListed := optionsByID[variations[i].ID]; isListed {
				variant := variations[i].toVariant()
				variant.Options = options
				detail.Variants = append(detail.Variants, variant)
			}
		}
		if page >= pageCount {
			return nil
		}
	}
	detail.Warnings = []string{fmt.Sprintf("Only the first %d variants were read.", maxVariationPageCount*variationPageSize)}
	return nil
}

// indexVariationOptions returns the options of each variation, with labels ("X-Large") in place of slugs ("x-large").
func (p *product) indexVariationOptions() map[int64]map[string]string {
	type term struct{ attribute, slug string }
	labels := map[term]string{}
	for _, attribute := range p.Attributes {
		for _, entry := range attribute.Terms {
			labels[term{attribute: attribute.Name, slug: entry.Slug}] = htmlpage.ConvertFragment(entry.Name)
		}
	}
	optionsByID := make(map[int64]map[string]string, len(p.Variations))
	for _, variation := range p.Variations {
		options := map[string]string{}
		for _, attribute := range variation.Attributes {
			if attribute.Slug != "" {
				label := labels[term{attribute: attribute.Name, slug: attribute.Slug}]
				options[htmlpage.ConvertFragment(attribute.Name)] = cmp.Or(label, attribute.Slug)
			}
		}
		optionsByID[variation.ID] = options
	}
	return optionsByID
}

func formatID(id int64) string { return strconv.FormatInt(id, 10) }

// parseID accepts only the form that formatID writes, so that equal IDs are equal strings.
func parseID(text string) (id int64, isID bool) {
	id, err := strconv.ParseInt(text, 10, 64)
	return id, err == nil && strings.IndexAny(text, "123456789") == 0
}
