package ucp

import (
	"cmp"
	"context"
	"encoding/json/jsontext"
	"math/big"
	"net/http"
	"slices"

	"github.com/nodmcp/nod-mcp/nod/executor/shop"
	"github.com/nodmcp/nod-mcp/nod/model"
	"github.com/nodmcp/nod-mcp/nod/shopping"
)

type searchRequest struct {
	Query   string         `json:"query"`
	Context requestContext `json:"context,omitzero"`
	Filters struct {
		Price struct {
			Min *big.Int `json:"min,omitzero"`
			Max *big.Int `json:"max,omitzero"`
		} `json:"price"`
	} `json:"filters,omitzero"`
	Pagination struct {
		Limit  int    `json:"limit"`
		Cursor string `json:"cursor,omitempty"`
	} `json:"pagination"`
}

type searchResponse struct {
	envelope
	Products   []product `json:"products"`
	Pagination struct {
		HasNextPage bool   `json:"has_next_page"`
		Cursor      string `json:"cursor"`
	} `json:"pagination"`
}

func (r *searchResponse) isPresent() bool { return r.Products != nil }

type product struct {
	ID          string         `json:"id"`
	Title       string         `json:"title"`
	Description jsontext.Value `json:"description"`
	URL         string         `json:"url"`
	PriceRange  struct {
		Min price `json:"min"`
		Max price `json:"max"`
	} `json:"price_range"`
	Options []struct {
		Name   string           `json:"name"`
		Values []selectedOption `json:"values"`
	} `json:"options"`
	Variants []variant `json:"variants"`
}

type variant struct {
	ID           string `json:"id"`
	Title        string `json:"title"`
	URL          string `json:"url"`
	Price        price  `json:"price"`
	Availability struct {
		IsAvailable *bool `json:"available"`
	} `json:"availability"`
	Options      []selectedOption `json:"options"`
	QuantityUnit quantityUnit     `json:"quantity_unit"`
	CheckoutURL  string           `json:"checkout_url"`
	Seller       struct {
		Name   string `json:"name"`
		Domain string `json:"domain"`
		URL    string `json:"url"`
	} `json:"seller"`
}

type selectedOption struct {
	Name  string `json:"name"`
	Label string `json:"label"`
}

type price struct {
	Amount   *int64 `json:"amount"`
	Currency string `json:"currency"`
}

func (p price) toMoney() shopping.Money {
	if p.Amount == nil {
		return shopping.Money{}
	}
	return shopping.NewMoneyFromMinorUnits(*p.Amount, p.Currency)
}

func (b *backend) SearchProducts(search shop.Search) (shop.Operation[*shopping.ProductList], error) {
	payload := searchRequest{Query: search.Query, Context: requestContext{Country: search.Country, Currency: search.Currency}}
	payload.Pagination.Limit = shop.PageSize
	payload.Pagination.Cursor = search.Cursor
	scale := shopping.GetMinorUnitScale(search.Filter.Currency())
	if !search.Filter.Min.IsZero() {
		payload.Filters.Price.Min = search.Filter.Min.CeilUnits(scale)
	}
	if !search.Filter.Max.IsZero() {
		payload.Filters.Price.Max = search.Filter.Max.FloorUnits(scale)
	}
	request := call{method: searchCatalog, payload: shop.EncodeJSON(payload)}
	return newOperation(b, request, func(ctx context.Context, client *http.Client) (*shopping.ProductList, error) {
		var response searchResponse
		if err := b.sendCall(ctx, client, request, &response); err != nil {
			return nil, err
		}
		return response.toProductList(), nil
	}), nil
}

func (r *searchResponse) toProductList() *shopping.ProductList {
	list := &shopping.ProductList{}
	var titles []string
	for i := range r.Products {
		list.Products = append(list.Products, r.Products[i].toSummary())
		titles = append(titles, r.Products[i].Title)
	}
	if r.Pagination.HasNextPage {
		list.NextCursor = r.Pagination.Cursor
	}
	list.Warnings = r.formatMessages("products", titles)
	return list
}

// toSummary returns the product as a search lists it.
func (p *product) toSummary() shopping.Product {
	summary := shopping.Product{ID: p.ID, Title: p.Title, URL: keepHTTPS(p.URL), Options: map[string][]string{}}
	summary.SetPriceRange(p.PriceRange.Min.toMoney(), p.PriceRange.Max.toMoney())
	for _, option := range p.Options {
		for _, value := range option.Values {
			summary.Options[option.Name] = append(summary.Options[option.Name], value.Label)
		}
	}
	if len(p.Variants) == 0 {
		return summary
	}
	// A shop lists only some variants, so the list proves something about the product only if it has every combination.
	if p.countCombinations() <= len(p.Variants) {
		summary.IsUnavailable = !slices.ContainsFunc(p.Variants, variant.isAvailable)
		if len(p.Variants) == 1 {
			summary.VariantID = p.Variants[0].ID
		}
	}
	featured := &p.Variants[max(slices.IndexFunc(p.Variants, variant.isAvailable), 0)]
	summary.Listing = featured.toListing()
	if summary.URL == "" {
		summary.URL = keepHTTPS(featured.URL)
	}
	if summary.Price.IsZero() {
		summary.Price = featured.Price.toMoney()
	}
	return summary
}

// countCombinations returns the number of combinations of the product's options, up to a bound that prevents overflow.
func (p *product) countCombinations() int {
	const maxCount = 10_000
	count := 1
	for _, option := range p.Options {
		count = min(count*max(len(option.Values), 1), maxCount)
	}
	return count
}

// isAvailable is true unless the shop says otherwise, since availability is optional.
func (v variant) isAvailable() bool {
	return v.Availability.IsAvailable == nil || *v.Availability.IsAvailable
}

// toListing is empty unless the variant names a seller, as only a marketplace does.
func (v variant) toListing() shopping.Listing {
	seller := cmp.Or(v.Seller.Domain, model.HostOf(v.Seller.URL), v.Seller.Name)
	if seller == "" {
		return shopping.Listing{}
	}
	return shopping.Listing{Seller: seller, CheckoutURL: keepHTTPS(v.CheckoutURL)}
}
