package safehttp

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"

	"github.com/nodmcp/nod-mcp/nod/internal/hostname"
	"github.com/nodmcp/nod-mcp/nod/memorybudget"
)

const (
	// MaxBody is the usual limit on a response body after decoding, in bytes.
	MaxBody = 8 << 20
	// maxStreamBytes is the limit on every body, whoever reads it. An OpenAPI document may be this large.
	maxStreamBytes = 16 << 20
	// parseCostFactor is the peak memory of parsing, as a multiple of the size. JSON such as [0,0,0] costs most.
	parseCostFactor = 24
)

// ReadBody reads and closes a response's body, and returns a TooLargeError for one of more than maxBytes.
// It reserves memory for the body, and for parsing it, in the scope of the request's context.
func ReadBody(response *http.Response, maxBytes int64) ([]byte, error) {
	defer response.Body.Close()
	if response.ContentLength > maxBytes {
		return nil, TooLargeError(maxBytes)
	}
	return readAll(response, &limitedReader{Reader: response.Body, maxBytes: maxBytes}, maxBytes+1)
}

// ReadPrefix is ReadBody, but it returns the first maxBytes of a larger body.
func ReadPrefix(response *http.Response, maxBytes int64) ([]byte, error) {
	defer response.Body.Close()
	return readAll(response, response.Body, maxBytes)
}

func readAll(response *http.Response, body io.Reader, maxBytes int64) ([]byte, error) {
	return memorybudget.ReadAll(response.Request.Context(), memorybudget.Input{
		Reader:     body,
		Sender:     hostname.Site(hostname.FromURL(response.Request.URL)),
		MaxBytes:   maxBytes,
		CostFactor: parseCostFactor,
	})
}

// limitBody makes a body fail past maxStreamBytes, and makes its read errors name their cause.
func limitBody(next http.RoundTripper) http.RoundTripper {
	return roundTripperFunc(func(request *http.Request) (*http.Response, error) {
		response, err := next.RoundTrip(request)
		if err != nil {
			return nil, err
		}
		response.Body = &limitedBody{
			Closer: response.Body,
			reader: limitedReader{Reader: response.Body, maxBytes: maxStreamBytes},
			ctx:    request.Context(),
		}
		return response, nil
	})
}

type limitedBody struct {
	io.Closer
	reader limitedReader
	ctx    context.Context
}

func (b *limitedBody) Read(buffer []byte) (int, error) {
	byteCount, err := b.reader.Read(buffer)
	if err != nil && !errors.Is(err, io.EOF) {
		err = cmp.Or(context.Cause(b.ctx), explainError(err))
	}
	return byteCount, err
}

// A limitedReader fails past maxBytes, where io.LimitedReader would end as if the input were complete.
type limitedReader struct {
	io.Reader
	maxBytes, readBytes int64
}

func (r *limitedReader) Read(buffer []byte) (int, error) {
	byteCount, err := r.Reader.Read(buffer)
	r.readBytes += int64(byteCount)
	if r.readBytes > r.maxBytes {
		return 0, TooLargeError(r.maxBytes)
	}
	return byteCount, err
}
