package mcpclient

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/mark3labs/mcp-go/client/transport"
	"github.com/mark3labs/mcp-go/mcp"

	"github.com/nodmcp/nod-mcp/nod/internal/safehttp"
	"github.com/nodmcp/nod-mcp/nod/pipeline"
)

// A Reply is a server's answer to one request. At most one of Result and Error is set.
// With neither, HTTP has a failure status or a BodyError.
type Reply struct {
	// HTTP is never nil. Its Body is the HTTP body, or nil for an event stream.
	HTTP   *pipeline.Response
	Result *ToolResult
	Error  *RPCError

	rawResult *rpcResult
}

// An RPCError is a JSON-RPC error, under any HTTP status.
type RPCError struct {
	Code    int            `json:"code"`
	Message string         `json:"message"`
	Data    jsontext.Value `json:"data,omitzero"` // may be nil
}

func (e *RPCError) Error() string {
	return strings.TrimSpace(fmt.Sprintf("JSON-RPC error %d: %.500s %.500s", e.Code, e.Message, string(e.Data)))
}

// IsServerError reports whether the code is JSON-RPC's "Internal error", or in the range that MCP leaves to implementations,
// where SDKs report timeouts and closed connections. Other codes say that the server refused the request.
func (e *RPCError) IsServerError() bool {
	return e.Code == mcp.INTERNAL_ERROR || (e.Code >= -32019 && e.Code <= -32000)
}

// A ReplyError is a reply that ended a handshake or a tool listing.
type ReplyError struct{ Reply *Reply }

func (e *ReplyError) Error() string {
	response := e.Reply.HTTP
	status := "the MCP server answered " + safehttp.FormatStatus(response.Status)
	switch {
	case e.Reply.Error != nil:
		return status + " with " + e.Reply.Error.Error()
	case response.IsWebPage:
		return status + " with a web page"
	case response.BodyError != nil:
		return status + ", but " + response.BodyError.Error()
	}
	return status
}

// An rpcMessage is a JSON-RPC reply.
type rpcMessage struct {
	ID     mcp.RequestId `json:"id"`
	Error  *RPCError     `json:"error"`
	Result *rpcResult    `json:"result"`
}

// An rpcResult is the result of tools/call or of tools/list. Its large members stay raw until they are needed.
type rpcResult struct {
	ResultType        string         `json:"resultType"`
	IsError           bool           `json:"isError"`
	Content           jsontext.Value `json:"content"`
	StructuredContent jsontext.Value `json:"structuredContent"`
	Tools             jsontext.Value `json:"tools"`
	NextCursor        string         `json:"nextCursor"`
}

// parseMessage decodes the JSON-RPC reply in an HTTP body.
func parseMessage(body []byte) (rpcMessage, error) {
	var message rpcMessage
	if err := unmarshalLeniently(body, &message); err != nil {
		return rpcMessage{}, err
	}
	return message, nil
}

// convertMessage converts the JSON-RPC reply that mcp-go found in an event stream.
func convertMessage(answer *transport.JSONRPCResponse) (rpcMessage, error) {
	message := rpcMessage{ID: answer.ID}
	if answer.Error != nil {
		message.Error = &RPCError{Code: answer.Error.Code, Message: answer.Error.Message}
		if answer.Error.Data != nil {
			message.Error.Data, _ = json.Marshal(answer.Error.Data, json.Deterministic(true)) // it was decoded from JSON
		}
	}
	if !isGiven(answer.Result) {
		return message, nil
	}
	err := unmarshalLeniently(answer.Result, &message.Result)
	return message, err
}

// newReply combines an HTTP response with its message, or with messageErr if none could be read from it.
func newReply(response *pipeline.Response, requestID mcp.RequestId, message rpcMessage, messageErr error) *Reply {
	reply := &Reply{HTTP: response}
	switch {
	case message.Error != nil && message.Result == nil:
		// An error counts under any HTTP status, and its id is null if the server could not read the request's.
		reply.Error = message.Error
	case response.BodyError != nil, !isSuccessStatus(response.Status):
	case messageErr != nil:
		response.BodyError = fmt.Errorf("the response is not a JSON-RPC reply: %w", messageErr)
	case message.ID.IsNil():
		response.BodyError = errors.New("the response is not a JSON-RPC reply: it has no id")
	case message.ID.String() != requestID.String():
		response.BodyError = errors.New("the JSON-RPC reply has the id of another request")
	case message.Error != nil:
		response.BodyError = errors.New("the JSON-RPC reply has both a result and an error")
	case message.Result == nil:
		response.BodyError = errors.New("the JSON-RPC reply has no result object")
	default:
		reply.rawResult = message.Result
	}
	return reply
}

// demandsSession reports whether the server refused a request in current before running it, because it needs a new session.
func (r *Reply) demandsSession(current session) bool {
	status := r.HTTP.Status
	// MCP specifies 404 for an expired session.
	if status == http.StatusNotFound && current.id != "" {
		return true
	}
	message := string(r.HTTP.Body[:min(len(r.HTTP.Body), 1000)])
	if r.Error != nil {
		message = r.Error.Message
	}
	// A server of protocol version 2026-07-28 needs the metadata and headers that a handshake selects.
	versionCodes := []int{mcp.HEADER_MISMATCH, mcp.UNSUPPORTED_PROTOCOL_VERSION}
	if status == http.StatusBadRequest && r.Error != nil && slices.Contains(versionCodes, r.Error.Code) {
		return true
	}
	// For a missing session MCP specifies 400, which a server also gives for bad arguments, so the message decides.
	// mcp-go answers 404 "Invalid session ID", and the official Go SDK answers 200 with "invalid during session initialization".
	var phrases []string
	switch {
	case status == http.StatusBadRequest:
		phrases = []string{"session", "initializ", "protocol version", "protocol-version", "protocolversion"}
	case status == http.StatusNotFound:
		phrases = []string{"session id"}
	case status == http.StatusOK && r.Error != nil:
		phrases = []string{"session initialization", "server not initialized", "before initialization"}
	}
	message = strings.ToLower(message)
	return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(message, phrase) })
}

// isGiven reports whether a member is present and not null.
func isGiven(value jsontext.Value) bool { return len(value) > 0 && value.Kind() != 'n' }

func isSuccessStatus(status int) bool { return status >= 200 && status < 300 }

// unmarshalLeniently accepts what JavaScript servers can send: a repeated member name, or half of a surrogate pair.
func unmarshalLeniently[T any](text []byte, value *T) error {
	return json.Unmarshal(text, value, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
}
