package main

import (
	"context"

	"github.com/nodmcp/nod-mcp/cmd/nod-mcp/internal/tools"
)

type lookupCommand struct {
	Domain string `arg:"" help:"A domain or URL."`
	Select string `placeholder:"JSONPATH" help:"Print these parts of the manifest instead."`
	output
}

func (c *lookupCommand) Run(s *settings) error {
	args := tools.LookupArgs{Domain: c.Domain, Select: c.Select}
	return c.printView(s.newToolService(tools.ModeUser).Lookup(context.Background(), args))
}
