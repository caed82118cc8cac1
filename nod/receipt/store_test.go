package receipt_test

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/nodmcp/nod-mcp/nod/internal/expect"
	"github.com/nodmcp/nod-mcp/nod/model"
	"github.com/nodmcp/nod-mcp/nod/pipeline"
	"github.com/nodmcp/nod-mcp/nod/receipt"
)

var startTime = time.Date(2027, time.March, 1, 12, 0, 0, 0, time.UTC)

func newStore(t testing.TB) *receipt.Store {
	return &receipt.Store{Path: filepath.Join(t.TempDir(), "receipts.jsonl")}
}

func newIntent(domain, action, request string, elapsed time.Duration) pipeline.Intent {
	return pipeline.Intent{
		Time: startTime.Add(elapsed), Domain: expect.Must(model.ParseDomain(domain)), Action: model.ActionNamed(action),
		Amount: "40 USD", RequestHash: sha256.Sum256([]byte(request)),
	}
}

// recordWrite acknowledges any conflict, as a person who approves does.
func recordWrite(store *receipt.Store, intent pipeline.Intent, outcome pipeline.Outcome, reply string) error {
	var err error
	if intent.Acknowledged, err = store.FindConflict(intent); err != nil {
		return err
	}
	entry, err := store.BeginReceipt(intent)
	if err != nil {
		return err
	}
	entry.Outcome = outcome
	entry.Reply = reply
	return store.FinishReceipt(entry)
}

func listReplies(store *receipt.Store, filter pipeline.ReceiptFilter) string {
	var replies []string
	for _, entry := range expect.Must(store.ListReceipts(filter)) {
		replies = append(replies, entry.Reply)
	}
	return strings.Join(replies, " ")
}

func TestListAndClear(t *testing.T) {
	store := newStore(t)
	expect.Equal(t, listReplies(store, pipeline.ReceiptFilter{}), "")
	for index, domain := range []string{"shop.example", "other.example", "www.shop.example"} {
		intent := newIntent(domain, "buy", domain, time.Duration(index)*time.Second)
		expect.Equal(t, recordWrite(store, intent, pipeline.OutcomeDone, fmt.Sprint("o-", index)), nil)
	}
	expect.Equal(t, listReplies(store, pipeline.ReceiptFilter{}), "o-2 o-1 o-0")
	expect.Equal(t, listReplies(store, pipeline.ReceiptFilter{Limit: 1}), "o-2")
	expect.Equal(t, listReplies(store, pipeline.ReceiptFilter{Domain: expect.Must(model.ParseDomain("shop.example"))}), "o-2 o-0")
	expect.Equal(t, store.ClearReceipts(), nil)
	expect.Equal(t, len(expect.Must(os.ReadFile(store.Path))), 0)
}

func TestConflicts(t *testing.T) {
	for name, testCase := range map[string]struct {
		outcome                   pipeline.Outcome
		next                      pipeline.Intent
		isDuplicate, isUnresolved bool
	}{
		"same request":             {pipeline.OutcomeDone, newIntent("shop.example", "buy", "a", 9*time.Minute), true, false},
		"after the window":         {pipeline.OutcomeDone, newIntent("shop.example", "buy", "a", 11*time.Minute), false, false},
		"after a rejection":        {pipeline.OutcomeRejected, newIntent("shop.example", "buy", "a", 0), false, false},
		"clock set back":           {pipeline.OutcomeAccepted, newIntent("shop.example", "buy", "a", -time.Hour), true, false},
		"unknown, other spelling":  {pipeline.OutcomeUnknown, newIntent("www.shop.example", "order_food", "b", 23*time.Hour), false, true},
		"unknown, a day later":     {pipeline.OutcomeUnknown, newIntent("shop.example", "buy", "b", 25*time.Hour), false, false},
		"unknown, another action":  {pipeline.OutcomeUnknown, newIntent("shop.example", "cancel_order", "b", 0), false, false},
		"unknown, another company": {pipeline.OutcomeUnknown, newIntent("other.example", "buy", "b", 0), false, false},
	} {
		t.Run(name, func(t *testing.T) {
			store := newStore(t)
			expect.Equal(t, recordWrite(store, newIntent("shop.example", "buy", "a", 0), testCase.outcome, ""), nil)
			conflict := expect.Must(store.FindConflict(testCase.next))
			expect.Equal(t, conflict.Duplicate != nil, testCase.isDuplicate)
			expect.Equal(t, conflict.Unresolved != nil, testCase.isUnresolved)
			_, err := store.BeginReceipt(testCase.next)
			expect.Equal(t, errors.Is(err, pipeline.ErrConflict), testCase.isDuplicate || testCase.isUnresolved)
		})
	}
}

func TestWriteInFlightIsUnknownOnlyWithoutItsLock(t *testing.T) {
	store := newStore(t)
	same := newIntent("shop.example", "buy", "a", 0)
	other := newIntent("shop.example", "buy", "b", 0)
	begun := expect.Must(store.BeginReceipt(same))
	secondStore := &receipt.Store{Path: store.Path}
	expect.Equal(t, expect.Must(secondStore.FindConflict(other)), pipeline.Conflict{})
	expect.Equal(t, expect.Must(secondStore.FindConflict(same)).IsDuplicateInFlight, true)

	// A copy of the file has no lock holder, as after a crash.
	crashed := newStore(t)
	expect.Equal(t, os.WriteFile(crashed.Path, expect.Must(os.ReadFile(store.Path)), 0o600), nil)
	expect.Equal(t, expect.Must(crashed.FindConflict(same)), pipeline.Conflict{Duplicate: &begun, Unresolved: &begun})

	begun.Outcome = pipeline.OutcomeRejected
	expect.Equal(t, store.FinishReceipt(begun), nil)
	expect.Equal(t, expect.Must(secondStore.FindConflict(same)), pipeline.Conflict{})
	expect.Equal(t, expect.Must(filepath.Glob(store.Path+".lock.*")), nil)
}

func TestLimitKeepsNewestWhenOlderWriteFinishesLast(t *testing.T) {
	store := newStore(t)
	slow := expect.Must(store.BeginReceipt(newIntent("shop.example", "buy", "a", 0)))
	expect.Equal(t, recordWrite(store, newIntent("shop.example", "buy", "b", time.Second), pipeline.OutcomeDone, "newest"), nil)
	expect.Equal(t, store.FinishReceipt(slow), nil)
	expect.Equal(t, listReplies(store, pipeline.ReceiptFilter{Limit: 1}), "newest")
}

// Two stores take turns to write and clear. Each must find what a store with no index finds.
func TestIndexAgreesWithFile(t *testing.T) {
	expect.Equal(t, flag.Set("rapid.seed", "20270108"), nil)
	path := newStore(t).Path
	outcomes := []pipeline.Outcome{pipeline.OutcomeDone, pipeline.OutcomeRejected, pipeline.OutcomeUnknown}
	delays := []time.Duration{0, 6 * time.Minute, 13 * time.Hour}
	rapid.Check(t, func(rt *rapid.T) {
		stores := []*receipt.Store{{Path: path}, {Path: path}}
		expect.Equal(t, stores[0].ClearReceipts(), nil)
		var elapsed time.Duration
		for range 6 {
			store := rapid.SampledFrom(stores).Draw(rt, "store")
			if rapid.IntRange(0, 7).Draw(rt, "clear") == 7 {
				expect.Equal(t, store.ClearReceipts(), nil)
			}
			elapsed += rapid.SampledFrom(delays).Draw(rt, "delay")
			intent := newIntent("shop.example", "buy", rapid.StringMatching("[ab]").Draw(rt, "request"), elapsed)
			expect.Equal(t, expect.Must(store.FindConflict(intent)), expect.Must((&receipt.Store{Path: path}).FindConflict(intent)))
			expect.Equal(t, recordWrite(store, intent, rapid.SampledFrom(outcomes).Draw(rt, "outcome"), ""), nil)
		}
	})
}

func TestStoresSharingAFileBeginOneOfEqualRequests(t *testing.T) {
	path := newStore(t).Path
	var begunCount atomic.Int32
	var stores sync.WaitGroup
	for range 8 {
		stores.Go(func() {
			if _, err := (&receipt.Store{Path: path}).BeginReceipt(newIntent("shop.example", "buy", "a", 0)); err == nil {
				begunCount.Add(1)
			}
		})
	}
	stores.Wait()
	expect.Equal(t, begunCount.Load(), 1)
}

func TestUnusableFileIsLeftAsItIs(t *testing.T) {
	for content, expected := range map[string]string{
		"shopping list\n": "not a receipts file", `{"format":"nod-mcp receipts","version":2}` + "\n": "newer nod-mcp",
		`{"version":1,"credentials":{}}`: "not a receipts file",
	} {
		store := newStore(t)
		expect.Equal(t, os.WriteFile(store.Path, []byte(content), 0o600), nil)
		expect.Error(t, recordWrite(store, newIntent("shop.example", "buy", "a", 0), pipeline.OutcomeDone, ""), store.Path, expected)
		expect.Error(t, store.ClearReceipts(), expected)
		expect.Equal(t, string(expect.Must(os.ReadFile(store.Path))), content)
	}
}

// testdata/version1.jsonl is a released format: it must open whole in every later version.
func TestVersion1FileAsEditorsSaveIt(t *testing.T) {
	original := string(expect.Must(os.ReadFile("testdata/version1.jsonl")))
	for name, content := range map[string]string{
		"unchanged": original, "CRLF": strings.ReplaceAll(original, "\n", "\r\n"), "byte order mark": "\ufeff" + original,
		"no final newline": strings.TrimSpace(original), "blank lines": strings.ReplaceAll(original, "\n", "\n\n"),
		"zero bytes after a power loss": original + "\x00\x00\x00",
	} {
		t.Run(name, func(t *testing.T) {
			store := newStore(t)
			expect.Equal(t, os.WriteFile(store.Path, []byte(content), 0o644), nil)
			expect.Equal(t, recordWrite(store, newIntent("other.example", "buy", "c", time.Hour), pipeline.OutcomeDone, "new"), nil)
			expect.Equal(t, expect.Must(store.ListReceipts(pipeline.ReceiptFilter{}))[1:], []pipeline.Receipt{
				{ID: "B", Time: startTime.Add(time.Minute), Domain: "shop.example", Action: "book_table", Outcome: pipeline.OutcomeUnknown},
				{ID: "A", Time: startTime, Domain: "shop.example", Action: "order_food", Outcome: pipeline.OutcomeDone, Amount: "40 USD", Reply: `{"id":"o-17"}`},
			})
			expect.Equal(t, expect.Must(os.Stat(store.Path)).Mode().Perm(), 0o600)
		})
	}
}

func TestDamagedLineBlocksWritesAndHidesNoReceipt(t *testing.T) {
	for _, damage := range []string{"garbage", strings.Repeat("x", 100_000)} {
		store := newStore(t)
		content := string(expect.Must(os.ReadFile("testdata/version1.jsonl"))) + damage + "\n"
		expect.Equal(t, os.WriteFile(store.Path, []byte(content), 0o600), nil)
		expect.Error(t, recordWrite(store, newIntent("shop.example", "buy", "c", 0), pipeline.OutcomeDone, ""), "damaged", "byte")
		receipts, err := store.ListReceipts(pipeline.ReceiptFilter{})
		expect.Error(t, err, "damaged")
		expect.Equal(t, len(receipts), 2)
	}
}

// A crash or a full disk can cut the file at any byte. Every whole record must survive that, and the next write must work.
func TestTruncationLosesNoWholeRecord(t *testing.T) {
	expect.Equal(t, flag.Set("rapid.seed", "20270108"), nil)
	source := newStore(t)
	for index := range 60 { // several blocks of the file
		intent := newIntent("shop.example", "buy", fmt.Sprint(index), time.Duration(index)*time.Second)
		expect.Equal(t, recordWrite(source, intent, pipeline.OutcomeDone, strings.Repeat(`é"`, 5*index)), nil)
	}
	content := expect.Must(os.ReadFile(source.Path))
	store := newStore(t)
	rapid.Check(t, func(rt *rapid.T) {
		truncated := content[:rapid.IntRange(0, len(content)).Draw(rt, "length")]
		expect.Equal(t, os.WriteFile(store.Path, truncated, 0o600), nil)
		expect.Equal(t, recordWrite(store, newIntent("shop.example", "buy", "new", time.Hour), pipeline.OutcomeDone, "new"), nil)
		expectedCount := bytes.Count(truncated, []byte(`"outcome":"unknown"}`)) + 1
		if count := len(expect.Must(store.ListReceipts(pipeline.ReceiptFilter{}))); count != expectedCount {
			rt.Fatalf("%d receipts, expected %d", count, expectedCount)
		}
	})
}

func FuzzReceiptsFile(f *testing.F) {
	f.Add(expect.Must(os.ReadFile("testdata/version1.jsonl")))
	f.Fuzz(func(t *testing.T, content []byte) {
		store := newStore(t)
		expect.Equal(t, os.WriteFile(store.Path, content, 0o600), nil)
		before, _ := store.ListReceipts(pipeline.ReceiptFilter{})
		if _, err := store.BeginReceipt(newIntent("fuzz.example", "buy", "a", 0)); err != nil {
			expect.Equal(t, string(expect.Must(os.ReadFile(store.Path))), string(content))
			return
		}
		after, _ := store.ListReceipts(pipeline.ReceiptFilter{})
		expect.Equal(t, len(after), len(before)+1)
	})
}
