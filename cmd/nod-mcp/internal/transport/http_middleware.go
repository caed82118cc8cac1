package transport

import (
	"cmp"
	"crypto/sha256"
	"crypto/subtle"
	"log/slog"
	"net/http"
	"strings"
	"time"
)

// requireToken refuses a request without the bearer token. An empty token disables the check.
func requireToken(token string) func(http.Handler) http.Handler {
	// Comparing hashes hides the token's length too.
	expectedHash := sha256.Sum256([]byte(token))
	return func(next http.Handler) http.Handler {
		if token == "" {
			return next
		}
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			scheme, presented, _ := strings.Cut(r.Header.Get("Authorization"), " ")
			actualHash := sha256.Sum256([]byte(presented))
			isAuthorized := subtle.ConstantTimeCompare(actualHash[:], expectedHash[:]) == 1 && strings.EqualFold(scheme, "Bearer")
			if !isAuthorized {
				w.Header().Set("WWW-Authenticate", "Bearer")
				http.Error(w, "Send the server's NOD_HTTP_TOKEN as a bearer token.", http.StatusUnauthorized)
				return
			}
			next.ServeHTTP(w, r)
		})
	}
}

// logRequests logs one line for each request, with none of its content.
func logRequests(log *slog.Logger) func(http.Handler) http.Handler {
	return func(next http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			startTime := time.Now()
			recorder := &responseRecorder{ResponseWriter: w}
			next.ServeHTTP(recorder, r)
			log.LogAttrs(r.Context(), slog.LevelInfo, "request",
				slog.String("remote", r.RemoteAddr),
				slog.Int("status", cmp.Or(recorder.status, http.StatusOK)),
				slog.Int("bytes", recorder.byteCount),
				slog.Int64("microseconds", time.Since(startTime).Microseconds()))
		})
	}
}

// A responseRecorder notes a response's status and size. It also starts writeTimeout at each write rather than at
// the request, so a long call is not cut off and a client that does not read is.
type responseRecorder struct {
	http.ResponseWriter
	status    int
	byteCount int
}

func (r *responseRecorder) WriteHeader(status int) {
	r.status = status
	r.renewDeadline()
	r.ResponseWriter.WriteHeader(status)
}

func (r *responseRecorder) Write(data []byte) (int, error) {
	r.renewDeadline()
	byteCount, err := r.ResponseWriter.Write(data)
	r.byteCount += byteCount
	return byteCount, err
}

// Flush lets mcp-go stream events. After a failed flush, the next Write returns the error.
func (r *responseRecorder) Flush() { _ = http.NewResponseController(r.ResponseWriter).Flush() }

func (r *responseRecorder) renewDeadline() {
	// It fails only on a closed connection, where the write fails too.
	_ = http.NewResponseController(r.ResponseWriter).SetWriteDeadline(time.Now().Add(writeTimeout))
}
