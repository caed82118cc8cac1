package approval

import (
	"bytes"
	"context"
	"crypto/subtle"
	_ "embed"
	"html/template"
	"net/http"
	"strconv"
	"sync"
	"time"

	"github.com/go-chi/chi/v5"
)

const (
	sessionCookie = "nod_approval"
	maxFormBytes  = 1024
	// resultWait is how long the page holds a response, so that a fast business's result is the next thing that the person sees.
	resultWait = 1500 * time.Millisecond
	// longPollTimeout bounds a reload that waits for the next state.
	longPollTimeout = time.Minute
)

var securityHeaders = map[string]string{
	"Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'; img-src data:; " +
		"form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
	"X-Frame-Options":              "DENY",
	"X-Content-Type-Options":       "nosniff",
	"Cross-Origin-Opener-Policy":   "same-origin",
	"Cross-Origin-Resource-Policy": "same-origin",
	"Cache-Control":                "no-store",
	"Referrer-Policy":              "same-origin", // under no-referrer, a browser posts the form with "Origin: null"
}

//go:embed page.html
var pageSource string

var getPageTemplate = sync.OnceValue(func() *template.Template { return template.Must(template.New("page").Parse(pageSource)) })

// pageData is the template's input. With no Prompt, the page shows only Refusal.
type pageData struct {
	Refusal string

	Prompt    *promptView
	State     state
	Result    *resultView
	Path      string
	ExpiresAt string
	Refresh   string // the content of the refresh directive, or ""
}

func (p *page) newRouter() http.Handler {
	protection := http.NewCrossOriginProtection()
	protection.SetDenyHandler(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		writePage(w, http.StatusForbidden, pageData{Refusal: "Another site tried to submit this form. The answer was ignored."})
	}))
	router := chi.NewRouter()
	router.Use(p.requireSecretURL, protection.Handler)
	router.Get("/{token}", p.serveState)
	router.Post("/{token}", p.serveAnswer)
	return router
}

// requireSecretURL refuses a foreign Host, as DNS rebinding would send, and any path but the link's.
func (p *page) requireSecretURL(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		for name, value := range securityHeaders {
			w.Header().Set(name, value)
		}
		switch {
		case r.Host != p.host:
			writePage(w, http.StatusForbidden, pageData{Refusal: "This page is served only at 127.0.0.1."})
		case !isSameSecret(r.URL.Path, p.getPath()):
			writePage(w, http.StatusNotFound, pageData{Refusal: "This link is not valid, or its request has ended."})
		default:
			next.ServeHTTP(w, r)
		}
	})
}

func isSameSecret(actual, expected string) bool {
	return subtle.ConstantTimeCompare([]byte(actual), []byte(expected)) == 1
}

// requireSession refuses every browser but the one that has the session cookie.
func (p *page) requireSession(w http.ResponseWriter, r *http.Request) bool {
	for _, cookie := range r.CookiesNamed(sessionCookie) {
		if isSameSecret(cookie.Value, p.sessionID) {
			return true
		}
	}
	writePage(w, http.StatusForbidden, pageData{
		Refusal: "This link works only in the first browser that opened it, with cookies allowed for 127.0.0.1. Answer the request there.",
	})
	return false
}

// serveState shows the prompt in its current state, and never changes that state.
func (p *page) serveState(w http.ResponseWriter, r *http.Request) {
	if isFirstVisit := p.isClaimed.CompareAndSwap(false, true); isFirstVisit {
		// Cookies are shared among ports, so the secret path keeps this one from other local servers.
		http.SetCookie(w, &http.Cookie{
			Name: sessionCookie, Value: p.sessionID, Path: p.getPath(), HttpOnly: true, SameSite: http.SameSiteStrictMode,
		})
	} else if !p.requireSession(w, r) {
		return
	}
	current := p.waitForNextState(r.Context(), state(r.URL.Query().Get("after")))
	expiresAt := current.enteredAt.Add(promptLifetime)
	data := pageData{
		Prompt: p.record.view, State: current.state, Result: current.result, Path: p.getPath(), ExpiresAt: expiresAt.Format("15:04"),
	}
	switch {
	case current.state == statePending: // reload once, to replace the buttons with the expiry notice
		data.Refresh = strconv.Itoa(int(time.Until(expiresAt).Seconds()) + 2)
	case !current.state.isFinal(): // a long poll: the browser shows this page until the next one arrives
		data.Refresh = "1; url=" + p.getPath() + "?after=" + string(current.state)
	}
	writePage(w, http.StatusOK, data)
	if current.state.isFinal() {
		_ = http.NewResponseController(w).Flush() // the process may exit next
		p.markFinalShown()
	}
}

// waitForNextState waits for a state other than the one that the browser already shows, and briefly for a transient state to pass.
func (p *page) waitForNextState(ctx context.Context, shown state) status {
	for {
		current := p.store.getStatus(p.record)
		isTransient := current.state == stateSending || (current.state == stateApproved && p.store.hasWaiter(p.record))
		var timeout time.Duration
		switch {
		case current.state == shown && !shown.isFinal():
			timeout = longPollTimeout
		case isTransient:
			timeout = resultWait
		default:
			return p.store.getStatus(p.record)
		}
		select {
		case <-current.changed:
		case <-time.After(timeout):
			return current
		case <-ctx.Done():
			return current
		}
	}
}

// serveAnswer records a click, and redirects so that a reload does not repeat it.
func (p *page) serveAnswer(w http.ResponseWriter, r *http.Request) {
	if !p.requireSession(w, r) {
		return
	}
	r.Body = http.MaxBytesReader(w, r.Body, maxFormBytes)
	refusal, isValid := map[string]error{"approve": nil, "decline": errPageDeclined}[r.PostFormValue("answer")]
	if !isValid {
		writePage(w, http.StatusBadRequest, pageData{Refusal: "The form has no valid answer. Go back, and choose Approve or Decline."})
		return
	}
	p.isAnswered.Store(true)
	p.store.recordAnswer(p.record, refusal)
	http.Redirect(w, r, p.getPath(), http.StatusSeeOther)
}

func writePage(w http.ResponseWriter, statusCode int, data pageData) {
	var html bytes.Buffer
	if err := getPageTemplate().Execute(&html, data); err != nil {
		panic(err) // the template and its data types are our own
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.Header().Set("Content-Length", strconv.Itoa(html.Len()))
	w.WriteHeader(statusCode)
	_, _ = html.WriteTo(w) // a closed tab needs no handling
}
