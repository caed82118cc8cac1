package main

import (
	"context"
	"strings"

	"github.com/nodmcp/nod-mcp/cmd/nod-mcp/internal/tools"
)

type docsCommand struct {
	Domain    string   `arg:"" help:"A domain or URL."`
	Words     []string `arg:"" optional:"" help:"Words to search the operations for."`
	Operation string   `placeholder:"ID" help:"Show this in full: an action's name, an operationId, or 'METHOD /path'."`
	output
}

func (c *docsCommand) Run(s *settings) error {
	args := tools.DocsArgs{Domain: c.Domain, Query: strings.Join(c.Words, " "), Operation: c.Operation}
	return c.printView(s.newToolService(tools.ModeUser).Docs(context.Background(), args))
}
