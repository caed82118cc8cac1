package mcpclient

import (
	"cmp"
	"encoding/base64"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"strings"
)

// maxListLength limits the tools of a server, and the content blocks of a result.
const maxListLength = 2000

// A ToolResult is the result of tools/call.
type ToolResult struct {
	IsError           bool
	StructuredContent jsontext.Value // as the server sent it, or nil
	// Text is the content blocks, one on each line. A link is given as its URI, and a binary block as its media type and size.
	// It is empty for a success with StructuredContent, which the blocks only repeat.
	Text string
}

type contentBlock struct {
	Type     string `json:"type"`
	Text     string `json:"text"`
	MIMEType string `json:"mimeType"`
	URI      string `json:"uri"`
	Data     string `json:"data"` // base64, of an image or audio
	Resource struct {
		Text     string `json:"text"`
		URI      string `json:"uri"`
		MIMEType string `json:"mimeType"`
		Blob     string `json:"blob"` // base64
	} `json:"resource"`
}

func parseToolResult(wire *rpcResult) (*ToolResult, error) {
	result := &ToolResult{IsError: wire.IsError}
	// Some servers send an empty object beside the blocks that hold the answer.
	isPlaceholder := string(wire.StructuredContent) == "{}" && isGiven(wire.Content) && string(wire.Content) != "[]"
	if isGiven(wire.StructuredContent) && !isPlaceholder {
		result.StructuredContent = wire.StructuredContent
	}
	switch {
	case wire.ResultType != "" && wire.ResultType != "complete":
		// For example, "input_required" asks for elicitation, which this client does not offer.
		return nil, fmt.Errorf("the tool did not complete: its resultType is %.40q", wire.ResultType)
	case !isGiven(wire.Content) && result.StructuredContent == nil && !wire.IsError:
		return nil, errors.New("the tool result has neither content nor structuredContent")
	case !isGiven(wire.Content), result.StructuredContent != nil && !wire.IsError:
		return result, nil
	}
	var blocks boundedList[contentBlock]
	if err := unmarshalLeniently(wire.Content, &blocks); err != nil {
		return nil, fmt.Errorf("the tool result is not valid: %w", err)
	}
	lines := make([]string, len(blocks))
	for index, block := range blocks {
		lines[index] = block.formatText()
	}
	result.Text = strings.Join(lines, "\n")
	return result, nil
}

func (b *contentBlock) formatText() string {
	uri := cmp.Or(b.URI, b.Resource.URI)
	if encoded := cmp.Or(b.Data, b.Resource.Blob); encoded != "" {
		size := base64.RawStdEncoding.DecodedLen(len(strings.TrimRight(encoded, "=")))
		return strings.TrimSpace(fmt.Sprintf("%s (%.100s, %d bytes, not shown)", uri, cmp.Or(b.MIMEType, b.Resource.MIMEType, b.Type), size))
	}
	if text := cmp.Or(b.Text, b.Resource.Text, uri); text != "" || b.Type == "text" {
		return text
	}
	return fmt.Sprintf("(%.100s content, not shown)", b.Type)
}

// A boundedList is a JSON array of at most maxListLength elements. An element of 3 bytes can decode to over 100.
type boundedList[T any] []T

// UnmarshalJSONFrom implements json.UnmarshalerFrom.
func (l *boundedList[T]) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	token, err := decoder.ReadToken()
	if err != nil || token.Kind() == 'n' {
		return err
	}
	if token.Kind() != '[' {
		return errors.New("expected an array")
	}
	*l = boundedList[T]{}
	for decoder.PeekKind() != ']' {
		if len(*l) == maxListLength {
			return fmt.Errorf("the array is longer than the limit of %d elements", maxListLength)
		}
		var element T
		if err := json.UnmarshalDecode(decoder, &element); err != nil {
			return err
		}
		*l = append(*l, element)
	}
	_, err = decoder.ReadToken()
	return err
}
