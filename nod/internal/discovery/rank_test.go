package discovery_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/nodmcp/nod-mcp/nod"
	"github.com/nodmcp/nod-mcp/nod/internal/expect"
	"github.com/nodmcp/nod-mcp/nod/internal/fakeweb"
	"github.com/nodmcp/nod-mcp/nod/internal/sample"
	"github.com/nodmcp/nod-mcp/nod/model"
)

const (
	wellKnownRoute = sample.Host + "/.well-known/nod.json"
	rootRoute      = sample.Host + "/nod.json"
	homeRoute      = sample.Host + "/"
	ucpRoute       = sample.Host + "/.well-known/ucp"
	botCheckHeader = "Cf-Mitigated: challenge"
)

var (
	sellingManifest = sample.Manifest(sample.Open, sample.Purchase)
	bakeryPage      = sample.Page(`{"@type":"Bakery","name":"Crumb","telephone":"+1 555 0100","openingHours":"Mo-Fr 07:00-15:00"}`)
)

func lookUpShop(t *testing.T, web *fakeweb.Web) (*model.Manifest, error) {
	t.Helper()
	return web.Client().Lookup(t.Context(), sample.Host)
}

func checkPurchase(manifest *model.Manifest) model.Answer {
	return expect.Must(manifest.Check(model.Question{Action: "place_order"})).Answer
}

func TestWellKnownManifestCostsOneRequest(t *testing.T) {
	fakeweb.RunInBubble(t, func(t *testing.T, web *fakeweb.Web) {
		web.Options.AgentID = "agent-7"
		web.ServeAfter(99*time.Millisecond, wellKnownRoute, http.StatusOK, sellingManifest)
		expect.Equal(t, expect.Must(lookUpShop(t, web)).URL, "https://"+wellKnownRoute)
		synctest.Sleep(time.Second)
		requests := web.ListRequests("")
		expect.Equal(t, len(requests), 1)
		expect.Contains(t, fmt.Sprint(requests[0].Header), "NOD-Agent/"+nod.Version, "X-Agent-Id:[agent-7]")
	})
}

func TestEachSourceOutranksTheNext(t *testing.T) {
	fakeweb.RunInBubble(t, func(t *testing.T, web *fakeweb.Web) {
		assertSource := func(expected string) {
			t.Helper()
			manifest := expect.Must(lookUpShop(t, web))
			expect.Equal(t, fmt.Sprint(manifest.Source, " ", strings.TrimPrefix(manifest.URL, "https://shop.example")), expected)
		}
		web.Serve(sample.Host+"/linked.json", http.StatusOK, sellingManifest)
		web.Serve(sample.Host+"/recorded.json", http.StatusOK, sellingManifest)

		web.Serve(homeRoute, http.StatusOK, bakeryPage)
		assertSource("schema.org /")
		web.Serve(ucpRoute, http.StatusOK, sample.Profile)
		assertSource("ucp /.well-known/ucp")
		web.SetTXTRecords("_nod.shop.example", "v=spf1 -all", "v=nod1; manifest=https://shop.example/recorded.json")
		assertSource("nod /recorded.json")
		web.Serve(homeRoute, http.StatusOK, `<base href=/a/><LINK HREF=../linked.json REL="alternate NOD-Manifest">`)
		assertSource("nod /linked.json")
		web.ServeAfter(time.Second, rootRoute, http.StatusOK, sellingManifest)
		assertSource("nod /nod.json")
		web.ServeAfter(2*time.Second, wellKnownRoute, http.StatusOK, sellingManifest)
		assertSource("nod /.well-known/nod.json")
	})
}

func TestLowerSourcesStartAfter100Milliseconds(t *testing.T) {
	fakeweb.RunInBubble(t, func(t *testing.T, web *fakeweb.Web) {
		web.ServeAfter(time.Second, wellKnownRoute, http.StatusNotFound, "")
		web.ServeAfter(time.Second, rootRoute, http.StatusOK, sellingManifest)
		web.ServeAfter(time.Hour, homeRoute, http.StatusOK, "")
		startTime := time.Now()
		expect.Must(lookUpShop(t, web))
		expect.Equal(t, time.Since(startTime), 1100*time.Millisecond)
	})
}

func TestTXTRecords(t *testing.T) {
	for record, cause := range map[string]string{
		" V=NOD1 ;Manifest = https://cdn.example/m.json?v=1 ": "",
		"v=nod2; manifest=https://cdn.example/m.json":         "No NOD manifest found",
		"v=nod1; manifest=/m.json":                            "No NOD manifest found",
		"v=nod1":                                              "No NOD manifest found",
		"v=nod1; manifest=http://cdn.example/m.json":          "HTTPS",
		"v=nod1; manifest=https://printer.local/m.json":       "NOD_ALLOW_PRIVATE",
		"v=nod1; manifest=https://demo-shop.localhost/":       "local name",
	} {
		fakeweb.RunInBubble(t, func(t *testing.T, web *fakeweb.Web) {
			web.Serve("cdn.example/m.json", http.StatusOK, sellingManifest)
			web.SetTXTRecords("_nod.shop.example", record)
			if manifest, err := lookUpShop(t, web); cause == "" {
				expect.Equal(t, checkPurchase(manifest), model.Yes)
			} else {
				expect.Error(t, err, cause, "TXT _nod.shop.example")
			}
		})
	}
}

func TestOtherFormatsNeverReplaceAFailedManifest(t *testing.T) {
	for _, route := range []string{wellKnownRoute, rootRoute, sample.Host + "/linked.json"} {
		for status, body := range map[int]string{http.StatusBadGateway: "", http.StatusTooManyRequests: "", http.StatusOK: `{"nod_version":`} {
			fakeweb.RunInBubble(t, func(t *testing.T, web *fakeweb.Web) {
				web.Serve(homeRoute, http.StatusOK, `<link rel=nod-manifest href=/linked.json>`+bakeryPage)
				web.Serve(ucpRoute, http.StatusOK, sample.Profile)
				web.Serve(route, status, body)
				_, err := lookUpShop(t, web)
				expect.Error(t, err, "Could not read a manifest", route)
			})
		}
	}
}

func TestFailedLocationLimitsALowerManifestToConfirm(t *testing.T) {
	fakeweb.RunInBubble(t, func(t *testing.T, web *fakeweb.Web) {
		web.Serve(wellKnownRoute, http.StatusBadGateway, "")
		web.Serve(rootRoute, http.StatusOK, sellingManifest)
		client := web.Client()
		manifest := expect.Must(client.Lookup(t.Context(), sample.Host))
		expect.Equal(t, manifest.FailedLocation, "https://"+wellKnownRoute)
		expect.Equal(t, checkPurchase(manifest), model.Confirm)

		web.Serve(wellKnownRoute, http.StatusBadRequest, "")
		expect.Equal(t, checkPurchase(expect.Must(client.Lookup(t.Context(), sample.Host))), model.Yes)
	})
}

func TestOnlyAMissIsCachedForAMinute(t *testing.T) {
	for status, isCached := range map[int]bool{http.StatusForbidden: true, http.StatusInternalServerError: false} {
		fakeweb.RunInBubble(t, func(t *testing.T, web *fakeweb.Web) {
			web.Serve(wellKnownRoute, status, "")
			client := web.Client()
			_, err := client.Lookup(t.Context(), sample.Host)
			expect.Error(t, err, fmt.Sprint(status), "/nod.json: HTTP 404")
			web.Publish(sample.Host, sellingManifest)
			time.Sleep(59 * time.Second)
			_, err = client.Lookup(t.Context(), sample.Host)
			expect.Equal(t, err != nil, isCached)
			time.Sleep(time.Second)
			expect.Must(client.Lookup(t.Context(), sample.Host))
		})
	}
}

func TestPageAnswerIsCachedForTenMinutes(t *testing.T) {
	fakeweb.RunInBubble(t, func(t *testing.T, web *fakeweb.Web) {
		web.Serve(homeRoute, http.StatusOK, bakeryPage, "Cache-Control: no-store")
		client := web.Client()
		expect.Must(client.Lookup(t.Context(), sample.Host))
		time.Sleep(10*time.Minute - time.Second)
		expect.Equal(t, client.GetCachedManifest(sample.Host).Business.Name, "Crumb")
		time.Sleep(time.Second)
		expect.Equal(t, client.GetCachedManifest(sample.Host), nil)
	})
}

func TestHomePageFailureDoesNotHideAProfile(t *testing.T) {
	for _, c := range []struct {
		status               int
		header, name         string
		delay, expectedDelay time.Duration
	}{
		{status: http.StatusTooManyRequests, header: "Retry-After: 5"},
		{status: http.StatusForbidden, header: botCheckHeader},
		{status: http.StatusOK, header: "Age: 0", delay: time.Minute, expectedDelay: time.Second},
		{status: http.StatusOK, header: "Age: 0", delay: 900 * time.Millisecond, expectedDelay: 900 * time.Millisecond, name: "Crumb"},
	} {
		fakeweb.RunInBubble(t, func(t *testing.T, web *fakeweb.Web) {
			web.Serve(ucpRoute, http.StatusOK, sample.Profile)
			web.ServeAfter(c.delay, homeRoute, c.status, bakeryPage, c.header)
			startTime := time.Now()
			manifest := expect.Must(lookUpShop(t, web))
			expect.Equal(t, time.Since(startTime), c.expectedDelay)
			expect.Equal(t, manifest.Source, model.SourceUCP)
			expect.Equal(t, manifest.Business.Name, c.name)
		})
	}
}

func TestBotCheckIsNotAMiss(t *testing.T) {
	for _, route := range []string{wellKnownRoute, homeRoute} {
		for status, header := range map[int]string{http.StatusForbidden: botCheckHeader, http.StatusAccepted: "X-Amzn-Waf-Action: challenge"} {
			fakeweb.RunInBubble(t, func(t *testing.T, web *fakeweb.Web) {
				web.Serve(route, status, "", header)
				_, err := lookUpShop(t, web)
				expect.Error(t, err, "shop.example blocks automated visitors")
				expect.Lacks(t, err.Error(), "No NOD manifest found")
			})
		}
	}
}

func TestBotCheckAtNODLocationKeepsProfileAndNeedsConfirmation(t *testing.T) {
	fakeweb.RunInBubble(t, func(t *testing.T, web *fakeweb.Web) {
		for _, route := range []string{wellKnownRoute, rootRoute, homeRoute} {
			web.Serve(route, http.StatusForbidden, "", botCheckHeader)
		}
		web.Serve(ucpRoute, http.StatusOK, sample.Profile)
		manifest := expect.Must(lookUpShop(t, web))
		expect.Equal(t, manifest.Source, model.SourceUCP)
		expect.Equal(t, manifest.FailedLocation, "https://"+wellKnownRoute)
		expect.Contains(t, manifest.ParseWarnings[0].Message, "blocks automated visitors")
	})
}

func TestOversizedHomePageIsReadUpToTheLimit(t *testing.T) {
	web := fakeweb.New(t)
	web.Serve(homeRoute, http.StatusOK, bakeryPage+"<!--"+strings.Repeat("x", 9<<20))
	expect.Equal(t, expect.Must(lookUpShop(t, web)).Business.Name, "Crumb")
}

func TestOneTimeoutCoversAllSources(t *testing.T) {
	fakeweb.RunInBubble(t, func(t *testing.T, web *fakeweb.Web) {
		web.ServeAfter(time.Hour, wellKnownRoute, http.StatusOK, sellingManifest)
		web.ServeAfter(time.Hour, rootRoute, http.StatusOK, sellingManifest)
		startTime := time.Now()
		_, err := lookUpShop(t, web)
		expect.Error(t, err, "10s (NOD_TIMEOUT)")
		expect.Equal(t, errors.Is(err, context.DeadlineExceeded), true)
		expect.Equal(t, time.Since(startTime), nod.DefaultTimeout)
	})
}

func TestFetchDocumentReturnsABrokenManifest(t *testing.T) {
	fakeweb.RunInBubble(t, func(t *testing.T, web *fakeweb.Web) {
		web.Serve(wellKnownRoute, http.StatusOK, `{"error":1}`)
		client := web.Client()
		expect.Equal(t, string(expect.Must(client.FetchDocument(t.Context(), sample.Host)).Body), `{"error":1}`)
		web.Serve(rootRoute, http.StatusOK, `{"nod_version":`)
		expect.Equal(t, expect.Must(client.FetchDocument(t.Context(), sample.Host)).URL, "https://"+rootRoute)
		_, err := client.FetchDocument(t.Context(), "https://shop.example/draft.json")
		expect.Error(t, err, "/draft.json: HTTP 404")
		expect.Equal(t, len(web.ListRequests("/ucp")), 0)
	})
}
