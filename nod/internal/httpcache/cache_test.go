package httpcache_test

import (
	"context"
	"errors"
	"net/http"
	"runtime/pprof"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/nodmcp/nod-mcp/nod"
	"github.com/nodmcp/nod-mcp/nod/internal/expect"
	"github.com/nodmcp/nod-mcp/nod/internal/fakeweb"
	"github.com/nodmcp/nod-mcp/nod/internal/httpcache"
	"github.com/nodmcp/nod-mcp/nod/internal/sample"
)

const (
	wellKnownRoute = sample.Host + "/.well-known/nod.json"
	targetRoute    = sample.Host + "/v1.json"
)

var sellingManifest = sample.Manifest(sample.Open, sample.Purchase)

// assertLifetime looks the shop up, and asserts that its manifest stays fresh for exactly lifetime.
func assertLifetime(t *testing.T, web *fakeweb.Web, lifetime time.Duration) {
	t.Helper()
	client := web.Client()
	expect.Must(client.Lookup(t.Context(), sample.Host))
	if lifetime > 0 {
		time.Sleep(lifetime - time.Second)
		expect.Equal(t, client.GetCachedManifest(sample.Host) != nil, true)
		time.Sleep(time.Second)
	}
	web.Serve(wellKnownRoute, http.StatusServiceUnavailable, "")
	_, err := client.Lookup(t.Context(), sample.Host)
	expect.Error(t, err, "503")
}

func TestLifetime(t *testing.T) {
	for name, c := range map[string]struct {
		headers   []string
		dataUsage string
		lifetime  time.Duration
	}{
		"no headers":     {lifetime: time.Hour},
		"max-age":        {headers: []string{"Cache-Control: public, max-age=600"}, lifetime: 10 * time.Minute},
		"Age":            {headers: []string{"Cache-Control: max-age=600", "Age: 540"}, lifetime: time.Minute},
		"one year":       {headers: []string{"Cache-Control: max-age=31536000"}, lifetime: 24 * time.Hour},
		"no-store":       {headers: []string{"Cache-Control: no-store"}},
		"no-cache":       {headers: []string{"Cache-Control: no-cache, max-age=600"}},
		"two max-ages":   {headers: []string{"Cache-Control: max-age=60, Max-Age=600"}},
		"Vary: *":        {headers: []string{"Cache-Control: max-age=600", "Vary: Accept, *"}},
		"shorter TTL":    {headers: []string{"Cache-Control: max-age=600"}, dataUsage: `"cache_ttl_seconds":5`, lifetime: 5 * time.Second},
		"longer TTL":     {headers: []string{"Cache-Control: max-age=5"}, dataUsage: `"cache_ttl_seconds":600`, lifetime: 5 * time.Second},
		"caching banned": {dataUsage: `"allow_caching":false`},
		"Expires from Date": {
			headers: []string{"Date: Mon, 01 Mar 2027 12:00:00 GMT", "Expires: Mon, 01 Mar 2027 12:01:00 GMT"}, lifetime: time.Minute,
		},
	} {
		t.Run(name, func(t *testing.T) {
			fakeweb.RunInBubble(t, func(t *testing.T, web *fakeweb.Web) {
				web.Publish(sample.Host, sample.Manifest(`"policies":{"data_usage":{`+c.dataUsage+`}}`), c.headers...)
				assertLifetime(t, web, c.lifetime)
			})
		})
	}
}

func TestRedirectLimitsTheLifetime(t *testing.T) {
	for _, c := range []struct {
		status       int
		cacheControl string
		lifetime     time.Duration
	}{
		{status: http.StatusMovedPermanently, cacheControl: "public", lifetime: time.Hour},
		{status: http.StatusMovedPermanently, cacheControl: "no-store"},
		{status: http.StatusFound, cacheControl: "public"},
		{status: http.StatusFound, cacheControl: "max-age=60", lifetime: time.Minute},
	} {
		fakeweb.RunInBubble(t, func(t *testing.T, web *fakeweb.Web) {
			web.Serve(wellKnownRoute, c.status, "", "Location: /v1.json", "Cache-Control: "+c.cacheControl)
			web.Serve(targetRoute, http.StatusOK, sellingManifest, "Cache-Control: max-age=86400")
			assertLifetime(t, web, c.lifetime)
		})
	}
}

func TestETagGoesOnlyToItsURL(t *testing.T) {
	fakeweb.RunInBubble(t, func(t *testing.T, web *fakeweb.Web) {
		web.Serve(wellKnownRoute, http.StatusFound, "", "Location: /v1.json")
		web.Serve(targetRoute, http.StatusOK, sellingManifest, `ETag: "1"`)
		client := web.Client()
		first := expect.Must(client.Lookup(t.Context(), sample.Host))
		web.Serve(targetRoute, http.StatusNotModified, "")
		expect.Equal(t, expect.Must(client.Lookup(t.Context(), sample.Host)), first)

		web.Serve(wellKnownRoute, http.StatusFound, "", "Location: /v2.json")
		web.Serve(sample.Host+"/v2.json", http.StatusNotModified, "")
		_, err := client.Lookup(t.Context(), sample.Host)
		expect.Error(t, err, "HTTP 304")
		var conditions []string
		for _, request := range web.ListRequests(".json")[:6] {
			conditions = append(conditions, request.Header.Get("If-None-Match"))
		}
		expect.Equal(t, conditions, []string{"", "", "", `"1"`, "", ""})
	})
}

// startLookup returns a function that cancels the lookup, and a channel with its error. It returns once the lookup blocks.
func startLookup(t *testing.T, client *nod.Client) (context.CancelFunc, <-chan error) {
	ctx, cancel := context.WithCancel(t.Context())
	result := make(chan error, 1)
	go func() {
		_, err := client.Lookup(ctx, sample.Host)
		result <- err
	}()
	synctest.Wait()
	return cancel, result
}

func TestSharedFetchSurvivesItsFirstCaller(t *testing.T) {
	fakeweb.RunInBubble(t, func(t *testing.T, web *fakeweb.Web) {
		web.ServeAfter(50*time.Millisecond, wellKnownRoute, http.StatusOK, sellingManifest)
		client := web.Client()
		cancelFirst, firstResult := startLookup(t, client)
		_, secondResult := startLookup(t, client)
		cancelFirst()
		expect.Equal(t, <-secondResult, nil)
		expect.Equal(t, errors.Is(<-firstResult, context.Canceled), true)
		expect.Equal(t, len(web.ListRequests("")), 1)
	})
}

func TestSharedFetchStopsWithItsLastCaller(t *testing.T) {
	fakeweb.RunInBubble(t, func(t *testing.T, web *fakeweb.Web) {
		var openRequestCount atomic.Int32
		for _, route := range []string{wellKnownRoute, sample.Host + "/"} {
			web.Handle(route, func(_ http.ResponseWriter, request *http.Request) {
				openRequestCount.Add(1)
				defer openRequestCount.Add(-1)
				<-request.Context().Done()
			})
		}
		client := web.Client()
		cancelFirst, firstResult := startLookup(t, client)
		cancelSecond, _ := startLookup(t, client)
		cancelFirst()
		synctest.Sleep(time.Second)
		expect.Equal(t, openRequestCount.Load(), 2)
		cancelSecond()
		synctest.Wait()
		expect.Equal(t, openRequestCount.Load(), 0)
		expect.Equal(t, errors.Is(<-firstResult, context.Canceled), true)
	})
	var leaks strings.Builder
	expect.Equal(t, pprof.Lookup("goroutineleak").WriteTo(&leaks, 1), nil)
	expect.Contains(t, leaks.String(), "total 0")
}

func TestRevalidationIgnoresAnOlderFetch(t *testing.T) {
	fakeweb.RunInBubble(t, func(t *testing.T, web *fakeweb.Web) {
		web.ServeAfter(50*time.Millisecond, wellKnownRoute, http.StatusOK, sellingManifest)
		client := web.Client()
		startLookup(t, client)
		updated := sample.Manifest(`"notes":"updated"`)
		web.Publish(sample.Host, updated)
		expect.Equal(t, expect.Must(client.GetManifest(t.Context(), sample.Host, true)).Raw, updated)
		expect.Equal(t, client.GetCachedManifest(sample.Host).Raw, updated)
	})
}

func TestValuesOfAllTypesShareOneSizeLimit(t *testing.T) {
	cache := httpcache.NewCache(time.Now)
	key := httpcache.Key{Business: sample.Host}
	storeValue(t, cache, key, "text")
	storeValue(t, cache, key, 7)
	_, hasText := cache.GetFreshValue[string](key)
	_, hasNumber := cache.GetFreshValue[int](key)
	expect.Equal(t, hasText != hasNumber, true)
}

// storeValue stores a value that takes more than half of the cache.
func storeValue[V any](t *testing.T, cache *httpcache.Cache, key httpcache.Key, value V) {
	t.Helper()
	stored := expect.Must(cache.GetValue(t.Context(), key, false, func(context.Context, *httpcache.Entry[V]) (*httpcache.Entry[V], error) {
		return &httpcache.Entry[V]{Value: value, Size: 20 << 20, Policy: httpcache.CachePolicy{Lifetime: time.Hour}}, nil
	}))
	expect.Equal(t, stored, value)
}
