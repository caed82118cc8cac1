package openapi

import (
	"encoding/json/jsontext"
	"net/url"
	"slices"

	"github.com/nodmcp/nod-mcp/nod/internal/jsondoc"
)

// maxSubschemaCount bounds the schemas that apply to one value through $ref, allOf, anyOf and oneOf.
const maxSubschemaCount = 200

// A Schema is a JSON Schema in the dialect of its document. The zero Schema accepts every value.
// It is not safe for concurrent use.
type Schema struct {
	reader *reader
	nodes  []jsondoc.Value // a value must satisfy all of them
}

func (r *reader) newSchema(node jsondoc.Value) Schema {
	if node.Kind() != jsondoc.Object {
		return Schema{}
	}
	return Schema{reader: r, nodes: []jsondoc.Value{node}}
}

// ParseSchema reads a JSON Schema that stands alone, such as the input schema of an MCP tool.
func ParseSchema(text jsontext.Value) (Schema, error) {
	root, err := jsondoc.Parse(text)
	if err != nil {
		return Schema{}, err
	}
	source, err := newSource(root, &url.URL{})
	if err != nil {
		return Schema{}, err
	}
	return source.newReader().newSchema(root), nil
}

// A schemaSet is the schema objects that apply to one value.
type schemaSet struct {
	objects []jsondoc.Value
	// isPartial means that a subschema is unread, so the value may have members that no object declares.
	isPartial bool
}

// collectSchemas expands nodes through $ref and the given keywords, whose values are lists of subschemas.
func (r *reader) collectSchemas(nodes []jsondoc.Value, keywords ...string) schemaSet {
	var set schemaSet
	queue := slices.Clone(nodes)
	enqueue := func(node jsondoc.Value) {
		r.addByteCost(len(queue))
		switch {
		case !node.Exists() || len(queue) >= maxSubschemaCount:
			set.isPartial = true
		case !slices.Contains(queue, node): // a cycle adds nothing
			queue = append(queue, node)
		}
	}
	for index := 0; index < len(queue); index++ { //nolint:intrange // the loop appends to queue
		node := queue[index]
		if reference := r.getText(node, "$ref"); reference != "" {
			enqueue(r.targets[reference])
			if !r.hasReferenceSiblings {
				continue
			}
		}
		set.objects = append(set.objects, node)
		for _, keyword := range keywords {
			for subschema := range r.listChildren(r.get(node, keyword)) {
				enqueue(subschema)
			}
		}
	}
	return set
}

// collectMandatory returns the schemas that a value must all satisfy.
func (r *reader) collectMandatory(nodes []jsondoc.Value) schemaSet {
	return r.collectSchemas(nodes, "allOf")
}

// collectPossible returns the schemas that describe a value in any of its alternatives.
func (r *reader) collectPossible(nodes []jsondoc.Value) schemaSet {
	return r.collectSchemas(nodes, "allOf", "anyOf", "oneOf")
}

// listProperty returns each schema that set gives for the named member.
func (r *reader) listProperty(set schemaSet, name string) []jsondoc.Value {
	var nodes []jsondoc.Value
	for _, object := range set.objects {
		if node := r.get(r.get(object, "properties"), name); node.Exists() {
			nodes = append(nodes, node)
		}
	}
	return nodes
}

// listKeyword returns the value of a keyword in each schema of set that has it.
func (r *reader) listKeyword(set schemaSet, keyword string) []jsondoc.Value {
	var nodes []jsondoc.Value
	for _, object := range set.objects {
		if node := r.get(object, keyword); node.Exists() {
			nodes = append(nodes, node)
		}
	}
	return nodes
}

// listTexts returns the strings of a keyword that holds one or a list, as "type" and "required" do.
func (r *reader) listTexts(set schemaSet, keyword string) []string {
	var texts []string
	for _, node := range r.listKeyword(set, keyword) {
		if node.Kind() == jsondoc.String {
			texts = append(texts, r.readText(node))
		}
		for element := range r.listChildren(node) {
			r.addByteCost(4 * bytesPerStep) // the slice's own memory
			texts = append(texts, r.readText(element))
		}
	}
	return texts
}

// hasFlag reports whether a keyword such as readOnly is true for nodes. It counts beside a $ref in every version:
// OpenAPI 3.0 ignores it there, but its authors mean it, and honoring it only refuses less.
func (r *reader) hasFlag(nodes []jsondoc.Value, keyword string) bool {
	objects := slices.Concat(nodes, r.collectMandatory(nodes).objects)
	return slices.ContainsFunc(objects, func(object jsondoc.Value) bool { return r.get(object, keyword).True() })
}

// isClosed reports whether set lists the members of an object, and gives no schema for others.
func (r *reader) isClosed(set schemaSet) bool {
	admitsOthers := slices.ContainsFunc(r.listKeyword(set, "additionalProperties"), func(node jsondoc.Value) bool { return !node.False() })
	isConditional := slices.ContainsFunc([]string{"patternProperties", "if", "dependentSchemas", "discriminator"}, func(keyword string) bool {
		return r.getFirst(set.objects, keyword).Exists()
	})
	return r.getFirst(set.objects, "properties").Exists() && !admitsOthers && !isConditional && !set.isPartial && !r.isExhausted()
}

// GetProperty returns the schema of an object's member, as any of its alternatives gives it. It is the zero Schema if there is none.
func (s Schema) GetProperty(name string) Schema {
	nodes := s.reader.listProperty(s.reader.collectPossible(s.nodes), name)
	if len(nodes) == 0 {
		return Schema{}
	}
	return Schema{reader: s.reader, nodes: nodes}
}

// HasProperties reports whether the schema, or one of its alternatives, lists the members of an object.
func (s Schema) HasProperties() bool {
	return len(s.reader.listKeyword(s.reader.collectPossible(s.nodes), "properties")) > 0
}

// IsZero reports whether the schema is absent.
func (s Schema) IsZero() bool { return len(s.nodes) == 0 }

// RequiresProperty reports whether the schema, or one of its alternatives, requires the named member of a request.
func (s Schema) RequiresProperty(name string) bool {
	isListed := slices.Contains(s.reader.listTexts(s.reader.collectPossible(s.nodes), "required"), name)
	return isListed && !s.reader.hasFlag(s.GetProperty(name).nodes, "readOnly")
}

// ListTypes returns the JSON Schema types that a value may have, or nil if the schema names none.
func (s Schema) ListTypes() []string {
	return s.reader.listTexts(s.reader.collectPossible(s.nodes), "type")
}

// IsFile reports whether the schema is that of a file, or of a list of files.
func (s Schema) IsFile() bool {
	set := s.reader.collectPossible(slices.Concat(s.nodes, s.getItems().nodes))
	return slices.Contains(s.reader.listTexts(set, "type"), "file") || slices.Contains(s.reader.listTexts(set, "format"), "binary") ||
		len(s.reader.listKeyword(set, "contentMediaType")) > 0
}

func (s Schema) getItems() Schema {
	return Schema{reader: s.reader, nodes: s.reader.listKeyword(s.reader.collectPossible(s.nodes), "items")}
}
