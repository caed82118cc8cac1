package transport

import (
	"context"
	"log/slog"
	"runtime/debug"
	"slices"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"github.com/nodmcp/nod-mcp/nod/memorybudget"
)

// supportedRevisions leaves out 2025-03-26, the one revision that requires JSON-RPC batches.
var supportedRevisions = slices.DeleteFunc(slices.Clone(mcp.ValidProtocolVersions), func(revision string) bool {
	return revision == mcp.ProtocolVersion20250326
})

// A Service is the MCP server that a transport serves.
type Service struct {
	// Server must have been created with server.WithHooks. A tool with readOnlyHint is called without its
	// hooks and middleware, and must not ask for input.
	Server *server.MCPServer
	// Identity is the name and version that Server was created with.
	Identity mcp.Implementation
	Log      *slog.Logger
}

// restrictRevisions answers a client of 2025-03-26 with the revision before it, since the client may know no later one.
func (s Service) restrictRevisions() {
	s.Server.GetHooks().AddBeforeInitialize(func(_ context.Context, _ any, request *mcp.InitializeRequest) {
		if mcp.NegotiateLegacyVersion(request.Params.ProtocolVersion) == mcp.ProtocolVersion20250326 {
			request.Params.ProtocolVersion = mcp.ProtocolVersion20241105
		}
	})
}

// A directCall is a tools/call that bypasses mcp-go's dispatcher.
type directCall struct {
	*message
	handler  server.ToolHandlerFunc
	protocol *server.RequestProtocolInfo
}

// findDirectCall returns nil unless m calls a read-only tool and passes every check that mcp-go would make.
// Any other message goes to mcp-go, which therefore writes all the protocol errors.
func (s Service) findDirectCall(m *message) *directCall {
	if m.toolCall == nil {
		return nil
	}
	tool := s.Server.GetTool(m.toolCall.Name)
	if tool == nil {
		return nil
	}
	if isReadOnly := tool.Tool.Annotations.ReadOnlyHint; isReadOnly == nil || !*isReadOnly {
		return nil
	}
	protocol := &server.RequestProtocolInfo{ProtocolVersion: m.toolCall.Meta.ProtocolVersion()}
	if protocol.ProtocolVersion != "" {
		// From 2026-07-28 there is no handshake, and each request must carry the client's capabilities.
		protocol.Modern = true
		protocol.ClientCapabilities = m.toolCall.Meta.ClientCapabilities()
		if protocol.ProtocolVersion != mcp.ProtocolVersion20260728 || protocol.ClientCapabilities == nil {
			return nil
		}
	}
	return &directCall{message: m, handler: tool.Handler, protocol: protocol}
}

func (s Service) callTool(ctx context.Context, call *directCall) mcp.JSONRPCMessage {
	request := mcp.CallToolRequest{
		Method: string(mcp.MethodToolsCall),
		Params: mcp.CallToolParams{
			Name:         call.toolCall.Name,
			Meta:         call.toolCall.Meta,
			RawArguments: call.toolCall.Arguments,
		},
	}
	result, err := call.handler(server.WithRequestProtocolInfo(ctx, call.protocol), request)
	if err != nil {
		return newErrorResponse(call.id, mcp.INTERNAL_ERROR, err.Error())
	}
	if call.protocol.Modern {
		result.SetResultType(mcp.ResultTypeComplete)
		result.EnsureResultMeta().SetServerInfo(s.Identity)
	}
	return &toolResponse{JSONRPC: mcp.JSONRPC_VERSION, ID: call.id, Result: result}
}

// handleMessage returns the response to m, or nil if m needs none.
func (s Service) handleMessage(ctx context.Context, m *message) (response mcp.JSONRPCMessage) {
	defer func() {
		if panicValue := recover(); panicValue != nil {
			s.Log.Error("panic", "method", m.method, "value", panicValue, "stack", string(debug.Stack()))
			response = newErrorResponse(m.id, mcp.INTERNAL_ERROR, "internal error")
		}
	}()
	if m.refusal != nil {
		return m.refusal
	}
	if call := s.findDirectCall(m); call != nil {
		return s.callTool(ctx, call)
	}
	return s.Server.HandleMessage(server.WithSupportedProtocolVersions(ctx, supportedRevisions), m.raw)
}

// withResponseScope keeps what a resource's handler retains of the memory budget until release is called, after
// the response has been written. No other response can be large.
func withResponseScope(ctx context.Context, m *message) (scoped context.Context, release func()) {
	if m.method != mcp.MethodResourcesRead {
		return ctx, func() {}
	}
	return memorybudget.WithScope(ctx)
}
