package tools

import (
	"context"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/nodmcp/nod-mcp/cmd/nod-mcp/internal/approval"
	"github.com/nodmcp/nod-mcp/nod/pipeline"
	"github.com/nodmcp/nod-mcp/nod/report"
)

// PerformArgs are the arguments of perform_action. None of them can approve a request.
type PerformArgs struct {
	Domain string          `json:"domain" jsonschema:"The business's domain or URL"`
	Action string          `json:"action" jsonschema:"Such as place_order, book_table, add_to_cart, checkout, modify_order, cancel_booking"`
	Params pipeline.Params `json:"params,omitempty" jsonschema:"The request's fields; check_capability and read_api_docs say which"`
	Cost
	DryRun bool `json:"dry_run,omitempty" jsonschema:"Show the request, and send nothing"`
}

func (args PerformArgs) toCall() pipeline.Call {
	return pipeline.Call{Domain: args.Domain, Question: args.newQuestion(args.Action), Params: args.Params}
}

func (t *ToolService) newPerformTool() tool {
	definition := defineTool[PerformArgs, report.Reply](t.handlePerform, "perform_action", "Order, book or cancel",
		"Order, book, change, cancel or fill a cart at a business. Checks its policy, asks the person to approve, and sends at most once. "+
			"If the outcome is unknown, never repeat the call.")
	definition.Annotations.ReadOnlyHint = new(false)
	definition.Annotations.DestructiveHint = new(true)
	definition.Annotations.IdempotentHint = new(false)
	return definition
}

// handlePerform runs twice for a client of revision 2026-07-28: once to return the form, and again with its answer.
func (t *ToolService) handlePerform(ctx context.Context, request mcp.CallToolRequest) (*mcp.CallToolResult, error) {
	args, err := decodeArguments[PerformArgs](request)
	if err != nil {
		return newErrorResult(err), nil
	}
	approver, err := t.approvals.NewClientApprover(ctx, request)
	if err != nil {
		return newErrorResult(t.runner.RefuseCall(ctx, args.toCall(), err)), nil
	}
	reply, err := t.Perform(ctx, args, approver)
	if inputRequired, ok := errors.AsType[*approval.InputRequiredError](err); ok {
		return inputRequired.Result, nil
	}
	return newToolResult(reply, err), nil
}

// Perform carries out an action, or for a dry run says what would become of it with this approver.
func (t *ToolService) Perform(ctx context.Context, args PerformArgs, approver approval.Approver) (*report.Reply, error) {
	call := args.toCall()
	if args.DryRun {
		plan, err := t.runner.PrepareCall(ctx, call)
		if err != nil {
			return nil, err
		}
		return report.NewDryRun(plan, t.approvals.DescribeApproval(approver, plan), t.client.Now()), nil
	}
	result, err := t.runner.Perform(ctx, call, approver)
	if err != nil {
		return nil, err
	}
	return report.NewActionReply(result, t.client.Now()), nil
}

// ListStringParams returns the params that an action declares as strings. Perform reports why an action has no description.
func (t *ToolService) ListStringParams(ctx context.Context, domain, action string) []string {
	input, _, err := t.runner.DescribeInput(ctx, domain, action, false)
	if err != nil {
		return nil
	}
	var description struct {
		objectSchema
		Operation struct {
			RequestBody struct {
				Content map[string]struct {
					Schema objectSchema `json:"schema"`
				} `json:"content"`
			} `json:"requestBody"`
		} `json:"openapi_operation"`
	}
	_ = json.Unmarshal(input.Schema, &description) // a schema of another shape declares nothing
	names := description.listStringProperties()
	for _, mediaType := range description.Operation.RequestBody.Content {
		names = append(names, mediaType.Schema.listStringProperties()...)
	}
	return names
}

type objectSchema struct {
	Properties map[string]struct {
		Type jsontext.Value `json:"type"` // a name, or a list of names
	} `json:"properties"`
}

func (s objectSchema) listStringProperties() []string {
	var names []string
	for name, property := range s.Properties {
		if string(property.Type) == `"string"` {
			names = append(names, name)
		}
	}
	return names
}
