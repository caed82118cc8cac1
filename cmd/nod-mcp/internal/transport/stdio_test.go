package transport

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"strings"
	"syscall"
	"testing"
	"testing/synctest"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"
)

// newTestService has the tools "echo", which is dispatched directly, and "echo_write", which is not.
// The tool "wait" sends its context to started, and then sends a notification once that context is done.
func newTestService(started chan<- context.Context) Service {
	mcpServer := server.NewMCPServer("test", "1", server.WithHooks(&server.Hooks{}))
	echo := func(_ context.Context, request mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		if len(request.Params.RawArguments) == 0 {
			return mcp.NewToolResultError("no arguments"), nil
		}
		content := []mcp.Content{mcp.NewTextContent("line 1\n\"line\" 2 <é>")}
		return &mcp.CallToolResult{Content: content, RawStructuredContent: request.Params.RawArguments}, nil
	}
	wait := func(ctx context.Context, _ mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		started <- ctx
		<-ctx.Done()
		server.ClientSessionFromContext(ctx).NotificationChannel() <- mcp.JSONRPCNotification{Method: "notifications/progress"}
		return mcp.NewToolResultError("cancelled"), nil
	}
	mcpServer.AddTool(mcp.NewTool("echo", mcp.WithReadOnlyHintAnnotation(true)), echo)
	mcpServer.AddTool(mcp.NewTool("echo_write"), echo)
	mcpServer.AddTool(mcp.NewTool("wait", mcp.WithReadOnlyHintAnnotation(true)), wait)
	return Service{Server: mcpServer, Identity: mcp.Implementation{Name: "test", Version: "1"}, Log: slog.New(slog.DiscardHandler)}
}

type stdioClient struct {
	t      *testing.T
	input  io.Writer
	output *bufio.Reader
}

// startStdio serves over unbuffered pipes, so the server's writes block until the test reads.
func startStdio(t *testing.T, service Service) *stdioClient {
	t.Helper()
	inputReader, inputWriter := io.Pipe()
	outputReader, outputWriter := io.Pipe()
	serveErrors := make(chan error)
	go func() {
		serveErrors <- Stdio{Input: inputReader, Output: outputWriter, AfterFirstResponse: func() {}}.Serve(context.Background(), service)
	}()
	t.Cleanup(func() {
		outputReader.CloseWithError(syscall.EPIPE)
		inputWriter.Close()
		if err := <-serveErrors; err != nil {
			t.Errorf("Serve returned %v", err)
		}
	})
	return &stdioClient{t: t, input: inputWriter, output: bufio.NewReader(outputReader)}
}

func (c *stdioClient) sendLine(line string) {
	c.t.Helper()
	if _, err := io.WriteString(c.input, line+"\n"); err != nil {
		c.t.Fatal(err)
	}
}

func (c *stdioClient) expectLine(expected ...string) {
	c.t.Helper()
	line, err := c.output.ReadString('\n')
	for _, part := range expected {
		if !strings.Contains(line, part) {
			c.t.Fatalf("read %.300q (error %v), expected %q", line, err, part)
		}
	}
}

func encodeRequest(id int, method, params string) string {
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":%d,"method":%q,"params":%s}`, id, method, params)
}

func encodeCancellation(id string) string {
	return `{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":` + id + `}}`
}

func TestStdioSendsNothingAfterCancellation(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		client := startStdio(t, newTestService(make(chan context.Context, 1)))
		client.sendLine(encodeRequest(1, "tools/call", `{"name":"wait"}`))
		client.sendLine(encodeCancellation("1.0"))
		synctest.Wait()
		client.sendLine(encodeRequest(2, "ping", `{}`))
		client.expectLine(`"id":2`)
	})
}

func TestStdioReadsCancellationWhileOutputIsBlocked(t *testing.T) {
	started := make(chan context.Context)
	client := startStdio(t, newTestService(started))
	client.sendLine(encodeRequest(0, "tools/call", `{"name":"wait"}`))
	call := <-started
	client.sendLine("{not json")
	// More requests than are admitted, so that some refusals are unread too.
	const requestCount = poolBytes / requestOverheadBytes
	for id := 1; id <= requestCount; id++ {
		client.sendLine(encodeRequest(id, "ping", `{}`))
	}
	client.sendLine(encodeCancellation("0"))
	<-call.Done()
	for range requestCount + 1 {
		client.expectLine(`"jsonrpc"`)
	}
}

func TestStdioRefusesRequestsBeyondAdmissionLimit(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		client := startStdio(t, newTestService(make(chan context.Context, 1)))
		largeParams := `{"name":"wait","arguments":{"text":"` + strings.Repeat("x", poolBytes/messageCopyCount) + `"}}`
		client.sendLine(encodeRequest(1, "tools/call", largeParams))
		client.sendLine(encodeRequest(2, "ping", `{"text":"`+strings.Repeat("x", largeRequestBytes)+`"}`))
		client.expectLine(`"id":2`, "limit of 56 MiB")
		client.sendLine(encodeRequest(3, "ping", `{}`))
		client.expectLine(`"id":3`, `"result"`)
		client.sendLine(encodeCancellation("1"))
	})
}

func TestStdioRefusesDuplicateID(t *testing.T) {
	client := startStdio(t, newTestService(make(chan context.Context, 1)))
	client.sendLine(encodeRequest(1, "tools/call", `{"name":"wait"}`))
	client.sendLine(encodeRequest(1, "tools/call", `{"name":"echo"}`))
	client.expectLine(`"id":null`, "already in use")
	client.sendLine(encodeCancellation("1"))
}

func TestStdioAnswersMalformedAndOversizedMessages(t *testing.T) {
	client := startStdio(t, newTestService(nil))
	manyValues := strings.Repeat("0,", maxMessageValues)
	for _, test := range []struct{ line, expected string }{
		{line: "\n{not json", expected: "-32700"},
		{line: `{"jsonrpc":"2.0","id":null,"method":"ping"}`, expected: "-32600"},
		{line: "[" + encodeRequest(1, "ping", `{}`) + "]", expected: "batches are not supported"},
		{line: strings.Repeat("x", maxMessageBytes+1), expected: "limit of 16 MiB"},
		{line: encodeRequest(7, "ping", `{"a":[`+manyValues+`0]}`), expected: `"id":7,"error":{"code":-32600,"message":"the message has more`},
		{line: encodeRequest(8, "ping", `{"a":"`+manyValues+`"}`), expected: `"id":8,"result"`},
		{line: "\ufeff" + encodeRequest(9, "ping", `{}`), expected: `"id":9,"result"`},
	} {
		client.sendLine(test.line)
		client.expectLine(test.expected)
	}
}

func TestRevisionWithBatchesIsNeverNegotiated(t *testing.T) {
	client := startStdio(t, newTestService(nil))
	for requested, expected := range map[string]string{"2025-03-26": "2024-11-05", "": "2024-11-05", "2025-06-18": "2025-06-18"} {
		client.sendLine(encodeRequest(1, "initialize", `{"protocolVersion":"`+requested+`"}`))
		client.expectLine(`"protocolVersion":"` + expected)
	}
}

func TestStdioReturnsWriteError(t *testing.T) {
	inputReader, inputWriter := io.Pipe()
	defer inputWriter.Close()
	outputReader, outputWriter := io.Pipe()
	outputReader.CloseWithError(syscall.ENOSPC)
	input := io.MultiReader(strings.NewReader(encodeRequest(1, "ping", `{}`)+"\n"), inputReader)
	err := Stdio{Input: input, Output: outputWriter, AfterFirstResponse: func() {}}.Serve(t.Context(), newTestService(nil))
	if !errors.Is(err, syscall.ENOSPC) {
		t.Fatalf("Serve returned %v, expected ENOSPC", err)
	}
}
