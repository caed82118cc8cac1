package transport

import (
	"context"
	"encoding/json/jsontext"
	"time"

	"github.com/mark3labs/mcp-go/mcp"
)

const (
	// admissionTimeout bounds how long a request can keep the reader from the cancellations and elicitation answers behind it.
	admissionTimeout = 2 * time.Second
	// maxQueuedRefusals refused requests, each with an ID of up to maxQueuedIDBytes, can wait for the client to read.
	maxQueuedRefusals = 100_000
	maxQueuedIDBytes  = 128
)

// acquireQuota applies backpressure while requests keep finishing. Once they stall, it refuses without waiting.
func (t *stdioServer) acquireQuota(ctx context.Context, q quota) bool {
	isAdmitted := q.tryAcquire()
	if !isAdmitted && !t.isOverloaded {
		waiting, cancel := context.WithTimeout(ctx, admissionTimeout)
		defer cancel()
		isAdmitted = q.acquire(waiting) == nil
	}
	t.isOverloaded = !isAdmitted
	return isAdmitted
}

// queueRefusal answers a request that was not admitted from another goroutine, so that unread output does not stop the reader.
func (t *stdioServer) queueRefusal(ctx context.Context, id jsontext.Value) {
	if len(id) > maxQueuedIDBytes {
		t.writeRefusal(id)
		return
	}
	if t.refusedIDs == nil {
		t.refusedIDs = make(chan jsontext.Value, maxQueuedRefusals)
		t.refusalWriter.Go(func() {
			for id := range t.refusedIDs {
				t.writeRefusal(id)
			}
		})
	}
	select {
	case t.refusedIDs <- id:
	case <-ctx.Done():
	}
}

func (t *stdioServer) writeRefusal(id jsontext.Value) {
	t.session.writeMessage(context.Background(), newErrorResponse(id, mcp.INTERNAL_ERROR, overloadReason))
}

// flushRefusals writes the queued refusals. The reader calls it at the end of the input.
func (t *stdioServer) flushRefusals() {
	if t.refusedIDs != nil {
		close(t.refusedIDs)
		t.refusalWriter.Wait()
	}
}
