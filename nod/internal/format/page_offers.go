package format

import (
	"net/http"
	"slices"
	"strings"

	"github.com/nodmcp/nod-mcp/nod/model"
)

// NewHoursOffer returns the get_hours offer for hours that were read from the page at pageURL.
func NewHoursOffer(field, pageURL string) model.Offer {
	return NewOffer("get_hours", field, pageURL, model.ManifestBinding{})
}

// NewMenuOffer returns the view_menu offer for link. If link is "" or cannot be fetched over HTTPS, the endpoint is pageURL.
func (b *Builder) NewMenuOffer(field, link, pageURL string) model.Offer {
	link = UpgradeToHTTPS(b.Domain, link)
	offer := NewOffer("view_menu", field, link, model.RESTBinding{Method: http.MethodGet})
	if !IsHTTPS(link) {
		offer.URL = pageURL
		offer.Documentation = link
	}
	return offer
}

// AddLinkOffer offers a page where a person can do the named action, unless link is "" or the action has an offer.
func (b *Builder) AddLinkOffer(name, field, link string) {
	if link == "" || HasOffer(b.Offers, name) {
		return
	}
	offer := NewOffer(name, field, link, model.HumanBinding{})
	offer.CompletedBy = model.CompletedByPerson
	b.Offers = append(b.Offers, offer)
}

// HasOffer reports whether one of offers is for exactly the named action.
func HasOffer(offers []model.Offer, name string) bool {
	return slices.ContainsFunc(offers, func(offer model.Offer) bool { return offer.Action.Name == name })
}

// UpgradeToHTTPS changes the scheme of a first-party http: link. The site served its home page over HTTPS, so it serves the link too.
func UpgradeToHTTPS(domain model.Domain, link string) string {
	if rest, isInsecure := strings.CutPrefix(link, "http://"); isInsecure && domain.IsFirstParty(link) {
		return "https://" + rest
	}
	return link
}
