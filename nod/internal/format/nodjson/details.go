package nodjson

import (
	"slices"
	"strings"

	"github.com/nodmcp/nod-mcp/nod/internal/jsondoc"
	"github.com/nodmcp/nod-mcp/nod/model"
)

// maxDetails bounds the terms that are kept of one endpoint.
const maxDetails = 40

// isDetailKey reports whether an endpoint's key holds a term that can decide whether to call it, such as a limit or a fee.
// No schema lists these keys, so they are recognized by their words.
func isDetailKey(key string) bool {
	if strings.HasSuffix(key, "endpoint") {
		return false
	}
	for word := range strings.SplitSeq(key, "_") {
		switch word {
		case "min", "max", "minimum", "maximum", "limit", "fee", "fees", "deposit", "policy", "cancellation", "modification",
			"delivery", "pickup", "radius", "window", "advance", "lead", "trial", "types", "periods", "currencies":
			return true
		}
	}
	return false
}

// setDetail adds a term to endpoint, or replaces the one that has its name.
func setDetail(endpoint *model.Endpoint, name string, value jsondoc.Value) {
	index := findDetail(endpoint.Details, name)
	switch {
	case !value.Given():
	case index >= 0:
		endpoint.Details[index].JSON = value.Raw()
	case len(endpoint.Details) < maxDetails:
		endpoint.Details = append(endpoint.Details, model.Detail{Name: name, JSON: value.Raw()})
	}
}

// findDetail returns the index of the term called name, or -1.
func findDetail(details []model.Detail, name string) int {
	return slices.IndexFunc(details, func(detail model.Detail) bool { return detail.Name == name })
}

// parseLimitKey splits a key such as max_party_size into the limited quantity and the kind of bound. quantity is "" for other keys.
func parseLimitKey(key string) (quantity string, isMaximum bool) {
	prefix, quantity, _ := strings.Cut(key, "_")
	switch prefix {
	case "max", "maximum":
		return quantity, true
	case "min", "minimum":
		return quantity, false
	}
	return "", false
}

var (
	// countNames are the quantities that are taken for params even where the endpoint declares no such field.
	// A quantity such as lead_time_minutes is no param.
	countNames = []string{"party_size", "guests", "quantity", "nights", "rooms", "tickets", "seats", "attendees"}
	// partySizeNames are the usual names of the param that counts people.
	partySizeNames = []string{"party_size", "guests", "guest_count", "num_guests", "number_of_guests", "covers", "people"}
)

// applyDeclaredLimits turns terms such as max_party_size into bounds of the endpoint's parameters, which an executor enforces.
func applyDeclaredLimits(endpoint *model.Endpoint) {
	for _, detail := range endpoint.Details {
		quantity, isMaximum := parseLimitKey(detail.Name)
		if quantity == "" {
			continue
		}
		if limit := parseNumber(detail.JSON); limit != nil {
			for _, name := range findLimitedParams(endpoint, quantity) {
				setBound(endpoint, name, *limit, isMaximum)
			}
		}
	}
}

// findLimitedParams returns the names of the params that a limit on quantity applies to.
func findLimitedParams(endpoint *model.Endpoint, quantity string) []string {
	candidates := []string{quantity}
	if slices.Contains(partySizeNames, quantity) {
		candidates = partySizeNames
	}
	var names []string
	for _, name := range candidates {
		isDeclared := findParameter(endpoint.Parameters, name) >= 0 ||
			slices.Contains(endpoint.RequiredFields, name) || slices.Contains(endpoint.OptionalFields, name)
		if isDeclared {
			names = append(names, name)
		}
	}
	if len(names) == 0 && slices.Contains(countNames, quantity) {
		return []string{quantity}
	}
	return names
}

func findParameter(parameters []model.Parameter, name string) int {
	return slices.IndexFunc(parameters, func(parameter model.Parameter) bool { return parameter.Name == name })
}

// setBound tightens a bound of the parameter called name, which it adds if need be.
func setBound(endpoint *model.Endpoint, name string, limit float64, isMaximum bool) {
	index := findParameter(endpoint.Parameters, name)
	if index < 0 {
		index = len(endpoint.Parameters)
		endpoint.Parameters = append(endpoint.Parameters, model.Parameter{Name: name})
	}
	parameter := &endpoint.Parameters[index]
	switch {
	case isMaximum && (parameter.Max == nil || limit < *parameter.Max):
		parameter.Max = &limit
	case !isMaximum && (parameter.Min == nil || limit > *parameter.Min):
		parameter.Min = &limit
	}
}
