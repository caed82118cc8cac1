package openapi_test

import (
	"context"
	"encoding/json/jsontext"
	"fmt"
	"strings"
	"testing"

	"github.com/nodmcp/nod-mcp/nod/internal/expect"
	"github.com/nodmcp/nod-mcp/nod/internal/sample"
	"github.com/nodmcp/nod-mcp/nod/openapi"
)

const (
	documentURL = "https://shop.example/docs/api.json"
	maxBytes    = 30_000
)

const kennelYAML = `
openapi: 3.2.0
info: {title: Kennel, version: 1.0}
x-shared: &shared {summary: overridden, deprecated: true}
paths:
  /dogs/{id}:
    parameters:
      - {name: id, in: path, description: from the path}
      - {name: depth, in: query, description: overridden}
    get:
      <<: *shared
      operationId: getDog
      summary: Show a dog
      parameters: [{$ref: '#/components/parameters/depth', description: beside the reference, required: ignored}]
      responses:
        200: {content: {application/json: {schema: {$ref: 'api.json#/components/schemas/a~1dog'}}}}
    additionalOperations:
      WALK: {description: "Takes it out.\nBring a lead."}
  /hounds/{id}: {$ref: '#/paths/~1dogs~1%7Bid%7D', delete: {summary: Remove a hound}}
  /cats: {$ref: cats.yaml}
components:
  parameters:
    depth: {name: depth, in: query, description: overridden, schema: {maximum: 12345678901234567890}}
  schemas:
    a/dog: {properties: {mother: {$ref: '#/components/schemas/a~1dog'}, vet: {$ref: 'https://other.example/vet.json'}}}
`

func parseDocument(text string) *openapi.Document {
	return expect.Must(openapi.Parse(context.Background(), []byte(text), documentURL))
}

// parseOrderOperation returns POST /orders with the given body schema, in a document with the given component schemas.
func parseOrderOperation(version, schema, schemas string) *openapi.Operation {
	return &parseDocument(`{"openapi":"` + version + `","components":{"schemas":{` + schemas + `}},
		"paths":{"/orders":{"post":{"requestBody":{"content":{"application/json":{"schema":` + schema + `}}}}}}}`).Operations[0]
}

func describeOperation(t testing.TB, operation *openapi.Operation) (text string, isComplete bool) {
	t.Helper()
	description, isComplete := operation.Describe(maxBytes)
	expect.Equal(t, description.IsValid(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)), true)
	expect.Equal(t, len(description) <= maxBytes, true)
	return string(description), isComplete
}

func TestDescribeResolvesReferences(t *testing.T) {
	document := parseDocument(kennelYAML)
	for _, name := range []string{"getDog", "GETDOG", "get /hounds/{id}"} {
		text, isComplete := describeOperation(t, document.FindByName(name))
		expect.Contains(t, text, `"summary":"Show a dog"`, `"deprecated":true`, "from the path", "beside the reference",
			"12345678901234567890", `"200":`, "circular", "unread")
		expect.Lacks(t, text, "overridden", "ignored")
		expect.Equal(t, isComplete, true)
	}
	expect.Equal(t, document.FindByName("getCat"), nil)
	expect.Equal(t, document.UnreadPaths, []openapi.UnreadPath{{Path: "/cats", Reference: "cats.yaml"}})
}

func TestReferenceSiblingsDependOnVersion(t *testing.T) {
	const schema = `{"$ref":"#/components/schemas/Base","required":["gift"]}`
	for version, expected := range map[string][]string{"3.1.0": {"gift", "sku"}, "3.0.3": {"sku"}} {
		operation := parseOrderOperation(version, schema, `"Base":{"required":["sku"]}`)
		expect.Equal(t, operation.ReadRequest().Body.Schema.Validate("", []byte("{}")).Missing, expected)
		text, _ := describeOperation(t, operation)
		expect.Equal(t, strings.Count(text, `"required"`), len(expected))
	}
}

func TestDescribeCutsRequiredFieldsLast(t *testing.T) {
	const lines = `"Lines":{"type":"array","items":{"required":["sku_code"],"properties":{"sku_code":{"description":"On the label"}}}}`
	for _, optionalCount := range []int{150, 1500, 15_000} {
		optional := sample.Repeat(optionalCount, `"extra%d":{"description":"`+strings.Repeat("Rarely needed. ", 20)+`"}`)
		schema := `{"allOf":[{"properties":{` + optional + `,"lines":{"$ref":"#/components/schemas/Lines"}}},{"required":["lines"]}]}`
		text, isComplete := describeOperation(t, parseOrderOperation("3.1.0", schema, lines))
		expect.Contains(t, text, "On the label")
		expect.Equal(t, isComplete, false)
	}
}

func TestSearch(t *testing.T) {
	document := parseDocument(kennelYAML)
	for query, expectedCount := range map[string]int{"": 5, "LEAD hounds": 1, "show dogs": 2, "cats": 0} {
		expect.Equal(t, len(document.Search(query)), expectedCount)
	}
}

func TestFindByEndpoint(t *testing.T) {
	const paths = `"paths":{"/orders/{orderId}":{"get":{"operationId":"one"}},"/orders/mine":{"get":{"operationId":"mine"}},
		"/files":{"servers":[{"url":"https://cdn.example"}],"get":{"operationId":"files"}}}`
	const variables = `"openapi":"3.0.3","servers":[{"url":"https://{region}.shop.example/{base}",
		"variables":{"region":{"default":"eu"},"base":{"default":"api/v2"}}}]`
	for _, test := range []struct{ header, endpoint, expectedID string }{
		{`"openapi":"3.1.0"`, "https://shop.example/orders/{id}", "one"},
		{`"openapi":"3.1.0"`, "https://shop.example/orders/mine{?page}", "mine"},
		{`"openapi":"3.1.0"`, "https://other.example/orders/mine", ""},
		{`"openapi":"3.1.0"`, "https://cdn.example/files", "files"},
		{`"openapi":"3.1.0"`, "https://shop.example/files", ""},
		{`"openapi":"3.1.0","servers":[{"url":"../api"}]`, "https://shop.example/api/orders/7", "one"},
		{`"openapi":"3.1.0","servers":[{"url":"v2"}]`, "https://shop.example/docs/v2/orders/7", "one"},
		{`"openapi":"3.1.0","servers":[{"url":"/v2"}]`, "https://shop.example/v1/orders/7", ""},
		{variables, "https://eu.shop.example/api/v2/orders/7", "one"},
		{variables, "https://us.shop.example/v3/orders/7", "one"},
		{`"swagger":"2.0","basePath":"/v1"`, "https://shop.example/v1/orders/7", "one"},
		{`"swagger":"2.0","host":"api.shop.example"`, "https://api.shop.example/orders/7", "one"},
	} {
		id := ""
		if operation := parseDocument("{"+test.header+","+paths+"}").FindByEndpoint("GET", test.endpoint); operation != nil {
			id = operation.ID
		}
		expect.Equal(t, test.endpoint+" "+id, test.endpoint+" "+test.expectedID)
	}
	expect.Equal(t, parseDocument("{"+variables+"}").Servers, []string{"https://eu.shop.example/api/v2"})
}

func TestParseRefusesExcessiveDocuments(t *testing.T) {
	aliases := "openapi: 3.0.0\nl0: &l0 [a, a]\n"
	for level := 1; level <= 40; level++ {
		aliases += fmt.Sprintf("l%d: &l%[1]d [*l%d, *l%[2]d]\n", level, level-1)
	}
	const start = `{"openapi":"3.1.0",`
	sharingPaths := `"paths":{` + sample.Repeat(5000, `"/p%d":{"$ref":"#/x"}`) + `},`
	for _, test := range []struct{ text, expected string }{
		{aliases, "aliases"},
		{"openapi: 3.0.0\na: &a [*a]", "200 levels"},
		{"openapi: 3.0.0\na: &a {<<: *a}", "200 levels"},
		{"openapi: 3.0.0\nx:\n" + strings.Repeat(strings.Repeat("- ", 150)+"a\n", 7000), "limit of 1000000"},
		{start + `"x":[` + strings.Repeat("0,", 2_000_000) + "0]}", "limit of 2000000"},
		{start + sharingPaths + `"x":{"get":{},` + sample.Repeat(5000, `"x-%d":0`) + "}}", "shared definitions"},
		{start + sharingPaths + `"x":{"get":{"summary":"` + strings.Repeat(`\n`, 50_000) + `"}}}`, "shared definitions"},
		{start + `"paths":{` + sample.Repeat(50_001, `"/p%d":{"get":{}}`) + "}}", "limit of 50000"},
		{"<html>", "web page"},
		{"title: x", "no API description"},
		{"", "empty"},
	} {
		_, err := openapi.Parse(t.Context(), []byte(test.text), documentURL)
		expect.Error(t, err, test.expected)
	}
}

func TestParseStopsWhenCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := openapi.Parse(ctx, []byte(kennelYAML), documentURL)
	expect.Error(t, err, "canceled")
}

func TestExponentialReferencesAreBounded(t *testing.T) {
	alternatives := `{"anyOf":[%s` + strings.Repeat(",%[1]s", 6) + `]}`
	for _, format := range []string{`{"required":["a","b"],"properties":{"a":%s,"b":%[1]s}}`, alternatives} {
		schemas := `"s40":{"required":["x"]}`
		for level := range 40 {
			reference := fmt.Sprintf(`{"$ref":"#/components/schemas/s%d"}`, level+1)
			schemas += fmt.Sprintf(`,"s%d":%s`, level, fmt.Sprintf(format, reference))
		}
		operation := parseOrderOperation("3.1.0", `{"$ref":"#/components/schemas/s0"}`, schemas)
		_, isComplete := describeOperation(t, operation)
		expect.Equal(t, isComplete, false)
		expect.Equal(t, operation.ReadRequest().Body.Schema.Validate("", []byte(`{"a":{},"b":{}}`)).Invalid, nil)
	}
}

func FuzzParse(f *testing.F) {
	f.Add(kennelYAML, `{"a":[1]}`)
	f.Add(`{"swagger":"2.0","paths":{"/a":{"post":{"parameters":[{"in":"body","schema":{"anyOf":[{"$ref":"#"}],"required":["a"]}}]}}}}`, "{}")
	f.Fuzz(func(t *testing.T, text, value string) {
		document, err := openapi.Parse(t.Context(), []byte(text), documentURL)
		if err != nil {
			return
		}
		for _, operation := range document.Search("") {
			describeOperation(t, operation)
			operation.MapPathVariables(documentURL)
			if body := operation.ReadRequest().Body; body != nil {
				body.Schema.Validate("", []byte(value))
			}
		}
	})
}

func buildLargeDocument() string {
	return `{"openapi":"3.0.3","paths":{` + sample.Repeat(3000, `"/things%d/{id}":{"get":{"operationId":"list%d","summary":"List kind %d",
		"responses":{"200":{"$ref":"#/components/responses/r%d"}}}}`) +
		`},"components":{"responses":{` + sample.Repeat(3000, `"r%d":{"description":"Kind %d"}`) + `}}}`
}

func BenchmarkParse3000Operations(b *testing.B) {
	flowYAML := "---\n" + strings.ReplaceAll(buildLargeDocument(), "\t", " ")
	for name, text := range map[string]string{"JSON": buildLargeDocument(), "YAML": flowYAML} {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				expect.Equal(b, len(parseDocument(text).Operations), 3000)
			}
		})
	}
}

func BenchmarkQuery3000Operations(b *testing.B) {
	document := parseDocument(buildLargeDocument())
	b.Run("Search", func(b *testing.B) {
		for b.Loop() {
			expect.Equal(b, len(document.Search("kind 2999")), 1)
		}
	})
	b.Run("FindByEndpoint", func(b *testing.B) {
		for b.Loop() {
			expect.Equal(b, document.FindByEndpoint("GET", "https://shop.example/things2999/{key}").ID, "list2999")
		}
	})
	b.Run("Describe", func(b *testing.B) {
		for b.Loop() {
			_, isComplete := document.FindByName("list2999").Describe(maxBytes)
			expect.Equal(b, isComplete, true)
		}
	})
}
