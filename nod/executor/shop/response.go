package shop

import (
	"bytes"
	"context"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"net/http"

	"github.com/nodmcp/nod-mcp/nod/internal/httpbody"
	"github.com/nodmcp/nod-mcp/nod/internal/sanitize"
	"github.com/nodmcp/nod-mcp/nod/memorybudget"
	"github.com/nodmcp/nod-mcp/nod/pipeline"
)

const (
	// maxValueCount bounds the JSON values in a response. A page of 100 WooCommerce variations has about 7,000.
	maxValueCount = 200_000
	// bytesPerValue is the most memory that one decoded value takes, with its mapping to the shopping model.
	bytesPerValue = 1024
	// maxMessageLength bounds a message of the shop, in bytes.
	maxMessageLength = 1000
	maxWarningCount  = 60
)

// A ResponseError is a shop's response that is not the expected result. The pipeline derives the outcome from Response.
type ResponseError struct{ Response *pipeline.Response }

func (e *ResponseError) Error() string {
	switch {
	case e.Response.Failure != "":
		return e.Response.Failure
	case e.Response.BodyError != nil:
		return e.Response.BodyError.Error()
	}
	return fmt.Sprintf("the shop answered HTTP %d", e.Response.Status)
}

// NewRefusalError returns the error for a response in which the shop says why it did not carry out a request.
func NewRefusalError(response *pipeline.Response, message string) *ResponseError {
	failure := sanitize.Truncate(message, maxMessageLength)
	return &ResponseError{Response: &pipeline.Response{Status: response.Status, Header: response.Header, Failure: failure}}
}

// NewUnreadableError returns the error for a response that is not in the platform's format, and so proves nothing.
func NewUnreadableError(response *pipeline.Response, cause error) *ResponseError {
	unreadable := *response
	if response.Status/100 == 2 && response.BodyError == nil {
		unreadable.BodyError = fmt.Errorf("the shop's response cannot be read: %w", cause)
	}
	return &ResponseError{Response: &unreadable}
}

// FindInputRefusal returns the response in err if the shop refused a request with a message, and the status allows its input as the cause.
// It returns nil for any other error, such as a 401 or a 429.
func FindInputRefusal(err error) *pipeline.Response {
	responseError, found := errors.AsType[*ResponseError](err)
	if !found || responseError.Response.Failure == "" {
		return nil
	}
	switch responseError.Response.Status {
	case http.StatusOK, http.StatusBadRequest, http.StatusNotFound, http.StatusConflict, http.StatusUnprocessableEntity:
		return responseError.Response
	}
	return nil
}

// SendJSON sends a request with an optional JSON body, and returns the response of any status.
func SendJSON(ctx context.Context, client *http.Client, method, url string, header http.Header, body []byte) (*pipeline.Response, error) {
	request, err := http.NewRequestWithContext(ctx, method, url, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header = header
	request.Header.Set("Accept", "application/json")
	if body != nil {
		request.Header.Set("Content-Type", "application/json")
	}
	response, err := client.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	return httpbody.ReadResponse(response), nil
}

// DecodeBody decodes a response's JSON into target, within the memory budget.
func DecodeBody(ctx context.Context, response *pipeline.Response, target any) error {
	if response.BodyError != nil {
		return NewUnreadableError(response, response.BodyError)
	}
	if response.IsWebPage {
		return NewUnreadableError(response, errors.New("it is a web page, so a firewall may be blocking the API"))
	}
	valueCount := bytes.Count(response.Body, []byte{','}) + 1 // an upper bound on the elements of all lists
	if valueCount > maxValueCount {
		return NewUnreadableError(response, fmt.Errorf("it has more than %d JSON values", maxValueCount))
	}
	if err := memorybudget.Reserve(ctx, int64(4*len(response.Body)+bytesPerValue*valueCount)); err != nil {
		return err
	}
	if err := json.Unmarshal(response.Body, target, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)); err != nil {
		return NewUnreadableError(response, err)
	}
	return nil
}

// EncodeJSON encodes a request or a result, with the members of each map in order.
func EncodeJSON(value any) []byte {
	encoded, err := json.Marshal(value, json.Deterministic(true), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	if err != nil {
		panic(err) // value is one of this module's types, and any raw JSON in it was parsed before
	}
	return encoded
}

// newResponse returns the response whose body is the JSON form of result.
func newResponse(result any, warnings []string) *pipeline.Response {
	response := &pipeline.Response{Status: http.StatusOK, MediaType: "application/json", Body: EncodeJSON(result)}
	for _, warning := range warnings[:min(len(warnings), maxWarningCount)] {
		response.Warnings = append(response.Warnings, sanitize.Truncate(warning, maxMessageLength))
	}
	if omittedCount := len(warnings) - maxWarningCount; omittedCount > 0 {
		response.Warnings = append(response.Warnings, fmt.Sprintf("%d more warnings were omitted; check the shop's own page.", omittedCount))
	}
	return response
}
