package demo

import (
	"slices"
	"strings"
)

// A ucpStock is a product as the shop stores it. Each size is a variant, and one with no sizes has a single variant.
type ucpStock struct {
	id, title, description string
	priceCents             int
	sizes                  []string
	soldOutSize            string
}

func listUCPStock() []ucpStock {
	shoeSizes := []string{"8", "9", "10", "11"}
	return []ucpStock{
		{id: "ridge", title: "Ridge trail shoe", description: "A light shoe.", priceCents: 9800, sizes: shoeSizes, soldOutSize: "11"},
		{id: "scree", title: "Scree trail shoe", description: "A shoe with a rock plate.", priceCents: 11900, sizes: shoeSizes},
		{id: "summit", title: "Summit trail shoe", description: "A waterproof shoe for winter.", priceCents: 15500, sizes: shoeSizes},
		{id: "shell", title: "Drizzle rain jacket", description: "It packs into its pocket.", priceCents: 8900, sizes: []string{"S", "M", "L"}},
		{id: "socks", title: "Wool socks", description: "One pair, in one size.", priceCents: 1850},
		{id: "flask", title: "Steel flask", description: "It holds 750 ml.", priceCents: 2400},
	}
}

type ucpPrice struct {
	Amount   int    `json:"amount"`
	Currency string `json:"currency"`
}

type ucpDescription struct {
	Plain string `json:"plain"`
}

type ucpSelection struct {
	Name  string `json:"name,omitempty"`
	Label string `json:"label"`
}

type ucpOption struct {
	Name   string         `json:"name"`
	Values []ucpSelection `json:"values"`
}

type ucpProduct struct {
	ID          string         `json:"id"`
	Title       string         `json:"title"`
	Description ucpDescription `json:"description"`
	URL         string         `json:"url"`
	PriceRange  struct {
		Min ucpPrice `json:"min"`
		Max ucpPrice `json:"max"`
	} `json:"price_range"`
	Options  []ucpOption  `json:"options,omitempty"`
	Variants []ucpVariant `json:"variants"`
}

type ucpVariant struct {
	ID           string         `json:"id"`
	Title        string         `json:"title"`
	Description  ucpDescription `json:"description"`
	Price        ucpPrice       `json:"price"`
	Availability struct {
		IsAvailable bool `json:"available"`
	} `json:"availability"`
	Options []ucpSelection `json:"options,omitempty"`
}

func (s ucpStock) toProduct() ucpProduct {
	price := ucpPrice{Amount: s.priceCents, Currency: ucpCurrency}
	product := ucpProduct{ID: s.id, Title: s.title, Description: ucpDescription{Plain: s.description}, URL: ucpOrigin + "/products/" + s.id}
	product.PriceRange.Min = price
	product.PriceRange.Max = price
	variant := ucpVariant{ID: s.id + "-1", Title: s.title, Description: product.Description, Price: price}
	variant.Availability.IsAvailable = true
	if s.sizes == nil {
		product.Variants = []ucpVariant{variant}
		return product
	}
	option := ucpOption{Name: "Size"}
	for _, size := range s.sizes {
		option.Values = append(option.Values, ucpSelection{Label: size})
		variant.ID = s.id + "-" + strings.ToLower(size)
		variant.Title = s.title + ", size " + size
		variant.Availability.IsAvailable = size != s.soldOutSize
		variant.Options = []ucpSelection{{Name: option.Name, Label: size}}
		product.Variants = append(product.Variants, variant)
	}
	product.Options = []ucpOption{option}
	return product
}

func findUCPVariant(id string) (variant ucpVariant, found bool) {
	for _, stock := range listUCPStock() {
		for _, variant := range stock.toProduct().Variants {
			if variant.ID == id {
				return variant, true
			}
		}
	}
	return ucpVariant{}, false
}

type ucpCatalog struct{}

func (ucpCatalog) listOperations() []*operation {
	return []*operation{
		newOperation("POST /api/ucp/catalog/search", "search_catalog", "Search the catalog", searchUCPCatalog),
		newOperation("POST /api/ucp/catalog/product", "get_product", "Get a product's variants", getUCPProduct),
	}
}

type ucpSearchRequest struct {
	Query   string `json:"query"`
	Filters struct {
		Price struct {
			Min int  `json:"min,omitzero"`
			Max *int `json:"max,omitzero"`
		} `json:"price,omitzero"`
	} `json:"filters,omitzero"`
}

type ucpSearchResponse struct {
	ucpEnvelope
	Products []ucpProduct `json:"products"`
}

func searchUCPCatalog(request ucpSearchRequest) (ucpSearchResponse, error) {
	response := ucpSearchResponse{ucpEnvelope: newUCPEnvelope("success")}
	bounds := request.Filters.Price
	for _, stock := range listUCPStock() {
		isInRange := stock.priceCents >= bounds.Min && (bounds.Max == nil || stock.priceCents <= *bounds.Max)
		if isInRange && matchesQuery(stock.title+" "+stock.description, request.Query) {
			response.Products = append(response.Products, stock.toProduct())
		}
	}
	return response, nil
}

type ucpID struct {
	ID string `json:"id"`
}

type ucpProductResponse struct {
	ucpEnvelope
	Product ucpProduct `json:"product,omitzero"`
}

// getUCPProduct gives every variant whatever the selection, as UCP allows.
func getUCPProduct(request ucpID) (ucpProductResponse, error) {
	stock := listUCPStock()
	index := slices.IndexFunc(stock, func(candidate ucpStock) bool { return candidate.id == request.ID })
	if index < 0 {
		return ucpProductResponse{ucpEnvelope: newUCPNotFound(newNotFoundError("product", request.ID))}, nil
	}
	return ucpProductResponse{ucpEnvelope: newUCPEnvelope("success"), Product: stock[index].toProduct()}, nil
}
