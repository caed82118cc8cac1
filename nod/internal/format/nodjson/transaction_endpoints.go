package nodjson

import (
	"cmp"
	"strings"

	"github.com/nodmcp/nod-mcp/nod/internal/jsondoc"
	"github.com/nodmcp/nod-mcp/nod/model"
)

// readCart offers each entry of cart_api. An entry such as "clear" is offered as cart_clear, which is no known action.
func (r *reader) readCart(cart jsondoc.Value, parent *model.Endpoint) {
	for entry := range cart.Members() {
		name := entry.Name()
		if name != "checkout" {
			if entry.Kind() != jsondoc.Object && !model.ActionNamed("cart_"+name).Known() {
				continue // a setting, such as "ttl_seconds"
			}
			name = model.ActionNamed("cart_" + name).Name
		}
		offer := r.addOffer(name, entry)
		if offer == nil {
			return
		}
		offer.IsCart = true
		inheritTerms(offer, parent)
		if name == "checkout" {
			applyOwnType(offer, entry)
		}
	}
}

// inheritTerms gives offer, which may be nil, the credential and the terms of the endpoint that it belongs to.
func inheritTerms(offer *model.Offer, parent *model.Endpoint) {
	if offer == nil {
		return
	}
	offer.ParentAuthentication = parent.Authentication
	if parent.Authentication == model.AuthUnspecified {
		offer.ParentAuthentication = cmp.Or(parent.ParentAuthentication, parent.Authentication)
	}
	offer.OAuth2 = cmp.Or(offer.OAuth2, parent.OAuth2)
	offer.Transaction = parent.Transaction

	// A checkout or a service is another way to make the transaction, so every term holds for it.
	family := offer.Action.Family().Name
	isTransaction := family == "place_order" || family == "booking"
	isParentForbidden := parent.RateLimit != nil && parent.RateLimit.Requests == 0
	if isTransaction && (offer.RateLimit == nil || isParentForbidden) {
		offer.RateLimit = parent.RateLimit
	}
	for _, detail := range parent.Details {
		isCancellationTerm := strings.Contains(detail.Name, "cancellation") && !offer.IsCart
		isRelevant := isTransaction || strings.HasPrefix(family, "modify_") || isCancellationTerm
		if isRelevant && findDetail(offer.Details, detail.Name) < 0 {
			offer.Details = append(offer.Details, detail)
		}
	}
}

// applyOwnType makes a checkout or a service whose own type is not "api" a transaction for people, whatever its parent's type.
func applyOwnType(offer *model.Offer, value jsondoc.Value) {
	if ownType := readNonAPIType(value.Get("type")); ownType != "" {
		offer.Transaction = &model.Transaction{Field: offer.Field, URL: offer.URL, NonAPIType: ownType}
	}
}
