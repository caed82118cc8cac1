package nodjson

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/nodmcp/nod-mcp/nod/internal/format"
	"github.com/nodmcp/nod-mcp/nod/internal/fuzzy"
	"github.com/nodmcp/nod-mcp/nod/internal/jsondoc"
	"github.com/nodmcp/nod-mcp/nod/internal/spec"
	"github.com/nodmcp/nod-mcp/nod/model"
)

const (
	dayDuration  = 24 * time.Hour
	yearDuration = 366 * dayDuration
)

// readRateLimits reads an object of named limits. An object that is itself a limit is taken for the global one.
func (r *reader) readRateLimits(limits jsondoc.Value) {
	if readLenientNumber(limits.Get("requests")) != nil {
		r.addRateLimit(limits)
		return
	}
	for entry := range r.iterateRules(r.ReadObject(limits)) {
		r.addRateLimit(entry)
	}
}

func (r *reader) addRateLimit(entry jsondoc.Value) {
	if limit := r.readRateLimit(entry); limit != nil {
		limit.Action = resolveRateLimitName(limit.Name)
		r.Policy.RateLimits = append(r.Policy.RateLimits, *limit)
	}
}

// readRateLimit returns nil, with a warning, if value gives no number of requests.
func (r *reader) readRateLimit(value jsondoc.Value) *model.RateLimit {
	requests := readRequestCount(value)
	if requests == nil || *requests < 0 {
		r.WarnUnreadable(value, `like {"requests": 10, "period": "minute"}`)
		return nil
	}
	period := value.Get("period").Text()
	limit := &model.RateLimit{
		Name:     value.Name(),
		Field:    format.BuildFieldPath(value),
		Requests: int(math.Ceil(min(*requests, 1e9))),
		Period:   period,
		Window:   parsePeriod(period),
	}
	if limit.Window <= 0 {
		limit.Period = "hour"
		limit.Window = time.Hour
		r.AddWarningAt(value, "The period of %s could not be read, so it is taken as an hour.", limit.Field)
	}
	return limit
}

// readRequestCount returns a limit's number of requests, or nil.
// Since 0 means the same in every period, it is also read from a bare 0 and from {"requests_per_minute": 0}.
func readRequestCount(limit jsondoc.Value) *float64 {
	if requests := readLenientNumber(limit.Get("requests")); requests != nil {
		return requests
	}
	if isZero(readLenientNumber(limit)) {
		return new(0.0)
	}
	for member := range limit.Members() {
		firstWord, _, _ := strings.Cut(member.Name(), "_")
		isCount := firstWord == "requests" || firstWord == "limit" || firstWord == "max" || firstWord == "per"
		if isCount && isZero(readLenientNumber(member)) {
			return new(0.0)
		}
	}
	return nil
}

func isZero(number *float64) bool { return number != nil && *number == 0 }

// resolveRateLimitName returns the action or the group, such as "global", whose requests a key of rate_limits counts.
func resolveRateLimitName(name string) *model.Action {
	action := model.ActionNamed(name)
	if action.Known() || slices.Contains(spec.RateLimitNames, name) {
		return action
	}
	name = strings.ToLower(name[:min(len(name), fuzzy.MaxNameBytes)])
	// "all_orders" and "orders_per_minute" count orders, and "per_agent" counts every request.
	subject, _, _ := strings.Cut("_"+strings.TrimPrefix(name, "all_"), "_per_")
	subject = strings.TrimPrefix(subject, "_")
	switch fuzzy.NormalizeName(subject) {
	case "", "*", "all", "api", "default", "general", "overall", "total", "requests", "ratelimit", "ratelimits":
		return model.ActionNamed("global")
	case "write", "writes", "mutations":
		return model.ActionNamed(spec.KeyTransactions)
	case "payment":
		return model.ActionNamed("payments")
	case "read", "reads":
		return model.ActionNamed(spec.KeyDiscovery)
	}
	return model.ActionNamed(cmp.Or(findIntendedName(subject, spec.RateLimitNames), subject))
}

// parsePeriod reads "minute", "per_hour", "15 minutes", "10s" and "PT1M", up to a year. It returns 0 for anything else.
func parsePeriod(period string) time.Duration {
	text := strings.TrimPrefix(strings.TrimPrefix(fuzzy.NormalizeName(period), "per"), "pt")
	unit := strings.TrimLeft(text, "0123456789")
	count, err := strconv.ParseFloat(cmp.Or(strings.TrimSuffix(text, unit), "1"), 64)
	if err != nil {
		return 0
	}
	unitDuration := cmp.Or(parseUnit(unit), parseUnit(strings.TrimSuffix(unit, "s")))
	return time.Duration(min(count*float64(unitDuration), float64(yearDuration)))
}

// parseUnit takes a month and a year at their longest, so that a limit is never exceeded.
func parseUnit(unit string) time.Duration {
	switch unit {
	case "ms":
		return time.Millisecond
	case "s", "sec", "second":
		return time.Second
	case "m", "min", "minute":
		return time.Minute
	case "h", "hr", "hour", "hourly":
		return time.Hour
	case "d", "day", "daily":
		return dayDuration
	case "week", "weekly":
		return 7 * dayDuration
	case "month", "monthly":
		return 31 * dayDuration
	case "year":
		return yearDuration
	}
	return 0
}
