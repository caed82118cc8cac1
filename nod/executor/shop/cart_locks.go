package shop

import (
	"context"
	"sync"
	"sync/atomic"
)

// cartLocks holds one lock for each cart that is being written.
type cartLocks struct {
	released   sync.Map      // by cart ID, a channel that is closed when the lock is released
	writeCount atomic.Uint64 // the writes to any cart that have ended
}

// lockCart waits for a cart's lock until ctx is done.
func (l *cartLocks) lockCart(ctx context.Context, cartID string) (unlock func(), err error) {
	released := make(chan struct{})
	for {
		holder, isHeld := l.released.LoadOrStore(cartID, released)
		if !isHeld {
			return func() {
				l.writeCount.Add(1)
				l.released.Delete(cartID)
				close(released)
			}, nil
		}
		select {
		case <-holder.(chan struct{}):
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		}
	}
}
