package transport

import (
	"context"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"io"
	"strconv"
	"sync"
	"sync/atomic"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"
)

const (
	notificationBufferSize = 64
	// maxRetainedLineBytes keeps one large response from pinning its buffer for the life of the process.
	maxRetainedLineBytes = 256 << 10
)

// A session is the state of the one client at the other end of stdio.
type session struct {
	output      io.Writer
	outputMutex sync.Mutex
	lineBuffer  []byte

	readingDone <-chan struct{}         // closed once no more is read from the client
	stopReading context.CancelCauseFunc // called with the error of a failed read or write

	isInitialized atomic.Bool
	revision      atomic.Pointer[string]
	clientInfo    atomic.Pointer[mcp.Implementation]
	capabilities  atomic.Pointer[mcp.ClientCapabilities]

	lastRequestID    atomic.Int64
	pendingResponses sync.Map // a chan jsontext.Value for each request to the client, by ID
}

func newSession(output io.Writer, readingDone <-chan struct{}, stopReading context.CancelCauseFunc) *session {
	s := &session{output: output, readingDone: readingDone, stopReading: stopReading}
	s.SetProtocolVersion("")
	s.SetClientInfo(mcp.Implementation{})
	s.SetClientCapabilities(mcp.ClientCapabilities{})
	return s
}

func (*session) SessionID() string                                { return "stdio" }
func (s *session) Initialize()                                    { s.isInitialized.Store(true) }
func (s *session) Initialized() bool                              { return s.isInitialized.Load() }
func (s *session) ProtocolVersion() string                        { return *s.revision.Load() }
func (s *session) SetProtocolVersion(revision string)             { s.revision.Store(&revision) }
func (s *session) GetClientInfo() mcp.Implementation              { return *s.clientInfo.Load() }
func (s *session) SetClientInfo(info mcp.Implementation)          { s.clientInfo.Store(&info) }
func (s *session) GetClientCapabilities() mcp.ClientCapabilities  { return *s.capabilities.Load() }
func (s *session) SetClientCapabilities(c mcp.ClientCapabilities) { s.capabilities.Store(&c) }

// Disconnected returns a channel that is closed once no more is read from the client.
// A call that waits for the user's approval ends then, instead of opening a page or sending an order for a client that has gone.
func (s *session) Disconnected() <-chan struct{} { return s.readingDone }

// writeMessage writes one line and reports whether it did. It writes nothing if ctx is done when its turn comes.
func (s *session) writeMessage(ctx context.Context, outgoing mcp.JSONRPCMessage) bool {
	s.outputMutex.Lock()
	defer s.outputMutex.Unlock()
	if ctx.Err() != nil {
		return false
	}
	line, err := appendMessage(s.lineBuffer[:0], outgoing)
	if err == nil {
		line = append(line, '\n')
		_, err = s.output.Write(line)
	}
	if err != nil {
		s.stopReading(fmt.Errorf("cannot write an MCP message: %w", err))
		return false
	}
	if cap(line) <= maxRetainedLineBytes {
		s.lineBuffer = line
	}
	return true
}

// RequestElicitation asks a client of a revision before 2026-07-28. Anything but a well-formed answer counts as "cancel".
func (s *session) RequestElicitation(ctx context.Context, request mcp.ElicitationRequest) (*mcp.ElicitationResult, error) {
	id := s.lastRequestID.Add(1)
	key := strconv.FormatInt(id, 10)
	results := make(chan jsontext.Value, 1)
	s.pendingResponses.Store(key, results)
	defer s.pendingResponses.Delete(key)

	outgoing := mcp.JSONRPCRequest{JSONRPC: mcp.JSONRPC_VERSION, ID: mcp.NewRequestId(id), Request: request.Request, Params: request.Params}
	var result jsontext.Value
	if s.writeMessage(ctx, outgoing) {
		select {
		case result = <-results:
		case <-s.readingDone:
		case <-ctx.Done():
			s.withdrawForm(ctx, id)
		}
	}
	var response mcp.ElicitationResponse
	// Strict decoding: {"action":"decline","ACTION":"accept"} must not approve anything.
	if err := json.Unmarshal(result, &response); err != nil {
		response = mcp.ElicitationResponse{Action: mcp.ElicitationResponseActionCancel}
	}
	return &mcp.ElicitationResult{ElicitationResponse: response}, nil
}

// withdrawForm keeps the user from approving a request that will never be sent.
// A disconnect also cancels the form's context, and a client that has gone is told nothing.
func (s *session) withdrawForm(ctx context.Context, requestID int64) {
	select {
	case <-s.readingDone:
	default:
		s.writeMessage(context.WithoutCancel(ctx), newCancellation(requestID))
	}
}

func newCancellation(requestID int64) mcp.JSONRPCNotification {
	return mcp.JSONRPCNotification{
		JSONRPC: mcp.JSONRPC_VERSION,
		Method:  string(mcp.MethodNotificationCancelled),
		Params:  mcp.NotificationParams{AdditionalFields: map[string]any{"requestId": requestID}},
	}
}

// deliverResponse passes a client's response to the request that waits for it, and reports whether one did.
func (s *session) deliverResponse(response *message) bool {
	results, found := s.pendingResponses.LoadAndDelete(normalizeID(response.id))
	if found {
		results.(chan jsontext.Value) <- response.result
	}
	return found
}

// A requestSession is the session as one request sees it. Its notifications are that request's alone,
// so they precede its response and stop at its cancellation.
type requestSession struct {
	*session
	requestContext context.Context

	startForwarding sync.Once
	notifications   chan mcp.JSONRPCNotification
	handlerDone     chan struct{}
	forwarder       sync.WaitGroup
}

var _ interface {
	server.SessionWithClientInfo
	server.SessionWithElicitation
	server.SessionWithProtocolVersion
} = (*requestSession)(nil)

// NotificationChannel starts the forwarding goroutine on first use, since most requests send no notification.
func (s *requestSession) NotificationChannel() chan<- mcp.JSONRPCNotification {
	s.startForwarding.Do(func() {
		s.notifications = make(chan mcp.JSONRPCNotification, notificationBufferSize)
		s.handlerDone = make(chan struct{})
		s.forwarder.Go(s.forwardNotifications)
	})
	return s.notifications
}

func (s *requestSession) forwardNotifications() {
	for {
		select {
		case notification := <-s.notifications:
			s.writeMessage(s.requestContext, notification)
		case <-s.handlerDone:
			for range len(s.notifications) {
				s.writeMessage(s.requestContext, <-s.notifications)
			}
			return
		}
	}
}

// flushNotifications writes the queued notifications. Later ones are dropped.
func (s *requestSession) flushNotifications() {
	s.startForwarding.Do(func() {})
	if s.handlerDone != nil {
		close(s.handlerDone)
		s.forwarder.Wait()
	}
}
