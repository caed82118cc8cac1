package mcp

import (
	"cmp"
	"context"
	"encoding/json/jsontext"
	"net/http"
	"strings"

	"github.com/nodmcp/nod-mcp/nod/internal/mcpclient"
	"github.com/nodmcp/nod-mcp/nod/pipeline"
)

// A toolRequest is one tools/call request that is ready to send.
type toolRequest struct {
	client  *mcpclient.Client
	server  mcpclient.Server
	call    mcpclient.ToolCall
	preview pipeline.Preview
}

func (r *toolRequest) Preview() pipeline.Preview { return r.preview }

func (r *toolRequest) SendRequest(ctx context.Context, client *http.Client) (*pipeline.Response, error) {
	reply, err := r.client.CallTool(ctx, client, r.server, r.call)
	if err != nil {
		return nil, err
	}
	response := reply.HTTP
	switch {
	case reply.Result != nil:
		setToolResult(response, reply.Result)
	case reply.Error != nil && reply.Error.IsServerError() && response.Status/100 == 2:
		// Like an HTTP 5xx, it does not prove that the tool did nothing. A BodyError makes the outcome unknown.
		response.Body = nil
		response.BodyError = reply.Error
	case reply.Error != nil:
		response.Failure = reply.Error.Error()
	}
	return response, nil
}

// setToolResult replaces the JSON-RPC envelope in response with the tool's own output.
func setToolResult(response *pipeline.Response, result *mcpclient.ToolResult) {
	response.Body = result.StructuredContent
	if response.Body == nil {
		response.Body = []byte(result.Text)
	}
	response.MediaType = "text/plain"
	if jsontext.Value(response.Body).IsValid(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)) {
		response.MediaType = "application/json"
	}
	if result.IsError {
		response.Failure = cmp.Or(strings.TrimSpace(result.Text), string(result.StructuredContent), "an error with no message")
	}
}
