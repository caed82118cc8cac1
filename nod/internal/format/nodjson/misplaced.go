package nodjson

import (
	"slices"
	"strings"

	"github.com/nodmcp/nod-mcp/nod/internal/format"
	"github.com/nodmcp/nod-mcp/nod/internal/fuzzy"
	"github.com/nodmcp/nod-mcp/nod/internal/jsondoc"
	"github.com/nodmcp/nod-mcp/nod/internal/spec"
	"github.com/nodmcp/nod-mcp/nod/model"
)

const (
	misplacedProblem = "is in the wrong section"
	maxPolicyMembers = 1000
)

// policyKeys restrict agents in whichever section they occur, even if misspelled.
var policyKeys = []string{spec.KeyAuthorizationLevels, spec.KeyAllowPurchases, spec.KeyConfirmationV1, spec.KeyConfirmationV2}

// A policyMember is a member of any object that can restrict agents.
type policyMember struct {
	jsondoc.Value
	key string // its name, correctly spelled
}

// identifyPolicyKey returns the protocol's key for a member called name that can restrict agents, or "".
func identifyPolicyKey(member jsondoc.Value, name string) string {
	const minMisspellingBytes = len(spec.KeyAuthorizationLevels) - 3
	switch {
	case name == spec.KeyRateLimits || name == spec.KeyBookingCapabilities || slices.Contains(policyKeys, name):
		return name
	// A flag's name may also be that of a feed or an action, whose value is no boolean.
	case name == spec.KeyPurchasesAbove || (member.Kind() == jsondoc.Bool && spec.FindFlagActions(name) != nil):
		if parentName := member.Parent().Name(); parentName != spec.KeyConfirmationV1 && parentName != spec.KeyConfirmationV2 {
			return name
		}
	// This runs for every key of the document, so most are ruled out before the comparison.
	case len(name) >= minMisspellingBytes && strings.ContainsAny(name[:1], "acrACR") && member.Given():
		return fuzzy.FindClosest(name, policyKeys)
	}
	return ""
}

// appendPolicyMembers appends every policyMember below container, until there are more than maxPolicyMembers.
// It skips parameters, schemas and other parties' extensions.
func appendPolicyMembers(members []policyMember, container jsondoc.Value, isExtensions bool) []policyMember {
	isObject := container.Kind() == jsondoc.Object
	isRoot := !container.Parent().Exists()
	for child := range container.Children() {
		if len(members) > maxPolicyMembers {
			break
		}
		name := ""
		if isObject {
			name = child.Name()
		}
		if key := identifyPolicyKey(child, name); key != "" {
			members = append(members, policyMember{Value: child, key: key})
		}
		isSkipped := child.Count() == 1 || spec.IsFreeForm(name) || (isExtensions && isForeignExtension(name))
		if !isSkipped {
			members = appendPolicyMembers(members, child, isRoot && name == spec.KeyExtensions)
		}
	}
	return members
}

// isForeignExtension reports whether a key of extensions belongs to another party. The protocol tells readers to ignore those.
func isForeignExtension(key string) bool {
	hasNamespace := strings.Contains(key, ".") || strings.HasPrefix(key, "x-")
	return hasNamespace && !strings.Contains(key, "opennod")
}

// readMisplacedMembers applies the members that were not read in their proper sections. They restrict, and never permit.
func (r *reader) readMisplacedMembers(members []policyMember) {
	for _, member := range members {
		if !r.readMembers[member.Value] {
			properPath := strings.Join(spec.FindPath(member.key, r.Version), ".")
			r.AddWarningAt(member.Value, "%s belongs at %s.", format.BuildFieldPath(member.Value), properPath)
			r.readMisplacedMember(member.Value, member.key)
		}
	}
}

func (r *reader) readMisplacedMember(member jsondoc.Value, key string) {
	switch {
	case key == spec.KeyAllowPurchases:
		if !member.True() {
			r.readPurchaseSetting(member)
		}
	case member.False():
	case key == spec.KeyRateLimits:
		r.readMisplacedRateLimits(member)
	case key == spec.KeyBookingCapabilities:
		for entry := range member.Items() {
			r.reportMisplacedServiceRules(entry, misplacedProblem)
		}
	// "purchases_above": 100, inside an endpoint
	case !slices.Contains(policyKeys, key):
		r.readMisplacedRequirement(member)
	// "require_human_confirmation": true, inside an endpoint
	case member.Kind() != jsondoc.Object:
		r.addAmbiguity(member, misplacedProblem, r.newEnclosingScope(member))
	case key == spec.KeyAuthorizationLevels:
		r.readMisplacedLevels(member)
	default:
		for requirement := range r.iterateRules(member) {
			r.readMisplacedRequirement(requirement)
		}
	}
}

// readMisplacedRateLimits keeps only the limits of 0, since the others do not change a verdict.
func (r *reader) readMisplacedRateLimits(limits jsondoc.Value) {
	for entry := range r.iterateRules(limits) {
		if isZero(readRequestCount(entry)) {
			r.addRateLimit(entry)
		}
	}
}

// newEnclosingScope returns the scope of every write, and of each read whose declaration encloses member or is beside it.
func (r *reader) newEnclosingScope(member jsondoc.Value) model.Scope {
	section := format.BuildFieldPath(member.Parent())
	var readNames []string
	for _, offers := range [][]model.Offer{r.Offers, r.Tools} {
		for i := range offers {
			family := offers[i].Action.Family()
			isRelated := isPathPrefix(offers[i].Field, section) || isPathPrefix(section, offers[i].Field)
			if isRelated && family.Effect == model.EffectRead && !slices.Contains(readNames, family.Name) {
				readNames = append(readNames, family.Name)
			}
		}
	}
	onReads := model.OnActions(readNames...)
	return func(action *model.Action, amount *float64) bool {
		return model.OnWrites(action, amount) || onReads(action, amount)
	}
}

func isPathPrefix(prefix, path string) bool {
	rest, hasPrefix := strings.CutPrefix(path, prefix)
	return hasPrefix && (rest == "" || rest[0] == '.')
}

func (r *reader) readMisplacedLevels(levels jsondoc.Value) {
	for entry := range r.iterateRules(levels) {
		level := r.readLevel(entry)
		switch {
		case level.Level != model.LevelAutonomous:
			r.Policy.Levels = append(r.Policy.Levels, level)
		// An autonomous level would lift other rules, so only the restriction of its threshold is kept.
		case level.Threshold != nil && level.Action.IsSharing():
			r.addAmbiguity(entry, misplacedProblem, model.OnWrites)
		case level.Threshold != nil:
			r.addAmbiguity(entry, misplacedProblem, newLevelScope(level))
		}
	}
}

// readMisplacedRequirement adds an ambiguity rather than a flag or a threshold, so that no autonomous level lifts it.
func (r *reader) readMisplacedRequirement(member jsondoc.Value) {
	actions := spec.FindFlagActions(member.Name())
	switch {
	case member.Name() == spec.KeyPurchasesAbove:
		r.addAmbiguity(member, misplacedProblem, model.OnPayments)
	case !isRaisedFlag(member):
	case actions != nil:
		r.addAmbiguity(member, misplacedProblem, model.OnActions(actions...))
	default:
		r.addAmbiguity(member, misplacedProblem, model.OnWrites)
	}
}
