package auth

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/oauthex"

	"github.com/nodmcp/nod-mcp/nod/internal/mcpclient"
	"github.com/nodmcp/nod-mcp/nod/model"
)

// maxIssuerPathDepth covers issuers such as https://id.example/auth/realms/shop.
const maxIssuerPathDepth = 3

// An authorizationServer is where a user signs in to a business, and what to ask for.
type authorizationServer struct {
	// metadata always has both endpoints. Its Issuer is "" if they come from a manifest, and the server publishes no metadata.
	metadata oauthex.AuthServerMeta
	scopes   []string
	resource string // the RFC 8707 resource indicator, or ""
}

// findAuthorizationServer takes the URLs and scopes from the manifest, or else from the metadata of its MCP server.
func findAuthorizationServer(ctx context.Context, request *SignInRequest) (*authorizationServer, error) {
	manifest := request.Manifest
	mcpOffers := slices.Concat(manifest.Tools, manifest.UnlistedServers)
	if server := readManifestServer(slices.Concat(manifest.Offers, mcpOffers)); server != nil {
		server.addPublishedMetadata(ctx, request.HTTP)
		return server, nil
	}
	if len(mcpOffers) == 0 {
		return nil, fmt.Errorf("%s publishes neither OAuth2 URLs nor an MCP server. To save an API key, run `nod-mcp login %[1]s`",
			request.Business)
	}
	index := max(0, slices.IndexFunc(mcpOffers, func(offer model.Offer) bool { return offer.Authentication == schemeOAuth2 }))
	serverURL, err := url.Parse(mcpOffers[index].URL)
	if err != nil {
		return nil, err
	}
	if !isInScope(request.Business, serverURL, request.listHosts()) {
		return nil, fmt.Errorf("the MCP server of %s is on another host, %.200q. To let it receive the token, run `%s`",
			request.Business, serverURL.Host, formatLoginCommand(request.Business, schemeOAuth2, serverURL, request.listHosts()))
	}
	return discoverMCPAuthorization(ctx, request.HTTP, serverURL)
}

// readManifestServer returns the first server that offers name, with the scopes of all offers that share it, or nil.
func readManifestServer(offers []model.Offer) *authorizationServer {
	var server *authorizationServer
	for _, offer := range offers {
		declared := offer.OAuth2
		if declared == nil || declared.AuthorizationURL == "" || declared.TokenURL == "" {
			continue
		}
		if server == nil {
			server = &authorizationServer{}
			server.metadata.AuthorizationEndpoint = declared.AuthorizationURL
			server.metadata.TokenEndpoint = declared.TokenURL
		}
		if declared.AuthorizationURL == server.metadata.AuthorizationEndpoint {
			server.scopes = append(server.scopes, declared.Scopes...)
			slices.Sort(server.scopes)
			server.scopes = slices.Compact(server.scopes)
		}
	}
	return server
}

// addPublishedMetadata adds the issuer and the registration endpoint, which a manifest does not give.
// It tries each prefix of the authorization URL as the issuer. Many servers publish nothing, so a failure is not an error.
func (s *authorizationServer) addPublishedMetadata(ctx context.Context, client *http.Client) {
	issuer, err := url.Parse(s.metadata.AuthorizationEndpoint)
	if err != nil {
		return
	}
	segments := strings.Split(strings.Trim(issuer.Path, "/"), "/")
	issuer = getOrigin(issuer)
	for _, segment := range segments[:min(len(segments), maxIssuerPathDepth+1)] {
		published, err := fetchServerMetadata(ctx, client, issuer.String())
		sharesEndpoint := err == nil &&
			(published.AuthorizationEndpoint == s.metadata.AuthorizationEndpoint || published.TokenEndpoint == s.metadata.TokenEndpoint)
		if sharesEndpoint {
			published.AuthorizationEndpoint = s.metadata.AuthorizationEndpoint
			published.TokenEndpoint = s.metadata.TokenEndpoint
			s.metadata = *published
			return
		}
		issuer.Path += "/" + segment
	}
}

// fetchServerMetadata tries the locations of RFC 8414 and of OpenID Connect Discovery, in the order that MCP specifies.
func fetchServerMetadata(ctx context.Context, client *http.Client, issuer string) (*oauthex.AuthServerMeta, error) {
	issuerURL, err := url.Parse(issuer)
	if err != nil {
		return nil, err
	}
	origin := getOrigin(issuerURL).String()
	path := strings.TrimSuffix(issuerURL.EscapedPath(), "/")
	locations := slices.Compact([]string{
		origin + "/.well-known/oauth-authorization-server" + path,
		origin + "/.well-known/openid-configuration" + path,
		origin + path + "/.well-known/openid-configuration",
	})
	var firstErr error
	for _, location := range locations {
		// A 4xx response gives neither metadata nor an error.
		metadata, err := oauthex.GetAuthServerMeta(ctx, location, issuer, client)
		if metadata != nil {
			return metadata, nil
		}
		firstErr = cmp.Or(firstErr, err)
	}
	cause := cmp.Or(firstErr, errors.New("it has none"))
	return nil, fmt.Errorf("cannot read the metadata of the authorization server %.200q: %w", issuer, cause)
}

// discoverMCPAuthorization follows an MCP server's protected resource metadata (RFC 9728) to its authorization server.
func discoverMCPAuthorization(ctx context.Context, client *http.Client, serverURL *url.URL) (*authorizationServer, error) {
	challenge := fetchChallenge(ctx, client, serverURL)
	resource, resourceErr := fetchResourceMetadata(ctx, client, serverURL, challenge["resource_metadata"])
	if resourceErr != nil {
		// In protocol version 2025-03-26, the MCP server's origin is the issuer.
		issuer := getOrigin(serverURL).String()
		resource = &oauthex.ProtectedResourceMetadata{Resource: serverURL.String(), AuthorizationServers: []string{issuer}}
	}
	metadata, err := fetchServerMetadata(ctx, client, resource.AuthorizationServers[0])
	if err != nil {
		return nil, fmt.Errorf("cannot find where to sign in to the MCP server at %.200s: %w", serverURL, cmp.Or(resourceErr, err))
	}
	server := &authorizationServer{metadata: *metadata, scopes: strings.Fields(challenge["scope"]), resource: resource.Resource}
	if len(server.scopes) == 0 {
		server.scopes = resource.ScopesSupported
	}
	return server, nil
}

// fetchChallenge returns the parameters of the Bearer challenge that the server sends to a client with no token, or nil.
func fetchChallenge(ctx context.Context, client *http.Client, serverURL *url.URL) map[string]string {
	_, err := mcpclient.NewClient().ListTools(ctx, client, mcpclient.Server{URL: serverURL.String()}, mcpclient.UseCache)
	refusal, isRefusal := errors.AsType[*mcpclient.ReplyError](err)
	if !isRefusal {
		return nil
	}
	challenges, _ := oauthex.ParseWWWAuthenticate(refusal.Reply.HTTP.Header.Values("WWW-Authenticate")) // the well-known URLs remain
	for _, challenge := range challenges {
		if challenge.Scheme == "bearer" {
			return challenge.Params
		}
	}
	return nil
}

// fetchResourceMetadata tries challengeURL, if it is not empty, and then the well-known locations.
func fetchResourceMetadata(
	ctx context.Context, client *http.Client, serverURL *url.URL, challengeURL string,
) (*oauthex.ProtectedResourceMetadata, error) {
	origin := getOrigin(serverURL).String()
	wellKnownURL := origin + "/.well-known/oauth-protected-resource"
	locations := slices.Compact([]string{challengeURL, wellKnownURL + strings.TrimSuffix(serverURL.EscapedPath(), "/"), wellKnownURL})
	// The metadata must be about this server, or about its whole origin. Otherwise it could obtain a token for another resource.
	resources := slices.Compact([]string{serverURL.String(), strings.TrimSuffix(serverURL.String(), "/"), origin, origin + "/"})
	var firstErr error
	for _, location := range slices.DeleteFunc(locations, func(location string) bool { return location == "" }) {
		for _, resource := range resources {
			metadata, err := oauthex.GetProtectedResourceMetadata(ctx, location, resource, client)
			if err == nil && len(metadata.AuthorizationServers) > 0 {
				return metadata, nil
			}
			firstErr = cmp.Or(firstErr, err, fmt.Errorf("%.200q has no authorization_servers", location))
		}
	}
	return nil, firstErr
}

func getOrigin(address *url.URL) *url.URL {
	return &url.URL{Scheme: address.Scheme, Host: address.Host}
}
