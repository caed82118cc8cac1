package auth

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/oauthex"

	"github.com/nodmcp/nod-mcp/nod/internal/safehttp"
)

// newGrant returns a grant with no tokens yet. Its client is the one in request, or else a newly registered one (RFC 7591).
func (s *authorizationServer) newGrant(ctx context.Context, request *SignInRequest, redirectURL string) (grant, error) {
	client := &oauthex.ClientRegistrationResponse{ClientID: request.ClientID, ClientSecret: request.ClientSecret}
	if client.ClientID == "" {
		var err error
		client, err = s.registerClient(ctx, request, redirectURL)
		if err != nil {
			return grant{}, fmt.Errorf("%w. %s", err, s.formatClientAdvice(request))
		}
	}
	created := grant{
		TokenURL: s.metadata.TokenEndpoint, ClientID: client.ClientID, AuthMethod: authMethodNone,
		Resource: s.resource, Hosts: request.listHosts(),
	}
	if client.ClientSecret != "" && client.TokenEndpointAuthMethod != authMethodNone {
		created.ClientSecret = client.ClientSecret
		created.AuthMethod = cmp.Or(client.TokenEndpointAuthMethod, s.selectAuthMethod(authMethodBasic, authMethodPost))
	}
	return created, nil
}

func (s *authorizationServer) registerClient(
	ctx context.Context, request *SignInRequest, redirectURL string,
) (*oauthex.ClientRegistrationResponse, error) {
	if s.metadata.RegistrationEndpoint == "" {
		return nil, fmt.Errorf("%s needs a client ID, and does not let nod-mcp register itself", request.Business)
	}
	registration := &oauthex.ClientRegistrationMetadata{
		ClientName: "nod-mcp", ApplicationType: "native", RedirectURIs: []string{redirectURL},
		GrantTypes: []string{"authorization_code"}, ResponseTypes: []string{"code"},
		TokenEndpointAuthMethod: s.selectAuthMethod(authMethodNone, authMethodBasic, authMethodPost),
	}
	if isListedOrUnstated(s.metadata.GrantTypesSupported, "refresh_token") {
		registration.GrantTypes = append(registration.GrantTypes, "refresh_token")
	}
	// A server rejects a registration with a scope that it does not list, though a resource may define that scope.
	isUnlisted := func(scope string) bool { return !isListedOrUnstated(s.metadata.ScopesSupported, scope) }
	if !slices.ContainsFunc(s.scopes, isUnlisted) {
		registration.Scope = strings.Join(s.scopes, " ")
	}
	ctx, cancel := safehttp.WithTimeout(ctx, request.Timeout)
	defer cancel()
	client, err := oauthex.RegisterClient(ctx, s.metadata.RegistrationEndpoint, registration, request.HTTP)
	if err != nil {
		return nil, fmt.Errorf("cannot register with the authorization server: %.300q", err.Error())
	}
	return client, nil
}

// selectAuthMethod returns the first of methods that the server lists, or else the first of all.
func (s *authorizationServer) selectAuthMethod(methods ...string) string {
	isListed := func(method string) bool { return slices.Contains(s.metadata.TokenEndpointAuthMethodsSupported, method) }
	return methods[max(0, slices.IndexFunc(methods, isListed))]
}

// formatClientAdvice says where a user gets a client ID, and how to use it.
func (s *authorizationServer) formatClientAdvice(request *SignInRequest) string {
	source := "from the business"
	if page := cmp.Or(request.Manifest.Policy.RegistrationURL, s.metadata.ServiceDocumentation); page != "" {
		source = fmt.Sprintf("at %.300s", page)
	}
	return fmt.Sprintf("Get a client ID %s for the redirect URL http://127.0.0.1:PORT%s, "+
		"then run `nod-mcp login %s --oauth --client-id ID --port PORT`", source, callbackPath, request.Business)
}

func isListedOrUnstated(supported []string, value string) bool {
	return len(supported) == 0 || slices.Contains(supported, value)
}
