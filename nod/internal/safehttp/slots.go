package safehttp

import (
	"context"
	"io"
	"net/http"
	"sync"

	"github.com/nodmcp/nod-mcp/nod/internal/fairshare"
	"github.com/nodmcp/nod-mcp/nod/internal/hostname"
	"github.com/nodmcp/nod-mcp/nod/memorybudget"
)

// One host gets an eighth of the fetch slots, and all hosts of one site a quarter, so that a slow one delays no other.
const (
	hostShareDivisor = 8
	siteShareDivisor = 4
)

// limitFetches lets maxFetches requests run at once. Each holds its slot until its body ends or is closed.
func limitFetches(next http.RoundTripper, maxFetches int) http.RoundTripper {
	hostSlots := fairshare.NewSemaphore(int64(max(maxFetches/hostShareDivisor, 1)))
	siteSlots := fairshare.NewSemaphore(int64(max(maxFetches/siteShareDivisor, 1)))
	allSlots := fairshare.NewSemaphore(int64(maxFetches))

	return roundTripperFunc(func(request *http.Request) (*http.Response, error) {
		ctx := request.Context()
		if err := memorybudget.Suspend(ctx); err != nil {
			return refuseRequest(request, err)
		}
		host := hostname.FromURL(request.URL)
		release, err := fairshare.Acquire(ctx,
			fairshare.Claim{Semaphore: hostSlots, Key: host, Amount: 1, LimitsQueue: true},
			fairshare.Claim{Semaphore: siteSlots, Key: hostname.Site(host), Amount: 1},
			fairshare.Claim{Semaphore: allSlots, Amount: 1},
		)
		if err != nil {
			return refuseRequest(request, err)
		}
		response, err := next.RoundTrip(request)
		if err != nil {
			release()
			return nil, err
		}
		body := &slotBody{ReadCloser: response.Body, release: release}
		// Cancellation frees the connection, so it frees the slot too, even if nothing closes the body.
		body.stopWatching = context.AfterFunc(ctx, body.releaseSlot)
		response.Body = body
		return response, nil
	})
}

type slotBody struct {
	io.ReadCloser
	release      func()
	releaseOnce  sync.Once
	stopWatching func() bool
}

func (b *slotBody) Read(buffer []byte) (int, error) {
	byteCount, err := b.ReadCloser.Read(buffer)
	if err != nil {
		b.releaseSlot()
	}
	return byteCount, err
}

func (b *slotBody) Close() error {
	b.stopWatching()
	b.releaseSlot()
	return b.ReadCloser.Close()
}

func (b *slotBody) releaseSlot() { b.releaseOnce.Do(b.release) }
