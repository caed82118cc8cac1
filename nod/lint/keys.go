package lint

import (
	"slices"
	"strings"

	"github.com/nodmcp/nod-mcp/nod/internal/fuzzy"
	"github.com/nodmcp/nod-mcp/nod/internal/jsondoc"
	"github.com/nodmcp/nod-mcp/nod/internal/spec"
	"github.com/nodmcp/nod-mcp/nod/model"
)

// A keyContext is what the ancestors of a value say about the keys in it.
type keyContext struct {
	isVersion1 bool // false inside the commerce extension, whatever the manifest declares
	// isForeign is set where another schema applies, as in a vendor's extension. Only a policy key is misplaced there.
	isForeign bool
	// isFreeForm is set inside parameters and JSON schemas, where no key is misplaced.
	isFreeForm bool
}

// checkKeys warns of the misspelled and misplaced keys at and below value. node is nil where the schema has none.
func (c *checker) checkKeys(value jsondoc.Value, node *schemaNode, context keyContext) {
	if c.warnings.hasOverflowed {
		return
	}
	if node == nil {
		node = anyValue
	}
	for child := range value.Children() {
		if value.Kind() == jsondoc.Array {
			c.checkKeys(child, node.items, context)
			continue
		}
		name := child.Name()
		childNode := node.properties[name]
		if childNode == nil {
			if c.checkUnlistedKey(child, node, context) {
				continue // the keys below it are right once it is fixed
			}
			childNode = node.mapValues
		}
		c.checkKeys(child, childNode, context.enterMember(name, childNode))
	}
}

func (context keyContext) enterMember(name string, node *schemaNode) keyContext {
	isUnlistedEndpointKey := node == nil && slices.Contains(endpointKeys, name)
	return keyContext{
		isVersion1: context.isVersion1 && name != spec.CommerceExtension,
		isForeign:  context.isForeign || node == anyObject || node == anyValue || isUnlistedEndpointKey,
		isFreeForm: context.isFreeForm || spec.IsFreeForm(name),
	}
}

// checkUnlistedKey examines a member that is not among parent's properties, and reports whether it is misspelled or misplaced.
func (c *checker) checkUnlistedKey(member jsondoc.Value, parent *schemaNode, context keyContext) bool {
	name := member.Name()
	if closest := fuzzy.FindClosest(name, parent.propertyNames); closest != "" {
		c.reportMisspelledKey(member, closest)
		return true
	}
	if destination := findDestination(member, parent, context); destination != "" {
		if destination == name {
			destination = "the top level"
		}
		advice := ""
		isVersion1Section := slices.Contains(spec.Sections, name) || name == spec.KeyPoliciesV1
		if isVersion1Section && member.Parent() == c.root {
			advice = ", or run nod-mcp migrate"
		}
		c.addWarning(member, CodeMisplaced, "%q is misplaced, so agents may not read it; move it to %s%s.", name, destination, advice)
		return true
	}
	if parent.checkUnknownKey != nil {
		parent.checkUnknownKey(c, member)
	}
	return false
}

func (c *checker) reportMisspelledKey(member jsondoc.Value, expected string) {
	c.addWarning(member, codeMisspelledKey, "%.60q is not a key that agents know; did you mean %q?", member.Name(), expected)
}

func (c *checker) reportUnknownPolicy(member jsondoc.Value) {
	c.addWarning(member, codeUnknownPolicy, "%.60q is not a policy that agents know, so it binds none of them; describe it in notes.",
		member.Name())
}

// checkUnknownFlag warns of a flag such as "large_orders": true, which agents apply to every write.
func (c *checker) checkUnknownFlag(member jsondoc.Value) {
	if !member.False() {
		c.addWarning(member, codeUnknownPolicy,
			"%.60q is not a confirmation flag that agents know, so they ask the user before every write; use one of %s, or %s.",
			member.Name(), strings.Join(spec.ListFlagNames(), ", "), spec.KeyAuthorizationLevels)
	}
}

func (c *checker) checkRateLimitName(member jsondoc.Value) {
	name := member.Name()
	if slices.Contains(spec.RateLimitNames, name) || model.ActionNamed(name).Known() {
		return
	}
	if closest := fuzzy.FindClosest(name, slices.Concat(spec.RateLimitNames, model.ActionNames())); closest != "" {
		c.reportMisspelledKey(member, closest)
	}
}
