package tools

import (
	"context"
	"encoding/json/jsontext"
	"sync"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"github.com/nodmcp/nod-mcp/nod/report"
)

// A tool is an MCP tool and its handler. Its schemas are generated for the first tools/list, not at start-up.
type tool struct {
	mcp.Tool
	handler         server.ToolHandlerFunc
	getInputSchema  func() jsontext.Value
	getOutputSchema func() jsontext.Value
}

// defineTool describes a read-only tool whose arguments decode into Args and whose structured result is a View.
// A tool that writes, or that asks the client for input, must set Annotations.ReadOnlyHint to false.
func defineTool[Args, View any](handler server.ToolHandlerFunc, name, title, description string) tool {
	definition := mcp.NewToolWithRawSchema(name, description, jsontext.Value(`{"type":"object"}`))
	definition.Title = title
	definition.Annotations = mcp.ToolAnnotation{
		ReadOnlyHint:    new(true),
		DestructiveHint: new(false),
		IdempotentHint:  new(true),
		OpenWorldHint:   new(true),
	}
	return tool{
		Tool:            definition,
		handler:         handler,
		getInputSchema:  sync.OnceValue(generateInputSchema[Args]),
		getOutputSchema: sync.OnceValue(generateOutputSchema[View]),
	}
}

// newHandler adapts a method that takes typed arguments and returns a view.
func newHandler[Args any, View report.View](run func(context.Context, Args) (View, error)) server.ToolHandlerFunc {
	return func(ctx context.Context, request mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		args, err := decodeArguments[Args](request)
		if err != nil {
			return newErrorResult(err), nil
		}
		return newToolResult(run(ctx, args)), nil
	}
}

func newToolResult(view report.View, err error) *mcp.CallToolResult {
	if err != nil {
		return newErrorResult(err)
	}
	rendered := report.Render(view)
	return &mcp.CallToolResult{
		Content:              []mcp.Content{mcp.NewTextContent(rendered.Text)},
		RawStructuredContent: rendered.JSON,
	}
}

// newErrorResult has no structured content: a strict client would validate it against the output schema, and hide the error.
func newErrorResult(err error) *mcp.CallToolResult {
	return mcp.NewToolResultError(report.FormatError(err))
}
