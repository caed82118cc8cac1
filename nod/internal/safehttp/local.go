package safehttp

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httptrace"
	"net/url"

	"github.com/nodmcp/nod-mcp/nod/internal/hostname"
)

// embeddedProtocol is the Proto of a response from an embedded handler. No server can send it.
const embeddedProtocol = "embedded"

// LocalRouting says where the requests for local domains go.
type LocalRouting struct {
	ServerURL string // with no final slash
	IsForced  bool   // every host is local
	// Embedded returns the handler that serves host while the server is down, or nil if there is none.
	Embedded func(host string) http.Handler
}

// A LocalServerDownError says that nothing listens at the local manifest server's address.
type LocalServerDownError struct{ ServerURL string }

func (e *LocalServerDownError) Error() string {
	return fmt.Sprintf("the local manifest server at %s is not running; start it with `make demo`", e.ServerURL)
}

// IsLocal reports whether the requests for host go to the local server.
func (c *Client) IsLocal(host string) bool {
	return c.config.Local.IsForced || hostname.IsLocalhost(host)
}

// RouteURL returns the URL that a request for rawURL is sent to.
func (c *Client) RouteURL(rawURL string) string {
	target, err := url.Parse(rawURL)
	if err != nil || !c.IsLocal(hostname.FromURL(target)) {
		return rawURL
	}
	return c.config.Local.ServerURL + "/" + formatLocalPath(target)
}

// GetOrigin returns the URL that served response, after redirects and local routing, and whether an embedded handler did.
func (c *Client) GetOrigin(response *http.Response) (origin string, isEmbedded bool) {
	if response.Proto == embeddedProtocol {
		return embeddedProtocol + ":" + formatLocalPath(response.Request.URL), true
	}
	return c.RouteURL(response.Request.URL.String()), false
}

// formatLocalPath returns "host/path?query". It removes dot segments, which could lead to another host's directory.
func formatLocalPath(target *url.URL) string {
	return url.PathEscape(hostname.FromURL(target)) + target.ResolveReference(target).RequestURI()
}

// A localTransport sends a request to the local server or, if that cannot be dialled, to an embedded handler.
type localTransport struct {
	next    http.RoundTripper
	routing LocalRouting
}

func (t *localTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	// A failed dial closes the body, and the embedded handler needs it after that.
	body, err := readRequestBody(request)
	if err != nil {
		return nil, err
	}
	routed, err := t.routeRequest(request.Context(), request, body)
	if err != nil {
		return nil, err
	}
	response, err := t.next.RoundTrip(routed)
	operation, isNetworkError := errors.AsType[*net.OpError](err)
	isServerDown := isNetworkError && operation.Op == "dial" && request.Context().Err() == nil
	if isServerDown {
		return t.serveEmbedded(request, body)
	}
	return response, err
}

func (t *localTransport) serveEmbedded(request *http.Request, body []byte) (*http.Response, error) {
	var handler http.Handler
	if t.routing.Embedded != nil {
		handler = t.routing.Embedded(hostname.FromURL(request.URL))
	}
	if handler == nil {
		return nil, &LocalServerDownError{ServerURL: t.routing.ServerURL}
	}
	// The caller's context may hold the route of our own HTTP server, which the handler's router would take for its own.
	routed, err := t.routeRequest(context.Background(), request, body)
	if err != nil {
		return nil, err
	}
	// Callers learn from GotConn that a request may have been delivered.
	if trace := httptrace.ContextClientTrace(request.Context()); trace != nil && trace.GotConn != nil {
		trace.GotConn(httptrace.GotConnInfo{})
	}
	recorder := httptest.NewRecorder()
	handler.ServeHTTP(recorder, routed)
	response := recorder.Result()
	response.Proto = embeddedProtocol
	return response, nil
}

func (t *localTransport) routeRequest(ctx context.Context, request *http.Request, body []byte) (*http.Request, error) {
	localURL := t.routing.ServerURL + "/" + formatLocalPath(request.URL)
	routed, err := http.NewRequestWithContext(ctx, request.Method, localURL, bytes.NewReader(body))
	if err != nil {
		return nil, StripURL(err)
	}
	routed.Header = request.Header
	return routed, nil
}

func readRequestBody(request *http.Request) ([]byte, error) {
	if request.Body == nil {
		return nil, nil
	}
	defer request.Body.Close()
	return io.ReadAll(request.Body)
}
