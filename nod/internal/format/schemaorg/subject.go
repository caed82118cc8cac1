package schemaorg

import (
	"slices"

	"github.com/nodmcp/nod-mcp/nod/internal/jsondoc"
	"github.com/nodmcp/nod-mcp/nod/model"
)

var pageTypes = []string{"WebSite", "WebPage", "AboutPage", "ContactPage", "ProfilePage", "CollectionPage"}

// The ranks of a node as the site's business. A node on the site gets rankOnSite added.
const (
	rankNone         = 0
	rankOrganization = 1
	rankLocal        = 2
	rankOnSite       = 2
)

// A subject is the nodes that stand for the site's own business.
type subject struct {
	best   []*node // of the highest rank: one business, or the branches of a chain
	others []*node // of a lower rank, such as the Organization that a plugin adds
	owners []*node // what the site or the page says that it is about
}

// findSubject ranks the graph's businesses. One that the page only refers to is left out.
func (g *graph) findSubject(domain model.Domain) subject {
	found := subject{owners: g.findOwners()}
	isMentioned := g.findMentions(domain)
	isSeen := map[*node]bool{}
	bestRank := rankOrganization
	for index, candidate := range slices.Concat(found.owners, g.roots) {
		isOwner := index < len(found.owners)
		if isSeen[candidate] || (!isOwner && isMentioned[candidate]) {
			continue
		}
		isSeen[candidate] = true
		switch rank := candidate.computeRank(domain); {
		case rank > bestRank:
			found.others = append(found.others, found.best...)
			found.best = []*node{candidate}
			bestRank = rank
		case rank == bestRank:
			found.best = append(found.best, candidate)
		case rank > rankNone:
			found.others = append(found.others, candidate)
		}
	}
	return found
}

func (g *graph) findOwners() []*node {
	var owners []*node
	for _, root := range g.roots {
		if root.hasType(pageTypes...) {
			owners = append(owners, root.listNodes("mainEntity", "about")...)
		}
		if root.hasType("WebSite") {
			owners = append(owners, root.listNodes("publisher")...)
		}
	}
	return owners[:min(len(owners), maxRootCount)]
}

// findMentions returns the nodes that an article, a review, an event or the like refers to.
// One whose url is on the site is exempt, unless it is only a publisher or an author.
func (g *graph) findMentions(domain model.Domain) map[*node]bool {
	isMentioned := map[*node]bool{}
	for _, rootValue := range g.rootValues {
		root := g.resolve(rootValue)
		// These name the business that provides or employs them, not a third party.
		isOwnWork := root.hasType("Service", "Offer", "Menu", "Person", "FAQPage")
		if isOwnWork || len(root.listTypes()) == 0 || root.computeRank(domain) != rankNone || rootValue.Get("@graph").Exists() {
			continue
		}
		isPage := root.hasType(pageTypes...)
		for value := range rootValue.Walk() {
			referent := g.nodesByID[g.normalizeID(value.Get("@id").Text())]
			if referent == nil || referent == root || isMentioned[referent] || (isPage && value.Parent() == rootValue) {
				continue
			}
			property := findPropertyName(value)
			isMentioned[referent] = property == "publisher" || property == "author" || !domain.IsSameSite(referent.readLink("url"))
		}
	}
	return isMentioned
}

// findPropertyName returns the property whose value, or list of values, holds value.
func findPropertyName(value jsondoc.Value) string {
	if value.Parent().Kind() == jsondoc.Array {
		return value.Parent().Name()
	}
	return value.Name()
}

// computeRank puts a business on the site above one elsewhere, and a local business above any other organization.
func (n *node) computeRank(domain model.Domain) int {
	businessType := n.findBusinessType()
	var rank int
	switch {
	case loadSchemaTypes()[businessType].isLocal, businessType == "" && n.hasPremises() && !n.hasType("Person"):
		rank = rankLocal
	case businessType != "", n.hasPremises():
		rank = rankOrganization
	default:
		return rankNone
	}
	if link := n.readLink("url"); link == "" || domain.IsSameSite(link) {
		rank += rankOnSite
	}
	return rank
}

// hasPremises reports whether the node has an address, and hours or a phone. That makes it a business, whatever its type.
func (n *node) hasPremises() bool {
	return n.readAddress() != (model.Address{}) && (n.readText("telephone") != "" || n.hasHours())
}

func (n *node) hasHours() bool {
	return len(n.listValues("openingHours", "openingHoursSpecification")) > 0
}

// findBusinessType returns the most specific of the node's types, or "" if none is a type of Organization.
func (n *node) findBusinessType() string {
	best := ""
	bestScore := 0
	for _, name := range n.listTypes() {
		properties, isKnown := loadSchemaTypes()[name]
		isSpecific := isKnown && name != "Organization" && name != "LocalBusiness"
		score := 0
		for _, hasMerit := range []bool{isKnown, isSpecific, properties.isLocal, properties.naics != ""} {
			if hasMerit {
				score++
			}
		}
		if score > bestScore {
			best = name
			bestScore = score
		}
	}
	return best
}
