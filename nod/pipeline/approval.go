package pipeline

import (
	"context"
	"time"
)

// An Approver asks a person whether to send a request.
type Approver interface {
	// RequestApproval returns an Approval at most once for each answer of the person.
	// If the person declined, has not answered yet or cannot be asked, it returns an error that says so,
	// which the Runner wraps in a *RequestRefusedError.
	RequestApproval(ctx context.Context, prompt *Prompt) (Approval, error)
}

// A Prompt is all that a person is shown of a request. Every string in it is untrusted text.
type Prompt struct {
	// ID is equal for two prompts exactly when an approval of one holds for the other.
	ID string
	*Plan
}

// An Approval is a person's consent to one request.
type Approval struct {
	// AnsweredAt is when the person answered, by time.Now. Unless that was before
	// the call began, the Runner revalidates the manifest again before it sends.
	AnsweredAt time.Time
	// RevalidationDeadline, if not zero, is when that revalidation must end, so that the call ends before its client times out.
	RevalidationDeadline time.Time
	// ReportResult, if not nil, is called once with the values that Runner.Perform returns.
	ReportResult func(*Result, error)
}
