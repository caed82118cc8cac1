package auth_test

import (
	"context"
	"net/http"
	"slices"
	"sync"
	"testing"

	"github.com/nodmcp/nod-mcp/nod/auth"
	"github.com/nodmcp/nod-mcp/nod/internal/expect"
)

func TestKeyAndTokenCoexistUntilLogout(t *testing.T) {
	server := newIssuer(t)
	copyReleasedFile(t, server.store)
	server.requireSignIn(t)
	for scheme, expected := range map[string]string{"api_key": "key-shop-0001", "oauth2": "access-2", "bearer": "access-2"} {
		expect.Equal(t, expect.Must(server.getSecret(t.Context(), "shop.example", scheme)), expected)
	}
	expect.Contains(t, readStore(server.store), `"version": 2`, "X-Shop-Key", "key-www-0002", "key-port-0003", "0004", "key-idn-0005")

	saveKey(t, server.store, "new-key", "www.shop.example")
	secrets := server.store.ListSecrets(server.request.Business)
	slices.Sort(secrets)
	expect.Equal(t, secrets, []string{"access-2", "new-key", "refresh-2"})

	expect.Must(server.store.RemoveCredentials(t.Context(), server.request.Business))
	expect.Lacks(t, readStore(server.store), "shop.example")
	expect.Contains(t, readStore(server.store), `"version": 1`, "key-www-0002")
}

func TestConcurrentCallsRefreshOnce(t *testing.T) {
	server := newIssuer(t)
	server.requireSignIn(t)
	secrets := make([]string, 8)
	var calls sync.WaitGroup
	for index := range secrets {
		calls.Go(func() {
			request := newRequest("shop.example", "shop.example", "oauth2")
			request.HTTP = server.request.HTTP
			// A Store of its own shares only the file, as another process does.
			credential, _ := (&auth.Store{Path: server.store.Path}).GetCredential(t.Context(), request)
			secrets[index] = credential.Secret
		})
	}
	calls.Wait()
	expect.Equal(t, slices.Compact(secrets), []string{"access-2"})
	expect.Equal(t, len(server.listTokenForms()), 2)
}

func TestCancelledCallKeepsRotatedToken(t *testing.T) {
	server := newIssuer(t)
	server.requireSignIn(t)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	callEnded := make(chan struct{})
	server.onRefresh = func() {
		cancel()
		<-callEnded
	}
	_, err := server.getSecret(ctx, "shop.example", "oauth2")
	close(callEnded)
	expect.Error(t, err, "canceled")
	server.store.Wait()
	expect.Contains(t, readStore(server.store), "refresh-2")
}

func TestRefreshDoesNotUndoLogout(t *testing.T) {
	server := newIssuer(t)
	server.requireSignIn(t)
	server.onRefresh = func() { expect.Must(server.store.RemoveCredentials(t.Context(), server.request.Business)) }
	_, err := server.getSecret(t.Context(), "shop.example", "oauth2")
	expect.Error(t, err, "logout")
	expect.Lacks(t, readStore(server.store), "refresh-")
}

func TestFailedRefreshErasesNothing(t *testing.T) {
	for expected, breakIssuer := range map[string]func(*issuer){
		"invalid_grant": func(server *issuer) { server.isRevoked = true },
		"307": func(server *issuer) {
			server.web.Serve(tokenPath, http.StatusTemporaryRedirect, "", "Location: https://other.example/token")
		},
		"ASCII": func(server *issuer) {
			server.web.Serve(tokenPath, http.StatusOK, `{"access_token":"a\nb"}`, jsonHeader)
		},
	} {
		server := newIssuer(t)
		server.requireSignIn(t)
		before := readStore(server.store)
		breakIssuer(server)
		_, err := server.getSecret(t.Context(), "shop.example", "oauth2")
		expect.Error(t, err, expected, "sign in again with `nod-mcp login shop.example --oauth`")
		expect.Lacks(t, err.Error(), "refresh-1")
		expect.Equal(t, readStore(server.store), before)
		expect.Equal(t, len(server.web.ListRequests("/token")), 2)
	}
}

func TestTokenExpiry(t *testing.T) {
	const past, future = `"2020-01-01T00:00:00Z"`, `"2999-01-01T00:00:00Z"`
	for members, isUsable := range map[string]bool{
		`"refresh_token":"r"`:    true,
		`"expires_at":` + future: true,
		`"expires_at":` + past:   false,
		// The early refresh fails, since the issuer never gave this refresh token.
		`"refresh_token":"r","refresh_at":` + past + `,"expires_at":` + future: true,
	} {
		server := newIssuer(t)
		grant := `{"access_token":"saved","token_url":"https://` + tokenPath + `",` + members + `}`
		writeStore(t, server.store, `{"version":2,"credentials":{"shop.example":{"oauth2":`+grant+`}}}`)
		secret, err := server.getSecret(t.Context(), "shop.example", "oauth2")
		expect.Equal(t, secret == "saved" && err == nil, isUsable)
	}
}

func TestTokenWithoutExpiryGetsRefreshTime(t *testing.T) {
	server := newIssuer(t)
	server.web.Serve(tokenPath, http.StatusOK, `{"access_token":"a","refresh_token":"r"}`, jsonHeader)
	server.requireSignIn(t)
	expect.Equal(t, expect.Must(server.getSecret(t.Context(), "shop.example", "oauth2")), "a")
	expect.Equal(t, len(server.listTokenForms()), 1)
	expect.Contains(t, readStore(server.store), "refresh_at")
	expect.Lacks(t, readStore(server.store), "expires_at")
}
