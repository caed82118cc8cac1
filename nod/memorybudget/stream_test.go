package memorybudget_test

import (
	"io"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/nodmcp/nod-mcp/nod/internal/expect"
	"github.com/nodmcp/nod-mcp/nod/memorybudget"
)

func TestLineStreamReservesOnlyBetweenReads(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const line = "data: 1\n"
		reader, writer := io.Pipe()
		go func() { _, _ = io.Copy(writer, strings.NewReader(line)) }()
		streamCtx, _ := newScope(t)
		stream := memorybudget.TrackLineStream(streamCtx, reader, int64(largeSize/len(line)))
		defer stream.Close()
		buffer := make([]byte, 100)
		expect.Equal(t, expect.Must(stream.Read(buffer)), len(line))

		waiter, _ := newScope(t)
		result := startReserve(waiter, largeSize)
		expect.Equal(t, len(result), 0)
		go func() { _, _ = stream.Read(buffer) }() // the sender has stalled
		expect.Equal(t, <-result, nil)
	})
}
