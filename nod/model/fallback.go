package model

import (
	"cmp"
	"net/url"
	"slices"
	"strings"

	"github.com/nodmcp/nod-mcp/nod/internal/fuzzy"
)

// A HumanFallback is where a person does an action that an agent cannot.
type HumanFallback struct {
	URL         string `json:"url,omitempty"`
	Description string `json:"description,omitempty"`
}

func (f *HumanFallback) String() string {
	if f.URL == "" || f.Description == "" {
		return f.URL + f.Description
	}
	return f.URL + " (" + f.Description + ")"
}

// bookingActions are the actions that a booking page or a reservations desk handles.
var bookingActions = []string{"booking", "cancel_booking", "modify_booking", "check_availability"}

// selectFallback returns the most specific place where a person does the action.
func (e *evaluation) selectFallback(answer Answer) *HumanFallback {
	m := e.manifest
	if e.isOffered() {
		switch {
		case e.offer.isIncompatible():
			return &HumanFallback{URL: m.Domain.URL("/")}
		case e.isNonAPIWrite() && e.offer.Transaction.URL != "":
			return &HumanFallback{URL: e.offer.Transaction.URL}
		case e.offer.Binding == HumanBinding{} && answer.Supported():
			// A support channel's URL is often a chat API, which is no use to a person.
			contact := m.findContact([]string{"support", "general"})
			if strings.HasPrefix(e.offer.URL, "https://") && !m.IsInferred && contact != (Contact{}) {
				return m.appendDeclaredFallback(contact.buildFallback())
			}
			return &HumanFallback{URL: e.offer.URL}
		}
	}

	contact := m.findContact(listContactPurposes(e.action))
	page := m.findPage(e.action)
	isBooking := e.action.isAnyOf(bookingActions...)
	if page == nil && isBooking && !e.action.Is("booking") {
		page = m.findPage(ActionNamed("booking"))
	}
	switch {
	case page != nil && contact.URL == "":
		return m.appendDeclaredFallback(HumanFallback{URL: page.URL, Description: "The page that the site links to for this."})
	case contact != Contact{}:
		return m.appendDeclaredFallback(contact.buildFallback())
	case m.Policy.HumanFallback != nil && m.Policy.HumanFallback.URL != "":
		return m.Policy.HumanFallback
	case m.Policy.HumanFallback != nil:
		return &HumanFallback{URL: m.Domain.URL("/"), Description: m.Policy.HumanFallback.Description}
	case isBooking:
		return &HumanFallback{URL: cmp.Or(m.findPhoneURL(), m.Domain.URL("/"))}
	}
	return &HumanFallback{URL: m.Domain.URL("/")}
}

// appendDeclaredFallback adds the policy's human_fallback to the description of a more specific one, which must not hide it.
func (m *Manifest) appendDeclaredFallback(specific HumanFallback) *HumanFallback {
	// Without a NOD manifest, the policy's fallback is only the home page, which adds nothing.
	if declared := m.Policy.HumanFallback; declared != nil && declared.URL != specific.URL && !m.IsInferred {
		alternative := strings.TrimSpace(declared.URL + " " + declared.Description)
		specific.Description = strings.TrimSuffix(specific.Description, ".") + ". Otherwise: " + alternative
	}
	return &specific
}

// listContactPurposes returns the keys of business.contacts that handle an action, most specific first.
// General and support contacts are left out, since the policy's human_fallback outranks them.
func listContactPurposes(action *Action) []string {
	switch {
	case action.Name == "book_table" || action.Name == "book_room":
		return []string{"reservations", "reservation", "bookings", "booking"}
	case action.isAnyOf(bookingActions...):
		return []string{"appointments", "bookings", "booking", "reservations", "reservation", "scheduling", "new_clients"}
	case action.isAnyOf("place_order", "modify_order", "cancel_order"):
		return []string{"orders", "ordering"}
	case action.isAnyOf("request_quote", "accept_quote", "subscribe"):
		return []string{"quotes", "sales", "new_clients"}
	case action.Is("start_return"):
		return []string{"returns"}
	case action.isAnyOf("request_refund", "initiate_dispute", "update_payment_method", "unsubscribe", "modify_subscription"):
		return []string{"billing"}
	}
	return nil
}

// findContact returns the first reachable contact with one of purposes, or the zero Contact.
func (m *Manifest) findContact(purposes []string) Contact {
	for _, purpose := range purposes {
		index := slices.IndexFunc(m.Business.Contacts, func(contact Contact) bool {
			return fuzzy.IsSameName(contact.Purpose, purpose) && contact.buildFallback().URL != ""
		})
		if index >= 0 {
			return m.Business.Contacts[index]
		}
	}
	return Contact{}
}

// findPhoneURL returns the business's first phone number as a URL, or "". A chain's branches have no number in common.
func (m *Manifest) findPhoneURL() string {
	for _, contact := range m.Business.Contacts {
		if phoneURL := contact.PhoneURL(); phoneURL != "" {
			return phoneURL
		}
	}
	if len(m.Business.Locations) == 1 {
		return Contact{Phone: m.Business.Locations[0].Phone}.PhoneURL()
	}
	return ""
}

// buildFallback takes the contact's page, else its phone number, else its email address. The description has the others.
func (c Contact) buildFallback() HumanFallback {
	fallbackURL := cmp.Or(c.URL, c.PhoneURL(), c.EmailURL())
	switch fallbackURL {
	case c.PhoneURL():
		c.Phone = ""
	case c.EmailURL():
		c.Email = ""
	}
	description := strings.Join(strings.Fields(c.Purpose+": "+c.Phone+" "+c.Email), " ")
	return HumanFallback{URL: fallbackURL, Description: strings.TrimSuffix(description, ":")}
}

// PhoneURL is the contact's phone number as a tel: URL, or "" if it has none.
func (c Contact) PhoneURL() string {
	if !strings.ContainsAny(c.Phone, "0123456789") {
		return ""
	}
	groups := strings.FieldsFunc(strings.TrimPrefix(c.Phone, "tel:"), func(r rune) bool { return r == ' ' || r == '(' || r == ')' })
	return "tel:" + url.PathEscape(strings.Join(groups, "-"))
}

// EmailURL is the contact's email address as a mailto: URL, or "" if it has none.
func (c Contact) EmailURL() string {
	if !strings.Contains(c.Email, "@") {
		return ""
	}
	return "mailto:" + url.PathEscape(strings.TrimPrefix(c.Email, "mailto:"))
}
