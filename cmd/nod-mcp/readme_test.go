//go:build unix

package main

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/nodmcp/nod-mcp/nod/lint"
)

// listCodeBlocks returns a Markdown file's fenced blocks of one language.
func listCodeBlocks(file, language string) []string {
	var found []string
	for _, match := range regexp.MustCompile("(?s)```"+language+"\n(.*?)```").FindAllStringSubmatch(string(must(os.ReadFile(filepath.Join(projectRoot, file)))), -1) {
		found = append(found, match[1])
	}
	return found
}

// copyProject copies the project, so that the README's commands leave nothing in the real one.
func copyProject(t *testing.T) string {
	t.Helper()
	directory := t.TempDir()
	must(exec.Command("sh", "-c", `cd "$0" && cp -R go.mod go.sum Makefile cmd manifests nod "$1"`, projectRoot, directory).Output())
	return directory
}

// listExpectedParts returns the pieces of a command's sample output, which "[…]" separates where it is cut.
func listExpectedParts(lines []string) []string {
	var parts []string
	for part := range strings.SplitSeq(strings.Join(lines[1:], "\n"), "[…]") {
		parts = append(parts, strings.TrimSpace(part))
	}
	return parts
}

// In the README, "$ " starts a command, and the lines under it are its output.
func TestReadmeCommandsAndClientEntries(t *testing.T) {
	directory := copyProject(t)
	port := findFreePort()
	installed := filepath.Join(directory, "go bin")
	env := buildEnvironment(t, "NOD_LOCAL_PORT="+port, "GOBIN="+installed, "PATH="+installed+":"+os.Getenv("PATH"), "GOFLAGS=-buildvcs=false -trimpath")
	stopServer := func() {}
	defer func() { stopServer() }()
	for _, step := range strings.Split("\n"+strings.ReplaceAll(strings.Join(listCodeBlocks("README.md", "console"), ""), "3456", port), "\n$ ")[1:] {
		lines := strings.Split(strings.TrimSpace(step), "\n")
		if lines[0] == "make test" {
			continue // which is what runs this
		}
		command := exec.Command("sh", "-c", lines[0])
		command.Dir = directory
		command.Env = env
		command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
		if !strings.HasPrefix(lines[0], "make demo") {
			output, err := command.CombinedOutput()
			assertContains(t, string(output), listExpectedParts(lines)...)
			if err != nil {
				t.Fatalf("%s: %v: %s", lines[0], err, output)
			}
			continue
		}
		stopServer()
		output := startProcess(t, command)
		stopServer = func() {
			_ = syscall.Kill(-command.Process.Pid, syscall.SIGINT)
			_ = command.Wait()
		}
		waitForPort(t, port, output)
		assertContains(t, postMessage("http://127.0.0.1:"+port, ""), "404") // it announces itself before it answers
		defer func() { assertContains(t, output.String(), listExpectedParts(lines)...) }()
	}

	entries := listCodeBlocks("README.md", "json")
	if len(entries) != 2 {
		t.Fatalf("%d Claude Desktop entries, expected both forms", len(entries))
	}
	paths := strings.NewReplacer("/path/to/nod-mcp", filepath.Join(installed, "nod-mcp"), "/path/to/go", must(exec.LookPath("go")), "/path/to/checkout", directory)
	for _, text := range entries {
		var config struct {
			MCPServers map[string]struct {
				Command string
				Args    []string
			}
		}
		must(0, json.Unmarshal([]byte(paths.Replace(text)), &config))
		command := exec.Command(config.MCPServers["nod"].Command, config.MCPServers["nod"].Args...)
		command.Dir = "/"
		command.Env = slices.Concat(env, []string{"PATH=/usr/bin:/bin"})
		w := newRawClient(t, command)
		w.sendMessages(formatToolCall(1, "check_capability", checkShop))
		assertContains(t, w.readMessage(), "YES —")
		must(0, w.in.Close())
		w.assertCleanExit()
	}
}

func TestPublishingExamplesAreValid(t *testing.T) {
	for _, example := range listCodeBlocks("docs/publishing.md", "json") {
		if result := lint.Check([]byte(example), time.Now()); !result.Valid() {
			t.Fatal(result.Findings)
		}
	}
}
