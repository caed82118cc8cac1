// Package fakeweb is a web for tests: real HTTPS for any host name, and TXT records, with nothing sent beyond loopback.
package fakeweb

import (
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/nodmcp/nod-mcp/nod"
)

// A Request is one that the web received.
type Request struct {
	Method, URL, Body string
	Header            http.Header
}

// A Web answers 404 for every route that has no handler. A route is "host/path".
type Web struct {
	Options nod.Options // connect a client to this web

	mutex      sync.Mutex
	handlers   map[string]http.HandlerFunc
	requests   []Request
	txtRecords map[string][]string
	now        time.Time
}

// Start is when each Web's clock starts: a Monday.
var Start = time.Date(2027, time.March, 1, 12, 0, 0, 0, time.UTC)

// Client returns a new client of this web.
func (w *Web) Client() *nod.Client { return nod.NewClient(w.Options) }

// Now is the web's time, which only Advance changes.
func (w *Web) Now() time.Time {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	return w.now
}

// Advance adds duration to the web's time.
func (w *Web) Advance(duration time.Duration) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	w.now = w.now.Add(duration)
}

// Handle serves a route with handler.
func (w *Web) Handle(route string, handler http.HandlerFunc) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	w.handlers[route] = handler
}

// Serve gives a route a fixed response. Each header is "Name: value".
func (w *Web) Serve(route string, status int, body string, headers ...string) {
	w.ServeAfter(0, route, status, body, headers...)
}

// ServeAfter is Serve, but each response waits for delay, or until its request is cancelled.
func (w *Web) ServeAfter(delay time.Duration, route string, status int, body string, headers ...string) {
	w.Handle(route, func(writer http.ResponseWriter, request *http.Request) {
		select {
		case <-time.After(delay):
		case <-request.Context().Done():
			return
		}
		for _, header := range headers {
			name, value, _ := strings.Cut(header, ": ")
			writer.Header().Set(name, value)
		}
		writer.WriteHeader(status)
		_, _ = io.WriteString(writer, body)
	})
}

// Publish serves a manifest at a host's well-known URL.
func (w *Web) Publish(host, manifest string, headers ...string) {
	w.Serve(host+"/.well-known/nod.json", http.StatusOK, manifest, headers...)
}

// SetTXTRecords gives a name its TXT records.
func (w *Web) SetTXTRecords(name string, records ...string) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	w.txtRecords[name+"."] = records
}

// ListRequests returns the requests whose "host/path?query" contains substring.
func (w *Web) ListRequests(substring string) []Request {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	return slices.DeleteFunc(slices.Clone(w.requests), func(request Request) bool { return !strings.Contains(request.URL, substring) })
}

func (w *Web) handleRequest(writer http.ResponseWriter, request *http.Request) {
	body, _ := io.ReadAll(request.Body)
	w.mutex.Lock()
	w.requests = append(w.requests, Request{
		Method: request.Method, URL: request.Host + request.RequestURI, Body: string(body), Header: request.Header,
	})
	handler := w.handlers[request.Host+request.URL.Path]
	w.mutex.Unlock()
	if handler == nil {
		handler = http.NotFound
	}
	request.Body = io.NopCloser(strings.NewReader(string(body)))
	handler(writer, request)
}
