package httpcache

import (
	"context"
	"errors"
	"time"

	"github.com/nodmcp/nod-mcp/nod/internal/fairshare"
	"github.com/nodmcp/nod-mcp/nod/memorybudget"
)

var errFetchPanicked = errors.New("internal error in a fetch that this call shared")

type recordFetchFunc func(ctx context.Context, stale *record) (*record, error)

// A sharedFetch is a fetch in progress. Its first caller runs it, and it is cancelled when its last caller is.
// singleflight cannot express that, and would need another goroutine.
type sharedFetch struct {
	key         typedKey
	startTime   time.Time
	cancel      context.CancelFunc
	callerCount int // guarded by Cache.mutex

	done   chan struct{} // closed when result and err are set
	result *record
	err    error
}

func (c *Cache) loadRecord(ctx context.Context, key typedKey, revalidate bool, fetch recordFetchFunc) (*record, error) {
	// The fetch may need a memory slot that this call holds.
	if err := memorybudget.Suspend(ctx); err != nil {
		return nil, err
	}
	// The first fetch found in progress began before this call, so its result cannot count as a revalidation.
	for mustSkipFetch := revalidate; ctx.Err() == nil; mustSkipFetch = false {
		c.mutex.Lock()
		stored, isFresh := c.getRecord(key)
		shared, isInProgress := c.fetches[key]
		switch {
		case isFresh && !revalidate:
			c.mutex.Unlock()
			return stored, nil
		case !isInProgress:
			fetchCtx, cancel := context.WithCancel(context.WithoutCancel(ctx))
			shared = &sharedFetch{
				key: key, startTime: time.Now(), cancel: cancel, callerCount: 1, done: make(chan struct{}), err: errFetchPanicked,
			}
			c.fetches[key] = shared
			c.mutex.Unlock()
			return c.runFetch(ctx, shared, func() (*record, error) { return fetch(fetchCtx, stored) })
		}
		shared.callerCount++
		var stalled <-chan time.Time // nil, and so never ready, for a caller within the limit
		if shared.callerCount > fairshare.MaxQueueLength {
			stalled = time.After(fairshare.StallTimeout - time.Since(shared.startTime))
		}
		c.mutex.Unlock()

		select {
		case <-shared.done:
			if !mustSkipFetch {
				return shared.result, shared.err
			}
		case <-stalled:
			c.leaveFetch(shared)
			return nil, fairshare.ErrQueueStalled
		case <-ctx.Done():
			c.leaveFetch(shared)
		}
	}
	return nil, context.Cause(ctx)
}

func (c *Cache) runFetch(ctx context.Context, shared *sharedFetch, fetch func() (*record, error)) (*record, error) {
	stopWatching := context.AfterFunc(ctx, func() { c.leaveFetch(shared) })
	defer c.finishFetch(shared)
	defer stopWatching()
	shared.result, shared.err = fetch()
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	return shared.result, shared.err
}

// leaveFetch cancels a fetch that has no caller left. A later caller then starts a new one.
func (c *Cache) leaveFetch(shared *sharedFetch) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	shared.callerCount--
	if shared.callerCount == 0 && c.fetches[shared.key] == shared {
		delete(c.fetches, shared.key)
		shared.cancel()
	}
}

func (c *Cache) finishFetch(shared *sharedFetch) {
	defer close(shared.done)
	defer shared.cancel()
	c.mutex.Lock()
	defer c.mutex.Unlock()
	// A cancelled fetch may have skipped a source, so its result is not stored.
	if c.fetches[shared.key] != shared {
		return
	}
	delete(c.fetches, shared.key)
	if shared.err == nil && shared.result.isStorable {
		c.getRecords().Set(shared.key, shared.result)
	} else {
		c.getRecords().Invalidate(shared.key)
	}
}
