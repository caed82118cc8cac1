// Package shopping is the model that every shopping platform maps to: the actions and their params, products, money, carts and orders.
// The JSON form of its types is the data of a result. It does no I/O.
package shopping

// A ProductList is one page of a search.
type ProductList struct {
	Products   []Product `json:"products"`
	NextCursor string    `json:"next_cursor,omitempty"`
	Warnings   []string  `json:"-"`
}

// A Product is an entry of a catalog. A search leaves out its Description and Variants.
type Product struct {
	ID       string `json:"id"`
	Title    string `json:"title"`
	Price    Money  `json:"price,omitzero"`     // that of the cheapest variant
	MaxPrice Money  `json:"price_max,omitzero"` // that of the most expensive variant, if it is higher
	// IsUnavailable is true only if no variant can be bought.
	IsUnavailable bool                `json:"unavailable,omitzero"`
	URL           string              `json:"url,omitempty"`
	Options       map[string][]string `json:"options,omitempty"` // labels, by option name
	// VariantID is set in a search for a product with one variant, so that a cart needs no get_product call.
	VariantID string `json:"variant_id,omitempty"`
	Listing
	Description string    `json:"description,omitempty"` // plain text
	Variants    []Variant `json:"variants,omitzero"`
	Warnings    []string  `json:"-"`
}

// A Listing says where a marketplace's product is sold.
type Listing struct {
	Seller      string `json:"seller,omitempty"` // the seller's domain, or else its name
	CheckoutURL string `json:"checkout_url,omitempty"`
}

// A Variant is what a cart holds: one combination of a product's options.
type Variant struct {
	ID          string `json:"id"`
	Title       string `json:"title"`
	Price       Money  `json:"price,omitzero"`
	IsAvailable bool   `json:"available"`
	// PriceUnit and QuantityStep are set for goods that are sold by measure. With "lb" and "0.01 lb", quantity 150 costs 1.5 times Price.
	PriceUnit    string `json:"price_per,omitempty"`
	QuantityStep string `json:"quantity_step,omitempty"`
	Listing
	Options map[string]string `json:"-"` // a label, by option name
}

// SetPriceRange sets Price, and MaxPrice if it is higher.
func (p *Product) SetPriceRange(minPrice, maxPrice Money) {
	p.Price = minPrice
	if maxPrice.IsAbove(minPrice) {
		p.MaxPrice = maxPrice
	}
}

// A PriceFilter is a range of prices in one currency. Both bounds are inclusive, and the zero Money is no bound.
type PriceFilter struct{ Min, Max Money }

// Currency returns the currency of the bounds, or "" if there is no bound.
func (f PriceFilter) Currency() string {
	if f.Min.IsZero() {
		return f.Max.Currency()
	}
	return f.Min.Currency()
}

// Excludes reports whether all of a product's prices are out of range. It is false for a missing price, or one in another currency.
func (f PriceFilter) Excludes(product *Product) bool {
	highestPrice := product.Price
	if !product.MaxPrice.IsZero() {
		highestPrice = product.MaxPrice
	}
	return product.Price.IsAbove(f.Max) || f.Min.IsAbove(highestPrice)
}
