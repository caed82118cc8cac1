package ucp

import (
	"cmp"
	"slices"

	"github.com/nodmcp/nod-mcp/nod/model"
	"github.com/nodmcp/nod-mcp/nod/shopping"
)

const (
	cartCapability  = shoppingService + ".cart"
	orderCapability = shoppingService + ".order"
)

// capabilityActions lists the capabilities that offer actions. The others are only shown.
var capabilityActions = []struct {
	capability string
	actions    []string
}{
	{capability: shoppingService + ".catalog.search", actions: []string{shopping.ActionSearch}},
	{capability: shoppingService + ".catalog.lookup", actions: []string{shopping.ActionGetProduct}},
	{capability: cartCapability, actions: []string{shopping.ActionAddToCart, shopping.ActionUpdateCart, shopping.ActionViewCart}},
	{capability: shoppingService + ".checkout", actions: []string{shopping.ActionPlaceOrder, shopping.ActionCheckout}},
	{capability: orderCapability, actions: []string{shopping.ActionCheckStatus}},
}

func (r *reader) addOffers(capabilities []entry, services []service) {
	service, serviceReason := r.selectService(services)
	_, cartRevision := r.findCapability(capabilities, cartCapability)
	for _, row := range capabilityActions {
		capability, revision := r.findCapability(capabilities, row.capability)
		// Before 2026-04-08 the order capability has only webhooks, which a client cannot call.
		hasOnlyWebhooks := row.capability == orderCapability && min(revision, r.Version) < firstCallableRevision
		if revision == "" || hasOnlyWebhooks {
			continue
		}
		uncallableReason := serviceReason
		if uncallableReason == "" && !slices.Contains(supportedRevisions, revision) {
			uncallableReason = formatRevisionMismatch(revision)
		}
		binding := model.ShopBinding{Platform: model.ProtocolUCP, Revision: r.Version, HasCart: slices.Contains(supportedRevisions, cartRevision)}
		if uncallableReason == "" {
			binding.Transport = model.ShopTransport(service.Name)
		}
		for _, action := range row.actions {
			offer := shopping.NewOffer(action, "ucp.capabilities."+row.capability, cmp.Or(service.URL, r.Base.String()), binding)
			offer.UncallableReason = uncallableReason
			if notes := capability.value.Get("config", "notes"); notes.Given() {
				offer.Details = []model.Detail{{Name: "notes", JSON: notes.Raw()}}
			}
			r.Offers = append(r.Offers, offer)
		}
	}
}

// findCapability returns a capability's entry for the profile's revision, or else its first entry. revision is "" if it has none.
func (r *reader) findCapability(capabilities []entry, name string) (found entry, revision string) {
	for _, capability := range capabilities {
		entryRevision := cmp.Or(capability.value.Get("version").Text(), r.Version)
		isBetter := revision == "" || (entryRevision == r.Version && revision != r.Version)
		if capability.name == name && isBetter {
			found = capability
			revision = entryRevision
		}
	}
	return found, revision
}
