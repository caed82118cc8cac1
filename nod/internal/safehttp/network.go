package safehttp

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"sync"
	"time"

	"github.com/nodmcp/nod-mcp/nod/internal/hostname"
)

const (
	maxIdleConnections        = 256
	maxIdleConnectionsPerHost = 64
	idleConnectionTimeout     = 30 * time.Second
	maxHeaderBytes            = 128 << 10
	// maxStreamBufferBytes bounds what an HTTP/2 server can send ahead of a reader that waits for memory. The default is 4 MiB.
	maxStreamBufferBytes = 256 << 10
)

type atMostOnceKey struct{}

// WithAtMostOnce marks the requests of ctx as ones that must never be resent or redirected.
func WithAtMostOnce(ctx context.Context) context.Context {
	return context.WithValue(ctx, atMostOnceKey{}, true)
}

func isAtMostOnce(ctx context.Context) bool { return ctx.Value(atMostOnceKey{}) != nil }

// WithTimeout bounds network work. When it expires, the context's cause names the timeout.
func WithTimeout(ctx context.Context, timeout time.Duration) (context.Context, context.CancelFunc) {
	return context.WithTimeoutCause(ctx, timeout, timeoutError(timeout))
}

// PreloadCertificates loads the system's root certificates. The first TLS handshake reports any error.
func PreloadCertificates() { _, _ = x509.SystemCertPool() }

// newNetworkTransports returns the transport to the local server, which the user chose, and the one to all other hosts.
func (c *Client) newNetworkTransports() (local, remote http.RoundTripper) {
	dialer := net.Dialer{Timeout: c.config.Timeout}
	dialUnchecked := dialer.DialContext
	dialDirect := c.config.Exemptions.newCheckedDial(dialer)
	hasCustomDial := c.config.DialContext != nil
	if hasCustomDial {
		dialUnchecked = c.config.DialContext
		dialDirect = c.config.DialContext
	}
	direct := c.newDeliveryTransport(dialDirect, nil)
	proxied := c.newDeliveryTransport(dialUnchecked, c.config.Proxy)
	// The certificates load while the first request waits for DNS and for its connection.
	startPreload := sync.OnceFunc(func() {
		if c.config.RootCAs == nil {
			go PreloadCertificates()
		}
	})

	remote = roundTripperFunc(func(request *http.Request) (*http.Response, error) {
		startPreload()
		proxyURL, err := c.config.Proxy(request)
		if err != nil {
			// err quotes the variable, which may hold a password.
			return refuseRequest(request, errors.New("HTTPS_PROXY is not a valid proxy URL"))
		}
		// A proxy or a custom dial function resolves the name, so only the name can be checked here.
		if proxyURL != nil || hasCustomDial {
			if err := c.config.Exemptions.checkName(hostname.FromURL(request.URL)); err != nil {
				return refuseRequest(request, err)
			}
		}
		if proxyURL != nil {
			return proxied.RoundTrip(request)
		}
		return direct.RoundTrip(request)
	})
	return c.newDeliveryTransport(dialUnchecked, nil), remote
}

// newDeliveryTransport returns a transport that gives each at-most-once request a new HTTP/1 connection.
// http.Transport resends some requests when a reused or HTTP/2 connection fails, and none on a new one.
func (c *Client) newDeliveryTransport(dial DialFunc, proxy func(*http.Request) (*url.URL, error)) http.RoundTripper {
	singleUse := c.newHTTPTransport(dial, proxy)
	singleUse.DisableKeepAlives = true
	pooled := c.newHTTPTransport(dial, proxy)
	pooled.ForceAttemptHTTP2 = true
	c.pools = append(c.pools, pooled)

	return roundTripperFunc(func(request *http.Request) (*http.Response, error) {
		if isAtMostOnce(request.Context()) {
			return singleUse.RoundTrip(request)
		}
		return pooled.RoundTrip(request)
	})
}

func (c *Client) newHTTPTransport(dial DialFunc, proxy func(*http.Request) (*url.URL, error)) *http.Transport {
	return &http.Transport{
		DialContext:            dial,
		Proxy:                  proxy,
		OnProxyConnectResponse: checkProxyResponse,
		TLSClientConfig:        &tls.Config{RootCAs: c.config.RootCAs},
		TLSHandshakeTimeout:    c.config.Timeout, // a handshake outlives the request that began it
		DisableCompression:     true,             // decodeContent handles more codings
		MaxIdleConns:           maxIdleConnections,
		MaxIdleConnsPerHost:    maxIdleConnectionsPerHost,
		IdleConnTimeout:        idleConnectionTimeout,
		MaxResponseHeaderBytes: maxHeaderBytes,
		HTTP2:                  &http.HTTP2Config{MaxReceiveBufferPerStream: maxStreamBufferBytes},
	}
}

// checkProxyResponse replaces http.Transport's error, which is the proxy's reason phrase alone.
func checkProxyResponse(_ context.Context, _ *url.URL, request *http.Request, response *http.Response) error {
	if response.StatusCode == http.StatusOK {
		return nil
	}
	return fmt.Errorf("the proxy in HTTPS_PROXY refused to connect to %.200s: %s", request.Host, FormatStatus(response.StatusCode))
}
