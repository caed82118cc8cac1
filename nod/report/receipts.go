package report

import (
	"time"

	"github.com/nodmcp/nod-mcp/nod/internal/sanitize"
	"github.com/nodmcp/nod-mcp/nod/pipeline"
)

// Receipts are the recorded writes, newest first.
type Receipts struct {
	Receipts []Receipt `json:"receipts"`
	Notices
}

// A Receipt is one write, and the start of the business's reply.
type Receipt struct {
	Time    string           `json:"time"` // RFC 3339, in the user's time zone
	Domain  string           `json:"domain"`
	Action  string           `json:"action"`
	Outcome pipeline.Outcome `json:"outcome"`
	Amount  string           `json:"amount"`
	Reply   string           `json:"reply"`
}

// NewReceipts presents at most limit receipts, or all if limit is 0. readError is why some others could not be read, or nil.
func NewReceipts(receipts []pipeline.Receipt, limit int, readError error) *Receipts {
	view := &Receipts{}
	if limit > 0 && len(receipts) > limit {
		receipts = receipts[:limit]
		view.addOmitted("Older receipts. Raise limit, or give a domain.")
	}
	// Anything can edit the file, so its strings are untrusted.
	for _, receipt := range receipts {
		view.Receipts = append(view.Receipts, Receipt{
			Time:    receipt.Time.Local().Format(time.RFC3339),
			Domain:  sanitize.Line(receipt.Domain),
			Action:  sanitize.Line(receipt.Action),
			Outcome: pipeline.Outcome(sanitize.Line(string(receipt.Outcome))),
			Amount:  sanitize.Line(receipt.Amount),
			Reply:   sanitize.Line(receipt.Reply),
		})
	}
	if readError != nil {
		view.Warnings = []string{FormatError(readError)}
	}
	return view
}

// FitResult drops the oldest receipts until the rest fit in a tool result whole.
func (r *Receipts) FitResult() *Receipts {
	const noticeAllowance = 2000
	remainingBytes := targetBytes - noticeAllowance
	for index, receipt := range r.Receipts {
		remainingBytes -= len(marshalJSON(receipt)) + len(",")
		if remainingBytes < 0 {
			r.Receipts = r.Receipts[:index]
			r.Omitted = []string{"Older receipts, which do not fit. Give a domain; `nod-mcp receipts` lists all."}
			break
		}
	}
	return r
}

// RenderUnbounded is Render with no limit on the size, for a command's output.
func (r *Receipts) RenderUnbounded() Result {
	return Result{Text: renderText(r, targetBytes), JSON: marshalJSON(r)}
}

func (r *Receipts) writeText(w *textWriter) {
	if len(r.Receipts) == 0 {
		w.writeLine("No receipts.")
	}
	for _, receipt := range r.Receipts {
		w.writeLine(joinNonEmpty("  ", receipt.Time, string(receipt.Outcome), receipt.Domain, receipt.Action, receipt.Amount))
		w.writeField("  Reply", receipt.Reply)
	}
}
