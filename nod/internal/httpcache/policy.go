package httpcache

import (
	"cmp"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/pquerna/cachecontrol/cacheobject"

	"github.com/nodmcp/nod-mcp/nod/internal/safehttp"
	"github.com/nodmcp/nod-mcp/nod/model"
)

const (
	defaultLifetime = time.Hour
	// maxLifetime overrides the year that a static host may give, because policies change.
	maxLifetime = 24 * time.Hour
	// maxFieldBytes bounds the header fields that an entry keeps. A response with longer ones is not stored.
	maxFieldBytes = 2 << 10
)

// A CachePolicy says how long a response is fresh, and how to revalidate it. The zero value stores nothing.
type CachePolicy struct {
	Lifetime time.Duration

	etag    string
	etagURL string // the URL that gave etag, after redirects
	// A 304 may omit these fields, and the stored ones then apply.
	cacheControl, expires string
}

func (p CachePolicy) isStorable() bool { return p.Lifetime > 0 || p.etag != "" }

// LimitByDataUsage shortens the policy to what a business's data_usage allows.
func (p CachePolicy) LimitByDataUsage(business *model.Policy) CachePolicy {
	if business.NoCache {
		return CachePolicy{}
	}
	if business.CacheTTL != nil {
		p.Lifetime = min(p.Lifetime, *business.CacheTTL)
	}
	return p
}

// readPolicy returns the policy of a response, limited by each redirect that led to it. For a 304, stored is the policy that it updates.
func readPolicy(response *http.Response, stored CachePolicy, now time.Time) CachePolicy {
	policy := parseHeader(response.Header, stored, defaultLifetime, now)
	if policy.etag != "" {
		policy.etagURL = response.Request.URL.String()
	}
	if len(policy.etag)+len(policy.etagURL)+len(policy.cacheControl)+len(policy.expires) > maxFieldBytes {
		return CachePolicy{}
	}
	for redirect := response.Request.Response; redirect != nil; redirect = redirect.Request.Response {
		// RFC 9110, section 15.1: a temporary redirect is fresh only if its header says so.
		var implicitLifetime time.Duration
		if redirect.StatusCode == http.StatusMovedPermanently || redirect.StatusCode == http.StatusPermanentRedirect {
			implicitLifetime = defaultLifetime
		}
		policy.Lifetime = min(policy.Lifetime, parseHeader(redirect.Header, CachePolicy{}, implicitLifetime, now).Lifetime)
	}
	return policy
}

func parseHeader(header http.Header, stored CachePolicy, implicitLifetime time.Duration, now time.Time) CachePolicy {
	policy := CachePolicy{
		etag:         cmp.Or(header.Get("Etag"), stored.etag),
		cacheControl: cmp.Or(joinValues(header, "Cache-Control"), stored.cacheControl),
		expires:      cmp.Or(joinValues(header, "Expires"), stored.expires),
	}
	directives, err := cacheobject.ParseResponseCacheControl(policy.cacheControl)
	// Vary: * matches no later request. A repeated max-age is ambiguous, as in "max-age=0, max-age=86400".
	variesByAnything := strings.Contains(joinValues(header, "Vary"), "*")
	repeatsMaxAge := strings.Count(strings.ToLower(policy.cacheControl), "max-age") > 1
	switch {
	case err != nil, directives.NoStore, variesByAnything:
		return CachePolicy{}
	case directives.NoCachePresent, repeatsMaxAge:
		return policy
	case directives.MaxAge >= 0:
		policy.Lifetime = time.Duration(directives.MaxAge) * time.Second
	case policy.expires != "":
		// An invalid or repeated date gives the zero time, which has passed.
		expiryTime, _ := http.ParseTime(policy.expires)
		policy.Lifetime = max(expiryTime.Sub(safehttp.GetServerTime(header, now)), 0)
	default:
		policy.Lifetime = implicitLifetime
	}
	// RFC 9111, section 5.1: the first value of a list counts, and an invalid one is ignored.
	firstAge, _, _ := strings.Cut(header.Get("Age"), ",")
	ageSeconds, _ := strconv.ParseUint(cmp.Or(firstAge, "0"), 10, 31)
	policy.Lifetime = min(policy.Lifetime-time.Duration(ageSeconds)*time.Second, maxLifetime)
	return policy
}

func joinValues(header http.Header, name string) string {
	return strings.Join(header.Values(name), ",")
}
