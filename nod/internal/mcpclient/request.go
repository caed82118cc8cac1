package mcpclient

import (
	"context"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"net/http"
	"slices"
	"sync/atomic"

	"github.com/mark3labs/mcp-go/client"
	"github.com/mark3labs/mcp-go/client/transport"
	"github.com/mark3labs/mcp-go/mcp"

	"github.com/nodmcp/nod-mcp/nod/memorybudget"
)

// lastRequestID numbers the requests of all sessions. It starts above the few IDs that mcp-go uses for a handshake.
var lastRequestID atomic.Int64

const firstRequestID = 1 << 20

type rpcRequest struct {
	method       mcp.MCPMethod
	params       requestParams
	header       http.Header
	isAtMostOnce bool
}

// requestParams are the params of tools/call or of tools/list.
type requestParams struct {
	Name      string         `json:"name,omitzero"`
	Arguments jsontext.Value `json:"arguments,omitzero"`
	Cursor    string         `json:"cursor,omitzero"`
	Meta      *requestMeta   `json:"_meta,omitzero"`
}

// requestMeta replaces the handshake in each request, from protocol version 2026-07-28.
type requestMeta struct {
	ProtocolVersion    string             `json:"io.modelcontextprotocol/protocolVersion"`
	ClientInfo         mcp.Implementation `json:"io.modelcontextprotocol/clientInfo"`
	ClientCapabilities struct{}           `json:"io.modelcontextprotocol/clientCapabilities"`
}

// getClientInfo identifies this client. The User-Agent header gives the release.
func getClientInfo() mcp.Implementation {
	return mcp.Implementation{Name: "nod-mcp", Version: "1"}
}

// newTransport returns mcp-go's transport for one exchange. It is never closed, since closing it
// would delete the session at the server, and it holds nothing once its request has returned.
func newTransport(recorder *responseRecorder, serverURL, sessionID string) (*transport.StreamableHTTP, error) {
	httpClient := &http.Client{
		Transport:     recorder,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }, // recorder.client has decided
	}
	return transport.NewStreamableHTTP(serverURL,
		transport.WithHTTPBasicClient(httpClient), transport.WithSession(sessionID),
		transport.WithHTTPLogger(slog.New(slog.DiscardHandler)))
}

// startSession sends initialize, and then server/discover if the server has no such method.
// mcp-go's own order is the reverse. That costs most servers a request, and fails at a stateful
// server of the official Go SDK, whose answer to server/discover lists only older protocol versions.
func startSession(ctx context.Context, httpClient *http.Client, serverURL string) (session, error) {
	recorder := &responseRecorder{client: httpClient}
	started, err := negotiateSession(ctx, recorder, serverURL, mcp.LATEST_LEGACY_PROTOCOL_VERSION)
	if err != nil && recorder.last.Load().mayRejectProtocolVersion() {
		started, err = negotiateSession(ctx, recorder, serverURL, mcp.LATEST_PROTOCOL_VERSION)
	}
	if err != nil {
		return session{}, fmt.Errorf("cannot start an MCP session: %w", recorder.last.Load().explainError(ctx, err))
	}
	return started, nil
}

func negotiateSession(ctx context.Context, recorder *responseRecorder, serverURL, protocolVersion string) (session, error) {
	connection, err := newTransport(recorder, serverURL, "")
	if err != nil {
		return session{}, err
	}
	params := mcp.InitializeParams{ProtocolVersion: protocolVersion, ClientInfo: getClientInfo()}
	result, err := client.NewClient(connection).Initialize(ctx, mcp.InitializeRequest{Params: params})
	if err != nil {
		return session{}, err
	}
	return session{protocolVersion: result.ProtocolVersion, id: connection.GetSessionId()}, nil
}

// sendRequest sends request once, and waits for its reply.
func sendRequest(ctx context.Context, httpClient *http.Client, serverURL string, current session, request rpcRequest) (*Reply, error) {
	message, err := request.buildMessage(current)
	if err != nil {
		return nil, err
	}
	recorder := &responseRecorder{client: httpClient, withholdsFirstBody: true}
	connection, err := newTransport(recorder, serverURL, current.id)
	if err != nil {
		return nil, err
	}
	connection.SetProtocolVersion(current.protocolVersion)
	answer, err := connection.SendRequest(ctx, message)
	// Later round trips only resume the event stream, or refuse the server's own requests.
	first := recorder.first.Load()
	if first == nil || first.response == nil {
		return nil, first.explainError(ctx, err)
	}
	var received rpcMessage
	switch {
	case errors.Is(err, errBodyWithheld):
		received, err = parseMessage(first.response.Body)
	case err == nil:
		if err := memorybudget.Reserve(ctx, int64(len(answer.Result))*decodingCostFactor); err != nil {
			return nil, err
		}
		received, err = convertMessage(answer)
	case ctx.Err() != nil:
		return nil, context.Cause(ctx)
	}
	return newReply(first.response, message.ID, received, err), nil
}

func (r rpcRequest) buildMessage(current session) (transport.JSONRPCRequest, error) {
	isModern := mcp.IsModernProtocol(current.protocolVersion)
	if isModern {
		r.params.Meta = &requestMeta{ProtocolVersion: current.protocolVersion, ClientInfo: getClientInfo()}
	}
	params, err := json.Marshal(r.params)
	if err != nil {
		return transport.JSONRPCRequest{}, fmt.Errorf("cannot encode the arguments of tool %.100q: %w", r.params.Name, err)
	}
	header := http.Header{}
	maps.Copy(header, r.header)
	if isModern {
		// Protocol version 2026-07-28 repeats the method, the tool's name and each argument marked x-mcp-header in HTTP headers.
		mirrored := mcp.StandardHeaders(current.protocolVersion, r.method, params)
		tools := current.toolList.tools
		if index := slices.IndexFunc(tools, func(tool Tool) bool { return tool.Name == r.params.Name }); index >= 0 {
			maps.Copy(mirrored, mcp.GenerateParamHeaders(&mcp.Tool{RawInputSchema: tools[index].InputSchema}, params))
		}
		for name, value := range mirrored {
			header.Set(name, value)
		}
	}
	return transport.JSONRPCRequest{
		JSONRPC: mcp.JSONRPC_VERSION, ID: mcp.NewRequestId(firstRequestID + lastRequestID.Add(1)),
		Method: string(r.method), Params: jsontext.Value(params), Header: header,
	}, nil
}
