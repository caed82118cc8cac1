package transport

import (
	"context"
	"sync"
	"sync/atomic"

	"github.com/mark3labs/mcp-go/mcp"
)

// A stdioRequest is a request in flight.
type stdioRequest struct {
	*message
	key       string // the normalized ID
	quota     quota
	ctx       context.Context // done once the client has cancelled the request
	cancel    context.CancelFunc
	isHandled atomic.Bool // from here on the client may have the response, and may reuse the ID
}

// A requestTable holds the requests in flight, so that they can be cancelled and waited for.
type requestTable struct {
	mutex     sync.Mutex
	isClosed  bool
	byID      map[string]*stdioRequest
	remaining sync.WaitGroup
}

// addRequest returns nil once the table is closed. A request whose ID is in use is added as a refusal.
func (t *requestTable) addRequest(m *message, q quota) *stdioRequest {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	if t.isClosed {
		return nil
	}
	request := &stdioRequest{message: m, key: normalizeID(m.id), quota: q}
	// The server's shutdown does not cancel a request, so that an order in flight is finished.
	request.ctx, request.cancel = context.WithCancel(context.Background())
	if earlier := t.byID[request.key]; earlier != nil && !earlier.isHandled.Load() {
		m.refusal = newErrorResponse(nil, mcp.INVALID_REQUEST, "Request ID is already in use")
	} else if isValidID(m.id) {
		t.byID[request.key] = request
	}
	t.remaining.Add(1)
	return request
}

func (t *requestTable) removeRequest(request *stdioRequest) {
	request.cancel()
	request.quota.release()
	t.mutex.Lock()
	defer t.mutex.Unlock()
	if t.byID[request.key] == request {
		delete(t.byID, request.key)
	}
	t.remaining.Done()
}

func (t *requestTable) cancelRequest(cancellation *message) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	if request := t.byID[normalizeID(cancellation.cancelledID)]; request != nil {
		request.cancel()
	}
}

// closeTable refuses further requests, and returns a channel that is closed when those in flight have finished.
func (t *requestTable) closeTable() <-chan struct{} {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	t.isClosed = true
	finished := make(chan struct{})
	go func() {
		t.remaining.Wait()
		close(finished)
	}()
	return finished
}
