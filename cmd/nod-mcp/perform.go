package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/nodmcp/nod-mcp/cmd/nod-mcp/internal/tools"
	"github.com/nodmcp/nod-mcp/nod/pipeline"
)

// The exit codes of perform, beside 0 for done or accepted, and exitFailure.
const (
	exitNotSent        exitCode = 1
	exitRejected       exitCode = 3
	exitOutcomeUnknown exitCode = 4
)

type performCommand struct {
	Domain string   `arg:"" help:"A domain or URL."`
	Action string   `arg:"" help:"Such as order_food, book_table or cancel_order."`
	Params []string `arg:"" optional:"" name:"name=value" help:"The request's fields. A value is JSON if it can be, and else text."`
	cost
	DryRun bool `help:"Show the request and what would become of it, and send nothing."`
	output
}

func (c *performCommand) Run(s *settings) error {
	// The first signal cancels a prompt, but lets a request that is on its way finish, so that its receipt has the outcome.
	ctx, restoreSignals := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer restoreSignals()
	context.AfterFunc(ctx, restoreSignals)

	service := s.newToolService(tools.ModeUser)
	params, err := parseParams(c.Params, func() []string { return service.ListStringParams(ctx, c.Domain, c.Action) })
	if err != nil {
		return err
	}
	defer s.approvals.Close()
	args := tools.PerformArgs{Domain: c.Domain, Action: c.Action, Params: params, Cost: tools.Cost(c.cost), DryRun: c.DryRun}
	reply, err := service.Perform(ctx, args, s.approvals.NewCommandApprover(os.Stderr))
	if err != nil {
		printError(err)
		return selectExitCode(err)
	}
	err = c.printView(reply, nil)
	if err != nil && !c.DryRun {
		return fmt.Errorf("the request was sent, but its result could not be printed; see nod-mcp receipts: %w", err)
	}
	return err
}

func selectExitCode(err error) exitCode {
	if _, isRefused := errors.AsType[*pipeline.RequestRefusedError](err); isRefused {
		return exitNotSent
	}
	response, isSent := errors.AsType[*pipeline.ResponseError](err)
	switch {
	case !isSent:
		return exitFailure
	case response.Outcome == pipeline.OutcomeUnknown:
		return exitOutcomeUnknown
	default:
		return exitRejected
	}
}
