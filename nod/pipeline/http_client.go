package pipeline

import (
	"cmp"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/nodmcp/nod-mcp/nod/internal/safehttp"
)

type roundTripFunc func(*http.Request) (*http.Response, error)

func (f roundTripFunc) RoundTrip(request *http.Request) (*http.Response, error) { return f(request) }

// addRequestCheck makes client call check before each request, and start none for which it returns an error.
func addRequestCheck(client *http.Client, check func() error) {
	next := client.Transport
	client.Transport = roundTripFunc(func(request *http.Request) (*http.Response, error) {
		if err := check(); err != nil {
			return nil, err
		}
		return next.RoundTrip(request)
	})
}

// newReadClient returns a client that follows redirects. It repeats a request other than a GET only with the
// same method, and only at the same host or a first-party one: elsewhere, the same POST could be an order.
func (s *session) newReadClient(apiKeyHeader string) *http.Client {
	client := s.runner.client.NewHTTPClient(s.manifest.Domain)
	s.addCredentialTransport(client, apiKeyHeader)
	checkRedirect := client.CheckRedirect
	client.CheckRedirect = func(next *http.Request, via []*http.Request) error {
		first := via[0]
		isOwnHost := next.URL.Host == first.URL.Host || s.manifest.Domain.IsFirstParty(next.URL.String())
		switch {
		case first.Method == http.MethodGet:
		case next.Method != first.Method:
			return fmt.Errorf("%w: HTTP %d would turn the %s into a GET", safehttp.ErrRedirect, next.Response.StatusCode, first.Method)
		case !isOwnHost:
			return fmt.Errorf("%w: it would repeat the %s at %.200s, which is not the business's host",
				safehttp.ErrRedirect, first.Method, next.URL.Host)
		}
		return checkRedirect(next, via)
	}
	return client
}

// newAtMostOnceClient returns a client that resends nothing, follows no redirect and adds no credential.
func (s *session) newAtMostOnceClient() *http.Client {
	client := s.runner.client.NewHTTPClient(s.manifest.Domain)
	next := client.Transport
	client.Transport = roundTripFunc(func(request *http.Request) (*http.Response, error) {
		return next.RoundTrip(request.WithContext(safehttp.WithAtMostOnce(request.Context())))
	})
	client.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return client
}

// addCredentialTransport makes client add the session's credential to requests for the offer's host.
// apiKeyHeader is the header that the API's description gives, or "".
func (s *session) addCredentialTransport(client *http.Client, apiKeyHeader string) {
	if s.credential.Secret == "" {
		return
	}
	name := "Authorization"
	value := "Bearer " + strings.TrimPrefix(s.credential.Secret, "Bearer ")
	apiKeyHeader = cmp.Or(s.credential.Header, apiKeyHeader, "X-API-Key")
	if s.credential.scheme == schemeAPIKey && apiKeyHeader != APIKeyAsBearer {
		name = apiKeyHeader
		value = s.credential.Secret
	}
	next := client.Transport
	client.Transport = roundTripFunc(func(request *http.Request) (*http.Response, error) {
		if staysOnHost(request, s.credential.target) {
			request = request.Clone(request.Context())
			request.Header.Set(name, value)
		}
		return next.RoundTrip(request)
	})
}

// staysOnHost reports whether request, and every request that redirected to it, is for target's host.
// Otherwise another host could redirect back, and choose the path that receives the credential.
func staysOnHost(request *http.Request, target *url.URL) bool {
	if !strings.EqualFold(request.URL.Host, target.Host) {
		return false
	}
	return request.Response == nil || staysOnHost(request.Response.Request, target)
}
