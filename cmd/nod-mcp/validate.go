package main

import (
	"context"
	"fmt"
	"os"

	"github.com/nodmcp/nod-mcp/cmd/nod-mcp/internal/tools"
	"github.com/nodmcp/nod-mcp/nod/report"
)

const (
	// maxConcurrentValidations is sized for domains, which wait on the network. The memory budget paces large files.
	maxConcurrentValidations = 32

	exitInvalid exitCode = 1
)

type validateCommand struct {
	Inputs []string `arg:"" name:"input" help:"A file, a directory (its *.json files), a domain, or - for stdin."`
	Strict bool     `help:"Exit 1 on a warning too."`
	output
}

func (c *validateCommand) Run(s *settings) error {
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	inputs := expandInputs(c.Inputs)
	isBatch := len(inputs) > 1 || inputs[0].name != c.Inputs[0]
	usesColor := isTerminal(os.Stdout) && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"

	var tally report.ValidationTally
	for pending := range startValidations(ctx, s.newToolService(tools.ModeUser), inputs) {
		validation := <-pending
		tally.Add(validation)
		if validation.Error != "" {
			fmt.Fprintln(os.Stderr, "nod-mcp:", validation.Error)
		}
		isWorthPrinting := len(validation.Findings) > 0 || (!isBatch && validation.Error == "")
		if !c.JSON && !isWorthPrinting {
			continue
		}
		result := validation.RenderAll(usesColor)
		if isBatch {
			result.Text += "\n"
		}
		if err := c.printResult(result); err != nil {
			return err
		}
	}
	if isBatch && !c.JSON {
		if _, err := fmt.Println(&tally); err != nil {
			return err
		}
	}

	switch {
	case tally.UnreadableCount > 0:
		return exitCode(exitFailure)
	case tally.InvalidCount > 0 || (c.Strict && tally.WarningCount > 0):
		return exitInvalid
	}
	return nil
}

// startValidations runs the inputs concurrently. It yields a channel for each result, in the order of inputs.
func startValidations(ctx context.Context, service *tools.ToolService, inputs []validationInput) <-chan chan *report.Validation {
	// The buffer bounds both the validations in progress and the results that wait to be printed.
	queue := make(chan chan *report.Validation, maxConcurrentValidations-1)
	go func() {
		defer close(queue)
		for _, input := range inputs {
			pending := make(chan *report.Validation, 1)
			select {
			case queue <- pending:
			case <-ctx.Done():
				return
			}
			go func() {
				validation, err := input.validate(ctx, service)
				if err != nil {
					validation = &report.Validation{Input: input.name, Error: report.FormatError(err)}
				}
				pending <- validation
			}()
		}
	}()
	return queue
}
