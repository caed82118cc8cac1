package openapi_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/nodmcp/nod-mcp/nod/internal/expect"
	"github.com/nodmcp/nod-mcp/nod/openapi"
)

func TestValidate(t *testing.T) {
	const payment = `{"oneOf":[{"required":["number"],"properties":{"kind":{"const":"card"}}},
		{"required":["iban","holder"],"properties":{"kind":{"const":"bank"}}}]}`
	for _, test := range []struct{ schema, value, expected string }{
		{`{"required":["id","a"],"properties":{"id":{"$ref":"#/$defs/id"}},"$defs":{"id":{"readOnly":true}}}`, `{}`, "a"},
		{`{"allOf":[{"required":["id"]},{"properties":{"id":{"readOnly":true}}}]}`, `{}`, ""},
		{`{"properties":{"lines":{"items":{"required":["sku"]}}}}`, `{"lines":[{"sku":1},{}]}`, "lines[1].sku"},
		{`{"properties":{"gift":{"required":["to"]}}}`, `{}`, ""},
		{`{"required":["a","b"],"properties":{"a":{"type":"string"},"b":{"type":["string","null"]}}}`, `{"a":null,"b":null}`, "a"},
		{`{"dependentRequired":{"card":["expiry"],"iban":["holder"]}}`, `{"card":1}`, "expiry"},
		{payment, `{"kind":"bank"}`, "iban; holder"},
		{payment, `{"kind":"card","number":1}`, ""},
		{`{"anyOf":[{"required":["a"]},{"$ref":"other.json"}]}`, `{}`, ""},
		{`{"allOf":[{"$ref":"#"}],"required":["a"]}`, `{}`, "a"},
		{`{"maximum":6}`, `6`, ""},
		{`{"maximum":6}`, `1e999`, "params is 1e999, but must be at most 6"},
		{`{"minimum":0,"exclusiveMinimum":true}`, `0`, "params is 0, but must be more than 0"},
		{`{"exclusiveMaximum":5}`, `5`, "params is 5, but must be less than 5"},
		{`{"maxLength":2}`, `"éé"`, ""},
		{`{"minItems":1}`, `[]`, "params is [], but must be a list of at least 1 items"},
		{`{"enum":["S",5]}`, `5.0`, ""},
		{`{"enum":["S",5]}`, `"M"`, `params is "M", but must be one of S, 5`},
		{`{"type":"integer"}`, `1.5`, "params is 1.5, but must be a whole number"},
		{`{"type":"string"}`, `12345`, ""},
		{`{"prefixItems":[{}],"items":{"type":"boolean"}}`, `[1]`, ""},
	} {
		findings := expect.Must(openapi.ParseSchema([]byte(test.schema))).Validate("", []byte(test.value))
		expect.Equal(t, strings.Join(slices.Concat(findings.Missing, findings.Invalid), "; "), test.expected)
	}
}

func TestValidateFindsUnknownMembers(t *testing.T) {
	for schema, expected := range map[string][]string{
		`{"properties":{"a":{"properties":{}}}}`:                      {"a.c", "b"},
		`{"anyOf":[{"properties":{"a":{}}},{"properties":{"b":{}}}]}`: nil,
		`{"properties":{"a":{}},"additionalProperties":true}`:         nil,
		`{"properties":{"a":{}},"allOf":[{"$ref":"other.json"}]}`:     nil,
		`{"type":"object"}`: nil,
	} {
		expect.Equal(t, expect.Must(openapi.ParseSchema([]byte(schema))).Validate("", []byte(`{"a":{"c":1},"b":2}`)).Unknown, expected)
	}
}

func TestConvertValue(t *testing.T) {
	for _, test := range []struct{ schema, value, expected string }{
		{`{"type":"integer"}`, `"4"`, `4`},
		{`{"type":"integer"}`, `"007"`, `"007"`},
		{`{"type":["integer","string"]}`, `"4"`, `"4"`},
		{`{"anyOf":[{"type":"boolean"},{"type":"null"}]}`, `"true"`, `true`},
		{`{"type":"object"}`, `"{\"a\":1}"`, `{"a":1}`},
		{`{"type":"object"}`, `"{\"a\":1,\"a\":2}"`, `"{\"a\":1,\"a\":2}"`},
		{`{"type":"string"}`, `1.10`, `"1.10"`},
		{`{"type":"string"}`, `null`, `null`},
		{`{"type":"array","items":{"type":"number"}}`, `"1, 2.5"`, `[1,2.5]`},
		{`{"type":["array","null"],"items":{"type":"string"}}`, `7`, `["7"]`},
		{`{"type":"array"}`, `"7"`, `["7"]`},
		{`{"type":"array"}`, `"[1"`, `"[1"`},
		{`{"type":"array","items":{"$ref":"#"}}`, `"a"`, `["a"]`},
		{`{}`, `"4"`, `"4"`},
	} {
		value := expect.Must(openapi.ParseSchema([]byte(test.schema))).ConvertValue([]byte(test.value))
		expect.Equal(t, string(value), test.expected)
	}
}
