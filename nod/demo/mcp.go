package demo

import (
	"context"
	"encoding/json/v2"
	"maps"
	"net/http"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"github.com/nodmcp/nod-mcp/nod"
)

// newMCPServer returns the business's own MCP server, with the tools that its manifest lists.
func (b *business) newMCPServer() http.Handler {
	mcpServer := server.NewMCPServer(b.manifest.Business.Name, nod.Version, server.WithToolCapabilities(false))
	for _, o := range b.operations {
		if o.toolName == "" {
			continue
		}
		tool := mcp.NewToolWithRawSchema(o.toolName, o.summary, must(json.Marshal(o.getInputSchema().Schema())))
		tool.Annotations.ReadOnlyHint = new(!o.isWrite())
		mcpServer.AddTool(tool, func(ctx context.Context, request mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			input := map[string]any{} // absent arguments are an empty object, not null
			maps.Copy(input, request.GetArguments())
			output, err := b.runOperation(ctx, o, invocation{header: request.Header, input: input})
			if err != nil {
				return mcp.NewToolResultError(err.Error()), nil
			}
			return mcp.NewToolResultText(string(output)), nil
		})
	}
	return server.NewStreamableHTTPServer(mcpServer, server.WithStateLess(true), server.WithMaxRequestBodyBytes(maxBodyBytes))
}
