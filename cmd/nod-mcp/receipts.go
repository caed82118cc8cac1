package main

import (
	"errors"
	"fmt"
	"path/filepath"

	"github.com/nodmcp/nod-mcp/cmd/nod-mcp/internal/tools"
	"github.com/nodmcp/nod-mcp/nod/demo"
	"github.com/nodmcp/nod-mcp/nod/receipt"
	"github.com/nodmcp/nod-mcp/nod/report"
)

type receiptsCommand struct {
	Domain string `arg:"" optional:"" help:"List only this business's receipts."`
	Limit  int    `placeholder:"N" help:"List only the newest N."`
	Clear  bool   `help:"Delete all receipts, and the orders of the built-in demo."`
	output
}

func (c *receiptsCommand) Run(s *settings) error {
	if c.Clear {
		return c.clearReceipts(s)
	}
	receipts, err := s.newToolService(tools.ModeUser).ListReceipts(tools.ReceiptsArgs{Domain: c.Domain, Limit: c.Limit})
	if err != nil {
		return err
	}
	return c.printResult(receipts.RenderUnbounded())
}

func (c *receiptsCommand) clearReceipts(s *settings) error {
	// Ignoring a filter would delete more than the user asked for.
	if c.Domain != "" || c.Limit != 0 {
		return errors.New("--clear deletes the receipts of every business, so it takes no domain and no --limit")
	}
	store, err := s.newReceiptStore()
	if err != nil {
		return err
	}
	if err := store.ClearReceipts(); err != nil {
		return err
	}
	if err := demo.ClearState(getDemoStateDirectory(store)); err != nil {
		return err
	}
	result := report.NewReceipts(nil, 0, nil).RenderUnbounded()
	result.Text = fmt.Sprintf("Deleted the receipts in %s.", store.Path)
	return c.printResult(result)
}

// getDemoStateDirectory returns where the built-in demo saves its orders: beside the receipts that name them.
func getDemoStateDirectory(store *receipt.Store) string {
	return filepath.Join(filepath.Dir(store.Path), "nod-demo-state")
}
