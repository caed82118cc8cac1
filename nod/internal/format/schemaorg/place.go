package schemaorg

import (
	"cmp"
	"slices"
	"strings"

	"github.com/nodmcp/nod-mcp/nod/internal/format/words"
	"github.com/nodmcp/nod-mcp/nod/model"
)

// maxPlaceCount bounds the locations, and the contacts, that are taken from a page.
const maxPlaceCount = 200

// A place is one location, with the keys that identify it among the nodes of a page.
type place struct {
	node                           *node
	name, phone                    string // squeezed, as are the next three
	street, city, postalCode       string
	houseNumber                    string
	hasHours, isDepartment, isPart bool // isPart: another node lists it as its location, department or branch
}

func newPlace(source *node) *place {
	p := &place{}
	p.setNode(source)
	return p
}

func (p *place) setNode(source *node) {
	address := source.readAddress()
	p.node = source
	p.name = words.Squeeze(source.readName())
	p.phone = words.Squeeze(source.readText("telephone"))
	p.street = words.Squeeze(address.Street)
	p.city = words.Squeeze(address.City)
	p.postalCode = words.Squeeze(address.PostalCode)
	p.houseNumber = strings.TrimFunc(p.street, func(character rune) bool { return character < '0' || character > '9' })
	p.hasHours = source.hasHours()
}

func isConflict(first, second string) bool { return first != "" && second != "" && first != second }

func isSameText(first, second string) bool { return first != "" && first == second }

// isSameAs reports whether two nodes describe one location, as a theme and a plugin often both do.
func (p *place) isSameAs(other *place) bool {
	if p.node == other.node {
		return true
	}
	// A pharmacy inside a supermarket shares its address, but has its own name and hours.
	areSeparateUnits := p.isDepartment || other.isDepartment || (p.hasHours && other.hasHours)
	if isConflict(p.name, other.name) && areSeparateUnits {
		return false
	}
	hasSamePostalCode := isSameText(p.postalCode, other.postalCode)
	if !hasSamePostalCode && (isConflict(p.postalCode, other.postalCode) || isConflict(p.city, other.city)) {
		return false
	}
	if p.street == "" || other.street == "" {
		return isSameText(p.name, other.name) || isSameText(p.phone, other.phone)
	}
	// One may be a whole address as text, or abbreviate "Lane" as "Ln".
	isSameStreet := strings.HasPrefix(p.street, other.street) || strings.HasPrefix(other.street, p.street)
	isSameBuilding := hasSamePostalCode && isSameText(p.houseNumber, other.houseNumber) && !isConflict(p.name, other.name)
	return (isSameStreet && !p.hasLongerNumber(other) && !other.hasLongerNumber(p)) || isSameBuilding
}

// hasLongerNumber tells "Hauptstraße 12" from "Hauptstraße 1", which is its prefix.
func (p *place) hasLongerNumber(other *place) bool {
	rest, found := strings.CutPrefix(p.street, other.street)
	return found && rest != "" && strings.Trim(rest, "0123456789") == ""
}

// A placeList holds each location once.
type placeList []*place

// merge adds candidate's properties to the one place that it describes, and reports whether there is exactly one.
// A chain's head office that has the name of every branch belongs to none of them.
func (l *placeList) merge(candidate *place) bool {
	index := slices.IndexFunc(*l, candidate.isSameAs)
	if index < 0 || slices.ContainsFunc((*l)[index+1:], candidate.isSameAs) {
		return false
	}
	existing := (*l)[index]
	existing.setNode(mergeNodes(existing.node, candidate.node))
	return true
}

func (l *placeList) add(candidate *place) {
	if len(*l) < maxPlaceCount && !l.merge(candidate) {
		*l = append(*l, candidate)
	}
}

// addParts adds the locations, branches and departments that owner lists.
func (l *placeList) addParts(owner *node) {
	for _, property := range []string{"location", "subOrganization", "hasPOS", "department"} {
		for _, part := range owner.listNodes(property) {
			candidate := newPlace(part)
			candidate.isPart = true
			candidate.isDepartment = property == "department"
			l.add(candidate)
		}
	}
}

func (n *node) readAddress() model.Address {
	for _, value := range n.listValues("address") {
		// A line break in an address stands for a comma.
		address := model.Address{Street: strings.ReplaceAll(strings.TrimSpace(value.Text()), "\n", ", ")}
		address.Street = strings.ReplaceAll(normalizeText(address.Street), " ,", ",")
		if postal := n.graph.resolve(value); postal != nil {
			address = model.Address{
				Street:     cmp.Or(postal.readText("streetAddress"), postal.readText("@value")),
				City:       postal.readText("addressLocality"),
				State:      postal.readText("addressRegion"),
				PostalCode: postal.readText("postalCode"),
				Country:    postal.readText("addressCountry"),
			}
		}
		if address != (model.Address{}) {
			return address
		}
	}
	return model.Address{}
}
