package auth_test

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"testing"
	"time"

	"golang.org/x/oauth2"

	"github.com/nodmcp/nod-mcp/nod/auth"
	"github.com/nodmcp/nod-mcp/nod/internal/expect"
	"github.com/nodmcp/nod-mcp/nod/internal/fakeweb"
	"github.com/nodmcp/nod-mcp/nod/model"
)

const (
	issuerURL    = "https://id.example/realms/shop"
	metadataPath = "id.example/realms/shop/.well-known/openid-configuration"
	tokenPath    = "id.example/realms/shop/token"
)

// An issuer is an authorization server for shop.example. A refresh token works once, and its reuse revokes the grant.
type issuer struct {
	web     *fakeweb.Web
	store   *auth.Store
	request auth.SignInRequest

	mutex         sync.Mutex
	authorization url.Values // of the last authorization request
	tokenCount    int
	isRevoked     bool
	onRefresh     func() // called after the refresh token has been rotated
}

func newIssuer(t *testing.T) *issuer {
	t.Helper()
	server := &issuer{web: fakeweb.New(t), store: newStore(t), onRefresh: func() {}}
	server.serveMetadata(`"registration_endpoint":"` + issuerURL + `/register","authorization_response_iss_parameter_supported":true`)
	server.web.Serve("id.example/realms/shop/register", http.StatusCreated, `{"client_id":"registered"}`, "Content-Type: application/json")
	server.web.Handle(tokenPath, server.issueTokens)
	scope := newScope("shop.example")
	newOffer := func(scopes ...string) model.Offer {
		return model.Offer{OAuth2: &model.OAuth2{AuthorizationURL: issuerURL + "/auth", TokenURL: issuerURL + "/token", Scopes: scopes}}
	}
	server.request = auth.SignInRequest{
		Scope: scope, HTTP: server.web.Client().NewHTTPClient(scope.Business), Timeout: time.Minute, Warn: func(string) {},
		Manifest: &model.Manifest{Offers: []model.Offer{{}, newOffer("orders"), newOffer("orders", "bookings")}},
	}
	return server
}

func (i *issuer) serveMetadata(members string) {
	metadata := fmt.Sprintf(`{"issuer":%q,"authorization_endpoint":"%[1]s/auth","token_endpoint":"%[1]s/token",%s}`, issuerURL, members)
	i.web.Serve(metadataPath, http.StatusOK, metadata, "Content-Type: application/json")
}

// listTokenForms returns the form of each token request so far.
func (i *issuer) listTokenForms() []url.Values {
	var forms []url.Values
	for _, request := range i.web.ListRequests(tokenPath) {
		forms = append(forms, expect.Must(url.ParseQuery(request.Body)))
	}
	return forms
}

func (i *issuer) issueTokens(writer http.ResponseWriter, _ *http.Request) {
	i.mutex.Lock()
	defer i.mutex.Unlock()
	forms := i.listTokenForms()
	form := forms[len(forms)-1]
	isRefresh := form.Get("grant_type") == "refresh_token"
	if isRefresh {
		i.isRevoked = i.isRevoked || form.Get("refresh_token") != fmt.Sprintf("refresh-%d", i.tokenCount)
	}
	isProven := form.Get("code") == "code-1" &&
		oauth2.S256ChallengeFromVerifier(form.Get("code_verifier")) == i.authorization.Get("code_challenge")
	writer.Header().Set("Content-Type", "application/json")
	if i.isRevoked || (!isRefresh && !isProven) {
		writer.WriteHeader(http.StatusBadRequest)
		fmt.Fprintf(writer, `{"error":"invalid_grant","error_description":%q}`, form.Encode())
		return
	}
	i.tokenCount++
	lifetime := -1 // the first token has already expired, so that no test has to sleep
	if isRefresh {
		lifetime = 3600
		i.onRefresh()
	}
	fmt.Fprintf(writer, `{"access_token":"access-%d","refresh_token":"refresh-%[1]d","token_type":"bearer","expires_in":%d}`,
		i.tokenCount, lifetime)
}

// signIn runs a sign-in whose browser sends one redirect for each of queries, where STATE stands for the right state.
// It returns the page of the last redirect.
func (i *issuer) signIn(ctx context.Context, queries ...string) (page string, err error) {
	var browser sync.WaitGroup
	i.request.OpenURL = func(authorizationURL string) {
		parameters := expect.Must(url.Parse(authorizationURL)).Query()
		i.mutex.Lock()
		defer i.mutex.Unlock()
		i.authorization = parameters
		browser.Go(func() {
			for _, query := range queries {
				page = fetchPage(parameters.Get("redirect_uri") + "?" + strings.ReplaceAll(query, "STATE", parameters.Get("state")))
			}
		})
	}
	err = i.store.SignIn(ctx, i.request)
	browser.Wait()
	return page, err
}

const approvedQuery = "code=code-1&state=STATE&iss=" + issuerURL

func (i *issuer) requireSignIn(t *testing.T) {
	t.Helper()
	page, err := i.signIn(t.Context(), approvedQuery)
	expect.Equal(t, err, nil)
	expect.Contains(t, page, "is signed in")
}

func (i *issuer) getSecret(ctx context.Context, host, scheme string) (string, error) {
	request := newRequest("shop.example", host, scheme)
	request.HTTP = i.request.HTTP
	credential, err := i.store.GetCredential(ctx, request)
	return credential.Secret, err
}

func fetchPage(address string) string {
	response, err := http.DefaultClient.Do(expect.Must(http.NewRequestWithContext(context.Background(), http.MethodGet, address, nil)))
	if err != nil {
		return err.Error()
	}
	defer response.Body.Close()
	return string(expect.Must(io.ReadAll(response.Body)))
}
