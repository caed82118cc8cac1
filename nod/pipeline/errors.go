package pipeline

import (
	"cmp"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/nodmcp/nod-mcp/nod/internal/safehttp"
	"github.com/nodmcp/nod-mcp/nod/internal/sanitize"
	"github.com/nodmcp/nod-mcp/nod/model"
)

// maxQuotedBytes bounds the part of a response that an error quotes.
const maxQuotedBytes = 1500

// A RequestRefusedError says why nothing was sent.
type RequestRefusedError struct {
	Action   string
	Domain   model.Domain
	Cause    error
	Fallback *model.HumanFallback // nil if a person cannot help
}

func (p *Plan) refuse(cause error) *RequestRefusedError {
	return &RequestRefusedError{Action: p.Question.Action, Domain: p.Manifest.Domain, Cause: cause, Fallback: p.Verdict.Fallback}
}

func (p *Plan) refusef(format string, args ...any) error {
	return p.refuse(fmt.Errorf(format, args...))
}

func (e *RequestRefusedError) Error() string {
	message := fmt.Sprintf("Nothing was sent for %q at %s: %s.", e.Action, e.Domain, strings.TrimSuffix(e.Cause.Error(), "."))
	if e.Fallback != nil {
		message += fmt.Sprintf(" Human fallback: %.2600s", e.Fallback)
	}
	return message
}

func (e *RequestRefusedError) Unwrap() error { return e.Cause }

// A ResponseError is a request that was sent and did not succeed. For a write, its text starts with the outcome.
type ResponseError struct{ *Result }

func (e *ResponseError) Error() string {
	parts := []string{e.describeResponse() + ".", e.formatAdvice()}
	if e.Location != "" {
		parts = append(parts, fmt.Sprintf("Location: %.600s", e.Location))
	}
	parts = append(parts, e.Response.Warnings...)
	// The business's own words come last, where they cannot pass for ours.
	if quoted := collapseWhitespace(cmp.Or(e.Response.Failure, string(e.Response.Body)), maxQuotedBytes); quoted != "" {
		parts = append(parts, "The business answered: "+quoted)
	}
	return strings.Join(parts, " ")
}

func (e *ResponseError) describeResponse() string {
	status := e.Response.Status
	description := "No response from "
	switch {
	case status != 0 && (status/100 != 2 || e.Response.Failure == ""):
		description = safehttp.FormatStatus(status) + " from "
	case e.Response.Failure != "":
		description = "An error from "
	}
	description += e.Plan.describeRequest()
	if e.cause != "" {
		description += ": " + e.cause
	}
	switch e.Outcome {
	case OutcomeRejected:
		return "Rejected. " + description
	case OutcomeUnknown:
		return "Unknown outcome. " + description
	}
	return description
}

func (e *ResponseError) formatAdvice() string {
	status := e.Response.Status
	login := "nod-mcp login " + e.Plan.Manifest.Domain.String()
	credential := e.Plan.session.credential
	if credential.scheme == schemeOAuth2 {
		login += " --oauth"
	}
	switch {
	case e.Outcome == OutcomeUnknown && e.Plan.Preview.Commitment == CommitmentDraft:
		return "The cart may have changed. Do not repeat the call before view_cart shows what it holds."
	case e.Outcome == OutcomeUnknown:
		return "The business may have carried it out. Do not repeat the call; check its status, or ask the business."
	case e.isBotCheck:
		return "The site blocks automated visitors with a bot check."
	case status == http.StatusUnauthorized && credential.Secret != "":
		return "The credential is wrong or expired. Ask the person to log in again: " + login
	case status == http.StatusUnauthorized:
		return "No credential went with it: the manifest asks for none here, or none is saved. The person can save one: " + login
	case e.retryAfter != nil:
		return fmt.Sprintf("The business asks for a pause (Retry-After): retry in %s.", e.retryAfter.Delay.Round(time.Second))
	case status/100 == 3:
		return "A write follows no redirect; the business must publish the new URL."
	case status == http.StatusTooManyRequests, status/100 == 5:
		return "Retry later."
	}
	return "Check params against read_api_docs."
}

// describeRequest names the request by its endpoint, which holds no param.
func (p *Plan) describeRequest() string {
	return strings.TrimSpace(fmt.Sprintf("%s %.300s", p.Preview.Method, p.Verdict.Offer.URL))
}

// collapseWhitespace returns the start of text on one line, with each run of white space as one space.
func collapseWhitespace(text string, maxBytes int) string {
	const maxIndentationFactor = 8
	fields := strings.Fields(sanitize.Truncate(text, maxIndentationFactor*maxBytes))
	return sanitize.Truncate(sanitize.Line(strings.Join(fields, " ")), maxBytes)
}
