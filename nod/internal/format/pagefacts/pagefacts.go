// Package pagefacts reads a business's name, contacts, links and prose hours from the links and text of a web page.
// A wrong fact is worse than a missing one, so every rule here rejects what it is unsure of.
package pagefacts

import (
	"cmp"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/nodmcp/nod-mcp/nod/internal/format"
	"github.com/nodmcp/nod-mcp/nod/internal/format/htmlpage"
	"github.com/nodmcp/nod-mcp/nod/internal/format/schemaorg"
	"github.com/nodmcp/nod-mcp/nod/model"
)

// minStaticLineCount is the fewest lines of text that a page has unless scripts build it.
const minStaticLineCount = 2

// facts is what a page's links and text give. As JSON, it is the Raw of a manifest whose source is the page.
type facts struct {
	Name       string   `json:"name,omitempty"`
	Phones     []string `json:"phones,omitempty"`
	Email      string   `json:"email,omitempty"`
	HoursText  []string `json:"hours_text,omitempty"`
	MenuURL    string   `json:"menu_url,omitempty"`
	BookingURL string   `json:"booking_url,omitempty"`
	OrderURL   string   `json:"order_url,omitempty"`
}

func (f *facts) hasMoreThanName() bool {
	return len(f.Phones)+len(f.HoursText) > 0 || cmp.Or(f.Email, f.MenuURL, f.BookingURL, f.OrderURL) != ""
}

// Parse reads a page's JSON-LD, and fills what that omits from the page's links and text.
// The manifest is never nil. The error says why it describes no business; it may then still have a name.
func Parse(domain model.Domain, page *htmlpage.Page, now time.Time) (*model.Manifest, error) {
	structured := schemaorg.Parse(domain, page, now)
	builder := &format.Builder{Manifest: structured.Manifest, Base: page.Base}
	links := newLinkReader(domain, page)
	found := facts{
		Name:       chooseName(domain, page, builder.Business.Name, structured.SiteName),
		Email:      findEmail(domain, page),
		HoursText:  findHoursText(page.Lines),
		MenuURL:    links.findBest(&menuKind),
		BookingURL: links.findBest(&bookingKind),
		OrderURL:   links.findBest(&orderKind),
	}
	if len(found.HoursText) == 0 {
		microdata := page.MetaContents("openinghours")
		found.HoursText = slices.DeleteFunc(microdata[:min(len(microdata), maxHoursLineCount)], func(line string) bool {
			return detectTime(line) == timeNone
		})
	}
	if !HasPhone(&builder.Business) {
		found.Phones = findPhones(page, listPhoneRegions(domain, page, &builder.Business))
	}
	addFacts(builder, &found, page.URL.String())
	builder.ContactPageURL = links.findContactPage(hasHours(&builder.Business), HasPhone(&builder.Business))
	builder.Policy.HumanFallback = &model.HumanFallback{URL: page.URL.String(), Description: "The site's home page."}
	if page.IsTruncated {
		builder.AddWarning("A part of the page is not read: %s.", htmlpage.LimitsDescription)
	}
	switch {
	case structured.MissReason == nil:
	case found.hasMoreThanName():
		builder.Source = model.SourcePage
		// Marshal fails only on invalid UTF-8, which the option allows.
		encoded, _ := json.Marshal(&found, jsontext.AllowInvalidUTF8(true))
		builder.Raw = string(encoded)
	case len(builder.Offers) == 0:
		return builder.Manifest, fmt.Errorf("%w, and %w", structured.MissReason, explainEmptyPage(page))
	}
	return builder.Manifest, nil
}

func explainEmptyPage(page *htmlpage.Page) error {
	switch {
	case page.IsTruncated:
		return fmt.Errorf("a part of the page is not read: %s", htmlpage.LimitsDescription)
	case len(page.Lines) < minStaticLineCount && page.HasJavaScript:
		return htmlpage.ErrNoText
	}
	return errors.New("no phone, email, hours, or link to a menu, booking or ordering")
}

// addFacts adds to the manifest what it lacks.
func addFacts(builder *format.Builder, found *facts, pageURL string) {
	business := &builder.Business
	business.Name = found.Name
	business.HoursText = found.HoursText
	for _, phone := range found.Phones {
		business.Contacts = append(business.Contacts, model.Contact{Purpose: "general", Phone: phone})
	}
	hasEmail := slices.ContainsFunc(business.Contacts, func(contact model.Contact) bool { return contact.Email != "" })
	if found.Email != "" && !hasEmail {
		business.Contacts = append(business.Contacts, model.Contact{Purpose: "general", Email: found.Email})
	}
	if found.MenuURL != "" && !format.HasOffer(builder.Offers, "view_menu") {
		builder.Offers = append(builder.Offers, builder.NewMenuOffer("the page's menu link", found.MenuURL, pageURL))
	}
	if len(found.HoursText) > 0 && !format.HasOffer(builder.Offers, "get_hours") {
		builder.Offers = append(builder.Offers, format.NewHoursOffer("the page's opening hours", pageURL))
	}
	if !format.HasOffer(builder.Offers, "contact_support") {
		builder.AddContactOffer("the page's contact details")
	}
	builder.AddLinkOffer("booking", "the page's booking link", found.BookingURL)
	builder.AddLinkOffer("place_order", "the page's order link", found.OrderURL)
}

// HasPhone reports whether a contact or a location of business has a phone number.
func HasPhone(business *model.Business) bool {
	return slices.ContainsFunc(business.Contacts, func(contact model.Contact) bool { return contact.Phone != "" }) ||
		slices.ContainsFunc(business.Locations, func(location model.Location) bool { return location.Phone != "" })
}

// hasHours reports whether business has parsed or quoted opening hours.
func hasHours(business *model.Business) bool {
	return len(business.HoursText) > 0 ||
		slices.ContainsFunc(business.Locations, func(location model.Location) bool { return location.Hours != nil })
}
