package rest

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/nodmcp/nod-mcp/nod/internal/fuzzy"
	"github.com/nodmcp/nod-mcp/nod/internal/jsondoc"
	"github.com/nodmcp/nod-mcp/nod/internal/sanitize"
	"github.com/nodmcp/nod-mcp/nod/model"
	"github.com/nodmcp/nod-mcp/nod/openapi"
	"github.com/nodmcp/nod-mcp/nod/pipeline"
)

// maxRequestBytes bounds a request's URL, headers and body together: a person must be able to read all that they approve.
const maxRequestBytes = 16 << 10

const maxParamCount = 500

var errRequestTooLarge = fmt.Errorf("the request is larger than the limit of %d KiB; send less in params", maxRequestBytes>>10)

// paramValues are parsed params, by name. Each is compact JSON.
type paramValues map[string]jsondoc.Value

func parseParams(params pipeline.Params) (paramValues, error) {
	const maxWhitespaceFactor = 4
	if len(params) > maxParamCount {
		return nil, fmt.Errorf("params has %d members, more than the limit of %d", len(params), maxParamCount)
	}
	values := paramValues{}
	byteCount := 0
	for name, raw := range params {
		byteCount += len(name) + len(raw)
		if byteCount > maxWhitespaceFactor*maxRequestBytes {
			return nil, errRequestTooLarge
		}
		value, err := parseValue(raw)
		if err != nil {
			return nil, fmt.Errorf("params.%.60s is not valid JSON: %w", name, err)
		}
		values[name] = value
	}
	return values, nil
}

// parseValue refuses a repeated member name, which we and the business could read differently.
func parseValue(raw jsontext.Value) (jsondoc.Value, error) {
	compact := raw.Clone()
	if err := compact.Format(); err != nil {
		return jsondoc.Value{}, err
	}
	return jsondoc.Parse(compact)
}

func (values paramValues) listNames() []string { return slices.Sorted(maps.Keys(values)) }

// findValue also follows a dotted name, such as "customer.email", into an object.
func (values paramValues) findValue(name string) jsondoc.Value {
	if value, isGiven := values[name]; isGiven {
		return value
	}
	keys := strings.Split(name, ".")
	return values[keys[0]].Get(keys[1:]...)
}

// convertValue returns value in the type that schema declares, as compact JSON.
func convertValue(value jsondoc.Value, schema openapi.Schema) jsondoc.Value {
	if schema.IsZero() {
		return value
	}
	converted, err := parseValue(schema.ConvertValue(jsontext.Value(value.Raw())))
	if err != nil {
		return value // it is absent
	}
	return converted
}

// buildManifestSchema returns the schema of a parameter that the manifest declares.
func buildManifestSchema(parameter model.Parameter) openapi.Schema {
	property := newPropertySchema(parameter)
	if property.Type == "string" {
		property.Type = "" // in a query string, an object is text too
	}
	text, _ := json.Marshal(property, jsontext.AllowInvalidUTF8(true))
	schema, _ := openapi.ParseSchema(text) // on an error it is the zero Schema, which refuses nothing
	return schema
}

// validateAgainstManifest checks values against the offer's required fields, parameters and booking window.
func validateAgainstManifest(offer *model.Offer, values paramValues, now time.Time) openapi.Findings {
	var findings openapi.Findings
	for _, name := range listRequiredNames(offer) {
		if isBlank(values.findValue(name)) {
			findings.Add(openapi.Findings{Missing: []string{sanitize.Truncate(name, 60)}})
		}
	}
	// A limit holds for every spelling of its name: max_party_size also bounds partySize.
	parameters := map[string]*model.Parameter{}
	for index := range offer.Parameters {
		parameters[fuzzy.NormalizeName(offer.Parameters[index].Name)] = &offer.Parameters[index]
	}
	for _, name := range values.listNames() {
		key := fuzzy.NormalizeName(name)
		if parameter, isDeclared := parameters[key]; isDeclared {
			findings.Add(validateManifestParameter(*parameter, name, values[name]))
		}
		if slices.Contains(bookingDateNames, key) {
			findings.Add(validateBookingDate(offer, name, values[name], now))
		}
	}
	return findings
}

// validateManifestParameter accepts a list for a parameter of one value, as in ?tag=a&tag=b, and checks each item.
func validateManifestParameter(parameter model.Parameter, name string, value jsondoc.Value) openapi.Findings {
	schema := buildManifestSchema(parameter)
	if parameter.Type == "array" {
		return schema.Validate(name, jsontext.Value(convertValue(value, schema).Raw()))
	}
	var findings openapi.Findings
	for item := range value.Items() {
		findings.Add(schema.Validate(name, jsontext.Value(convertValue(item, schema).Raw())))
	}
	return findings
}

// bookingDateNames are the normalized names of the param that says when a booking starts.
var bookingDateNames = []string{"date", "datetime", "startdate", "starttime", "checkin", "checkindate"}

func validateBookingDate(offer *model.Offer, name string, value jsondoc.Value, now time.Time) openapi.Findings {
	text := value.Text()
	date, err := time.Parse(time.DateOnly, text[:min(len(text), len(time.DateOnly))])
	if err != nil {
		return openapi.Findings{}
	}
	// The business's own date is at most 14 hours ahead of UTC.
	latestToday := now.UTC().Add(14 * time.Hour).Truncate(24 * time.Hour)
	for _, detail := range offer.Details {
		var dayCount uint16
		isWindow := detail.Name == "advance_booking_days" || detail.Name == "max_booking_window_days"
		if !isWindow || json.Unmarshal([]byte(detail.JSON), &dayCount) != nil || dayCount == 0 {
			continue
		}
		if date.After(latestToday.AddDate(0, 0, int(dayCount))) {
			expected := fmt.Sprintf("at most %d days ahead (%s)", dayCount, detail.Name)
			return openapi.Findings{Invalid: []string{openapi.DescribeInvalidValue(name, value.Raw(), expected)}}
		}
	}
	return openapi.Findings{}
}

// isBlank reports whether a value cannot stand for a field that the manifest requires.
func isBlank(value jsondoc.Value) bool {
	return !value.Given() || value.Raw() == "[]" || (value.Kind() == jsondoc.String && strings.TrimSpace(value.Text()) == "")
}
