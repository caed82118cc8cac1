package demo_test

import (
	"cmp"
	"encoding/json"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/nodmcp/nod-mcp/manifests"
	"github.com/nodmcp/nod-mcp/nod/internal/expect"
	"github.com/nodmcp/nod-mcp/nod/internal/fakeweb"
	"github.com/nodmcp/nod-mcp/nod/internal/format/nodjson"
	"github.com/nodmcp/nod-mcp/nod/model"
)

type apiContent struct {
	Content map[string]struct{ Schema *jsonschema.Schema }
}

func (c apiContent) assertValid(t *testing.T, text string) {
	t.Helper()
	var value any
	expect.Equal(t, json.Unmarshal([]byte(text), &value), nil)
	expect.Equal(t, expect.Must(c.Content["application/json"].Schema.Resolve(nil)).Validate(value), nil)
}

type apiOperation struct {
	RequestBody *apiContent
	Responses   map[string]apiContent
	Security    []any
}

// exampleInputs has the body or query of each offer that needs one, and the value of each placeholder.
var exampleInputs = map[string]map[string]string{
	manifests.Restaurant: {
		"purchase": foodOrder, "modify_order": foodOrder, "booking": tableAtSix, "check_availability": "?date=2027-03-02",
		"{reservation_id}": "RES-1001", "{item_id}": "dan-dan", "{order_id}": "ORD-1001",
	},
	manifests.Shop: {
		"purchase": `{"items":[{"sku":"STOVE-1","quantity":1}]}`, "modify_order": `{"items":[` + twoTents + `]}`,
		"add_to_cart": `{"sku":"STOVE-1","quantity":1}`, "update_cart": `{"quantity":1}`,
		"start_return": `{"order_id":"SW-1001","reason":"Too small"}`, "search": "?q=tent&max_price=400",
		"{sku}": "TENT-2P", "{order_id}": "SW-1001",
	},
	manifests.SaaS: {"subscription": `{"plan_id":"team"}`, "quote": `{"company":"Example","seats":3}`},
	manifests.Health: {
		"booking":            strings.Replace(checkUpAt9, `,"preferred_time":"09:00"`, "", 1),
		"check_availability": "?provider_id=family&date=2027-03-02", "{appointment_id}": "APT-1001",
	},
}

func parseManifest(domain string) *model.Manifest {
	return expect.Must(nodjson.Parse(expect.Must(model.ParseDomain(domain)), manifests.Read(domain, fakeweb.Start)))
}

// startServerWithRecords has an order, a booking and a cart wherever the business offers them.
func startServerWithRecords(t *testing.T, domain string, manifest *model.Manifest) demoClient {
	t.Helper()
	client := startServer(t, newServer(""))
	for _, offer := range manifest.Offers {
		if offer.Name == "purchase" || offer.Name == "booking" || offer.Name == "add_to_cart" {
			client.assertResponse("POST "+offer.URL, exampleInputs[domain][offer.Name], http.StatusCreated)
		}
	}
	return client
}

func TestEveryOfferMatchesItsOpenAPIOperation(t *testing.T) {
	for _, domain := range manifests.Domains() {
		manifest := parseManifest(domain)
		var document struct {
			Paths map[string]map[string]apiOperation
		}
		_, text := startServer(t, newServer("")).sendRequest(http.MethodGet, manifest.OpenAPI, "")
		expect.Equal(t, json.Unmarshal([]byte(text), &document), nil)
		for _, offer := range manifest.Offers {
			path := strings.TrimPrefix(offer.URL, manifest.Business.URL)
			operation, isDocumented := document.Paths[path][strings.ToLower(offer.Binding.String())]
			if offer.Binding.Protocol() != model.ProtocolREST || offer.URL == manifest.OpenAPI {
				continue
			}
			t.Run(domain+" "+offer.Name, func(t *testing.T) {
				expect.Equal(t, isDocumented, true)
				assertOfferResponds(t, startServerWithRecords(t, domain, manifest), offer, operation, exampleInputs[domain])
			})
		}
	}
}

func assertOfferResponds(t *testing.T, client demoClient, offer model.Offer, operation apiOperation, inputs map[string]string) {
	t.Helper()
	method := offer.Binding.String()
	url := regexp.MustCompile(`\{.*\}`).ReplaceAllStringFunc(offer.URL, func(placeholder string) string { return inputs[placeholder] })
	body := ""
	if operation.RequestBody == nil {
		url += inputs[offer.Name]
	} else {
		body = cmp.Or(inputs[offer.Name], "{}")
		operation.RequestBody.assertValid(t, body)
		expect.Equal(t, operation.RequestBody.Content["application/json"].Schema.Required, offer.RequiredFields)
	}

	authentication := offer.Authentication
	if authentication == model.AuthUnspecified {
		authentication = cmp.Or(offer.ParentAuthentication, "none")
	}
	expect.Equal(t, len(operation.Security) > 0, authentication != "none")
	anonymous := client
	anonymous.header = http.Header{}
	if authentication == "none" {
		client = anonymous
	} else {
		status, response := anonymous.sendRequest(method, url, body)
		expect.Equal(t, status, http.StatusUnauthorized)
		operation.Responses["4XX"].assertValid(t, response)
	}
	status, response := client.sendRequest(method, url, body)
	expect.Equal(t, status/100, 2)
	operation.Responses[strconv.Itoa(status)].assertValid(t, response)
}

func TestEveryPageLinkResponds(t *testing.T) {
	client := startServer(t, newServer(""))
	for _, domain := range manifests.Domains() {
		for _, link := range regexp.MustCompile(`https://[^"]*\.localhost/[^"]*`).FindAllString(parseManifest(domain).Raw, -1) {
			switch {
			case strings.Contains(link, "/api/"), strings.HasSuffix(link, "/mcp"): // the other tests cover these
			case strings.HasSuffix(link, "/oauth/token"):
				client.assertResponse("POST "+link, "", http.StatusOK)
			default:
				client.assertResponse("GET "+link, "", http.StatusOK)
			}
		}
	}
}

func TestMCPServerHasTheListedTools(t *testing.T) {
	client := startServer(t, newServer(""))
	for _, domain := range []string{manifests.Restaurant, manifests.SaaS, manifests.Health} {
		tools := parseManifest(domain).Tools
		transport := &sdk.StreamableClientTransport{Endpoint: client.getLocalURL(tools[0].URL)}
		session := expect.Must(sdk.NewClient(&sdk.Implementation{Name: "test"}, nil).Connect(t.Context(), transport, nil))
		expect.Equal(t, len(expect.Must(session.ListTools(t.Context(), nil)).Tools), len(tools))
		for _, tool := range tools {
			// With no arguments and no credential, only a read succeeds.
			result := expect.Must(session.CallTool(t.Context(), &sdk.CallToolParams{Name: tool.Name}))
			expect.Equal(t, result.IsError, tool.Action.Effect != model.EffectRead)
		}
		expect.Equal(t, session.Close(), nil)
	}
}
