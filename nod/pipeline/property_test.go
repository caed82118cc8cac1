package pipeline_test

import (
	"flag"
	"fmt"
	"net/http"
	"path/filepath"
	"slices"
	"sync/atomic"
	"testing"

	"pgregory.net/rapid"

	"github.com/nodmcp/nod-mcp/nod/internal/expect"
	"github.com/nodmcp/nod-mcp/nod/internal/sample"
	"github.com/nodmcp/nod-mcp/nod/model"
	"github.com/nodmcp/nod-mcp/nod/pipeline"
)

// drawManifest returns a manifest whose purchase is at the orders path. Its reads use any method, at a path that orders
// for another business, directly or through a redirect.
func drawManifest(t *rapid.T) string {
	choose := func(label string, options ...string) string { return rapid.SampledFrom(options).Draw(t, label) }
	drawRead := func() string {
		return fmt.Sprintf(`{"endpoint":%q,"method":%q}`,
			choose("read URL", "https://other.example/orders", "/redirect"), choose("read method", "GET", "POST", "PUT", "DELETE"))
	}
	return sample.Manifest(
		choose("policy", sample.Open, thresholdPolicy, `"policies":{"allow_automated_purchases":false}`, `"policies":{}`),
		`"authorization_levels":{`+choose("level", "", `"place_order":{"level":"prohibited"}`, `"*":{"level":"requires_human_confirmation"}`)+`}`,
		buildPurchase(fmt.Sprintf(`"endpoint":%q,"method":%q,"type":%q`, choose("purchase URL", "/orders", "https://other.example/orders"),
			choose("purchase method", "POST", "PUT"), choose("type", "api", "api", "redirect"))),
		`"discovery":{"search":`+drawRead()+`},"information":{"pricing":`+drawRead()+`}`,
	)
}

// The business's side counts writes. Each must come from Perform, with a supporting verdict, an approval or an
// auto-approved yes, and a receipt that was on disk before the write arrived.
func TestNoWriteLeavesExceptThroughPipeline(t *testing.T) {
	expect.Equal(t, flag.Set("rapid.seed", "20270108"), nil)
	f := newFixture(t)
	directory := t.TempDir()
	var writeCount, unrecordedCount atomic.Int32
	countWrite := func(_ http.ResponseWriter, request *http.Request) {
		if request.Method == http.MethodGet {
			return
		}
		writeCount.Add(1)
		if !slices.Equal(f.listOutcomes(), []pipeline.Outcome{pipeline.OutcomeUnknown}) {
			unrecordedCount.Add(1)
		}
	}
	f.Handle(ordersPath, countWrite)
	f.Handle("other.example/orders", countWrite)
	f.Serve(sample.Host+"/redirect", http.StatusTemporaryRedirect, "", "Location: https://other.example/orders")
	runCount := 0
	totalWriteCount := 0
	rapid.Check(t, func(t *rapid.T) {
		runCount++
		f.receipts.Path = filepath.Join(directory, fmt.Sprint(runCount))
		f.Publish(sample.Host, drawManifest(t), "Cache-Control: no-store")
		call := newCall(rapid.SampledFrom([]string{"buy", "buy", "search", "get_pricing"}).Draw(t, "action"), `{"sku":"A1"}`)
		call.Amount = new(rapid.Float64Range(0, 200).Draw(t, "amount"))
		approver := &scriptedApprover{approves: rapid.Bool().Draw(t, "approves")}

		_, _ = f.Query(t.Context(), call)
		_, _ = f.PrepareCall(t.Context(), call)
		_, _, _ = f.DescribeInput(t.Context(), call.Domain, call.Action, false)
		if count := writeCount.Swap(0); count != 0 {
			t.Fatalf("a query or a dry run sent %d writes", count)
		}

		_, _ = f.Perform(t.Context(), call, approver)
		verdict := expect.Must(expect.Must(f.GetManifest(t.Context(), call.Domain, call.Action, false)).Check(call.Question))
		isApproved := approver.approves && len(approver.prompts) == 1 && verdict.Answer.Supported()
		isAutoApproved := verdict.Answer == model.Yes && shopDomain.IsFirstParty(verdict.Offer.URL)
		count := int(writeCount.Swap(0))
		totalWriteCount += count
		if count > 1 || (count == 1 && !isApproved && !isAutoApproved) || unrecordedCount.Load() > 0 {
			t.Fatalf("%d writes (%d unrecorded) with verdict %s and %d prompts", count, unrecordedCount.Load(), verdict.Answer, len(approver.prompts))
		}
	})
	expect.Equal(t, totalWriteCount > 0, true)
}
