package transport

import (
	"bytes"
	jsonv1 "encoding/json"
	"encoding/json/jsontext"

	"github.com/mark3labs/mcp-go/mcp"
)

// A toolResponse is the response to a tool call that was dispatched directly.
type toolResponse struct {
	JSONRPC string              `json:"jsonrpc"`
	ID      jsontext.Value      `json:"id"`
	Result  *mcp.CallToolResult `json:"result"`
}

// newErrorResponse has a null ID where id is missing or is not a valid one.
func newErrorResponse(id jsontext.Value, code int, reason string) *mcp.JSONRPCError {
	requestID := mcp.NewRequestId(nil)
	if isValidID(id) {
		requestID = mcp.NewRequestId(id)
	}
	return new(mcp.NewJSONRPCError(requestID, code, reason, nil))
}

// appendMessage appends outgoing to buffer as one line of JSON, without the line break.
func appendMessage(buffer []byte, outgoing mcp.JSONRPCMessage) ([]byte, error) {
	if response, isToolResponse := outgoing.(*toolResponse); isToolResponse {
		if text, isSuccess := getSuccessText(response.Result); isSuccess {
			return appendToolSuccess(buffer, response, text)
		}
	}
	encoded, err := jsonv1.Marshal(outgoing)
	return append(buffer, encoded...), err
}

// getSuccessText returns the text of a result that is one text block and one line of structured content.
func getSuccessText(result *mcp.CallToolResult) (text string, isSuccess bool) {
	structured := result.RawStructuredContent
	if result.IsError || len(result.Content) != 1 || len(structured) == 0 || bytes.IndexByte(structured, '\n') >= 0 {
		return "", false
	}
	block, isText := result.Content[0].(mcp.TextContent)
	return block.Text, isText
}

// appendToolSuccess copies the structured content once. mcp-go's nested marshallers scan it three times,
// which is half the time of a call that the cache answers.
func appendToolSuccess(buffer []byte, response *toolResponse, text string) ([]byte, error) {
	result := response.Result
	buffer = append(buffer, `{"jsonrpc":"2.0","id":`...)
	buffer = append(buffer, response.ID...)
	buffer = append(buffer, `,"result":{`...)
	if result.Meta != nil {
		meta, err := result.Meta.MarshalJSON()
		if err != nil {
			return nil, err
		}
		buffer = append(buffer, `"_meta":`...)
		buffer = append(buffer, meta...)
		buffer = append(buffer, ',')
	}
	if result.ResultType != "" {
		buffer = append(buffer, `"resultType":"`+string(result.ResultType)+`",`...)
	}
	buffer = append(buffer, `"content":[{"type":"text","text":`...)
	buffer, _ = jsontext.AppendQuote(buffer, text) // its only error is invalid UTF-8, which it replaces with U+FFFD
	buffer = append(buffer, `}],"structuredContent":`...)
	buffer = append(buffer, result.RawStructuredContent...)
	return append(buffer, "}}"...), nil
}
