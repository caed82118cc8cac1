package openapi

import (
	"cmp"
	"strings"

	"github.com/nodmcp/nod-mcp/nod/internal/jsondoc"
)

func (o *Operation) getSecurity(reader *reader) (requirements, schemes jsondoc.Value) {
	requirements = reader.getFirst([]jsondoc.Value{o.node, reader.root}, "security")
	schemes = cmp.Or(reader.get(reader.get(reader.root, "components"), "securitySchemes"), reader.get(reader.root, "securityDefinitions"))
	return requirements, schemes
}

// listSecuritySchemes returns the schemes that the operation accepts. Where no "security" applies, they are all that the document defines.
func (o *Operation) listSecuritySchemes(reader *reader) []jsondoc.Value {
	requirements, definitions := o.getSecurity(reader)
	var schemes []jsondoc.Value
	if !requirements.Exists() {
		for definition := range reader.listMembers(definitions) {
			schemes = append(schemes, reader.resolveObject(definition))
		}
	}
	for requirement := range reader.listChildren(requirements) {
		for name := range reader.listMembers(requirement) {
			schemes = append(schemes, reader.resolveObject(reader.get(definitions, name.Name())))
		}
	}
	return schemes
}

// findAPIKeyHeader returns the header of the first apiKey scheme that has one, or "".
func (r *reader) findAPIKeyHeader(schemes []jsondoc.Value) string {
	for _, scheme := range schemes {
		if r.getText(scheme, "type") == "apiKey" && r.getText(scheme, "in") == string(InHeader) {
			return r.getText(scheme, "name")
		}
	}
	return ""
}

func (r *reader) isBearerScheme(scheme jsondoc.Value) bool {
	return r.getText(scheme, "type") == "http" && strings.EqualFold(r.getText(scheme, "scheme"), "bearer")
}
