package approval

import "time"

const (
	promptLifetime  = 10 * time.Minute // of a prompt with no answer, and of an approval that no call has consumed
	declineCooldown = time.Minute      // for which a request that was declined on the page gets no new page
)

// A channel is where a prompt is shown.
type channel uint8

const (
	channelPage          channel = iota
	channelLegacyForm            // an elicitation/create request, before revision 2026-07-28
	channelRoundTripForm         // an input_required result, which the client answers in a new call
	channelTerminal
)

// A state is a stage in the life of a prompt. The page's template and URL use these names.
type state string

const (
	statePending   state = "pending"
	stateApproved  state = "approved" // and no call has consumed the approval yet
	stateSending   state = "sending"
	stateFinished  state = "finished"
	stateDeclined  state = "declined"
	stateExpired   state = "expired"
	stateCancelled state = "cancelled"
)

// isRevocable reports whether the request can still be stopped.
func (s state) isRevocable() bool { return s == statePending || s == stateApproved }

func (s state) isFinal() bool { return !s.isRevocable() && s != stateSending }

// A status is an immutable snapshot of a record's state.
type status struct {
	state     state
	enteredAt time.Time
	err       error       // why nothing is sent, in the states declined, expired and cancelled
	result    *resultView // in the state finished
	changed   chan struct{}
}

// A record is one prompt, shared by all calls with its ID. The store's mutex guards its mutable fields.
type record struct {
	id      string
	channel channel
	view    *promptView
	token   string // a random secret: the page's path, or the requestState of a round trip

	status      status
	waiterCount int
	expiryTimer *time.Timer
}

// setStatus wakes everything that waits for a change.
func (r *record) setStatus(next status) {
	close(r.status.changed)
	next.enteredAt = time.Now()
	next.changed = make(chan struct{})
	r.status = next
	if next.state == stateApproved {
		r.expiryTimer.Reset(promptLifetime)
	} else {
		r.expiryTimer.Stop()
	}
}

// getAge is the time in the current state by the wall clock, which unlike a timer keeps running while a laptop sleeps.
func (r *record) getAge() time.Duration {
	return max(time.Since(r.status.enteredAt), time.Now().Round(0).Sub(r.status.enteredAt))
}

// isObsolete reports whether a new call with this record's ID gets a new prompt.
func (r *record) isObsolete() bool {
	if r.status.state == stateDeclined && r.channel == channelPage {
		return r.getAge() >= declineCooldown
	}
	return r.status.state.isFinal()
}
