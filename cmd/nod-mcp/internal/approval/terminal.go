package approval

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"runtime"
	"strings"
	"time"

	"github.com/nodmcp/nod-mcp/nod/pipeline"
)

// A terminalApprover asks on the controlling terminal. It never reads stdin, so a pipe cannot answer.
type terminalApprover struct {
	store  *approvalStore
	input  io.Reader
	output io.Writer
}

// NewCommandApprover returns the approver for the perform command. The terminal stays open until the process exits.
func (b *Broker) NewCommandApprover(stderr io.Writer) Approver {
	// No later call can consume the answer, so by default the command waits for as long as the page is valid.
	limit := waitLimit{deadline: time.Now().Add(cmp.Or(b.wait, 2*promptLifetime)), timeoutError: errCommandUnanswered}
	page := &pageApprover{broker: b, limit: limit, progress: stderr}
	terminal, err := b.openTerminal()
	if err != nil {
		return b.selectApprover(nil, errNoTerminal, page)
	}
	return b.selectApprover(terminal, nil, page)
}

func (b *Broker) openTerminal() (*terminalApprover, error) {
	inputPath := "/dev/tty"
	outputPath := "/dev/tty"
	if runtime.GOOS == "windows" {
		inputPath = "CONIN$"
		outputPath = "CONOUT$"
	}
	input, err := os.Open(inputPath)
	if err != nil {
		return nil, err
	}
	output, err := os.OpenFile(outputPath, os.O_WRONLY, 0)
	if err != nil {
		_ = input.Close()
		return nil, err
	}
	return &terminalApprover{store: b.store, input: input, output: output}, nil
}

func (*terminalApprover) predictChannel() (channel, error) { return channelTerminal, nil }

// RequestApproval implements pipeline.Approver.
func (a *terminalApprover) RequestApproval(ctx context.Context, prompt *pipeline.Prompt) (pipeline.Approval, error) {
	record, isNew, err := a.store.joinPrompt(prompt, channelTerminal)
	if err != nil {
		return pipeline.Approval{}, err
	}
	if isNew {
		// A read from a terminal cannot be interrupted on every platform, so it does not block the wait.
		go func() { a.store.recordAnswer(record, a.readAnswer(record.view)) }()
	}
	approval, err := a.store.waitForApproval(ctx, record, waitLimit{deadline: time.Now().Add(promptLifetime), timeoutError: errExpired})
	fmt.Fprintln(a.output) // after Ctrl-C, Ctrl-D or the timeout, the cursor is still on the question's line
	return approval, err
}

// readAnswer shows the prompt, and returns nil only for a whole line that is "y" or "yes".
func (a *terminalApprover) readAnswer(view *promptView) error {
	if _, err := fmt.Fprintf(a.output, "%s\nSend this request? [y/N] ", formatPlainText(view)); err != nil {
		return fmt.Errorf("the prompt could not be written to the terminal: %w", err)
	}
	line, err := bufio.NewReader(a.input).ReadString('\n')
	answer := strings.ToLower(strings.TrimSpace(line))
	if err != nil || (answer != "y" && answer != "yes") {
		return errDeclined
	}
	return nil
}
