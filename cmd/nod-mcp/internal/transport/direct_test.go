package transport

import (
	"encoding/json/jsontext"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

const modernMeta = `"_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientCapabilities":{}}`

// toolCallVariants are well-formed and malformed calls of the tool %[1]s.
var toolCallVariants = []string{
	`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"%[1]s","arguments":{"a":[1]}}}`,
	`{"jsonrpc":"2.0","id":"a","method":"tools/call","params":{"name":"%[1]s"}}`,
	`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"%[1]s","arguments":{},"_meta":{"client/id":"x"}}}`,
	`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"%[1]s","arguments":{},` + modernMeta + `}}`,
	`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"%[1]s",` + modernMeta + `}}`,
	`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"%[1]s",` + strings.Replace(modernMeta, "2026", "2031", 1) + `}}`,
	`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"%[1]s",` + strings.Replace(modernMeta, "{}", "7", 1) + `}}`,
	`{"jsonrpc":"1.0","id":1,"method":"tools/call","params":{"name":"%[1]s"}}`,
	`{"jsonrpc":"2.0","id":null,"method":"tools/call","params":{"name":"%[1]s"}}`,
	`{"jsonrpc":"2.0","id":[1],"method":"tools/call","params":{"name":"%[1]s"}}`,
	`{"jsonrpc":"2.0","id":1,"Method":"tools/call","params":{"name":"%[1]s"}}`,
	`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"%[1]s","name":"%[1]s"}}`,
}

var headerVariants = []map[string]string{
	{},
	{"Content-Type": "text/plain"},
	{"Host": "other.example"},
	{"Host": "nod.example:8080"},
	{"Mcp-Protocol-Version": "2025-06-18"},
	{"Mcp-Protocol-Version": "1999-01-01"},
	{"Mcp-Protocol-Version": "2026-07-28"},
	{"Mcp-Protocol-Version": "2026-07-28", "Mcp-Method": "tools/call", "Mcp-Name": "TOOL"},
	{"Mcp-Protocol-Version": "2026-07-28", "Mcp-Method": "tools/call", "Mcp-Name": "other"},
	{"Mcp-Protocol-Version": "2026-07-28", "Mcp-Method": "tools/call", "Mcp-Name": "TOOL", "Last-Event-Id": "1"},
}

// postToolCall returns the status and the canonical body, with toolName replaced by "TOOL".
func postToolCall(handler http.Handler, template, toolName string, headers map[string]string) string {
	request := httptest.NewRequest(http.MethodPost, "http://localhost/mcp", strings.NewReader(fmt.Sprintf(template, toolName)))
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Host", "localhost")
	for name, value := range headers {
		request.Header.Set(name, strings.ReplaceAll(value, "TOOL", toolName))
	}
	request.Host = request.Header.Get("Host")
	recorder := httptest.NewRecorder()
	handler.ServeHTTP(recorder, request)
	body := jsontext.Value(recorder.Body.Bytes())
	_ = body.Canonicalize() // a plain-text error stays as it is
	return fmt.Sprint(recorder.Code, " ", strings.ReplaceAll(string(body), toolName, "TOOL"))
}

func TestDirectDispatchMatchesMCPGo(t *testing.T) {
	service := newTestService(nil)
	for _, index := range []int{0, 1, 2, 3, 4} {
		if service.findDirectCall(decodeMessage(fmt.Appendf(nil, toolCallVariants[index], "echo"))) == nil {
			t.Errorf("variant %d is not dispatched directly", index)
		}
	}
	router := HTTP{AllowedHosts: []string{"nod.example"}}.newRouter(service)
	for _, template := range toolCallVariants {
		for _, headers := range headerVariants {
			actual := postToolCall(router, template, "echo", headers)
			expected := postToolCall(router, template, "echo_write", headers)
			if actual != expected {
				t.Errorf("%s with %v:\n got      %s\n expected %s", template, headers, actual, expected)
			}
		}
	}
}

func TestHTTPReadsLargeChunkedBody(t *testing.T) {
	router := HTTP{}.newRouter(newTestService(nil))
	for paddingBytes, expectedStatus := range map[int]int{smallBodyBytes: http.StatusOK, maxMessageBytes: http.StatusRequestEntityTooLarge} {
		body := strings.Repeat(" ", paddingBytes) + encodeRequest(1, "ping", `{}`)
		request := httptest.NewRequest(http.MethodPost, "http://localhost/mcp", strings.NewReader(body))
		request.Header.Set("Content-Type", "application/json")
		request.ContentLength = -1
		recorder := httptest.NewRecorder()
		router.ServeHTTP(recorder, request)
		if recorder.Code != expectedStatus {
			t.Errorf("%d bytes of padding: status %d, expected %d", paddingBytes, recorder.Code, expectedStatus)
		}
	}
}

func FuzzDecodeMessage(f *testing.F) {
	for _, template := range toolCallVariants {
		f.Add(fmt.Appendf(nil, template, "echo"))
	}
	service := newTestService(nil)
	service.Server.DeleteTools("wait")
	f.Fuzz(func(t *testing.T, raw []byte) {
		response := service.handleMessage(t.Context(), decodeMessage(raw))
		line, err := appendMessage(nil, response)
		if err != nil || !jsontext.Value(line).IsValid(lenientJSON) || strings.Contains(string(line), "\n") {
			t.Fatalf("the response %q is not one line of JSON: %v", line, err)
		}
	})
}
