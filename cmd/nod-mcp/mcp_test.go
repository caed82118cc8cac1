package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/jsonschema-go/jsonschema"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/nodmcp/nod-mcp/manifests"
)

var revisions = []string{"2025-06-18", "2026-07-28"}

// An sdkClient is the official SDK's client. It checks each result against the tool's output schema.
type sdkClient struct {
	*sdk.ClientSession
	t        *testing.T
	schemas  map[string]*jsonschema.Resolved
	answer   atomic.Pointer[sdk.ElicitResult]
	prompts  outputBuffer
	progress chan float64
}

func connectClient(t *testing.T, transport sdk.Transport, revision string, hasElicitation bool) *sdkClient {
	t.Helper()
	client := &sdkClient{t: t, schemas: map[string]*jsonschema.Resolved{}, progress: make(chan float64, 100)}
	options := &sdk.ClientOptions{ProgressNotificationHandler: func(_ context.Context, r *sdk.ProgressNotificationClientRequest) {
		client.progress <- r.Params.Progress
	}}
	if hasElicitation {
		options.ElicitationHandler = func(_ context.Context, request *sdk.ElicitRequest) (*sdk.ElicitResult, error) {
			_, _ = fmt.Fprintln(&client.prompts, request.Params.Message)
			return client.answer.Load(), nil
		}
	}
	client.ClientSession = must(sdk.NewClient(&sdk.Implementation{Name: "test"}, options).Connect(t.Context(), transport, &sdk.ClientSessionOptions{ProtocolVersion: revision}))
	t.Cleanup(func() { _ = client.Close() })
	if actual := client.InitializeResult().ProtocolVersion; actual != revision {
		t.Fatalf("speaking %s, expected %s", actual, revision)
	}
	for _, tool := range must(client.ListTools(t.Context(), nil)).Tools {
		var schema jsonschema.Schema
		if err := json.Unmarshal(must(json.Marshal(tool.OutputSchema)), &schema); err != nil {
			t.Fatal(err)
		}
		client.schemas[tool.Name] = must(schema.Resolve(nil))
	}
	return client
}

func runOverStdio(t *testing.T, hasElicitation bool, test func(*testing.T, *sdkClient)) {
	t.Helper()
	for _, revision := range revisions {
		t.Run(revision, func(t *testing.T) {
			test(t, connectClient(t, &sdk.CommandTransport{Command: newCommand(t, nil)}, revision, hasElicitation))
		})
	}
}

func (client *sdkClient) setFormAnswer(action string, approve bool) {
	client.answer.Store(&sdk.ElicitResult{Action: action, Content: map[string]any{"approve": approve}})
}

func (client *sdkClient) callTool(tool, domain, more string, isErrorExpected bool) (text, structured string) {
	client.t.Helper()
	arguments := "{" + strings.Trim(fmt.Sprintf(`"domain":%q,%s`, domain, more), ",") + "}"
	if domain == "" {
		arguments = "{" + more + "}"
	}
	result := must(client.CallTool(client.t.Context(), &sdk.CallToolParams{Name: tool, Arguments: json.RawMessage(arguments), Meta: sdk.Meta{"progressToken": "p"}}))
	text = result.Content[0].(*sdk.TextContent).Text
	if result.IsError != isErrorExpected || (result.StructuredContent == nil) != isErrorExpected {
		client.t.Fatalf("%s %s: isError is %t: %s", tool, arguments, result.IsError, text)
	}
	if !isErrorExpected {
		if err := client.schemas[tool].Validate(result.StructuredContent); err != nil {
			client.t.Fatalf("%s: %v", tool, err)
		}
	}
	return text, string(must(json.Marshal(result.StructuredContent)))
}

// assertResult calls a tool, and checks that both forms of its result hold every part.
func (client *sdkClient) assertResult(tool, domain, more string, parts ...string) string {
	client.t.Helper()
	text, structured := client.callTool(tool, domain, more, false)
	assertContains(client.t, text, parts...)
	assertContains(client.t, structured, parts...)
	return text
}

func (client *sdkClient) assertError(tool, domain, more string, parts ...string) {
	client.t.Helper()
	text, _ := client.callTool(tool, domain, more, true)
	assertContains(client.t, text, parts...)
}

func TestToolDefinitions(t *testing.T) {
	runOverStdio(t, false, func(t *testing.T, client *sdkClient) {
		for _, tool := range must(client.ListTools(t.Context(), nil)).Tools {
			if acts := tool.Name == "perform_action"; tool.Annotations.ReadOnlyHint == acts || *tool.Annotations.DestructiveHint != acts {
				t.Errorf("%s has the hints %+v", tool.Name, tool.Annotations)
			}
			file, actual := "testdata/tools/"+tool.Name+".json", append(must(json.MarshalIndent(tool, "", "  ")), '\n')
			if *update {
				_ = os.WriteFile(file, actual, 0o600)
			}
			if string(must(os.ReadFile(file))) != string(actual) {
				t.Errorf("%s has changed; if that is meant, run go test ./cmd/nod-mcp -run TestToolDefinitions -update", tool.Name)
			}
		}
	})
}

func TestReadmePrompts(t *testing.T) {
	runOverStdio(t, false, func(t *testing.T, client *sdkClient) {
		client.assertResult("lookup_nod", manifests.Restaurant, "", "Pike Place Noodle House", "embedded", "book_table")
		assertContains(t, client.assertResult("check_capability", manifests.Restaurant, `"action":"order food"`, "/api/orders", "api_key", "150"), "YES —")
		client.assertResult("lookup_nod", manifests.Shop, "", "check_inventory", "oauth2", "500", "60 days")
		client.assertResult("check_capability", manifests.Health, `"action":"book_appointment"`, "date_of_birth", "appointments:write", "24 hours")
		assertContains(t, client.assertResult("check_capability", manifests.SaaS, `"action":"automated purchases"`, "allow_automated_purchases", "/help"), "NO —")
	})
}

func TestOtherToolsResourceAndPrompt(t *testing.T) {
	runOverStdio(t, false, func(t *testing.T, client *sdkClient) {
		client.assertResult("compare_businesses", "", `"action":"buy","domains":["demo-shop.localhost","demo-saas.localhost","oops"]`, "yes", "Forbidden", "single label", "embedded")
		for expected := 1.0; expected <= 3; expected++ {
			if actual := <-client.progress; actual != expected {
				t.Fatalf("progress %v, expected %v", actual, expected)
			}
		}
		client.assertResult("lookup_nod", manifests.Shop, `"select":"$..specialties[0]"`, "backpacking tents")
		client.assertResult("read_api_docs", manifests.Shop, `"query":"stock"`, "getStock")
		client.assertResult("validate_nod", manifests.Shop, "", "add")
		client.assertResult("validate_nod", "", `"manifest":"{\"a\":1,}"`, "trailing comma")
		client.assertError("validate_nod", "../../manifests/demo-shop.localhost.json", "", "not a host name")
		client.assertError("check_capability", manifests.Shop, `"action":"buy","total":900`, "total")
		client.assertError("lookup_nod", "absent.localhost", "", "make demo")
		assertContains(t, must(client.ReadResource(t.Context(), &sdk.ReadResourceParams{URI: "nod://demo-shop.localhost/manifest"})).Contents[0].Text, `"nod_version":"0.2"`)
		prompt := must(client.GetPrompt(t.Context(), &sdk.GetPromptParams{Name: "write_manifest", Arguments: map[string]string{"domain": "Shop.example"}}))
		assertContains(t, prompt.Messages[0].Content.(*sdk.TextContent).Text, "validate_nod", "https://shop.example")
	})
}

const largeOrder = `"action":"order_food","amount":170,"params":{"items":[{"item_id":"party-tray","quantity":2}]}`

func TestOrderIsApprovedTrackedAndCancelled(t *testing.T) {
	runOverStdio(t, true, func(t *testing.T, client *sdkClient) {
		client.assertResult("query_business", manifests.Restaurant,
			`"action":"search","params":{"dietary":"vegetarian"},"select":"$.items[?@.price < 13].item_id"`, `["sesame-noodles"]`)
		client.assertResult("read_api_docs", manifests.Restaurant, `"operation":"order_food"`, "item_id", "quantity")
		client.assertResult("perform_action", manifests.Restaurant, largeOrder+`,"dry_run":true`, "would be asked", "party-tray")
		if prompts := client.prompts.String(); prompts != "" {
			t.Fatalf("a dry run prompted: %s", prompts)
		}

		for action, approve := range map[string]bool{"accept": false, "decline": true, "cancel": true} {
			client.setFormAnswer(action, approve)
			client.assertError("perform_action", manifests.Restaurant, largeOrder, "Nothing was sent")
		}
		assertContains(t, client.prompts.String(), "POST https://demo-restaurant.localhost/api/orders", "party-tray", "170", "estimate", "150 USD")
		const orderID = `"params":{"order_id":"ORD-1001"}`
		client.assertError("query_business", manifests.Restaurant, `"action":"order_status",`+orderID, "404")

		client.setFormAnswer("accept", true)
		client.assertResult("perform_action", manifests.Restaurant, largeOrder, "ORD-1001")
		client.assertResult("list_receipts", manifests.Restaurant, "", "order_food", "done", "ORD-1001")
		client.assertResult("query_business", manifests.Restaurant, `"action":"order_status",`+orderID, "preparing")
		client.assertResult("perform_action", manifests.Restaurant, `"action":"cancel_order",`+orderID, "cancelled")
	})
}

func TestShoppingFromSearchToCheckoutLink(t *testing.T) {
	const shop = "demo-ucp.localhost"
	runOverStdio(t, false, func(_ *testing.T, client *sdkClient) {
		client.assertResult("compare_businesses", "", `"action":"search","domains":["demo-ucp.localhost"],"params":{"query":"trail shoes"}`, "98.00 USD")
		client.assertResult("query_business", shop, `"action":"get_product","params":{"id":"ridge"}`, "ridge-9")
		client.assertResult("perform_action", shop, `"action":"checkout","params":{"country":"US","items":[{"id":"ridge-9","quantity":1}]}`,
			"Nothing is ordered", "/pay/")
	})
}

func TestAppointmentIsBookedAndCancelled(t *testing.T) {
	runOverStdio(t, true, func(_ *testing.T, client *sdkClient) {
		client.setFormAnswer("accept", true)
		booked := client.assertResult("perform_action", manifests.Health, fmt.Sprintf(`"action":"book_appointment","params":{"patient_name":"Patient",
			"date_of_birth":"1990-01-01","reason":"Check-up","provider_id":"family","preferred_date":%q}`, time.Now().AddDate(0, 0, 7).Format(time.DateOnly)), "confirmed")
		id := regexp.MustCompile(`APT-\d+`).FindString(booked)
		client.assertResult("perform_action", manifests.Health, `"action":"cancel_appointment","params":{"appointment_id":"`+id+`"}`, "cancelled")
		client.assertError("perform_action", manifests.SaaS, `"action":"subscribe","params":{"plan_id":"team"}`, "Nothing was sent", "allow_automated_purchases", "/help")
	})
}

func TestNoApprovalChannelGivesHumanFallback(t *testing.T) {
	runOverStdio(t, false, func(_ *testing.T, client *sdkClient) {
		client.assertError("perform_action", manifests.Restaurant, largeOrder, "Nothing was sent", "https://demo-restaurant.localhost/help")
	})
}

func TestApprovalTokenCannotBeForgedMovedOrReplayed(t *testing.T) {
	w := newRawClient(t, newCommand(t, nil))
	call := func(arguments, state string) string {
		more := `,"_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientCapabilities":{"elicitation":{}}}`
		if state != "" {
			more += fmt.Sprintf(`,"requestState":%q,"inputResponses":{"approve":{"action":"accept","content":{"approve":true}}}`, state)
		}
		w.sendMessages(formatToolCall(1, "perform_action", `{"domain":"demo-restaurant.localhost",`+arguments+`}`+more))
		return w.readMessage()
	}
	getApprovalToken := func() string {
		return regexp.MustCompile(`"requestState":"(\w+)"`).FindStringSubmatch(call(largeOrder, ""))[1]
	}
	assertContains(t, call(largeOrder, "MADEUP"), "Nothing was sent")
	assertContains(t, call(strings.Replace(largeOrder, `"quantity":2`, `"quantity":20`, 1), getApprovalToken()), "Nothing was sent")
	approved := getApprovalToken()
	assertContains(t, call(largeOrder, approved), "ORD-1001")
	assertContains(t, call(largeOrder, approved), "Nothing was sent")
}
