package mcp_test

import (
	"context"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	"github.com/nodmcp/nod-mcp/nod/auth"
	"github.com/nodmcp/nod-mcp/nod/executor/mcp"
	"github.com/nodmcp/nod-mcp/nod/internal/expect"
	"github.com/nodmcp/nod-mcp/nod/internal/fakeweb"
	"github.com/nodmcp/nod-mcp/nod/model"
	"github.com/nodmcp/nod-mcp/nod/pipeline"
	"github.com/nodmcp/nod-mcp/nod/receipt"
)

const (
	domain     = "shop.example"
	textResult = `"result":{"content":[{"type":"text","text":"shipped"}]}`
	readOnly   = `"annotations":{"readOnlyHint":true}`
)

// A business has a stateless MCP server. It approves each prompt, and records it.
type business struct {
	*pipeline.Runner
	web         *fakeweb.Web
	credentials *auth.Store
	callReply   string // the members of the reply to tools/call
	prompts     []*pipeline.Prompt
}

// newBusiness serves a manifest whose mcp_server has serverMembers, and a server that lists tools.
func newBusiness(t testing.TB, serverMembers string, tools ...string) *business {
	t.Helper()
	b := newSite(t, "/mcp", tools...)
	b.web.Publish(domain, `{"nod_version":"0.1","business":{"name":"Shop","url":"https://shop.example"},`+
		`"discovery":{"mcp_server":{"url":"https://shop.example/mcp",`+serverMembers+`}}}`, "Cache-Control: max-age=3600")
	return b
}

func newSite(t testing.TB, serverPath string, tools ...string) *business {
	t.Helper()
	directory := t.TempDir()
	b := &business{web: fakeweb.New(t), credentials: &auth.Store{Path: filepath.Join(directory, "credentials.json")}, callReply: textResult}
	b.Runner = pipeline.NewRunner(b.web.Client(), pipeline.Options{
		Executors:   map[model.Protocol]pipeline.Executor{model.ProtocolMCP: mcp.NewExecutor()},
		Credentials: b.credentials, Receipts: &receipt.Store{Path: filepath.Join(directory, "receipts.jsonl")},
	})
	b.web.Handle(domain+serverPath, func(writer http.ResponseWriter, request *http.Request) {
		var message struct {
			ID     int    `json:"id"`
			Method string `json:"method"`
		}
		_ = json.UnmarshalRead(request.Body, &message)
		members := `"error":{"code":-32601,"message":"Method not found"}`
		switch message.Method {
		case "initialize":
			members = `"result":{"protocolVersion":"2025-11-25","capabilities":{}}`
		case "tools/list":
			members = `"result":{"tools":[` + strings.Join(tools, ",") + `]}`
		case "tools/call":
			members = b.callReply
		}
		writer.Header().Set("Content-Type", "application/json")
		fmt.Fprintf(writer, `{"jsonrpc":"2.0","id":%d,%s}`, message.ID, members)
	})
	return b
}

func (b *business) RequestApproval(_ context.Context, prompt *pipeline.Prompt) (pipeline.Approval, error) {
	b.prompts = append(b.prompts, prompt)
	return pipeline.Approval{}, nil
}

// listToolCalls returns the params of each tools/call request so far.
func (b *business) listToolCalls() []string {
	var calls []string
	for _, request := range b.web.ListRequests("mcp") {
		if _, params, isCall := strings.Cut(request.Body, `"tools/call","params":`); isCall {
			calls = append(calls, strings.TrimSuffix(params, "}"))
		}
	}
	return calls
}

func formatTool(name string, members ...string) string {
	return "{" + strings.Join(append(members, fmt.Sprintf(`"name":%q`, name)), ",") + "}"
}

func newCall(action, params string) pipeline.Call {
	call := pipeline.Call{Domain: domain, Action: action}
	if err := json.Unmarshal([]byte(params), &call.Params); err != nil {
		panic(err)
	}
	return call
}

func TestToolSelection(t *testing.T) {
	for expected, toolNames := range map[string][]string{
		"order_status": {"check_status", "orderStatus", "order_status"},
		"orderStatus":  {"check_status", "orderStatus"},
		"check_status": {"track_order", "check_status"},
		"track_order":  {"order_status_delete", "track_order"},
	} {
		var tools []string
		for _, name := range toolNames {
			tools = append(tools, formatTool(name))
		}
		b := newBusiness(t, `"capabilities":["order_status"]`, tools...)
		expect.Equal(t, string(expect.Must(b.Query(t.Context(), newCall("check_status", "{}"))).Response.Body), "shipped")
		expect.Equal(t, b.listToolCalls(), []string{`{"name":"` + expected + `","arguments":{}}`})
	}
}

func TestUnmatchedOrAmbiguousToolIsNotCalled(t *testing.T) {
	b := newBusiness(t, `"capabilities":["order_status","place_order"]`,
		formatTool("track_order"), formatTool("booking_status"), formatTool("order", readOnly), formatTool("purchases"))
	_, err := b.Query(t.Context(), newCall("check_status", "{}"))
	expect.Error(t, err, `any of the MCP server's tools "track_order", "booking_status"`)
	_, err = b.Perform(t.Context(), newCall("place_order", "{}"), b)
	expect.Error(t, err, "no such tool", `"order", "purchases"`)
	expect.Equal(t, b.listToolCalls(), nil)
}

func TestHintsDecideWhetherQueryMayCall(t *testing.T) {
	for _, test := range []struct {
		name, annotations string
		isQuery           bool
	}{
		{name: "order_status", annotations: `{}`, isQuery: true},
		{name: "order_status", annotations: `{"destructiveHint":false}`, isQuery: true},
		{name: "order_status", annotations: `{"readOnlyHint":true,"destructiveHint":true}`, isQuery: true},
		{name: "order_status", annotations: `{"readOnlyHint":false,"destructiveHint":false}`},
		{name: "order_status", annotations: `{"destructiveHint":true}`},
		{name: "loyalty_points", annotations: `{"readOnlyHint":true}`, isQuery: true},
		{name: "loyalty_points", annotations: `{}`},
		{name: "order_status", annotations: `{"readOnlyHint":"false"}`},
		{name: "cancel_order", annotations: `{"readOnlyHint":true}`},
	} {
		for _, serverMembers := range []string{`"capabilities":["` + test.name + `"]`, `"authentication":"none"`} {
			t.Run(test.name+test.annotations+serverMembers, func(t *testing.T) {
				b := newBusiness(t, serverMembers, formatTool(test.name, `"annotations":`+test.annotations))
				_, err := b.Query(t.Context(), newCall(test.name, "{}"))
				expect.Equal(t, err == nil, test.isQuery)
				if !test.isQuery {
					expect.Error(t, err, "perform_action")
					expect.Equal(t, expect.Must(b.Perform(t.Context(), newCall(test.name, "{}"), b)).Outcome, pipeline.OutcomeDone)
					expect.Equal(t, len(b.prompts), 1)
				}
				expect.Equal(t, len(b.listToolCalls()), 1)
			})
		}
	}
}

func TestInputSchemaIsCheckedBeforeApproval(t *testing.T) {
	const schema = `{"type":"object","required":["id"],"properties":{"id":{"type":"integer"}}}`
	b := newBusiness(t, `"capabilities":["cancel_order"]`, formatTool("cancel_order", `"inputSchema":`+schema))
	description, _, err := b.DescribeInput(t.Context(), domain, "cancel_order", false)
	expect.Equal(t, err, nil)
	expect.Equal(t, description.Schema, jsontext.Value(schema))

	_, err = b.Perform(t.Context(), newCall("cancel_order", `{"reason":"late"}`), b)
	expect.Error(t, err, "lacks the required id")
	expect.Equal(t, len(b.prompts), 0)

	expect.Must(b.Perform(t.Context(), newCall("cancel_order", `{"reason":"late","id":9007199254740993}`), b))
	expect.Equal(t, b.listToolCalls(), []string{`{"name":"cancel_order","arguments":{"id":9007199254740993,"reason":"late"}}`})
	expect.Contains(t, string(b.prompts[0].Preview.Body), b.listToolCalls()[0])
	expect.Contains(t, b.prompts[0].Preview.Warnings[0], `"reason"`)
}

func TestArgumentsFollowNestedSchema(t *testing.T) {
	const schema = `"inputSchema":{"required":["order"],"$defs":{"order":{"type":"object","required":["id"]}},"properties":{
		"order":{"$ref":"#/$defs/order"},"count":{"anyOf":[{"type":"integer","maximum":9},{"type":"null"}]},"note":{"type":"string"}}}`
	b := newBusiness(t, `"capabilities":["cancel_order"]`, formatTool("cancel_order", schema))
	for params, expected := range map[string]string{
		`{"order":{}}`:                  "lacks the required order.id",
		`{"order":null}`:                "lacks the required order",
		`{"order":{"id":1},"count":10}`: "params.count is 10",
		`{"order":{"id":1},"note":"` + strings.Repeat("a", 17_000) + `"}`: "16 KiB",
	} {
		_, err := b.Perform(t.Context(), newCall("cancel_order", params), b)
		expect.Error(t, err, expected)
	}
	expect.Equal(t, len(b.prompts), 0)
	expect.Must(b.Perform(t.Context(), newCall("cancel_order", `{"order":"{\"id\": 1}","count":"3","note":1.10}`), b))
	expect.Equal(t, b.listToolCalls(), []string{`{"name":"cancel_order","arguments":{"count":3,"note":"1.10","order":{"id":1}}}`})
}

func TestWriteOutcome(t *testing.T) {
	for reply, expected := range map[string]pipeline.Outcome{
		`"result":{"isError":true,"content":[{"type":"text","text":"too late"}]}`: pipeline.OutcomeRejected,
		`"result":{"isError":true}`:                                                             pipeline.OutcomeRejected,
		`"result":{"structuredContent":{"success":false}}`:                                      pipeline.OutcomeRejected,
		`"result":{"content":[{"type":"text","text":"{\"error\":\"late\"}"}]}`:                  pipeline.OutcomeRejected,
		`"error":{"code":-32602,"message":"Invalid params"}`:                                    pipeline.OutcomeRejected,
		`"error":{"code":-32042,"message":"URL elicitation required"}`:                          pipeline.OutcomeRejected,
		`"result":{"structuredContent":{},"content":[{"type":"text","text":"{\"ok\":false}"}]}`: pipeline.OutcomeRejected,
		`"error":{"code":-32603,"message":"Internal error"}`:                                    pipeline.OutcomeUnknown,
		`"error":{"code":-32000,"message":"Server not initialized for refunds"}`:                pipeline.OutcomeUnknown,
		`"result":{"resultType":"input_required"}`:                                              pipeline.OutcomeUnknown,
		`"result":{"content":[`:                                                                 pipeline.OutcomeUnknown,
	} {
		t.Run(reply, func(t *testing.T) {
			b := newBusiness(t, `"capabilities":["cancel_order"]`, formatTool("cancel_order"))
			b.callReply = reply
			_, err := b.Perform(t.Context(), newCall("cancel_order", "{}"), b)
			failure, _ := errors.AsType[*pipeline.ResponseError](err)
			expect.Equal(t, failure.Outcome, expected)
			expect.Equal(t, len(b.listToolCalls()), 1)
		})
	}
}

func TestNewLoginStartsNewSession(t *testing.T) {
	b := newBusiness(t, `"capabilities":["order_status"],"authentication":"api_key"`, formatTool("order_status"))
	scope := auth.Scope{Business: expect.Must(model.ParseDomain(domain))}
	for _, secret := range []string{"first-account", "second-account"} {
		requestCount := len(b.web.ListRequests("/mcp"))
		expect.Equal(t, b.credentials.SaveKey(t.Context(), scope, pipeline.Credential{Secret: secret}), nil)
		expect.Must(b.Query(t.Context(), newCall("check_status", "{}")))
		expect.Contains(t, fmt.Sprint(b.web.ListRequests("/mcp")[requestCount:]), `"initialize"`, secret)
	}
	requestCount := len(b.web.ListRequests(""))
	expect.Must(b.Query(t.Context(), newCall("check_status", "{}")))
	expect.Equal(t, len(b.web.ListRequests("")), requestCount+1)
}

func TestUnauthorizedListingNamesLoginCommand(t *testing.T) {
	b := newBusiness(t, `"capabilities":["order_status"]`)
	b.web.Serve(domain+"/mcp", http.StatusUnauthorized, "")
	_, err := b.Query(t.Context(), newCall("check_status", "{}"))
	expect.Error(t, err, "401", "`nod-mcp login shop.example --oauth`")
}

func TestMissingCredentialIsExplainedOnce(t *testing.T) {
	b := newBusiness(t, `"capabilities":["order_status"],"authentication":"oauth2"`)
	b.web.Serve(domain+"/mcp", http.StatusUnauthorized, "")
	_, _, err := b.DescribeInput(t.Context(), domain, "check_status", false)
	expect.Equal(t, strings.Count(err.Error(), "nod-mcp login shop.example --oauth"), 1)
}

func newWixSite(t *testing.T, pageHead string) *business {
	t.Helper()
	b := newSite(t, "/_api/mcp")
	b.web.Serve(domain+"/", http.StatusOK, "<html><head>"+pageHead+"</head></html>", "Content-Type: text/html", "X-Wix-Request-Id: 1")
	return b
}

func TestWixCallsOnlyItsTwoTools(t *testing.T) {
	b := newWixSite(t, "")
	result := expect.Must(b.Query(t.Context(), newCall("search", `{"query":2027,"max_price":5}`)))
	expect.Contains(t, result.Plan.Preview.Warnings[0], "max_price")
	expect.Must(b.Query(t.Context(), newCall("get_hours", "{}")))
	for expected, call := range map[string]pipeline.Call{
		`needs "query"`:   newCall("search", `{"query":" "}`),
		`"visitorToken"`:  newCall("search", `{"query":"tea","visitorToken":"t"}`),
		"takes no params": newCall("get_hours", `{"day":1}`),
		"unknown":         newCall("CallWixSiteAPI", "{}"),
	} {
		_, err := b.Query(t.Context(), call)
		expect.Error(t, err, expected)
	}
	expect.Equal(t, b.listToolCalls(), []string{
		`{"name":"SearchInSite","arguments":{"searchTerm":"2027"}}`, `{"name":"GetBusinessDetails","arguments":{}}`,
	})
	expect.Equal(t, len(b.web.ListRequests("/_api/mcp")), 2)
	description, _, _ := b.DescribeInput(t.Context(), domain, "search", false)
	expect.Contains(t, string(description.Schema), `"required":["query"]`)
}

func TestWixPageHoursNeedNoRequest(t *testing.T) {
	b := newWixSite(t, `<script type="application/ld+json">{"@type":"Store","name":"Shop","openingHours":"Mo-Fr 09:00-17:00"}</script>`)
	manifest := expect.Must(b.GetManifest(t.Context(), domain, "get_hours", false))
	verdict := expect.Must(manifest.Check(model.Question{Action: "get_hours"}))
	expect.Equal(t, verdict.Offer.Binding.Protocol(), model.ProtocolManifest)
}

// BenchmarkWarmQuery measures a whole query, including TLS on loopback and the test server, so it is an upper bound of our own time.
func BenchmarkWarmQuery(b *testing.B) {
	shop := newBusiness(b, `"capabilities":["order_status"],"authentication":"api_key"`, formatTool("order_status", readOnly))
	scope := auth.Scope{Business: expect.Must(model.ParseDomain(domain))}
	expect.Equal(b, shop.credentials.SaveKey(b.Context(), scope, pipeline.Credential{Secret: "benchmark-key"}), nil)
	call := newCall("check_status", `{"order_number":"7"}`)
	expect.Must(shop.Query(b.Context(), call))
	requestCount := len(shop.web.ListRequests(""))
	b.ReportAllocs()
	for b.Loop() {
		expect.Must(shop.Query(b.Context(), call))
	}
	b.ReportMetric(float64(len(shop.web.ListRequests(""))-requestCount)/float64(b.N), "requests/op")
}
