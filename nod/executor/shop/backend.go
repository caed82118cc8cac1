package shop

import (
	"context"
	"net/http"

	"github.com/nodmcp/nod-mcp/nod/model"
	"github.com/nodmcp/nod-mcp/nod/pipeline"
	"github.com/nodmcp/nod-mcp/nod/shopping"
)

// PageSize is the number of products that a search requests.
const PageSize = 10

// A BackendOpener returns the Backend of the shop that a target's offer belongs to. binding is that offer's. It does no I/O.
type BackendOpener func(target *pipeline.Target, binding model.ShopBinding) Backend

// A Backend maps the shopping model to one platform's API. Its methods only build operations.
type Backend interface {
	SearchProducts(Search) (Operation[*shopping.ProductList], error)
	GetProduct(ProductQuery) (Operation[*shopping.Product], error)
	GetCart(cartID string) (Operation[CartHandle], error)
	// NewCart returns an empty cart that the shop does not know yet.
	NewCart() CartHandle
}

// An OrderBackend is a Backend whose platform can report on an order.
type OrderBackend interface {
	GetOrder(orderID string) (Operation[*shopping.Order], error)
}

// A CartHandle is a cart as it was read, with the platform's own state that a write must send back.
type CartHandle interface {
	Contents() *shopping.Cart
	UpdateCart(CartUpdate) Operation[*shopping.Cart]
	// CreateCheckout never completes the checkout. The result's ContinueURL is where the user pays.
	CreateCheckout(Checkout) Operation[*shopping.Cart]
}

// An Operation is one shopping action, ready to send. If it takes several requests, Method, URL and Body are those of the main one.
type Operation[T any] struct {
	Method, URL string
	Body        []byte
	// Send returns a *ResponseError if the shop answered with anything but the expected result.
	Send func(context.Context, *http.Client) (T, error)
}

// A Search is the input of the search action.
type Search struct {
	Query    string
	Filter   shopping.PriceFilter
	Currency string // the preferred currency, or ""
	Country  shopping.Country
	Cursor   string
}

// A ProductQuery is the input of the get_product action.
type ProductQuery struct {
	ID      string
	Options map[string]string // a label, by option name
	Country shopping.Country
}

// A CartUpdate is what a cart should hold after a write.
type CartUpdate struct {
	Lines   []shopping.Line // every line, the unchanged ones included
	Coupon  string          // a code that the cart does not have yet, or ""
	Country shopping.Country
}

// A Checkout is the input of the checkout action.
type Checkout struct {
	CartUpdate
	Buyer, Address map[string]string // nil if not given
}
