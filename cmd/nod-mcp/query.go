package main

import (
	"context"

	"github.com/nodmcp/nod-mcp/cmd/nod-mcp/internal/tools"
)

type queryCommand struct {
	Domain string   `arg:"" help:"A domain or URL."`
	Action string   `arg:"" help:"Such as search or view_menu."`
	Params []string `arg:"" optional:"" name:"name=value" help:"The endpoint's parameters. A value is JSON if it can be, and else text."`
	Select string   `placeholder:"JSONPATH" help:"Keep only these parts of the reply."`
	Offset int      `placeholder:"N" help:"Where the last page ended."`
	output
}

func (c *queryCommand) Run(s *settings) error {
	ctx := context.Background()
	service := s.newToolService(tools.ModeUser)
	params, err := parseParams(c.Params, func() []string { return service.ListStringParams(ctx, c.Domain, c.Action) })
	if err != nil {
		return err
	}
	return c.printView(service.Query(ctx, tools.QueryArgs{Domain: c.Domain, Action: c.Action, Params: params, Select: c.Select, Offset: c.Offset}))
}
