// Package pipeline sends requests to a business. Each one passes the same stages: verdict, request, approval, receipt, send.
package pipeline

import (
	"slices"
	"time"

	"github.com/nodmcp/nod-mcp/nod/internal/safehttp"
	"github.com/nodmcp/nod-mcp/nod/model"
)

// A Call is an action at a business, with its inputs.
type Call struct {
	Domain string
	model.Question
	Params Params
}

// A Plan is the request that a Call resolves to.
type Plan struct {
	Manifest *model.Manifest
	Question model.Question // as the caller asked it, so Amount is the caller's estimate
	Verdict  model.Verdict  // with Preview.Price in place of a lower Amount
	Params   Params
	Preview  Preview
	// ApprovalReasons say why a person must approve. With none, the request is sent unasked.
	ApprovalReasons []string
	// PreconditionError is why the request would be refused, such as a missing credential, or nil.
	PreconditionError error

	session  *session
	request  PreparedRequest
	conflict Conflict
}

// Warnings lists what a person should know before trusting the request.
func (p *Plan) Warnings(now time.Time) []string {
	return slices.Concat(p.Manifest.Warnings(now), p.Preview.Warnings)
}

// A Result is a request that was sent, and the business's answer.
type Result struct {
	Plan     *Plan
	Outcome  Outcome // "" for a query
	Response *Response
	Location string // the response's Location header

	cause      string                    // why the outcome is not a success, if the status does not say
	retryAfter *safehttp.RetryAfterError // nil if the response gives no time to retry
	isBotCheck bool
}
