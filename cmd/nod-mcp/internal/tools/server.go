package tools

import (
	"context"
	"runtime/debug"
	"slices"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"github.com/nodmcp/nod-mcp/nod"
)

// ServerName is the name that the MCP server gives to clients.
const ServerName = "nod-mcp"

// newServer serves tools, the manifest resource and the prompt. It enables none of mcp-go's schema validation:
// decodeArguments checks arguments, and a result has the type that its schema is generated from.
func (t *ToolService) newServer(tools []tool) *server.MCPServer {
	hooks := &server.Hooks{}
	hooks.AddAfterListTools(func(_ context.Context, _ any, _ *mcp.ListToolsRequest, list *mcp.ListToolsResult) {
		addSchemas(list, tools)
	})
	mcpServer := server.NewMCPServer(ServerName, nod.Version,
		server.WithInstructions(instructions),
		server.WithHooks(hooks),
		server.WithToolCapabilities(false),
		server.WithResourceCapabilities(false, false),
		server.WithPromptCapabilities(false),
		server.WithCompletions(),
		server.WithResourceCompletionProvider(domainCompleter{}),
		server.WithPromptCompletionProvider(domainCompleter{}))
	for _, definition := range tools {
		// Not middleware, because the transports call a read-only tool's handler directly.
		mcpServer.AddTool(definition.Tool, t.recoverPanics(definition.handler))
	}
	mcpServer.AddResourceTemplate(newManifestTemplate(), t.readManifest)
	mcpServer.AddPrompt(newManifestPrompt(), getManifestPrompt)
	return mcpServer
}

func addSchemas(list *mcp.ListToolsResult, tools []tool) {
	list.Tools = slices.Clone(list.Tools)
	for index := range list.Tools {
		listed := &list.Tools[index]
		definition := tools[slices.IndexFunc(tools, func(candidate tool) bool { return candidate.Name == listed.Name })]
		listed.RawInputSchema = definition.getInputSchema()
		listed.RawOutputSchema = definition.getOutputSchema()
	}
}

// recoverPanics logs a panic and keeps its text, which could hold a secret, from the client.
func (t *ToolService) recoverPanics(next server.ToolHandlerFunc) server.ToolHandlerFunc {
	return func(ctx context.Context, request mcp.CallToolRequest) (result *mcp.CallToolResult, err error) {
		defer func() {
			if panicValue := recover(); panicValue != nil {
				t.log.Error("panic", "tool", request.Params.Name, "value", panicValue, "stack", string(debug.Stack()))
				result = mcp.NewToolResultError("unknown: nod-mcp had an internal error, which is in its log. Do not repeat an action.")
			}
		}()
		return next(ctx, request)
	}
}
