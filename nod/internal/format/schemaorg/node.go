package schemaorg

import (
	"cmp"
	"html"
	"slices"
	"strings"

	"github.com/nodmcp/nod-mcp/nod/internal/format/htmlpage"
	"github.com/nodmcp/nod-mcp/nod/internal/jsondoc"
	"github.com/nodmcp/nod-mcp/nod/internal/sanitize"
)

// maxTextBytes bounds a name, an address part or a description.
const maxTextBytes = 1000

// A node is one JSON-LD thing, as the objects that describe it. A nil node has no properties.
type node struct {
	graph      *graph
	objects    []jsondoc.Value
	properties map[string][]jsondoc.Value // built on first use, with lists flattened
}

func (n *node) indexProperties() {
	n.properties = map[string][]jsondoc.Value{}
	for _, object := range n.objects {
		for member := range object.Members() {
			name := trimVocabulary(member.Name())
			for item := range member.Items() {
				isOversized := item.Kind() != jsondoc.Object && len(item.Raw()) > maxScalarBytes
				if !isOversized && len(n.properties[name]) < maxValueCount {
					n.properties[name] = append(n.properties[name], item)
				}
			}
		}
	}
}

// listValues returns the values of the named properties, in order, and charges the graph for them.
func (n *node) listValues(names ...string) []jsondoc.Value {
	if n == nil || n.graph.isExhausted() {
		return nil
	}
	if n.properties == nil {
		n.indexProperties()
	}
	var values []jsondoc.Value
	for _, name := range names {
		values = append(values, n.properties[name]...)
	}
	for _, value := range values {
		n.graph.workUnits++
		if value.Kind() != jsondoc.Object {
			n.graph.workUnits += len(value.Raw()) / bytesPerWorkUnit
		}
	}
	return values
}

// listNodes returns the nodes among the values of the named properties.
func (n *node) listNodes(names ...string) []*node {
	var nodes []*node
	for _, value := range n.listValues(names...) {
		if resolved := n.graph.resolve(value); resolved != nil {
			nodes = append(nodes, resolved)
		}
	}
	return nodes
}

// readText returns the first value of the named properties that reads as text.
func (n *node) readText(names ...string) string {
	for _, value := range n.listValues(names...) {
		if text := n.graph.readLiteral(value); text != "" {
			return text
		}
	}
	return ""
}

// readLiteral returns a string or a number, or an object's @value or name.
func (g *graph) readLiteral(value jsondoc.Value) string {
	if value.Kind() != jsondoc.Object {
		return readScalar(value)
	}
	if inner := g.resolve(value).listValues("@value", "name"); len(inner) > 0 {
		return readScalar(inner[0])
	}
	return ""
}

func readScalar(value jsondoc.Value) string {
	if value.Kind() == jsondoc.Number {
		return normalizeText(value.Raw())
	}
	return normalizeText(value.Text())
}

// normalizeText collapses whitespace and decodes entities: site builders escape for HTML here, though a script needs no escaping.
func normalizeText(text string) string {
	return sanitize.Truncate(strings.Join(strings.Fields(html.UnescapeString(text)), " "), maxTextBytes)
}

// listTypes returns the node's types, without their vocabulary.
func (n *node) listTypes() []string {
	var types []string
	for _, value := range n.listValues("@type") {
		types = append(types, trimVocabulary(value.Text()))
	}
	return types
}

func (n *node) hasType(names ...string) bool {
	return slices.ContainsFunc(n.listTypes(), func(name string) bool { return slices.Contains(names, name) })
}

// readLink returns the first HTTP or HTTPS URL among the values of the named properties.
func (n *node) readLink(names ...string) string {
	for _, value := range n.listValues(names...) {
		candidates := []jsondoc.Value{value}
		if target := n.graph.resolve(value); target != nil {
			candidates = append(candidates, target.listValues("urlTemplate", "url", "target")...)
			// A reference to a node that the page does not describe is the URL of that node.
			if target.isUndescribed() {
				candidates = append(candidates, target.listValues("@id")...)
			}
		}
		for _, candidate := range candidates {
			if link := n.graph.resolveLink(candidate.Text()); link != "" {
				return link
			}
		}
	}
	return ""
}

// isUndescribed reports whether the node has no property but @id. Call it after listValues.
func (n *node) isUndescribed() bool { return len(n.properties) == min(len(n.properties["@id"]), 1) }

func (g *graph) resolveLink(text string) string {
	text = strings.ReplaceAll(strings.TrimSpace(text), "&amp;", "&")
	// A menu's "Seasonal" or "See the board." is a valid relative URL, but is not meant as one.
	isProse := !strings.ContainsAny(text, "/.#") || (strings.Contains(text, " ") && !strings.HasPrefix(text, "http"))
	if isProse || text == "#" || strings.EqualFold(text, "n/a") {
		return ""
	}
	if strings.HasPrefix(text, "www.") {
		text = "https://" + text
	}
	return htmlpage.ResolveLink(g.base, text)
}

// readName prefers a trading name to a legal one.
func (n *node) readName() string { return cmp.Or(n.readText("name"), n.readText("legalName")) }

// mergeNodes returns a node with the properties of both, first's before second's.
func mergeNodes(first, second *node) *node {
	objects := slices.Clone(first.objects)
	for _, object := range second.objects {
		if len(objects) < maxObjectCount && !slices.Contains(objects, object) {
			objects = append(objects, object)
		}
	}
	if len(objects) == len(first.objects) || first.graph.isExhausted() {
		return first
	}
	// The new node indexes all of its objects again.
	for _, object := range objects {
		first.graph.workUnits += object.Count()
	}
	return &node{graph: first.graph, objects: objects}
}
