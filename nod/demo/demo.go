// Package demo serves fictional businesses, each with a working API, and a contributor's own manifests.
package demo

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/go-chi/chi/v5"

	"github.com/nodmcp/nod-mcp/manifests"
)

// Credential is the API key and access token of every demo business. It is public.
const Credential = "nod-demo-credential"

// IsDemo reports whether host is a demo business.
func IsDemo(host string) bool { return host == UCPShop || slices.Contains(manifests.Domains(), host) }

// Port is the demo server's port, as the setting NOD_LOCAL_PORT gives it.
type Port uint16

// Decode implements envconfig.Decoder. An empty value is the default port.
func (p *Port) Decode(text string) error {
	port, err := strconv.ParseUint(cmp.Or(strings.TrimSpace(text), "3456"), 10, 16)
	if err != nil || port == 0 {
		return errors.New("expected a port from 1 to 65535")
	}
	*p = Port(port)
	return nil
}

// URL is the demo server's address.
func (p Port) URL() string { return fmt.Sprintf("http://localhost:%d", p) }

// A Server serves each business under /{domain}/.
type Server struct {
	http.Handler
	// StateDirectory, if set before the first request, is where orders and bookings are saved, so that
	// other processes can track and cancel them. Otherwise they are kept in memory, as NOD carts always are.
	StateDirectory string

	manifestDirectory string
	now               func() time.Time
}

// New returns a server. It also serves each {domain}.json in manifestDirectory, unless that is "".
func New(manifestDirectory string, now func() time.Time) *Server {
	s := &Server{manifestDirectory: manifestDirectory, now: now}
	router := chi.NewRouter()
	router.Get("/", s.serveHome)
	s.routeManifest(router, "{domain}")
	for domain, newService := range map[string]func(clock) service{
		manifests.Restaurant: newRestaurant, manifests.Shop: newShop, manifests.SaaS: newSaaS, manifests.Health: newClinic,
	} {
		mountBusiness(router, domain, func() http.Handler { return s.newBusiness(domain, newService).newRouter() })
		s.routeManifest(router, domain) // the business's own routes would otherwise shadow {domain}
	}
	mountBusiness(router, UCPShop, s.newUCPHandler)
	s.Handler = router
	return s
}

func (s *Server) routeManifest(router chi.Router, domainPattern string) {
	router.Get("/"+domainPattern+"/nod.json", s.serveManifest)
	router.Head("/"+domainPattern+"/nod.json", s.serveManifest)
}

// mountBusiness builds a business's handler on its first request, so that an unused business costs nothing.
func mountBusiness(router chi.Router, domain string, newHandler func() http.Handler) {
	getHandler := sync.OnceValue(newHandler)
	router.HandleFunc("/"+domain+"/*", func(w http.ResponseWriter, r *http.Request) {
		chi.RouteContext(r.Context()).RoutePath = "/" + chi.URLParam(r, "*")
		getHandler().ServeHTTP(w, r)
	})
}

// must is for what fails only if this package's own types or files are wrong.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
