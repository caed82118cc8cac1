package lint

import (
	"maps"
	"math"
	"slices"

	"github.com/nodmcp/nod-mcp/nod/internal/jsondoc"
)

// A schemaNode describes one value of a manifest. It has the few JSON Schema keywords that NOD uses.
// A general validator would copy the document and collect every error first, which for 8 MiB takes gigabytes.
type schemaNode struct {
	kinds []jsondoc.Kind // nil allows any kind
	enum  []string

	format *stringFormat
	// minLength and maxLength count a string's characters or an array's items. A maxLength of 0 is no limit.
	minLength, maxLength int

	isInteger        bool
	minimum, maximum float64

	items *schemaNode

	properties    properties
	propertyNames []string // the keys of properties, sorted
	required      []string
	mapValues     *schemaNode // the members whose names the publisher chooses
	isSection     bool        // it holds entries or other sections, and is never an endpoint itself

	// checkFurther applies a rule that the fields above cannot express.
	checkFurther func(c *checker, value jsondoc.Value)
	// checkUnknownKey is given each member that is neither a property, misspelled nor misplaced.
	checkUnknownKey func(c *checker, member jsondoc.Value)
}

type properties map[string]*schemaNode

// The nodes that have no parameters. They are shared, so they must not be modified.
var (
	// anyValue is for a key that the protocol uses and no schema constrains. Listing it lets a misspelling be noticed.
	anyValue   = &schemaNode{}
	anyString  = newTypedNode(jsondoc.String)
	anyBoolean = newTypedNode(jsondoc.Bool)
	anyObject  = newTypedNode(jsondoc.Object)
	anyArray   = newTypedNode(jsondoc.Array)
	anyNumber  = newNumberNode(math.Inf(-1), math.Inf(1))
	anyAmount  = newNumberNode(0, math.Inf(1))
	anyURL     = newFormatNode(urlFormat)
	stringList = newListNode(anyString)
)

func newTypedNode(kinds ...jsondoc.Kind) *schemaNode { return &schemaNode{kinds: kinds} }

func newEnumNode(values ...string) *schemaNode { return &schemaNode{enum: values} }

func newFormatNode(format *stringFormat) *schemaNode {
	return &schemaNode{kinds: []jsondoc.Kind{jsondoc.String}, format: format}
}

func newStringNode(minLength, maxLength int) *schemaNode {
	return &schemaNode{kinds: []jsondoc.Kind{jsondoc.String}, minLength: minLength, maxLength: maxLength}
}

func newNumberNode(minimum, maximum float64) *schemaNode {
	return &schemaNode{kinds: []jsondoc.Kind{jsondoc.Number}, minimum: minimum, maximum: maximum}
}

func newIntegerNode(minimum float64) *schemaNode {
	node := newNumberNode(minimum, math.Inf(1))
	node.isInteger = true
	return node
}

func newListNode(items *schemaNode) *schemaNode {
	return &schemaNode{kinds: []jsondoc.Kind{jsondoc.Array}, items: items}
}

func newMapNode(values *schemaNode) *schemaNode {
	return &schemaNode{kinds: []jsondoc.Kind{jsondoc.Object}, mapValues: values}
}

func newObjectNode(members properties, required ...string) *schemaNode {
	node := &schemaNode{kinds: []jsondoc.Kind{jsondoc.Object}, properties: properties{}}
	return node.addProperties(members, required...)
}

func newSectionNode(members properties, required ...string) *schemaNode {
	node := newObjectNode(members, required...)
	node.isSection = true
	return node
}

func (n *schemaNode) addProperties(members properties, required ...string) *schemaNode {
	maps.Copy(n.properties, members)
	n.propertyNames = slices.Sorted(maps.Keys(n.properties))
	n.required = slices.Concat(n.required, required)
	return n
}

// allowKeys adds properties that may hold any value.
func (n *schemaNode) allowKeys(names ...string) *schemaNode {
	members := properties{}
	for _, name := range names {
		members[name] = anyValue
	}
	return n.addProperties(members)
}

func (n *schemaNode) acceptsKind(kind jsondoc.Kind) bool {
	return n.kinds == nil || slices.Contains(n.kinds, kind)
}
