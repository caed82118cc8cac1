package approval

import (
	"context"
	"time"

	"github.com/nodmcp/nod-mcp/nod/pipeline"
)

// A waitLimit ends one call's wait for an answer. The prompt itself stays pending after the deadline.
type waitLimit struct {
	deadline     time.Time
	timeoutError error
	// revalidationDeadline bounds the work between the answer and the write, or is zero.
	revalidationDeadline time.Time
	disconnected         <-chan struct{} // closed when the client has gone; may be nil
}

// waitForApproval blocks until the record is answered, and consumes its approval unless another call has.
func (s *approvalStore) waitForApproval(ctx context.Context, record *record, limit waitLimit) (pipeline.Approval, error) {
	s.lock()
	record.waiterCount++
	current := record.status
	s.mutex.Unlock()
	if current.state == statePending {
		select {
		case <-current.changed:
		case <-ctx.Done():
		case <-limit.disconnected:
		case <-time.After(time.Until(limit.deadline)):
		}
	}

	s.lock()
	defer s.mutex.Unlock()
	record.waiterCount--
	if interruption := limit.checkInterruption(ctx); interruption != nil {
		// A page outlives a cancelled call, because a client cancels a call that times out and the agent then repeats it.
		isAbandoned := record.waiterCount == 0 && record.channel != channelPage
		if isAbandoned && record.status.state.isRevocable() {
			record.setStatus(status{state: stateCancelled, err: interruption})
		}
		return pipeline.Approval{}, interruption
	}
	switch record.status.state {
	case statePending:
		return pipeline.Approval{}, limit.timeoutError
	case stateApproved:
		approval := s.consumeApproval(record)
		approval.RevalidationDeadline = limit.revalidationDeadline
		return approval, nil
	case stateSending, stateFinished:
		return pipeline.Approval{}, errDuplicate
	default:
		return pipeline.Approval{}, record.status.err
	}
}

// consumeApproval requires the mutex.
func (s *approvalStore) consumeApproval(record *record) pipeline.Approval {
	answeredAt := record.status.enteredAt
	record.setStatus(status{state: stateSending})
	return pipeline.Approval{AnsweredAt: answeredAt, ReportResult: func(result *pipeline.Result, err error) {
		view := newResultView(result, err)
		s.lock()
		defer s.mutex.Unlock()
		record.setStatus(status{state: stateFinished, result: view})
	}}
}

// checkInterruption returns why the call is no longer live, or nil.
func (l waitLimit) checkInterruption(ctx context.Context) error {
	select {
	case <-l.disconnected:
		return errDisconnected
	default:
		return context.Cause(ctx)
	}
}
