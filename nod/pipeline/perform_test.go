package pipeline_test

import (
	"context"
	"net/http"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/nodmcp/nod-mcp/nod/internal/expect"
	"github.com/nodmcp/nod-mcp/nod/internal/sample"
	"github.com/nodmcp/nod-mcp/nod/pipeline"
)

func TestApprovalReasons(t *testing.T) {
	f := newFixture(t, thresholdPolicy, sample.Purchase)
	expect.Contains(t, f.getApprovalReason(t, newOrder(101)), "above")
	expect.Contains(t, f.getApprovalReason(t, newCall("buy", "{}")), "no amount")
	expect.Contains(t, f.getApprovalReason(t, newOrder(100)), "needed approval a moment ago")
	f.Advance(11 * time.Minute)
	expect.Must(f.Perform(t.Context(), newOrder(100), nil))

	f.restartRunner()
	respelled := newCall("purchase", `{"count":2.0,"sku":"A1"}`)
	respelled.Amount = new(1.0)
	expect.Contains(t, f.getApprovalReason(t, respelled), "duplicate")
	f.Advance(11 * time.Minute)
	expect.Must(f.Perform(t.Context(), newOrder(100), nil))
	expect.Equal(t, f.countOrders(), 2)
	expect.Contains(t, f.log.String(), "url=https://shop.example/orders", "status=201", "outcome=done")
	expect.Lacks(t, f.log.String(), "A1")

	f.Advance(11 * time.Minute)
	f.Publish(sample.Host, sample.Manifest(sample.Open, buildPurchase(`"endpoint":"https://pay.example/orders"`)))
	expect.Contains(t, f.getApprovalReason(t, newOrder(1)), "pay.example")
	f.Publish(sample.Host, sample.Manifest(sample.Open, sample.Purchase, `"authorization_levels":{"share_pii":{"level":"prohibited"}}`))
	expect.Contains(t, f.getApprovalReason(t, newOrder(1)), "share_pii")
	f.Publish(sample.Host, sample.Manifest(sample.Open, sample.Purchase))
	f.options.AutoApprove = nil
	f.restartRunner()
	expect.Contains(t, f.getApprovalReason(t, newOrder(1)), "NOD_AUTO_APPROVE")
}

func TestApprovalIsVoidAfterManifestChanges(t *testing.T) {
	for expected, sections := range map[string][]string{
		"changed after the prompt": {thresholdPolicy, buildPurchase(`"endpoint":"/orders/v2"`)},
		"terms changed":            {thresholdPolicy, buildPurchase(`"endpoint":"/orders","cancellation_policy":"Never"`)},
		"Forbidden":                {`"policies":{"allow_automated_purchases":false}`, sample.Purchase},
	} {
		f := newFixture(t, thresholdPolicy, sample.Purchase)
		approver := &scriptedApprover{approves: true, beforeAnswer: func() { f.Publish(sample.Host, sample.Manifest(sections...)) }}
		_, err := f.Perform(t.Context(), newOrder(200), approver)
		expect.Error(t, err, "Nothing was sent", expected)
		expect.Equal(t, f.countOrders(), 0)
	}
}

func TestPromptIDCoversRequestAndAmount(t *testing.T) {
	f := newFixture(t, thresholdPolicy, sample.Purchase)
	otherParams := newOrder(200)
	otherParams.Params["count"] = []byte("3")
	approver := &scriptedApprover{}
	for _, call := range []pipeline.Call{newOrder(200), newOrder(200), newOrder(300), otherParams} {
		_, err := f.Perform(t.Context(), call, approver)
		expect.Error(t, err, "declined")
	}
	for index, isEqualExpected := range []bool{true, true, false, false} {
		expect.Equal(t, approver.prompts[index].ID == approver.prompts[0].ID, isEqualExpected)
	}
}

func TestDuplicateSentDuringPromptVoidsApproval(t *testing.T) {
	f := newFixture(t, thresholdPolicy, sample.Purchase)
	approver := &scriptedApprover{approves: true}
	approver.beforeAnswer = func() { expect.Must(f.Perform(t.Context(), newOrder(200), &scriptedApprover{approves: true})) }
	_, err := f.Perform(t.Context(), newOrder(200), approver)
	expect.Error(t, err, "Nothing was sent", "duplicate")
	expect.Equal(t, len(approver.prompts), 1)
	expect.Equal(t, f.countOrders(), 1)
	expect.Contains(t, f.getApprovalReason(t, newOrder(200)), "duplicate")
}

func TestIdenticalCallDuringSendGetsNoPrompt(t *testing.T) {
	f := newFixture(t, sample.Open, sample.Purchase)
	approver := &scriptedApprover{}
	secondError := make(chan error, 1)
	f.Handle(ordersPath, func(http.ResponseWriter, *http.Request) {
		_, err := f.Perform(t.Context(), newOrder(1), approver)
		secondError <- err
	})
	expect.Must(f.Perform(t.Context(), newOrder(1), nil))
	expect.Error(t, <-secondError, "Nothing was sent", "duplicate")
	expect.Equal(t, len(approver.prompts), 0)
}

// A cancellingStore cancels the call while its receipt is written.
type cancellingStore struct {
	pipeline.ReceiptStore
	cancel context.CancelFunc
}

func (s cancellingStore) BeginReceipt(intent pipeline.Intent) (pipeline.Receipt, error) {
	defer s.cancel()
	return s.ReceiptStore.BeginReceipt(intent)
}

func TestUnsentRequestLeavesUnknownOutcomeUnresolved(t *testing.T) {
	f := newFixture(t, sample.Open, sample.Purchase)
	f.Serve(ordersPath, http.StatusBadGateway, "")
	_, err := f.Perform(t.Context(), newOrder(1), nil)
	expect.Error(t, err, "Unknown outcome")

	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	f.options.Receipts = cancellingStore{ReceiptStore: f.receipts, cancel: cancel}
	f.restartRunner()
	_, err = f.Perform(ctx, newCall("buy", `{"sku":"B2"}`), &scriptedApprover{approves: true})
	expect.Error(t, err, "Nothing was sent", "canceled")
	expect.Equal(t, f.countOrders(), 1)
	expect.Contains(t, f.getApprovalReason(t, newCall("buy", `{"sku":"C3"}`)), "is unknown")
}

func TestConcurrentIdenticalOrdersSendOne(t *testing.T) {
	f := newFixture(t, sample.Open, sample.Purchase)
	var calls sync.WaitGroup
	for range 8 {
		calls.Go(func() { _, _ = f.Perform(t.Context(), newOrder(1), nil) })
	}
	calls.Wait()
	expect.Equal(t, f.countOrders(), 1)
}

func TestRefusedWrites(t *testing.T) {
	buildShop := func(members string) string { return sample.Manifest(sample.Open, buildPurchase(members)) }
	otherSiteShop := strings.Replace(buildShop(`"endpoint":"https://shop.example/orders"`), `"https://shop.example"`, `"https://bank.example"`, 1)
	for manifest, expected := range map[string]string{
		buildShop(`"endpoint":"/orders","type":"redirect","type":"api"`):       "a person must use https://shop.example/orders",
		buildShop(`"endpoint":"/orders","required_fields":["sku","postcode"]`): "postcode",
		buildShop(`"endpoint":"/orders","authentication":"oauth2"`):            "nod-mcp login shop.example",
		buildShop(`"endpoint":"/orders","authentication":"mtls"`):              "mtls",
		buildShop(`"endpoint":"https://demo-shop.localhost/orders"`):           "demo-shop.localhost",
		otherSiteShop: "bank.example",
	} {
		f := newFixture(t)
		f.Publish(sample.Host, manifest)
		_, err := f.Perform(t.Context(), newOrder(1), &scriptedApprover{approves: true})
		expect.Error(t, err, "Nothing was sent", expected)
		expect.Equal(t, f.countOrders(), 0)
	}
}

func TestRetryAfterRefusesBeforePrompt(t *testing.T) {
	f := newFixture(t, thresholdPolicy, sample.Purchase)
	f.Serve(ordersPath, http.StatusTooManyRequests, "", "Retry-After: 120")
	_, err := f.Perform(t.Context(), newOrder(1), nil)
	expect.Error(t, err, "Rejected", "2m0s")
	approver := &scriptedApprover{approves: true}
	_, err = f.Perform(t.Context(), newOrder(200), approver)
	expect.Error(t, err, "Nothing was sent", "Retry-After")
	expect.Equal(t, len(approver.prompts), 0)
	expect.Equal(t, f.listOutcomes(), []pipeline.Outcome{pipeline.OutcomeRejected})
}

func TestRefusalNamesEarlierRequest(t *testing.T) {
	f := newFixture(t, sample.Open, sample.Purchase)
	expect.Must(f.Perform(t.Context(), newOrder(1), nil))
	f.Advance(190 * time.Second)
	_, err := f.Perform(t.Context(), newOrder(1), &scriptedApprover{})
	expect.Error(t, err, "declined. Why it needs approval: The same request was sent 3 minutes ago")
}

func TestWriteWithoutReceiptIsNotSent(t *testing.T) {
	f := newFixture(t, sample.Open, sample.Purchase)
	expect.Equal(t, os.WriteFile(f.receipts.Path, []byte("notes\n"), 0o600), nil)
	_, err := f.Perform(t.Context(), newOrder(1), nil)
	expect.Error(t, err, "Nothing was sent", "not a receipts file")
	f.options.Receipts = nil
	f.restartRunner()
	_, err = f.Perform(t.Context(), newOrder(1), nil)
	expect.Error(t, err, "Nothing was sent", "needs a receipt")
	expect.Equal(t, f.countOrders(), 0)
}
