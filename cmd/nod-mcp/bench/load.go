package main

import (
	"bytes"
	"fmt"
	"os"
	"sync"
	"syscall"
	"time"
)

const (
	connectionCount = 16
	// idleWait outlasts the 30 s for which the server keeps an outgoing connection for reuse.
	idleWait = 32 * time.Second
)

// measureLoad shares the machine with the server, so its rates are lower bounds.
func (b *bench) measureLoad() {
	const rowFormat = "%-44s %8.0f\n"
	unused := b.startHTTPServer()
	defer unused.stopProcess()
	server := b.startHTTPServer()
	defer server.stopProcess()

	fmt.Printf("\nOver HTTP, from %d connections\n", connectionCount)
	fmt.Printf(rowFormat, "Verdicts a second, 100 known domains", server.measureThroughput(48_000, 100))
	fmt.Printf(rowFormat, "Verdicts a second, 100,000 distinct domains", server.measureThroughput(100_000, 100_000))
	fmt.Printf(rowFormat, "Peak memory, MiB", server.readPeakMiB())
	time.Sleep(idleWait)
	fmt.Printf(rowFormat, "Goroutines afterwards", float64(server.countGoroutines()))
	fmt.Printf(rowFormat, "Goroutines of an unused server", float64(unused.countGoroutines()))
}

// measureThroughput spreads callCount calls over domainCount domains, and returns the calls answered in a second.
func (s httpServer) measureThroughput(callCount, domainCount int) float64 {
	startTime := time.Now()
	var workers sync.WaitGroup
	for firstIndex := range connectionCount {
		workers.Go(func() {
			c, connection := s.openConnection()
			defer connection.Close()
			for index := firstIndex; index < callCount; index += connectionCount {
				c.callTool("check_capability", fmt.Sprintf(`{"domain":"site%d.example","action":"purchase"}`, index%domainCount), "YES")
			}
		})
	}
	workers.Wait()
	return float64(callCount) / time.Since(startTime).Seconds()
}

// countGoroutines ends the server with SIGQUIT. In the stack dump, it counts the goroutines that the runtime did not start.
func (s httpServer) countGoroutines() int {
	mustSucceed(s.Process.Signal(syscall.SIGQUIT))
	_ = s.Wait() // it reports exit status 2
	dump := must(os.ReadFile(s.logPath))
	countCreatedBy := func(prefix string) int { return bytes.Count(dump, []byte("\ncreated by "+prefix)) }
	return countCreatedBy("") - countCreatedBy("runtime.") - countCreatedBy("unique.")
}
