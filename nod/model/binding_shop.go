package model

import "strings"

// A ShopTransport is how a platform's API is called.
type ShopTransport string

// The transports. The zero ShopTransport means that the shop shares no revision or transport with this client.
const (
	ShopTransportMCP  ShopTransport = "mcp"
	ShopTransportREST ShopTransport = "rest"
)

// A ShopBinding is a shopping action of a platform's API.
type ShopBinding struct {
	Platform  Protocol // ProtocolUCP or ProtocolWooCommerce
	Transport ShopTransport
	Revision  string // the UCP revision in use
	HasCart   bool   // the shop keeps carts, so a checkout can start from one

	// The other fields describe a WooCommerce store.
	StoreURL        string // the base of the links that a person opens, ending in "/"
	Currency        string // "" if the store has no product
	PriceScale      int    // the number of fraction digits in the API's amounts
	HasCheckoutLink bool   // one link can fill the browser's cart, as from WooCommerce 10.0
}

// Protocol implements Binding.
func (b ShopBinding) Protocol() Protocol {
	if b.Transport == "" {
		return ProtocolNone
	}
	return b.Platform
}

func (b ShopBinding) String() string {
	if b.Platform == ProtocolWooCommerce {
		return "WooCommerce"
	}
	return strings.ToUpper(string(b.Platform))
}
