package main

import (
	"io"
	"os"
	"sync"
	"time"
)

const (
	maxPendingLogBytes = 1 << 20
	logFlushTimeout    = time.Second
)

// logOutput is stderr for log lines. On stdout, one stray byte would break the MCP connection.
var logOutput = &logWriter{destination: os.Stderr}

// A logWriter never blocks its caller: it writes from a goroutine, and drops lines while maxPendingLogBytes are waiting.
type logWriter struct {
	destination io.Writer

	mutex   sync.Mutex
	pending []byte
	drained chan struct{} // nil unless the goroutine is running; closed when it ends
}

func (w *logWriter) Write(line []byte) (int, error) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if len(w.pending)+len(line) <= maxPendingLogBytes {
		w.pending = append(w.pending, line...)
	}
	if w.drained == nil {
		w.drained = make(chan struct{})
		go w.writePendingLines()
	}
	return len(line), nil
}

func (w *logWriter) writePendingLines() {
	for lines := w.takePendingLines(); len(lines) > 0; lines = w.takePendingLines() {
		_, _ = w.destination.Write(lines) // there is nowhere to report a failure to log
	}
}

// takePendingLines marks the goroutine as ended when there are none.
func (w *logWriter) takePendingLines() []byte {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	lines := w.pending
	w.pending = nil
	if len(lines) == 0 {
		close(w.drained)
		w.drained = nil
	}
	return lines
}

// Flush waits until the pending lines are written, for at most logFlushTimeout.
func (w *logWriter) Flush() {
	w.mutex.Lock()
	drained := w.drained
	w.mutex.Unlock()
	if drained == nil {
		return
	}
	select {
	case <-drained:
	case <-time.After(logFlushTimeout):
	}
}
