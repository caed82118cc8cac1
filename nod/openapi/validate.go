package openapi

import (
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/nodmcp/nod-mcp/nod/internal/jsondoc"
	"github.com/nodmcp/nod-mcp/nod/internal/sanitize"
)

const (
	maxFindingCount = 50
	// maxAlternativeDepth bounds nested anyOf and oneOf, through which a schema can contain itself.
	maxAlternativeDepth = 8
)

// Findings are the ways in which a value departs from its schema. Each list holds at most 50.
type Findings struct {
	Missing []string // the paths of required members, such as "items[0].sku"
	Invalid []string // sentences that name a path, its value and what it must be
	Unknown []string // the paths of members that the schema does not list
}

// Add appends the findings of other that f does not have yet.
func (f *Findings) Add(other Findings) {
	f.Missing = appendFindings(f.Missing, other.Missing...)
	f.Invalid = appendFindings(f.Invalid, other.Invalid...)
	f.Unknown = appendFindings(f.Unknown, other.Unknown...)
}

func appendFindings(list []string, findings ...string) []string {
	for _, finding := range findings {
		if len(list) < maxFindingCount && !slices.Contains(list, finding) {
			list = append(list, finding)
		}
	}
	return list
}

// Err returns the missing and invalid members as one error, or nil. Unknown members are no error.
func (f *Findings) Err() error {
	messages := f.Invalid
	if len(f.Missing) > 0 {
		messages = append([]string{"params lacks the required " + strings.Join(f.Missing, ", ")}, messages...)
	}
	if len(messages) == 0 {
		return nil
	}
	return errors.New(strings.Join(messages, "; "))
}

func (f *Findings) countErrors() int { return len(f.Missing) + len(f.Invalid) }

// Validate checks the value at path, which is "" for a whole body, against the keywords for required members, types,
// enums and limits. A keyword that it does not know, and a schema that is too large to read, refuse nothing.
func (s Schema) Validate(path string, value jsontext.Value) Findings {
	root, err := jsondoc.Parse(value)
	if s.IsZero() || err != nil {
		return Findings{}
	}
	v := validator{reader: s.reader}
	findings := v.validateValue(s.nodes, nil, path, root)
	findings.Unknown = v.findUnknownMembers(s.nodes, path, root)
	if s.reader.isExhausted() {
		return Findings{}
	}
	return findings
}

type validator struct {
	*reader
	alternativeDepth int
}

// validateValue checks value against nodes. For an alternative, enclosing is the schemas around its anyOf or oneOf.
func (v validator) validateValue(nodes, enclosing []jsondoc.Value, path string, value jsondoc.Value) Findings {
	var findings Findings
	// Whether null is acceptable matters only for a required member, which checkRequired decides.
	if len(nodes) == 0 || value.Kind() == jsondoc.Null || v.isExhausted() {
		return findings
	}
	set := v.collectMandatory(nodes)
	for _, object := range set.objects {
		if expected := v.findViolatedConstraint(object, value); expected != "" {
			findings.Invalid = []string{DescribeInvalidValue(path, value.Raw(), expected)}
			return findings
		}
	}
	declaring := schemaSet{objects: slices.Concat(set.objects, enclosing)}
	if value.Kind() == jsondoc.Object {
		findings.Missing = v.checkRequired(set, declaring, path, value)
	}
	for child := range v.listChildren(value) {
		findings.Add(validator{reader: v.reader}.validateValue(v.listChildSchemas(set, child), nil, joinPath(path, child), child))
	}
	for _, alternatives := range slices.Concat(v.listKeyword(set, "anyOf"), v.listKeyword(set, "oneOf")) {
		findings.Add(v.validateAlternatives(alternatives, declaring.objects, path, value))
	}
	return findings
}

// DescribeInvalidValue returns the sentence for Findings.Invalid about the JSON value at path.
func DescribeInvalidValue(path, value, expected string) string {
	name := "params"
	if path != "" {
		name += "." + path
	}
	return fmt.Sprintf("%s is %s, but must be %s", name, sanitize.Truncate(value, 60), sanitize.Truncate(expected, 300))
}

// validateAlternatives returns the findings of the alternative that value is closest to. oneOf counts as anyOf.
func (v validator) validateAlternatives(alternatives jsondoc.Value, enclosing []jsondoc.Value, path string, value jsondoc.Value) Findings {
	var closest Findings
	v.alternativeDepth++
	if v.alternativeDepth > maxAlternativeDepth {
		return closest
	}
	// A missing member is closer than an invalid one, which often means that a discriminating constant differs.
	measureDistance := func(f Findings) int { return len(f.Missing) + maxFindingCount*len(f.Invalid) }
	for alternative := range v.listChildren(alternatives) {
		findings := v.validateValue([]jsondoc.Value{alternative}, enclosing, path, value)
		if findings.countErrors() == 0 {
			return Findings{}
		}
		if closest.countErrors() == 0 || measureDistance(findings) < measureDistance(closest) {
			closest = findings
		}
	}
	return closest
}

// checkRequired returns the paths of the members that set requires and object lacks. declaring has their schemas.
func (v validator) checkRequired(set, declaring schemaSet, path string, object jsondoc.Value) []string {
	names := v.listTexts(set, "required")
	for _, dependencies := range v.listKeyword(set, "dependentRequired") {
		for dependency := range v.listMembers(dependencies) {
			if v.get(object, dependency.Name()).Given() {
				names = append(names, v.listTexts(schemaSet{objects: []jsondoc.Value{dependencies}}, dependency.Name())...)
			}
		}
	}
	var missing []string
	for _, name := range names {
		member := v.get(object, name)
		if member.Given() || len(missing) == maxFindingCount {
			continue
		}
		property := v.listProperty(declaring, name)
		isAcceptedNull := member.Exists() && v.isNullable(property)
		if !isAcceptedNull && !v.hasFlag(property, "readOnly") {
			missing = appendFindings(missing, joinMemberPath(path, name))
		}
	}
	return missing
}

func (v validator) isNullable(nodes []jsondoc.Value) bool {
	types := Schema{reader: v.reader, nodes: nodes}.ListTypes()
	return len(types) == 0 || slices.Contains(types, "null") || v.hasFlag(nodes, "nullable") || v.hasFlag(nodes, "x-nullable")
}

// listChildSchemas returns the schemas that set gives for a member of an object or an element of an array.
func (v validator) listChildSchemas(set schemaSet, child jsondoc.Value) []jsondoc.Value {
	if child.Parent().Kind() == jsondoc.Array {
		if v.getFirst(set.objects, "prefixItems").Exists() { // "items" then describes only the later elements
			return nil
		}
		return v.listKeyword(set, "items")
	}
	nodes := v.listProperty(set, child.Name())
	if len(nodes) > 0 || v.getFirst(set.objects, "patternProperties").Exists() {
		return nodes
	}
	return v.listKeyword(set, "additionalProperties")
}

// findUnknownMembers returns the paths, at any depth, of the members that no alternative of nodes lists.
func (v validator) findUnknownMembers(nodes []jsondoc.Value, path string, value jsondoc.Value) []string {
	if len(nodes) == 0 || value.Count() == 1 {
		return nil
	}
	set := v.collectPossible(nodes)
	isClosed := value.Kind() == jsondoc.Object && v.isClosed(set)
	var unknown []string
	for child := range v.listChildren(value) {
		if isClosed && len(v.listProperty(set, child.Name())) == 0 && !slices.Contains(v.listTexts(set, "required"), child.Name()) {
			unknown = appendFindings(unknown, joinPath(path, child))
			continue
		}
		unknown = appendFindings(unknown, v.findUnknownMembers(v.listChildSchemas(set, child), joinPath(path, child), child)...)
	}
	return unknown
}

func joinPath(path string, child jsondoc.Value) string {
	if child.Parent().Kind() == jsondoc.Array {
		return sanitize.Truncate(path, 200) + "[" + child.Name() + "]"
	}
	return joinMemberPath(path, child.Name())
}

func joinMemberPath(path, name string) string {
	name = sanitize.Truncate(name, 60)
	if path == "" {
		return name
	}
	return sanitize.Truncate(path, 200) + "." + name
}
