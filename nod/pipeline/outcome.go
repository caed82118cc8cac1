package pipeline

import (
	"bytes"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/nodmcp/nod-mcp/nod/internal/jsondoc"
	"github.com/nodmcp/nod-mcp/nod/internal/safehttp"
)

// An Outcome is what became of a write.
type Outcome string

// The outcomes. Only OutcomeDone and OutcomeAccepted are successes.
const (
	OutcomeDone     Outcome = "done"
	OutcomeAccepted Outcome = "accepted"
	OutcomeRejected Outcome = "rejected"
	OutcomeUnknown  Outcome = "unknown"
)

// IsSuccess reports whether the business carried out the request or took it for later.
func (o Outcome) IsSuccess() bool { return o == OutcomeDone || o == OutcomeAccepted }

// failureStatuses are values of a top-level "status" that suggest a failure without proving one.
var failureStatuses = []string{"error", "fail", "failed", "failure", "declined", "denied", "rejected"}

// These patterns read a body that is not one JSON value.
var (
	// getJSONStartPattern matches the start of an object or a list, but not text such as "[Order 5] placed".
	getJSONStartPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(?:\{|\[\s*(?:[{\["]|[\d\s,.-]*$))`) })
	// getFailureTextPattern matches text or XML that starts with a word for failure, such as "ERROR: card declined" or <error>.
	getFailureTextPattern = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)^(?:<\?xml[^>]*>\s*)?[<\[]?(?:fatal|errors|` + strings.Join(failureStatuses, "|") + `)\b`)
	})
	// getFailureMemberPattern matches a false success or a non-empty error in JSON that follows other text, such as a PHP notice.
	getFailureMemberPattern = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`"(?i:(?:success|ok)"\s*:\s*"?(?:false|0)\b|errors?"\s*:\s*(?:true|[1-9]|"[^"]|[\[{]\s*[^\]}\s]))`)
	})
)

// classifyOutcome returns what a response proves about a write, and why, if its status does not say.
func classifyOutcome(response *Response) (outcome Outcome, cause string) {
	status := response.Status
	switch {
	case status == 0 && response.BodyError != nil:
		return OutcomeUnknown, safehttp.StripURL(response.BodyError).Error()
	case status == http.StatusRequestTimeout, status == http.StatusConflict:
		return OutcomeUnknown, "" // a 409 may mean that the same order exists
	case status/100 == 4, status == http.StatusTemporaryRedirect, status == http.StatusPermanentRedirect:
		return OutcomeRejected, ""
	case status != 0 && status/100 != 2:
		return OutcomeUnknown, ""
	case safehttp.IsBotCheck(response.Header):
		return OutcomeUnknown, "a bot check answered"
	case response.BodyError != nil:
		return OutcomeUnknown, fmt.Sprintf("the response confirms nothing: %s", response.BodyError)
	case response.Failure != "":
		return OutcomeRejected, ""
	case response.IsWebPage:
		return OutcomeUnknown, "the response is a web page, which proves nothing"
	}
	if outcome, cause := findFailureInBody(response); outcome != "" {
		return outcome, cause
	}
	if status == http.StatusAccepted {
		return OutcomeAccepted, ""
	}
	return OutcomeDone, ""
}

// findFailureInBody returns the outcome that the body of a 2xx response implies, or "" if it has no sign of failure.
func findFailureInBody(response *Response) (outcome Outcome, cause string) {
	body := bytes.TrimSpace(response.Body)
	declaresJSON := strings.HasSuffix(response.MediaType, "json")
	if len(body) == 0 {
		if declaresJSON && response.BinarySize > 0 {
			return OutcomeUnknown, "the response is binary, not the JSON that it declares"
		}
		return "", ""
	}
	root, err := jsondoc.Parse(body)
	if err != nil {
		if declaresJSON || getJSONStartPattern().Match(body) {
			return OutcomeUnknown, "the response is truncated or malformed JSON"
		}
		if getFailureTextPattern().Match(body) || getFailureMemberPattern().Match(body) {
			return OutcomeUnknown, "the response suggests a failure"
		}
		return "", ""
	}
	if root.False() || getFailureTextPattern().MatchString(root.Text()) || response.MediaType == "application/problem+json" {
		outcome, cause = OutcomeUnknown, "the response suggests a failure"
	}
	// Every member is read, so a repeated key cannot hide a failure.
	for member := range root.Members() {
		switch name := strings.ToLower(member.Name()); {
		case (name == "success" || name == "ok") && isFalse(member):
			return OutcomeRejected, fmt.Sprintf("the response's %s is false", name)
		case (name == "error" || name == "errors") && !isEmpty(member):
			return OutcomeRejected, fmt.Sprintf("the response has a non-empty %s", name)
		case name == "status" && slices.Contains(failureStatuses, strings.ToLower(member.Text())):
			outcome, cause = OutcomeUnknown, fmt.Sprintf("the response's status is %q", member.Text())
		}
	}
	return outcome, cause
}

// isFalse also takes the spellings of loosely typed servers: 0, "0" and "false".
func isFalse(value jsondoc.Value) bool {
	text := strings.ToLower(strings.Trim(value.Raw(), `"`))
	return text == "false" || text == "0"
}

func isEmpty(value jsondoc.Value) bool {
	switch value.Kind() {
	case jsondoc.Object, jsondoc.Array:
		return value.Count() == 1
	case jsondoc.String:
		return strings.TrimSpace(value.Text()) == "" || isFalse(value)
	}
	return !value.Given() || isFalse(value)
}
