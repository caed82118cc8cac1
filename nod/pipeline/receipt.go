package pipeline

import (
	"cmp"
	"crypto/sha256"
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"time"

	"github.com/nodmcp/nod-mcp/nod/internal/sanitize"
	"github.com/nodmcp/nod-mcp/nod/model"
)

// maxReceiptReplyBytes bounds the part of a response that a receipt keeps.
const maxReceiptReplyBytes = 1000

// A ReceiptStore records each write before it is sent, and its outcome after.
type ReceiptStore interface {
	// FindConflict returns the earlier requests that a person must be told of before intent is sent.
	FindConflict(intent Intent) (Conflict, error)
	// BeginReceipt durably records intent with OutcomeUnknown. Under the same lock, it
	// returns ErrConflict instead if there is a conflict that intent.Acknowledged does not name.
	BeginReceipt(intent Intent) (Receipt, error)
	// FinishReceipt records the Outcome and Reply of a receipt that BeginReceipt returned.
	FinishReceipt(receipt Receipt) error
}

// ErrConflict means that another call sent a conflicting request while this one was running.
var ErrConflict = errors.New("this call may be a duplicate: another call has just sent the same request, or one whose outcome is unknown. " +
	"list_receipts shows what became of it. Call again only if the person wants this request as well")

// An Intent is a write that is about to be sent.
type Intent struct {
	Time   time.Time
	Domain model.Domain
	Action *model.Action
	Amount string // with its currency; "" if there is none
	// RequestHash is equal for two requests that a business would take for the same one.
	RequestHash  [sha256.Size]byte
	Acknowledged Conflict // what the person was told of
}

// A Receipt is the record of one write. It holds no secret and none of the request's values.
type Receipt struct {
	ID      string
	Time    time.Time
	Domain  string
	Action  string
	Outcome Outcome
	Amount  string
	Reply   string // the start of the business's response
	// IsUnsent means that the request never reached the business, so it does not settle an earlier unknown outcome.
	IsUnsent bool
}

func (r *Receipt) getID() string {
	if r == nil {
		return ""
	}
	return r.ID
}

// A ReceiptFilter selects receipts. The zero value selects all.
type ReceiptFilter struct {
	Domain model.Domain // with or without "www."
	Limit  int
}

// A Conflict is the earlier requests that make a write need approval. Each may be nil.
type Conflict struct {
	Duplicate  *Receipt // the same request, sent recently and not rejected
	Unresolved *Receipt // the last request for the same action at the business, if its outcome is unknown
	// IsDuplicateInFlight means that a live process is still waiting for the response to Duplicate.
	IsDuplicateInFlight bool
}

// isConcurrentDuplicate reports whether the same request was sent between startTime and now.
// A clock that was set back makes older requests seem later than now.
func (c Conflict) isConcurrentDuplicate(startTime, now time.Time) bool {
	return c.Duplicate != nil && c.Duplicate.Time.After(startTime) && !c.Duplicate.Time.After(now)
}

// IsCoveredBy reports whether acknowledged names every request of c.
func (c Conflict) IsCoveredBy(acknowledged Conflict) bool {
	isDuplicateCovered := c.Duplicate == nil || c.Duplicate.ID == acknowledged.Duplicate.getID()
	isUnresolvedCovered := c.Unresolved == nil || c.Unresolved.ID == acknowledged.Unresolved.getID()
	return isDuplicateCovered && isUnresolvedCovered
}

func (p *Plan) newIntent(now time.Time) Intent {
	preview := &p.Preview
	body := jsontext.Value(preview.Body).Clone()
	_ = body.Canonicalize() // a body that is not JSON stays as it is
	intent := Intent{
		Time: now, Domain: p.Manifest.Domain, Action: p.Verdict.Action, Amount: p.Question.Cost(), Acknowledged: p.conflict,
		RequestHash: sha256.Sum256(fmt.Appendf(nil, "%q %q %q %q", preview.Method, preview.URL, preview.Header, []byte(body))),
	}
	if preview.Price != nil {
		intent.Amount = preview.Price.String()
	}
	if p.Verdict.Offer.CompletedBy == model.CompletedByBuyer {
		// The request only makes a link to pay at, so "place_order: done" would read as an order.
		intent.Action = model.ActionNamed("start_checkout")
	}
	return intent
}

// formatReceiptReply returns the start of a response, without the request's values that it echoes.
func formatReceiptReply(result *Result) string {
	response := result.Response
	values := sanitize.CollectValues(result.Plan.Params, response.AccessKeys...)
	var parts []string
	if result.Location != "" {
		// Percent-encoding would hide a value such as "Zoë". An invalid escape leaves the URL as it is.
		decoded, _ := url.PathUnescape(result.Location)
		parts = append(parts, "Location:", values.RedactExcerpt([]byte(cmp.Or(decoded, result.Location)), maxReceiptReplyBytes))
	}
	reply := response.Body
	if response.Failure != "" {
		reply = []byte(response.Failure)
	}
	parts = append(parts, values.RedactExcerpt(reply, maxReceiptReplyBytes))
	return collapseWhitespace(response.Notice+" "+strings.Join(parts, " "), maxReceiptReplyBytes)
}
