package safehttp

import (
	"cmp"
	"errors"
	"fmt"
	"hash/maphash"
	"maps"
	"net/http"
	"net/url"
	"strconv"
	"sync"
	"time"

	"github.com/nodmcp/nod-mcp/nod/internal/hostname"
)

const (
	maxRetryDelay  = time.Hour
	maxBlockedURLs = 10_000
)

// A RetryAfterError is the refusal to send a request before the time that its URL's last response gave.
type RetryAfterError struct {
	StatusCode int // 429 or 503
	RetryTime  time.Time
	Delay      time.Duration // until RetryTime
}

func (e *RetryAfterError) Error() string {
	return fmt.Sprintf("this URL answered %s with Retry-After; try again in %s, at %s",
		FormatStatus(e.StatusCode), e.Delay.Round(time.Second), e.RetryTime.UTC().Format(time.RFC3339))
}

// NewStatusError returns the error for a response with an unexpected status. It says when to retry if the response does.
func NewStatusError(response *http.Response, now time.Time) error {
	if refusal := ParseRetryAfter(response.StatusCode, response.Header, now); refusal != nil {
		return refusal
	}
	return errors.New(FormatStatus(response.StatusCode))
}

// An endpoint is a URL without its query.
type endpoint struct{ host, port, path string }

// A retryAfterTransport refuses requests for a URL, whatever their query, until its Retry-After has passed.
type retryAfterTransport struct {
	next http.RoundTripper
	now  func() time.Time
	seed maphash.Seed

	mutex sync.RWMutex
	// The key is the hash of an endpoint, because a business chooses the length of its URLs.
	refusals map[uint64]RetryAfterError
}

func obeyRetryAfter(next http.RoundTripper, now func() time.Time) *retryAfterTransport {
	return &retryAfterTransport{next: next, now: now, seed: maphash.MakeSeed(), refusals: map[uint64]RetryAfterError{}}
}

func (t *retryAfterTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	if err := t.checkURL(request.URL); err != nil {
		return refuseRequest(request, err)
	}
	response, err := t.next.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	if refusal := ParseRetryAfter(response.StatusCode, response.Header, t.now()); refusal != nil {
		t.addRefusal(t.hashURL(request.URL), *refusal)
	}
	return response, nil
}

// CheckRetryAfter returns a *RetryAfterError if a request for target would be refused now.
func (c *Client) CheckRetryAfter(target *url.URL) error { return c.retryAfter.checkURL(target) }

func (t *retryAfterTransport) checkURL(target *url.URL) error {
	refusal := t.getRefusal(t.hashURL(target))
	if now := t.now(); now.Before(refusal.RetryTime) {
		return &RetryAfterError{StatusCode: refusal.StatusCode, RetryTime: refusal.RetryTime, Delay: refusal.RetryTime.Sub(now)}
	}
	return nil
}

func (t *retryAfterTransport) hashURL(target *url.URL) uint64 {
	port := cmp.Or(target.Port(), "443")
	return maphash.Comparable(t.seed, endpoint{host: hostname.FromURL(target), port: port, path: cmp.Or(target.Path, "/")})
}

func (t *retryAfterTransport) getRefusal(key uint64) RetryAfterError {
	t.mutex.RLock()
	defer t.mutex.RUnlock()
	return t.refusals[key]
}

func (t *retryAfterTransport) addRefusal(key uint64, refusal RetryAfterError) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	if len(t.refusals) >= maxBlockedURLs {
		now := t.now()
		maps.DeleteFunc(t.refusals, func(_ uint64, old RetryAfterError) bool { return now.After(old.RetryTime) })
		// Freeing a tenth of the table, at random if too few have expired, keeps these scans rare.
		maps.DeleteFunc(t.refusals, func(uint64, RetryAfterError) bool { return len(t.refusals) > maxBlockedURLs*9/10 })
	}
	if refusal.RetryTime.After(t.refusals[key].RetryTime) {
		t.refusals[key] = refusal
	}
}

// ParseRetryAfter returns nil unless a response is a 429 or 503 whose Retry-After is in the future.
func ParseRetryAfter(statusCode int, header http.Header, now time.Time) *RetryAfterError {
	if statusCode != http.StatusTooManyRequests && statusCode != http.StatusServiceUnavailable {
		return nil
	}
	value := header.Get("Retry-After")
	// ParseUint gives its maximum for a number that is too large, and 0 for a date.
	seconds, _ := strconv.ParseUint(value, 10, 31)
	delay := time.Duration(seconds) * time.Second
	if date, err := http.ParseTime(value); err == nil {
		delay = date.Sub(GetServerTime(header, now))
	}
	if delay <= 0 {
		return nil
	}
	delay = min(delay, maxRetryDelay)
	// Round(0) selects the wall clock: the monotonic clock stops while a laptop sleeps.
	return &RetryAfterError{StatusCode: statusCode, RetryTime: now.Round(0).Add(delay), Delay: delay}
}
