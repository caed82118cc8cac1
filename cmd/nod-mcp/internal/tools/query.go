package tools

import (
	"context"
	"errors"

	"github.com/nodmcp/nod-mcp/nod/memorybudget"
	"github.com/nodmcp/nod-mcp/nod/pipeline"
	"github.com/nodmcp/nod-mcp/nod/report"
)

// QueryArgs are the arguments of query_business.
type QueryArgs struct {
	Domain string          `json:"domain" jsonschema:"The business's domain or URL"`
	Action string          `json:"action" jsonschema:"Such as search, view_menu, view_catalog, get_pricing, check_inventory, get_hours, check_availability, check_status"`
	Params pipeline.Params `json:"params,omitempty" jsonschema:"The endpoint's parameters and {placeholders}, by name"`
	Select string          `json:"select,omitempty" jsonschema:"JSONPath that keeps only part of a JSON reply, such as $.items[?@.price < 15].name"`
	Offset int             `json:"offset,omitempty" jsonschema:"next_offset from the last page"`
}

func (t *ToolService) newQueryTool() tool {
	return defineTool[QueryArgs, report.Reply](newHandler(t.Query), "query_business", "Query a business",
		"Read live data from a business: search, menu or catalog, prices, stock, hours, free slots, order status. Changes nothing. "+
			"A reply too large to return gives its shape; ask again with select.")
}

// Query calls an endpoint that only reads.
func (t *ToolService) Query(ctx context.Context, args QueryArgs) (*report.Reply, error) {
	selector, err := report.ParseSelector(args.Select)
	if err != nil {
		return nil, err
	}
	if args.Offset < 0 {
		return nil, errors.New("offset is negative; give next_offset from the last page")
	}
	// The response stays in memory until select has run, so the scope is wider than the query's own.
	ctx, release := memorybudget.WithScope(ctx)
	defer release()
	result, err := t.runner.Query(ctx, pipeline.Call{Domain: args.Domain, Action: args.Action, Params: args.Params})
	if err != nil {
		return nil, err
	}
	return report.NewQueryReply(ctx, result, selector, args.Offset, t.client.Now())
}
