// Package httpcache stores parsed documents by the rules of HTTP caching, and lets concurrent callers share one fetch.
package httpcache

import (
	"context"
	"math"
	"reflect"
	"sync"
	"time"

	"github.com/maypok86/otter/v2"

	"github.com/nodmcp/nod-mcp/nod/memorybudget"
)

const (
	// maxBytes keeps a busy server under 128 MiB, although the heap grows to three times its live size between collections.
	maxBytes = 32 << 20
	// entryOverhead is added to each entry's size, for its key, its cache policy and the error of the estimate.
	entryOverhead = 8 << 10
)

// An Entry is a value with its cache policy.
type Entry[V any] struct {
	Value  V
	Size   int // the memory that Value retains, in bytes
	Policy CachePolicy
}

// A FetchFunc produces an entry. stale is the previous one, for a conditional request, or nil.
// Its context has no deadline, and is cancelled when no caller needs the entry any more.
type FetchFunc[V any] func(ctx context.Context, stale *Entry[V]) (*Entry[V], error)

// A Key names an entry, together with the type of its value.
type Key struct {
	Business string // decides which hosts the fetch may reach, and for how long the value may be stored
	URL      string // "" for the business's manifest, wherever that is found
}

type typedKey struct {
	Key
	valueType reflect.Type
}

func newTypedKey[V any](key Key) typedKey { return typedKey{Key: key, valueType: reflect.TypeFor[V]()} }

// A record is a stored *Entry of any value type.
type record struct {
	entry      any
	size       int
	isStorable bool
	expiryTime time.Time
}

// A Cache holds values of every type under one size limit. It is safe for concurrent use.
type Cache struct {
	now        func() time.Time
	getRecords func() *otter.Cache[typedKey, *record]

	mutex   sync.Mutex
	fetches map[typedKey]*sharedFetch
}

// NewCache returns an empty cache whose clock is now.
func NewCache(now func() time.Time) *Cache {
	return &Cache{now: now, getRecords: sync.OnceValue(newRecordStore), fetches: map[typedKey]*sharedFetch{}}
}

func newRecordStore() *otter.Cache[typedKey, *record] {
	return otter.Must(&otter.Options[typedKey, *record]{
		MaximumWeight: maxBytes,
		Weigher: func(key typedKey, stored *record) uint32 {
			return uint32(min(len(key.URL)+stored.size+entryOverhead, math.MaxInt32))
		},
		// By default otter evicts on a new goroutine, which lets the cache exceed its limit meanwhile.
		Executor: func(task func()) { task() },
	})
}

// GetValue returns key's fresh value, or else calls fetch on the caller's goroutine, or shares another caller's fetch.
// With revalidate, the value comes from a fetch that began after the call.
//
// A caller that runs a fetch for others returns only when that ends, even if its own ctx is done before.
func (c *Cache) GetValue[V any](ctx context.Context, key Key, revalidate bool, fetch FetchFunc[V]) (V, error) {
	if value, found := c.GetFreshValue[V](key); found && !revalidate {
		return value, nil
	}
	result, err := c.loadRecord(ctx, newTypedKey[V](key), revalidate, func(fetchCtx context.Context, stale *record) (*record, error) {
		// Round(0) selects the wall clock: the monotonic clock stops while a laptop sleeps.
		requestTime := c.now().Round(0)
		var staleEntry *Entry[V]
		if stale != nil {
			staleEntry = stale.entry.(*Entry[V])
		}
		fetchCtx, release := memorybudget.WithChildScope(fetchCtx)
		defer release()
		entry, err := fetch(fetchCtx, staleEntry)
		if err != nil {
			return nil, err
		}
		// The caller keeps the value even if the cache evicts it.
		if err := memorybudget.Retain(ctx, int64(entry.Size)); err != nil {
			return nil, err
		}
		expiryTime := requestTime.Add(entry.Policy.Lifetime)
		return &record{entry: entry, size: entry.Size, isStorable: entry.Policy.isStorable(), expiryTime: expiryTime}, nil
	})
	if err != nil {
		var zero V
		return zero, err
	}
	return result.entry.(*Entry[V]).Value, nil
}

// GetFreshValue returns key's value if it is stored and fresh.
func (c *Cache) GetFreshValue[V any](key Key) (value V, found bool) {
	stored, isFresh := c.getRecord(newTypedKey[V](key))
	if !isFresh {
		return value, false
	}
	return stored.entry.(*Entry[V]).Value, true
}

// RemoveValue removes key's value, if it is stored.
func (c *Cache) RemoveValue[V any](key Key) { c.getRecords().Invalidate(newTypedKey[V](key)) }

func (c *Cache) getRecord(key typedKey) (stored *record, isFresh bool) {
	stored, found := c.getRecords().GetIfPresent(key)
	return stored, found && c.now().Before(stored.expiryTime)
}
