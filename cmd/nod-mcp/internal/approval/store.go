package approval

import (
	"crypto/rand"
	"errors"
	"sync"
	"time"

	"github.com/nodmcp/nod-mcp/nod/pipeline"
)

const (
	maxPendingPrompts = 3
	// roundTripReservation is how long a round-trip form excludes other prompts. A client that abandons such a form
	// does not tell the server, so after this time the form yields to an identical request, or to one that needs its slot.
	roundTripReservation = 15 * time.Second
)

// An approvalStore holds the prompts of all channels by Prompt.ID. An answer is consumed by at most one call.
type approvalStore struct {
	mutex   sync.Mutex
	records map[string]*record
}

// lock acquires the mutex, and brings every record up to date with the clock.
func (s *approvalStore) lock() {
	s.mutex.Lock()
	for id, record := range s.records {
		if record.status.state.isRevocable() && record.getAge() >= promptLifetime {
			record.setStatus(status{state: stateExpired, err: errExpired})
		}
		if record.isObsolete() {
			delete(s.records, id)
		}
	}
}

// joinPrompt returns the record of an identical request, or else a new one, which the caller must show on channel.
func (s *approvalStore) joinPrompt(prompt *pipeline.Prompt, channel channel) (joined *record, isNew bool, err error) {
	s.lock()
	defer s.mutex.Unlock()
	existing, displaced, err := s.findSlot(prompt.ID)
	if existing != nil || err != nil {
		return existing, false, err
	}
	if displaced != nil {
		displaced.setStatus(status{state: stateExpired, err: errExpired})
	}
	created := &record{id: prompt.ID, channel: channel, view: newPromptView(prompt.Plan), token: rand.Text()}
	created.status = status{state: statePending, enteredAt: time.Now(), changed: make(chan struct{})}
	created.expiryTimer = time.AfterFunc(promptLifetime, func() { s.getStatus(created) })
	s.records[prompt.ID] = created
	return created, true, nil
}

// findSlot returns the record that a prompt with this id would join, or the one that it would displace, or why it is refused.
func (s *approvalStore) findSlot(id string) (existing, displaced *record, err error) {
	canDisplace := func(r *record) bool { return r.channel == channelRoundTripForm && r.getAge() >= roundTripReservation }
	switch same := s.records[id]; {
	case same == nil:
	case canDisplace(same):
		return nil, same, nil
	case same.channel == channelRoundTripForm, same.status.state == stateSending:
		return nil, nil, errDuplicate
	case same.status.state == stateDeclined:
		return nil, nil, same.status.err
	default:
		return same, nil, nil
	}
	pendingCount := 0
	for _, record := range s.records {
		if record.status.state == statePending {
			pendingCount++
		}
		if canDisplace(record) {
			displaced = record
		}
	}
	switch {
	case pendingCount < maxPendingPrompts:
		return nil, nil, nil
	case displaced != nil:
		return nil, displaced, nil
	}
	return nil, nil, errTooManyPrompts
}

// peekPrompt is joinPrompt for a dry run. Its record is nil if a new prompt would be shown.
func (s *approvalStore) peekPrompt(id string) (*record, error) {
	s.lock()
	defer s.mutex.Unlock()
	existing, _, err := s.findSlot(id)
	return existing, err
}

// redeemToken spends a round trip's token whatever the answer is, and returns the ID of the prompt that it was issued for.
func (s *approvalStore) redeemToken(token string) (promptID string, err error) {
	s.lock()
	defer s.mutex.Unlock()
	for _, record := range s.records {
		if record.channel == channelRoundTripForm && record.token == token {
			record.setStatus(status{state: stateFinished})
			return record.id, nil
		}
	}
	return "", errUnknownToken
}

func (s *approvalStore) getStatus(record *record) status {
	s.lock()
	defer s.mutex.Unlock()
	return record.status
}

func (s *approvalStore) hasWaiter(record *record) bool {
	s.lock()
	defer s.mutex.Unlock()
	return record.waiterCount > 0
}

// recordAnswer approves a pending prompt if refusal is nil. Any other answer ends the prompt, unless a call has consumed its approval.
// A repeated or late answer changes nothing.
func (s *approvalStore) recordAnswer(record *record, refusal error) {
	s.lock()
	defer s.mutex.Unlock()
	switch current := record.status.state; {
	case refusal == nil && current == statePending:
		record.setStatus(status{state: stateApproved})
	case refusal == nil || !current.isRevocable():
	case errors.Is(refusal, errDeclined):
		record.setStatus(status{state: stateDeclined, err: refusal})
	default:
		record.setStatus(status{state: stateCancelled, err: refusal})
	}
}
