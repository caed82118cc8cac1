package approval

import (
	"errors"
	"fmt"
)

// The reasons for which a request is not approved. Each tells the agent what to do next.
var (
	errDeclined     = errors.New("the person did not approve")
	errPageDeclined = fmt.Errorf("%w: they declined it in their browser. Do not try again unless they say so", errDeclined)

	// Some clients decline or cancel a form without showing it.
	errFormDeclined = fmt.Errorf("%w. Do not try again unless they say so. "+
		"If the client showed them no form, set NOD_APPROVAL=browser", errDeclined)
	errFormCancelled = errors.New("the form was cancelled, so the person did not approve. " +
		"If the client showed them no form, set NOD_APPROVAL=browser")
	errFormUnsupported = errors.New("a person must approve it, and this client cannot ask: it has no form elicitation")
	errNoTerminal      = errors.New("a person must approve it, and this process has no terminal")

	errFormUnanswered = errors.New("the person has not answered the client's form yet, so nothing was sent. " +
		"Ask them to answer it, and call again with the same arguments")
	errPageUnanswered = errors.New("the person has not answered the approval page in their browser yet, so nothing was sent. " +
		"Ask them to answer it (a closed tab can be reopened from the browser's history), and call again with the same arguments")
	errCommandUnanswered = errors.New("the approval page was not answered within NOD_APPROVAL_WAIT, so nothing was sent. " +
		"Call again to open a new page")

	errExpired        = errors.New("the prompt expired after 10 minutes. Call again for a new prompt")
	errTooManyPrompts = fmt.Errorf("%d prompts are already pending, which is the limit. Call again when the person has answered one",
		maxPendingPrompts)
	errDuplicate = errors.New("this call is a duplicate: another call is handling an identical request, and gets its result. " +
		"Do not repeat it; list_receipts shows whether it was sent")
	errDisconnected = errors.New("the client disconnected before the request was approved")
	errClosed       = errors.New("nod-mcp stopped before the request was sent")

	errUnknownToken = errors.New("the approval in requestState has expired, was used before, or is not ours. " +
		"Call again for a new prompt")
	errTokenMismatch = errors.New("the approval was for another request, or the business has changed its terms since. " +
		"Call again for a new prompt")
)
