package main

import (
	"context"
	"fmt"
	"time"

	"github.com/nodmcp/nod-mcp/nod/generate"
)

type migrateCommand struct {
	File string `arg:"" help:"A v0.1 manifest, or - for stdin. It is left as it is."`
	classificationFlags
}

func (c *migrateCommand) Run(*settings) error {
	file, err := readManifestFile(context.Background(), c.File)
	if err != nil {
		return err
	}
	draft, err := generate.Migrate(file, generate.Facts{NAICS: c.NAICS, Category: c.Category}, time.Now())
	if err != nil {
		return fmt.Errorf("%s: %w", c.File, err)
	}
	return printDraft(draft)
}
