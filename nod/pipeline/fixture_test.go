package pipeline_test

import (
	"bytes"
	"context"
	"encoding/json/v2"
	"errors"
	"log/slog"
	"net/http"
	"path/filepath"
	"sync"
	"testing"

	"github.com/nodmcp/nod-mcp/nod/auth"
	"github.com/nodmcp/nod-mcp/nod/executor"
	"github.com/nodmcp/nod-mcp/nod/internal/expect"
	"github.com/nodmcp/nod-mcp/nod/internal/fakeweb"
	"github.com/nodmcp/nod-mcp/nod/internal/sample"
	"github.com/nodmcp/nod-mcp/nod/model"
	"github.com/nodmcp/nod-mcp/nod/pipeline"
	"github.com/nodmcp/nod-mcp/nod/receipt"
)

const (
	ordersPath      = sample.Host + "/orders"
	thresholdPolicy = `"policies":{"allow_automated_purchases":true,"confirmation_requirements":{"purchases_above":100}}`
)

var shopDomain = expect.Must(model.ParseDomain(sample.Host))

// A fixture is an auto-approved shop that takes orders, and a Runner with its own credentials and receipts.
type fixture struct {
	*fakeweb.Web
	*pipeline.Runner
	options     pipeline.Options
	credentials *auth.Store
	receipts    *receipt.Store
	log         bytes.Buffer
}

func newFixture(t testing.TB, sections ...string) *fixture {
	t.Helper()
	directory := t.TempDir()
	f := &fixture{
		Web:         fakeweb.New(t),
		credentials: &auth.Store{Path: filepath.Join(directory, "credentials.json")},
		receipts:    &receipt.Store{Path: filepath.Join(directory, "receipts.jsonl")},
	}
	f.options = pipeline.Options{
		Credentials: f.credentials, Receipts: f.receipts,
		AutoApprove: []model.Domain{shopDomain}, Log: slog.New(slog.NewTextHandler(&f.log, nil)),
	}
	f.restartRunner()
	f.Publish(sample.Host, sample.Manifest(sections...))
	f.Serve(ordersPath, http.StatusCreated, `{"order_id":"o-17"}`)
	return f
}

func (f *fixture) restartRunner() {
	f.options.Executors = executor.NewExecutors(executor.Options{})
	f.Runner = pipeline.NewRunner(f.Client(), f.options)
}

func (f *fixture) saveKey(t testing.TB, domain, secret string) {
	t.Helper()
	scope := auth.Scope{Business: expect.Must(model.ParseDomain(domain))}
	expect.Equal(t, f.credentials.SaveKey(t.Context(), scope, pipeline.Credential{Secret: secret}), nil)
}

func (f *fixture) countOrders() int { return len(f.ListRequests(ordersPath)) }

func (f *fixture) listOutcomes() []pipeline.Outcome {
	var outcomes []pipeline.Outcome
	for _, entry := range expect.Must(f.receipts.ListReceipts(pipeline.ReceiptFilter{})) {
		outcomes = append(outcomes, entry.Outcome)
	}
	return outcomes
}

func newCall(action, params string) pipeline.Call {
	call := pipeline.Call{Domain: sample.Host, Action: action}
	if err := json.Unmarshal([]byte(params), &call.Params); err != nil {
		panic(err)
	}
	return call
}

func newOrder(amount float64) pipeline.Call {
	call := newCall("place_order", `{"sku":"A1","count":2}`)
	call.Amount = &amount
	return call
}

func buildPurchase(members string) string { return `"transactions":{"purchase":{` + members + `}}` }

// A scriptedApprover records its prompts. It runs beforeAnswer, if that is set, while the first prompt is open.
type scriptedApprover struct {
	approves     bool
	beforeAnswer func()

	mutex   sync.Mutex
	prompts []*pipeline.Prompt
}

func (a *scriptedApprover) RequestApproval(_ context.Context, prompt *pipeline.Prompt) (pipeline.Approval, error) {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	a.prompts = append(a.prompts, prompt)
	if a.beforeAnswer != nil && len(a.prompts) == 1 {
		a.beforeAnswer()
	}
	if !a.approves {
		return pipeline.Approval{}, errors.New("the person declined")
	}
	return pipeline.Approval{}, nil
}

// getApprovalReason declines a call's prompt, and returns its first reason.
func (f *fixture) getApprovalReason(t *testing.T, call pipeline.Call) string {
	t.Helper()
	approver := &scriptedApprover{}
	_, err := f.Perform(t.Context(), call, approver)
	expect.Error(t, err, "Nothing was sent", "declined")
	return approver.prompts[0].ApprovalReasons[0]
}
