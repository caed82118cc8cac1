package auth

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"golang.org/x/oauth2"

	"github.com/nodmcp/nod-mcp/nod/internal/safehttp"
	"github.com/nodmcp/nod-mcp/nod/model"
)

const (
	// consentTimeout is how long a sign-in waits for the user's browser.
	consentTimeout     = 10 * time.Minute
	offlineAccessScope = "offline_access"
)

// A SignInRequest describes one OAuth2 sign-in.
type SignInRequest struct {
	Scope
	Manifest *model.Manifest // of Scope.Business
	HTTP     *http.Client    // enforces the address check, and adds no credential
	Timeout  time.Duration   // of each step that is not the user's

	ClientID     string // if empty, nod-mcp registers itself
	ClientSecret string // empty for a public client
	Port         uint16 // of the redirect URL on 127.0.0.1; 0 selects a free port

	// OpenURL shows the user the authorization page, and returns at once.
	OpenURL func(authorizationURL string)
	// Warn tells the user of a response that was ignored. The sign-in continues.
	Warn func(message string)
}

// SignIn runs the authorization code flow with PKCE in the user's browser. It replaces the business's tokens
// and keeps its API key. After an error, the credentials file is unchanged.
func (s *Store) SignIn(ctx context.Context, request SignInRequest) error {
	if err := request.Validate(); err != nil {
		return err
	}
	// A damaged file is reported before the user signs in.
	if _, err := s.readFile(); err != nil {
		return err
	}
	server, err := prepareServer(ctx, &request)
	if err != nil {
		return err
	}
	listener, err := (&net.ListenConfig{}).Listen(ctx, "tcp", fmt.Sprintf("127.0.0.1:%d", request.Port))
	if err != nil {
		return fmt.Errorf("cannot listen on port %d; give another with --port: %w", request.Port, err)
	}
	defer listener.Close()
	redirectURL := "http://" + listener.Addr().String() + callbackPath
	pending, err := server.newGrant(ctx, &request, redirectURL)
	if err != nil {
		return err
	}
	flow := &codeFlow{server: server, pending: pending, redirectURL: redirectURL, state: rand.Text(), verifier: oauth2.GenerateVerifier()}
	handler := &callbackHandler{state: flow.state, warn: request.Warn, redeemCode: func(parameters url.Values) error {
		issued, err := flow.redeemCode(ctx, &request, parameters)
		if err != nil {
			return err
		}
		return s.updateFile(ctx, func(entries map[string]entry) (bool, error) {
			replaceField(entries, request.Business, issued, func(saved *entry) **grant { return &saved.Grant })
			return true, nil
		})
	}}
	timeoutCause := fmt.Errorf("the sign-in was not completed in the browser within %.0f minutes", consentTimeout.Minutes())
	waitContext, cancel := context.WithTimeoutCause(ctx, consentTimeout, timeoutCause)
	defer cancel()
	request.OpenURL(flow.buildAuthorizationURL())
	if err := handler.serveUntilResponse(waitContext, listener); err != nil {
		return fmt.Errorf("%w. The saved credentials are unchanged; run the command again to sign in", err)
	}
	return nil
}

// prepareServer finds the business's authorization server, and checks that a sign-in there is safe.
func prepareServer(ctx context.Context, request *SignInRequest) (*authorizationServer, error) {
	ctx, cancel := safehttp.WithTimeout(ctx, request.Timeout)
	defer cancel()
	server, err := findAuthorizationServer(ctx, request)
	if err != nil {
		return nil, err
	}
	// The authorization URL goes to the terminal and to the system's URL handler, which would also open file: or a custom scheme.
	for _, endpoint := range []string{server.metadata.AuthorizationEndpoint, server.metadata.TokenEndpoint} {
		parsed, err := url.Parse(endpoint)
		isHTTPS := err == nil && parsed.Scheme == "https" && parsed.Host != "" && parsed.User == nil
		if !isHTTPS || !isPrintableASCII(endpoint) || strings.ContainsAny(endpoint, ` #"`) {
			return nil, fmt.Errorf("the OAuth2 endpoint %.200q is not an HTTPS URL in ASCII with no user name or fragment", endpoint)
		}
	}
	if !isListedOrUnstated(server.metadata.CodeChallengeMethodsSupported, "S256") {
		return nil, errors.New("the authorization server does not support PKCE with S256, which nod-mcp requires")
	}
	// An OpenID provider issues a refresh token only for this scope. On its own, it would replace the server's default scopes.
	lacksOfflineAccess := len(server.scopes) > 0 && !slices.Contains(server.scopes, offlineAccessScope)
	if lacksOfflineAccess && slices.Contains(server.metadata.ScopesSupported, offlineAccessScope) {
		server.scopes = append(server.scopes, offlineAccessScope)
	}
	return server, nil
}

// A codeFlow is the state of one authorization request.
type codeFlow struct {
	server                       *authorizationServer
	pending                      grant
	redirectURL, state, verifier string
}

func (f *codeFlow) buildAuthorizationURL() string {
	config := oauth2.Config{
		ClientID: f.pending.ClientID, RedirectURL: f.redirectURL, Scopes: f.server.scopes,
		Endpoint: oauth2.Endpoint{AuthURL: f.server.metadata.AuthorizationEndpoint},
	}
	options := []oauth2.AuthCodeOption{oauth2.S256ChallengeOption(f.verifier)}
	if f.server.resource != "" {
		options = append(options, oauth2.SetAuthURLParam("resource", f.server.resource))
	}
	// OpenID Connect Core, section 11, ignores offline_access without this prompt.
	if slices.Contains(f.server.scopes, offlineAccessScope) {
		options = append(options, oauth2.SetAuthURLParam("prompt", "consent"))
	}
	return config.AuthCodeURL(f.state, options...)
}

// redeemCode checks an authorization response whose state is correct, and exchanges its code for tokens.
func (f *codeFlow) redeemCode(ctx context.Context, request *SignInRequest, parameters url.Values) (*grant, error) {
	if err := f.server.verifyIssuer(parameters); err != nil {
		return nil, err
	}
	switch code := parameters.Get("error"); {
	case code == "access_denied":
		return nil, errors.New("the sign-in was denied in the browser (access_denied)")
	case code != "":
		description := parameters.Get("error_description")
		return nil, fmt.Errorf("the authorization server refused the sign-in with the error %.40q %.300q", code, description)
	case parameters.Get("code") == "":
		return nil, errors.New("the authorization response has no code parameter")
	}
	ctx, cancel := safehttp.WithTimeout(ctx, request.Timeout)
	defer cancel()
	issued, err := f.pending.requestTokens(ctx, request.HTTP, url.Values{
		"grant_type": {"authorization_code"}, "code": {parameters.Get("code")},
		"redirect_uri": {f.redirectURL}, "code_verifier": {f.verifier},
	})
	if refusal, isRefusal := errors.AsType[*tokenError](err); isRefusal && refusal.code == "invalid_client" {
		return nil, fmt.Errorf("%w; check --client-id, and give the client secret with --stdin if there is one", err)
	}
	return issued, err
}

// verifyIssuer applies RFC 9207, so that a code from one server is never sent to the token endpoint of another.
func (s *authorizationServer) verifyIssuer(parameters url.Values) error {
	issuer := parameters.Get("iss")
	if !parameters.Has("iss") {
		// A user's denial is reported as such: it has no code to misdirect.
		if s.metadata.AuthorizationResponseIssParameterSupported && parameters.Has("code") {
			return errors.New("the response has no iss parameter, though the server's metadata declares one, so it was not used")
		}
		return nil
	}
	expected := s.metadata.Issuer
	isExpected := issuer == expected
	if expected == "" {
		// With no metadata, only the issuer's host is known.
		expected = model.HostOf(s.metadata.AuthorizationEndpoint)
		isExpected = model.HostOf(issuer) == expected
	}
	if !isExpected || len(parameters["iss"]) > 1 {
		return fmt.Errorf("the response's iss parameter is %.200q, not %.200q, so it may come from another server and was not used",
			issuer, expected)
	}
	return nil
}
