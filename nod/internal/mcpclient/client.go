// Package mcpclient calls tools over MCP's streamable HTTP transport: at a business's own server, a UCP shop or a Wix site.
// It declares no client capabilities, so a server gets no sampling, roots or elicitation.
package mcpclient

import (
	"context"
	"encoding/json/jsontext"
	"math"
	"net/http"
	"sync"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/maypok86/otter/v2"

	"github.com/nodmcp/nod-mcp/nod/model"
)

const (
	maxCacheBytes = 16 << 20
	// minSessionBytes is the weight of a session with no tool list. It limits the cache to 1,024 sessions.
	minSessionBytes = 16 << 10
)

// A Client remembers each server's session and tool list. It keeps no connection, stream or goroutine between calls.
type Client struct {
	getSessions func() *otter.Cache[Server, session]
}

// A Server identifies one MCP server as one user of one business sees it. Calls share a session only if their Servers are equal.
type Server struct {
	Business     model.Domain
	URL          string
	CredentialID string // differs for each credential that the HTTP client adds; "" for none
}

// A session is the state that later calls reuse. Its zero value sends requests with no handshake.
type session struct {
	protocolVersion string
	id              string // the Mcp-Session-Id header, or "" at a stateless server
	toolList        toolList
}

// A ToolCall is one tools/call request.
type ToolCall struct {
	Name      string
	Arguments jsontext.Value // a JSON object, sent with its numbers unchanged
	Header    http.Header    // extra request headers; may be nil
	// AtMostOnce forbids the one repeat that otherwise follows when the server refuses the request for lack of a session.
	AtMostOnce bool
}

// NewClient returns a Client with no sessions. It is safe for concurrent use.
func NewClient() *Client {
	return &Client{getSessions: sync.OnceValue(func() *otter.Cache[Server, session] {
		return otter.Must(&otter.Options[Server, session]{
			MaximumWeight: maxCacheBytes,
			Weigher: func(server Server, cached session) uint32 {
				byteCount := len(server.URL) + len(cached.id) + cached.toolList.byteCount
				return uint32(min(max(byteCount, minSessionBytes), math.MaxInt32))
			},
			Executor: func(maintainCache func()) { maintainCache() },
		})
	})}
}

// CallTool sends call through httpClient. With no cached session it sends no handshake first, since Shopify and Wix need none.
// An HTTP response of any status is a Reply; an error means that none arrived.
func (c *Client) CallTool(ctx context.Context, httpClient *http.Client, server Server, call ToolCall) (*Reply, error) {
	request := rpcRequest{
		method: mcp.MethodToolsCall, params: requestParams{Name: call.Name, Arguments: call.Arguments},
		header: call.Header, isAtMostOnce: call.AtMostOnce,
	}
	reply, err := c.sendInSession(ctx, httpClient, server, request)
	if err != nil {
		return nil, err
	}
	if reply.rawResult != nil {
		reply.Result, reply.HTTP.BodyError = parseToolResult(reply.rawResult)
	}
	return reply, nil
}

// sendInSession sends request in the server's cached session. If the server demands a new session, it starts one and repeats the request.
func (c *Client) sendInSession(ctx context.Context, httpClient *http.Client, server Server, request rpcRequest) (*Reply, error) {
	current, isCached := c.getSessions().GetIfPresent(server)
	// A request that cannot be repeated is never sent without a handshake.
	if isCached || !request.isAtMostOnce {
		reply, err := sendRequest(ctx, httpClient, server.URL, current, request)
		if err != nil || !reply.demandsSession(current) {
			return reply, err
		}
		c.getSessions().Invalidate(server)
		if request.isAtMostOnce {
			reply.HTTP.Warnings = append(reply.HTTP.Warnings, "The MCP session had expired. The next call starts a new one.")
			return reply, nil
		}
	}
	current, err := c.replaceSession(ctx, httpClient, server, current.toolList)
	if err != nil {
		return nil, err
	}
	return sendRequest(ctx, httpClient, server.URL, current, request)
}

// replaceSession starts a session with server, and caches it with the tool list known.
func (c *Client) replaceSession(ctx context.Context, httpClient *http.Client, server Server, known toolList) (session, error) {
	started, err := startSession(ctx, httpClient, server.URL)
	if err != nil {
		return session{}, err
	}
	started.toolList = known
	c.getSessions().Set(server, started)
	return started, nil
}
