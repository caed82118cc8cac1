package tools

import (
	"context"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"
)

// newProgressReporter returns a function that sends notifications/progress, or nil if the client sent no progress token.
// It writes to the session, because a directly dispatched call has no server in its context.
func newProgressReporter(ctx context.Context, request mcp.CallToolRequest) func(done, total int) {
	meta := request.Params.Meta
	session := server.ClientSessionFromContext(ctx)
	if meta == nil || meta.ProgressToken == nil || session == nil {
		return nil
	}
	return func(done, total int) {
		notification := mcp.JSONRPCNotification{
			JSONRPC: mcp.JSONRPC_VERSION,
			Method:  string(mcp.MethodNotificationProgress),
			Params: mcp.NotificationParams{
				AdditionalFields: map[string]any{"progressToken": meta.ProgressToken, "progress": done, "total": total},
			},
		}
		select {
		case session.NotificationChannel() <- notification:
		default: // the client is not reading, and progress must not block the call
		}
	}
}
