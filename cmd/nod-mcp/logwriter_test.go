package main

import (
	"io"
	"strings"
	"testing"
)

func TestLogWriterDropsLinesInsteadOfBlocking(t *testing.T) {
	reader, destination := io.Pipe()
	writer := &logWriter{destination: destination}
	line := strings.Repeat("x", 1023) + "\n"
	for range 4 * maxPendingLogBytes / len(line) {
		_, _ = io.WriteString(writer, line)
	}
	go func() {
		writer.Flush()
		destination.Close()
	}()
	written, err := io.ReadAll(reader)
	if err != nil || len(written) == 0 || len(written) > 2*maxPendingLogBytes || len(written)%len(line) != 0 {
		t.Fatalf("%d bytes were written (error %v), expected whole lines of at most %d bytes", len(written), err, 2*maxPendingLogBytes)
	}
}
