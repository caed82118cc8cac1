package report

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/nodmcp/nod-mcp/nod/internal/sanitize"
	"github.com/nodmcp/nod-mcp/nod/model"
	"github.com/nodmcp/nod-mcp/nod/pipeline"
)

const maxURLBytes = 2000

// A Reply is a business's response to a request or, for a dry run, the request alone.
type Reply struct {
	Outcome  pipeline.Outcome `json:"outcome,omitempty"`
	Notice   string           `json:"notice,omitempty"`
	DryRun   bool             `json:"dry_run,omitzero"`
	Status   int              `json:"status,omitzero"`
	Method   string           `json:"method,omitempty"`
	URL      string           `json:"url"`
	Embedded bool             `json:"embedded,omitzero"`
	Location string           `json:"location,omitempty"`
	// MediaType and Size stand for a binary response, which is at URL.
	MediaType string `json:"media_type,omitempty"`
	Size      int    `json:"size,omitzero"`
	NextPage  string `json:"next_page,omitempty"`

	Headers  []string     `json:"headers,omitempty"`
	Body     string       `json:"body,omitempty"`
	Price    string       `json:"price,omitempty"`
	Verdict  model.Answer `json:"verdict,omitempty"`
	Reason   string       `json:"reason,omitempty"`
	Approval string       `json:"approval,omitempty"`
	Payload
	Notices

	shoppingAction string // "" unless the response is a shop's
}

func newPlanReply(plan *pipeline.Plan, now time.Time) *Reply {
	reply := &Reply{Method: plan.Preview.Method, URL: sanitize.Truncate(plan.Preview.URL, maxURLBytes), Embedded: plan.Manifest.Embedded}
	reply.Warnings = append(listVerdictWarnings(plan.Manifest, plan.Verdict, now), plan.Preview.Warnings...)
	return reply
}

func newResultReply(result *pipeline.Result, now time.Time) *Reply {
	response := result.Response
	reply := newPlanReply(result.Plan, now)
	reply.shoppingAction = getShoppingAction(result)
	reply.Outcome = result.Outcome
	reply.Notice = response.Notice
	reply.Status = response.Status
	reply.Location = sanitize.Truncate(result.Location, maxURLBytes)
	reply.NextPage = sanitize.Truncate(response.NextPage, maxURLBytes)
	reply.Warnings = append(reply.Warnings, response.Warnings...)
	if response.BinarySize != 0 {
		reply.MediaType = cmp.Or(response.MediaType, "application/octet-stream")
		reply.Size = max(response.BinarySize, 0)
		reply.URL = sanitize.Truncate(cmp.Or(response.URL, reply.URL), maxURLBytes)
	}
	return reply
}

// NewQueryReply presents the response to a query. selector may be nil.
// offset counts the matches of a selector, or the characters of a response that is not JSON.
func NewQueryReply(ctx context.Context, result *pipeline.Result, selector *Selector, offset int, now time.Time) (*Reply, error) {
	reply := newResultReply(result, now)
	if reply.MediaType != "" {
		return reply, nil
	}
	body := getResponseBody(result, now, &reply.Notices)
	root, syntaxError := parseJSON(body)
	var err error
	switch {
	case syntaxError != nil && selector != nil:
		err = fmt.Errorf("select needs a JSON response, and this one is not (%w); ask again without select", syntaxError)
	case syntaxError != nil:
		if strings.HasSuffix(result.Response.MediaType, "json") && len(body) > 0 {
			reply.Warnings = append(reply.Warnings, fmt.Sprintf("The response is labelled JSON but is given as text: %s.", syntaxError))
		}
		err = reply.setTextPage(string(body), offset)
	case selector != nil:
		err = reply.setMatches(ctx, root, selector, offset, &reply.Notices)
	case offset > 0:
		err = errors.New("offset pages a text response or the matches of select; this response is JSON, so give select too")
	case !reply.setValue(root):
		reply.addOmitted("The response (%d bytes) is too large to return, and has the shape shown. "+
			"Ask again with select, a JSONPath such as $.items[?@.price < 15].name.", len(body))
	}
	if err != nil {
		return nil, err
	}
	if reply.NextOffset > 0 {
		reply.addOmitted("There is more; ask again with offset %d.", reply.NextOffset)
	}
	return reply, nil
}

// getResponseBody returns the body of a response or, for an offer that the manifest itself answers, the manifest's hours.
func getResponseBody(result *pipeline.Result, now time.Time, notices *Notices) []byte {
	if result.Plan.Verdict.Offer.Binding.Protocol() != model.ProtocolManifest {
		return result.Response.Body
	}
	business := &result.Plan.Manifest.Business
	return marshalJSON(struct {
		Locations []Location `json:"locations,omitempty"`
		HoursText []string   `json:"hours_text,omitempty"`
	}{Locations: newLocations(business.Locations, now, notices), HoursText: business.HoursText})
}

// NewActionReply presents the response to a call of pipeline.Runner.Perform. It never invites a second call.
func NewActionReply(result *pipeline.Result, now time.Time) *Reply {
	reply := newResultReply(result, now)
	body := getResponseBody(result, now, &reply.Notices)
	if root, err := parseJSON(body); err == nil && reply.setValue(root) {
		return reply
	}
	_ = reply.setTextPage(string(body), 0) // only an offset above 0 can be wrong
	if reply.NextOffset > 0 {
		reply.NextOffset = 0
		reply.addOmitted("The rest of the response, which is too large. The request was sent: do not repeat it.")
	}
	return reply
}

// NewDryRun presents a request that was not sent. approvalChannel is a sentence that says how this client would ask the person.
func NewDryRun(plan *pipeline.Plan, approvalChannel string, now time.Time) *Reply {
	preview := &plan.Preview
	reply := newPlanReply(plan, now)
	reply.DryRun = true
	reply.Body = sanitize.EscapeInvisible(string(preview.Body))
	reply.Verdict = plan.Verdict.Answer
	reply.Reason = sanitize.Truncate(plan.Verdict.Reason, maxProseBytes)
	for _, name := range slices.Sorted(maps.Keys(preview.Header)) {
		reply.Headers = append(reply.Headers, sanitize.EscapeInvisible(name+": "+strings.Join(preview.Header[name], ", ")))
	}
	if preview.Price != nil {
		reply.Price = preview.Price.String()
	}
	switch {
	case plan.PreconditionError != nil:
		reply.Approval = "It would be refused: " + sanitize.Truncate(plan.PreconditionError.Error(), 2*maxProseBytes)
	case len(plan.ApprovalReasons) > 0:
		reply.Approval = approvalChannel + " " + sanitize.Truncate(strings.Join(plan.ApprovalReasons, " "), 2*maxProseBytes)
	default:
		reply.Approval = "It would be sent unasked: the person would not be asked."
	}
	return reply
}

func (r *Reply) writeText(w *textWriter) {
	request := joinNonEmpty(" ", r.Method, r.URL, textIf(r.Embedded, "(the embedded demo)"))
	if r.DryRun {
		w.writeLine("Dry run: nothing was sent.")
		w.writeField("Request", request)
		w.writeField("Headers", strings.Join(r.Headers, "; "))
		w.writeField("Body", r.Body)
		w.writeField("The business's price", r.Price)
		w.writeLine("Verdict: ", string(r.Verdict), ". ", r.Reason)
		w.writeLine(r.Approval)
		return
	}
	origin := "From "
	if r.Status != 0 {
		origin = "HTTP " + strconv.Itoa(r.Status) + " from "
	}
	w.writeLine(joinNonEmpty(" ", describeOutcome(r.Outcome, r.Notice), origin+request))
	w.writeField("Location", r.Location)
	// The matches of select are not in the form of a shopping result.
	if r.Matches != nil || !writeShoppingData(w, r.shoppingAction, r.Data) {
		r.Payload.writeText(w)
	}
	switch {
	case r.MediaType != "":
		w.writeLine("The response is a file (", r.MediaType, textIf(r.Size > 0, ", "+strconv.Itoa(r.Size)+" bytes"), "), at the URL above.")
	case r.Data == nil && r.Text == "" && r.Shape == "":
		w.writeLine("The response is empty.")
	}
	w.writeField("Next page", r.NextPage)
}

func describeOutcome(outcome pipeline.Outcome, notice string) string {
	switch {
	case outcome == pipeline.OutcomeAccepted:
		return "Accepted. The business has the request and has not yet carried it out: check its status, and do not repeat it."
	case notice != "":
		// A checkout only makes a link, so "Done." would read as a placed order.
		return notice
	}
	return textIf(outcome == pipeline.OutcomeDone, "Done.")
}
