package demo

import (
	"encoding/json/v2"
	"io"
	"net/http"

	"github.com/go-chi/chi/v5"
)

// UCPShop is the domain of the demo business that speaks UCP. It has no NOD manifest.
const UCPShop = "demo-ucp.localhost"

const (
	ucpRevision = "2026-08-25"
	ucpOrigin   = "https://" + UCPShop
	ucpCurrency = "USD"
)

const ucpHomePage = `<!doctype html>
<html lang="en"><head><meta charset="utf-8"><title>Larkspur Trail Supply</title>
<script type="application/ld+json">{"@context": "https://schema.org", "@type": "Store", "name": "Larkspur Trail Supply",
"description": "A fictional outdoor shop that speaks UCP.", "email": "help@demo-ucp.localhost",
"address": {"@type": "PostalAddress", "streetAddress": "8 Quarry Road", "addressLocality": "Boulder",
"addressRegion": "CO", "addressCountry": "US"}, "openingHours": "Mo-Sa 09:00-18:00"}</script>
</head><body><h1>Larkspur Trail Supply</h1>
<p>This shop is a demo. A real one would take the payment here; this one takes none and ships nothing.</p>
</body></html>
`

// newUCPHandler serves the shop's profile, its REST API, and one page for every link that a person would open.
func (s *Server) newUCPHandler() http.Handler {
	router := chi.NewRouter()
	for _, path := range []string{"/", "/products/{id}", "/pay/{id}", "/orders/{id}"} {
		router.Get(path, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", "text/html; charset=utf-8")
			_, _ = io.WriteString(w, ucpHomePage) // it fails only if the client has gone
		})
	}
	router.Get("/.well-known/ucp", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Cache-Control", "public, max-age=60")
		writeJSON(w, http.StatusOK, map[string]ucpProfile{"ucp": newUCPProfile()})
	})
	// The catalog has no state, so a search does not touch the state file.
	catalog := &business{service: ucpCatalog{}}
	carts := &business{service: newUCPCarts()}
	if s.StateDirectory != "" {
		carts.statePath = getStatePath(s.StateDirectory, UCPShop)
		carts.initialState = must(json.Marshal(carts.service))
	}
	for _, b := range []*business{catalog, carts} {
		for _, o := range b.service.listOperations() {
			o.successStatus = http.StatusOK
			router.MethodFunc(o.method, o.path, func(w http.ResponseWriter, r *http.Request) { b.serveOperation(o, w, r) })
		}
	}
	return router
}

type ucpProfile struct {
	Version         string                `json:"version"`
	Services        map[string][]ucpEntry `json:"services"`
	Capabilities    map[string][]ucpEntry `json:"capabilities"`
	PaymentHandlers map[string][]ucpEntry `json:"payment_handlers"`
}

type ucpEntry struct {
	Version   string `json:"version"`
	Transport string `json:"transport,omitempty"`
	Endpoint  string `json:"endpoint,omitempty"`
}

func newUCPProfile() ucpProfile {
	profile := ucpProfile{
		Version:      ucpRevision,
		Services:     map[string][]ucpEntry{"dev.ucp.shopping": {{Version: ucpRevision, Transport: "rest", Endpoint: ucpOrigin + "/api/ucp"}}},
		Capabilities: map[string][]ucpEntry{},
	}
	for _, name := range []string{"catalog.search", "catalog.lookup", "cart", "checkout", "discount", "fulfillment", "order"} {
		profile.Capabilities["dev.ucp.shopping."+name] = []ucpEntry{{Version: ucpRevision}}
	}
	return profile
}

// A ucpEnvelope is the part that every response has.
type ucpEnvelope struct {
	UCP struct {
		Version string `json:"version"`
		Status  string `json:"status"`
	} `json:"ucp"`
	Messages []ucpMessage `json:"messages,omitempty"`
}

type ucpMessage struct {
	Type     string `json:"type"`
	Code     string `json:"code"`
	Content  string `json:"content"`
	Severity string `json:"severity,omitempty"`
}

func newUCPEnvelope(status string, messages ...ucpMessage) ucpEnvelope {
	envelope := ucpEnvelope{Messages: messages}
	envelope.UCP.Version = ucpRevision
	envelope.UCP.Status = status
	return envelope
}

// newUCPNotFound reports err as UCP does: in a successful HTTP response with no resource.
func newUCPNotFound(err error) ucpEnvelope {
	return newUCPEnvelope("error", ucpMessage{Type: "error", Code: "not_found", Content: err.Error(), Severity: "unrecoverable"})
}
