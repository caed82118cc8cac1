package approval

import (
	"context"
	"errors"
	"io"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"
)

// A fakeSession is a client of a revision before 2026-07-28.
type fakeSession struct {
	formSession
	capability   *mcp.ElicitationCapability
	forms        chan context.Context // the context of each form that was sent
	answers      chan *mcp.ElicitationResult
	disconnected chan struct{}
}

func newFakeSession(ctx context.Context, capability *mcp.ElicitationCapability) (context.Context, *fakeSession) {
	session := &fakeSession{
		capability: capability, forms: make(chan context.Context, 10),
		answers: make(chan *mcp.ElicitationResult, 1), disconnected: make(chan struct{}),
	}
	return server.NewMCPServer("test", "1").WithContext(ctx, session), session
}

func (s *fakeSession) GetClientCapabilities() mcp.ClientCapabilities {
	return mcp.ClientCapabilities{Elicitation: s.capability}
}

func (s *fakeSession) Disconnected() <-chan struct{} { return s.disconnected }

func (s *fakeSession) RequestElicitation(ctx context.Context, _ mcp.ElicitationRequest) (*mcp.ElicitationResult, error) {
	s.forms <- ctx
	select {
	case answer := <-s.answers:
		return answer, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func newAnswer(action mcp.ElicitationResponseAction, value any) *mcp.ElicitationResult {
	return &mcp.ElicitationResult{Action: action, Content: map[string]any{approveField: value}}
}

func TestModeAndAnswerSelectChannel(t *testing.T) {
	form := &mcp.ElicitationCapability{}
	urlOnly := &mcp.ElicitationCapability{URL: &struct{}{}}
	for name, test := range map[string]struct {
		mode                 Mode
		capability           *mcp.ElicitationCapability
		answer               *mcp.ElicitationResult
		expected             error
		formCount, pageCount int
		dryRun               string
	}{
		"accepted":          {capability: form, answer: newAnswer("accept", true), formCount: 1, dryRun: "form"},
		"accepted as false": {capability: form, answer: newAnswer("accept", false), expected: errFormDeclined, formCount: 1},
		"accepted as text":  {capability: form, answer: newAnswer("accept", "true"), expected: errFormDeclined, formCount: 1},
		"declined":          {capability: form, answer: newAnswer("decline", true), expected: errFormDeclined, formCount: 1},
		"cancelled":         {capability: form, answer: newAnswer("cancel", true), expected: errPageUnanswered, formCount: 1, pageCount: 1},
		"URL only":          {capability: urlOnly, expected: errPageUnanswered, pageCount: 1, dryRun: "browser"},
		"browser mode":      {mode: ModeBrowser, capability: form, expected: errPageUnanswered, pageCount: 1, dryRun: "browser"},
		"client, no form":   {mode: ModeClient, expected: errFormUnsupported, dryRun: "would be refused"},
		"client, cancelled": {mode: ModeClient, capability: form, answer: newAnswer("cancel", true), expected: errFormCancelled, formCount: 1},
	} {
		t.Run(name, func(t *testing.T) {
			runWithFixture(t, test.mode, func(t *testing.T, f *fixture) {
				ctx, session := newFakeSession(t.Context(), test.capability)
				assertContains(t, f.DescribeApproval(must(f.NewClientApprover(ctx, mcp.CallToolRequest{})), newPrompt("a").Plan), test.dryRun)
				session.answers <- test.answer
				assertError(t, (<-f.startCall(ctx, "a")).err, test.expected)
				f.assertUnopenedPageCount(test.pageCount)
				if len(session.forms) != test.formCount {
					t.Errorf("%d forms were sent, expected %d", len(session.forms), test.formCount)
				}
			})
		})
	}
}

func TestDryRunDescribesExistingPrompt(t *testing.T) {
	runWithFixture(t, ModeAuto, func(t *testing.T, f *fixture) {
		plan := newPrompt("").Plan
		approver := must(f.NewClientApprover(t.Context(), mcp.CallToolRequest{}))
		assertError(t, f.runCall(plan.PromptID()).err, errPageUnanswered)
		page := f.openTab()
		assertContains(t, f.DescribeApproval(approver, plan), "already open")
		page.clickButton("approve")
		assertContains(t, f.DescribeApproval(approver, plan), "already approved")
		page.clickButton("decline")
		assertContains(t, f.DescribeApproval(approver, plan), "would be refused", "declined")
	})
}

func TestRepeatedCallJoinsOpenForm(t *testing.T) {
	runWithFixture(t, ModeAuto, func(t *testing.T, f *fixture) {
		ctx, session := newFakeSession(t.Context(), &mcp.ElicitationCapability{})
		assertError(t, (<-f.startCall(ctx, "a")).err, errFormUnanswered)
		repeat := f.startCall(ctx, "a")
		session.answers <- newAnswer("accept", true)
		assertError(t, (<-repeat).err, nil)
		if len(session.forms) != 1 {
			t.Errorf("%d forms were sent, expected 1", len(session.forms))
		}
	})
}

func TestFormIsWithdrawnWithItsLastCall(t *testing.T) {
	runWithFixture(t, ModeAuto, func(t *testing.T, f *fixture) {
		ctx, session := newFakeSession(t.Context(), &mcp.ElicitationCapability{})
		firstContext, cancelFirst := context.WithCancel(ctx)
		first := f.startCall(firstContext, "a")
		second := f.startCall(ctx, "a")
		formContext := <-session.forms

		cancelFirst()
		assertError(t, (<-first).err, context.Canceled)
		synctest.Wait()
		assertError(t, formContext.Err(), nil)

		close(session.disconnected)
		assertError(t, (<-second).err, errDisconnected)
		f.assertUnopenedPageCount(0)
		assertError(t, formContext.Err(), context.Canceled)
	})
}

// runRoundTrip is one call of a 2026-07-28 client. It returns the token of the form that the call gave, if it gave one.
func (f *fixture) runRoundTrip(promptID, token string, answer *mcp.ElicitationResult) (string, error) {
	ctx := server.WithRequestProtocolInfo(f.t.Context(), &server.RequestProtocolInfo{
		Modern: true, ClientCapabilities: &mcp.ClientCapabilities{Elicitation: &mcp.ElicitationCapability{}},
	})
	var request mcp.CallToolRequest
	if answer != nil {
		request.Params.RequestState = token
		request.Params.InputResponses = mcp.InputResponses{approveField: mcp.NewElicitationInputResponse(*answer)}
	}
	approver, err := f.NewClientApprover(ctx, request)
	if err != nil {
		return "", err
	}
	_, err = approver.RequestApproval(ctx, newPrompt(promptID))
	if inputRequired, ok := errors.AsType[*InputRequiredError](err); ok {
		return inputRequired.Result.RequestState, nil
	}
	return "", err
}

func TestRoundTripTokenHoldsOnceForOnePrompt(t *testing.T) {
	accept := newAnswer("accept", true)
	for name, test := range map[string]struct {
		promptID string
		answer   *mcp.ElicitationResult
		delay    time.Duration
		expected error
	}{
		"accepted":        {promptID: "a", answer: accept},
		"another request": {promptID: "b", answer: accept, expected: errTokenMismatch},
		"expired":         {promptID: "a", answer: accept, delay: 10 * time.Minute, expected: errUnknownToken},
		"declined":        {promptID: "a", answer: newAnswer("decline", true), expected: errFormDeclined},
		"cancelled":       {promptID: "a", answer: newAnswer("cancel", true), expected: errPageUnanswered},
	} {
		t.Run(name, func(t *testing.T) {
			runWithFixture(t, ModeAuto, func(t *testing.T, f *fixture) {
				token := must(f.runRoundTrip("a", "", nil))
				time.Sleep(test.delay)
				_, err := f.runRoundTrip("a", "FORGED", accept)
				assertError(t, err, errUnknownToken)
				nextToken, err := f.runRoundTrip(test.promptID, token, test.answer)
				assertError(t, err, test.expected)
				if nextToken != "" {
					t.Error("the answer was met with another form")
				}
				_, err = f.runRoundTrip("a", token, accept)
				assertError(t, err, errUnknownToken)
			})
		})
	}
}

func TestAbandonedRoundTripYieldsItsSlot(t *testing.T) {
	runWithFixture(t, ModeAuto, func(t *testing.T, f *fixture) {
		abandonedToken := must(f.runRoundTrip("a", "", nil))
		must(f.runRoundTrip("b", "", nil))
		must(f.runRoundTrip("c", "", nil))
		for promptID, expected := range map[string]error{"a": errDuplicate, "d": errTooManyPrompts} {
			_, err := f.runRoundTrip(promptID, "", nil)
			assertError(t, err, expected)
		}
		time.Sleep(roundTripReservation)
		for _, promptID := range []string{"a", "d"} {
			if must(f.runRoundTrip(promptID, "", nil)) == "" {
				t.Errorf("prompt %s got no form", promptID)
			}
		}
		_, err := f.runRoundTrip("a", abandonedToken, newAnswer("accept", true))
		assertError(t, err, errUnknownToken)
	})
}

func TestTerminalApprovesOnlyWholeYes(t *testing.T) {
	for input, expected := range map[string]error{"y\n": nil, "YES\r\n": nil, "\n": errDeclined, "yep\n": errDeclined, "y": errDeclined} {
		runWithFixture(t, ModeAuto, func(t *testing.T, f *fixture) {
			var output strings.Builder
			terminal := &terminalApprover{store: f.store, input: strings.NewReader(input), output: &output}
			_, err := terminal.RequestApproval(t.Context(), newPrompt("a"))
			assertError(t, err, expected)
			assertContains(t, output.String(), "Place an order at shop.example?", "POST https://shop.example/orders", "[y/N]")
		})
	}
}

func TestTerminalPromptExpires(t *testing.T) {
	runWithFixture(t, ModeAuto, func(t *testing.T, f *fixture) {
		input, keyboard := io.Pipe()
		defer keyboard.Close()
		_, err := (&terminalApprover{store: f.store, input: input, output: io.Discard}).RequestApproval(t.Context(), newPrompt("a"))
		assertError(t, err, errExpired)
	})
}
