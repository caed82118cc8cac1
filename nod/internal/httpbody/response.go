// Package httpbody reads an HTTP response, and decodes its body to UTF-8 text.
package httpbody

import (
	"bytes"
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"

	"github.com/nodmcp/nod-mcp/nod/internal/format/htmlpage"
	"github.com/nodmcp/nod-mcp/nod/internal/safehttp"
	"github.com/nodmcp/nod-mcp/nod/pipeline"
)

// sniffBytes is how much of a body decides whether it is binary, a web page or other text.
const sniffBytes = 1024

// ReadResponse reads and closes the body of reply. A failure to read it is the result's BodyError.
func ReadResponse(reply *http.Response) *pipeline.Response {
	defer reply.Body.Close()
	mediaType, headerCharset := parseContentType(reply.Header.Get("Content-Type"))
	response := &pipeline.Response{Status: reply.StatusCode, Header: reply.Header, URL: reply.Request.URL.String(), MediaType: mediaType}
	start, err := io.ReadAll(io.LimitReader(reply.Body, sniffBytes))
	if err != nil {
		response.BodyError = err
		return response
	}
	whole := *reply
	whole.Body = io.NopCloser(io.MultiReader(bytes.NewReader(start), reply.Body))
	if binaryType := detectBinaryType(start, mediaType, headerCharset); binaryType != "" {
		response.MediaType = binaryType
		measureBinaryBody(response, &whole)
		return response
	}
	body, err := safehttp.ReadBody(&whole, safehttp.MaxBody)
	if err != nil {
		response.BodyError = err
		return response
	}
	decodeBody(response, body, headerCharset, reply.Request.URL)
	return response
}

// measureBinaryBody keeps only the size. A file past safehttp.MaxBody is no error for a GET, whose URL is all that the caller needs.
// For another method it is, since the outcome of a write depends on whether its response is whole.
func measureBinaryBody(response *pipeline.Response, reply *http.Response) {
	size := reply.ContentLength
	if size <= safehttp.MaxBody {
		size, response.BodyError = io.Copy(io.Discard, io.LimitReader(reply.Body, safehttp.MaxBody+1))
	}
	response.BinarySize = int(size)
	switch {
	case size <= safehttp.MaxBody:
	case reply.Request.Method != http.MethodGet:
		response.BodyError = safehttp.TooLargeError(safehttp.MaxBody)
	case size != reply.ContentLength:
		response.BinarySize = -1 // not known
		response.Warnings = append(response.Warnings, fmt.Sprintf("The file is larger than %d MiB.", safehttp.MaxBody>>20))
	}
}

// decodeBody sets the response's Body to UTF-8 text, which for a web page is its readable text.
func decodeBody(response *pipeline.Response, body []byte, headerCharset string, base *url.URL) {
	text, isDeclared := decodeText(body, headerCharset)
	trimmed := bytes.TrimSpace(text)
	isLabelledHTML := response.MediaType == "text/html" || response.MediaType == "application/xhtml+xml"
	switch {
	case len(trimmed) == 0:
		response.Body = trimmed
	case isLabelledHTML && isJSONCollection(trimmed): // text/html is PHP's default for any output
		setText(response, text)
		response.MediaType = "application/json"
	case isLabelledHTML || looksLikeHTML(trimmed, response.MediaType):
		contentType := "text/html" // ExtractText then looks for a meta element
		if isDeclared {
			contentType += "; charset=utf-8"
		}
		pageText, err := htmlpage.ExtractText(text, contentType, base)
		if errors.Is(err, htmlpage.ErrNoText) {
			response.Warnings = append(response.Warnings, "The response is a web page with no text; it may need JavaScript.")
		}
		response.Body = []byte(pageText)
		response.MediaType = "text/html"
		response.IsWebPage = true
	default:
		setText(response, text)
	}
}

func isJSONCollection(text []byte) bool {
	return (text[0] == '{' || text[0] == '[') &&
		jsontext.Value(text).IsValid(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
}
