// Package transport carries MCP messages between clients and an mcp-go server, over stdio or HTTP.
//
// It bounds what clients can make the process hold (admission.go), and it calls read-only tools without
// mcp-go's dispatcher, which decodes each request five times (direct.go).
package transport

import (
	"bytes"
	jsonv1 "encoding/json"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"

	"github.com/mark3labs/mcp-go/mcp"
)

const (
	maxMessageBytes = 16 << 20
	// maxMessageValues bounds what decoding allocates: 16 MiB of "0," would take 1 GiB as Go values.
	maxMessageValues = 100_000
)

var lenientJSON = json.JoinOptions(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))

// A message is one JSON-RPC message from a client, decoded only as far as routing needs.
type message struct {
	raw        []byte
	valueCount int // an upper bound

	id          jsontext.Value // nil for a notification or a malformed message
	method      mcp.MCPMethod
	result      jsontext.Value // of a response
	cancelledID jsontext.Value // of notifications/cancelled

	toolCall *toolCallParams   // set for a tools/call that is well-formed and has only members that we know
	refusal  *mcp.JSONRPCError // set for a message that must not reach mcp-go
}

type toolCallParams struct {
	Name      string         `json:"name"`
	Arguments jsontext.Value `json:"arguments"`
	Meta      *mcp.Meta      `json:"_meta"`
}

// decodeMessage never fails: mcp-go writes the error response for a malformed message.
func decodeMessage(raw []byte) *message {
	m := &message{raw: raw, valueCount: countValues(raw)}
	if m.valueCount > maxMessageValues {
		m.decodeEnvelope()
		reason := fmt.Sprintf("the message has more than the limit of %d JSON values", maxMessageValues)
		return newRefusedMessage(m.id, reason)
	}
	if bytes.HasPrefix(raw, []byte("[")) {
		return newRefusedMessage(nil, "JSON-RPC batches are not supported; send each request as a message of its own")
	}
	if !m.decodeToolCall() {
		m.decodeEnvelope()
	}
	return m
}

func newRefusedMessage(id jsontext.Value, reason string) *message {
	return &message{refusal: newErrorResponse(id, mcp.INVALID_REQUEST, reason)}
}

func newOversizedMessage() *message {
	return newRefusedMessage(nil, fmt.Sprintf("the message is larger than the limit of %d MiB", maxMessageBytes>>20))
}

// decodeToolCall is at least as strict as mcp-go: names are case-sensitive, and none may be repeated or unknown.
func (m *message) decodeToolCall() bool {
	var request struct {
		JSONRPC string         `json:"jsonrpc"`
		ID      jsontext.Value `json:"id"`
		Method  mcp.MCPMethod  `json:"method"`
		Params  toolCallParams `json:"params"`
	}
	if err := json.Unmarshal(m.raw, &request, json.RejectUnknownMembers(true)); err != nil {
		return false
	}
	if request.JSONRPC != mcp.JSONRPC_VERSION || request.Method != mcp.MethodToolsCall || !isValidID(request.ID) {
		return false
	}
	m.id = request.ID
	m.method = request.Method
	m.toolCall = &request.Params
	return true
}

func (m *message) decodeEnvelope() {
	var envelope struct {
		ID     jsontext.Value `json:"id"`
		Method mcp.MCPMethod  `json:"method"`
		Result jsontext.Value `json:"result"`
		Params struct {
			RequestID jsontext.Value `json:"requestId"`
		} `json:"params"`
	}
	// With this option, a member of the wrong type does not stop the others from being decoded.
	_ = json.Unmarshal(m.raw, &envelope, lenientJSON, jsonv1.ReportErrorsWithLegacySemantics(true))
	m.id = envelope.ID
	m.method = envelope.Method
	m.result = envelope.Result
	m.cancelledID = envelope.Params.RequestID
}

func (m *message) isNotification() bool { return m.id == nil && m.method != "" }

func (m *message) isResponse() bool { return m.id != nil && m.method == "" }

// isValidID accepts a string, or a number that is short enough to be within float64's range.
func isValidID(id jsontext.Value) bool {
	isPlainNumber := id.Kind() == '0' && len(id) <= 32 && !bytes.ContainsAny(id, "eE")
	return id.Kind() == '"' || isPlainNumber
}

// normalizeID gives equal IDs one spelling: 1 and 1.0, or "a" and "\u0061".
func normalizeID(id jsontext.Value) string {
	if !bytes.ContainsAny(id, `\.`) {
		return string(id)
	}
	normalized := id.Clone()
	if err := normalized.Format(jsontext.CanonicalizeRawFloats(true), jsontext.PreserveRawStrings(false)); err != nil {
		return string(id)
	}
	return string(normalized)
}

// countValues returns an upper bound on the JSON values in raw. It exceeds maxMessageValues only if the true count does.
func countValues(raw []byte) int {
	estimate := 1 + bytes.Count(raw, []byte(",")) + bytes.Count(raw, []byte("[")) + bytes.Count(raw, []byte(":"))
	if estimate <= maxMessageValues {
		return estimate
	}
	// The punctuation may be inside a string, such as a manifest that is given as JSON text.
	decoder := jsontext.NewDecoder(bytes.NewBuffer(raw), lenientJSON)
	count := 0
	for count <= maxMessageValues {
		token, err := decoder.ReadToken()
		if err != nil {
			break
		}
		if token.Kind() != '}' && token.Kind() != ']' {
			count++
		}
	}
	return count
}
