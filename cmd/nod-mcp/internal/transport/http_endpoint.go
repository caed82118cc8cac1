package transport

import (
	"bytes"
	"context"
	"errors"
	"io"
	"mime"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strconv"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"
	"golang.org/x/sync/semaphore"
)

const (
	// smallBodyBytes is how much of a body is read without a share of an upload pool.
	smallBodyBytes = 16 << 10
	// A body above mediumBodyBytes has a pool of its own, so that a few large uploads that stall delay no ordinary one.
	mediumBodyBytes = 512 << 10
	uploadPoolBytes = 2 * maxMessageBytes
)

// An endpoint serves POST /mcp. It reads and admits each message, and then calls a tool directly or passes it to mcp-go.
type endpoint struct {
	Service
	streamable   *server.StreamableHTTPServer
	allowedHosts []string
	admission    admissionControl

	// The upload pools count the bodies that are being read, or that wait for admission.
	mediumUploads *semaphore.Weighted
	largeUploads  *semaphore.Weighted
}

func newEndpoint(service Service, allowedHosts []string) *endpoint {
	service.restrictRevisions()
	streamable := server.NewStreamableHTTPServer(service.Server,
		server.WithStateLess(true),
		server.WithStreamableHTTPProtocolVersions(supportedRevisions...),
		server.WithMaxRequestBodyBytes(maxMessageBytes),
		server.WithAllowedHosts(allowedHosts...),
		server.WithStreamableHTTPLogger(service.Log))
	return &endpoint{
		Service:       service,
		streamable:    streamable,
		allowedHosts:  allowedHosts,
		admission:     newAdmissionControl(),
		mediumUploads: semaphore.NewWeighted(uploadPoolBytes),
		largeUploads:  semaphore.NewWeighted(uploadPoolBytes),
	}
}

func (e *endpoint) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	m, err := e.receiveMessage(r)
	if _, isOversized := errors.AsType[*http.MaxBytesError](err); isOversized {
		writeResponse(w, http.StatusRequestEntityTooLarge, newOversizedMessage().refusal)
		return
	}
	if errors.Is(err, context.DeadlineExceeded) {
		writeResponse(w, http.StatusServiceUnavailable, newErrorResponse(nil, mcp.INTERNAL_ERROR, overloadReason))
		return
	}
	if err != nil {
		writeResponse(w, http.StatusBadRequest, newErrorResponse(nil, mcp.PARSE_ERROR, "cannot read the request body: "+err.Error()))
		return
	}
	defer e.admission.getQuota(m).release()

	if m.refusal != nil {
		writeResponse(w, http.StatusBadRequest, m.refusal)
		return
	}
	if m.isNotification() && m.method == mcp.MethodNotificationCancelled {
		// With no sessions, mcp-go would let one caller cancel another's request that has the same ID.
		w.WriteHeader(http.StatusAccepted)
		return
	}
	if call := e.findDirectCall(m); call != nil && e.acceptsDirectCall(r, call) {
		writeResponse(w, http.StatusOK, e.callTool(r.Context(), call))
		return
	}
	ctx, releaseMemory := withResponseScope(r.Context(), m)
	defer releaseMemory()
	forwarded := r.WithContext(ctx)
	forwarded.Body = io.NopCloser(bytes.NewReader(m.raw))
	forwarded.ContentLength = int64(len(m.raw))
	forwarded.Header.Del(server.HeaderKeySessionID)
	e.streamable.ServeHTTP(w, forwarded)
}

// receiveMessage reads the body and acquires the message's quota, which the caller must release.
func (e *endpoint) receiveMessage(r *http.Request) (*message, error) {
	if r.ContentLength > maxMessageBytes {
		return nil, &http.MaxBytesError{Limit: maxMessageBytes}
	}
	reader := http.MaxBytesReader(nil, r.Body, maxMessageBytes)
	start, err := io.ReadAll(io.LimitReader(reader, smallBodyBytes))
	if err != nil {
		return nil, err
	}
	waiting, cancel := context.WithTimeout(r.Context(), readTimeout/2)
	defer cancel()
	body := bytes.NewBuffer(start)
	if len(start) == smallBodyBytes {
		upload := e.getUploadQuota(r.ContentLength)
		if err := upload.acquire(waiting); err != nil {
			return nil, err
		}
		defer upload.release()
		body.Grow(int(max(r.ContentLength, 0)))
		if _, err := body.ReadFrom(reader); err != nil {
			return nil, err
		}
	}
	m := decodeMessage(bytes.TrimSpace(body.Bytes()))
	return m, e.admission.getQuota(m).acquire(waiting)
}

func (e *endpoint) getUploadQuota(contentLength int64) quota {
	switch {
	case contentLength < 0: // a chunked body declares no length
		return quota{pool: e.largeUploads, byteCount: maxMessageBytes}
	case contentLength > mediumBodyBytes:
		return quota{pool: e.largeUploads, byteCount: contentLength}
	}
	return quota{pool: e.mediumUploads, byteCount: contentLength}
}

// acceptsDirectCall reports whether mcp-go's handler would accept r's headers, and answer with plain JSON.
func (e *endpoint) acceptsDirectCall(r *http.Request, call *directCall) bool {
	mediaType, _, err := mime.ParseMediaType(r.Header.Get("Content-Type"))
	meta := call.toolCall.Meta
	needsEventStream := meta != nil && meta.ProgressToken != nil
	if err != nil || mediaType != "application/json" || needsEventStream || !e.acceptsHost(r) {
		return false
	}
	revision := r.Header.Get(mcp.HeaderProtocolVersion)
	if !call.protocol.Modern {
		return revision == "" || (mcp.IsValidProtocolVersion(revision) && !mcp.IsModernProtocol(revision))
	}
	if revision != call.protocol.ProtocolVersion || r.Header.Get(mcp.HeaderLastEventID) != "" {
		return false
	}
	getToolName := func() (string, bool) { return call.toolCall.Name, true }
	return mcp.ValidateStandardHeadersFunc(r.Header.Get, revision, mcp.MethodToolsCall, getToolName) == nil
}

// acceptsHost covers the common cases of mcp-go's check against DNS rebinding, which decides the others.
func (e *endpoint) acceptsHost(r *http.Request) bool {
	hostname := (&url.URL{Host: r.Host}).Hostname()
	address, _ := netip.ParseAddr(hostname)
	if hostname == "localhost" || address.IsLoopback() {
		return true
	}
	if len(e.allowedHosts) > 0 {
		return slices.Contains(e.allowedHosts, hostname) || slices.Contains(e.allowedHosts, r.Host)
	}
	localAddress, isTCP := r.Context().Value(http.LocalAddrContextKey).(*net.TCPAddr)
	return isTCP && !localAddress.IP.IsLoopback()
}

func writeResponse(w http.ResponseWriter, status int, response mcp.JSONRPCMessage) {
	body, err := appendMessage(make([]byte, 0, 4<<10), response)
	if err != nil {
		http.Error(w, "cannot encode the response", http.StatusInternalServerError)
		return
	}
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Content-Length", strconv.Itoa(len(body)))
	w.WriteHeader(status)
	_, _ = w.Write(body) // a client that has disconnected cannot be told
}
