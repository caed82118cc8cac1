package tools

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/nodmcp/nod-mcp/nod/model"
	"github.com/nodmcp/nod-mcp/nod/pipeline"
	"github.com/nodmcp/nod-mcp/nod/report"
)

const (
	defaultReceiptCount = 20
	maxReceiptCount     = 500 // more than fit in a result
)

// ReceiptsArgs are the arguments of list_receipts.
type ReceiptsArgs struct {
	Domain string `json:"domain,omitempty" jsonschema:"Only this business"`
	Limit  int    `json:"limit,omitempty" jsonschema:"Default 20"`
}

func (t *ToolService) newReceiptsTool() tool {
	definition := defineTool[ReceiptsArgs, report.Receipts](newHandler(t.listRecentReceipts), "list_receipts", "List receipts",
		"List past orders, bookings and cancellations, newest first, with the IDs needed to track, change or cancel them.")
	definition.Annotations.OpenWorldHint = new(false)
	return definition
}

func (t *ToolService) listRecentReceipts(_ context.Context, args ReceiptsArgs) (*report.Receipts, error) {
	args.Limit = min(cmp.Or(args.Limit, defaultReceiptCount), maxReceiptCount)
	receipts, err := t.ListReceipts(args)
	if err != nil {
		return nil, err
	}
	return receipts.FitResult(), nil
}

// ListReceipts returns the newest receipts, or all of them if args.Limit is 0.
// A file that is damaged in part gives its readable receipts, and a warning.
func (t *ToolService) ListReceipts(args ReceiptsArgs) (*report.Receipts, error) {
	if t.receipts == nil {
		return nil, errors.New("there is no configuration directory for the receipts file; set NOD_RECEIPTS_FILE")
	}
	var filter pipeline.ReceiptFilter
	switch {
	case args.Limit < 0:
		return nil, fmt.Errorf("limit is %d; give a number of 1 or more", args.Limit)
	case args.Limit > 0:
		filter.Limit = args.Limit + 1 // the extra one shows that there are more
	}
	if args.Domain != "" {
		domain, err := model.ParseDomain(args.Domain)
		if err != nil {
			return nil, err
		}
		filter.Domain = domain
	}
	receipts, err := t.receipts.ListReceipts(filter)
	if err != nil && len(receipts) == 0 {
		return nil, err
	}
	return report.NewReceipts(receipts, args.Limit, err), nil
}
