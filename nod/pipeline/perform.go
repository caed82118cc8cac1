package pipeline

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"time"

	"github.com/nodmcp/nod-mcp/nod/memorybudget"
	"github.com/nodmcp/nod-mcp/nod/model"
)

// PrepareCall is a dry run of Perform. It revalidates the manifest and builds the request, and sends no write.
func (r *Runner) PrepareCall(ctx context.Context, call Call) (*Plan, error) {
	// A shop's profile or page holds no policy, so a cached one is as good as a new one.
	cached := r.client.GetCachedManifest(call.Domain)
	return r.preparePlan(ctx, call, cached == nil || cached.Source == model.SourceNOD)
}

func (r *Runner) preparePlan(ctx context.Context, call Call, revalidate bool) (*Plan, error) {
	ctx, finish := r.startStage(ctx)
	defer finish()
	plan, err := r.resolveVerdict(ctx, call, revalidate)
	if err != nil {
		return nil, err
	}
	s := r.newSession(ctx, plan.Manifest, plan.Verdict)
	if err := s.prepareRequest(ctx, plan); err != nil {
		return nil, err
	}
	if plan.Verdict.CallWith == model.CallWithQuery && plan.Preview.Commitment == CommitmentRead {
		return nil, plan.refusef("%s only reads. Use %s", plan.Verdict.Action.Name, model.CallWithQuery)
	}
	if err := plan.applyPrice(); err != nil {
		return nil, err
	}
	plan.PreconditionError = s.checkPreconditions(plan)
	plan.ApprovalReasons = r.listApprovalReasons(plan)
	return plan, nil
}

// checkPreconditions returns what keeps a request from being sent, whatever the person says. It also sets plan.conflict.
func (s *session) checkPreconditions(plan *Plan) error {
	if s.credentialError != nil {
		return s.credentialError
	}
	if err := s.checkRateLimit(); err != nil {
		return err
	}
	target, err := url.Parse(plan.Preview.URL)
	if err != nil {
		return err
	}
	if err := s.runner.client.CheckRetryAfter(target); err != nil {
		return err
	}
	if plan.Preview.Commitment != CommitmentWrite {
		return nil
	}
	if s.runner.options.Receipts == nil {
		return errors.New("a write needs a receipt, and there is no receipts file; set NOD_RECEIPTS_FILE")
	}
	plan.conflict, err = s.runner.options.Receipts.FindConflict(plan.newIntent(s.runner.client.Now()))
	if plan.conflict.IsDuplicateInFlight {
		return ErrConflict
	}
	return err
}

// Perform carries out an action at most once, if the business allows it and, where that is needed, approver's person approves.
// A request that was not sent is a *RequestRefusedError, and an outcome that is not a success is a *ResponseError.
func (r *Runner) Perform(ctx context.Context, call Call, approver Approver) (*Result, error) {
	startTime := time.Now()
	clientStartTime := r.client.Now()
	plan, err := r.PrepareCall(ctx, call)
	switch {
	case err != nil:
		return nil, err
	case plan.PreconditionError != nil:
		return nil, plan.refuse(plan.PreconditionError)
	case plan.conflict.isConcurrentDuplicate(clientStartTime, r.client.Now()):
		return nil, plan.refuse(ErrConflict) // identical concurrent calls send one request, so there is no second prompt
	case len(plan.ApprovalReasons) == 0:
		return plan.session.sendPlan(ctx, plan)
	case approver == nil:
		return nil, plan.refusef("a person must approve it, and there is no Approver. %s", plan.ApprovalReasons[0])
	}
	// A person may take minutes.
	if err := memorybudget.Suspend(ctx); err != nil {
		return nil, plan.refuse(err)
	}
	r.prompts.addPrompt(plan.newIntent(r.client.Now()))
	approval, err := approver.RequestApproval(ctx, &Prompt{ID: plan.PromptID(), Plan: plan})
	if err != nil {
		return nil, plan.refuse(r.addApprovalReasons(err, plan))
	}
	isAnsweredEarlier := !approval.AnsweredAt.IsZero() && approval.AnsweredAt.Before(startTime)
	if !isAnsweredEarlier {
		plan, err = r.revalidatePlan(ctx, call, plan, approval.RevalidationDeadline)
	}
	var result *Result
	if err == nil {
		result, err = plan.session.sendPlan(ctx, plan)
	}
	if approval.ReportResult != nil {
		approval.ReportResult(result, err)
	}
	return result, err
}

// RefuseCall returns the error for a call that cause stops before it is prepared, such as a decline that the call itself carries.
func (r *Runner) RefuseCall(ctx context.Context, call Call, cause error) error {
	plan, err := r.resolveVerdict(ctx, call, false)
	if err != nil {
		return fmt.Errorf("nothing was sent: %w. Also, %w", cause, err)
	}
	return plan.refuse(cause)
}

// revalidatePlan prepares an approved call again, since the manifest or the cart may have changed while the person read the prompt.
func (r *Runner) revalidatePlan(ctx context.Context, call Call, approved *Plan, deadline time.Time) (*Plan, error) {
	if !deadline.IsZero() {
		var cancel context.CancelFunc
		ctx, cancel = context.WithDeadline(ctx, deadline)
		defer cancel()
	}
	plan, err := r.preparePlan(ctx, call, true)
	if _, isRefusal := errors.AsType[*RequestRefusedError](err); isRefusal {
		return nil, err
	}
	switch {
	case err != nil:
		return nil, approved.refusef("the manifest could not be revalidated: %s", err)
	case plan.PreconditionError != nil:
		return nil, plan.refuse(plan.PreconditionError)
	case plan.computeFingerprint() != approved.computeFingerprint():
		return nil, plan.refusef("the request, its price or its terms changed after the prompt was shown. Call again for a new approval")
	}
	// The person has acknowledged only the earlier requests that the prompt named.
	plan.conflict = approved.conflict
	plan.ApprovalReasons = approved.ApprovalReasons
	return plan, nil
}
