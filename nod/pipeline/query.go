package pipeline

import (
	"context"
	"fmt"
	"net/http"

	"github.com/nodmcp/nod-mcp/nod/internal/safehttp"
	"github.com/nodmcp/nod-mcp/nod/model"
)

// Query carries out a read. A response that is not a success is a *ResponseError.
func (r *Runner) Query(ctx context.Context, call Call) (*Result, error) {
	ctx, finish := r.startStage(ctx)
	defer finish()
	plan, err := r.resolveVerdict(ctx, call, false)
	if err != nil {
		return nil, err
	}
	plan, err = r.applyReadOnlyHint(ctx, plan)
	if err != nil {
		return nil, err
	}
	return r.runQuery(ctx, plan)
}

// Read calls read with the target of an action that a query may carry out. It is for documents, such as an OpenAPI
// description, that the caller fetches and caches itself.
func (r *Runner) Read[T any](
	ctx context.Context, domain, action string, revalidate bool, read func(context.Context, *Target) (T, error),
) (T, error) {
	var zero T
	ctx, finish := r.startStage(ctx)
	defer finish()
	plan, err := r.resolveVerdict(ctx, Call{Domain: domain, Action: action}, revalidate)
	if err != nil {
		return zero, err
	}
	s, err := r.openQuery(ctx, plan)
	if err != nil {
		return zero, err
	}
	value, err := read(ctx, s.newLimitedTarget())
	if err != nil {
		return zero, s.redactError(err)
	}
	return value, nil
}

// DescribeInput returns the params that an action takes, and the plan that holds its manifest and verdict.
func (r *Runner) DescribeInput(ctx context.Context, domain, action string, revalidate bool) (InputSchema, *Plan, error) {
	ctx, finish := r.startStage(ctx)
	defer finish()
	plan, err := r.resolveVerdict(ctx, Call{Domain: domain, Action: action}, revalidate)
	if err != nil {
		return InputSchema{}, nil, err
	}
	s := r.newSession(ctx, plan.Manifest, plan.Verdict)
	schema, err := s.getExecutor().DescribeInput(ctx, s.newTarget())
	if err != nil {
		return InputSchema{}, nil, s.redactError(s.explainFailure(err))
	}
	schema.Schema = s.newRedactor().RedactBody(schema.Schema)
	return schema, plan, nil
}

// openQuery returns the session of a plan that a query may carry out.
func (r *Runner) openQuery(ctx context.Context, plan *Plan) (*session, error) {
	if err := plan.requireQuery(); err != nil {
		return nil, err
	}
	s := r.newSession(ctx, plan.Manifest, plan.Verdict)
	if s.credentialError != nil {
		return nil, plan.refuse(s.credentialError)
	}
	return s, nil
}

func (r *Runner) runQuery(ctx context.Context, plan *Plan) (*Result, error) {
	s, err := r.openQuery(ctx, plan)
	if err != nil {
		return nil, err
	}
	if err := s.prepareRequest(ctx, plan); err != nil {
		return nil, err
	}
	if plan.Preview.Commitment != CommitmentRead {
		return nil, plan.refusef("the business does not mark it as read-only, so it is not a query. Use %s", model.CallWithPerform)
	}
	return s.sendRead(ctx, plan)
}

func (s *session) sendRead(ctx context.Context, plan *Plan) (*Result, error) {
	if err := s.takeRateLimit(); err != nil {
		return nil, plan.refuse(err)
	}
	response, err := plan.request.SendRequest(ctx, s.newReadClient(plan.Preview.APIKeyHeader))
	if err == nil {
		err = response.BodyError
	}
	if err != nil {
		return nil, s.redactError(fmt.Errorf("%s failed: %w", plan.describeRequest(), safehttp.StripURL(err)))
	}
	result := s.newResult(plan, response, "")
	isSuccessStatus := response.Status == 0 || response.Status/100 == 2
	if !isSuccessStatus || response.Failure != "" || result.isBotCheck {
		return nil, &ResponseError{Result: result}
	}
	return result, nil
}

// newResult redacts a response, and acts on what it says about the manifest.
// cause is why a write did not succeed, or "".
func (s *session) newResult(plan *Plan, response *Response, cause string) *Result {
	if response.Status == http.StatusNotFound || response.Status == http.StatusGone {
		s.runner.client.InvalidateManifest(s.manifest.Domain)
	}
	redactor := s.newRedactor(response.Secrets...)
	result := &Result{
		Plan: plan, Response: response, Location: redactor.RedactText(response.Header.Get("Location")),
		cause: redactor.RedactText(cause), isBotCheck: safehttp.IsBotCheck(response.Header),
		retryAfter: safehttp.ParseRetryAfter(response.Status, response.Header, s.runner.client.Now()),
	}
	redactResponse(redactor, response)
	return result
}
