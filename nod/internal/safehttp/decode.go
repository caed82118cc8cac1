package safehttp

import (
	"bufio"
	"compress/flate"
	"compress/gzip"
	"compress/zlib"
	"fmt"
	"io"
	"net/http"
	"strings"
)

const (
	gzipMagic = "\x1f\x8b"
	// sniffBufferBytes is bufio's minimum. Larger reads bypass the buffer, so a plain body is not copied.
	sniffBufferBytes = 16
)

// decodeContent requests gzip, and decodes the gzip and deflate codings. A body in another coding fails when it is read.
func decodeContent(next http.RoundTripper) http.RoundTripper {
	return roundTripperFunc(func(request *http.Request) (*http.Response, error) {
		request.Header.Set("Accept-Encoding", "gzip")
		response, err := next.RoundTrip(request)
		if err != nil {
			return nil, err
		}
		coding := strings.ToLower(strings.Join(response.Header.Values("Content-Encoding"), ", "))
		if coding != "" && coding != "identity" {
			response.Header.Del("Content-Encoding")
			response.Header.Del("Content-Length")
			response.ContentLength = -1
			response.Uncompressed = true
		}
		response.Body = &decodedBody{ReadCloser: response.Body, coding: coding}
		return response, nil
	})
}

// A decodedBody chooses its decoder on the first Read, so that the caller has the status and header even if decoding fails.
type decodedBody struct {
	io.ReadCloser
	coding string

	decoder io.Reader
	err     error
}

func (b *decodedBody) Read(buffer []byte) (int, error) {
	if b.decoder == nil && b.err == nil {
		b.decoder, b.err = newDecoder(b.ReadCloser, b.coding)
	}
	if b.err != nil {
		return 0, b.err
	}
	return b.decoder.Read(buffer)
}

// newDecoder undoes coding, and then any gzip that was not declared, as when a host serves a compressed file as it is.
func newDecoder(body io.Reader, coding string) (io.Reader, error) {
	body, err := newDeclaredDecoder(body, coding)
	if err != nil {
		return nil, err
	}
	prefix, body, err := peekPrefix(body)
	if err != nil {
		return nil, err
	}
	if prefix == gzipMagic {
		return gzip.NewReader(body)
	}
	return body, nil
}

func newDeclaredDecoder(body io.Reader, coding string) (io.Reader, error) {
	if coding == "" || coding == "identity" {
		return body, nil
	}
	prefix, body, err := peekPrefix(body)
	switch {
	case err != nil:
		return nil, err
	case coding == "gzip", coding == "x-gzip":
		return gzip.NewReader(body)
	case coding == "deflate" && isZlibHeader(prefix):
		return zlib.NewReader(body)
	case coding == "deflate":
		// RFC 9110, section 8.4.1.2: some servers omit the zlib wrapper.
		return flate.NewReader(body), nil
	}
	return nil, fmt.Errorf("the response has Content-Encoding %.40q; only gzip and deflate can be decoded", coding)
}

// peekPrefix returns up to two bytes from the start of body, and a reader of all of it. For an empty body it returns io.EOF.
func peekPrefix(body io.Reader) (prefix string, whole io.Reader, err error) {
	buffered := bufio.NewReaderSize(body, sniffBufferBytes)
	head, err := buffered.Peek(len(gzipMagic))
	if err == io.EOF && len(head) > 0 {
		err = nil
	}
	// The wrapper hides ReadByte, so that a decompressor adds a buffer of its usual size.
	return string(head), struct{ io.Reader }{buffered}, err
}

// isZlibHeader applies RFC 1950: the method is 8, and the two bytes are a multiple of 31.
func isZlibHeader(prefix string) bool {
	return len(prefix) == 2 && prefix[0]&0x0f == 8 && (int(prefix[0])<<8|int(prefix[1]))%31 == 0
}
