package mcpclient_test

import (
	"context"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/nodmcp/nod-mcp/nod/internal/expect"
	"github.com/nodmcp/nod-mcp/nod/internal/mcpclient"
)

const (
	jsonType   = "application/json"
	streamType = "text/event-stream"
	textResult = `"result":{"content":[{"type":"text","text":"shipped"}]}`
)

// A fixture is a client of one server.
type fixture struct {
	client     *mcpclient.Client
	httpClient *http.Client
	server     mcpclient.Server
}

func newFixture(t *testing.T, handler http.Handler) *fixture {
	t.Helper()
	httpClient := httptest.NewTestServer(t, handler).Client()
	return &fixture{client: mcpclient.NewClient(), httpClient: httpClient, server: mcpclient.Server{URL: "https://shop.example/mcp"}}
}

func (f *fixture) callTool(ctx context.Context, isAtMostOnce bool) (*mcpclient.Reply, error) {
	call := mcpclient.ToolCall{Name: "status", Arguments: jsontext.Value(`{"id":9007199254740993,"region":"eu"}`), AtMostOnce: isAtMostOnce}
	return f.client.CallTool(ctx, f.httpClient, f.server, call)
}

func (f *fixture) listTools(ctx context.Context, mode mcpclient.CacheMode) ([]mcpclient.Tool, error) {
	return f.client.ListTools(ctx, f.httpClient, f.server, mode)
}

// A scriptedServer speaks protocol version 2025-11-25. It gives tools/list and tools/call to reply.
type scriptedServer struct {
	needsSession bool
	reply        func(writer http.ResponseWriter, id string)

	mutex         sync.Mutex
	sessionNumber int // of the only valid session
	methods       []string
	bodies        []string
}

func (s *scriptedServer) ServeHTTP(writer http.ResponseWriter, request *http.Request) {
	body, _ := io.ReadAll(request.Body)
	var message struct {
		ID     jsontext.Value `json:"id"`
		Method string         `json:"method"`
	}
	_ = json.Unmarshal(body, &message)
	s.mutex.Lock()
	s.methods = append(s.methods, message.Method)
	s.bodies = append(s.bodies, string(body))
	sessionID := fmt.Sprint("session-", s.sessionNumber)
	s.mutex.Unlock()
	writer.Header().Set("Content-Type", jsonType)
	switch sentID := request.Header.Get("Mcp-Session-Id"); {
	case message.Method == "initialize":
		if s.needsSession {
			writer.Header().Set("Mcp-Session-Id", sessionID)
		}
		fmt.Fprintf(writer, `{"jsonrpc":"2.0","id":%s,"result":{"protocolVersion":"2025-11-25","capabilities":{}}}`, message.ID)
	case s.needsSession && sentID == "":
		http.Error(writer, "Bad Request: no valid session", http.StatusBadRequest)
	case s.needsSession && sentID != sessionID:
		writer.WriteHeader(http.StatusNotFound)
	case message.ID == nil:
		writer.WriteHeader(http.StatusAccepted)
	default:
		s.reply(writer, string(message.ID))
	}
}

// takeMethods returns the methods received since the last call.
func (s *scriptedServer) takeMethods() string {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	defer func() { s.methods = nil }()
	return strings.Join(s.methods, " ")
}

// newReply returns a fixed reply, in whose body $ID stands for the request's id.
func newReply(status int, contentType, body string) func(http.ResponseWriter, string) {
	return func(writer http.ResponseWriter, id string) {
		writer.Header().Set("Content-Type", contentType)
		writer.WriteHeader(status)
		_, _ = io.WriteString(writer, strings.ReplaceAll(body, "$ID", id))
	}
}

func formatMessage(members string) string { return `{"jsonrpc":"2.0","id":$ID,` + members + `}` }

func newJSONReply(members string) func(http.ResponseWriter, string) {
	return newReply(http.StatusOK, jsonType, formatMessage(members))
}

func TestCallNeedsNoHandshakeAndKeepsNumbers(t *testing.T) {
	script := &scriptedServer{reply: newJSONReply(`"result":{"structuredContent":{"id":9007199254740993,"total":1.10}}`)}
	reply := expect.Must(newFixture(t, script).callTool(t.Context(), false))
	expect.Equal(t, string(reply.Result.StructuredContent), `{"id":9007199254740993,"total":1.10}`)
	expect.Equal(t, script.takeMethods(), "tools/call")
	expect.Contains(t, script.bodies[0], `"id":9007199254740993`)
}

func TestSessionIsStartedOnDemandAndReused(t *testing.T) {
	const handshake = "initialize notifications/initialized"
	script := &scriptedServer{needsSession: true, reply: newJSONReply(textResult)}
	f := newFixture(t, script)
	requireCall := func(isAtMostOnce bool, expectedMethods string) {
		t.Helper()
		expect.Equal(t, expect.Must(f.callTool(t.Context(), isAtMostOnce)).Result.Text, "shipped")
		expect.Equal(t, script.takeMethods(), expectedMethods)
	}
	requireCall(false, "tools/call "+handshake+" tools/call")
	requireCall(false, "tools/call")
	script.sessionNumber++
	requireCall(false, "tools/call "+handshake+" tools/call")

	script.sessionNumber++
	expect.Equal(t, expect.Must(f.callTool(t.Context(), true)).HTTP.Status, http.StatusNotFound)
	expect.Equal(t, script.takeMethods(), "tools/call")
	requireCall(true, handshake+" tools/call")

	f.server.CredentialID = "another account"
	requireCall(true, handshake+" tools/call")
	expect.Lacks(t, strings.Join(script.bodies, ""), "sampling", "roots", "elicitation")
}

func TestVerifySessionReplacesExpiredSession(t *testing.T) {
	for needsSession, expected := range map[bool]string{
		false: "", true: "tools/list initialize notifications/initialized tools/list",
	} {
		script := &scriptedServer{needsSession: needsSession, reply: newJSONReply(`"result":{"tools":[{"name":"status"}]}`)}
		f := newFixture(t, script)
		expect.Must(f.listTools(t.Context(), mcpclient.UseCache))
		script.takeMethods()
		script.sessionNumber++
		expect.Must(f.listTools(t.Context(), mcpclient.UseCache))
		expect.Must(f.listTools(t.Context(), mcpclient.VerifySession))
		expect.Equal(t, script.takeMethods(), expected)
	}
}

func TestErrorIsReadUnderAnyStatusAndNotRepeated(t *testing.T) {
	const rpcError = `"error":{"code":-32001,"message":"profile_unreachable","data":{"retry_after":3}}`
	replies := []func(http.ResponseWriter, string){
		newReply(http.StatusOK, streamType, "data: "+formatMessage(rpcError)+"\n\n"),
		newReply(http.StatusOK, jsonType, `{"jsonrpc":"2.0","id":null,`+rpcError+`}`),
	}
	for _, status := range []int{200, 400, 401, 404, 429, 503} {
		replies = append(replies, newReply(status, jsonType, formatMessage(rpcError)))
	}
	for _, scripted := range replies {
		script := &scriptedServer{reply: scripted}
		reply := expect.Must(newFixture(t, script).callTool(t.Context(), false))
		expect.Error(t, reply.Error, "-32001", "profile_unreachable", `{"retry_after":3}`)
		expect.Equal(t, script.takeMethods(), "tools/call")
	}
}

func TestInvalidReplyIsBodyError(t *testing.T) {
	for expected, scripted := range map[string]func(http.ResponseWriter, string){
		"not a JSON-RPC reply":     newReply(http.StatusAccepted, jsonType, ""),
		"invalid character":        newReply(http.StatusOK, "text/html", "<html>Sign in</html>"),
		"another request":          newReply(http.StatusOK, jsonType, `{"jsonrpc":"2.0","id":1,`+textResult+`}`),
		"ended without a response": newReply(http.StatusOK, streamType, ": comment\n\n"),
		"limit of 5 MiB":           newReply(http.StatusOK, streamType, strings.Repeat(": "+strings.Repeat("x", 1<<10)+"\n\n", 6<<10)),
		"both a result":            newJSONReply(textResult + `,"error":{}`),
		"no result object":         newJSONReply(`"result":null`),
		"neither content":          newJSONReply(`"result":{}`),
		"input_required":           newJSONReply(`"result":{"resultType":"input_required","content":[]}`),
		"isError":                  newJSONReply(`"result":{"isError":"true","content":[]}`),
		"limit of 2000 elements":   newJSONReply(`"result":{"content":[` + strings.Repeat("{},", 2000) + `{}]}`),
	} {
		reply := expect.Must(newFixture(t, &scriptedServer{reply: scripted}).callTool(t.Context(), false))
		expect.Error(t, reply.HTTP.BodyError, expected)
		expect.Equal(t, reply.Result, nil)
	}
}

func TestContentBlocksBecomeText(t *testing.T) {
	script := &scriptedServer{reply: newJSONReply(`"result":{"content":[{"type":"text","text":"one"},` +
		`{"type":"image","mimeType":"image/png","data":"AAAA"},{"type":"resource_link","uri":"https://shop.example/a"},` +
		`{"type":"resource","resource":{"uri":"file:b","text":"two"}}]}`)}
	reply := expect.Must(newFixture(t, script).callTool(t.Context(), false))
	expect.Equal(t, reply.Result.Text, "one\n(image/png, 3 bytes, not shown)\nhttps://shop.example/a\ntwo")
}

// This test cannot use synctest: net/http drains an unfinished body under a mutex, which stops the fake clock before its drain timeout.
func TestOpenStreamDoesNotDelayReply(t *testing.T) {
	f := newFixture(t, http.HandlerFunc(func(writer http.ResponseWriter, request *http.Request) {
		events := "data: {\"jsonrpc\":\"2.0\",\"method\":\"notifications/progress\"}\n\ndata: " + formatMessage(textResult) + "\n\n"
		(&scriptedServer{reply: newReply(http.StatusOK, streamType, events)}).ServeHTTP(writer, request)
		_ = http.NewResponseController(writer).Flush()
		<-request.Context().Done()
	}))
	expect.Equal(t, expect.Must(f.callTool(t.Context(), false)).Result.Text, "shipped")
}

func TestListToolsStopsAtEndlessCursor(t *testing.T) {
	script := &scriptedServer{reply: newJSONReply(`"result":{"tools":[{"name":"status"}],"nextCursor":"again"}`)}
	_, err := newFixture(t, script).listTools(t.Context(), mcpclient.UseCache)
	expect.Error(t, err, "limit of 100 pages")
}

func TestHandshakeFailureKeepsResponse(t *testing.T) {
	f := newFixture(t, http.HandlerFunc(func(writer http.ResponseWriter, _ *http.Request) {
		writer.Header().Set("WWW-Authenticate", "Bearer")
		writer.WriteHeader(http.StatusUnauthorized)
	}))
	_, err := f.listTools(t.Context(), mcpclient.UseCache)
	expect.Error(t, err, "401")
	replyError, _ := errors.AsType[*mcpclient.ReplyError](err)
	expect.Equal(t, replyError.Reply.HTTP.Header.Get("WWW-Authenticate"), "Bearer")
}

// requireMethodHeader refuses the requests of protocol versions before 2026-07-28, which have no Mcp-Method header.
func requireMethodHeader(next http.Handler) http.HandlerFunc {
	return func(writer http.ResponseWriter, request *http.Request) {
		if request.Header.Get("Mcp-Method") == "" {
			newReply(http.StatusBadRequest, jsonType, formatMessage(`"error":{"code":-32020,"message":"Header mismatch"}`))(writer, "null")
			return
		}
		next.ServeHTTP(writer, request)
	}
}

func TestSDKServers(t *testing.T) {
	const schema = `{"type":"object","properties":{"region":{"type":"string","x-mcp-header":"Region"}}}`
	toolNames := []string{"cancel", "search", "status"}
	mcpGoServer := server.NewMCPServer("shop", "1", server.WithPaginationLimit(2))
	officialServer := sdk.NewServer(&sdk.Implementation{Name: "shop", Version: "1"}, &sdk.ServerOptions{PageSize: 2})
	for _, name := range toolNames {
		mcpGoServer.AddTool(mcp.NewToolWithRawSchema(name, "", []byte(schema)),
			func(context.Context, mcp.CallToolRequest) (*mcp.CallToolResult, error) {
				return mcp.NewToolResultText("shipped"), nil
			})
		officialServer.AddTool(&sdk.Tool{Name: name, InputSchema: jsontext.Value(schema)},
			func(context.Context, *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
				return &sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: "shipped"}}}, nil
			})
	}
	getOfficialServer := func(*http.Request) *sdk.Server { return officialServer }
	statelessHandler := sdk.NewStreamableHTTPHandler(getOfficialServer, &sdk.StreamableHTTPOptions{Stateless: true})
	for name, handler := range map[string]http.Handler{
		"mcp-go 2026-07-28 only": requireMethodHeader(server.NewStreamableHTTPServer(mcpGoServer)),
		"go-sdk 2026-07-28 only": requireMethodHeader(statelessHandler),
		"mcp-go stateful":        server.NewStreamableHTTPServer(mcpGoServer, server.WithStateful(true)),
		"mcp-go stateless":       server.NewStreamableHTTPServer(mcpGoServer, server.WithStateLess(true)),
		"go-sdk stateful":        sdk.NewStreamableHTTPHandler(getOfficialServer, nil),
		"go-sdk stateless":       statelessHandler,
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, handler)
			expect.Equal(t, len(expect.Must(f.listTools(t.Context(), mcpclient.UseCache))), len(toolNames))
			expect.Equal(t, expect.Must(f.callTool(t.Context(), true)).Result, &mcpclient.ToolResult{Text: "shipped"})
			// With no cached session, the server either answers or demands one.
			f.client = mcpclient.NewClient()
			call := mcpclient.ToolCall{Name: "status", Arguments: jsontext.Value("{}")}
			reply := expect.Must(f.client.CallTool(t.Context(), f.httpClient, f.server, call))
			expect.Equal(t, reply.Result, &mcpclient.ToolResult{Text: "shipped"})
		})
	}
}

func FuzzReply(f *testing.F) {
	f.Add(formatMessage(textResult), false)
	f.Add("data: "+formatMessage(`"error":{"code":1,"message":"no"}`)+"\n\n", true)
	f.Fuzz(func(t *testing.T, body string, isStream bool) {
		contentType := jsonType
		if isStream {
			contentType = streamType
		}
		// An event id would make the client wait to resume the stream.
		script := &scriptedServer{reply: newReply(http.StatusOK, contentType, strings.ReplaceAll(body, "id:", ""))}
		reply := expect.Must(newFixture(t, script).callTool(t.Context(), true))
		isFailure := reply.Error != nil || reply.HTTP.BodyError != nil
		expect.Equal(t, reply.Result == nil, isFailure)
		expect.Equal(t, strings.Count(script.takeMethods(), "tools/call"), 1)
	})
}
