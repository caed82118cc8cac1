package fairshare_test

import (
	"errors"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/nodmcp/nod-mcp/nod/internal/expect"
	"github.com/nodmcp/nod-mcp/nod/internal/fairshare"
)

// countRefusals makes callCount calls at once, of which 64 at a time each hold the key for holdTime.
func countRefusals(t *testing.T, callCount int, holdTime time.Duration) int {
	var refusalCount atomic.Int32
	synctest.Test(t, func(t *testing.T) {
		claim := fairshare.Claim{Semaphore: fairshare.NewSemaphore(64), Key: "shop.example", Amount: 1, LimitsQueue: true}
		var calls sync.WaitGroup
		for range callCount {
			calls.Go(func() {
				release, err := fairshare.Acquire(t.Context(), claim)
				if errors.Is(err, fairshare.ErrQueueStalled) {
					refusalCount.Add(1)
					return
				}
				time.Sleep(holdTime)
				release()
			})
		}
		calls.Wait()
	})
	return int(refusalCount.Load())
}

func TestLongQueueWaitsWhileHoldersFinish(t *testing.T) {
	expect.Equal(t, countRefusals(t, 2*fairshare.MaxQueueLength, fairshare.StallTimeout/10), 0)
}

func TestStalledQueueRefusesCallsBeyondLimit(t *testing.T) {
	expect.Equal(t, countRefusals(t, fairshare.MaxQueueLength+5, 2*fairshare.StallTimeout), 5)
}
