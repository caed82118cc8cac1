package tools

import (
	"context"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/nodmcp/nod-mcp/nod/compare"
	"github.com/nodmcp/nod-mcp/nod/model"
	"github.com/nodmcp/nod-mcp/nod/pipeline"
	"github.com/nodmcp/nod-mcp/nod/report"
)

// CompareArgs are the arguments of compare_businesses.
type CompareArgs struct {
	Domains []string `json:"domains" jsonschema:"1 to 50 domains"`
	Action  string   `json:"action" jsonschema:"As in check_capability"`
	Cost
	At     string          `json:"at,omitempty" jsonschema:"As in check_capability"`
	Params pipeline.Params `json:"params,omitempty" jsonschema:"Runs the read at each business. For search: query, min_price, max_price, currency"`
}

func (t *ToolService) newCompareTool() tool {
	return defineTool[CompareArgs, report.Comparison](t.handleCompare, "compare_businesses", "Compare businesses",
		"Get the verdict on one action at up to 50 businesses at once, and whether each is open. "+
			"With params, search them all and compare products and prices.")
}

func (t *ToolService) handleCompare(ctx context.Context, request mcp.CallToolRequest) (*mcp.CallToolResult, error) {
	return newHandler(func(ctx context.Context, args CompareArgs) (*report.Comparison, error) {
		return t.Compare(ctx, args, newProgressReporter(ctx, request))
	})(ctx, request)
}

// Compare puts one question to many businesses. reportProgress may be nil.
func (t *ToolService) Compare(ctx context.Context, args CompareArgs, reportProgress func(doneCount, totalCount int)) (*report.Comparison, error) {
	request := compare.Request{
		Domains: args.Domains, Params: args.Params, ReportProgress: reportProgress,
		Question: model.Question{Action: args.Action, Amount: args.Amount, Currency: args.Currency, At: args.At},
	}
	rows, err := compare.Run(ctx, t.runner, request, func(finding *compare.Finding) report.Row {
		return report.NewRow(finding, len(args.Domains), t.client.Now())
	})
	if err != nil {
		return nil, err
	}
	return report.NewComparison(args.Action, rows), nil
}
