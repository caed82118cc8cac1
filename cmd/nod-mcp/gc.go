package main

import (
	"os"
	"runtime/debug"
)

const (
	// gcPercent trades a few MiB for latency: with so small a live heap, the default would collect every dozen calls.
	gcPercent = 200
	// memoryLimitBytes is far enough below our bound of 512 MiB for one allocation of 100 MiB, such as a parsed 8 MiB document.
	memoryLimitBytes = 320 << 20
)

// configureGarbageCollector sets our defaults, except where GOGC or GOMEMLIMIT gives the user's own.
func configureGarbageCollector() {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(gcPercent)
	}
	if os.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(memoryLimitBytes)
	}
}
