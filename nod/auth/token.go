package auth

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"

	"github.com/nodmcp/nod-mcp/nod/internal/safehttp"
)

// The values of token_endpoint_auth_method (RFC 7591) that nod-mcp can use.
const (
	authMethodNone  = "none"
	authMethodBasic = "client_secret_basic"
	authMethodPost  = "client_secret_post"
)

const (
	// maxRefreshMargin limits how long before its expiry a token is refreshed, so that it does not expire in transit.
	maxRefreshMargin = time.Minute
	// defaultRefreshInterval serves a token whose response has no expires_in, which RFC 6749 makes optional. Such a token may still expire.
	defaultRefreshInterval = 10 * time.Minute
)

// A tokenError is a token endpoint's refusal. It omits the response body, which could repeat a secret.
type tokenError struct {
	status int
	code   string // such as "invalid_grant", or ""
}

func (e *tokenError) Error() string {
	message := "the token endpoint answered " + safehttp.FormatStatus(e.status)
	if e.code != "" {
		message += fmt.Sprintf(" with the error %.40q", e.code)
	}
	return message
}

// requestTokens sends one token request with form, and returns a copy of the grant that holds the new tokens.
func (g grant) requestTokens(ctx context.Context, client *http.Client, form url.Values) (*grant, error) {
	if g.Resource != "" {
		form.Set("resource", g.Resource)
	}
	// oauth2.Config cannot add the resource to a refresh. This Config takes any grant_type in EndpointParams.
	// AuthStyle is always set, since the library would otherwise repeat a failed request in the other style.
	config := clientcredentials.Config{
		ClientID: g.ClientID, ClientSecret: g.ClientSecret, TokenURL: g.TokenURL, EndpointParams: form, AuthStyle: oauth2.AuthStyleInParams,
	}
	if g.AuthMethod == authMethodBasic {
		config.AuthStyle = oauth2.AuthStyleInHeader
	}
	// A 307 would pass the code or the refresh token to another URL.
	directClient := *client
	directClient.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	token, err := config.Token(context.WithValue(safehttp.WithAtMostOnce(ctx), oauth2.HTTPClient, &directClient))
	if refusal, isRefusal := errors.AsType[*oauth2.RetrieveError](err); isRefusal {
		return nil, &tokenError{status: refusal.Response.StatusCode, code: refusal.ErrorCode}
	}
	if err != nil {
		return nil, safehttp.StripURL(err)
	}
	if err := validateToken(token); err != nil {
		return nil, err
	}
	g.AccessToken = token.AccessToken
	g.RefreshToken = token.RefreshToken // the library keeps the old one if the response has none
	g.ExpiresAt = token.Expiry.UTC()
	g.RefreshAt = time.Now().UTC().Add(defaultRefreshInterval)
	if !g.ExpiresAt.IsZero() {
		g.RefreshAt = g.ExpiresAt.Add(-min(time.Until(g.ExpiresAt)/10, maxRefreshMargin))
	}
	return &g, nil
}

func validateToken(token *oauth2.Token) error {
	if !strings.EqualFold(token.Type(), "Bearer") {
		return fmt.Errorf("the token endpoint issued a token of type %.40q, and only Bearer is supported", token.TokenType)
	}
	for _, secret := range []string{token.AccessToken, token.RefreshToken} {
		if len(secret) > MaxSecretSize || !isPrintableASCII(secret) {
			return fmt.Errorf("the token endpoint issued a token that is not one line of ASCII of at most %d KiB", MaxSecretSize>>10)
		}
	}
	return nil
}
