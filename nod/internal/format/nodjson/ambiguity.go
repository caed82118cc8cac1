package nodjson

import (
	"iter"
	"slices"
	"strings"

	"github.com/nodmcp/nod-mcp/nod/internal/format"
	"github.com/nodmcp/nod-mcp/nod/internal/fuzzy"
	"github.com/nodmcp/nod-mcp/nod/internal/jsondoc"
	"github.com/nodmcp/nod-mcp/nod/internal/spec"
	"github.com/nodmcp/nod-mcp/nod/model"
)

func (r *reader) hasMaxRules() bool { return r.Policy.RuleCount() >= maxRules }

// iterateRules yields an object's members until the manifest has too many rules to be read at all.
func (r *reader) iterateRules(object jsondoc.Value) iter.Seq[jsondoc.Value] {
	return func(yield func(jsondoc.Value) bool) {
		for member := range object.Members() {
			if r.hasMaxRules() || !yield(member) {
				return
			}
		}
	}
}

func newFieldPath(value jsondoc.Value) model.FieldPath {
	pointer := format.BuildPointer(value)
	return model.FieldPath{Field: format.BuildFieldPath(value), Pointer: pointer, InExtension: strings.HasPrefix(pointer, "/extensions/")}
}

// addAmbiguity withholds Yes from the actions in scope, and warns that value has a problem, such as "is given twice".
func (r *reader) addAmbiguity(value jsondoc.Value, problem string, scope model.Scope) {
	if r.hasMaxRules() {
		return
	}
	field := format.BuildFieldPath(value)
	r.Policy.Ambiguities = append(r.Policy.Ambiguities, model.PolicyAmbiguity{Field: field, Problem: problem, AppliesTo: scope})
	r.AddWarningAt(value, "%s %s.", field, problem)
}

func (r *reader) addUnreadableAmbiguity(value jsondoc.Value, scope model.Scope) {
	r.addAmbiguity(value, "could not be read", scope)
}

// findPolicyValues returns every value of key in object.
// A repeated or misspelled key is an ambiguity, since the business may have meant a restriction by it.
func (r *reader) findPolicyValues(object jsondoc.Value, key string, scope model.Scope) []jsondoc.Value {
	var values []jsondoc.Value
	for member := range object.Members() {
		name := member.Name()
		switch {
		case name == key:
			values = append(values, member)
		// A suffix after a hyphen makes another extension's name.
		case fuzzy.IsMisspelling(name, key) && member.Given() && !strings.HasPrefix(name, key+"-"):
			r.addAmbiguity(member, "looks like a misspelling of "+key, scope)
		default:
			continue
		}
		if key == spec.KeyBookingCapabilities || slices.Contains(policyKeys, key) {
			r.readMembers[member] = true
		}
	}
	if len(values) > 1 {
		r.addAmbiguity(values[1], "is given twice", scope)
	}
	return values
}

// findPolicyObjects is findPolicyValues for a key whose value must be an object.
func (r *reader) findPolicyObjects(object jsondoc.Value, key string, scope model.Scope) []jsondoc.Value {
	return slices.DeleteFunc(r.findPolicyValues(object, key, scope), func(value jsondoc.Value) bool {
		if value.Kind() != jsondoc.Object {
			r.addUnreadableAmbiguity(value, scope)
		}
		return value.Kind() != jsondoc.Object
	})
}

// reportStrayKeys adds an ambiguity for each member of object that is a confirmation flag or has one of keys.
func (r *reader) reportStrayKeys(object jsondoc.Value, keys ...string) {
	for member := range object.Members() {
		name := member.Name()
		// A flag that is a boolean is found at any depth, by identifyPolicyKey.
		isStray := slices.Contains(keys, name) || (member.Kind() != jsondoc.Bool && spec.FindFlagActions(name) != nil)
		if isStray && member.Given() && !member.False() {
			r.addAmbiguity(member, "is in the wrong section or has the wrong name", model.OnWrites)
		}
	}
}

// isRefusal accepts false and its common misspellings. A permission is only ever the literal true.
func isRefusal(value jsondoc.Value) bool {
	return value.False() || value.Raw() == "0" || strings.EqualFold(value.Text(), "false") || strings.EqualFold(value.Text(), "no")
}
