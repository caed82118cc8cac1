package report

import (
	"encoding/json/v2"
	"strings"
	"time"

	"github.com/nodmcp/nod-mcp/nod/internal/jsondoc"
	"github.com/nodmcp/nod-mcp/nod/internal/sanitize"
	"github.com/nodmcp/nod-mcp/nod/pipeline"
	"github.com/nodmcp/nod-mcp/nod/shopping"
)

const (
	// maxMatchCount is how many matches a row shows, if they fit.
	maxMatchCount = 3
	// maxComparisonDataBytes is shared equally by the rows. It leaves space for their other fields.
	maxComparisonDataBytes = 25_000
	maxRowDataBytes        = 2500
)

// setData sets Data to the first matches of a response that fit the row's share of a result.
func (r *Row) setData(result *pipeline.Result, rowCount int, now time.Time) {
	maxBytes := min(maxComparisonDataBytes/rowCount, maxRowDataBytes)
	body := getResponseBody(result, now, &Notices{})
	r.HasMore = result.Response.NextPage != ""
	if result.Response.BinarySize != 0 {
		body = []byte("A file (" + result.Response.MediaType + ") at " + result.Plan.Preview.URL)
	}
	if getShoppingAction(result) == shopping.ActionSearch && r.setProducts(body, maxBytes) {
		return
	}
	if root, err := parseJSON(body); err == nil {
		for matchCount := maxMatchCount; matchCount > 0; matchCount-- {
			excerpt := excerptWriter{maxElementCount: matchCount, maxBytes: maxBytes}
			excerpt.writeValue(root)
			if len(excerpt.output) <= maxBytes {
				r.Data = sanitizeData(excerpt.output)
				r.HasMore = r.HasMore || excerpt.isTruncated
				return
			}
		}
	}
	r.Data = marshalJSON(sanitize.Text(sanitize.Truncate(string(body[:min(len(body), maxBytes+1)]), maxBytes)))
	r.HasMore = r.HasMore || len(body) > maxBytes
}

// A productExcerpt is the data of a row whose business is a shop.
type productExcerpt struct {
	Products []shopping.Product `json:"products"`
	// Cheapest is the cheapest available product of the shop's page, if Products lacks it. Shops order by relevance or date, not by price.
	Cheapest *shopping.Product `json:"cheapest,omitempty"`
}

// newProductExcerpt copies the first matchCount products, and the cheapest one, without their options.
func newProductExcerpt(products []shopping.Product, matchCount int) *productExcerpt {
	excerpt := &productExcerpt{}
	for _, product := range products[:min(len(products), matchCount)] {
		excerpt.Products = append(excerpt.Products, abridgeProduct(product))
	}
	if index := findCheapestProduct(products); index >= matchCount {
		excerpt.Cheapest = new(abridgeProduct(products[index]))
	}
	return excerpt
}

func abridgeProduct(product shopping.Product) shopping.Product {
	product.Options = nil
	product.Title = copyCell(product.Title)
	return product
}

// findCheapestProduct returns the index of the cheapest product that can be bought, or -1. Of equal prices, the first wins.
func findCheapestProduct(products []shopping.Product) int {
	cheapestIndex := -1
	for index, product := range products {
		if product.IsUnavailable || product.Price.IsZero() {
			continue
		}
		if cheapestIndex < 0 || products[cheapestIndex].Price.IsAbove(product.Price) {
			cheapestIndex = index
		}
	}
	return cheapestIndex
}

// setProducts keeps the largest excerpt of a shop's search that fits maxBytes. It reports whether there is one.
func (r *Row) setProducts(body []byte, maxBytes int) bool {
	var list shopping.ProductList
	if json.Unmarshal(body, &list) != nil {
		return false
	}
	var excerpt *productExcerpt
	for matchCount := maxMatchCount; matchCount > 0; matchCount-- {
		excerpt = newProductExcerpt(list.Products, matchCount)
		if r.setExcerpt(excerpt, len(list.Products), maxBytes) {
			return true
		}
	}
	// One product may take more than an equal share, since other rows take less.
	excerpt.Cheapest = nil
	return r.setExcerpt(excerpt, len(list.Products), maxRowDataBytes)
}

// setExcerpt sets Data to an excerpt of productCount products, unless it is longer than maxBytes.
func (r *Row) setExcerpt(excerpt *productExcerpt, productCount, maxBytes int) bool {
	data := sanitizeData(marshalJSON(excerpt))
	if len(data) > maxBytes {
		return false
	}
	r.Data = data
	r.excerpt = excerpt
	r.HasMore = r.HasMore || len(excerpt.Products) < productCount
	return true
}

// An excerptWriter copies JSON with only the first elements of each list of matches, and the start of each string.
// It stops early, with invalid output, once the output is longer than maxBytes.
type excerptWriter struct {
	maxElementCount, maxBytes int
	output                    []byte
	isTruncated               bool
}

func (w *excerptWriter) writeValue(value jsondoc.Value) {
	kind := value.Kind()
	if kind == jsondoc.String {
		w.isTruncated = w.isTruncated || len(value.Text()) > maxCellBytes
		w.output = append(w.output, marshalJSON(copyCell(value.Text()))...)
		return
	}
	raw := value.Raw()
	if kind != jsondoc.Object && kind != jsondoc.Array {
		w.output = append(w.output, raw[:min(len(raw), w.maxBytes+1)]...)
		return
	}
	w.output = append(w.output, raw[0])
	childCount := 0
	for child := range value.Children() {
		// A list of scalars, such as a product's sizes, would mislead if it were cut.
		isMatch := kind == jsondoc.Array && strings.HasPrefix(child.Raw(), "{")
		if len(w.output) > w.maxBytes || (isMatch && childCount >= w.maxElementCount) {
			w.isTruncated = true
			break
		}
		w.output = append(w.output, textIf(childCount > 0, ",")...)
		if kind == jsondoc.Object {
			w.output = append(append(w.output, marshalJSON(copyCell(child.Name()))...), ':')
		}
		w.writeValue(child)
		childCount++
	}
	w.output = append(w.output, raw[len(raw)-1])
}
