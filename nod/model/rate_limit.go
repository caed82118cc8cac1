package model

import (
	"fmt"
	"strings"
	"time"
)

// A RateLimit is how many requests a business accepts in a period.
type RateLimit struct {
	Name     string // its key in rate_limits; "rate_limit" for an endpoint's own
	Field    string
	Requests int
	Period   string
	Window   time.Duration // Period, parsed
	Action   *Action       // the action or the group that Name denotes; nil for an endpoint's own
}

func (l RateLimit) String() string { return fmt.Sprintf("%d per %s", l.Requests, l.Period) }

// covers reports whether an entry of rate_limits counts the requests of an action.
func (l *RateLimit) covers(action *Action) bool {
	key := l.Action.key
	switch key {
	case "global":
		return true
	case "transactions":
		return action.isWrite()
	case "payments":
		return action.Effect == EffectPayment
	case "discovery", "information":
		return !action.isWrite()
	}
	// A name such as product_details or room_details covers the reads about one item.
	isItemLimit := strings.HasSuffix(key, "details") || l.Action.Name == "get_product"
	coversItemRead := isItemLimit && action.isAnyOf("get_pricing", "check_inventory")
	coversMenu := key == "menudetails" && action.Is("view_catalog")
	// A feed has both a name of its own and a family.
	return coversItemRead || coversMenu || key == action.key || l.Action.Family().key == action.Family().key
}
