package model

import (
	"slices"
	"time"

	"github.com/nodmcp/nod-mcp/nod/internal/fuzzy"
)

// The levels of an authorization_levels entry.
const (
	LevelAutonomous = "autonomous"
	LevelConfirm    = "requires_human_confirmation"
	LevelProhibited = "prohibited"
)

// A Policy is a business's rules for agents. A half-migrated manifest states some twice, so each is a list, and the strictest wins.
type Policy struct {
	Purchases   []BooleanSetting // allow_automated_purchases
	Thresholds  []Threshold
	Flags       []ConfirmationFlag
	Levels      []AuthorizationLevel
	RateLimits  []RateLimit
	Services    []BookingService
	Ambiguities []PolicyAmbiguity

	Returns, Cancellation *Terms
	HumanFallback         *HumanFallback
	// AuthenticationMethods and RegistrationURL are from policies.authentication.
	AuthenticationMethods []string
	RegistrationURL       string

	// These are from policies.data_usage.
	NoComparison bool
	NoCache      bool
	CacheTTL     *time.Duration
}

// RuleCount is the number of entries in the policy's lists.
func (p *Policy) RuleCount() int {
	return len(p.Purchases) + len(p.Thresholds) + len(p.Flags) + len(p.Levels) + len(p.RateLimits) + len(p.Services) + len(p.Ambiguities)
}

// AllowsPurchases is allow_automated_purchases at its strictest, or nil if it is not given.
func (p *Policy) AllowsPurchases() *bool {
	if len(p.Purchases) == 0 {
		return nil
	}
	return new(p.findPurchaseBan() == "")
}

// findPurchaseBan returns the field that forbids automated purchases, or "".
func (p *Policy) findPurchaseBan() string {
	for _, setting := range p.Purchases {
		if !setting.IsTrue {
			return setting.Field
		}
	}
	return ""
}

// ForbidsModification reports whether every bookable service forbids changes to a booking.
func (p *Policy) ForbidsModification() bool {
	allowsModification := func(service BookingService) bool { return !service.ForbidsModification }
	return len(p.Services) > 0 && !slices.ContainsFunc(p.Services, allowsModification)
}

// A FieldPath is the position of a rule in its manifest.
type FieldPath struct {
	Field       string // dotted, without the key of the commerce extension
	Pointer     string // RFC 6901
	InExtension bool   // in the commerce extension, as in v0.2
}

// A BooleanSetting is a true or false value and its position.
type BooleanSetting struct {
	FieldPath
	IsTrue bool
}

// A Threshold is the amount above which a person must approve.
type Threshold struct {
	FieldPath
	Amount     float64
	Currency   string // "" if not given
	Categories []string
	IsGeneral  bool // purchases_above, rather than a level's own
	IsNarrow   bool // has applies_to_categories, so it doesn't replace purchases_above
}

func (t Threshold) String() string { return formatMoney(t.Amount, t.Currency) }

// A ConfirmationFlag is a confirmation requirement, other than the threshold, whose value is not false.
type ConfirmationFlag struct {
	FieldPath
	Detail
	RestrictedActions []string // nil for an unknown flag, which restricts every write
}

// An AuthorizationLevel is an entry of authorization_levels.
type AuthorizationLevel struct {
	FieldPath
	Key       string
	Level     string
	Threshold *Threshold
	Rationale string
	Action    *Action
}

// IsRestriction reports whether the entry limits its action at all.
func (l *AuthorizationLevel) IsRestriction() bool {
	return l.Level != LevelAutonomous || l.Threshold != nil
}

// Restricts reports whether the entry's limits apply to an action.
// A specific key binds the generic action too, or "purchase" would bypass a prohibition of "order_food".
func (l *AuthorizationLevel) Restricts(action *Action) bool {
	coversEveryBooking := l.Action.Name == "book_appointment" && action.Is("booking")
	return action.overlaps(l.Action) || coversEveryBooking || (l.Action.isUnknown && action.isAnyOf(l.Key))
}

// lifts reports whether the entry is autonomous and names the action: by its own name, or by that of its generic form.
// book_appointment is the protocol's only booking key, so it names every booking; its alias "consultation" does not.
func (l *AuthorizationLevel) lifts(action *Action) bool {
	if l.Level != LevelAutonomous {
		return false
	}
	namesEveryBooking := action.Is("booking") && fuzzy.IsSameName(l.Key, "book_appointment")
	return l.Action.key == action.key || l.Action.key == action.Family().key || namesEveryBooking
}

// Terms are a returns or cancellation policy.
type Terms struct {
	Summary string `json:"summary,omitempty"`
	Window  string `json:"window,omitempty"`
	URL     string `json:"url,omitempty"`
}

// A BookingService is an entry of automated_booking_capabilities.
type BookingService struct {
	Field, Name         string
	Action              *Action
	CanBookDirectly     bool
	ForbidsModification bool
}

// A PolicyAmbiguity is a policy value that is unreadable, repeated, misspelled or misplaced. No action that it applies to gets Yes.
type PolicyAmbiguity struct {
	Field     string
	Problem   string // a predicate, such as "is given twice"
	AppliesTo Scope
}

// A Scope reports whether a policy value applies to an action at an amount, which may be nil.
type Scope func(action *Action, amount *float64) bool

// OnEverything is the Scope of every action.
func OnEverything(*Action, *float64) bool { return true }

// OnWrites is the Scope of every write.
func OnWrites(action *Action, _ *float64) bool { return action.isWrite() }

// OnPayments is the Scope of the actions that spend money, and of any other write that has an amount.
func OnPayments(action *Action, amount *float64) bool {
	return action.Effect == EffectPayment || (action.isWrite() && amount != nil)
}

// OnActions returns the Scope of the named generic actions and their specific forms.
func OnActions(names ...string) Scope {
	return func(action *Action, _ *float64) bool { return action.isAnyOf(names...) }
}
