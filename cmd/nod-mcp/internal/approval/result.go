package approval

import (
	"cmp"
	"encoding/json/jsontext"
	"errors"

	"github.com/nodmcp/nod-mcp/nod/pipeline"
	"github.com/nodmcp/nod-mcp/nod/report"
)

// A resultView is what became of an approved request.
type resultView struct {
	// Outcome is a pipeline.Outcome, or "" if the request was not sent.
	Outcome  pipeline.Outcome
	Cause    string // why it was not sent
	Notice   string
	Warnings []string
	Reply    details
}

// newResultView takes the values that Runner.Perform returns.
func newResultView(result *pipeline.Result, err error) *resultView {
	if failure, isSent := errors.AsType[*pipeline.ResponseError](err); isSent {
		result = failure.Result
	}
	if result == nil {
		return &resultView{Cause: formatProse(err.Error(), maxValueLength)}
	}
	response := result.Response
	view := &resultView{
		Outcome:  result.Outcome,
		Notice:   formatProse(response.Notice, maxValueLength),
		Warnings: formatSentences(response.Warnings),
	}
	switch {
	case view.Outcome != "":
	case err == nil: // a read that needed approval has no outcome of its own
		view.Outcome = pipeline.OutcomeDone
	default:
		view.Outcome = pipeline.OutcomeRejected
	}
	if body := jsontext.Value(response.Body); body.Kind() == '{' && body.IsValid() {
		view.Reply.addValue("", body, 0)
	} else if text := cmp.Or(response.Failure, string(body)); text != "" {
		view.Reply.Fields = []field{{Label: "Reply", Value: formatProse(report.SanitizeLine(text), maxValueLength)}}
	}
	if result.Location != "" {
		view.Reply.Fields = append(view.Reply.Fields, field{Label: "Location", Value: formatProse(result.Location, maxValueLength)})
	}
	return view
}
