package discovery

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/nodmcp/nod-mcp/nod/internal/format"
	"github.com/nodmcp/nod-mcp/nod/internal/format/htmlpage"
	"github.com/nodmcp/nod-mcp/nod/internal/format/pagefacts"
	"github.com/nodmcp/nod-mcp/nod/model"
)

const (
	hoursAction   = "get_hours"
	contactAction = "contact_support"
)

// parsePage tokenizes an HTML response, once for all formats. It fails only if ctx is done, which skips fact extraction.
func parsePage(ctx context.Context, response *fetchResult) (*htmlpage.Page, error) {
	page := htmlpage.Parse(response.URL, response.Header.Get("Content-Type"), response.Body)
	return &page, context.Cause(ctx)
}

// mergePage returns a copy of a profile's or platform's manifest, with the facts of pageManifest added.
func mergePage(manifest, pageManifest *model.Manifest) *model.Manifest {
	merged := *manifest
	merged.Business = pageManifest.Business
	merged.Business.Name = cmp.Or(pageManifest.Business.Name, manifest.Business.Name)
	merged.PageURL = pageManifest.URL
	merged.ContactPageURL = pageManifest.ContactPageURL
	merged.Policy.HumanFallback = cmp.Or(manifest.Policy.HumanFallback, pageManifest.Policy.HumanFallback)
	merged.ParseWarnings = slices.Concat(manifest.ParseWarnings, pageManifest.ParseWarnings)
	// A platform's offer wins, except for hours: the page's cost no request.
	merged.Offers = slices.Clone(manifest.Offers)
	if format.HasOffer(pageManifest.Offers, hoursAction) {
		merged.Offers = removeOffers(merged.Offers, hoursAction)
	}
	for _, offer := range pageManifest.Offers {
		if !format.HasOffer(merged.Offers, offer.Action.Name) {
			merged.Offers = append(merged.Offers, offer)
		}
	}
	merged.Raw = cmp.Or(manifest.Raw, pageManifest.Raw)
	if manifest.Raw != "" && pageManifest.Raw != "" {
		merged.Raw = "[" + manifest.Raw + "," + pageManifest.Raw + "]"
	}
	return &merged
}

func removeOffers(offers []model.Offer, actionName string) []model.Offer {
	return slices.DeleteFunc(offers, func(offer model.Offer) bool { return offer.Action.Name == actionName })
}

// ExtendManifest returns manifest, with the facts of the contact page added if action needs them.
func (c *Client) ExtendManifest(ctx context.Context, manifest *model.Manifest, action *model.Action) *model.Manifest {
	if manifest.ContactPageURL == "" {
		return manifest
	}
	needsHours := action.Name == hoursAction && !format.HasOffer(manifest.Offers, hoursAction)
	needsPhone := action.Name == contactAction && !pagefacts.HasPhone(&manifest.Business)
	if !needsHours && !needsPhone {
		return manifest
	}
	domain := manifest.Domain
	contactPage, err := c.getPageManifest(ctx, domain, manifest.ContactPageURL, func(page *htmlpage.Page) *model.Manifest {
		// The link may redirect to a social network, whose phone and hours are not the business's.
		if !domain.IsFirstParty(page.URL.String()) && model.HostOf(page.URL.String()) != model.HostOf(manifest.ContactPageURL) {
			return &model.Manifest{}
		}
		// A page with no facts is cached like any other.
		facts, _ := pagefacts.Parse(domain, page, c.config.Now())
		return facts
	})
	extended := *manifest
	switch {
	case err != nil:
		message := fmt.Sprintf("The contact page %.200s could not be read: %.200s.", manifest.ContactPageURL, err)
		extended.ParseWarnings = slices.Concat([]model.ParseWarning{{Message: message}}, manifest.ParseWarnings)
	case needsHours && format.HasOffer(contactPage.Offers, hoursAction):
		extended.Offers = replaceOffer(manifest.Offers, contactPage.Offers, hoursAction)
		extended.Business.HoursText = contactPage.Business.HoursText
		if slices.ContainsFunc(contactPage.Business.Locations, func(location model.Location) bool { return location.Hours != nil }) {
			extended.Business.Locations = contactPage.Business.Locations
		}
	case needsPhone && format.HasOffer(contactPage.Offers, contactAction):
		extended.Offers = replaceOffer(manifest.Offers, contactPage.Offers, contactAction)
		newContacts := slices.DeleteFunc(slices.Clone(contactPage.Business.Contacts), func(contact model.Contact) bool {
			return slices.Contains(manifest.Business.Contacts, contact)
		})
		extended.Business.Contacts = slices.Concat(newContacts, manifest.Business.Contacts)
	}
	return &extended
}

// replaceOffer returns a copy of offers in which the named action has the offer from replacements, which must have one.
func replaceOffer(offers, replacements []model.Offer, actionName string) []model.Offer {
	index := slices.IndexFunc(replacements, func(offer model.Offer) bool { return offer.Action.Name == actionName })
	return append(removeOffers(slices.Clone(offers), actionName), replacements[index])
}
