package pipeline

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"

	"github.com/nodmcp/nod-mcp/nod/model"
)

// A session is the user's state for the requests of one offer: its credential, and the secrets to redact.
type session struct {
	runner   *Runner
	manifest *model.Manifest
	verdict  model.Verdict

	credential      schemeCredential
	credentialError error // why the endpoint's credential is not available, or nil
}

func (r *Runner) newSession(ctx context.Context, manifest *model.Manifest, verdict model.Verdict) *session {
	s := &session{runner: r, manifest: manifest, verdict: verdict}
	s.credential, s.credentialError = s.resolveCredential(ctx)
	return s
}

func (s *session) getExecutor() Executor {
	return s.runner.options.Executors[s.verdict.Offer.Binding.Protocol()]
}

func (s *session) newTarget() *Target {
	target := &Target{
		Manifest: s.manifest, Action: s.verdict.Action, Offer: s.verdict.Offer,
		HTTP: s.newReadClient(""), OpenRelated: s.openRelated, QueryRelated: s.queryRelated,
	}
	if s.credential.Secret != "" {
		target.CredentialID = fmt.Sprintf("%x", sha256.Sum256([]byte(s.credential.Secret)))
	}
	return target
}

func (s *session) openRelated(ctx context.Context, action string) (*Target, error) {
	plan, err := s.runner.newPlan(s.manifest, model.Question{Action: action}, nil)
	if err != nil {
		return nil, err
	}
	related, err := s.runner.openQuery(ctx, plan)
	if err != nil {
		return nil, err
	}
	return related.newLimitedTarget(), nil
}

// newLimitedTarget returns a target whose requests each count against the rate limits, so a cached document costs none.
func (s *session) newLimitedTarget() *Target {
	target := s.newTarget()
	addRequestCheck(target.HTTP, s.takeRateLimit)
	return target
}

func (s *session) queryRelated(ctx context.Context, action string, params Params) (*Response, error) {
	plan, err := s.runner.newPlan(s.manifest, model.Question{Action: action}, params)
	if err != nil {
		return nil, err
	}
	result, err := s.runner.runQuery(ctx, plan)
	if err != nil {
		return nil, err
	}
	return result.Response, nil
}

// prepareRequest is the second stage. It fills in plan's request.
func (s *session) prepareRequest(ctx context.Context, plan *Plan) error {
	request, err := s.getExecutor().PrepareRequest(ctx, s.newTarget(), plan.Params)
	if err != nil {
		refusal := plan.refuse(s.redactError(s.explainFailure(err)))
		refusal.Fallback = nil // the caller can usually correct its params
		return refusal
	}
	plan.session = s
	plan.request = request
	plan.Preview = request.Preview()
	if len(plan.Preview.Warnings) > 0 { // a redactor costs a read of the credentials file
		plan.Preview.Warnings = s.newRedactor().RedactEach(plan.Preview.Warnings)
	}
	return nil
}

// explainFailure adds a missing credential to an executor's error, since a server may have refused the executor for it.
func (s *session) explainFailure(err error) error {
	if s.credentialError == nil || errors.Is(err, s.credentialError) {
		return err
	}
	return fmt.Errorf("%w; %w", err, s.credentialError)
}
