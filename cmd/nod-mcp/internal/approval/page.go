package approval

import (
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"net"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"github.com/nodmcp/nod-mcp/nod/pipeline"
)

// How long a page keeps listening in a final state, which it shows and can no longer change.
const (
	answeredRetention = 4 * time.Second // covers the redirect after a click, and a second click
	expiredRetention  = time.Minute     // covers the reload of a background tab, whose timers the browser throttles
	closingRetention  = 2 * time.Second // the most that a page delays the exit of the process
)

// A pageApprover asks on a page in the user's browser.
type pageApprover struct {
	broker *Broker
	limit  waitLimit
	// fallbackCause is why the form or the terminal was not used, or nil.
	fallbackCause error
	// progress is where a command says that it is waiting, or nil.
	progress io.Writer
}

func (a *pageApprover) predictChannel() (channel, error) {
	err := a.broker.checkBrowser()
	if err != nil && a.fallbackCause != nil {
		err = fmt.Errorf("%w. Also, %w", a.fallbackCause, err)
	}
	return channelPage, err
}

// RequestApproval implements pipeline.Approver.
func (a *pageApprover) RequestApproval(ctx context.Context, prompt *pipeline.Prompt) (pipeline.Approval, error) {
	if _, err := a.predictChannel(); err != nil {
		return pipeline.Approval{}, err
	}
	if err := a.limit.checkInterruption(ctx); err != nil {
		return pipeline.Approval{}, err
	}
	record, isNew, err := a.broker.store.joinPrompt(prompt, channelPage)
	if err != nil {
		return pipeline.Approval{}, err
	}
	if isNew {
		a.broker.pages.Go(func() { a.broker.servePage(record) })
	}
	if a.progress != nil {
		fmt.Fprintln(a.progress, "Waiting for your answer on the page that opens in your browser.")
	}
	return a.broker.store.waitForApproval(ctx, record, a.limit)
}

// A page is the web server of one prompt.
type page struct {
	store  *approvalStore
	record *record
	host   string // the only valid Host header
	// sessionID is the cookie of the first browser that opens the link.
	sessionID string

	isClaimed      atomic.Bool
	isAnswered     atomic.Bool
	finalShown     chan struct{} // closed once a browser has been sent a final state
	markFinalShown func()
}

// servePage listens on a port of its own, opens the browser, and returns shortly after the prompt has ended.
func (b *Broker) servePage(record *record) {
	listener, err := b.listen()
	if err != nil {
		b.store.recordAnswer(record, fmt.Errorf("the approval page could not listen on 127.0.0.1: %w", err))
		return
	}
	page := newPage(b.store, record, listener.Addr())
	server := &http.Server{Handler: page.newRouter(), ReadHeaderTimeout: 10 * time.Second, MaxHeaderBytes: 64 << 10}
	// With no idle connection, a closed listener leaves no way to reach the page.
	server.SetKeepAlivesEnabled(false)
	go func() { _ = server.Serve(listener) }() // it returns only when the server is closed
	defer server.Close()

	browserFailure := b.openURL("http://" + page.host + page.getPath())
	retention := answeredRetention
	if page.waitForFinalState(browserFailure, b.closing) == stateExpired {
		retention = expiredRetention
	}
	select {
	case <-time.After(retention):
	case <-b.closing:
		page.waitUntilShown()
	}
}

func newPage(store *approvalStore, record *record, address net.Addr) *page {
	page := &page{store: store, record: record, host: address.String(), sessionID: rand.Text(), finalShown: make(chan struct{})}
	page.markFinalShown = sync.OnceFunc(func() { close(page.finalShown) })
	return page
}

func (p *page) getPath() string { return "/" + p.record.token }

func (p *page) waitForFinalState(browserFailure <-chan error, closing <-chan struct{}) state {
	for {
		current := p.store.getStatus(p.record)
		if current.state.isFinal() {
			return current.state
		}
		select {
		case <-current.changed:
		case err := <-browserFailure:
			// A browser that has shown the page may exit with any status.
			if !p.isClaimed.Load() {
				p.store.recordAnswer(p.record, err)
			}
		case <-closing:
			p.store.recordAnswer(p.record, errClosed)
			return stateCancelled
		}
	}
}

// waitUntilShown waits for the browser only after a click: before one, it has no request in flight.
func (p *page) waitUntilShown() {
	if p.isAnswered.Load() {
		select {
		case <-p.finalShown:
		case <-time.After(closingRetention):
		}
	}
}
