package pipeline

import (
	"context"
	"encoding/json/jsontext"
	"net/http"

	"github.com/nodmcp/nod-mcp/nod/model"
)

// Params are the inputs of an action, by name.
type Params = map[string]jsontext.Value

// An Executor carries out the offers of one model.Protocol. It uses only the HTTP clients that it is given.
type Executor interface {
	// DescribeInput returns the params that the target's offer takes.
	DescribeInput(ctx context.Context, target *Target) (InputSchema, error)
	// PrepareRequest checks params and builds the request. It may read from the business, and never writes.
	PrepareRequest(ctx context.Context, target *Target, params Params) (PreparedRequest, error)
}

// An OfferLister is an Executor that finds offers by asking the business, as for an MCP server whose tools the manifest does not list.
type OfferLister interface {
	// ListOffers returns the offers of the server in target.Offer, which is an element of Manifest.UnlistedServers.
	ListOffers(ctx context.Context, target *Target) ([]model.Offer, error)
}

// A Target is an offer that the business's policy lets an agent call.
type Target struct {
	Manifest *model.Manifest
	Action   *model.Action
	Offer    *model.Offer
	// HTTP is for the reads that an executor needs to describe or prepare a request. It enforces the address check,
	// and adds the offer's credential to requests for the offer's host.
	HTTP *http.Client
	// CredentialID differs between two targets whose credentials differ, and is "" if HTTP adds none. It is for cache keys.
	CredentialID string
	// OpenRelated returns the target of another read at the same business, such as get_docs or view_cart.
	// It fails unless that action's verdict lets a query call it.
	OpenRelated func(ctx context.Context, action string) (*Target, error)
	// QueryRelated carries out another read at the same business, as Runner.Query does.
	QueryRelated func(ctx context.Context, action string, params Params) (*Response, error)
}

// An InputSchema describes the params of an action.
type InputSchema struct {
	Source   string         // where the description comes from, such as the URL of an OpenAPI document
	Schema   jsontext.Value // a JSON object
	Warnings []string
}

// A PreparedRequest is a request that is ready to send.
type PreparedRequest interface {
	Preview() Preview
	// SendRequest sends the request through client. A reply of any status is a Response.
	// For a write, client resends nothing and follows no redirect, and an error after a connection was made is OutcomeUnknown.
	SendRequest(ctx context.Context, client *http.Client) (*Response, error)
}

// A Commitment is what sending a request commits the user to.
type Commitment uint8

// The commitments. The zero value is the strictest.
const (
	// CommitmentWrite changes something. It needs a receipt, and approval unless the domain is auto-approved.
	CommitmentWrite Commitment = iota
	// CommitmentDraft changes only a cart. It is sent at most once, with no receipt, and needs approval only if policy says so.
	CommitmentDraft
	// CommitmentRead changes nothing.
	CommitmentRead
)

// APIKeyAsBearer is the value of Preview.APIKeyHeader for an API that takes its key as a bearer token.
const APIKeyAsBearer = "Authorization: Bearer"

// A Preview is what a person approves. It must be equal for equal params, so it holds no idempotency key or timestamp.
type Preview struct {
	Commitment  Commitment
	Method, URL string
	Header      http.Header // header parameters, never a credential or a cookie
	Body        []byte
	// Price is the business's own price, or nil if it cannot be read.
	Price *Price
	// Items is the JSON list of the cart that Price is for, or nil.
	Items jsontext.Value
	// ApprovalReason, if not empty, makes the request need approval even at an auto-approved domain.
	ApprovalReason string
	// APIKeyHeader is the header that the API's own description gives for an API key, or "".
	APIKeyHeader string
	Warnings     []string
}
