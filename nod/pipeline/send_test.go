package pipeline_test

import (
	"context"
	"errors"
	"net/http"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/nodmcp/nod-mcp/nod/internal/expect"
	"github.com/nodmcp/nod-mcp/nod/internal/sample"
	"github.com/nodmcp/nod-mcp/nod/pipeline"
)

func TestOutcomeOfResponse(t *testing.T) {
	const jsonType = "Content-Type: application/json"
	for _, testCase := range []struct {
		status       int
		body, header string
		expected     pipeline.Outcome
	}{
		{200, `{"success":true,"error":null,"errors":[],"Error":false}`, jsonType, pipeline.OutcomeDone},
		{204, "", "Content-Type: text/html", pipeline.OutcomeDone},
		{200, "OK 1234", "Content-Type: text/plain", pipeline.OutcomeDone},
		{202, `{"status":"queued"}`, jsonType, pipeline.OutcomeAccepted},
		{202, "", "X-Amzn-Waf-Action: challenge", pipeline.OutcomeUnknown},
		{200, "", "Cf-Mitigated: challenge", pipeline.OutcomeUnknown},
		{200, "<!doctype html><html><body>Sign in</body></html>", jsonType, pipeline.OutcomeUnknown},
		{200, `{"order_id":"o-`, "Content-Type: text/plain", pipeline.OutcomeUnknown},
		{200, "Fatal error", jsonType, pipeline.OutcomeUnknown},
		{200, `{"id":1}`, "Content-Length: 100", pipeline.OutcomeUnknown},
		{200, `{"status":"Failed"}`, jsonType, pipeline.OutcomeUnknown},
		{200, "ERROR: card declined", "Content-Type: text/plain", pipeline.OutcomeUnknown},
		{200, `<?xml version="1.0"?><error code="7"/>`, "Content-Type: application/xml", pipeline.OutcomeUnknown},
		{200, `"failed"`, jsonType, pipeline.OutcomeUnknown},
		{200, "[ERROR] no stock", "Content-Type: text/plain", pipeline.OutcomeUnknown},
		{200, "[Order 5] placed", "Content-Type: text/plain", pipeline.OutcomeDone},
		{200, `[{"id":5},`, "Content-Type: text/plain", pipeline.OutcomeUnknown},
		{200, `Processing {"success": false}`, "Content-Type: text/plain", pipeline.OutcomeUnknown},
		{200, `Notice: line 3 {"errors": ["no stock"]}`, "Content-Type: text/plain", pipeline.OutcomeUnknown},
		{200, `Placed {"ok": true, "error": "", "errors": [ ]}`, "Content-Type: text/plain", pipeline.OutcomeDone},
		{200, "false", jsonType, pipeline.OutcomeUnknown},
		{200, `{"ok":false,"ok":true}`, jsonType, pipeline.OutcomeRejected},
		{202, `{"Success":"false"}`, "Content-Type: text/plain", pipeline.OutcomeRejected},
		{201, `{"errors":[{"code":7}]}`, jsonType, pipeline.OutcomeRejected},
		{303, "", "Location: /orders", pipeline.OutcomeUnknown},
		{307, "", "Location: /orders", pipeline.OutcomeRejected},
		{408, "", jsonType, pipeline.OutcomeUnknown},
		{409, "", jsonType, pipeline.OutcomeUnknown},
		{422, "sold out", jsonType, pipeline.OutcomeRejected},
		{503, "", jsonType, pipeline.OutcomeUnknown},
	} {
		t.Run(http.StatusText(testCase.status)+" "+testCase.body, func(t *testing.T) {
			f := newFixture(t, sample.Open, sample.Purchase)
			f.Serve(ordersPath, testCase.status, testCase.body, testCase.header)
			result, err := f.Perform(t.Context(), newOrder(1), nil)
			if failure, found := errors.AsType[*pipeline.ResponseError](err); found {
				result = failure.Result
				expect.Equal(t, strings.HasPrefix(strings.ToLower(err.Error()), string(testCase.expected)), true)
			}
			expect.Equal(t, result.Outcome, testCase.expected)
			expect.Equal(t, err == nil, testCase.expected.IsSuccess())
			expect.Equal(t, f.listOutcomes(), []pipeline.Outcome{testCase.expected})
			expect.Equal(t, f.countOrders(), 1)
		})
	}
}

func TestLostResponseIsUnknownAndNeverResent(t *testing.T) {
	for _, method := range []string{"POST", "GET"} { // net/http resends a GET on a reused connection
		f := newFixture(t, sample.Open, buildPurchase(`"endpoint":"/orders","method":"`+method+`"`))
		f.Handle(ordersPath, func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })
		_, err := f.Perform(t.Context(), newOrder(1), nil)
		expect.Error(t, err, "Unknown outcome", "Do not repeat")
		expect.Lacks(t, err.Error(), "A1")
		f.Advance(23 * time.Hour)
		expect.Contains(t, f.getApprovalReason(t, newCall("buy", `{"sku":"B2"}`)), "is unknown")
		expect.Equal(t, f.countOrders(), 1)
	}
}

func TestCancellation(t *testing.T) {
	f := newFixture(t, thresholdPolicy, sample.Purchase)
	ctx, cancel := context.WithCancel(t.Context())
	_, err := f.Perform(ctx, newOrder(200), &scriptedApprover{approves: true, beforeAnswer: cancel})
	expect.Error(t, err, "Nothing was sent")
	expect.Equal(t, f.countOrders(), 0)

	// A request that has reached the business runs to its end, so its receipt has the outcome.
	ctx, cancel = context.WithCancel(t.Context())
	defer cancel()
	f.Handle(ordersPath, func(http.ResponseWriter, *http.Request) { cancel() })
	f.restartRunner()
	expect.Must(f.Perform(ctx, newOrder(1), nil))
	expect.Equal(t, f.listOutcomes(), []pipeline.Outcome{pipeline.OutcomeDone})
}

func TestTotalAboveAmountGetsWarning(t *testing.T) {
	for total, expectedCount := range map[string]int{`40`: 0, `95.75`: 1, `"95.75"`: 1, `{"amount":95.75,"currency":"USD"}`: 1, `"NaN"`: 0} {
		f := newFixture(t, sample.Open, sample.Purchase)
		f.Serve(ordersPath, http.StatusCreated, `{"total":`+total+`}`)
		warnings := expect.Must(f.Perform(t.Context(), newOrder(40), nil)).Response.Warnings
		expect.Equal(t, len(warnings), expectedCount)
		for _, warning := range warnings {
			expect.Contains(t, warning, "95.75", "40")
		}
	}
}

func TestReceiptHoldsNoSecretAndNoRequestValue(t *testing.T) {
	const secret = "k-secret-9f8e"
	f := newFixture(t, sample.Open, buildPurchase(`"endpoint":"/orders/{table}","authentication":"api_key"`))
	f.saveKey(t, sample.Host, secret)
	f.Serve(ordersPath+"/patio", http.StatusCreated, `{"id":"o-2","key":"`+secret+`","note":"For ANN LEE, born 1980-02-29","size":2}`,
		"Location: /orders/patio/o-2?mail=ann%40mail.example&to=Zo%C3%AB")
	call := newCall("buy", `{"table":"patio","guest":{"name":"Ann Lee","born":"1980-02-29"},"to":"Zoë","size":2,"mail":"ann@mail.example"}`)
	expect.Must(f.Perform(t.Context(), call, nil))
	content := string(expect.Must(os.ReadFile(f.receipts.Path)))
	expect.Contains(t, content, `\"id\":\"o-2\"`, "/o-2?mail=")
	expect.Lacks(t, content, secret, "ANN", "Zo", "1980", "patio", "mail.example", `size\":2`)
}
