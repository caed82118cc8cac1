package shopping

import (
	"slices"

	"github.com/nodmcp/nod-mcp/nod/model"
)

// The names of the shopping actions, as in model.Offer.Name.
const (
	ActionSearch      = "search"
	ActionGetProduct  = "get_product"
	ActionAddToCart   = "add_to_cart"
	ActionUpdateCart  = "update_cart"
	ActionViewCart    = "view_cart"
	ActionCheckout    = "checkout"
	ActionPlaceOrder  = "place_order" // the same as ActionCheckout
	ActionCheckStatus = "check_status"
)

// The fields of the buyer and address params, which have UCP's names.
const (
	BuyerFields   = "first_name, last_name, email, phone_number"
	AddressFields = "first_name, last_name, street_address, extended_address, address_locality, address_region, " +
		"postal_code, address_country, phone_number"
)

// ListParameters returns all the params of a shopping action. A verdict, read_api_docs and the check of a call's params all use this table.
func ListParameters(action string) []model.Parameter {
	country := model.Parameter{Name: "country", Type: "string", Description: "The buyer's two-letter country code. Default: the user's."}
	cartID := model.Parameter{Name: "cart_id", Type: "string", Description: "From add_to_cart."}
	items := model.Parameter{Name: "items", Type: "array", Description: `[{"id": variant ID, "quantity": 1}]`}
	switch action {
	case ActionSearch:
		return []model.Parameter{
			{Name: "query", Type: "string", Required: true},
			{Name: "min_price", Type: "number", Description: "In whole units, such as 39.99."},
			{Name: "max_price", Type: "number", Description: "In whole units."},
			{Name: "currency", Type: "string", Description: "Of the price filter. Default: the country's."},
			country,
			{Name: "cursor", Type: "string", Description: "next_cursor of the previous page."},
		}
	case ActionGetProduct:
		return []model.Parameter{
			{Name: "id", Type: "string", Required: true, Description: "A product ID from search."},
			{Name: "options", Type: "object", Description: `Labels by option name, such as {"Size": "M"}.`},
			country,
		}
	case ActionAddToCart:
		cartID.Description = "Omit it to start a cart."
		return []model.Parameter{markRequired(items), markRequired(country), cartID, {Name: "coupon", Type: "string"}}
	case ActionUpdateCart:
		items.Description += " sets each quantity, and 0 removes the line."
		return []model.Parameter{markRequired(cartID), markRequired(items), markRequired(country)}
	case ActionViewCart:
		return []model.Parameter{markRequired(cartID)}
	case ActionCheckout, ActionPlaceOrder:
		items.Description += ", if there is no cart_id."
		return []model.Parameter{
			cartID, items, markRequired(country),
			{Name: "buyer", Type: "object", Description: "Needs approval. Fields: " + BuyerFields + "."},
			{Name: "address", Type: "object", Description: "Needs approval. Fields: " + AddressFields + "."},
		}
	case ActionCheckStatus:
		return []model.Parameter{{Name: "order_id", Type: "string", Required: true}}
	}
	return nil
}

func markRequired(parameter model.Parameter) model.Parameter {
	parameter.Required = true
	return parameter
}

// NewOffer returns the offer of a shopping action at endpointURL, with the params that the binding's shop takes.
func NewOffer(action, field, endpointURL string, binding model.ShopBinding) model.Offer {
	offer := model.Offer{
		Name: action, Action: model.ActionNamed(action), Field: field,
		URL: endpointURL, Binding: binding, Authentication: model.AuthUnspecified,
	}
	if binding.Protocol() != model.ProtocolNone {
		offer.Parameters = adaptParameters(ListParameters(action), binding)
	}
	switch action {
	case ActionCheckout, ActionPlaceOrder:
		offer.CompletedBy = model.CompletedByBuyer
	case ActionCheckStatus:
		offer.Authentication = "bearer"
	}
	return offer
}

func adaptParameters(parameters []model.Parameter, binding model.ShopBinding) []model.Parameter {
	isWooCommerce := binding.Platform == model.ProtocolWooCommerce
	for i := range parameters {
		// A WooCommerce cart is the same in every country.
		if isWooCommerce && parameters[i].Name == "country" {
			parameters[i].Required = false
		}
	}
	return slices.DeleteFunc(parameters, func(parameter model.Parameter) bool {
		// No WooCommerce link carries personal data to the browser.
		isPersonal := parameter.Name == "buyer" || parameter.Name == "address"
		return (isPersonal && isWooCommerce) || (parameter.Name == "cart_id" && !binding.HasCart)
	})
}
