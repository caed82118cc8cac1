package nodjson

import (
	"cmp"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/nodmcp/nod-mcp/nod/internal/jsondoc"
	"github.com/nodmcp/nod-mcp/nod/internal/spec"
	"github.com/nodmcp/nod-mcp/nod/model"
)

// readTermsOfUse reads the policies other than confirmation. Where one is repeated, all its copies hold.
func (r *reader) readTermsOfUse(policies jsondoc.Value) {
	for member := range policies.Members() {
		switch member.Name() {
		case "data_usage":
			r.readDataUsage(r.ReadObject(member))
		case "authentication":
			r.Policy.AuthenticationMethods = append(r.Policy.AuthenticationMethods, r.ReadTexts(member.Get("methods"))...)
			r.Policy.RegistrationURL = cmp.Or(r.Policy.RegistrationURL, r.ReadLink(member.Get("registration_url")))
		case "human_fallback":
			r.Policy.HumanFallback = cmp.Or(r.Policy.HumanFallback, r.readFallback(member))
		case spec.KeyRateLimits, "rate_limit":
			r.readMembers[member] = true
			r.readRateLimits(member)
		}
	}
}

func (r *reader) readDataUsage(usage jsondoc.Value) {
	policy := &r.Policy
	for member := range usage.Members() {
		switch member.Name() {
		case "allow_comparison":
			policy.NoComparison = policy.NoComparison || isRefusal(member)
		case "allow_caching":
			policy.NoCache = policy.NoCache || isRefusal(member)
		case "cache_ttl_seconds":
			seconds, isNumber := member.Float()
			if !isNumber {
				r.WarnUnreadable(member, "a number")
			}
			ttl := time.Duration(min(max(seconds, 0), dayDuration.Seconds())) * time.Second
			if policy.CacheTTL == nil || ttl < *policy.CacheTTL {
				policy.CacheTTL = &ttl
			}
		}
	}
}

// readFallback reads an object with url and description, or a string that is either.
func (r *reader) readFallback(value jsondoc.Value) *model.HumanFallback {
	var fallback model.HumanFallback
	if value.Kind() != jsondoc.String {
		fallback.URL = r.ReadLink(r.ReadObject(value).Get("url"))
		fallback.Description = r.ReadText(value.Get("description"))
	} else if link := r.ResolveEndpoint(value.Text()); link != "" {
		fallback.URL = link
	} else {
		fallback.Description = value.Text()
	}
	if fallback == (model.HumanFallback{}) {
		return nil
	}
	return &fallback
}

// readTerms reads a returns or cancellation policy, given as an object or as its summary.
func (r *reader) readTerms(value jsondoc.Value) *model.Terms {
	terms := model.Terms{Summary: value.Text()}
	if terms.Summary == "" {
		terms.Summary = r.ReadText(r.ReadObject(value).Get("summary"))
		terms.URL = r.ReadLink(value.Get("url"))
	}
	for member := range value.Members() {
		if unit, found := strings.CutPrefix(member.Name(), "window_"); found && member.Kind() == jsondoc.Number {
			terms.Window = member.Raw() + " " + unit
		}
	}
	if terms == (model.Terms{}) {
		return nil
	}
	return &terms
}

// readLenientNumber reads a finite number, which may be written as a string. It returns nil for anything else.
func readLenientNumber(value jsondoc.Value) *float64 {
	if value.Kind() != jsondoc.Number && value.Kind() != jsondoc.String {
		return nil
	}
	return parseNumber(value.Raw())
}

// parseNumber is readLenientNumber for JSON text.
func parseNumber(text string) *float64 {
	number, err := strconv.ParseFloat(strings.Trim(text, `" `), 64)
	if err != nil || math.IsNaN(number) || math.IsInf(number, 0) {
		return nil
	}
	return &number
}
