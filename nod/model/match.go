package model

import (
	"cmp"
	"slices"
	"strings"

	"github.com/nodmcp/nod-mcp/nod/internal/fuzzy"
)

// resolveAction is ActionNamed that also knows the names that only this manifest has, such as those of its feeds.
func (m *Manifest) resolveAction(name string) *Action {
	action := ActionNamed(name)
	if !action.isUnknown {
		return action
	}
	for offer := range m.allOffers {
		if offer.Name == name || (offer.hasOwnName() && fuzzy.IsSameName(offer.Name, name)) {
			return offer.Action
		}
	}
	return action
}

// allOffers yields the offers and then the tools that an agent can start. It leaves out pages for people.
func (m *Manifest) allOffers(yield func(*Offer) bool) {
	for _, offers := range [][]Offer{m.Offers, m.Tools} {
		for i := range offers {
			if offers[i].CompletedBy != CompletedByPerson && !yield(&offers[i]) {
				return
			}
		}
	}
}

// matchOffer returns the offer whose endpoint serves an action, and the one that lists it by name. Both may be nil.
// For example, an MCP server lists order_food, and transactions.purchase serves it.
func (m *Manifest) matchOffer(action *Action, spelling string) (offer, listing *Offer) {
	offer = FindBestOffer(m.Offers, action, spelling)
	tool := FindBestOffer(m.Tools, action, spelling)
	listing = cmp.Or(tool, offer)
	if offer.HasEndpoint() {
		return offer, listing
	}
	if action.generic != nil && (listing != nil || m.Business.Industry.serves(action)) {
		offer = cmp.Or(FindBestOffer(m.Offers, action.generic, ""), offer)
		tool = cmp.Or(tool, FindBestOffer(m.Tools, action.generic, ""))
	}
	switch {
	case offer.HasEndpoint():
	case tool != nil:
		return tool.withTermsOf(offer), tool
	case !m.IsInferred:
		// A specific form serves the generic name, as any bookable service does for "booking".
		for specific := range m.allOffers {
			if specific.Action.generic == action && specific.URL != "" {
				return specific.withTermsOf(offer), specific
			}
		}
	}
	return offer, cmp.Or(listing, offer)
}

// withTermsOf returns the offer under the terms of declared, which has no endpoint of its own and may be nil.
// For example, the payment limits of transactions.purchase hold for an MCP server's place_order.
func (o *Offer) withTermsOf(declared *Offer) *Offer {
	if declared == nil || declared.Transaction == nil || o.Transaction != nil {
		return o
	}
	bound := *o
	bound.Transaction = declared.Transaction
	bound.Details = slices.Concat(o.Details, declared.Details)
	bound.Parameters = slices.Concat(o.Parameters, declared.Parameters)
	bound.RateLimit = cmp.Or(declared.RateLimit, o.RateLimit)
	return &bound
}

// FindBestOffer returns the offer of an action, or nil. It prefers one with an endpoint, then one whose name is spelling,
// then the first. It leaves out pages for people.
func FindBestOffer(offers []Offer, action *Action, spelling string) *Offer {
	var best *Offer
	for i := range offers {
		offer := &offers[i]
		isCandidate := offer.Action.key == action.key && offer.CompletedBy != CompletedByPerson
		if isCandidate && (best == nil || offer.outranks(best, spelling)) {
			best = offer
		}
	}
	return best
}

func (o *Offer) outranks(other *Offer, spelling string) bool {
	if !o.HasEndpoint() || !other.HasEndpoint() {
		return o.HasEndpoint()
	}
	return o.matchesSpelling(spelling) && !other.matchesSpelling(spelling)
}

// matchesSpelling tells apart the offers of one action, such as a cart's checkout and a direct order.
func (o *Offer) matchesSpelling(spelling string) bool {
	return fuzzy.IsSameName(o.Name, spelling) || (o.Name == "checkout" && strings.Contains(fuzzy.NormalizeName(spelling), "cart"))
}

// hasOwnName reports whether the offer's name may be absent from the action table.
func (o *Offer) hasOwnName() bool {
	return o.IsVariant || o.Action.isUnknown || o.Action.Is("get_feed")
}

// findPage returns the page where a person does an action, or nil. A page for that very action outranks one for its family.
func (m *Manifest) findPage(action *Action) *Offer {
	var familyPage *Offer
	for i := range m.Offers {
		page := &m.Offers[i]
		if page.CompletedBy != CompletedByPerson || page.URL == "" {
			continue
		}
		if page.Action.key == action.key {
			return page
		}
		if familyPage == nil && action.overlaps(page.Action) {
			familyPage = page
		}
	}
	return familyPage
}
