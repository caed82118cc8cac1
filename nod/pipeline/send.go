package pipeline

import (
	"context"
	"fmt"
	"net/http/httptrace"
	"strings"
	"sync/atomic"

	"github.com/nodmcp/nod-mcp/nod/internal/safehttp"
)

// sendPlan is the last two stages: receipt and send. It is the only function that sends a write.
func (s *session) sendPlan(ctx context.Context, plan *Plan) (*Result, error) {
	if ctx.Err() != nil {
		return nil, plan.refuse(context.Cause(ctx))
	}
	switch plan.Preview.Commitment {
	case CommitmentRead:
		ctx, finish := s.runner.startStage(ctx)
		defer finish()
		return s.sendRead(ctx, plan)
	case CommitmentDraft:
		return requireSuccess(s.sendWrite(ctx, plan))
	default:
		return requireSuccess(s.sendWithReceipt(ctx, plan))
	}
}

func requireSuccess(result *Result, err error) (*Result, error) {
	if err == nil && !result.Outcome.IsSuccess() {
		return nil, &ResponseError{Result: result}
	}
	return result, err
}

func (s *session) sendWithReceipt(ctx context.Context, plan *Plan) (*Result, error) {
	receipts := s.runner.options.Receipts
	receipt, err := receipts.BeginReceipt(plan.newIntent(s.runner.client.Now()))
	if err != nil {
		return nil, plan.refuse(err)
	}
	result, sendError := s.sendWrite(ctx, plan)
	if sendError != nil {
		receipt.Outcome = OutcomeRejected
		receipt.Reply = "Nothing was sent."
		receipt.IsUnsent = true
	} else {
		receipt.Outcome = result.Outcome
		receipt.Reply = formatReceiptReply(result)
	}
	if err := receipts.FinishReceipt(receipt); err != nil && sendError == nil {
		warning := fmt.Sprintf("The receipt will say unknown, since the outcome could not be recorded: %s.", err)
		result.Response.Warnings = append(result.Response.Warnings, warning)
	}
	return result, sendError
}

// sendWrite sends a request at most once, with a timeout of its own. It returns an error only if nothing was sent.
func (s *session) sendWrite(callContext context.Context, plan *Plan) (*Result, error) {
	if err := s.takeRateLimit(); err != nil {
		return nil, plan.refuse(err)
	}
	// Cancelling a call stops a request that has no connection yet. One that is on its way
	// runs to its end, so that the receipt has its outcome.
	var isConnected atomic.Bool
	ctx, cancel := context.WithCancel(context.WithoutCancel(callContext))
	defer cancel()
	stopWatching := context.AfterFunc(callContext, func() {
		if !isConnected.Load() || plan.Preview.Commitment == CommitmentDraft {
			cancel()
		}
	})
	defer stopWatching()
	ctx, finish := s.runner.startStage(ctx)
	defer finish()
	ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) { isConnected.Store(true) }})

	client := s.newAtMostOnceClient()
	s.addCredentialTransport(client, plan.Preview.APIKeyHeader)
	// A call can be cancelled while its receipt is written, or between two requests of one executor,
	// and a pooled connection would then be used at once.
	addRequestCheck(client, func() error { return context.Cause(callContext) })
	response, err := plan.request.SendRequest(ctx, client)
	if err != nil && !isConnected.Load() {
		return nil, plan.refuse(s.redactError(safehttp.StripURL(err)))
	}
	if err != nil {
		response = &Response{BodyError: err}
	}
	outcome, cause := classifyOutcome(response)
	result := s.newResult(plan, response, cause)
	result.Outcome = outcome
	plan.warnOfHigherTotal(response)
	s.logWrite(result)
	return result, nil
}

func (s *session) logWrite(result *Result) {
	plan := result.Plan
	// The offer's URL is a template, so it holds no param and no cart key.
	endpoint, _, _ := strings.Cut(plan.Verdict.Offer.URL, "?")
	s.runner.options.Log.Info("sent", "domain", plan.Manifest.Domain.String(), "action", plan.Verdict.Action.Name,
		"method", plan.Preview.Method, "url", endpoint, "asked", len(plan.ApprovalReasons) > 0,
		"status", result.Response.Status, "outcome", result.Outcome)
}
