package tools

import (
	"context"
	"fmt"
	"strings"

	"github.com/nodmcp/nod-mcp/nod/model"
	"github.com/nodmcp/nod-mcp/nod/openapi"
	"github.com/nodmcp/nod-mcp/nod/pipeline"
	"github.com/nodmcp/nod-mcp/nod/report"
)

const maxDocsQueryBytes = 200

// DocsArgs are the arguments of read_api_docs.
type DocsArgs struct {
	Domain    string `json:"domain" jsonschema:"The business's domain or URL"`
	Query     string `json:"query,omitempty" jsonschema:"Words to search the operations for"`
	Operation string `json:"operation,omitempty" jsonschema:"An action's name, an operationId or METHOD /path, to see in full"`
	Refresh   bool   `json:"refresh,omitempty" jsonschema:"Skip the cache"`
}

func (t *ToolService) newDocsTool() tool {
	return defineTool[DocsArgs, report.APIDocs](newHandler(t.Docs), "read_api_docs", "Read API documents",
		"Show the params that an action takes, or list, search or show a business's OpenAPI operations.")
}

// Docs describes an action's params, or lists, searches or details a business's OpenAPI operations.
func (t *ToolService) Docs(ctx context.Context, args DocsArgs) (*report.APIDocs, error) {
	if len(args.Query) > maxDocsQueryBytes {
		return nil, fmt.Errorf("query is longer than %d bytes; give a few words", maxDocsQueryBytes)
	}
	name := strings.TrimSpace(args.Operation)
	manifest, err := t.client.GetManifest(ctx, args.Domain, args.Refresh)
	if err != nil {
		return nil, err
	}
	if manifest.OpenAPI == "" {
		if name == "" {
			return nil, explainMissingDocument(manifest)
		}
		return t.describeAction(ctx, args.Domain, name)
	}
	// An action's own name wins over an operationId, which wins over an alias: createOrder is an alias of place_order.
	verdict, _ := manifest.Check(model.Question{Action: name}) // the zero Verdict for an empty or overlong name
	isAction := verdict.Answer.Supported()
	isActionName := isAction && (name == verdict.Action.Name || name == verdict.Offer.Name)
	if isActionName && !args.Refresh {
		return t.describeAction(ctx, args.Domain, name)
	}
	getDocument := func(ctx context.Context, target *pipeline.Target) (*openapi.Document, error) {
		return t.client.GetOpenAPIDocument(ctx, target.HTTP, target.Manifest, args.Refresh)
	}
	document, err := t.runner.Read(ctx, args.Domain, "get_docs", false, getDocument)
	isOperation := err == nil && name != "" && document.FindByName(name) != nil
	mayBeUnlistedTool := name != "" && len(manifest.UnlistedServers) > 0
	isForbiddenAction := verdict.Forbidden && err == nil // its refusal gives the reason
	switch {
	case isActionName, !isOperation && (isAction || mayBeUnlistedTool || isForbiddenAction):
		return t.describeAction(ctx, args.Domain, name)
	case err != nil:
		return nil, fmt.Errorf("%w (with an action's name as operation, read_api_docs gives the params that the manifest declares)", err)
	case name != "":
		return report.NewOperationDetail(manifest, document, name, t.client.Now())
	}
	return report.NewOperationList(manifest, document, args.Query, t.client.Now()), nil
}

func (t *ToolService) describeAction(ctx context.Context, domain, action string) (*report.APIDocs, error) {
	input, plan, err := t.runner.DescribeInput(ctx, domain, action, false)
	if err != nil {
		return nil, err
	}
	return report.NewActionInput(plan, input, t.client.Now())
}

func explainMissingDocument(manifest *model.Manifest) error {
	hint := ""
	if verdict, _ := manifest.Check(model.Question{Action: "get_docs"}); verdict.CallWith != "" { // the question is valid
		hint = fmt.Sprintf(". Its other documentation is at %s; %s with get_docs reads it", verdict.Offer.URL, verdict.CallWith)
	}
	return fmt.Errorf("%s links to no OpenAPI document (discovery.openapi). Give an action's name as operation for its params%s",
		manifest.Domain, hint)
}
