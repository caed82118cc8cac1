package pipeline_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/nodmcp/nod-mcp/nod/internal/expect"
	"github.com/nodmcp/nod-mcp/nod/internal/fakeweb"
	"github.com/nodmcp/nod-mcp/nod/internal/sample"
	"github.com/nodmcp/nod-mcp/nod/report"
)

func TestQuerySendsNoWrite(t *testing.T) {
	f := newFixture(t, sample.Open, buildPurchase(`"endpoint":"/orders","method":"GET"`),
		`"authorization_levels":{"get_faq":{"level":"requires_human_confirmation"}}`,
		`"information":{"pricing":{"endpoint":"/orders","method":"DELETE"},"hours":{"endpoint":"/orders","method":"POST"},"faq":{"url":"/orders"}}`,
		`"discovery":{"search":{"endpoint":"https://other.example/orders","method":"POST"}}`)
	for action, expected := range map[string]string{
		"place_order": "perform_action", "get_pricing": "", "get_hours": "POST", "get_faq": "a person must approve",
		"search": "perform_action", "get_reviews": "Not offered",
	} {
		_, err := f.Query(t.Context(), newCall(action, "{}"))
		expect.Error(t, err, "Nothing was sent", expected)
	}
	expect.Equal(t, len(f.ListRequests("/orders")), 0)
}

func TestPostSearchFollowsOnlyFirstPartyRedirectsThatKeepItsMethod(t *testing.T) {
	for _, testCase := range []struct {
		status        int
		host          string
		expectedError string
	}{
		{http.StatusTemporaryRedirect, "api.shop.example", ""},
		{http.StatusPermanentRedirect, "other.example", "not the business's host"},
		{http.StatusFound, sample.Host, "into a GET"},
		{http.StatusSeeOther, sample.Host, "into a GET"},
	} {
		f := newFixture(t, `"discovery":{"search":{"endpoint":"/find","method":"POST"}}`)
		f.Serve(sample.Host+"/find", testCase.status, "", "Location: https://"+testCase.host+"/target")
		f.Serve(testCase.host+"/target", http.StatusOK, "{}")
		_, err := f.Query(t.Context(), newCall("search", `{"q":"tea"}`))
		if testCase.expectedError != "" {
			expect.Error(t, err, testCase.expectedError)
			expect.Equal(t, len(f.ListRequests("/target")), 0)
			continue
		}
		expect.Equal(t, err, nil)
		expect.Equal(t, f.ListRequests("/target")[0].Body, `{"q":"tea"}`)
	}
}

func TestRateLimitHoldsOverAnyPeriod(t *testing.T) {
	f := newFixture(t, `"policies":{"rate_limits":{"search":{"requests":2,"period":"minute"}}},"discovery":{"search":"/orders"}`)
	for _, step := range []struct {
		delay         time.Duration
		expectedError string
	}{{0, ""}, {20 * time.Second, ""}, {39 * time.Second, "retry in 1s"}, {time.Second, ""}, {0, "retry in 20s"}} {
		f.Advance(step.delay)
		_, err := f.Query(t.Context(), newCall("search", "{}"))
		if step.expectedError == "" {
			expect.Equal(t, err, nil)
		} else {
			expect.Error(t, err, "2 per minute", step.expectedError)
		}
	}
	expect.Equal(t, f.countOrders(), 3)
}

func TestMissingEndpointRevalidatesManifest(t *testing.T) {
	f := newFixture(t, `"discovery":{"search":"/gone"}`)
	_, err := f.Query(t.Context(), newCall("search", "{}"))
	expect.Error(t, err, "404")
	f.Publish(sample.Host, sample.Manifest(`"discovery":{"search":"/orders"}`))
	expect.Contains(t, string(expect.Must(f.Query(t.Context(), newCall("search", "{}"))).Response.Body), "o-17")
}

func TestBotCheckIsNoAnswer(t *testing.T) {
	f := newFixture(t, `"discovery":{"search":"/orders"}`)
	f.Serve(ordersPath, http.StatusAccepted, "", "X-Amzn-Waf-Action: challenge")
	_, err := f.Query(t.Context(), newCall("search", "{}"))
	expect.Error(t, err, "blocks automated visitors")
}

func TestCredentialGoesOnlyToItsEndpointHost(t *testing.T) {
	const secret = "k/secret+9"
	f := newFixture(t, `"information":{"pricing":{"endpoint":"https://api.shop.example/price","authentication":"api_key"},
		"hours":{"endpoint":"/hours"},"inventory":{"endpoint":"/stock","authentication":"oauth2"},
		"reviews":{"endpoint":"https://bank.example/mine","authentication":"api_key"}}`)
	f.saveKey(t, sample.Host, secret)
	f.saveKey(t, "bank.example", secret)
	// Another host redirects back, to a path of its choice.
	f.Serve("api.shop.example/price", http.StatusFound, "", "Location: https://cdn.example/price")
	f.Serve("cdn.example/price", http.StatusFound, "", "Location: https://api.shop.example/echo")
	f.Serve("api.shop.example/echo", http.StatusOK, `{"echo":["k\/secret+9","\u006b/secret+9","k%2Fsecret%2B9"]}`)
	f.Serve(sample.Host+"/stock", http.StatusForbidden, "bad token "+secret)
	f.Serve(sample.Host+"/hours", http.StatusFound, "", "Location: http://shop.example/?key="+secret)

	body := expect.Must(f.Query(t.Context(), newCall("get_pricing", "{}"))).Response.Body
	expect.Equal(t, string(body), `{"echo":["[redacted]","[redacted]","[redacted]"]}`)
	for action, expected := range map[string]string{"check_inventory": "bad token [redacted]", "get_hours": "HTTPS", "get_reviews": "login"} {
		_, err := f.Query(t.Context(), newCall(action, "{}"))
		expect.Error(t, err, expected)
		expect.Lacks(t, err.Error(), secret)
	}
	sentCredentials := map[string]string{}
	for _, request := range f.ListRequests("") {
		if value := request.Header.Get("X-API-Key") + request.Header.Get("Authorization"); value != "" {
			sentCredentials[request.URL] = value
		}
	}
	expect.Equal(t, sentCredentials, map[string]string{"api.shop.example/price": secret, "shop.example/stock": "Bearer " + secret})
}

// benchmarkQuery includes the round trip over TLS on loopback.
func benchmarkQuery(b *testing.B, body, expression string) {
	b.Helper()
	f := newFixture(b, `"discovery":{"search":"/find"}`)
	f.Serve(sample.Host+"/find", http.StatusOK, body, "Content-Type: application/json", fmt.Sprint("Content-Length: ", len(body)))
	for b.Loop() {
		result := expect.Must(f.Query(b.Context(), newCall("search", `{"q":"item"}`)))
		reply := expect.Must(report.NewQueryReply(b.Context(), result, expect.Must(report.ParseSelector(expression)), 0, fakeweb.Start))
		expect.Contains(b, report.Render(reply).Text, "Item 1")
	}
}

func BenchmarkSmallQuery(b *testing.B) {
	benchmarkQuery(b, `{"items":[`+sample.Repeat(10, `{"name":"Item %d","price":%d}`)+`]}`, "")
}

func BenchmarkSelect(b *testing.B) {
	item := `{"sku":"SKU-%d","name":"Item %d","price":%d.5,"in_stock":true,"tags":["trail","light"],"description":"` +
		strings.Repeat("Light and strong. ", 8) + `"}`
	for name, itemCount := range map[string]int{"500KB": 2000, "5MB": 20_000} {
		b.Run(name, func(b *testing.B) {
			benchmarkQuery(b, `{"items":[`+sample.Repeat(itemCount, item)+`]}`, "$.items[?@.price < 15].name")
		})
	}
}
