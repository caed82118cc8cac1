package model

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"github.com/nodmcp/nod-mcp/nod/internal/fuzzy"
)

// Effect is what an action changes.
type Effect uint8

// The effects, in order of severity. Every effect but EffectRead is a write.
const (
	EffectRead Effect = iota
	EffectWrite
	EffectPayment
)

// An Action is something that an agent can do at a business.
type Action struct {
	Name   string
	Effect Effect

	key       string   // Name, normalized
	generic   *Action  // the action whose endpoint can serve this one, as place_order's serves order_food
	industry  Industry // the industries in which the generic endpoint does so
	isUnknown bool     // not in actionTable
}

// ActionNamed returns the action that has name as its name or alias.
// A name outside the table gets a new action, which is assumed to be a write.
func ActionNamed(name string) *Action {
	actions := loadActionIndex()
	if action, found := actions[name]; found {
		return action
	}
	key := fuzzy.NormalizeName(name)
	if action, found := actions[key]; found {
		return action
	}
	phrase := strings.ToLower(name[:min(len(name), fuzzy.MaxNameBytes)])
	if action, found := actions[fuzzy.NormalizeName(articleRemover.Replace(phrase))]; found {
		return action
	}
	return &Action{Name: strings.TrimSpace(name), Effect: EffectWrite, key: key, isUnknown: true}
}

// NewFeedAction returns the read action of a feed whose name is not in the action table.
func NewFeedAction(name string) *Action {
	return &Action{Name: strings.TrimSpace(name), Effect: EffectRead, key: fuzzy.NormalizeName(name), generic: ActionNamed("get_feed")}
}

// NewServiceAction returns the booking action of a service type that is not in the action table.
func NewServiceAction(name string) *Action {
	// The suffix keeps a service named "search" apart from the action of that name.
	key := fuzzy.NormalizeName(name) + " service"
	return &Action{Name: name, Effect: EffectWrite, key: key, generic: ActionNamed("booking"), isUnknown: true}
}

// ActionNames lists the table's actions, without their aliases.
func ActionNames() []string {
	names := make([]string, len(actionTable))
	for i, row := range actionTable {
		names[i] = row.name
	}
	return names
}

// Is reports whether the action is the named generic action or a specific form of it.
func (a *Action) Is(name string) bool { return a.Family().Name == name }

// Known reports whether the action is in the table.
func (a *Action) Known() bool { return !a.isUnknown }

// Family returns the generic form of the action, which may be the action itself.
func (a *Action) Family() *Action { return cmp.Or(a.generic, a) }

// IsSharing reports whether the action is the disclosure of personal or payment data, which any write may involve.
func (a *Action) IsSharing() bool { return a.isAnyOf("share_pii", "share_payment_credentials") }

func (a *Action) isWrite() bool { return a.Effect != EffectRead }

// hasUnknownEffect reports whether nothing says what the action does. A tool's readOnlyHint says enough.
func (a *Action) hasUnknownEffect() bool { return a.isUnknown && a.isWrite() }

// isAnyOf is Is for several names. It also matches a name that only a manifest has, such as a feed's.
func (a *Action) isAnyOf(names ...string) bool {
	hasOwnName := a.isUnknown || a.Is("get_feed")
	return slices.ContainsFunc(names, func(name string) bool {
		return a.Is(name) || (hasOwnName && fuzzy.IsSameName(a.Name, name))
	})
}

// overlaps reports whether two actions can denote the same request. An appointment can be any service but a table or a room.
func (a *Action) overlaps(other *Action) bool {
	if a.Family().key != other.Family().key {
		return false
	}
	isAppointment := a.Name == "book_appointment" && other.industry&(Food|Lodging) == 0
	return a.key == other.key || a.generic == nil || other.generic == nil || isAppointment
}

// articleRemover turns "book a table" into "booktable".
var articleRemover = strings.NewReplacer(" a ", "", " an ", "", " the ", "", " my ", "", "_a_", "", "_an_", "")

// loadActionIndex maps every name and alias, both as written and normalized, to its action.
var loadActionIndex = sync.OnceValue(func() map[string]*Action {
	actions := make(map[string]*Action, 8*len(actionTable))
	for _, row := range actionTable {
		action := &Action{
			Name: row.name, Effect: row.effect, key: fuzzy.NormalizeName(row.name), generic: actions[row.generic], industry: row.industry,
		}
		for name := range strings.FieldsSeq(row.name + " " + row.aliases) {
			actions[name] = action
			actions[fuzzy.NormalizeName(name)] = action
		}
	}
	return actions
})
