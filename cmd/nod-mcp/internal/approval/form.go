package approval

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"time"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"github.com/nodmcp/nod-mcp/nod/pipeline"
)

// The form has one required boolean that defaults to false: some clients accept an empty form by themselves, or keep a default.
const (
	approveField = "approve"
	formSchema   = `{"type":"object","properties":{"approve":{"type":"boolean","title":"Send this request","default":false}},` +
		`"required":["approve"]}`
)

// An InputRequiredError means that the call must return Result. The client shows its form, and repeats the call with the answer.
type InputRequiredError struct{ Result *mcp.CallToolResult }

func (*InputRequiredError) Error() string { return "the client must show the approval form" }

// A formSession is the connection to a client of a revision before 2026-07-28.
type formSession interface {
	server.SessionWithClientInfo
	server.SessionWithElicitation
}

// A formApprover asks in the MCP client's own form.
type formApprover struct {
	store   *approvalStore
	channel channel
	session formSession // for channelLegacyForm
	limit   waitLimit
	// fallback asks after a cancelled form, or is nil.
	fallback Approver

	// The answer that this call carries, if it is the second half of a round trip.
	answeredPromptID string
	answerError      error
	answeredAt       time.Time
}

// NewClientApprover returns the approver for one MCP tool call.
// It fails if the call carries an invalid token or a decline, which must stop even a request that no longer needs approval.
func (b *Broker) NewClientApprover(ctx context.Context, request mcp.CallToolRequest) (Approver, error) {
	startedAt := time.Now()
	pageLimit := waitLimit{deadline: startedAt.Add(cmp.Or(b.wait, defaultWait)), timeoutError: errPageUnanswered}
	if b.wait == 0 {
		pageLimit.revalidationDeadline = pageLimit.deadline.Add(revalidationAllowance)
	}
	if session, ok := server.ClientSessionFromContext(ctx).(interface{ Disconnected() <-chan struct{} }); ok {
		pageLimit.disconnected = session.Disconnected()
	}
	page := &pageApprover{broker: b, limit: pageLimit}
	channel, hasForm := findFormChannel(ctx)
	if !hasForm {
		return b.selectApprover(nil, errFormUnsupported, page), nil
	}

	form := &formApprover{store: b.store, channel: channel, limit: pageLimit, answeredAt: startedAt}
	form.session, _ = server.ClientSessionFromContext(ctx).(formSession)
	form.limit.deadline = startedAt.Add(max(b.wait, defaultWait))
	form.limit.timeoutError = errFormUnanswered
	if b.mode == ModeAuto {
		form.fallback = &pageApprover{broker: b, limit: pageLimit, fallbackCause: errFormCancelled}
	}
	if request.Params.RequestState != "" || len(request.Params.InputResponses) > 0 {
		if err := form.redeemAnswer(request); err != nil {
			return nil, err
		}
	}
	return b.selectApprover(form, nil, page), nil
}

// findFormChannel reads the client's capabilities. An empty elicitation capability means form mode.
func findFormChannel(ctx context.Context) (found channel, hasForm bool) {
	var capability *mcp.ElicitationCapability
	if info := server.RequestProtocolInfoFromContext(ctx); info != nil && info.Modern {
		found = channelRoundTripForm
		capability = cmp.Or(info.ClientCapabilities, &mcp.ClientCapabilities{}).Elicitation
	} else if session, ok := server.ClientSessionFromContext(ctx).(formSession); ok {
		found = channelLegacyForm
		capability = session.GetClientCapabilities().Elicitation
	}
	return found, capability != nil && (capability.Form != nil || capability.URL == nil)
}

func (a *formApprover) redeemAnswer(request mcp.CallToolRequest) error {
	promptID, err := a.store.redeemToken(request.Params.RequestState)
	if err != nil {
		return err
	}
	a.answeredPromptID = promptID
	a.answerError = checkFormAnswer(server.ElicitationResponse(request.Params.InputResponses, approveField))
	if errors.Is(a.answerError, errDeclined) {
		return a.answerError
	}
	return nil
}

// checkFormAnswer returns nil only for an accepted form whose field is the literal true.
func checkFormAnswer(answer *mcp.ElicitationResult) error {
	if answer == nil || answer.Action == mcp.ElicitationResponseActionCancel {
		return errFormCancelled
	}
	fields, _ := answer.Content.(map[string]any)
	isApproved, _ := fields[approveField].(bool)
	if answer.Action != mcp.ElicitationResponseActionAccept || !isApproved {
		return errFormDeclined
	}
	return nil
}

func (a *formApprover) predictChannel() (channel, error) { return a.channel, nil }

// RequestApproval implements pipeline.Approver.
func (a *formApprover) RequestApproval(ctx context.Context, prompt *pipeline.Prompt) (pipeline.Approval, error) {
	approval, err := a.requestFormApproval(ctx, prompt)
	if errors.Is(err, errFormCancelled) && a.fallback != nil {
		return a.fallback.RequestApproval(ctx, prompt)
	}
	return approval, err
}

func (a *formApprover) requestFormApproval(ctx context.Context, prompt *pipeline.Prompt) (pipeline.Approval, error) {
	if a.answeredPromptID != "" {
		return a.consumeAnswer(prompt)
	}
	if err := a.limit.checkInterruption(ctx); err != nil {
		return pipeline.Approval{}, err
	}
	record, isNew, err := a.store.joinPrompt(prompt, a.channel)
	switch {
	case err != nil:
		return pipeline.Approval{}, err
	case record.channel == channelPage: // an earlier call's form was cancelled
		return pipeline.Approval{}, errFormCancelled
	case record.channel == channelRoundTripForm:
		result := server.NewInputRequestBuilder(record.token).Elicit(approveField, newFormParams(record.view)).ToolResult()
		return pipeline.Approval{}, &InputRequiredError{Result: result}
	case isNew:
		// The form outlives this call: other calls may share it, and a repeated call joins it.
		go a.showLegacyForm(context.WithoutCancel(ctx), record)
	}
	return a.store.waitForApproval(ctx, record, a.limit)
}

// consumeAnswer uses the answer of a round trip once, and only for the prompt that it was given to.
func (a *formApprover) consumeAnswer(prompt *pipeline.Prompt) (pipeline.Approval, error) {
	isSamePrompt := a.answeredPromptID == prompt.ID
	a.answeredPromptID = ""
	switch {
	case a.answerError != nil:
		return pipeline.Approval{}, a.answerError
	case !isSamePrompt:
		return pipeline.Approval{}, errTokenMismatch
	}
	return pipeline.Approval{AnsweredAt: a.answeredAt}, nil
}

// showLegacyForm sends elicitation/create and records the answer. It withdraws the form if the prompt ends first.
func (a *formApprover) showLegacyForm(ctx context.Context, record *record) {
	ctx, withdrawForm := context.WithCancel(ctx)
	defer withdrawForm()
	go func() {
		if current := a.store.getStatus(record); current.state == statePending {
			<-current.changed
		}
		withdrawForm()
	}()

	request := mcp.ElicitationRequest{Method: string(mcp.MethodElicitationCreate), Params: newFormParams(record.view)}
	answer, err := a.session.RequestElicitation(ctx, request)
	if err != nil {
		answer = nil // a client that fails to show the form has not declined
	}
	a.store.recordAnswer(record, checkFormAnswer(answer))
}

func newFormParams(view *promptView) mcp.ElicitationParams {
	return mcp.ElicitationParams{Message: formatMarkdown(view), RequestedSchema: json.RawMessage(formSchema)}
}
