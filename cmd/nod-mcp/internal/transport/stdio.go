package transport

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json/jsontext"
	"errors"
	"io"
	"sync"
	"syscall"
	"time"

	"github.com/mark3labs/mcp-go/mcp"
)

// readerHandoffDelay is the longest that one request delays reading the next message.
const readerHandoffDelay = 2 * time.Millisecond

// Stdio is the two ends of one client's connection.
type Stdio struct {
	Input       io.Reader
	Output      io.Writer
	CallTimeout time.Duration // the longest that a call spends on the network
	// AfterFirstResponse runs in a goroutine of its own, for preparation that must not delay start-up.
	AfterFirstResponse func()
}

type stdioServer struct {
	Service
	session   *session
	input     *bufio.Reader
	requests  requestTable
	admission admissionControl

	// Only the reader sets these.
	isOverloaded  bool                // from an admission timeout until a request is admitted again
	refusedIDs    chan jsontext.Value // nil until the first refusal
	refusalWriter sync.WaitGroup

	startPreparation func()
}

// Serve serves until Input ends, Output fails or ctx is done, and then finishes the requests in flight.
// mcp-go's own loop would cancel those, read lines of any length, and queue calls for a fixed number of workers.
func (s Stdio) Serve(ctx context.Context, service Service) error {
	service.restrictRevisions()
	reading, stopReading := context.WithCancelCause(ctx)
	defer stopReading(nil)
	t := &stdioServer{
		Service:          service,
		session:          newSession(s.Output, reading.Done(), stopReading),
		input:            bufio.NewReaderSize(s.Input, 64<<10),
		requests:         requestTable{byID: map[string]*stdioRequest{}},
		admission:        newAdmissionControl(),
		startPreparation: sync.OnceFunc(func() { go s.AfterFirstResponse() }),
	}
	go t.serveRequests(reading)
	<-reading.Done()

	finished := t.requests.closeTable()
	select {
	case <-finished:
	case <-ctx.Done():
		// After a signal the wait is bounded, since the client may have stopped reading.
		select {
		case <-finished:
		case <-time.After(s.CallTimeout + time.Second):
		}
	}
	// A client that closes either pipe has ended the session normally.
	cause := context.Cause(reading)
	if ctx.Err() != nil || errors.Is(cause, io.EOF) || errors.Is(cause, syscall.EPIPE) {
		return nil
	}
	return cause
}

// serveRequests reads a request and answers it on the same goroutine, because waking another thread takes as long as
// a call that the cache answers. It uses another goroutine if more input is waiting, or after readerHandoffDelay.
func (t *stdioServer) serveRequests(ctx context.Context) {
	for {
		request := t.readRequest(ctx)
		if request == nil {
			return
		}
		if t.input.Buffered() > 0 {
			go t.answerRequest(request)
			continue
		}
		handoff := time.AfterFunc(readerHandoffDelay, func() { t.serveRequests(ctx) })
		t.answerRequest(request)
		if isStillReader := handoff.Stop(); !isStillReader {
			return
		}
	}
}

// readRequest handles in order the messages that later ones may depend on, and returns the first request that can run
// concurrently. That request is already registered, so a cancellation on the next line finds it. It returns nil at the end.
func (t *stdioServer) readRequest(ctx context.Context) *stdioRequest {
	for {
		m, err := readMessage(t.input)
		if err != nil {
			t.flushRefusals()
			t.session.stopReading(err)
			return nil
		}
		if t.consumeMessage(m) {
			continue
		}
		q := t.admission.getQuota(m)
		if !t.acquireQuota(ctx, q) {
			t.queueRefusal(ctx, m.id)
			continue
		}
		request := t.requests.addRequest(m, q)
		if request == nil || m.method != mcp.MethodInitialize {
			return request
		}
		t.answerRequest(request)
	}
}

// consumeMessage handles a message that needs no response, and reports whether m was one. It never blocks.
func (t *stdioServer) consumeMessage(m *message) bool {
	if m.isResponse() {
		return t.session.deliverResponse(m)
	}
	if m.isNotification() && m.method == mcp.MethodNotificationCancelled {
		t.requests.cancelRequest(m)
	}
	// The server subscribes to no other notification.
	return m.isNotification()
}

func (t *stdioServer) answerRequest(request *stdioRequest) {
	defer t.requests.removeRequest(request)
	ctx, releaseMemory := withResponseScope(request.ctx, request.message)
	defer releaseMemory()

	client := &requestSession{session: t.session, requestContext: ctx}
	response := t.handleMessage(t.Server.WithContext(ctx, client), request.message)
	client.flushNotifications()
	request.isHandled.Store(true)
	if response != nil {
		t.session.writeMessage(ctx, response)
	}
	t.startPreparation()
}

// readMessage returns the next line that is not blank. It skips a line above maxMessageBytes without keeping it.
func readMessage(input *bufio.Reader) (*message, error) {
	var line []byte
	byteCount := 0
	for {
		chunk, err := input.ReadSlice('\n')
		byteCount += len(bytes.TrimSuffix(chunk, []byte("\n")))
		if byteCount <= maxMessageBytes {
			line = append(line, chunk...)
		}
		if errors.Is(err, bufio.ErrBufferFull) {
			continue
		}
		if byteCount > maxMessageBytes {
			return newOversizedMessage(), nil
		}
		// PowerShell starts a pipe with a byte-order mark.
		line = bytes.TrimSpace(bytes.TrimPrefix(line, []byte("\ufeff")))
		if len(line) > 0 {
			return decodeMessage(line), nil
		}
		if err != nil {
			return nil, err
		}
		byteCount = 0
	}
}
