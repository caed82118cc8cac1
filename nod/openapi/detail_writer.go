package openapi

import (
	"encoding/json/jsontext"
	"slices"
	"strings"

	"github.com/nodmcp/nod-mcp/nod/internal/jsondoc"
	"github.com/nodmcp/nod-mcp/nod/internal/sanitize"
)

const (
	// maxRepeatedBytes is the size up to which a shared definition is written at each use.
	maxRepeatedBytes = 300
	maxScalarBytes   = 1000
	ellipsis         = "…"
)

// A role is what the keys of an object mean.
type role uint8

const (
	roleObject     role = iota // the fields of an OpenAPI object
	roleSchema                 // JSON Schema keywords
	roleProperties             // the names of a schema's properties
	roleData                   // a literal value, such as an example, in which "$ref" is no reference
)

// A position is the context in which a value is written.
type position struct {
	role  role
	depth int // how many more levels of objects and arrays may be opened
	// requiredNames are the properties that the schemas around this one, through allOf, require.
	requiredNames map[string]bool
}

// A detailWriter copies part of a document with its references inlined, and stops once the output passes maxBytes.
type detailWriter struct {
	*reader
	detailLevel
	encoder     *jsontext.Encoder
	maxBytes    int
	openTargets []jsondoc.Value       // the references being written, to detect a cycle
	shownDepths map[jsondoc.Value]int // the depth to which each definition was written
	cutCount    int
}

func (w *detailWriter) isFull() bool {
	return w.encoder.OutputOffset() > int64(w.maxBytes) || w.isExhausted()
}

func (w *detailWriter) writeTokens(tokens ...jsontext.Token) {
	for _, token := range tokens {
		if !w.isFull() {
			_ = w.encoder.WriteToken(token) // the order is valid, and a buffer does not fail
		}
	}
}

// writeMember writes an object's member, unless the level drops it. at is the position of the object's values.
func (w *detailWriter) writeMember(member jsondoc.Value, at position) {
	if !member.Exists() || w.isFull() {
		return
	}
	name := member.Name()
	isKeyword := at.role == roleObject || at.role == roleSchema
	isExample := name == "example" || name == "examples" || strings.HasPrefix(name, "x-")
	isProse := isKeyword && member.Kind() == jsondoc.String && (name == "description" || name == "summary" || name == "title")
	isOptionalProperty := at.role == roleProperties && !at.requiredNames[name]
	switch {
	case isKeyword && isExample && !w.hasExamples, isProse && w.maxTextBytes == 0, isOptionalProperty && w.optionalDepth == omitOptional:
		w.cutCount++
	case isProse:
		w.writeTokens(jsontext.String(name))
		w.writeText(member, w.maxTextBytes)
	default:
		if isOptionalProperty {
			at.depth = min(at.depth, w.optionalDepth)
		}
		w.writeTokens(jsontext.String(name))
		w.writeValue(member, at.enterMember(name))
	}
}

// enterMember returns the position of the named member's value.
func (p position) enterMember(name string) position {
	next := position{role: p.role, depth: p.depth}
	switch {
	case p.role == roleData:
	case p.role == roleProperties, name == "schema", name == "itemSchema":
		next.role = roleSchema
	case name == "example", name == "value", p.role == roleSchema && slices.Contains([]string{"examples", "default", "const", "enum"}, name):
		next.role = roleData
	case p.role == roleSchema && name == "properties":
		next.role = roleProperties
		next.requiredNames = p.requiredNames
	case name == "allOf", name == "anyOf", name == "oneOf":
		next.requiredNames = p.requiredNames
	}
	return next
}

func (w *detailWriter) writeText(node jsondoc.Value, maxBytes int) {
	text := w.readScalar(node)
	if len(text) > maxBytes {
		w.cutCount++
	}
	w.writeTokens(jsontext.String(sanitize.Truncate(text, maxBytes)))
}

func (w *detailWriter) writeValue(node jsondoc.Value, at position) {
	isContainer := node.Kind() == jsondoc.Object || node.Kind() == jsondoc.Array
	switch {
	case w.isFull():
	case !isContainer && (!node.Exists() || len(node.Raw()) > maxScalarBytes):
		w.writeText(node, maxScalarBytes)
	case !isContainer:
		_ = w.encoder.WriteValue(jsontext.Value(node.Raw())) // it was parsed before
	case at.depth <= 0:
		w.writeTokens(jsontext.String(ellipsis))
		w.cutCount++
	case node.Kind() == jsondoc.Array:
		at.depth--
		w.writeArray(node, at)
	default:
		at.depth--
		if at.role == roleSchema && w.optionalDepth < fullDepth {
			at.requiredNames = w.collectRequiredNames(node, at.requiredNames)
		}
		w.writeTokens(jsontext.BeginObject)
		w.writeMembers(node, at, map[string]bool{})
		w.writeTokens(jsontext.EndObject)
	}
}

func (w *detailWriter) writeArray(array jsondoc.Value, at position) {
	w.writeTokens(jsontext.BeginArray)
	length := 0
	for element := range w.listChildren(array) {
		if length == w.maxEnumLength && array.Name() == "enum" {
			w.writeTokens(jsontext.String(ellipsis))
			w.cutCount++
			break
		}
		w.writeValue(element, at)
		length++
	}
	w.writeTokens(jsontext.EndArray)
}

// collectRequiredNames adds the names that schema requires, in any of its alternatives, to inherited.
func (w *detailWriter) collectRequiredNames(schema jsondoc.Value, inherited map[string]bool) map[string]bool {
	if inherited == nil {
		inherited = map[string]bool{}
	}
	for _, name := range w.listTexts(w.collectPossible([]jsondoc.Value{schema}), "required") {
		inherited[name] = true
	}
	return inherited
}

// writeMembers writes the members of object that are not in isWritten, with its $ref inlined.
func (w *detailWriter) writeMembers(object jsondoc.Value, at position, isWritten map[string]bool) {
	reference := ""
	if at.role != roleData {
		reference = w.getText(object, "$ref")
	}
	hasSiblingKeywords := false
	for member := range w.listMembers(object) {
		if w.isFull() {
			return
		}
		name := member.Name()
		// From OpenAPI 3.1, a schema's $ref may have any sibling, and a Reference Object a summary and a description.
		isAnnotation := name == "summary" || name == "description"
		isValidSibling := w.hasReferenceSiblings && name != "$ref" && (isAnnotation || at.role == roleSchema)
		if isWritten[name] || (reference != "" && !isValidSibling) {
			continue
		}
		isWritten[name] = true
		hasSiblingKeywords = hasSiblingKeywords || !isAnnotation
		if name != "allOf" || reference == "" {
			w.writeMember(member, at)
		}
	}
	switch {
	case reference == "":
	case hasSiblingKeywords:
		w.writeReferenceAsAllOf(reference, w.get(object, "allOf"), at)
	default:
		w.writeReference(reference, at, isWritten)
	}
}

// writeReferenceAsAllOf keeps a $ref apart from its siblings: both may have "required" or "properties", and both apply.
func (w *detailWriter) writeReferenceAsAllOf(reference string, allOf jsondoc.Value, at position) {
	w.writeTokens(jsontext.String("allOf"), jsontext.BeginArray, jsontext.BeginObject)
	w.writeReference(reference, at, map[string]bool{})
	w.writeTokens(jsontext.EndObject)
	for subschema := range w.listChildren(allOf) {
		w.writeValue(subschema, at)
	}
	w.writeTokens(jsontext.EndArray)
}

// writeReference writes the members of a reference's target, or the reference and why it is not inlined.
func (w *detailWriter) writeReference(reference string, at position, isWritten map[string]bool) {
	target := w.targets[reference]
	shownDepth, isShown := w.shownDepths[target]
	var comment string
	switch {
	case target.Kind() != jsondoc.Object:
		comment = "unread: not in this document"
	case slices.Contains(w.openTargets, target):
		comment = "circular: the enclosing definition again"
	case isShown && shownDepth >= at.depth && len(target.Raw()) > maxRepeatedBytes:
		comment = "shown above"
	case len(w.openTargets) >= fullDepth:
		comment = "too deep to show"
		w.cutCount++
	default:
		w.inlineTarget(target, at, isWritten)
		return
	}
	w.writeTokens(jsontext.String("$ref"), jsontext.String(sanitize.Truncate(reference, maxScalarBytes)))
	w.writeTokens(jsontext.String("$comment"), jsontext.String(comment))
}

func (w *detailWriter) inlineTarget(target jsondoc.Value, at position, isWritten map[string]bool) {
	// A later "shown above" refers to this name.
	if len(target.Raw()) > maxRepeatedBytes && !isWritten["$name"] {
		isWritten["$name"] = true
		w.writeTokens(jsontext.String("$name"), jsontext.String(target.Name()))
	}
	earlierCutCount := w.cutCount
	w.openTargets = append(w.openTargets, target)
	w.writeMembers(target, at, isWritten)
	w.openTargets = w.openTargets[:len(w.openTargets)-1]
	w.shownDepths[target] = at.depth
	if w.cutCount == earlierCutCount {
		w.shownDepths[target] = fullDepth
	}
}
