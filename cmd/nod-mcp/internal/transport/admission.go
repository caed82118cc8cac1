package transport

import (
	"context"
	"fmt"

	"github.com/mark3labs/mcp-go/mcp"
	"golang.org/x/sync/semaphore"
)

// Requests in flight are bounded apart from package memorybudget: a request stays in memory while its handler waits
// for that budget, so charging both to it could deadlock.
const (
	// poolBytes is the size of each pool. The pool of small requests admits about 3,000.
	poolBytes = 56 << 20
	// requestOverheadBytes stands for a request's goroutine and contexts.
	requestOverheadBytes = 16 << 10
	// resourceResponseBytes stands for a manifest in a response that the client has not read yet.
	resourceResponseBytes = 512 << 10
	// largeRequestBytes is the estimate from which a request draws on the pool of large requests.
	largeRequestBytes = 64 << 10
	// mcp-go keeps about messageCopyCount copies of a message, and bytesPerValue for each value in it.
	messageCopyCount = 4
	bytesPerValue    = 128
)

var overloadReason = fmt.Sprintf(
	"the requests in flight have reached the limit of %d MiB; nothing was done, so call again after one of them finishes", poolBytes>>20)

// An admissionControl bounds the memory of the requests in flight. It has two pools because a semaphore is
// first in, first out: in one pool, a large request that waits would delay every small one.
type admissionControl struct {
	smallRequests *semaphore.Weighted
	largeRequests *semaphore.Weighted
}

func newAdmissionControl() admissionControl {
	return admissionControl{smallRequests: semaphore.NewWeighted(poolBytes), largeRequests: semaphore.NewWeighted(poolBytes)}
}

// A quota is one request's share of a pool.
type quota struct {
	pool      *semaphore.Weighted
	byteCount int64
}

func (a admissionControl) getQuota(m *message) quota {
	byteCount := int64(requestOverheadBytes + messageCopyCount*len(m.raw) + bytesPerValue*m.valueCount)
	if m.method == mcp.MethodResourcesRead {
		byteCount += resourceResponseBytes
	}
	if byteCount < largeRequestBytes {
		return quota{pool: a.smallRequests, byteCount: byteCount}
	}
	return quota{pool: a.largeRequests, byteCount: min(byteCount, poolBytes)}
}

func (q quota) tryAcquire() bool { return q.pool.TryAcquire(q.byteCount) }

func (q quota) acquire(ctx context.Context) error { return q.pool.Acquire(ctx, q.byteCount) }

func (q quota) release() { q.pool.Release(q.byteCount) }
