package format

import (
	"cmp"

	"github.com/nodmcp/nod-mcp/nod/model"
)

// BuildContactURL returns a contact as a URL: its page, else its email address, else its phone number.
func BuildContactURL(contact model.Contact) string {
	if IsHTTPS(contact.URL) {
		return contact.URL
	}
	return cmp.Or(contact.EmailURL(), contact.PhoneURL())
}

// NewOffer returns the offer of the action called name, at an endpoint that names no authentication.
func NewOffer(name, field, endpointURL string, binding model.Binding) model.Offer {
	return model.Offer{
		Name: name, Action: model.ActionNamed(name), Field: field, URL: endpointURL, Binding: binding, Authentication: model.AuthUnspecified,
	}
}

// NewContactOffer returns the offer of contact_support at contactURL.
func NewContactOffer(field, contactURL string) model.Offer {
	return NewOffer("contact_support", field, contactURL, model.HumanBinding{})
}

// AddContactOffer offers the business's support contact, or else its first.
func (b *Builder) AddContactOffer(field string) {
	best := ""
	for _, contact := range b.Business.Contacts {
		if best == "" || contact.Purpose == "support" {
			best = cmp.Or(BuildContactURL(contact), best)
		}
	}
	if best != "" {
		b.Offers = append(b.Offers, NewContactOffer(field, best))
	}
}
