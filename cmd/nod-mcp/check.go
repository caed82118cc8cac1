package main

import (
	"context"

	"github.com/nodmcp/nod-mcp/cmd/nod-mcp/internal/tools"
	"github.com/nodmcp/nod-mcp/nod/model"
)

type checkCommand struct {
	Domain string `arg:"" help:"A domain or URL."`
	Action string `arg:"" help:"Such as order_food, book_table or search."`
	At     string `placeholder:"TIME" help:"Also say whether it is open then: ISO 8601, local to the business unless it has an offset."`
	cost
	output
}

// Run prints the verdict, and exits with a code that a script can test.
func (c *checkCommand) Run(s *settings) error {
	args := tools.CheckArgs{Domain: c.Domain, Action: c.Action, Cost: tools.Cost(c.cost), At: c.At}
	verdict, err := s.newToolService(tools.ModeUser).Check(context.Background(), args)
	if err := c.printView(verdict, err); err != nil {
		return err
	}
	return map[model.Answer]exitCode{model.Yes: 0, model.No: 1, model.Confirm: 3, model.Unknown: 4}[verdict.Verdict]
}
