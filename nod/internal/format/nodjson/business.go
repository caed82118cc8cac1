package nodjson

import (
	"cmp"
	"slices"

	"github.com/nodmcp/nod-mcp/nod/hours"
	"github.com/nodmcp/nod-mcp/nod/internal/format"
	"github.com/nodmcp/nod-mcp/nod/internal/format/schemaorg"
	"github.com/nodmcp/nod-mcp/nod/internal/jsondoc"
	"github.com/nodmcp/nod-mcp/nod/internal/spec"
	"github.com/nodmcp/nod-mcp/nod/model"
)

func (r *reader) readBusiness(root jsondoc.Value) {
	object := r.ReadObject(root.Get("business"))
	business := &r.Business
	business.Name = r.ReadText(object.Get("name"))
	if business.Name == "" {
		r.AddWarning("business.name is missing.")
	}
	business.Description = r.ReadText(object.Get("description"))
	r.readBusinessURL(object.Get("url"))

	businessType := r.ReadText(object.Get("type"))
	schemaType := root.Get(spec.KeyExtensions, spec.SchemaOrgExtension, "schema_org_type").Text()
	business.Category = cmp.Or(businessType, r.ReadText(object.Get("gbp_primary_category")), schemaType)
	business.Industry = model.IndustryOfType(businessType) | model.IndustryOfNAICS(r.ReadText(object.Get("naics_code")))
	if schemaType != "" {
		business.Industry |= model.IndustryOfNAICS(schemaorg.NAICSOfSchemaType(schemaType))
	}

	for item := range object.Get("locations").Items() {
		if r.IsPastLimit(item, len(business.Locations), format.MaxListLength) {
			break
		}
		if !r.ReadObject(item).Exists() {
			continue
		}
		if location := r.readLocation(item); location != (model.Location{}) {
			business.Locations = append(business.Locations, location)
		}
	}
	r.readContacts(r.ReadObject(object.Get("contacts")))
	r.convertProseHours()
}

// convertProseHours presents a single location's hours that are only notes like the prose hours of a home page.
func (r *reader) convertProseHours() {
	locations := r.Business.Locations
	if len(locations) != 1 || !hasHours(locations[0]) || hasSchedule(locations[0].Hours) || locations[0].Hours.Zone != nil {
		return
	}
	r.Business.HoursText = []string{locations[0].Hours.Notes}
	locations[0].Hours = nil
	if locations[0] == (model.Location{}) {
		r.Business.Locations = nil
	}
}

func (r *reader) readBusinessURL(value jsondoc.Value) {
	businessURL := r.ReadText(value)
	if businessURL == "" {
		r.AddWarning("business.url is missing, so the manifest does not say whose it is.")
		return
	}
	if model.HostOf(businessURL) == "" {
		domain, err := model.ParseDomain(businessURL) // it may only lack a scheme
		if err != nil {
			r.Business.URL = businessURL
			return
		}
		businessURL = domain.URL("")
	}
	r.Business.URL = businessURL
	r.SetBase(businessURL)
}

func (r *reader) readLocation(object jsondoc.Value) model.Location {
	return model.Location{
		Name:    r.ReadText(object.Get("name")),
		Phone:   r.ReadText(object.Get("phone")),
		Hours:   r.readHours(r.ReadObject(object.Get("hours"))),
		Address: r.readAddress(object.Get("address")),
	}
}

func (r *reader) readAddress(value jsondoc.Value) model.Address {
	if value.Kind() == jsondoc.String {
		return model.Address{Street: value.Text()}
	}
	object := r.ReadObject(value)
	return model.Address{
		Street:     r.ReadText(object.Get("street")),
		City:       r.ReadText(object.Get("city")),
		State:      r.ReadText(object.Get("state")),
		PostalCode: r.ReadText(object.Get("postal_code")),
		Country:    r.ReadText(object.Get("country")),
	}
}

func (r *reader) readContacts(contacts jsondoc.Value) {
	for member := range contacts.Members() {
		if r.IsPastLimit(member, len(r.Business.Contacts), format.MaxListLength) {
			return
		}
		if contact := r.ReadObject(member); contact.Exists() {
			r.Business.Contacts = append(r.Business.Contacts, model.Contact{
				Purpose: member.Name(),
				Email:   r.ReadText(contact.Get("email")),
				Phone:   r.ReadText(contact.Get("phone")),
				URL:     r.ReadLink(contact.Get("url")),
			})
		}
	}
}

// readSchemaOrgExtension reads the extension's properties as on a home page. They only fill what the manifest's own fields leave out.
func (r *reader) readSchemaOrgExtension(properties jsondoc.Value) {
	if properties.Kind() != jsondoc.Object {
		return
	}
	page := schemaorg.ParseObject(r.Domain, r.Base.String(), properties)
	for _, offer := range page.Offers {
		isMissingMenu := offer.Action.Name == "view_menu" && !r.isDeclared(offer.Action)
		if offer.CompletedBy == model.CompletedByPerson || isMissingMenu {
			offer.Field = format.BuildFieldPath(properties)
			r.Offers = append(r.Offers, offer)
		}
	}

	business := &r.Business
	if len(business.Contacts) == 0 {
		business.Contacts = page.Business.Contacts
	}
	if slices.ContainsFunc(business.Locations, hasHours) {
		return
	}
	business.HoursText = append(business.HoursText, page.Business.HoursText...)
	withHours := slices.DeleteFunc(page.Business.Locations, func(location model.Location) bool { return !hasHours(location) })
	if len(business.Locations) == 1 && len(withHours) == 1 {
		if own := business.Locations[0].Hours; own != nil {
			withHours[0].Hours.Zone = cmp.Or(own.Zone, withHours[0].Hours.Zone)
		}
		business.Locations[0].Hours = withHours[0].Hours
	} else {
		business.Locations = append(business.Locations, withHours...)
	}
}

// hasHours is false for an hours object that gives only a time zone.
func hasHours(location model.Location) bool {
	return location.Hours != nil && (hasSchedule(location.Hours) || location.Hours.Notes != "")
}

func hasSchedule(schedule *hours.Hours) bool {
	hasKnownDay := slices.ContainsFunc(schedule.Week[:], func(day hours.Day) bool { return !day.Unknown })
	return hasKnownDay || len(schedule.Exceptions) > 0 || len(schedule.Seasons) > 0
}

// isDeclared reports whether the manifest gives an endpoint or an MCP tool for action.
func (r *reader) isDeclared(action *model.Action) bool {
	return model.FindBestOffer(r.Offers, action, "").HasEndpoint() || model.FindBestOffer(r.Tools, action, "").HasEndpoint()
}

// addBusinessOffers offers the reads that the business section answers: contact_support and get_hours.
func (r *reader) addBusinessOffers() {
	r.AddContactOffer("business.contacts")
	if len(r.Business.Contacts) == 0 {
		r.addLocationPhoneOffer()
	}
	if len(r.Business.HoursText) == 0 && !slices.ContainsFunc(r.Business.Locations, hasHours) {
		return
	}
	offer := format.NewHoursOffer("business.locations", r.Domain.URL("/"))
	declared := model.FindBestOffer(r.Offers, offer.Action, "")
	switch {
	case declared != nil && declared.IsUnusable:
		*declared = offer
	case !r.isDeclared(offer.Action):
		r.Offers = append(r.Offers, offer)
	}
}

// addLocationPhoneOffer offers contact_support at the first location that has a phone number, as a home page does.
func (r *reader) addLocationPhoneOffer() {
	for _, location := range r.Business.Locations {
		contact := model.Contact{Phone: location.Phone}
		if phoneURL := contact.PhoneURL(); phoneURL != "" {
			r.Offers = append(r.Offers, format.NewContactOffer("business.locations", phoneURL))
			return
		}
	}
}
