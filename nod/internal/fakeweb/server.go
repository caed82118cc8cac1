package fakeweb

import (
	"context"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"log/slog"
	"math/big"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"testing"
	"testing/synctest"
	"time"

	"github.com/nodmcp/nod-mcp/nod"
	"github.com/nodmcp/nod-mcp/nod/internal/expect"
	"github.com/nodmcp/nod-mcp/nod/internal/hostname"
)

// certificateLifetime exceeds any time that a test can advance inside a synctest bubble.
const certificateLifetime = 365 * 24 * time.Hour

// New starts a web on loopback, which stops with the test.
func New(t testing.TB) *Web {
	t.Helper()
	web, server := newWeb(t)
	server.StartTLS()
	web.setDial(func(ctx context.Context) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, "tcp", server.Listener.Addr().String())
	})
	return web
}

// RunInBubble runs test in a synctest bubble, with a web that uses no socket. Its clients use the bubble's clock.
// The test fails if it leaves a goroutine blocked.
func RunInBubble(t *testing.T, test func(*testing.T, *Web)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		web, server := newWeb(t)
		dialTLS := server.Client().Transport.(*http.Transport).DialTLSContext
		web.setDial(func(ctx context.Context) (net.Conn, error) {
			// The handshake has not begun, so the client under test can make its own.
			return expect.Must(dialTLS(ctx, "tcp", "")).(*tls.Conn).NetConn(), nil
		})
		web.Options.Now = nil
		test(t, web)
		// A dial outlives its cancelled request. If the server closed first, its TLS handshake would block forever.
		synctest.Wait()
	})
}

func newWeb(t testing.TB) (*Web, *httptest.Server) {
	web := &Web{handlers: map[string]http.HandlerFunc{}, txtRecords: map[string][]string{}, now: Start}
	roots := x509.NewCertPool()
	web.Options = nod.Options{Now: web.Now, RootCAs: roots, LookupTXT: web.lookupTXT, Proxy: http.ProxyURL(nil)}
	server := httptest.NewTestServer(t, http.HandlerFunc(web.handleRequest))
	server.Config.ErrorLog = slog.NewLogLogger(slog.DiscardHandler, slog.LevelError)
	server.TLS = &tls.Config{GetCertificate: newAuthority(roots)}
	// Close would wait for a handler that blocks until its request is cancelled.
	t.Cleanup(server.CloseClientConnections)
	return web, server
}

// setDial makes every host but the local server resolve to the web.
func (w *Web) setDial(dial func(context.Context) (net.Conn, error)) {
	w.Options.DialContext = func(ctx context.Context, network, address string) (net.Conn, error) {
		if hostname.IsLoopback(hostname.FromURL(&url.URL{Host: address})) {
			return nil, &net.OpError{Op: "dial", Net: network, Err: errors.New("the web has no local server")}
		}
		return dial(ctx)
	}
}

func (w *Web) lookupTXT(_ context.Context, name string) ([]string, error) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	records, found := w.txtRecords[name]
	if !found {
		return nil, &net.DNSError{Name: name, IsNotFound: true}
	}
	return records, nil
}

// newAuthority adds a certificate authority to roots, and returns a function that signs a certificate for any host.
func newAuthority(roots *x509.CertPool) func(*tls.ClientHelloInfo) (*tls.Certificate, error) {
	key := expect.Must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))
	template := &x509.Certificate{
		SerialNumber: big.NewInt(1), NotAfter: time.Now().Add(certificateLifetime), IsCA: true, BasicConstraintsValid: true,
	}
	template.Subject.CommonName = "fakeweb"
	root := expect.Must(x509.ParseCertificate(expect.Must(x509.CreateCertificate(rand.Reader, template, template, key.Public(), key))))
	roots.AddCert(root)
	return func(hello *tls.ClientHelloInfo) (*tls.Certificate, error) {
		leaf := &x509.Certificate{SerialNumber: big.NewInt(2), NotAfter: root.NotAfter, DNSNames: []string{hello.ServerName}}
		signed, err := x509.CreateCertificate(rand.Reader, leaf, root, key.Public(), key)
		return &tls.Certificate{Certificate: [][]byte{signed}, PrivateKey: key}, err
	}
}
