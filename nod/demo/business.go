package demo

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io"
	"net/http"
	"sync"

	"github.com/go-chi/chi/v5"

	"github.com/nodmcp/nod-mcp/manifests"
	"github.com/nodmcp/nod-mcp/nod/internal/format/nodjson"
	"github.com/nodmcp/nod-mcp/nod/model"
)

const (
	maxBodyBytes  = 32 << 10
	sessionCookie = "session"
)

// A service is the logic of one business. Its exported fields are the state that a StateDirectory keeps,
// so they hold no name, address or session ID.
type service interface {
	listOperations() []*operation
}

// A business serves a service over HTTP and MCP. It runs one operation at a time, so a service needs no lock of its own.
type business struct {
	manifest     *model.Manifest
	service      service
	operations   []*operation
	statePath    string // "" if the state is only in memory
	initialState []byte
	mutex        sync.Mutex
}

func (s *Server) newBusiness(domain string, newService func(clock) service) *business {
	b := &business{manifest: must(nodjson.Parse(must(model.ParseDomain(domain)), manifests.Read(domain, s.now())))}
	localClock := clock{now: s.now}
	if locations := b.manifest.Business.Locations; len(locations) > 0 {
		localClock.hours = locations[0].Hours
	}
	b.service = newService(localClock)
	b.operations = b.service.listOperations()
	if s.StateDirectory != "" {
		b.statePath = getStatePath(s.StateDirectory, domain)
		b.initialState = must(json.Marshal(b.service))
	}
	return b
}

func (b *business) newRouter() http.Handler {
	router := chi.NewRouter()
	for _, o := range b.operations {
		router.MethodFunc(o.method, o.path, func(w http.ResponseWriter, r *http.Request) { b.serveOperation(o, w, r) })
	}
	getDocument := sync.OnceValue(b.newOpenAPIDocument)
	router.Get("/openapi.json", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Cache-Control", "max-age=60")
		writeJSON(w, http.StatusOK, getDocument())
	})
	router.Get("/", b.serveHelp)
	router.Get("/help", b.serveHelp)
	if len(b.manifest.Tools) > 0 {
		getServer := sync.OnceValue(b.newMCPServer)
		router.Post("/mcp", func(w http.ResponseWriter, r *http.Request) { getServer().ServeHTTP(w, r) })
	}
	return router
}

func (b *business) serveHelp(w http.ResponseWriter, _ *http.Request) {
	w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	_, _ = fmt.Fprintf(w, "%s\n\n%s\nA real business would help its customers here. Its API takes the credential %s.\n",
		b.manifest.Business.Name, b.manifest.Business.Description, Credential)
}

func (b *business) serveOperation(o *operation, w http.ResponseWriter, r *http.Request) {
	r.Body = http.MaxBytesReader(w, r.Body, maxBodyBytes)
	input, err := readInput(o, r)
	var output jsontext.Value
	if err == nil {
		call := invocation{header: r.Header, input: input}
		if o.usesSession {
			call.sessionID = resumeSession(w, r)
		}
		output, err = b.runOperation(r.Context(), o, call)
	}
	refusal, isRefusal := errors.AsType[*apiError](err)
	switch {
	case isRefusal:
		writeJSON(w, refusal.status, refusal)
	case err != nil:
		writeJSON(w, http.StatusInternalServerError, &apiError{Message: err.Error()})
	default:
		writeJSON(w, o.successStatus, output)
	}
}

// resumeSession returns the ID in the session cookie, and sets a new one if there is none.
func resumeSession(w http.ResponseWriter, r *http.Request) string {
	if cookie, err := r.Cookie(sessionCookie); err == nil {
		return cookie.Value
	}
	sessionID := rand.Text()
	http.SetCookie(w, &http.Cookie{Name: sessionCookie, Value: sessionID, Path: "/", HttpOnly: true})
	return sessionID
}

// readInput merges the body, the path and the query into one object. An empty body has no fields.
func readInput(o *operation, r *http.Request) (map[string]any, error) {
	input := map[string]any{}
	if o.hasBody() {
		body, err := io.ReadAll(r.Body)
		if err == nil && len(body) > 0 {
			err = json.Unmarshal(body, &input)
		}
		if err != nil || input == nil {
			return nil, &apiError{status: http.StatusBadRequest, Message: "the body must be a JSON object of at most 32 KiB"}
		}
	}
	for name, property := range o.getInputSchema().Schema().Properties {
		text := cmp.Or(chi.URLParam(r, name), r.URL.Query().Get(name))
		if text == "" {
			continue
		}
		input[name] = text
		var number float64
		if err := json.Unmarshal([]byte(text), &number); err == nil && property.Type == "number" {
			input[name] = number
		}
	}
	return input, nil
}

// An invocation is one call of an operation, over HTTP or MCP.
type invocation struct {
	header    http.Header
	input     map[string]any
	sessionID string
}

// runOperation marshals the output while the state cannot change.
func (b *business) runOperation(ctx context.Context, o *operation, call invocation) (output jsontext.Value, err error) {
	if err := o.checkCredential(call.header); err != nil {
		return nil, err
	}
	if err := o.getInputSchema().Validate(call.input); err != nil {
		return nil, newInvalidError("%v; see %s in /openapi.json", err, o.id)
	}
	b.mutex.Lock()
	defer b.mutex.Unlock()
	err = b.useState(ctx, o.isWrite(), func() error {
		output, err = o.handle(call)
		return err
	})
	return output, err
}

func writeJSON(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.MarshalWrite(w, body, json.Deterministic(true)) // it fails only if the client has gone
}
