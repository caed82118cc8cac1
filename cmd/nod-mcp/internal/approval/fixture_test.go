package approval

import (
	"context"
	"encoding/json/jsontext"
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/cookiejar"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/nodmcp/nod-mcp/nod/model"
	"github.com/nodmcp/nod-mcp/nod/pipeline"
)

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
			t.Errorf("%q is missing from:\n%s", part, text)
		}
	}
}

// assertError with a nil expected asserts that there is no error.
func assertError(t *testing.T, actual, expected error) {
	t.Helper()
	if !errors.Is(actual, expected) {
		t.Fatalf("the error is %v, expected %v", actual, expected)
	}
}

func newPrompt(id string) *pipeline.Prompt {
	const items = `[{"sku":"A1","quantity":2}]`
	return &pipeline.Prompt{ID: id, Plan: &pipeline.Plan{
		Manifest:        &model.Manifest{Domain: must(model.ParseDomain("shop.example")), Business: model.Business{Name: "Café Zoë"}},
		Verdict:         model.Verdict{Action: model.ActionNamed("place_order"), Offer: &model.Offer{}},
		Params:          pipeline.Params{"items": jsontext.Value(items)},
		Preview:         pipeline.Preview{Method: http.MethodPost, URL: "https://shop.example/orders", Body: []byte(`{"items":` + items + `}`)},
		ApprovalReasons: []string{"It acts in your name."},
	}}
}

// A pipeListener is in memory, so that a page works inside a synctest bubble.
type pipeListener struct {
	connections chan net.Conn
	closed      chan struct{}
}

func (l *pipeListener) Accept() (net.Conn, error) {
	select {
	case connection := <-l.connections:
		return connection, nil
	case <-l.closed:
		return nil, net.ErrClosed
	}
}

func (l *pipeListener) Close() error {
	close(l.closed)
	return nil
}

func (*pipeListener) Addr() net.Addr { return &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1), Port: 4000} }

func (l *pipeListener) dial(context.Context, string, string) (net.Conn, error) {
	client, server := net.Pipe()
	select {
	case l.connections <- server:
		return client, nil
	case <-l.closed:
		return nil, net.ErrClosed
	}
}

// A fixture is a broker whose pages open as tabs in the test.
type fixture struct {
	*Broker
	t              *testing.T
	listeners      chan *pipeListener
	urls           chan string
	browserFailure chan error
}

func runWithFixture(t *testing.T, mode Mode, test func(*testing.T, *fixture)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		f := &fixture{
			Broker: NewBroker(mode, 0), t: t,
			listeners: make(chan *pipeListener, 10), urls: make(chan string, 10), browserFailure: make(chan error, 1),
		}
		f.checkBrowser = func() error { return nil }
		f.listen = func() (net.Listener, error) {
			listener := &pipeListener{connections: make(chan net.Conn), closed: make(chan struct{})}
			f.listeners <- listener
			return listener, nil
		}
		f.openURL = func(url string) <-chan error {
			f.urls <- url
			return f.browserFailure
		}
		defer f.Close()
		test(t, f)
	})
}

type callResult struct {
	approval pipeline.Approval
	err      error
}

// startCall returns once the call has ended or is waiting.
func (f *fixture) startCall(ctx context.Context, promptID string) <-chan callResult {
	result := make(chan callResult, 1)
	approver := must(f.NewClientApprover(ctx, mcp.CallToolRequest{}))
	go func() {
		approval, err := approver.RequestApproval(ctx, newPrompt(promptID))
		result <- callResult{approval: approval, err: err}
	}()
	synctest.Wait()
	return result
}

func (f *fixture) runCall(promptID string) callResult { return <-f.startCall(f.t.Context(), promptID) }

func (f *fixture) assertUnopenedPageCount(expected int) {
	f.t.Helper()
	synctest.Wait()
	if len(f.urls) != expected {
		f.t.Fatalf("%d new pages were opened, expected %d", len(f.urls), expected)
	}
}

// A tab is a browser, with its cookies, on one page.
type tab struct {
	url    string
	client *http.Client
}

// openTab loads the next page that the broker has opened.
func (f *fixture) openTab() *tab {
	transport := &http.Transport{DialContext: (<-f.listeners).dial}
	opened := &tab{url: <-f.urls, client: &http.Client{Transport: transport, Jar: must(cookiejar.New(nil))}}
	assertContains(f.t, opened.loadPage(), "shop.example", ">Approve</button>")
	return opened
}

// sendRequest returns the status and the page after redirects, or the network error.
func (b *tab) sendRequest(request *http.Request) string {
	response, err := b.client.Do(request)
	if err != nil {
		return err.Error()
	}
	defer response.Body.Close()
	return response.Status + "\n" + string(must(io.ReadAll(response.Body)))
}

func (b *tab) loadPage() string {
	return b.sendRequest(must(http.NewRequest(http.MethodGet, b.url, http.NoBody)))
}

func (b *tab) newSubmission(answer string) *http.Request {
	request := must(http.NewRequest(http.MethodPost, b.url, strings.NewReader("answer="+answer)))
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	request.Header.Set("Sec-Fetch-Site", "same-origin")
	return request
}

func (b *tab) clickButton(answer string) string { return b.sendRequest(b.newSubmission(answer)) }
