package generate

import (
	"cmp"
	"fmt"
	"net/mail"
	"slices"
	"strings"
	"time"

	"github.com/nodmcp/nod-mcp/nod/model"
)

type businessJSON struct {
	Name        string         `json:"name"`
	NAICS       string         `json:"naics_code"`
	Category    string         `json:"gbp_primary_category"`
	URL         string         `json:"url"`
	Description string         `json:"description,omitempty"`
	Locations   []locationJSON `json:"locations,omitempty"`
	Contacts    orderedObject  `json:"contacts,omitzero"`
}

type locationJSON struct {
	Name    string      `json:"name,omitempty"`
	Address addressJSON `json:"address,omitzero"`
	Phone   string      `json:"phone,omitempty"`
	Hours   *hoursJSON  `json:"hours,omitzero"`
}

type addressJSON struct {
	Street     string `json:"street,omitempty"`
	City       string `json:"city,omitempty"`
	State      string `json:"state,omitempty"`
	PostalCode string `json:"postal_code,omitempty"`
	Country    string `json:"country,omitempty"`
}

type contactJSON struct {
	Email string `json:"email,omitempty"`
	Phone string `json:"phone,omitempty"`
	URL   string `json:"url,omitempty"`
}

func (d *Draft) convertBusiness(facts Facts, business *model.Business, now time.Time) businessJSON {
	return businessJSON{
		Name:        facts.Name,
		NAICS:       facts.NAICS,
		Category:    facts.Category,
		URL:         facts.URL,
		Description: business.Description,
		Locations:   d.convertLocations(business, now),
		Contacts:    d.convertContacts(slices.Concat(business.Contacts, listBranchLinks(business.Locations))),
	}
}

func (d *Draft) convertLocations(business *model.Business, now time.Time) []locationJSON {
	var locations []locationJSON
	hasParsedHours := false
	for _, location := range business.Locations {
		converted := locationJSON{Name: location.Name, Address: addressJSON(location.Address), Phone: location.Phone}
		if location.Hours != nil {
			converted.Hours = d.convertHours(&location, now)
			hasParsedHours = true
		}
		locations = append(locations, converted)
	}
	// Beside parsed hours, notes would turn every "closed" into "unknown".
	if hasParsedHours || len(business.HoursText) == 0 {
		return locations
	}
	d.addNote("The page gives its hours only as text, which is in hours.notes; add hours.regular, so that agents can tell when you are open.")
	prose := &hoursJSON{Notes: strings.Join(business.HoursText, "; ")}
	if len(locations) != 1 {
		// The text cannot be attributed to one of several branches.
		return append(locations, locationJSON{Hours: prose})
	}
	locations[0].Hours = prose
	return locations
}

// listBranchLinks returns each branch's own booking and order page as a contact, since a NOD location has no key for a link.
func listBranchLinks(locations []model.Location) []model.Contact {
	var contacts []model.Contact
	for _, location := range locations {
		branch := cmp.Or(location.Name, location.Address.City, "branch")
		if location.BookingURL != "" {
			contacts = append(contacts, model.Contact{Purpose: branch + " bookings", URL: location.BookingURL})
		}
		if location.OrderURL != "" {
			contacts = append(contacts, model.Contact{Purpose: branch + " orders", URL: location.OrderURL})
		}
	}
	return contacts
}

func (d *Draft) convertContacts(contacts []model.Contact) orderedObject {
	var converted orderedObject
	for _, contact := range contacts {
		entry := contactJSON{Phone: contact.Phone}
		if address, err := mail.ParseAddress(contact.Email); err == nil {
			entry.Email = address.Address
		} else if contact.Email != "" {
			d.addNote("Left out %q, which is not an email address.", contact.Email)
		}
		if strings.HasPrefix(contact.URL, "https://") {
			entry.URL = contact.URL
		} else if contact.URL != "" {
			d.addNote("Left out %q, which is not an https:// URL.", contact.URL)
		}
		if entry == (contactJSON{}) {
			continue
		}
		purpose := strings.ReplaceAll(strings.ToLower(cmp.Or(contact.Purpose, "general")), " ", "_")
		key := purpose
		for suffix := 2; converted.findIndex(key) >= 0; suffix++ {
			key = fmt.Sprint(purpose, "_", suffix)
		}
		converted.setMember(key, entry)
	}
	return converted
}
