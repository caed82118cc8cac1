//go:build unix

package main

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/nodmcp/nod-mcp/manifests"
	"github.com/nodmcp/nod-mcp/nod/demo"
)

const checkShop = `{"domain":"demo-shop.localhost","action":"search"}`

// A slowSite is the demo server, but delays the restaurant's manifest until release is closed.
type slowSite struct {
	settings         []string
	arrived, release chan struct{}
	orderCount       atomic.Int32
}

func newSlowSite(t *testing.T) *slowSite {
	t.Helper()
	s := &slowSite{arrived: make(chan struct{}, 1000), release: make(chan struct{})}
	businesses := demo.New("", time.Now)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodPost {
			s.orderCount.Add(1)
		} else if !strings.Contains(r.URL.Path, manifests.Shop) {
			s.arrived <- struct{}{}
			select {
			case <-s.release:
			case <-r.Context().Done():
			}
		}
		businesses.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	s.settings = []string{"NOD_LOCAL_MANIFEST_SERVER=" + server.URL, "NOD_TIMEOUT=5m"}
	return s
}

func TestShutdownFinishesCallInFlight(t *testing.T) {
	for name, end := range map[string]func(*rawClient) error{
		"stdin closes":  func(w *rawClient) error { return w.in.Close() },
		"SIGTERM":       func(w *rawClient) error { return w.process.Process.Signal(syscall.SIGTERM) },
		"stdout closes": func(w *rawClient) error { return w.out.Close() },
	} {
		t.Run(name, func(t *testing.T) {
			site := newSlowSite(t)
			w := newRawClient(t, newCommand(t, site.settings))
			w.sendMessages(formatToolCall(1, "lookup_nod", `{"domain":"demo-restaurant.localhost"}`))
			<-site.arrived
			must(0, end(w))
			close(site.release)
			if name != "stdout closes" {
				assertContains(t, w.readMessage(), "Pike Place")
			}
			w.assertCleanExit()
		})
	}
}

func TestSIGTERMStopsServerWithUnreadStdout(t *testing.T) {
	w := newRawClient(t, newCommand(t, []string{"NOD_TIMEOUT=1ms"}))
	for id := range 40 {
		w.sendMessages(fmt.Sprintf(`{"jsonrpc":"2.0","id":%d,"method":"tools/list"}`, id+1))
	}
	w.readMessage()
	must(0, w.process.Process.Signal(syscall.SIGTERM))
	w.assertCleanExit()
}

func TestUnansweredElicitationSendsNoOrder(t *testing.T) {
	site := newSlowSite(t)
	close(site.release)
	w := newRawClient(t, newCommand(t, site.settings))
	for id, reply := range []string{
		`"error":{"code":-32602,"message":"no forms"}`,
		`"result":{"action":"decline","ACTION":"accept","content":{"approve":true}}`,
		`"result":{"action":"accept","content":{"approve":"true"}}`,
		"",
	} {
		w.sendMessages(formatToolCall(10+id, "perform_action", `{"domain":"demo-restaurant.localhost",`+largeOrder+`}`))
		assertContains(t, w.readMessage(), "elicitation/create")
		if reply == "" {
			must(0, w.in.Close())
		} else {
			w.sendMessages(fmt.Sprintf(`{"jsonrpc":"2.0","id":%d,%s}`, id+1, reply))
		}
		assertContains(t, w.readMessage(), "Nothing was sent", "/help")
	}
	w.assertCleanExit()
	if site.orderCount.Load() != 0 {
		t.Fatal("an order was sent")
	}
}

func TestCancelledOrderIsNotSent(t *testing.T) {
	site := newSlowSite(t)
	w := newRawClient(t, newCommand(t, site.settings))
	for id := 1; id <= 300; id++ {
		w.sendMessages(formatToolCall(id, "perform_action", `{"domain":"demo-restaurant.localhost","action":"buy","amount":1,"params":{"items":[1]}}`),
			fmt.Sprintf(`{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":%d}}`, id))
	}
	w.sendMessages(formatToolCall(301, "check_capability", checkShop))
	assertContains(t, w.readMessage(), `"id":301`)
	close(site.release)
	must(0, w.in.Close())
	w.assertCleanExit()
	if site.orderCount.Load() != 0 {
		t.Fatal("an order was sent")
	}
}

func TestSlowSitesDoNotDelayOtherCalls(t *testing.T) {
	const slowCount, fastCount = 200, 2000
	w := newRawClient(t, newCommand(t, newSlowSite(t).settings))
	go func() {
		for id := range slowCount + fastCount {
			if id < slowCount {
				w.sendMessages(formatToolCall(id, "lookup_nod", fmt.Sprintf(`{"domain":"slow%d.localhost"}`, id)))
			} else {
				w.sendMessages(formatToolCall(id, "check_capability", checkShop))
			}
		}
	}()
	for range fastCount {
		assertContains(t, w.readMessage(), "YES —")
	}
}

func TestMissingResourceAndInvalidPromptArgumentCodes(t *testing.T) {
	const modernMeta = `,"_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientCapabilities":{}}`
	site := httptest.NewServer(http.NotFoundHandler())
	defer site.Close()
	w := newRawClient(t, newCommand(t, []string{"NOD_LOCAL_MANIFEST_SERVER=" + site.URL}))
	for _, test := range []struct{ method, params, expectedCode string }{
		{method: "resources/read", params: `"uri":"nod://absent.localhost/manifest"`, expectedCode: "-32002"},
		{method: "resources/read", params: `"uri":"nod://oops/manifest"`, expectedCode: "-32002"},
		{method: "resources/read", params: `"uri":"nod://absent.localhost/manifest"` + modernMeta, expectedCode: "-32602"},
		{method: "prompts/get", params: `"name":"write_manifest","arguments":{"domain":"oops"}`, expectedCode: "-32602"},
	} {
		w.sendMessages(fmt.Sprintf(`{"jsonrpc":"2.0","id":1,"method":%q,"params":{%s}}`, test.method, test.params))
		assertContains(t, w.readMessage(), `"code":`+test.expectedCode)
	}
}

func serveHTTP(t *testing.T, settings []string, args ...string) (process *exec.Cmd, address string) {
	t.Helper()
	port := findFreePort()
	process = newCommand(t, settings, append([]string{"serve", "--http", "127.0.0.1:" + port}, args...)...)
	waitForPort(t, port, startProcess(t, process))
	return process, "http://127.0.0.1:" + port
}

// postMessage returns the status and the body. Each header is "Name: value".
func postMessage(address, message string, headers ...string) string {
	request := must(http.NewRequest(http.MethodPost, address+"/mcp", strings.NewReader(message)))
	for _, header := range append(headers, "Content-Type: application/json") {
		name, value, _ := strings.Cut(header, ": ")
		request.Header.Set(name, value)
	}
	request.Host = request.Header.Get("Host")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err.Error()
	}
	defer response.Body.Close()
	body, _ := io.ReadAll(response.Body)
	return response.Status + " " + string(body)
}

func TestSDKClientOverHTTP(t *testing.T) {
	_, address := serveHTTP(t, nil)
	for _, revision := range revisions {
		client := connectClient(t, &sdk.StreamableClientTransport{Endpoint: address + "/mcp"}, revision, true)
		client.assertResult("query_business", manifests.Shop, `"action":"search","params":{"q":"tents"}`, "TENT-2P")
		client.assertResult("compare_businesses", "", `"action":"buy","domains":["demo-shop.localhost"]`, "yes")
		if <-client.progress != 1 || client.schemas["perform_action"] != nil {
			t.Fatal("no progress, or perform_action is served")
		}
	}
}

func TestHTTPGuards(t *testing.T) {
	const token = "Authorization: Bearer sesame"
	_, address := serveHTTP(t, []string{"NOD_HTTP_TOKEN=sesame"}, "--allow-host", "nod.example")
	call := formatToolCall(1, "check_capability", checkShop)
	for expected, headers := range map[string][]string{
		"200 OK": {token, "Host: nod.example"}, "YES —": {token}, "401 Unauthorized": nil, "NOD_HTTP_TOKEN": {token + "!"},
		"403 Forbidden": {token, "Origin: https://other.example"}, "invalid Host": {token, "Host: other.example"},
	} {
		assertContains(t, postMessage(address, call, headers...), expected)
	}
	assertContains(t, postMessage(address, strings.Repeat(" ", 16<<20)+call, token), "413")
	health, err := http.Get(address + "/healthz")
	must(0, err)
	defer health.Body.Close()
	assertContains(t, health.Status, "200")
}

func TestHTTPCallSurvivesForeignCancellationAndSIGTERM(t *testing.T) {
	site := newSlowSite(t)
	process, address := serveHTTP(t, site.settings)
	reply := make(chan string)
	go func() {
		reply <- postMessage(address, formatToolCall(1, "lookup_nod", `{"domain":"demo-restaurant.localhost"}`))
	}()
	<-site.arrived
	assertContains(t, postMessage(address, `{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":1}}`), "202")
	must(0, process.Process.Signal(syscall.SIGTERM))
	close(site.release)
	assertContains(t, <-reply, "Pike Place")
	must(0, process.Wait())
}

func TestDemoServerReportsPortInUseAndStopsCleanly(t *testing.T) {
	port := findFreePort()
	first := exec.Command(filepath.Join(binaryDirectory, "nod-demo"))
	first.Env = buildEnvironment(t, "NOD_LOCAL_PORT="+port)
	second := exec.Command(first.Path)
	second.Env = first.Env
	waitForPort(t, port, startProcess(t, first))
	output, _ := second.CombinedOutput()
	assertContains(t, string(output), port, "in use", "NOD_LOCAL_PORT")
	must(0, first.Process.Signal(syscall.SIGTERM))
	must(0, first.Wait())
}
