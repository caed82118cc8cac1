package pipeline

import "net/http"

// A Response is a business's answer. The Runner redacts saved secrets from all of it.
type Response struct {
	Status    int         // the HTTP status; 0 if no request was needed
	Header    http.Header // may be nil
	URL       string      // after redirects; "" for the URL of the Preview
	MediaType string      // of Body, without parameters
	// Body is UTF-8 text: JSON as sent, or a web page as readable text. It is nil if the response is binary.
	Body []byte
	// BinarySize is the size in bytes of a binary response, and 0 for any other.
	BinarySize int
	IsWebPage  bool // the business sent HTML
	// BodyError is why the body could not be read whole, or nil.
	BodyError error
	// Failure is the protocol's own statement that the request failed, such as the text of an MCP tool error, or "".
	Failure string
	// NextPage says how to get the next page of a paged response, or is "".
	NextPage string
	// Notice is a statement that the result must include, such as that nothing is ordered yet.
	Notice   string
	Warnings []string
	// Secrets are values to redact besides the saved ones, such as a session cookie. The Runner clears the field.
	Secrets []string
	// AccessKeys are values that the result shows and a receipt must not keep, such as a checkout's link, which opens the buyer's address.
	AccessKeys []string
}
