package mcpclient

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"mime"
	"net/http"
	"slices"
	"sync/atomic"

	"github.com/nodmcp/nod-mcp/nod/internal/httpbody"
	"github.com/nodmcp/nod-mcp/nod/internal/safehttp"
	"github.com/nodmcp/nod-mcp/nod/memorybudget"
	"github.com/nodmcp/nod-mcp/nod/pipeline"
)

const (
	// maxStreamBytes limits one event stream, and all pages of one tool list together.
	maxStreamBytes = 5 << 20
	// decodingCostFactor is the peak memory for each byte of a reply.
	decodingCostFactor = 32
	// streamCostFactor is the same for an event stream, whose notifications mcp-go decodes into maps.
	streamCostFactor = 64
)

var errBodyWithheld = errors.New("the response body is left to the caller")

// A responseRecorder is the RoundTripper under mcp-go's transport. It sends each request through the
// caller's client, limits the response, and keeps the status, headers and body, which mcp-go discards.
type responseRecorder struct {
	client *http.Client
	// withholdsFirstBody makes the first round trip end in errBodyWithheld, unless its response is an event stream.
	// The caller then decodes the body itself, once: mcp-go would scan it twice more, and drop the error of a 401 or a 404.
	withholdsFirstBody bool
	first, last        atomic.Pointer[roundTrip]
}

// A roundTrip is a response, or the error that came in its place.
type roundTrip struct {
	response *pipeline.Response // with no Body if it is an event stream
	err      error
}

// RoundTrip implements http.RoundTripper.
func (r *responseRecorder) RoundTrip(request *http.Request) (*http.Response, error) {
	recorded := &roundTrip{}
	defer r.last.Store(recorded)
	defer r.first.CompareAndSwap(nil, recorded)
	response, err := r.client.Do(request)
	if err != nil {
		recorded.err = safehttp.StripURL(err)
		return nil, err
	}
	// An event stream is read as it arrives, since a server may keep it open after the reply.
	mediaType, _, _ := mime.ParseMediaType(response.Header.Get("Content-Type"))
	if mediaType == "text/event-stream" && response.StatusCode == http.StatusOK {
		recorded.response = &pipeline.Response{Status: response.StatusCode, Header: response.Header, URL: response.Request.URL.String()}
		response.Body = memorybudget.TrackLineStream(request.Context(), &streamReader{ReadCloser: response.Body}, streamCostFactor)
		return response, nil
	}
	recorded.response = httpbody.ReadResponse(response)
	response.Body = io.NopCloser(bytes.NewReader(recorded.response.Body))
	if err := memorybudget.Reserve(request.Context(), int64(len(recorded.response.Body))*decodingCostFactor); err != nil {
		return nil, err
	}
	if r.withholdsFirstBody && r.first.Load() == nil {
		return nil, errBodyWithheld
	}
	return response, nil
}

// explainError returns the most specific cause of transportErr, which mcp-go returned after this round trip. The receiver may be nil.
func (t *roundTrip) explainError(ctx context.Context, transportErr error) error {
	switch {
	case t != nil && t.err != nil:
		return t.err
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case t != nil && (!isSuccessStatus(t.response.Status) || t.response.IsWebPage):
		message, _ := parseMessage(t.response.Body) // with no message, the status is the cause
		return &ReplyError{Reply: &Reply{HTTP: t.response, Error: message.Error}}
	}
	return transportErr
}

// mayRejectProtocolVersion reports whether the response is one that a server with no initialize method gives. The receiver may be nil.
func (t *roundTrip) mayRejectProtocolVersion() bool {
	statuses := []int{http.StatusOK, http.StatusBadRequest, http.StatusNotFound}
	return t != nil && t.err == nil && !t.response.IsWebPage && slices.Contains(statuses, t.response.Status)
}

// A streamReader limits an event stream to maxStreamBytes.
type streamReader struct {
	io.ReadCloser
	byteCount int64
}

func (s *streamReader) Read(buffer []byte) (int, error) {
	readCount, err := s.ReadCloser.Read(buffer)
	s.byteCount += int64(readCount)
	if s.byteCount > maxStreamBytes {
		return 0, fmt.Errorf("the event stream is larger than the limit of %d MiB", maxStreamBytes>>20)
	}
	return readCount, err
}
