package report

import (
	"encoding/json/jsontext"
	"slices"
	"strconv"
	"strings"

	"github.com/nodmcp/nod-mcp/nod/internal/sanitize"
	"github.com/nodmcp/nod-mcp/nod/internal/spec"
	"github.com/nodmcp/nod-mcp/nod/model"
)

const (
	maxRules          = 30
	maxCategories     = 10
	maxRationaleBytes = 200
	maxDetailBytes    = 400
)

// Constraints are a business's rules, under the same names for both versions of NOD.
type Constraints struct {
	Purchases    *bool                     `json:"allow_automated_purchases,omitzero"`
	Confirmation map[string]jsontext.Value `json:"require_human_confirmation,omitempty"`
	Levels       map[string]Level          `json:"authorization_levels,omitempty"`
	RateLimits   map[string]RateLimit      `json:"rate_limits,omitempty"`
	Returns      *model.Terms              `json:"returns,omitzero"`
	Cancellation *model.Terms              `json:"cancellation,omitzero"`
	Details      map[string]jsontext.Value `json:"details,omitempty"`
}

// A RateLimit is an entry of rate_limits.
type RateLimit struct {
	Requests int    `json:"requests"`
	Period   string `json:"period"`
}

// A Level is an entry of authorization_levels.
type Level struct {
	Level      string   `json:"level"`
	Above      string   `json:"confirm_above,omitempty"`
	Categories []string `json:"applies_to_categories,omitempty"`
	Rationale  string   `json:"rationale,omitempty"`
}

func newConstraints(rules *model.Constraints, notices *Notices) Constraints {
	view := Constraints{
		Purchases:    rules.Purchases,
		Confirmation: newConfirmation(rules, notices),
		Levels:       newLevels(slices.Concat(rules.Levels, rules.UnknownLevels), notices),
		Returns:      truncateTerms(rules.Returns, notices),
		Cancellation: truncateTerms(rules.Cancellation, notices),
	}
	for _, limit := range truncateList(notices, rules.RateLimits, maxRules, "rate limits") {
		setMember(&view.RateLimits, limit.Name, RateLimit{Requests: limit.Requests, Period: limit.Period})
	}
	return view
}

// setMember sets a member of a JSON object, which it allocates on first use. A business chooses the name, so it is sanitized.
func setMember[V any](object *map[string]V, name string, value V) {
	if *object == nil {
		*object = map[string]V{}
	}
	(*object)[sanitize.Truncate(sanitize.Line(name), maxRationaleBytes)] = value
}

// newConfirmation returns the confirmation flags, and the lowest purchases_above with its currency.
func newConfirmation(rules *model.Constraints, notices *Notices) map[string]jsontext.Value {
	var confirmation map[string]jsontext.Value
	for _, flag := range truncateList(notices, rules.Flags, maxRules, "confirmation flags") {
		setMember(&confirmation, flag.Name, truncateJSON(flag.JSON))
	}
	var lowest *model.Threshold
	for i, threshold := range rules.Thresholds {
		if threshold.IsGeneral && (lowest == nil || threshold.Amount < lowest.Amount) {
			lowest = &rules.Thresholds[i]
		}
	}
	if lowest != nil {
		setMember(&confirmation, spec.KeyPurchasesAbove, jsontext.Value(jsontext.Float(lowest.Amount).String()))
		if lowest.Currency != "" {
			setMember(&confirmation, "currency", quoteJSON(lowest.Currency))
		}
	}
	return confirmation
}

func newLevels(levels []model.AuthorizationLevel, notices *Notices) map[string]Level {
	var views map[string]Level
	for _, level := range truncateList(notices, levels, maxRules, "authorization levels") {
		view := Level{Level: level.Level, Rationale: notices.truncateProse(level.Rationale, maxRationaleBytes, "a rationale")}
		if threshold := level.Threshold; threshold != nil {
			view.Above = threshold.String()
			view.Categories = truncateList(notices, threshold.Categories, maxCategories, "categories")
		}
		key := level.Key
		if _, isRepeated := views[sanitize.Line(key)]; isRepeated {
			key += " (given again)"
		}
		setMember(&views, key, view)
	}
	return views
}

// newDetails returns an endpoint's own terms, such as its party limit or delivery fee, and the limits of its payment methods.
func newDetails(endpoint *model.Endpoint, notices *Notices) map[string]jsontext.Value {
	var details map[string]jsontext.Value
	for _, detail := range truncateList(notices, endpoint.Details, maxRules, "terms of the endpoint") {
		setMember(&details, detail.Name, truncateJSON(detail.JSON))
	}
	if endpoint.Transaction == nil {
		return details
	}
	if transactionType := endpoint.Transaction.NonAPIType; transactionType != "" {
		setMember(&details, "type", quoteJSON(sanitize.Truncate(transactionType, maxDetailBytes)))
	}
	var limits []string
	for _, method := range endpoint.Transaction.PaymentMethods {
		if method.IsSupported && (method.Limits() != "" || len(method.Currencies) > 0) {
			currencies := method.Currencies[:min(len(method.Currencies), maxCategories)]
			limits = append(limits, joinNonEmpty(" ", method.Rail, method.Limits(), strings.Join(currencies, "/")))
		}
	}
	if len(limits) > 0 {
		setMember(&details, "payment_limits", quoteJSON(sanitize.Truncate(strings.Join(limits, "; "), maxDetailBytes)))
	}
	return details
}

func truncateTerms(terms *model.Terms, notices *Notices) *model.Terms {
	if terms == nil {
		return nil
	}
	return &model.Terms{Summary: notices.truncateProse(terms.Summary, maxProseBytes, "a policy's summary"), Window: terms.Window, URL: terms.URL}
}

func truncateFallback(fallback *model.HumanFallback, notices *Notices) *model.HumanFallback {
	if fallback == nil {
		return nil
	}
	description := notices.truncateProse(fallback.Description, maxProseBytes, "the human fallback's description")
	return &model.HumanFallback{URL: fallback.URL, Description: description}
}

// truncateJSON passes a small value through, and quotes the start of a large one.
func truncateJSON(raw string) jsontext.Value {
	// Indentation can make up most of a published object, so its size is measured after compaction.
	const maxIndentedBytes = 8 * maxDetailBytes
	value := jsontext.Value(raw[:min(len(raw), maxIndentedBytes)])
	if len(raw) <= maxDetailBytes || (len(raw) <= maxIndentedBytes && value.Compact() == nil && len(value) <= maxDetailBytes) {
		return value
	}
	return quoteJSON(sanitize.Truncate(strings.Trim(string(value), `"`), maxDetailBytes))
}

func quoteJSON(text string) jsontext.Value {
	quoted, _ := jsontext.AppendQuote(nil, text) // its only error is for invalid UTF-8, which it replaces
	return quoted
}

// describe returns the rules as lines of text.
func (c *Constraints) describe() []string {
	lines := make([]string, 0, 8)
	addLine := func(label string, parts ...string) {
		if text := joinNonEmpty("; ", parts...); text != "" {
			lines = append(lines, label+": "+text)
		}
	}
	if c.Purchases != nil {
		addLine(spec.KeyAllowPurchases, strconv.FormatBool(*c.Purchases))
	}
	addLine("A person must approve", c.describeConfirmation()...)
	for key, level := range iterateSorted(c.Levels) {
		threshold := textIf(level.Above != "", "a person above "+level.Above)
		addLine("Level of "+key, level.Level, threshold, strings.Join(level.Categories, ", "), level.Rationale)
	}
	var limits []string
	for name, limit := range iterateSorted(c.RateLimits) {
		limits = append(limits, name+" "+strconv.Itoa(limit.Requests)+" per "+limit.Period)
	}
	addLine("Rate limits", limits...)
	if terms := c.Returns; terms != nil {
		addLine("Returns", terms.Summary, terms.Window, terms.URL)
	}
	if terms := c.Cancellation; terms != nil {
		addLine("Cancellation", terms.Summary, terms.Window, terms.URL)
	}
	return lines
}

func (c *Constraints) describeConfirmation() []string {
	var requirements []string
	if amount, found := c.Confirmation[spec.KeyPurchasesAbove]; found {
		currency := strings.Trim(string(c.Confirmation["currency"]), `"`)
		requirements = append(requirements, joinNonEmpty(" ", "purchases above", string(amount), currency))
	}
	for name, value := range iterateSorted(c.Confirmation) {
		if name != spec.KeyPurchasesAbove && name != "currency" {
			requirements = append(requirements, name+textIf(string(value) != "true", " "+string(value)))
		}
	}
	return requirements
}
