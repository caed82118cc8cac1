package schemaorg

import (
	"cmp"
	"slices"
	"strings"

	"github.com/nodmcp/nod-mcp/nod/internal/format"
	"github.com/nodmcp/nod-mcp/nod/internal/format/htmlpage"
	"github.com/nodmcp/nod-mcp/nod/model"
)

var (
	bookingActions = []string{"ReserveAction", "ScheduleAction"}
	orderActions   = []string{"OrderAction", "BuyAction"}
)

// readBusiness fills in the manifest from a subject with at least one best node.
func (r *reader) readBusiness(found subject) {
	places, organization := r.collectPlaces(found)
	first := places[0].node
	branches := slices.DeleteFunc(slices.Clone(places), func(p *place) bool { return p.isPart || p.street == "" })
	head := first
	name := cmp.Or(first.readText("name"), organization.readText("name"), r.siteName, first.readName())
	if len(branches) > 1 {
		// A node with no address, before the branches, is the chain itself.
		if organization == nil && places[0].street == "" {
			organization = first
		}
		head = organization
		name = cmp.Or(organization.readName(), findCommonName(branches), r.siteName, name)
	}
	r.Business = model.Business{
		Name:        name,
		Description: htmlpage.ConvertFragment(cmp.Or(head.readText("description"), organization.readText("description"))),
		URL:         cmp.Or(head, first).readLink("url"),
		Category:    first.findBusinessType(),
	}
	for _, typeName := range first.listTypes() {
		r.Business.Industry |= model.IndustryOfNAICS(NAICSOfSchemaType(typeName))
	}
	r.addLocations(places)
	for _, source := range []*node{head, organization} {
		r.addContacts(source)
	}
	for _, p := range places {
		if len(r.Business.Contacts) == 0 {
			r.addContacts(p.node)
		}
	}
	r.addMenuOffer(cmp.Or(head, first), first)
	if slices.ContainsFunc(r.Business.Locations, func(location model.Location) bool { return location.Hours != nil }) {
		r.Offers = append(r.Offers, format.NewHoursOffer("schema.org openingHours", r.pageURL))
	}
	r.AddContactOffer("schema.org contact details")
	r.addActionOffers(head)
	r.addActionOffers(organization)
	r.addSharedBranchOffers()
}

// collectPlaces returns each location once, the business's own first, and the organization above them, which may be nil.
func (r *reader) collectPlaces(found subject) (places placeList, organization *node) {
	for index, candidate := range found.best {
		isLocation := candidate.readAddress() != (model.Address{}) || candidate.hasHours()
		if index == 0 || isLocation {
			places.add(newPlace(candidate))
		} else {
			found.others = append(found.others, candidate)
		}
	}
	// A node at the top of the script that the first business also lists as its department is not a branch.
	for _, department := range places[0].node.listNodes("department", "subOrganization", "location") {
		if index := slices.IndexFunc(places, newPlace(department).isSameAs); index > 0 {
			places[index].isPart = true
		}
	}
	if parents := places[0].node.listNodes("parentOrganization", "branchOf"); len(parents) > 0 && len(places) > 1 {
		organization = parents[0]
	}
	for _, other := range found.others {
		// An organization with no url that the site does not claim may be the web designer.
		isOwn := slices.Contains(found.owners, other) || r.Domain.IsSameSite(other.readLink("url"))
		isMerged := other != organization && places.merge(newPlace(other))
		if isOwn && organization == nil && (!isMerged || len(places) > 1) {
			organization = other
		}
	}
	places.addParts(places[0].node)
	places.addParts(organization)
	return places, organization
}

// findCommonName returns the words that start every branch's name: "Fern Eyes" for "Fern Eyes North" and "Fern Eyes - South".
func findCommonName(branches []*place) string {
	common := strings.Fields(branches[0].node.readName())
	for _, branch := range branches[1:] {
		nameWords := strings.Fields(branch.node.readName())
		for len(common) > len(nameWords) || !slices.Equal(common, nameWords[:len(common)]) {
			common = common[:len(common)-1]
		}
	}
	name := strings.TrimRight(strings.Join(common, " "), " -–—|:,")
	// "The" and "Café" start unrelated names.
	if len(common) == 1 && len(name) <= len("Café") && name != branches[0].node.readName() {
		return ""
	}
	return name
}

func (r *reader) addLocations(places placeList) {
	for _, p := range places {
		location := model.Location{Name: p.node.readText("name"), Address: p.node.readAddress(), Phone: p.node.readText("telephone")}
		location.Hours = r.readHours(p.node, location.Address)
		if len(places) > 1 {
			location.BookingURL = p.node.readBookingLink()
			location.OrderURL = p.node.readActionLink(orderActions...)
		}
		// Hours that were read in part would show an open day as closed.
		if r.graph.isExhausted() {
			return
		}
		if location.Address != (model.Address{}) || location.Hours != nil {
			r.Business.Locations = append(r.Business.Locations, location)
		}
	}
}

func (r *reader) addContacts(source *node) {
	r.addContact("general", source)
	for _, point := range source.listNodes("contactPoint") {
		if purpose := cmp.Or(point.readText("contactType"), "contact"); !strings.Contains(strings.ToLower(purpose), "fax") {
			r.addContact(purpose, point)
		}
	}
}

func (r *reader) addContact(purpose string, source *node) {
	contact := model.Contact{
		Purpose: purpose,
		Email:   strings.TrimPrefix(source.readText("email"), "mailto:"),
		Phone:   strings.TrimPrefix(source.readText("telephone"), "tel:"),
	}
	isKnown := slices.ContainsFunc(r.Business.Contacts, func(known model.Contact) bool {
		return (contact.Email == "" || contact.Email == known.Email) && (contact.Phone == "" || contact.Phone == known.Phone)
	})
	isEmpty := contact.Email == "" && contact.Phone == ""
	if !isEmpty && !isKnown && len(r.Business.Contacts) < maxPlaceCount {
		r.Business.Contacts = append(r.Business.Contacts, contact)
	}
}

// addMenuOffer offers the first menu of sources. One that is written out in the JSON-LD has the page as its URL.
func (r *reader) addMenuOffer(sources ...*node) {
	for _, source := range sources {
		link := source.readLink("hasMenu", "menu")
		hasItems := slices.ContainsFunc(source.listNodes("hasMenu", "menu"), func(menu *node) bool {
			return len(menu.listValues("hasMenuSection", "hasMenuItem", "name")) > 0
		})
		if link != "" || hasItems {
			r.Offers = append(r.Offers, r.NewMenuOffer("schema.org hasMenu", link, r.pageURL))
			return
		}
	}
}

func (n *node) readBookingLink() string {
	return cmp.Or(n.readActionLink(bookingActions...), n.readLink("acceptsReservations"))
}

// readActionLink returns the target of the first potentialAction that has one of actionTypes.
func (n *node) readActionLink(actionTypes ...string) string {
	for _, action := range n.listNodes("potentialAction") {
		if link := action.readLink("target", "url"); link != "" && action.hasType(actionTypes...) {
			return link
		}
	}
	return ""
}

func (r *reader) addActionOffers(source *node) {
	r.AddLinkOffer("place_order", "schema.org OrderAction", source.readActionLink(orderActions...))
	r.AddLinkOffer("booking", "schema.org ReserveAction", source.readActionLink(bookingActions...))
	r.AddLinkOffer("booking", "schema.org acceptsReservations", source.readLink("acceptsReservations"))
	r.AddLinkOffer("search", "schema.org SearchAction", source.readActionLink("SearchAction"))
}

// addSharedBranchOffers offers a link that every branch has. One branch's own link would book the wrong branch for most users.
func (r *reader) addSharedBranchOffers() {
	if len(r.Business.Locations) == 0 {
		return
	}
	shared := r.Business.Locations[0]
	for _, location := range r.Business.Locations[1:] {
		if location.BookingURL != shared.BookingURL {
			shared.BookingURL = ""
		}
		if location.OrderURL != shared.OrderURL {
			shared.OrderURL = ""
		}
	}
	r.AddLinkOffer("place_order", "schema.org OrderAction", shared.OrderURL)
	r.AddLinkOffer("booking", "schema.org ReserveAction", shared.BookingURL)
}
