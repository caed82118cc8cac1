package main

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/nodmcp/nod-mcp/nod/pipeline"
	"github.com/nodmcp/nod-mcp/nod/report"
)

// A killPoint is a delay after one of the events that the business can observe.
type killPoint struct {
	event string
	delay time.Duration
}

// A killedRun is one order at a business of its own, so that its unknown outcome blocks no other run.
type killedRun struct {
	killPoint
	eventReached chan struct{}
	markReached  func()
	orderCount   int
	isConfirmed  bool // a process printed the order's ID
}

func (r *killedRun) recordEvent(event string) {
	if event == r.event {
		r.markReached()
	}
}

func TestKilledRunsLoseNoReceiptAndRepeatNoOrder(t *testing.T) {
	const runCount = 200
	random := rand.New(rand.NewPCG(10, 200))
	runs := map[string]*killedRun{}
	for index := range runCount {
		event := []string{"start", "manifest", "order", "response"}[random.IntN(4)]
		run := &killedRun{event: event, delay: time.Duration(random.IntN(4000)) * time.Microsecond, eventReached: make(chan struct{})}
		run.markReached = sync.OnceFunc(func() { close(run.eventReached) })
		runs[fmt.Sprintf("shop-%d.localhost", index)] = run
	}
	var mutex sync.Mutex
	onManifest := func(domain string) { runs[domain].recordEvent("manifest") }
	settings := startOrderServer(t, onManifest, func(w http.ResponseWriter, r *http.Request) {
		run := runs[r.PathValue("domain")]
		mutex.Lock()
		run.orderCount++
		mutex.Unlock()
		run.recordEvent("order")
		time.Sleep(2 * time.Millisecond)
		_, _ = fmt.Fprint(w, `{"order_id":"o-17"}`)
		run.recordEvent("response")
	})

	for domain, run := range runs {
		runSettings := slices.Concat(settings, []string{"NOD_AUTO_APPROVE=" + domain})
		killed := newCommand(t, runSettings, newOrderArguments(domain)...)
		output := startProcess(t, killed)
		run.recordEvent("start")
		select {
		case <-run.eventReached:
		case <-time.After(time.Minute):
			t.Fatalf("%s did not reach the event %q: %s", domain, run.event, output)
		}
		time.Sleep(run.delay)
		_ = killed.Process.Kill() // it may have exited already
		_ = killed.Wait()
		// The agent tries again, as it would after a crash.
		retryOutput, _ := newCommand(t, runSettings, newOrderArguments(domain)...).Output()
		run.isConfirmed = strings.Contains(output.String()+string(retryOutput), "o-17")
	}

	receipts := map[string][]report.Receipt{}
	outcomeCounts := map[pipeline.Outcome]int{}
	for _, receipt := range listReceipts(t, settings) {
		receipts[receipt.Domain] = append(receipts[receipt.Domain], receipt)
		outcomeCounts[receipt.Outcome]++
	}
	mutex.Lock()
	defer mutex.Unlock()
	for domain, run := range runs {
		if run.orderCount > 1 || len(receipts[domain]) != 1 {
			t.Fatalf("killed at %+v: %d orders and receipts %+v, expected at most 1 order and 1 receipt",
				run.killPoint, run.orderCount, receipts[domain])
		}
		isDone := receipts[domain][0].Outcome == pipeline.OutcomeDone
		if (isDone && run.orderCount == 0) || (run.isConfirmed && !isDone) {
			t.Errorf("killed at %+v: %d orders, confirmed %t, but the receipt is %+v",
				run.killPoint, run.orderCount, run.isConfirmed, receipts[domain])
		}
	}
	t.Log("outcomes:", outcomeCounts)
	if outcomeCounts[pipeline.OutcomeDone] == 0 || outcomeCounts[pipeline.OutcomeUnknown] == 0 {
		t.Errorf("the outcomes are %v, expected kills both inside and outside a write", outcomeCounts)
	}
}
