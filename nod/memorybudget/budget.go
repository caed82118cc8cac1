// Package memorybudget is the one memory budget that all large work in the process draws on.
//
// Work runs in a scope, which holds memory in two ways. [Reserve] covers computation, such as parsing, and waits for its turn.
// [Retain] covers data that is kept while the scope waits for something else, and fails instead of waiting.
//
// The budget cannot deadlock: a scope that holds a reservation waits only for a larger size class,
// and before any other wait it calls [Suspend].
package memorybudget

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"golang.org/x/sync/semaphore"
)

const (
	// Capacity is the most memory that one computation may need, in bytes. Input that needs more must be refused.
	Capacity = 256 << 20

	// Work below these sizes is not counted, so it never waits and never fails.
	minReservedBytes = 1 << 20
	minRetainedBytes = 128 << 10

	maxRetainedBytes = 96 << 20
	// peakToRetainedRatio estimates how much of a computation's peak is still in use after it.
	peakToRetainedRatio = 8
)

// ErrExhausted is the error of Retain and Suspend.
var ErrExhausted = fmt.Errorf("the calls in progress hold the limit of %d MiB of data; make fewer calls at once", maxRetainedBytes>>20)

// A sizeClass has a queue of its own, so that small work does not wait behind large work.
type sizeClass struct {
	maxBytes int64
	slots    *semaphore.Weighted
}

var (
	sizeClasses = []*sizeClass{
		{maxBytes: 8 << 20, slots: semaphore.NewWeighted(4)},
		{maxBytes: 32 << 20, slots: semaphore.NewWeighted(2)},
		{maxBytes: Capacity, slots: semaphore.NewWeighted(1)},
	}
	retainedPool = semaphore.NewWeighted(maxRetainedBytes)
)

type scopeKey struct{}

type scope struct {
	parent *scope
	// reserveLock admits one Reserve at a time. Two goroutines would otherwise wait for the slot that their own scope holds.
	reserveLock *semaphore.Weighted

	mutex         sync.Mutex
	class         *sizeClass // the class whose slot is held, or nil
	reservedBytes int64
	retainedBytes int64
	isClosed      bool
}

func getScope(ctx context.Context) *scope {
	s, _ := ctx.Value(scopeKey{}).(*scope)
	return s
}

// WithScope returns a context whose reservations last until release is called.
// If ctx already has a scope, that scope is used, and release does nothing.
func WithScope(ctx context.Context) (scoped context.Context, release func()) {
	if getScope(ctx) != nil {
		return ctx, func() {}
	}
	return WithChildScope(ctx)
}

// WithChildScope always starts a new scope. Use one for each goroutine of a call, and for a step whose memory is freed early.
func WithChildScope(ctx context.Context) (scoped context.Context, release func()) {
	s := &scope{parent: getScope(ctx), reserveLock: semaphore.NewWeighted(1)}
	return context.WithValue(ctx, scopeKey{}, s), s.close
}

// Reserve waits until ctx's scope holds at least byteCount bytes of the budget, or ctx is done.
// Call it before a computation whose memory grows with its input, with an estimate of the peak. With no scope it does nothing.
func Reserve(ctx context.Context, byteCount int64) error {
	s := getScope(ctx)
	if s == nil || byteCount <= minReservedBytes {
		return nil
	}
	if err := s.reserveLock.Acquire(ctx, 1); err != nil {
		return describeWait(ctx)
	}
	defer s.reserveLock.Release(1)
	byteCount = min(byteCount, Capacity)
	if s.extendReservation(byteCount) {
		return nil
	}
	// An enclosing scope cannot end before this one, so its slot must not be waited for.
	if err := s.parent.suspend(); err != nil {
		return err
	}
	class := sizeClasses[slices.IndexFunc(sizeClasses, func(class *sizeClass) bool { return byteCount <= class.maxBytes })]
	if err := class.slots.Acquire(ctx, 1); err != nil {
		return describeWait(ctx)
	}
	s.replaceReservation(class, byteCount)
	return nil
}

// Retain counts byteCount bytes of data until ctx's scope ends. It never waits: past the limit, it returns ErrExhausted.
func Retain(ctx context.Context, byteCount int64) error {
	s := getScope(ctx)
	if s == nil {
		return nil
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.retain(byteCount)
}

// Suspend ends the reservations of ctx's scope and its enclosing scopes, and retains an estimate of the data that they leave.
// Call it before waiting for the network, a person or another call. Every HTTP request to a business does so.
func Suspend(ctx context.Context) error { return getScope(ctx).suspend() }

func describeWait(ctx context.Context) error {
	return fmt.Errorf("while waiting for memory that other calls hold: %w", context.Cause(ctx))
}

// extendReservation reports whether the slot that s holds is large enough for byteCount, and if so records it.
func (s *scope) extendReservation(byteCount int64) bool {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.class == nil || s.class.maxBytes < byteCount {
		return false
	}
	s.reservedBytes = max(s.reservedBytes, byteCount)
	return true
}

func (s *scope) replaceReservation(class *sizeClass, byteCount int64) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.releaseSlot()
	s.class = class
	s.reservedBytes = byteCount
	// A cancelled goroutine can outlive its scope, and nothing would release its slot later.
	if s.isClosed {
		s.releaseSlot()
	}
}

func (s *scope) suspend() error {
	for current := s; current != nil; current = current.parent {
		current.mutex.Lock()
		err := current.retain(current.reservedBytes / peakToRetainedRatio)
		current.releaseSlot()
		current.mutex.Unlock()
		if err != nil {
			return err
		}
	}
	return nil
}

func (s *scope) close() {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.releaseSlot()
	if s.retainedBytes > 0 {
		retainedPool.Release(s.retainedBytes)
	}
	s.retainedBytes = 0
	s.isClosed = true
}

// retain requires s.mutex.
func (s *scope) retain(byteCount int64) error {
	if byteCount <= minRetainedBytes || s.isClosed {
		return nil
	}
	byteCount = min(byteCount, maxRetainedBytes)
	if !retainedPool.TryAcquire(byteCount) {
		return ErrExhausted
	}
	s.retainedBytes += byteCount
	return nil
}

// releaseSlot requires s.mutex.
func (s *scope) releaseSlot() {
	if s.class != nil {
		s.class.slots.Release(1)
	}
	s.class = nil
	s.reservedBytes = 0
}
