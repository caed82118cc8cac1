package rest

import (
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"path"
	"strings"
	"sync"

	"golang.org/x/net/publicsuffix"

	"github.com/nodmcp/nod-mcp/nod/internal/jsondoc"
	"github.com/nodmcp/nod-mcp/nod/pipeline"
)

const (
	// A browser keeps at least 50 cookies of 4,096 bytes for a domain (RFC 6265, section 6.1).
	maxCookieCount = 50
	maxCookieBytes = 4096
	// minSecretLength tells a session identifier from a preference such as currency=USD, which a result must still show.
	minSecretLength = 8
)

// A cartSession is the cookies of one business's cart. It is an http.CookieJar of bounded size.
type cartSession struct {
	*cookiejar.Jar
	mutex  sync.Mutex
	values map[cookieKey]string
}

// A cookieKey identifies a cookie at least as finely as the jar does, so len(cartSession.values) bounds the jar.
type cookieKey struct{ host, domain, path, name string }

// getCartSession returns the session of target's business, or nil if its requests carry no cookies.
func (e *Executor) getCartSession(target *pipeline.Target) *cartSession {
	if !e.options.KeepCartCookies || !target.Offer.IsCart {
		return nil
	}
	return e.cartSessions.updateValue(target.Manifest.Domain.Business(), func(session *cartSession) *cartSession {
		if session != nil {
			return session
		}
		jar, _ := cookiejar.New(&cookiejar.Options{PublicSuffixList: publicsuffix.List}) // its error is always nil
		return &cartSession{Jar: jar, values: map[cookieKey]string{}}
	})
}

// SetCookies implements http.CookieJar. It ignores cookies past the limits.
func (s *cartSession) SetCookies(address *url.URL, cookies []*http.Cookie) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	for _, cookie := range cookies {
		key := cookieKey{host: address.Host, domain: cookie.Domain, path: cookie.Path, name: cookie.Name}
		if !strings.HasPrefix(cookie.Path, "/") { // the jar then uses the directory of the request
			key.path = path.Dir(address.Path)
		}
		_, isKnown := s.values[key]
		if (isKnown || len(s.values) < maxCookieCount) && len(cookie.Raw)+len(key.path) <= maxCookieBytes {
			s.values[key] = cookie.Value
			s.Jar.SetCookies(address, []*http.Cookie{cookie})
		}
	}
}

// listSecrets returns the cookie values that must not show in the result of a response with the given body.
// One that the body gives as its cart_id is no secret: the agent needs it for the next call.
func (s *cartSession) listSecrets(body []byte) []string {
	root, _ := jsondoc.Parse(body) // absent if the body is not JSON
	cartID := formatContent(root.Get("cart_id"), "")
	s.mutex.Lock()
	defer s.mutex.Unlock()
	var secrets []string
	for _, value := range s.values {
		if len(value) >= minSecretLength && value != cartID {
			secrets = append(secrets, value)
		}
	}
	return secrets
}
