package approval

import (
	"context"
	"errors"
	"net"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/nodmcp/nod-mcp/nod/pipeline"
)

func newResult(outcome pipeline.Outcome) *pipeline.Result {
	return &pipeline.Result{Outcome: outcome, Response: &pipeline.Response{Body: []byte(`{"order_id":"o-17"}`)}}
}

func TestPageShowsEachOutcomeAndThenStopsListening(t *testing.T) {
	for heading, test := range map[string]struct {
		result *pipeline.Result
		err    error
	}{
		"Done":                          {result: newResult(pipeline.OutcomeDone)},
		"Accepted, not yet carried out": {result: newResult(pipeline.OutcomeAccepted)},
		"Rejected":                      {err: &pipeline.ResponseError{Result: newResult(pipeline.OutcomeRejected)}},
		"Outcome unknown":               {err: &pipeline.ResponseError{Result: newResult(pipeline.OutcomeUnknown)}},
		"Not sent":                      {err: errors.New("the policy for o-17 has changed")},
	} {
		runWithFixture(t, ModeAuto, func(t *testing.T, f *fixture) {
			call := f.startCall(t.Context(), "a")
			go func() { (<-call).approval.ReportResult(test.result, test.err) }()
			page := f.openTab()
			assertContains(t, page.clickButton("approve"), "<h2>"+heading+"</h2>", "o-17")
			assertContains(t, page.clickButton("approve"), "<h2>"+heading+"</h2>")
			time.Sleep(answeredRetention + time.Second)
			assertContains(t, page.loadPage(), net.ErrClosed.Error())
		})
	}
}

func TestCallEndsInTimeAndRepeatJoinsPage(t *testing.T) {
	runWithFixture(t, ModeAuto, func(t *testing.T, f *fixture) {
		startedAt := time.Now()
		assertError(t, f.runCall("a").err, errPageUnanswered)
		if elapsed := time.Since(startedAt); elapsed != 40*time.Second {
			t.Errorf("the call waited %s, expected 40s", elapsed)
		}
		assertError(t, f.runCall("a").err, errPageUnanswered)
		page := f.openTab()
		assertContains(t, page.clickButton("approve"), "waiting for the agent to call again", "?after=approved")
		longPoll := make(chan string)
		go func() { longPoll <- (&tab{url: page.url + "?after=approved", client: page.client}).loadPage() }()
		synctest.Wait()

		repeat := f.runCall("a")
		assertError(t, repeat.err, nil)
		if budget := time.Until(repeat.approval.RevalidationDeadline); budget != 45*time.Second {
			t.Errorf("revalidation may end %s after the call began, expected 45s", budget)
		}
		assertError(t, f.runCall("a").err, errDuplicate)
		f.assertUnopenedPageCount(0)
		repeat.approval.ReportResult(newResult(pipeline.OutcomeDone), nil)
		assertContains(t, <-longPoll, "<h2>Done</h2>")

		assertError(t, f.runCall("a").err, errPageUnanswered)
		f.assertUnopenedPageCount(1)
	})
}

func TestIdenticalCallsShareOneApproval(t *testing.T) {
	runWithFixture(t, ModeAuto, func(t *testing.T, f *fixture) {
		var calls []<-chan callResult
		for range 10 {
			calls = append(calls, f.startCall(t.Context(), "a"))
		}
		assertContains(t, f.openTab().clickButton("approve"), "Approved, sending")
		f.assertUnopenedPageCount(0)
		errorCounts := map[error]int{}
		for _, call := range calls {
			errorCounts[(<-call).err]++
		}
		if errorCounts[nil] != 1 || errorCounts[errDuplicate] != 9 {
			t.Errorf("the calls ended with %v, expected 1 approval and 9 duplicate errors", errorCounts)
		}
	})
}

func TestDeclineRefusesRequestForOneMinute(t *testing.T) {
	runWithFixture(t, ModeAuto, func(t *testing.T, f *fixture) {
		call := f.startCall(t.Context(), "a")
		page := f.openTab()
		assertContains(t, page.clickButton("decline"), "<h2>Declined</h2>")
		assertContains(t, page.clickButton("approve"), "<h2>Declined</h2>")
		assertError(t, (<-call).err, errPageDeclined)
		time.Sleep(59 * time.Second)
		assertError(t, f.runCall("a").err, errPageDeclined)
		f.assertUnopenedPageCount(0)
		time.Sleep(time.Second)
		assertError(t, f.runCall("a").err, errPageUnanswered)
		f.assertUnopenedPageCount(1)
	})
}

func TestUnconsumedApprovalCanBeWithdrawn(t *testing.T) {
	runWithFixture(t, ModeAuto, func(t *testing.T, f *fixture) {
		assertError(t, f.runCall("a").err, errPageUnanswered)
		page := f.openTab()
		assertContains(t, page.clickButton("approve"), "Withdraw approval")
		assertContains(t, page.clickButton("decline"), "<h2>Declined</h2>")
		assertError(t, f.runCall("a").err, errPageDeclined)
	})
}

func TestPromptAndApprovalExpire(t *testing.T) {
	for _, isApproved := range []bool{false, true} {
		runWithFixture(t, ModeAuto, func(t *testing.T, f *fixture) {
			call := f.startCall(t.Context(), "a")
			page := f.openTab()
			assertContains(t, page.loadPage(), `http-equiv="refresh" content="602"`)
			assertError(t, (<-call).err, errPageUnanswered)
			if isApproved {
				page.clickButton("approve")
			}
			time.Sleep(10 * time.Minute)
			assertContains(t, page.clickButton("approve"), "<h2>Expired</h2>")
			assertError(t, f.runCall("a").err, errPageUnanswered)
			time.Sleep(expiredRetention)
			assertContains(t, page.loadPage(), net.ErrClosed.Error())
		})
	}
}

func TestCancelledCallConsumesNoApproval(t *testing.T) {
	runWithFixture(t, ModeAuto, func(t *testing.T, f *fixture) {
		ctx, cancel := context.WithCancel(t.Context())
		call := f.startCall(ctx, "a")
		cancel()
		assertError(t, (<-call).err, context.Canceled)
		assertContains(t, f.openTab().clickButton("approve"), "Nothing has been sent yet")
		assertError(t, (<-f.startCall(ctx, "a")).err, context.Canceled)
		assertError(t, f.runCall("a").err, nil)
	})
}

func TestFourthPromptIsRefusedUntilOneIsAnswered(t *testing.T) {
	runWithFixture(t, ModeAuto, func(t *testing.T, f *fixture) {
		for _, id := range []string{"a", "b", "c"} {
			f.startCall(t.Context(), id)
		}
		assertError(t, f.runCall("d").err, errTooManyPrompts)
		f.openTab().clickButton("decline")
		assertError(t, f.runCall("d").err, errPageUnanswered)
		f.assertUnopenedPageCount(3)
	})
}

func TestPageRefusesForeignRequests(t *testing.T) {
	runWithFixture(t, ModeAuto, func(t *testing.T, f *fixture) {
		call := f.startCall(t.Context(), "a")
		page := f.openTab()
		secondBrowser := &tab{url: page.url, client: &http.Client{Transport: page.client.Transport}}
		crossSite := page.newSubmission("approve")
		crossSite.Header.Set("Sec-Fetch-Site", "same-site") // another port of 127.0.0.1
		foreignHost := page.newSubmission("approve")
		foreignHost.Host = "other.example:4000"
		for name, response := range map[string]string{
			"a GET from a second browser":  secondBrowser.loadPage(),
			"a POST from a second browser": secondBrowser.clickButton("approve"),
			"a cross-origin POST":          page.sendRequest(crossSite),
			"a foreign Host":               page.sendRequest(foreignHost),
			"another path":                 (&tab{url: page.url + "A", client: page.client}).clickButton("approve"),
			"an unknown answer":            page.clickButton("maybe"),
		} {
			if !strings.HasPrefix(response, "4") || strings.Contains(response, "shop.example") {
				t.Errorf("%s got %.30q, expected a 4xx that shows nothing of the request", name, response)
			}
		}
		assertContains(t, (&tab{url: page.url + "?answer=approve", client: page.client}).loadPage(), ">Approve</button>")
		assertError(t, (<-call).err, errPageUnanswered)
	})
}

func TestBrowserFailureEndsOnlyUnopenedPage(t *testing.T) {
	failure := errors.New("exit status 3")
	for expected, isOpened := range map[error]bool{failure: false, errPageUnanswered: true} {
		runWithFixture(t, ModeAuto, func(t *testing.T, f *fixture) {
			call := f.startCall(t.Context(), "a")
			if isOpened {
				f.openTab()
			}
			f.browserFailure <- failure
			assertError(t, (<-call).err, expected)
		})
	}
}
