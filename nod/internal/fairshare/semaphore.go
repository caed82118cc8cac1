// Package fairshare limits how much of a shared resource each key, such as a host, can hold.
package fairshare

import (
	"cmp"
	"context"
	"fmt"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"
)

// Only MaxQueueLength calls keep waiting for a host that has answered nothing for StallTimeout.
// More would use up the calls that a server admits at once.
const (
	MaxQueueLength = 1000
	StallTimeout   = time.Second
)

// ErrQueueStalled is the error of a call beyond MaxQueueLength.
var ErrQueueStalled = fmt.Errorf(
	"the host has not answered for %s, and the limit of %d calls already wait for it; try again later", StallTimeout, MaxQueueLength)

// A Semaphore has a separate capacity for each key. A key that is not in use takes no memory.
type Semaphore struct {
	capacity int64

	mutex  sync.Mutex
	shares map[string]*share
}

type share struct {
	*semaphore.Weighted
	userCount int       // holders and waiters
	stallTime time.Time // StallTimeout after the last release, or after the first acquisition
}

// NewSemaphore returns a semaphore that gives each key the same capacity.
func NewSemaphore(capacity int64) *Semaphore {
	return &Semaphore{capacity: capacity, shares: map[string]*share{}}
}

// A Claim is an amount of one key's capacity. An amount above the capacity takes all of it.
type Claim struct {
	Semaphore *Semaphore
	Key       string
	Amount    int64
	// LimitsQueue makes a caller beyond MaxQueueLength fail with ErrQueueStalled once the key's holders stall.
	LimitsQueue bool
}

// Acquire takes each claim in order, or none of them if ctx ends first. The caller must call release exactly once.
// List the narrowest claim first: a caller that waits for its own host then holds nothing that other hosts need.
func Acquire(ctx context.Context, claims ...Claim) (release func(), err error) {
	for index, claim := range claims {
		if err := claim.acquire(ctx); err != nil {
			releaseClaims(claims[:index])
			return nil, err
		}
	}
	return func() { releaseClaims(claims) }, nil
}

func (c Claim) acquire(ctx context.Context) error {
	share, userCount := c.Semaphore.addUser(c.Key)
	amount := min(c.Amount, c.Semaphore.capacity)
	var err error
	if c.LimitsQueue && userCount > MaxQueueLength {
		err = c.Semaphore.acquireUntilStall(ctx, share, amount)
	} else {
		err = share.Acquire(ctx, amount)
	}
	if err != nil {
		c.Semaphore.removeUser(c.Key)
		return cmp.Or(context.Cause(ctx), err)
	}
	return nil
}

func (s *Semaphore) acquireUntilStall(ctx context.Context, share *share, amount int64) error {
	for ctx.Err() == nil {
		s.mutex.Lock()
		remaining := time.Until(share.stallTime)
		s.mutex.Unlock()
		if remaining <= 0 {
			return ErrQueueStalled
		}
		waiting, cancel := context.WithTimeout(ctx, remaining)
		err := share.Acquire(waiting, amount)
		cancel()
		if err == nil {
			return nil
		}
	}
	return ctx.Err()
}

func releaseClaims(claims []Claim) {
	for _, claim := range claims {
		claim.release()
	}
}

func (c Claim) release() {
	share := c.Semaphore.removeUser(c.Key)
	c.Semaphore.mutex.Lock()
	share.stallTime = time.Now().Add(StallTimeout)
	c.Semaphore.mutex.Unlock()
	share.Release(min(c.Amount, c.Semaphore.capacity))
}

func (s *Semaphore) addUser(key string) (joined *share, userCount int) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.shares[key] == nil {
		s.shares[key] = &share{Weighted: semaphore.NewWeighted(s.capacity), stallTime: time.Now().Add(StallTimeout)}
	}
	s.shares[key].userCount++
	return s.shares[key], s.shares[key].userCount
}

func (s *Semaphore) removeUser(key string) *share {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	share := s.shares[key]
	share.userCount--
	if share.userCount == 0 {
		delete(s.shares, key)
	}
	return share
}
