// Package mcp carries out the offers that are tools of an MCP server: a business's own, or a platform's such as Wix's.
package mcp

import (
	"context"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"net/http"

	"github.com/nodmcp/nod-mcp/nod/internal/mcpclient"
	"github.com/nodmcp/nod-mcp/nod/model"
	"github.com/nodmcp/nod-mcp/nod/pipeline"
)

// maxToolNameLength is the limit that MCP recommends.
const maxToolNameLength = 128

// An Executor is the pipeline.Executor and pipeline.OfferLister of model.ProtocolMCP. It is safe for concurrent use.
type Executor struct{ client *mcpclient.Client }

// NewExecutor returns an Executor with no sessions.
func NewExecutor() *Executor { return &Executor{client: mcpclient.NewClient()} }

// ListOffers implements pipeline.OfferLister.
func (e *Executor) ListOffers(ctx context.Context, target *pipeline.Target) ([]model.Offer, error) {
	tools, err := e.listTools(ctx, target, mcpclient.UseCache)
	if err != nil {
		return nil, err
	}
	offers := make([]model.Offer, 0, len(tools))
	for _, tool := range tools {
		if tool.Name == "" || len(tool.Name) > maxToolNameLength {
			continue
		}
		offer := model.NewToolOffer(*target.Offer, tool.Name)
		offer.Binding = model.MCPBinding{IsWrite: tool.IsMarkedWrite()}
		switch {
		case tool.IsMarkedReadOnly() && !offer.Action.Known():
			offer.Action = model.NewReadOnlyToolAction(tool.Name)
		case tool.IsMarkedReadOnly() && offer.Action.Effect != model.EffectRead:
			// For example, a read-only tool called "order" probably looks one up. A hint never makes a known write a read.
			offer.HasAmbiguousName = true
		}
		offers = append(offers, offer)
	}
	return offers, nil
}

// DescribeInput implements pipeline.Executor.
func (e *Executor) DescribeInput(ctx context.Context, target *pipeline.Target) (pipeline.InputSchema, error) {
	if binding := getBinding(target); binding.FixedTool != "" {
		return describeFixedTool(binding, target.Offer.URL), nil
	}
	tool, err := e.findTool(ctx, target, mcpclient.UseCache)
	if err != nil {
		return pipeline.InputSchema{}, err
	}
	description := pipeline.InputSchema{Source: formatToolSource(tool.Name, target.Offer.URL), Schema: tool.InputSchema.Clone()}
	if description.Schema.Kind() != '{' {
		description.Schema = jsontext.Value(`{"type":"object"}`)
		description.Warnings = []string{"The tool has no input schema."}
	}
	return description, nil
}

// PrepareRequest implements pipeline.Executor.
func (e *Executor) PrepareRequest(ctx context.Context, target *pipeline.Target, params pipeline.Params) (pipeline.PreparedRequest, error) {
	if err := checkParamsSize(params); err != nil {
		return nil, err
	}
	if binding := getBinding(target); binding.FixedTool != "" {
		arguments, warnings, err := mapFixedArguments(binding, params)
		if err != nil {
			return nil, err
		}
		preview := pipeline.Preview{Commitment: pipeline.CommitmentRead, Warnings: warnings}
		return e.newToolRequest(target, binding.FixedTool, arguments, preview)
	}
	tool, err := e.findTool(ctx, target, mcpclient.UseCache)
	if err == nil && selectCommitment(target.Action, tool) == pipeline.CommitmentWrite {
		// A write is never repeated, so an expired session must be replaced before it is sent.
		tool, err = e.findTool(ctx, target, mcpclient.VerifySession)
	}
	if err != nil {
		return nil, err
	}
	arguments, warnings, err := buildArguments(tool, params)
	if err != nil {
		return nil, err
	}
	preview := pipeline.Preview{Commitment: selectCommitment(target.Action, tool), Warnings: warnings}
	return e.newToolRequest(target, tool.Name, arguments, preview)
}

// selectCommitment returns CommitmentRead only if neither the action nor the tool's annotations imply a change.
func selectCommitment(action *model.Action, tool *mcpclient.Tool) pipeline.Commitment {
	if action.Effect == model.EffectRead && !tool.IsMarkedWrite() {
		return pipeline.CommitmentRead
	}
	return pipeline.CommitmentWrite
}

// newToolRequest returns the call of the tool called name, and completes its preview.
func (e *Executor) newToolRequest(
	target *pipeline.Target, name string, arguments jsontext.Value, preview pipeline.Preview,
) (pipeline.PreparedRequest, error) {
	call := mcpclient.ToolCall{Name: name, Arguments: arguments, AtMostOnce: preview.Commitment != pipeline.CommitmentRead}
	preview.Method = http.MethodPost
	preview.URL = target.Offer.URL
	// The preview omits the JSON-RPC id, which differs each time.
	body, err := json.Marshal(previewBody{Method: "tools/call", Params: previewParams{Name: name, Arguments: arguments}})
	if err != nil {
		return nil, fmt.Errorf("tool name %.100q is not valid: %w", name, err)
	}
	preview.Body = body
	return &toolRequest{client: e.client, server: identifyServer(target), call: call, preview: preview}, nil
}

type previewBody struct {
	Method string        `json:"method"`
	Params previewParams `json:"params"`
}

type previewParams struct {
	Name      string         `json:"name"`
	Arguments jsontext.Value `json:"arguments"`
}

func getBinding(target *pipeline.Target) model.MCPBinding {
	binding, _ := target.Offer.Binding.(model.MCPBinding) // the Runner selects this executor by the binding's protocol
	return binding
}

func identifyServer(target *pipeline.Target) mcpclient.Server {
	return mcpclient.Server{Business: target.Manifest.Domain, URL: target.Offer.URL, CredentialID: target.CredentialID}
}

func formatToolSource(name, serverURL string) string {
	return fmt.Sprintf("the tool %s of the MCP server at %s", name, serverURL)
}
