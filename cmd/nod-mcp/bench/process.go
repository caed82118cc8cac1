package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

// A process is a program that is being measured.
type process struct{ *exec.Cmd }

func startProcess(command *exec.Cmd) process {
	mustSucceed(command.Start())
	return process{Cmd: command}
}

func (p process) stopProcess() {
	_ = p.Process.Kill() // it fails only if the process has ended
	_ = p.Wait()         // it reports the signal
}

// readPeakMiB returns the peak resident memory so far, or 0 once the process has ended.
func (p process) readPeakMiB() float64 {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", p.Process.Pid))
	_, field, found := strings.Cut(string(status), "VmHWM:")
	if !found {
		return 0
	}
	var kibibytes float64
	must(fmt.Sscan(field, &kibibytes))
	return kibibytes / 1024
}

// readCPUTime adds up the threads' schedstat files, because /proc/PID/stat counts in ticks of 10 ms.
func (p process) readCPUTime() time.Duration {
	var total time.Duration
	for _, path := range must(filepath.Glob(fmt.Sprintf("/proc/%d/task/*/schedstat", p.Process.Pid))) {
		var threadTime time.Duration
		must(fmt.Sscan(string(must(os.ReadFile(path))), &threadTime))
		total += threadTime
	}
	return total
}

// measureCommand runs command, whose output must contain expected.
// It samples the memory, because a child's ru_maxrss starts at its parent's peak.
func measureCommand(command *exec.Cmd, expected string) (cpuTime time.Duration, peakMiB float64) {
	var output strings.Builder
	command.Stdout = &output
	command.Stderr = &output
	child := startProcess(command)
	for sample := child.readPeakMiB(); sample > 0; sample = child.readPeakMiB() {
		peakMiB = sample
		time.Sleep(100 * time.Microsecond)
	}
	err := child.Wait()
	requireOutput(command, []byte(output.String()), err, expected)
	return child.ProcessState.UserTime() + child.ProcessState.SystemTime(), peakMiB
}

func requireOutput(command *exec.Cmd, output []byte, err error, expected string) {
	if err != nil || !strings.Contains(string(output), expected) {
		panic(fmt.Sprintf("%s: expected %q, got error %v and output %.500s", command, expected, err, output))
	}
}
