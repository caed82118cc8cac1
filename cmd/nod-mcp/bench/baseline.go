package main

import (
	_ "embed"
	"fmt"
	"os"
	"path/filepath"
	"time"
)

//go:embed baseline.mjs
var baselineSource []byte

// compareWithBaseline measures nod-mcp and a Node.js server over stdio.
func (b *bench) compareWithBaseline() {
	b.installPackages("@modelcontextprotocol/sdk@1.32.3", "zod@4.6.7")
	script := filepath.Join(b.directory, "baseline.mjs")
	mustSucceed(os.WriteFile(script, baselineSource, 0o600))
	labels := []string{
		"Start to first reply, ms",
		"check_capability, new domain, µs",
		"lookup_nod, new domain, µs",
		"check_capability, known domain, µs",
		"lookup_nod, known domain, µs",
		"Peak memory, MiB",
	}
	printComparison("baseline", labels,
		func() []float64 { return b.measureServer(b.program) },
		func() []float64 { return b.measureServer("node", script) })
}

func (b *bench) measureServer(arguments ...string) []float64 {
	const callCount = 1000
	startTime := time.Now()
	server := startStdioServer(b.newCommand(b.origin.listSettings(), arguments...))
	defer server.stopProcess()
	values := []float64{toMilliseconds(time.Since(startTime))}
	for _, call := range []struct{ tool, arguments string }{
		{tool: "check_capability", arguments: `{"domain":"newSERIAL.example","action":"purchase"}`},
		{tool: "lookup_nod", arguments: `{"domain":"newSERIAL.example"}`},
		{tool: "check_capability", arguments: fmt.Sprintf(`{"domain":%q,"action":"purchase"}`, smallSite)},
		{tool: "lookup_nod", arguments: fmt.Sprintf(`{"domain":%q}`, smallSite)},
	} {
		latency := measureLatency(callCount, func() { server.callTool(call.tool, call.arguments, "/api/orders") })
		values = append(values, toMilliseconds(latency)*1000)
	}
	return append(values, server.readPeakMiB())
}
