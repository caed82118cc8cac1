package lint

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/nodmcp/nod-mcp/nod/internal/jsondoc"
	"github.com/nodmcp/nod-mcp/nod/internal/spec"
)

// maxDestinations is how many paths a finding lists for a key that the protocol has in several sections.
const maxDestinations = 3

var (
	// descriptiveKeys may annotate any object, whether or not its schema lists them.
	descriptiveKeys = []string{
		"type", "name", "description", "notes", "summary", "label", "status", "available", "conditions", "format", "url", "documentation",
	}
	// endpointKeys may occur in any entry of a section, such as information.pricing, but not in the section itself.
	endpointKeys = []string{
		"endpoint", "method", "authentication", "oauth2", "parameters", "pagination", "rate_limit", "schema", "currency",
		"required_fields", "optional_fields", "response_format", "response_schema", "response_includes",
	}
)

// A keyDefinition is one position of a key in a schema.
type keyDefinition struct {
	path string
	node *schemaNode
}

// A keyIndex lists the definitions of each key.
type keyIndex map[string][]keyDefinition

var (
	getKeyIndexV1 = sync.OnceValue(func() keyIndex { return newKeyIndex(getSchemaV1()) })
	getKeyIndexV2 = sync.OnceValue(func() keyIndex { return newKeyIndex(getSchemaV2()) })
)

func newKeyIndex(root *schemaNode) keyIndex {
	index := keyIndex{}
	index.addDefinitions(root, "", map[*schemaNode]bool{})
	return index
}

// addDefinitions visits a shared node once, which also ends the recursion of subcategories.
func (index keyIndex) addDefinitions(node *schemaNode, path string, isVisited map[*schemaNode]bool) {
	if node == nil || isVisited[node] {
		return
	}
	isVisited[node] = true
	index.addDefinitions(node.items, path+"[]", isVisited)
	index.addDefinitions(node.mapValues, path+".<name>", isVisited)
	for _, name := range slices.Sorted(maps.Keys(node.properties)) {
		property := keyDefinition{path: appendKey(path, name), node: node.properties[name]}
		index[name] = append(index[name], property)
		switch {
		case spec.IsFreeForm(name), name == "booking": // a booking has the keys of every transaction
		case slices.Contains(spec.TransactionKinds, name):
			index.addDefinitions(property.node, path+".<kind>", isVisited)
		default:
			index.addDefinitions(property.node, property.path, isVisited)
		}
	}
}

// appendKey extends a path such as extensions["ai.opennod.agent-commerce"].policies.
func appendKey(path, key string) string {
	if strings.Contains(key, ".") {
		return fmt.Sprintf("%s[%q]", path, key)
	}
	return strings.TrimPrefix(path+"."+key, ".")
}

// findDestination returns where the protocol defines member's key, or "" if the key is not misplaced under parent.
func findDestination(member jsondoc.Value, parent *schemaNode, context keyContext) string {
	name := member.Name()
	if context.isFreeForm {
		return ""
	}
	// The publisher names the members of a map, so rate_limits.search and contacts.support are not misplaced.
	isMap := parent.mapValues != nil && parent.properties == nil
	isFreelyNamed := isMap || context.isForeign
	if path := findPolicyPath(name, parent, context); path != nil {
		isEverydayName := !strings.Contains(name, "_") || spec.FindFlagActions(name) != nil
		if isFreelyNamed && isEverydayName {
			return ""
		}
		destination := ""
		for _, key := range path {
			destination = appendKey(destination, key)
		}
		return destination
	}
	// Inside an object that the schema does not describe, a word such as "date" or "level" has its everyday meaning.
	isContainer := member.Kind() == jsondoc.Object || member.Kind() == jsondoc.Array
	isDistinctive := parent.properties != nil || isContainer || strings.Contains(name, "_")
	isGeneric := slices.Contains(descriptiveKeys, name) || (!parent.isSection && slices.Contains(endpointKeys, name))
	if isFreelyNamed || !isDistinctive || isGeneric {
		return ""
	}
	return formatDefinitions(member, context)
}

// findPolicyPath returns the path of a section or a policy key, which may have the other version's name.
func findPolicyPath(name string, parent *schemaNode, context keyContext) []string {
	// In transactions, "policies" is the v0.1 name of transaction_policies.
	if name == spec.KeyTermsV1 && parent.properties[spec.KeyTermsV2] != nil {
		name = spec.KeyTermsV2
	}
	if context.isVersion1 {
		return spec.FindPath(name, spec.Version1)
	}
	return spec.FindPath(name, spec.Version2)
}

// formatDefinitions lists the paths at which member's key takes a value of member's kind.
func formatDefinitions(member jsondoc.Value, context keyContext) string {
	getIndex := getKeyIndexV2
	if context.isVersion1 {
		getIndex = getKeyIndexV1
	}
	var corePaths, extensionPaths []string
	for _, definition := range getIndex()[member.Name()] {
		isEnumMismatch := definition.node.enum != nil && member.Kind() != jsondoc.String
		switch {
		case isEnumMismatch || !definition.node.acceptsKind(member.Kind()):
		case context.isVersion1 && strings.HasPrefix(definition.path, spec.KeyExtensions):
			extensionPaths = append(extensionPaths, definition.path)
		default:
			corePaths = append(corePaths, definition.path)
		}
	}
	joinPaths := func(paths []string) string { return strings.Join(paths[:min(len(paths), maxDestinations)], " or ") }
	return cmp.Or(joinPaths(corePaths), joinPaths(extensionPaths))
}
