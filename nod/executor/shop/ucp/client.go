// Package ucp is the shop.Backend of the Universal Commerce Protocol, revisions 2026-04-08 and 2026-08-25, over MCP and REST.
// It has no way to complete a checkout.
package ucp

import (
	"cmp"
	"context"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"uuid"

	"github.com/nodmcp/nod-mcp/nod/executor/shop"
	"github.com/nodmcp/nod-mcp/nod/internal/mcpclient"
	"github.com/nodmcp/nod-mcp/nod/model"
	"github.com/nodmcp/nod-mcp/nod/pipeline"
)

// A method is a UCP operation, with its name in each transport.
type method struct {
	tool, argument   string // argument is the tool's argument that holds the payload
	httpMethod, path string
	isWrite          bool
}

var (
	searchCatalog  = method{tool: "search_catalog", argument: "catalog", httpMethod: http.MethodPost, path: "/catalog/search"}
	getProduct     = method{tool: "get_product", argument: "catalog", httpMethod: http.MethodPost, path: "/catalog/product"}
	getCart        = method{tool: "get_cart", httpMethod: http.MethodGet, path: "/carts"}
	createCart     = method{tool: "create_cart", argument: "cart", httpMethod: http.MethodPost, path: "/carts", isWrite: true}
	updateCart     = method{tool: "update_cart", argument: "cart", httpMethod: http.MethodPut, path: "/carts", isWrite: true}
	createCheckout = method{tool: "create_checkout", argument: "checkout", httpMethod: http.MethodPost, path: "/checkout-sessions", isWrite: true}
	updateCheckout = method{tool: "update_checkout", argument: "checkout", httpMethod: http.MethodPut, path: "/checkout-sessions", isWrite: true}
	getOrder       = method{tool: "get_order", httpMethod: http.MethodGet, path: "/orders"}
)

// A call is one request of a method.
type call struct {
	method
	id      string         // of the cart, checkout or order; "" if there is none yet
	payload jsontext.Value // nil if the method takes none
}

type backend struct {
	binding    model.ShopBinding
	server     mcpclient.Server // its URL is also the base URL of the REST transport
	profileURL string
	mcpClient  *mcpclient.Client
}

// NewBackendOpener returns the opener of UCP shops. Each shop fetches the agent profile at profileURL.
// If that is empty, it is the generic profile that Shopify hosts for the shop's revision.
func NewBackendOpener(profileURL string) shop.BackendOpener {
	mcpClient := mcpclient.NewClient()
	return func(target *pipeline.Target, binding model.ShopBinding) shop.Backend {
		return &backend{
			binding:    binding,
			server:     mcpclient.Server{Business: target.Manifest.Domain, URL: target.Offer.URL, CredentialID: target.CredentialID},
			profileURL: cmp.Or(profileURL, "https://shopify.dev/ucp/agent-profiles/"+binding.Revision+"/valid-with-capabilities.json"),
			mcpClient:  mcpClient,
		}
	}
}

// newOperation returns the operation whose main request is mainCall.
func newOperation[T any](b *backend, mainCall call, send func(context.Context, *http.Client) (T, error)) shop.Operation[T] {
	if b.binding.Transport == model.ShopTransportREST {
		return shop.Operation[T]{Method: mainCall.httpMethod, URL: b.buildRESTURL(mainCall), Body: mainCall.payload, Send: send}
	}
	params := struct {
		Name      string         `json:"name"`
		Arguments jsontext.Value `json:"arguments"`
	}{Name: mainCall.tool, Arguments: b.encodeArguments(mainCall, "")}
	return shop.Operation[T]{Method: http.MethodPost, URL: b.server.URL, Body: shop.EncodeJSON(params), Send: send}
}

// A resource is a response that can tell whether it holds what was requested.
type resource interface {
	getEnvelope() *envelope
	isPresent() bool
}

// sendCall decodes the shop's answer into result. Success depends on ucp.status and on the resource
// being there, never on MCP's isError, which Shopify sets on usable checkouts.
func (b *backend) sendCall(ctx context.Context, client *http.Client, request call, result resource) error {
	idempotencyKey := ""
	if request.isWrite {
		idempotencyKey = uuid.New().String()
	}
	send := b.sendOverMCP
	if b.binding.Transport == model.ShopTransportREST {
		send = b.sendOverREST
	}
	response, err := send(ctx, client, request, idempotencyKey)
	if err != nil {
		return err
	}
	decodeErr := shop.DecodeBody(ctx, response, result)
	isSuccess := response.Status/100 == 2 && result.getEnvelope().UCP.Status != "error"
	if decodeErr == nil && isSuccess && result.isPresent() {
		return nil
	}
	if message := cmp.Or(result.getEnvelope().formatFailure(), response.Failure); message != "" && (decodeErr == nil || !result.isPresent()) {
		return shop.NewRefusalError(response, message)
	}
	return cmp.Or[error](decodeErr, shop.NewUnreadableError(response, errors.New("it is not a result of "+request.tool)))
}

func (b *backend) buildRESTURL(request call) string {
	base, query, hasQuery := strings.Cut(b.server.URL, "?")
	address := strings.TrimSuffix(base, "/") + request.path
	if request.id != "" {
		address += "/" + url.PathEscape(request.id)
	}
	if hasQuery {
		address += "?" + query
	}
	return address
}

func (b *backend) sendOverREST(ctx context.Context, client *http.Client, request call, idempotencyKey string) (*pipeline.Response, error) {
	header := http.Header{}
	header.Set("UCP-Agent", "profile="+strconv.Quote(b.profileURL))
	header.Set("Request-Id", uuid.New().String())
	if idempotencyKey != "" {
		header.Set("Idempotency-Key", idempotencyKey)
	}
	return shop.SendJSON(ctx, client, request.httpMethod, b.buildRESTURL(request), header, request.payload)
}

func (b *backend) encodeArguments(request call, idempotencyKey string) jsontext.Value {
	type agent struct {
		Profile string `json:"profile"`
	}
	type meta struct {
		Agent          agent  `json:"ucp-agent"`
		IdempotencyKey string `json:"idempotency-key,omitempty"`
	}
	arguments := map[string]jsontext.Value{"meta": shop.EncodeJSON(meta{Agent: agent{Profile: b.profileURL}, IdempotencyKey: idempotencyKey})}
	if request.id != "" {
		arguments["id"] = shop.EncodeJSON(request.id)
	}
	if request.payload != nil {
		arguments[request.argument] = request.payload
	}
	return shop.EncodeJSON(arguments)
}

// sendOverMCP returns a response whose Body is the tool's result, as the REST transport would give it.
func (b *backend) sendOverMCP(ctx context.Context, client *http.Client, request call, idempotencyKey string) (*pipeline.Response, error) {
	toolCall := mcpclient.ToolCall{Name: request.tool, Arguments: b.encodeArguments(request, idempotencyKey)}
	reply, err := b.mcpClient.CallTool(ctx, client, b.server, toolCall)
	if handshakeError, found := errors.AsType[*mcpclient.ReplyError](err); found {
		reply = handshakeError.Reply
	} else if err != nil {
		return nil, err
	}
	response := reply.HTTP
	if reply.Error != nil {
		return nil, convertRPCError(response, reply.Error)
	}
	if reply.Result == nil {
		return nil, shop.NewUnreadableError(response, errors.New("it is not a tool result"))
	}
	response.Body = reply.Result.StructuredContent
	if response.Body == nil {
		response.Body = []byte(reply.Result.Text)
	}
	if reply.Result.IsError {
		response.Failure = cmp.Or(reply.Result.Text, "the tool "+request.tool+" failed") // an argument error may be plain text
	}
	return response, nil
}

// convertRPCError gives a JSON-RPC error the meaning that the same error has over REST.
func convertRPCError(response *pipeline.Response, rpcError *mcpclient.RPCError) *shop.ResponseError {
	const internalErrorCode = -32603
	refusal := shop.NewRefusalError(response, rpcError.Error())
	var data struct {
		RetryAfter uint32 `json:"retry_after"`
	}
	switch {
	case json.Unmarshal(rpcError.Data, &data) == nil && data.RetryAfter > 0:
		refusal.Response.Status = http.StatusTooManyRequests
		refusal.Response.Header = http.Header{"Retry-After": {strconv.FormatUint(uint64(data.RetryAfter), 10)}}
	case rpcError.Code == internalErrorCode && response.Status/100 == 2:
		// Like an HTTP 500, it does not prove that a write had no effect.
		refusal.Response.BodyError = errors.New(refusal.Response.Failure)
		refusal.Response.Failure = ""
	}
	return refusal
}
