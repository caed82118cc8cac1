package auth

import (
	"context"
	"crypto/subtle"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"sync/atomic"
	"time"
)

const (
	callbackPath    = "/callback"
	shutdownTimeout = time.Second
	wrongStateText  = "Ignored a response whose state parameter belongs to another sign-in. Open the URL that this login printed."
)

// A callbackHandler receives the browser's redirect. It accepts one authorization response, which must have its state.
type callbackHandler struct {
	state string
	// redeemCode completes the sign-in with the response's parameters.
	redeemCode func(parameters url.Values) error
	// warn tells the user of an ignored request.
	warn func(message string)

	hasWarned, isUsed atomic.Bool
	result            chan error
}

// serveUntilResponse serves on listener, and returns the result of redeemCode or the cause of ctx's end.
func (h *callbackHandler) serveUntilResponse(ctx context.Context, listener net.Listener) error {
	h.result = make(chan error, 2) // the handler and the server each send at most once
	router := http.NewServeMux()
	router.Handle("GET "+callbackPath, h)
	server := &http.Server{Handler: router, ReadHeaderTimeout: 10 * time.Second}
	go func() { h.result <- server.Serve(listener) }()
	defer func() {
		// Shutdown lets the last page reach the browser. Close then drops the connections that a browser opened in advance.
		shutdownContext, cancel := context.WithTimeout(context.WithoutCancel(ctx), shutdownTimeout)
		defer cancel()
		_ = errors.Join(server.Shutdown(shutdownContext), server.Close()) // the sign-in's result stands either way
	}()
	select {
	case err := <-h.result:
		return err
	case <-ctx.Done():
	}
	if h.isUsed.Swap(true) {
		return <-h.result // a response is being redeemed, and may be saved
	}
	return context.Cause(ctx)
}

// ServeHTTP answers in plain text, so nothing in a request can become markup.
func (h *callbackHandler) ServeHTTP(writer http.ResponseWriter, request *http.Request) {
	writer.Header().Set("Content-Type", "text/plain; charset=utf-8")
	writer.Header().Set("Cache-Control", "no-store")
	parameters := request.URL.Query()
	// Any web page can send a request here, so a wrong state must not end the sign-in.
	if subtle.ConstantTimeCompare([]byte(parameters.Get("state")), []byte(h.state)) != 1 {
		if !h.hasWarned.Swap(true) {
			h.warn(wrongStateText)
		}
		http.Error(writer, wrongStateText, http.StatusBadRequest)
		return
	}
	if h.isUsed.Swap(true) {
		http.Error(writer, "This sign-in has ended. The terminal shows its result.", http.StatusConflict)
		return
	}
	err := h.redeemCode(parameters)
	h.result <- err
	if err != nil {
		http.Error(writer, fmt.Sprintf("nod-mcp is not signed in: %s.", err), http.StatusBadRequest)
		return
	}
	_, _ = io.WriteString(writer, "nod-mcp is signed in. You can close this tab.\n") // the terminal also says so
}
