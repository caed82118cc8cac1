package receipt_test

import (
	"fmt"
	"os"
	"testing"
	"time"

	"github.com/nodmcp/nod-mcp/nod/internal/expect"
	"github.com/nodmcp/nod-mcp/nod/pipeline"
	"github.com/nodmcp/nod-mcp/nod/receipt"
)

const recordFormat = `{"id":"%d","time":%q,"domain":"shop.example","action":"buy","family":"place_order","request_hash":"0","outcome":%s}` + "\n"

// writeReceipts returns the path of a file with receiptCount receipts, spread evenly over the period before startTime.
func writeReceipts(b *testing.B, receiptCount int, period time.Duration) string {
	content := []byte(`{"format":"nod-mcp receipts","version":1}` + "\n")
	for index := range receiptCount {
		age := period / time.Duration(receiptCount) * time.Duration(receiptCount-index)
		timestamp := startTime.Add(-age).Format(time.RFC3339)
		content = fmt.Appendf(content, recordFormat, index, timestamp, `"unknown"`)
		content = fmt.Appendf(content, recordFormat, index, timestamp, `"done","final":true,"reply":"o-17"`)
	}
	path := newStore(b).Path
	expect.Equal(b, os.WriteFile(path, content, 0o600), nil)
	return path
}

// BenchmarkReceipt records one write. A "first write" also builds the index, and "fsync" is the two appends alone.
func BenchmarkReceipt(b *testing.B) {
	const day = 24 * time.Hour
	for _, stored := range []struct{ receiptCount, dayCount int }{{10, 1}, {100_000, 1000}, {100_000, 1}} {
		name := fmt.Sprintf("%d stored in %d days", stored.receiptCount, stored.dayCount)
		path := writeReceipts(b, stored.receiptCount, time.Duration(stored.dayCount)*day)
		writeCount := 0
		recordNextWrite := func(b *testing.B, store *receipt.Store) {
			writeCount++
			intent := newIntent("shop.example", "buy", fmt.Sprint(writeCount), time.Duration(writeCount)*time.Second)
			expect.Equal(b, recordWrite(store, intent, pipeline.OutcomeDone, "o-17"), nil)
		}
		b.Run(name+", first write", func(b *testing.B) {
			for b.Loop() {
				recordNextWrite(b, &receipt.Store{Path: path})
			}
		})
		b.Run(name, func(b *testing.B) {
			store := &receipt.Store{Path: path}
			recordNextWrite(b, store)
			for b.Loop() {
				recordNextWrite(b, store)
			}
		})
	}
	b.Run("fsync", func(b *testing.B) {
		file := expect.Must(os.Create(newStore(b).Path))
		defer file.Close()
		for b.Loop() {
			for range 2 {
				expect.Must(file.WriteString(recordFormat))
				expect.Equal(b, file.Sync(), nil)
			}
		}
	})
}
