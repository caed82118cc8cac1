package auth_test

import (
	"context"
	"net/http"
	"testing"

	"github.com/nodmcp/nod-mcp/nod/internal/expect"
	"github.com/nodmcp/nod-mcp/nod/model"
)

const jsonHeader = "Content-Type: application/json"

func TestSignInRegistersNativeClient(t *testing.T) {
	server := newIssuer(t)
	server.requireSignIn(t)
	expect.Equal(t, server.authorization.Get("client_id"), "registered")
	expect.Equal(t, server.authorization.Get("scope"), "bookings orders")
	expect.Equal(t, server.authorization.Get("code_challenge_method"), "S256")
	expect.Contains(t, server.authorization.Get("redirect_uri"), "http://127.0.0.1:")
	expect.Contains(t, server.web.ListRequests("/register")[0].Body, `"application_type":"native"`, `"token_endpoint_auth_method":"none"`)
	expect.Equal(t, server.listTokenForms()[0].Get("client_id"), "registered")
}

func TestSignInSendsClientSecretAsServerSupports(t *testing.T) {
	for method, isInForm := range map[string]bool{"client_secret_basic": false, "client_secret_post": true} {
		server := newIssuer(t)
		server.serveMetadata(`"token_endpoint_auth_methods_supported":["` + method + `"]`)
		server.request.ClientID = "mine"
		server.request.ClientSecret = "client-secret"
		server.requireSignIn(t)
		expect.Must(server.getSecret(t.Context(), "shop.example", "oauth2"))
		for index, form := range server.listTokenForms() {
			expect.Equal(t, form.Has("client_secret"), isInForm)
			expect.Equal(t, server.web.ListRequests(tokenPath)[index].Header.Get("Authorization") == "", isInForm)
		}
	}
}

func TestSignInRequestsOfflineAccess(t *testing.T) {
	server := newIssuer(t)
	server.serveMetadata(`"scopes_supported":["openid","offline_access"]`)
	server.request.ClientID = "mine"
	server.requireSignIn(t)
	expect.Equal(t, server.authorization.Get("scope"), "bookings orders offline_access")
	expect.Equal(t, server.authorization.Get("prompt"), "consent")
}

func TestSignInWithoutMetadata(t *testing.T) {
	server := newIssuer(t)
	server.web.Serve(metadataPath, http.StatusNotFound, "")
	server.request.Manifest.Policy.RegistrationURL = "https://shop.example/join"
	_, err := server.signIn(t.Context())
	expect.Error(t, err, "https://shop.example/join", "--client-id")

	server.request.ClientID = "mine"
	_, err = server.signIn(t.Context(), "code=code-1&state=STATE&iss=https://other.example")
	expect.Error(t, err, "iss parameter")
	server.requireSignIn(t)
}

func TestFailedSignInChangesNothing(t *testing.T) {
	server := newIssuer(t)
	server.requireSignIn(t)
	before := readStore(server.store)
	for query, expected := range map[string]string{
		"state=STATE&error=access_denied":                "denied",
		"state=STATE&error=invalid_scope":                "invalid_scope",
		"state=STATE&code=code-1&iss=https://id.example": "another server",
		"state=STATE&code=code-1":                        "no iss parameter",
		approvedQuery + "&iss=https://other.example":     "another server",
		"state=STATE&iss=" + issuerURL:                   "no code",
		"state=STATE&code=stolen-code&iss=" + issuerURL:  "invalid_grant",
	} {
		page, err := server.signIn(t.Context(), query)
		expect.Error(t, err, expected, "run the command again")
		expect.Contains(t, page, "not signed in", expected)
		expect.Lacks(t, err.Error(), "stolen-code")
		expect.Equal(t, readStore(server.store), before)
	}
	expect.Equal(t, len(server.listTokenForms()), 2)
}

func TestWrongStateDoesNotEndSignIn(t *testing.T) {
	server := newIssuer(t)
	warnings := make(chan string, 2)
	server.request.Warn = func(message string) { warnings <- message }
	_, err := server.signIn(t.Context(), "code=forged&state=forged", "error=access_denied", approvedQuery)
	expect.Equal(t, err, nil)
	expect.Equal(t, len(warnings), 1)
	expect.Equal(t, len(server.listTokenForms()), 1)
}

func TestAbandonedSignInSavesNothing(t *testing.T) {
	server := newIssuer(t)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	server.request.OpenURL = func(string) { cancel() }
	expect.Error(t, server.store.SignIn(ctx, server.request), "canceled", "run the command again")
	expect.Equal(t, len(server.store.ListSecrets(server.request.Business)), 0)
}

func TestSignInRejectsUnsafeServer(t *testing.T) {
	server := newIssuer(t)
	server.serveMetadata(`"code_challenge_methods_supported":["plain"]`)
	_, err := server.signIn(t.Context())
	expect.Error(t, err, "S256")

	for _, endpoint := range []string{"http://id.example/auth", "file:///auth", "https://a@id.example", "https://id.example/?\u202e"} {
		server.request.Manifest.Offers[1].OAuth2.AuthorizationURL = endpoint
		_, err := server.signIn(t.Context())
		expect.Error(t, err, "not an HTTPS URL")
	}
}

func TestSignInExplainsBusinessWithoutOAuth(t *testing.T) {
	server := newIssuer(t)
	server.request.Manifest = &model.Manifest{}
	_, err := server.signIn(t.Context())
	expect.Error(t, err, "`nod-mcp login shop.example`")
}

// serveMCPServer replaces the manifest's OAuth2 URLs with an MCP server at host, whose metadata describes resource.
func (i *issuer) serveMCPServer(host, metadataPath, resource string, headers ...string) {
	i.request.Manifest = &model.Manifest{Tools: []model.Offer{{URL: "https://" + host + "/mcp"}}}
	i.web.Serve(host+"/mcp", http.StatusUnauthorized, "", headers...)
	metadata := `{"resource":"` + resource + `","authorization_servers":["` + issuerURL + `"],"scopes_supported":["all"]}`
	i.web.Serve(host+metadataPath, http.StatusOK, metadata, jsonHeader)
}

func TestSignInDiscoversServerThroughMCP(t *testing.T) {
	const wellKnownPath = "/.well-known/oauth-protected-resource"
	const challenge = `WWW-Authenticate: Bearer resource_metadata="https://shop.example/metadata", scope="orders"`
	for _, test := range []struct{ path, resource, challenge, scope string }{
		{path: "/metadata", resource: "https://shop.example/mcp", challenge: challenge, scope: "orders"},
		{path: wellKnownPath + "/mcp", resource: "https://shop.example/mcp", challenge: "WWW-Authenticate: Bearer", scope: "all"},
		{path: wellKnownPath, resource: "https://shop.example", challenge: "WWW-Authenticate: Basic", scope: "all"},
	} {
		server := newIssuer(t)
		server.serveMCPServer("shop.example", test.path, test.resource, test.challenge)
		server.requireSignIn(t)
		expect.Equal(t, expect.Must(server.getSecret(t.Context(), "shop.example", "oauth2")), "access-2")
		expect.Equal(t, server.authorization.Get("scope"), test.scope)
		for _, form := range append(server.listTokenForms(), server.authorization) {
			expect.Equal(t, form.Get("resource"), test.resource)
		}
	}
}

func TestSignInRejectsMetadataOfAnotherResource(t *testing.T) {
	server := newIssuer(t)
	server.serveMCPServer("shop.example", "/.well-known/oauth-protected-resource/mcp", "https://bank.example/mcp")
	_, err := server.signIn(t.Context())
	expect.Error(t, err, "bank.example")
}

func TestTokenForAnotherHostGoesOnlyThere(t *testing.T) {
	server := newIssuer(t)
	server.serveMCPServer("platform.example", "/.well-known/oauth-protected-resource/mcp", "https://platform.example/mcp")
	_, err := server.signIn(t.Context())
	expect.Error(t, err, "`nod-mcp login shop.example --oauth --host platform.example`")

	server.request.Scope = newScope("shop.example", "platform.example")
	server.requireSignIn(t)
	expect.Equal(t, expect.Must(server.getSecret(t.Context(), "platform.example", "oauth2")), "access-2")
	_, err = server.getSecret(t.Context(), "shop.example", "oauth2")
	expect.Error(t, err, "no credential is saved")
}
