package tools

import (
	"context"

	"github.com/nodmcp/nod-mcp/nod/report"
)

// LookupArgs are the arguments of lookup_nod.
type LookupArgs struct {
	Domain  string `json:"domain" jsonschema:"The business's domain or URL, such as example.com"`
	Refresh bool   `json:"refresh,omitempty" jsonschema:"Skip the cache"`
	Select  string `json:"select,omitempty" jsonschema:"JSONPath into the manifest as published, for what the summary leaves out, such as $..dress_code"`
}

func (t *ToolService) newLookupTool() tool {
	return defineTool[LookupArgs, report.Summary](newHandler(t.Lookup), "lookup_nod", "Look up a business",
		"Summarise a business: what agents can do there, its endpoints, policies, hours, whether it is open now, and contacts. "+
			"Use for an overview. To learn whether one action is allowed, use check_capability instead.")
}

// Lookup summarises a business, or selects from its manifest.
func (t *ToolService) Lookup(ctx context.Context, args LookupArgs) (*report.Summary, error) {
	selector, err := report.ParseSelector(args.Select)
	if err != nil {
		return nil, err
	}
	m, err := t.runner.GetManifest(ctx, args.Domain, "", args.Refresh)
	if err != nil {
		return nil, err
	}
	if selector != nil {
		return report.NewSelection(ctx, m, selector, t.client.Now())
	}
	return report.NewSummary(m, t.client.Now()), nil
}
