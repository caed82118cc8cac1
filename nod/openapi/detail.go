package openapi

import (
	"bytes"
	"encoding/json/jsontext"
	"slices"
	"strings"

	"github.com/nodmcp/nod-mcp/nod/internal/jsondoc"
)

// A detailLevel says how much of a definition is written. Depths count nested objects and arrays.
type detailLevel struct {
	maxTextBytes  int // of a description; 0 drops descriptions
	maxEnumLength int
	hasExamples   bool
	responseDepth int
	optionalDepth int // below an optional field; 0 leaves only its name, and omitOptional not even that
	requiredDepth int
}

const (
	fullDepth    = 64
	omitOptional = -1
)

// detailLevels are tried in order until the output fits. Examples and responses go first, and required fields last.
var detailLevels = []detailLevel{
	{maxTextBytes: 6000, maxEnumLength: 1000, hasExamples: true, responseDepth: fullDepth, optionalDepth: fullDepth, requiredDepth: fullDepth},
	{maxTextBytes: 1000, maxEnumLength: 300, responseDepth: 10, optionalDepth: fullDepth, requiredDepth: fullDepth},
	{maxTextBytes: 1000, maxEnumLength: 300, responseDepth: 2, optionalDepth: fullDepth, requiredDepth: fullDepth},
	{maxTextBytes: 300, maxEnumLength: 100, responseDepth: 2, optionalDepth: 6, requiredDepth: fullDepth},
	{maxTextBytes: 150, maxEnumLength: 50, responseDepth: 2, optionalDepth: 2, requiredDepth: fullDepth},
	{maxTextBytes: 150, maxEnumLength: 50, optionalDepth: 0, requiredDepth: fullDepth},
	{maxTextBytes: 150, maxEnumLength: 50, optionalDepth: omitOptional, requiredDepth: fullDepth},
	{maxEnumLength: 10, optionalDepth: omitOptional, requiredDepth: fullDepth},
	{maxEnumLength: 10, optionalDepth: omitOptional, requiredDepth: 12},
	{maxEnumLength: 10, optionalDepth: omitOptional, requiredDepth: 8},
	{maxEnumLength: 10, optionalDepth: omitOptional, requiredDepth: 5},
	{maxEnumLength: 10, optionalDepth: omitOptional, requiredDepth: 2},
}

// Describe returns the operation as a JSON object of at most maxBytes, with its references resolved.
// isComplete is false if parts were left out. Required fields are the last to go.
func (o *Operation) Describe(maxBytes int) (description jsontext.Value, isComplete bool) {
	return o.source.fitDescription(maxBytes, func(w *detailWriter) { w.writeOperation(o) })
}

// Describe is Operation.Describe for a schema. The zero Schema is {}.
func (s Schema) Describe(maxBytes int) (description jsontext.Value, isComplete bool) {
	if s.IsZero() {
		return jsontext.Value("{}"), true
	}
	return s.reader.fitDescription(maxBytes, func(w *detailWriter) {
		w.writeValue(s.nodes[0], position{role: roleSchema, depth: w.requiredDepth})
	})
}

func (s *source) fitDescription(maxBytes int, write func(*detailWriter)) (description jsontext.Value, isComplete bool) {
	for _, level := range detailLevels {
		var output bytes.Buffer
		w := &detailWriter{reader: s.newReader(), detailLevel: level, encoder: newLenientEncoder(&output), maxBytes: maxBytes}
		w.shownDepths = map[jsondoc.Value]int{}
		write(w)
		if !w.isFull() {
			return bytes.TrimSpace(output.Bytes()), w.cutCount == 0
		}
	}
	return jsontext.Value(`{"$comment":"too large to show"}`), false
}

func (w *detailWriter) writeOperation(o *Operation) {
	root := position{role: roleObject, depth: w.requiredDepth}
	w.writeTokens(jsontext.BeginObject)
	for member := range w.listMembers(o.node) {
		// Vendor extensions of an operation hold code samples and gateway settings.
		isExtension := strings.HasPrefix(member.Name(), "x-")
		if !isExtension && !slices.Contains([]string{"operationId", "parameters", "responses", "callbacks", "security"}, member.Name()) {
			w.writeMember(member, root)
		}
	}
	w.writeParameters(o.listParameters(w.reader), root)
	if !w.get(o.node, "servers").Exists() {
		w.writeMember(w.getFirst(o.item, "servers"), root)
	}
	if !w.get(o.node, "consumes").Exists() {
		w.writeMember(w.get(w.root, "consumes"), root)
	}
	responses := position{role: roleObject, depth: w.responseDepth}
	w.writeMember(w.get(o.node, "responses"), responses)
	w.writeMember(w.get(o.node, "callbacks"), responses)
	w.writeSecurity(o, root)
	w.writeTokens(jsontext.EndObject)
}

func (w *detailWriter) writeParameters(parameters []jsondoc.Value, root position) {
	if len(parameters) == 0 {
		return
	}
	w.writeTokens(jsontext.String("parameters"), jsontext.BeginArray)
	for _, parameter := range parameters {
		resolved := w.resolveObject(parameter)
		isOptional := resolved.Exists() && !w.get(resolved, "required").True() && w.getText(resolved, "in") != "body"
		switch {
		case !isOptional:
			w.writeValue(parameter, root)
		case w.optionalDepth == omitOptional:
			w.cutCount++
		case w.optionalDepth == 0:
			w.writeValue(w.get(resolved, "name"), root)
			w.cutCount++
		default:
			w.writeValue(parameter, position{role: roleObject, depth: w.optionalDepth})
		}
	}
	w.writeTokens(jsontext.EndArray)
}

// writeSecurity writes the operation's security requirements, and the schemes that they name.
func (w *detailWriter) writeSecurity(o *Operation, root position) {
	requirements, schemes := o.getSecurity(w.reader)
	w.writeMember(requirements, root)
	isNamed := map[string]bool{}
	for requirement := range w.listChildren(requirements) {
		for name := range w.listMembers(requirement) {
			isNamed[name.Name()] = true
		}
	}
	if len(isNamed) == 0 {
		return
	}
	w.writeTokens(jsontext.String("securitySchemes"), jsontext.BeginObject)
	for scheme := range w.listMembers(schemes) {
		if isNamed[scheme.Name()] {
			w.writeMember(scheme, position{role: roleObject, depth: max(w.responseDepth, 1)})
		}
	}
	w.writeTokens(jsontext.EndObject)
}
