package memorybudget_test

import (
	"context"
	"io"
	"math/rand/v2"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/nodmcp/nod-mcp/nod/internal/expect"
	"github.com/nodmcp/nod-mcp/nod/memorybudget"
)

const (
	smallSize = 2 << 20
	largeSize = 200 << 20
)

// newScope returns a scope that ends with the test at the latest.
func newScope(t *testing.T) (context.Context, func()) {
	ctx, release := memorybudget.WithScope(t.Context())
	t.Cleanup(release)
	return ctx, release
}

// startReserve returns once Reserve has returned or blocks.
func startReserve(ctx context.Context, byteCount int64) <-chan error {
	result := make(chan error, 1)
	go func() { result <- memorybudget.Reserve(ctx, byteCount) }()
	synctest.Wait()
	return result
}

func TestLargeWorkWaitsAndSmallWorkDoesNot(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		holder, releaseHolder := newScope(t)
		expect.Equal(t, memorybudget.Reserve(holder, largeSize), nil)
		waiter, _ := newScope(t)
		result := startReserve(waiter, largeSize)
		small, _ := newScope(t)
		expect.Equal(t, memorybudget.Reserve(small, smallSize), nil)
		expect.Equal(t, len(result), 0)
		releaseHolder()
		expect.Equal(t, <-result, nil)
	})
}

func TestWaitEndsWithTheContext(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		holder, _ := newScope(t)
		expect.Equal(t, memorybudget.Reserve(holder, largeSize), nil)
		waiter, _ := newScope(t)
		waiter, cancel := context.WithTimeout(waiter, time.Second)
		defer cancel()
		expect.Error(t, memorybudget.Reserve(waiter, largeSize), "waiting for memory", "deadline exceeded")
	})
}

func TestRetainFailsPastTheLimit(t *testing.T) {
	first, releaseFirst := newScope(t)
	second, _ := newScope(t)
	expect.Equal(t, memorybudget.Retain(first, largeSize), nil)
	expect.Error(t, memorybudget.Retain(second, smallSize), "96 MiB")
	expect.Equal(t, memorybudget.Retain(second, 1000), nil)
	releaseFirst()
	expect.Equal(t, memorybudget.Retain(second, smallSize), nil)
}

// A deadlock, or a slot that is never released, blocks the bubble, which fails the test.
func TestNestedScopesNeverDeadlock(t *testing.T) {
	sizes := []int64{1000, smallSize, 20 << 20, largeSize}
	var runTask func(ctx context.Context, random *rand.Rand, depth int)
	runTask = func(ctx context.Context, random *rand.Rand, depth int) {
		ctx, release := memorybudget.WithChildScope(ctx)
		defer release()
		for range 3 {
			if err := memorybudget.Reserve(ctx, sizes[random.IntN(len(sizes))]); err != nil {
				expect.Equal(t, err, memorybudget.ErrExhausted)
			}
			time.Sleep(time.Duration(random.IntN(10)))
			if depth < 2 && random.IntN(2) == 0 {
				runTask(ctx, random, depth+1)
			}
		}
	}
	synctest.Test(t, func(t *testing.T) {
		var tasks sync.WaitGroup
		for seed := range uint64(100) {
			tasks.Go(func() { runTask(t.Context(), rand.New(rand.NewPCG(seed, 0)), 0) })
		}
		tasks.Wait()
		last, _ := newScope(t)
		expect.Equal(t, memorybudget.Retain(last, largeSize), nil)
	})
}

func TestReadAllReturnsInputsOfEverySize(t *testing.T) {
	const maxBytes = 3 << 20
	for _, size := range []int{0, 1, 64<<10 - 1, 64 << 10, 512 << 10, 512<<10 + 1, 2 << 20, maxBytes, maxBytes + 1} {
		text := strings.Repeat("abcdefg", size/7+1)[:size]
		data := expect.Must(memorybudget.ReadAll(t.Context(), memorybudget.Input{Reader: strings.NewReader(text), MaxBytes: maxBytes}))
		expect.Equal(t, string(data) == text[:min(size, maxBytes)], true)
	}
}

func TestStalledSenderDelaysNoOther(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		text := strings.Repeat("x", 3<<20)
		stalled, writer := io.Pipe()
		defer writer.Close()
		for range 100 {
			input := memorybudget.Input{Reader: io.MultiReader(strings.NewReader(text), stalled), Sender: "slow.example", MaxBytes: 8 << 20}
			go func() { _, _ = memorybudget.ReadAll(t.Context(), input) }()
		}
		synctest.Wait()
		ctx, _ := newScope(t)
		input := memorybudget.Input{Reader: strings.NewReader(text), Sender: "shop.example", MaxBytes: 8 << 20, CostFactor: 24}
		expect.Equal(t, len(expect.Must(memorybudget.ReadAll(ctx, input))), len(text))
	})
}
