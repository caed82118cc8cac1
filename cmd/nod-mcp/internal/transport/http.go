package transport

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"time"

	"github.com/go-chi/chi/v5"
	"golang.org/x/net/netutil"
)

const (
	// maxConnections bounds the memory of connections. Further ones wait in the listen backlog.
	maxConnections = 2048
	maxHeaderBytes = 32 << 10
	maxHeaderCount = 100

	readHeaderTimeout = 10 * time.Second
	readTimeout       = 30 * time.Second
	writeTimeout      = 30 * time.Second
	idleTimeout       = 2 * time.Minute
	// shutdownMargin is how long past CallTimeout a stopping server waits. net/http holds an unused connection for 5 s.
	shutdownMargin = 6 * time.Second
)

// HTTP is the configuration of the stateless streamable HTTP transport.
type HTTP struct {
	Token        string        // required of callers, unless it is ""
	AllowedHosts []string      // Host headers to accept beside loopback's
	CallTimeout  time.Duration // the longest that a call spends on the network
}

// Listen opens address. An address beyond loopback requires a Token.
func (h HTTP) Listen(address string) (net.Listener, error) {
	resolved, err := net.ResolveTCPAddr("tcp", address)
	if err != nil || address == "" {
		return nil, fmt.Errorf("--http must be an address such as 127.0.0.1:8080, not %q", address)
	}
	if !resolved.IP.IsLoopback() && h.Token == "" {
		return nil, fmt.Errorf(
			"%s can be reached from other machines; set NOD_HTTP_TOKEN to a long random secret, or listen on 127.0.0.1", address)
	}
	listener, err := net.ListenTCP("tcp", resolved)
	if err != nil {
		return nil, err
	}
	return netutil.LimitListener(listener, maxConnections), nil
}

// Serve serves until ctx is done, and then finishes the requests in flight.
func (h HTTP) Serve(ctx context.Context, listener net.Listener, service Service) error {
	log := service.Log
	httpServer := &http.Server{
		Handler:             h.newRouter(service),
		ErrorLog:            slog.NewLogLogger(log.Handler(), slog.LevelWarn),
		MaxHeaderBytes:      maxHeaderBytes,
		MaxHeaderValueCount: maxHeaderCount,
		ReadHeaderTimeout:   readHeaderTimeout,
		ReadTimeout:         readTimeout,
		WriteTimeout:        writeTimeout, // responseRecorder renews it for each write
		IdleTimeout:         idleTimeout,
	}
	log.Info("listening", "address", listener.Addr().String(), "token_required", h.Token != "")
	serveErrors := make(chan error, 1)
	go func() { serveErrors <- httpServer.Serve(listener) }()
	select {
	case err := <-serveErrors:
		return err
	case <-ctx.Done():
	}
	log.Info("stopping")
	shutdown, cancel := context.WithTimeout(context.WithoutCancel(ctx), h.CallTimeout+shutdownMargin)
	defer cancel()
	if err := httpServer.Shutdown(shutdown); errors.Is(err, context.DeadlineExceeded) {
		log.Warn("closing connections that did not finish")
		return httpServer.Close()
	}
	return nil
}

func (h HTTP) newRouter(service Service) http.Handler {
	reportHealth := func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "ok\n") }
	router := chi.NewRouter()
	router.Get("/healthz", reportHealth)
	router.Head("/healthz", reportHealth)
	guarded := router.With(logRequests(service.Log), http.NewCrossOriginProtection().Handler, requireToken(h.Token))
	guarded.Method(http.MethodPost, "/mcp", newEndpoint(service, h.AllowedHosts))
	return router
}
