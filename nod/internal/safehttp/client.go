// Package safehttp builds every HTTP client that reaches a business. Each concern is one http.RoundTripper, in this order:
// request check, fetch slots, Retry-After, body limit, content decoding, local routing, and the address check on the network.
package safehttp

import (
	"cmp"
	"context"
	"crypto/x509"
	"fmt"
	"maps"
	"net"
	"net/http"
	"net/url"
	"time"

	"github.com/nodmcp/nod-mcp/nod/internal/hostname"
)

const maxRedirects = 5

// A DialFunc opens a connection, as net.Dialer.DialContext does.
type DialFunc = func(ctx context.Context, network, address string) (net.Conn, error)

// Config is how a Client reaches the network.
type Config struct {
	Timeout    time.Duration // of one dial, and of one TLS handshake
	Header     http.Header   // sent with every request
	Exemptions Exemptions
	MaxFetches int
	Local      LocalRouting
	Now        func() time.Time

	DialContext DialFunc // nil for the system's network
	Proxy       func(*http.Request) (*url.URL, error)
	RootCAs     *x509.CertPool
}

// A Client holds the connections and limits that all of its HTTP clients share.
type Client struct {
	config     Config
	transport  http.RoundTripper
	retryAfter *retryAfterTransport
	pools      []*http.Transport
}

// NewClient returns a client. It opens no connection until it is used.
func NewClient(config Config) *Client {
	client := &Client{config: config}
	local, remote := client.newNetworkTransports()
	local = &localTransport{next: local, routing: config.Local}

	var transport http.RoundTripper = roundTripperFunc(func(request *http.Request) (*http.Response, error) {
		if client.IsLocal(hostname.FromURL(request.URL)) {
			return local.RoundTrip(request)
		}
		return remote.RoundTrip(request)
	})
	transport = decodeContent(transport)
	transport = limitBody(transport)
	// Retry-After is checked after the wait for a slot, so that it also stops the requests that were queued.
	client.retryAfter = obeyRetryAfter(transport, config.Now)
	client.transport = limitFetches(client.retryAfter, config.MaxFetches)
	return client
}

// NewHTTPClient returns a client for the calls about one business's host. Only a local business can reach the local server.
func (c *Client) NewHTTPClient(businessHost string) *http.Client {
	return &http.Client{Transport: &businessTransport{client: c, businessHost: businessHost}, CheckRedirect: checkRedirect}
}

// CloseIdleConnections closes the connections that are kept for reuse.
func (c *Client) CloseIdleConnections() {
	for _, pool := range c.pools {
		pool.CloseIdleConnections()
	}
}

func checkRedirect(next *http.Request, via []*http.Request) error {
	switch {
	case isAtMostOnce(next.Context()):
		return http.ErrUseLastResponse
	case len(via) > maxRedirects:
		return fmt.Errorf("%w: more than %d redirects", ErrRedirect, maxRedirects)
	case next.URL.Scheme != "https":
		return fmt.Errorf("%w: it leads to %.10s://%.200s, not to HTTPS", ErrRedirect, next.URL.Scheme, next.URL.Host)
	}
	return nil
}

// A businessTransport checks a request's URL and adds the common headers.
// It passes on a copy of the request, so the transports after it may change the headers.
type businessTransport struct {
	client       *Client
	businessHost string
}

func (t *businessTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	host := hostname.FromURL(request.URL)
	if request.URL.Scheme != "https" || host == "" || request.URL.User != nil {
		return refuseRequest(request, fmt.Errorf("refused: the URL on %.200q is not HTTPS, or holds a user name", request.URL.Host))
	}
	if t.client.IsLocal(host) && !t.client.IsLocal(t.businessHost) {
		return refuseRequest(request, fmt.Errorf("refused: a public site cannot lead to the local name %s", host))
	}
	outgoing := new(*request)
	outgoing.Header = make(http.Header, len(request.Header)+len(t.client.config.Header)+1)
	maps.Copy(outgoing.Header, t.client.config.Header)
	maps.Copy(outgoing.Header, request.Header)
	response, err := t.client.transport.RoundTrip(outgoing)
	if err != nil {
		return nil, cmp.Or(context.Cause(request.Context()), explainError(err))
	}
	// Callers and http.Client's redirects need the URL that was requested, not the one after local routing.
	response.Request = request
	return response, nil
}

type roundTripperFunc func(*http.Request) (*http.Response, error)

func (f roundTripperFunc) RoundTrip(request *http.Request) (*http.Response, error) { return f(request) }

// refuseRequest closes the body of a request that is not sent, as http.RoundTripper requires, and returns err.
func refuseRequest(request *http.Request, err error) (*http.Response, error) {
	if request.Body != nil {
		_ = request.Body.Close()
	}
	return nil, err
}
