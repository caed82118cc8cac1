package tools

import (
	"bytes"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/mark3labs/mcp-go/mcp"
)

// An argumentField is a field of a tool's Args struct.
type argumentField struct {
	name       string
	index      []int
	isRequired bool // its json tag has neither omitempty nor omitzero, which is also the input schema's rule
}

var argumentFieldsByType sync.Map // a []argumentField for each reflect.Type

// decodeArguments takes arguments as clients really send them: null or "" for an optional one is absent, and a number,
// boolean, object or list may be JSON text. An unknown argument is an error, because ignoring "dryrun" would send an order.
func decodeArguments[Args any](request mcp.CallToolRequest) (Args, error) {
	var args Args
	var values map[string]jsontext.Value
	if raw := unwrapJSONText(request.Params.RawArguments); len(raw) > 0 {
		if err := json.Unmarshal(raw, &values); err != nil {
			return args, fmt.Errorf("arguments must be a JSON object with no repeated name, got %s", abbreviateValue(raw))
		}
	}
	fields := getArgumentFields(reflect.TypeFor[Args]())
	if err := checkArgumentNames(values, fields); err != nil {
		return args, err
	}
	target := reflect.ValueOf(&args).Elem()
	for _, field := range fields {
		if err := field.decodeValue(values[field.name], target.FieldByIndex(field.index)); err != nil {
			return args, err
		}
	}
	return args, nil
}

func getArgumentFields(argsType reflect.Type) []argumentField {
	if cached, found := argumentFieldsByType.Load(argsType); found {
		return cached.([]argumentField)
	}
	var fields []argumentField
	for _, field := range reflect.VisibleFields(argsType) {
		name, options, _ := strings.Cut(field.Tag.Get("json"), ",")
		if name != "" && name != "-" {
			fields = append(fields, argumentField{name: name, index: field.Index, isRequired: !strings.Contains(options, "omit")})
		}
	}
	argumentFieldsByType.Store(argsType, fields)
	return fields
}

func checkArgumentNames(values map[string]jsontext.Value, fields []argumentField) error {
	knownCount := 0
	for _, field := range fields {
		if _, found := values[field.name]; found {
			knownCount++
		}
	}
	if knownCount == len(values) {
		return nil
	}
	unknown := maps.Clone(values)
	var knownNames []string
	for _, field := range fields {
		knownNames = append(knownNames, field.name)
		delete(unknown, field.name)
	}
	unknownNames := slices.Sorted(maps.Keys(unknown))
	return fmt.Errorf("unknown argument %.80q; this tool takes %s", unknownNames[:min(len(unknownNames), 10)], strings.Join(knownNames, ", "))
}

// decodeValue stores given, which is nil for a missing argument, in target.
func (f argumentField) decodeValue(given jsontext.Value, target reflect.Value) error {
	valueType := target.Type()
	if valueType.Kind() == reflect.Pointer {
		valueType = valueType.Elem()
	}
	value := given
	if valueType.Kind() != reflect.String {
		value = unwrapJSONText(given)
	}
	if len(value) == 0 || value.Kind() == 'n' {
		if f.isRequired {
			return fmt.Errorf("argument %q is required: give %s", f.name, describeType(valueType))
		}
		return nil
	}
	if string(value) == `""` {
		return nil // the tool reports an empty required string in its own words
	}
	if reflect.Zero(valueType).CanInt() {
		value = removeZeroFraction(value)
	}
	if err := json.Unmarshal(value, target.Addr().Interface()); err != nil {
		return fmt.Errorf("argument %q must be %s, got %s", f.name, describeType(valueType), abbreviateValue(given))
	}
	return nil
}

// unwrapJSONText returns the content of a JSON string, such as 120.50 for "120.50". It returns any other value as it is.
func unwrapJSONText(value jsontext.Value) jsontext.Value {
	if value.Kind() != '"' {
		return value
	}
	content, err := jsontext.AppendUnquote(nil, value)
	if err != nil {
		return value
	}
	content = bytes.TrimSpace(content)
	if len(content) > 0 && !jsontext.Value(content).IsValid() {
		return value
	}
	return content
}

// removeZeroFraction rewrites 20.0 and 2e1 as 20. Clients that hold every number as a float send integers so.
func removeZeroFraction(value jsontext.Value) jsontext.Value {
	number, err := strconv.ParseFloat(string(value), 64)
	if err != nil || !bytes.ContainsAny(value, ".eE") {
		return value
	}
	return strconv.AppendFloat(nil, number, 'f', -1, 64)
}

func describeType(valueType reflect.Type) string {
	switch valueType.Kind() {
	case reflect.String:
		return "a string"
	case reflect.Bool:
		return "true or false"
	case reflect.Int, reflect.Int64:
		return "an integer"
	case reflect.Float64:
		return "a number"
	case reflect.Slice:
		return "a list, each item " + describeType(valueType.Elem())
	default:
		return "an object"
	}
}

func abbreviateValue(value jsontext.Value) string {
	const maxBytes = 100
	if len(value) <= maxBytes {
		return string(value)
	}
	return strings.ToValidUTF8(string(value[:maxBytes]), "") + "…"
}
