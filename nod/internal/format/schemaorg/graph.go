package schemaorg

import (
	"net/url"
	"slices"
	"strings"

	"github.com/nodmcp/nod-mcp/nod/internal/jsondoc"
)

// By reference, a small page can name one large node many times. These limits keep the work linear in the page's size.
const (
	maxRootCount   = 1000
	maxObjectCount = 8    // of the objects that describe one node
	maxValueCount  = 500  // of one property
	maxScalarBytes = 8192 // of a string or number as written; a longer one is ignored
	// maxWorkUnits bounds all reads of one graph. A value costs one unit, plus one for each bytesPerWorkUnit of a scalar.
	maxWorkUnits     = 300_000
	bytesPerWorkUnit = 8
)

// A graph is the JSON-LD of one page.
type graph struct {
	base        *url.URL
	sources     []string // the scripts that were read, as standard JSON
	brokenCount int
	roots       []*node
	rootValues  []jsondoc.Value
	nodesByID   map[string]*node
	nodeCache   map[jsondoc.Value]*node
	workUnits   int
}

func newGraph(base *url.URL, scripts [][]byte) *graph {
	g := &graph{base: base, nodesByID: map[string]*node{}, nodeCache: map[jsondoc.Value]*node{}}
	for _, script := range scripts {
		document, err := parseScript(script)
		if err != nil {
			g.brokenCount++
			continue
		}
		g.sources = append(g.sources, document.Source())
		g.indexIDs(document)
		g.addRootValues(document)
	}
	for _, value := range g.rootValues {
		if root := g.resolve(value); !slices.Contains(g.roots, root) {
			g.roots = append(g.roots, root)
		}
	}
	return g
}

// indexIDs makes one node of all the objects that share an @id.
func (g *graph) indexIDs(document jsondoc.Value) {
	for value := range document.Walk() {
		id := g.normalizeID(value.Get("@id").Text())
		if id == "" || isReference(value) {
			continue
		}
		if g.nodesByID[id] == nil {
			g.nodesByID[id] = &node{graph: g}
		}
		if described := g.nodesByID[id]; len(described.objects) < maxObjectCount {
			described.objects = append(described.objects, value)
		}
	}
}

func (g *graph) addRootValues(value jsondoc.Value) {
	if value.Kind() == jsondoc.Array {
		for item := range value.Items() {
			g.addRootValues(item)
		}
		return
	}
	if value.Kind() != jsondoc.Object || len(g.rootValues) == maxRootCount {
		return
	}
	g.rootValues = append(g.rootValues, value)
	g.addRootValues(value.Get("@graph"))
}

// normalizeID gives one key for "#a", "/#a" and the absolute URL.
func (g *graph) normalizeID(id string) string {
	if id == "" {
		return ""
	}
	if _, hostAndPath, isAbsolute := strings.Cut(id, "://"); isAbsolute {
		id = strings.TrimPrefix(strings.TrimPrefix(hostAndPath, "www."), strings.TrimPrefix(g.base.Host, "www."))
	}
	return "/" + strings.TrimPrefix(id, "/")
}

// isReference reports whether value has no member but @id.
func isReference(value jsondoc.Value) bool {
	for member := range value.Members() {
		if member.Name() != "@id" {
			return false
		}
	}
	return true
}

// resolve returns the node that an object or an @id string stands for, or nil.
func (g *graph) resolve(value jsondoc.Value) *node {
	if value.Kind() != jsondoc.Object {
		return g.nodesByID[g.normalizeID(value.Text())]
	}
	if cached, found := g.nodeCache[value]; found {
		return cached
	}
	resolved := g.nodesByID[g.normalizeID(value.Get("@id").Text())]
	if resolved == nil {
		resolved = &node{graph: g, objects: []jsondoc.Value{value}}
	}
	g.nodeCache[value] = resolved
	return resolved
}

// isExhausted reports whether reads have stopped returning values.
func (g *graph) isExhausted() bool { return g.workUnits > maxWorkUnits }
