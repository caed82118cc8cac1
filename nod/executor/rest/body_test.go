package rest_test

import (
	"bytes"
	"mime"
	"mime/multipart"
	"strings"
	"testing"
	"time"

	"github.com/nodmcp/nod-mcp/nod/internal/expect"
	"github.com/nodmcp/nod-mcp/nod/model"
	"github.com/nodmcp/nod-mcp/nod/pipeline"
)

const (
	formType    = "application/x-www-form-urlencoded"
	orderSchema = `{"schema":{"required":["id","lines"],"properties":{"id":{"readOnly":true},"gift":{"type":"boolean"},
		"lines":{"type":"array","items":{"required":["sku"],"properties":{"sku":{},"count":{"maximum":9}}}}}}}`
)

func TestEncodesBodyAsDeclared(t *testing.T) {
	const pageParameter = `"parameters":[{"name":"page","in":"query","required":true,"schema":{"properties":{"size":{"type":"integer"}}}}],`
	const branchParameter = `"parameters":[{"name":"branch","in":"query"}],`
	for _, test := range []struct{ endpoint, members, params, expected string }{
		{"POST /a", buildBody(formType, `{"encoding":{"csv":{"explode":false},"deep":{"style":"deepObject"}}}`),
			`{"note":"a & é","list":[1,2],"csv":[1,2],"deep":{"a":1},"json":{"a":1}}`,
			"/a | Content-Type: " + formType + " | csv=1,2&deep%5Ba%5D=1&json=%7B%22a%22%3A1%7D&list=1&list=2&note=a+%26+%C3%A9"},
		{"POST /a", `"requestBody":{"content":{"application/xml":{},"` + formType + `":{},"application/json; charset=utf-8":{}}}`,
			`{"a":1}`, `/a | {"a":1}`},
		{"PATCH /a", buildBody("application/merge-patch+json", "{}"), `{"a":null}`,
			`/a | Content-Type: application/merge-patch+json | {"a":null}`},
		{"POST /a", buildBody("application/vnd.shop+json;charset=latin1;version=2", "{}"), `{"a":1}`,
			`/a | Content-Type: application/vnd.shop+json; version=2 | {"a":1}`},
		{"POST /a", buildBody("application/json", `{"schema":{"properties":{"sku":{"type":"string"}}}}`), `{"sku":7}`, `/a | {"sku":"7"}`},
		{"POST /a", pageParameter + buildBody("application/json", "{}"), `{"size":"5","a":1}`, `/a?size=5 | {"a":1}`},
		{"POST /a", pageParameter + buildBody("application/json", "{}"), `{"a":1}`, `error: params lacks the required page`},
		{"DELETE /a", buildBody("application/json", "{}"), `{"ids":[1]}`, `/a | {"ids":[1]}`},
		{"DELETE /a", `"requestBody":{"content":{"application/json":{"schema":{"required":["why"]}}}}`, `{}`, `/a`},
		{"POST /a/{id}", `"summary":"No body"`, `{"id":1}`, `/a/1`},
		{"POST /a", branchParameter + buildBody("application/json", "{}"), `{"branch":"n","a":1}`, `/a?branch=n | {"a":1}`},
		{"POST /a/{id}", buildBody("application/json", `{"schema":{"required":["id"],"properties":{"id":{"type":"integer"}}}}`),
			`{"id":"7"}`, `/a/7 | {"id":7}`},
		{"POST /a", buildBody("application/json", orderSchema), `{"gift":"true","lines":"[{\"sku\":1}]"}`,
			`/a | {"gift":true,"lines":[{"sku":1}]}`},
		{"POST /a", buildBody("application/json", `{"schema":{"type":"array"}}`), `{"body":[1]}`, `/a | [1]`},
		{"POST /a", buildBody("text/xml", "{}"), `{"body":"<a/>"}`, `/a | Content-Type: text/xml | <a/>`},
		{"POST /a", `"requestBody":{"$ref":"other.json"}`, `{"a":1}`, `/a | {"a":1}`},
	} {
		expect.Equal(t, newDocumentedCase(test.endpoint, test.members).formatRequest(test.params), test.expected)
	}
}

func TestEncodesSwaggerRequest(t *testing.T) {
	buildCase := func(members string) requestCase {
		document := `{"swagger":"2.0","basePath":"/v1","consumes":["application/vnd.shop+json"],"paths":{"/a":{"post":{` + members + `}}}}`
		return requestCase{endpoint: "POST /v1/a", document: document}
	}
	form := buildCase(`"parameters":[{"name":"q","in":"query","type":"array"},
		{"name":"m","in":"query","type":"array","collectionFormat":"multi"},
		{"name":"f","in":"formData","required":true,"type":"array","collectionFormat":"pipes"}]`)
	expect.Equal(t, form.formatRequest(`{"q":[1,2],"m":[1,2],"f":[1,2]}`), "/v1/a?q=1,2&m=1&m=2 | Content-Type: "+formType+" | f=1%7C2")
	expect.Equal(t, form.formatRequest(`{}`), "error: params lacks the required f")
	body := buildCase(`"parameters":[{"name":"order","in":"body","schema":{"properties":{"n":{"type":"number"}}}}]`)
	expect.Equal(t, body.formatRequest(`{"n":"1.50"}`), `/v1/a | Content-Type: application/vnd.shop+json | {"n":1.50}`)
}

func TestMultipartBodyIsDeterministic(t *testing.T) {
	content := `{"schema":{"properties":{"file":{"type":"string","format":"binary"}}},"encoding":{"file":{"contentType":"text/csv"}}}`
	prepareRequest := newDocumentedCase("DELETE /a", buildBody("multipart/form-data", content)).newPreparer()
	params := parseParams(`{"tags":["a","b\r\n--"],"meta":{"a":1},"file":"1,2","x\"\r\ny":1}`)
	preview := expect.Must(prepareRequest(params))
	expect.Equal(t, expect.Must(prepareRequest(params)), preview)
	_, parameters, err := mime.ParseMediaType(preview.Header.Get("Content-Type"))
	expect.Equal(t, err, nil)
	form := expect.Must(multipart.NewReader(bytes.NewReader(preview.Body), parameters["boundary"]).ReadForm(1 << 20))
	expect.Equal(t, form.Value, map[string][]string{"tags": {"a", "b\r\n--"}, "meta": {`{"a":1}`}, "x%22%0D%0Ay": {"1"}})
	expect.Equal(t, form.File["file"][0].Header.Get("Content-Type"), "text/csv")
}

func TestHeaderParameters(t *testing.T) {
	documented := requestCase{endpoint: "POST /a", document: `{"openapi":"3.1.0","security":[{"oauth":[]},{"key":[]}],
		"components":{"securitySchemes":{"other":{"type":"apiKey","in":"header","name":"X-Other"},
		"key":{"type":"apiKey","in":"header","name":"X-Token"}}},
		"paths":{"/a":{"post":{"parameters":[{"name":"X-Branch","in":"header","required":true},
		{"name":"x-token","in":"header","required":true},
		{"name":"Host","in":"header"},{"name":"Authorization","in":"header"},{"name":"Transfer-Encoding","in":"header"}]}}}}`}
	const params = `{"x-branch":"n","X-Token":"t","Host":"h","Authorization":"a","Transfer-Encoding":"chunked"}`
	expect.Equal(t, documented.formatRequest(params), "/a | X-Branch: n")
	preview := expect.Must(documented.newPreparer()(parseParams(params)))
	expect.Equal(t, preview.APIKeyHeader, "X-Token")
	expect.Equal(t, len(preview.Warnings), 4)
	expect.Equal(t, documented.formatRequest(`{}`), "error: params lacks the required X-Branch")
	expect.Contains(t, documented.formatRequest(`{"X-Branch":"n\r\nHost: h"}`), "error: ", "line break")

	documented.document = strings.Replace(documented.document, "X-Token", "Host", 1)
	expect.Equal(t, expect.Must(documented.newPreparer()(parseParams(params))).APIKeyHeader, "")
}

func TestAPIKeyFollowsBearerScheme(t *testing.T) {
	for security, expected := range map[string]string{
		`[{"token":[]}]`:            pipeline.APIKeyAsBearer,
		`[{"token":[]},{"key":[]}]`: "X-Token",
		`[]`:                        "",
	} {
		documented := requestCase{endpoint: "POST /a", document: `{"openapi":"3.1.0","paths":{"/a":{"post":{"security":` + security + `}}},
			"components":{"securitySchemes":{"token":{"type":"http","scheme":"Bearer"},
			"key":{"type":"apiKey","in":"header","name":"X-Token"}}}}`}
		expect.Equal(t, expect.Must(documented.newPreparer()(nil)).APIKeyHeader, expected)
	}
}

func TestValidatesAgainstOperation(t *testing.T) {
	order := newDocumentedCase("POST /a", buildBody("application/json", orderSchema))
	expect.Equal(t, order.formatRequest(`{}`), "error: params lacks the required lines")
	expect.Equal(t, order.formatRequest(`{"lines":[{"count":10}]}`),
		"error: params lacks the required lines[0].sku; params.lines[0].count is 10, but must be at most 9")
	order.offer.OptionalFields = []string{"note"}
	warnings := expect.Must(order.newPreparer()(parseParams(`{"lines":[],"coupon":"X","note":"y"}`))).Warnings
	expect.Equal(t, warnings, []string{"params has coupon, which the OpenAPI operation does not list, so the business may ignore it."})
	expect.Contains(t, newDocumentedCase("POST /a", buildBody("text/xml", "{}")).formatRequest(`{"sku":"A1"}`), "error: ", "params.body")

	search := newDocumentedCase("GET /a?v=2", `"parameters":[{"name":"q","in":"query","required":true},
		{"name":"v","in":"query","required":true}]`)
	search.action = "search"
	warnings = expect.Must(search.newPreparer()(parseParams(`{"query":"tea"}`))).Warnings
	expect.Contains(t, strings.Join(warnings, " "), "lacks q, which", "has query")
}

func TestValidatesAgainstManifest(t *testing.T) {
	booking := requestCase{action: "book_table", endpoint: "POST /a", offer: model.Endpoint{
		RequiredFields: []string{"guest.name"},
		Parameters: []model.Parameter{
			{Name: "party_size", Type: "integer", Min: new(1.0), Max: new(9.0)}, {Name: "area", Enum: []string{"bar", "5"}},
		},
		Details: []model.Detail{{Name: "advance_booking_days", JSON: "30"}},
	}}
	formatDate := func(dayCount int) string {
		return `"date":"` + time.Now().UTC().AddDate(0, 0, dayCount).Format(time.DateOnly) + `"`
	}
	for members, expected := range map[string]string{
		`"party_size":"9","area":5`: `/a | {"area":5,"guest":{"name":"Ann"},"party_size":9}`,
		`"party_size":10`:           "error: params.party_size is 10, but must be at most 9",
		`"partySize":"10"`:          "error: params.partySize is 10, but must be at most 9",
		`"party_size":1.5`:          "a whole number",
		`"party_size":"ten"`:        "a whole number",
		`"area":["bar","roof"]`:     "one of bar, 5",
		formatDate(30):              "/a | ",
		formatDate(33):              "at most 30 days ahead",
	} {
		expect.Contains(t, booking.formatRequest(`{"guest":{"name":"Ann"},`+members+`}`), expected)
	}
	expect.Equal(t, booking.formatRequest(`{"guest":{"name":" "}}`), "error: params lacks the required guest.name")
}

func BenchmarkPrepareRequest(b *testing.B) {
	params := parseParams(`{"gift":true,"lines":[{"sku":"A1","count":2},{"sku":"B2","count":1}]}`)
	for name, test := range map[string]requestCase{
		"manifest": {endpoint: "POST /a"},
		"OpenAPI":  newDocumentedCase("POST /a", buildBody("application/json", orderSchema)),
	} {
		b.Run(name, func(b *testing.B) {
			prepareRequest := test.newPreparer()
			for b.Loop() {
				expect.Equal(b, expect.Must(prepareRequest(params)).Warnings, nil)
			}
		})
	}
}
