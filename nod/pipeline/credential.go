package pipeline

import (
	"context"
	"errors"
	"net/http"
	"net/url"

	"github.com/nodmcp/nod-mcp/nod/model"
)

// A CredentialStore holds the user's saved credentials.
type CredentialStore interface {
	// GetCredential returns the credential that was saved for request.Business, if it may go to request.Target.
	// Otherwise its error wraps ErrNoCredential, and names the login command that would help.
	GetCredential(ctx context.Context, request CredentialRequest) (Credential, error)
	// ListSecrets returns every secret that the business may hold, so that it can be redacted from a response.
	ListSecrets(business model.Domain) []string
}

// ErrNoCredential means that no saved credential may be used for a request.
var ErrNoCredential = errors.New("no credential is saved")

// A CredentialRequest says which credential an endpoint needs.
type CredentialRequest struct {
	Business model.Domain // the domain that the call is about
	Target   *url.URL
	Scheme   string       // "api_key", "bearer" or "oauth2"
	HTTP     *http.Client // for refreshing a token; it adds no credential, resends nothing and follows no redirect
}

// A Credential is an API key or an access token.
type Credential struct {
	Secret string
	Header string // the header that login named for an API key, or ""
}
