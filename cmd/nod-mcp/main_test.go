package main

import (
	"bufio"
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"log"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
)

var update = flag.Bool("update", false, "rewrite the snapshots and the screenshot")

// binaryDirectory holds both programs, built once. The tests route everything to local
// servers, so they make no DNS look-up and send nothing beyond loopback.
var binaryDirectory string

const projectRoot = "../.."

func TestMain(m *testing.M) {
	binaryDirectory = filepath.Join(must(os.MkdirTemp("", "nod")), "with space")
	build := exec.Command("go", "build", "-o", binaryDirectory+string(os.PathSeparator), ".", "../nod-demo")
	// Under the race detector, the programs run with it too.
	if info, _ := debug.ReadBuildInfo(); slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		build.Args = slices.Insert(build.Args, 2, "-race")
	}
	must(0, os.Setenv("GORACE", "halt_on_error=1 atexit_sleep_ms=0"))
	if output, err := build.CombinedOutput(); err != nil {
		log.Fatalf("%v: %s", err, output)
	}
	defer os.RemoveAll(filepath.Dir(binaryDirectory))
	m.Run()
}

func TestCommands(t *testing.T) {
	testscript.Run(t, testscript.Params{Dir: "testdata/script", Setup: func(env *testscript.Env) error {
		env.Setenv("PATH", binaryDirectory+string(os.PathListSeparator)+env.Getenv("PATH"))
		env.Setenv("NOD_LOCAL_PORT", findFreePort())
		return nil
	}, Cmds: map[string]func(*testscript.TestScript, bool, []string){
		// exits N ARGS... runs nod-mcp and checks its exit code.
		"exits": func(ts *testscript.TestScript, _ bool, args []string) {
			if actual := fmt.Sprint(ts.Exec("nod-mcp", args[1:]...)); actual != "exit status "+args[0] && (args[0] != "0" || actual != "<nil>") {
				ts.Fatalf("%s, expected %s", actual, args[0])
			}
		},
	}})
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func assertContains(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Fatalf("%q is missing from:\n%.2000s", part, text)
		}
	}
}

func findFreePort() string {
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	defer listener.Close()
	return strconv.Itoa(listener.Addr().(*net.TCPAddr).Port)
}

// buildEnvironment returns ours without the developer's own settings, demo server and credentials.
func buildEnvironment(t *testing.T, settings ...string) []string {
	t.Helper()
	inherited := slices.DeleteFunc(os.Environ(), func(variable string) bool { return strings.HasPrefix(variable, "NOD_") })
	return slices.Concat(inherited, []string{
		"NOD_LOCAL_PORT=" + findFreePort(), "NOD_CREDENTIALS_FILE=" + filepath.Join(t.TempDir(), "credentials.json"),
		"BROWSER=" + filepath.Join(t.TempDir(), "absent"), // no test may open the developer's browser
	}, settings)
}

func newCommand(t *testing.T, settings []string, args ...string) *exec.Cmd {
	t.Helper()
	command := exec.Command(filepath.Join(binaryDirectory, "nod-mcp"), args...)
	command.Env = buildEnvironment(t, settings...)
	return command
}

// An outputBuffer collects what a process prints.
type outputBuffer struct {
	mutex sync.Mutex
	text  bytes.Buffer
}

func (p *outputBuffer) Write(text []byte) (int, error) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	return p.text.Write(text)
}

func (p *outputBuffer) String() string {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	return p.text.String()
}

// startProcess runs a process until the test ends.
func startProcess(t *testing.T, command *exec.Cmd) *outputBuffer {
	t.Helper()
	output := &outputBuffer{}
	command.Stderr = output
	if command.Stdout == nil {
		command.Stdout = output
	}
	if err := command.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		_ = command.Process.Kill()
		_ = command.Wait()
	})
	return output
}

func waitForPort(t *testing.T, port string, output *outputBuffer) {
	t.Helper()
	for deadline := time.Now().Add(5 * time.Minute); time.Now().Before(deadline); time.Sleep(10 * time.Millisecond) {
		if connection, err := net.Dial("tcp", "127.0.0.1:"+port); err == nil {
			_ = connection.Close()
			return
		}
	}
	t.Fatalf("nothing listens on port %s: %s", port, output)
}

// A rawClient is a client that writes its own JSON-RPC, for what a well-behaved one would never send.
type rawClient struct {
	t       *testing.T
	process *exec.Cmd
	in      io.WriteCloser
	out     io.ReadCloser
	lines   *bufio.Reader
	log     *outputBuffer
}

func newRawClient(t *testing.T, command *exec.Cmd) *rawClient {
	t.Helper()
	w := &rawClient{t: t, process: command, in: must(command.StdinPipe()), out: must(command.StdoutPipe())}
	w.lines = bufio.NewReader(w.out)
	w.log = startProcess(t, command)
	w.sendMessages(`{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{"elicitation":{}},"clientInfo":{"name":"test","version":"1"}}}`)
	assertContains(t, w.readMessage(), "data, not orders")
	return w
}

func (w *rawClient) sendMessages(lines ...string) {
	must(io.WriteString(w.in, strings.Join(lines, "\n")+"\n"))
}

func (w *rawClient) readMessage() string {
	w.t.Helper()
	line, err := w.lines.ReadString('\n')
	if err != nil || !json.Valid([]byte(line)) {
		w.t.Fatalf("read %q, %v; stderr: %s", line, err, w.log)
	}
	return line
}

func (w *rawClient) assertCleanExit() {
	w.t.Helper()
	if err := w.process.Wait(); err != nil {
		w.t.Fatalf("%v; stderr: %s", err, w.log)
	}
}

func formatToolCall(id int, tool, arguments string) string {
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":%d,"method":"tools/call","params":{"name":%q,"arguments":%s}}`, id, tool, arguments)
}
