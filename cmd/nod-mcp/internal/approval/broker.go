// Package approval asks a person whether to send a request: in the MCP client's form, on a page in the browser, or on the terminal.
// All three show one view model, and record the answer in one store.
package approval

import (
	"context"
	"fmt"
	"net"
	"sync"
	"time"

	"github.com/nodmcp/nod-mcp/cmd/nod-mcp/internal/browser"
	"github.com/nodmcp/nod-mcp/nod/pipeline"
)

// With 10 seconds for the write, a call ends within 55 seconds by default. Clients abandon a call after 60.
const (
	defaultWait           = 40 * time.Second
	revalidationAllowance = 5 * time.Second
)

// A Broker holds the pending prompts of a process, and creates an Approver for each call.
type Broker struct {
	mode  Mode
	wait  time.Duration // 0 for the default
	store *approvalStore

	checkBrowser func() error
	openURL      func(url string) <-chan error
	listen       func() (net.Listener, error)

	pages   sync.WaitGroup
	closing chan struct{}
}

// NewBroker returns a broker for the settings NOD_APPROVAL and NOD_APPROVAL_WAIT.
func NewBroker(mode Mode, wait Wait) *Broker {
	return &Broker{
		mode:         mode,
		wait:         time.Duration(wait),
		store:        &approvalStore{records: map[string]*record{}},
		checkBrowser: browser.CheckAvailability,
		openURL:      browser.OpenURL,
		listen:       func() (net.Listener, error) { return net.Listen("tcp", "127.0.0.1:0") },
		closing:      make(chan struct{}),
	}
}

// Close cancels the pages that are open, and gives a browser a moment to load the last state of each. Call it once, after the last call.
func (b *Broker) Close() {
	close(b.closing)
	b.pages.Wait()
}

// An Approver is the pipeline.Approver of one call.
type Approver interface {
	pipeline.Approver
	// predictChannel returns where a new prompt would be shown, or why it could not be.
	predictChannel() (channel, error)
}

// A refusingApprover stands for a channel that the mode requires and that is missing.
type refusingApprover struct{ cause error }

func (a refusingApprover) RequestApproval(context.Context, *pipeline.Prompt) (pipeline.Approval, error) {
	return pipeline.Approval{}, a.cause
}

func (a refusingApprover) predictChannel() (channel, error) { return 0, a.cause }

// selectApprover applies NOD_APPROVAL. direct is the form or the terminal, or nil, and then directError says why.
func (b *Broker) selectApprover(direct Approver, directError error, page *pageApprover) Approver {
	switch {
	case b.mode == ModeBrowser:
		return page
	case direct != nil:
		return direct
	case b.mode == ModeClient:
		return refusingApprover{cause: fmt.Errorf("%w. NOD_APPROVAL=client rules out the browser", directError)}
	default:
		page.fallbackCause = directError
		return page
	}
}

var channelDescriptions = map[channel]string{
	channelPage:          "on a page in their browser",
	channelLegacyForm:    "in this client's form",
	channelRoundTripForm: "in this client's form",
	channelTerminal:      "on this terminal",
}

// DescribeApproval says what this approver would do with a plan that needs approval, for a dry run. It shows no prompt.
func (b *Broker) DescribeApproval(approver Approver, plan *pipeline.Plan) string {
	const refusalPrefix = "It would be refused: "
	channel, err := approver.predictChannel()
	if err != nil {
		return refusalPrefix + err.Error() + "."
	}
	existing, err := b.store.peekPrompt(plan.PromptID())
	switch {
	case err != nil:
		return refusalPrefix + err.Error() + "."
	case existing == nil:
		return "The person would be asked " + channelDescriptions[channel] + "."
	case b.store.getStatus(existing).state == stateApproved:
		return "It would be sent: the person has already approved it " + channelDescriptions[existing.channel] + "."
	default:
		return "It would wait for the prompt that is already open " + channelDescriptions[existing.channel] + "."
	}
}
