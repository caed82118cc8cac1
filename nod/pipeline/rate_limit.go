package pipeline

import (
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/nodmcp/nod-mcp/nod/internal/hostname"
)

// A rateLimiter keeps each business's rate limits over a sliding window.
// A token bucket would let nearly twice the limit through in one period.
type rateLimiter struct {
	mutex          sync.Mutex
	expiryTimes    map[rateLimitKey][]time.Time // when each recent request stops counting, earliest first
	sweepThreshold int
}

type rateLimitKey struct {
	site, field string
	window      time.Duration
}

// checkRateLimit returns an error if one more request would exceed a rate limit of the session's verdict.
func (s *session) checkRateLimit() error { return s.admitRequest(false) }

// takeRateLimit is checkRateLimit, and also counts the request.
func (s *session) takeRateLimit() error { return s.admitRequest(true) }

func (s *session) admitRequest(isCounted bool) error {
	if len(s.verdict.RateLimits) == 0 {
		return nil
	}
	now := s.runner.client.Now()
	site := hostname.Site(s.manifest.Domain.Host())
	limiter := &s.runner.rateLimiter
	limiter.mutex.Lock()
	defer limiter.mutex.Unlock()
	limiter.removeIdleKeys(now)
	updated := map[rateLimitKey][]time.Time{}
	// A limit of 0 never gets here: its verdict is no.
	for _, limit := range s.verdict.RateLimits {
		key := rateLimitKey{site: site, field: limit.Field, window: limit.Window}
		expiredCount, _ := slices.BinarySearchFunc(limiter.expiryTimes[key], now.Add(1), time.Time.Compare)
		recent := limiter.expiryTimes[key][expiredCount:]
		if excess := len(recent) - max(limit.Requests, 1); excess >= 0 {
			delay := (recent[excess].Sub(now) + time.Second - 1).Truncate(time.Second)
			return fmt.Errorf("the business's rate limit of %s (%s) is used up; retry in %s", limit, limit.Field, delay)
		}
		updated[key] = append(recent, now.Add(limit.Window))
	}
	if isCounted {
		maps.Copy(limiter.expiryTimes, updated)
	}
	return nil
}

// removeIdleKeys runs each time the map has doubled, so its cost per request is constant.
func (l *rateLimiter) removeIdleKeys(now time.Time) {
	const minSweepThreshold = 64
	if l.expiryTimes == nil {
		l.expiryTimes = map[rateLimitKey][]time.Time{}
	}
	if len(l.expiryTimes) > l.sweepThreshold {
		maps.DeleteFunc(l.expiryTimes, func(_ rateLimitKey, times []time.Time) bool { return !times[len(times)-1].After(now) })
		l.sweepThreshold = 2*len(l.expiryTimes) + minSweepThreshold
	}
}
