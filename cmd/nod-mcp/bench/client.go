package main

import (
	"bufio"
	"bytes"
	"encoding/json/v2"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"sync/atomic"
	"time"
)

const readBufferBytes = 64 << 10

var lastSerial atomic.Int64

// insertSerial replaces SERIAL with a number that no other call has.
func insertSerial(text string) string {
	return strings.ReplaceAll(text, "SERIAL", strconv.FormatInt(lastSerial.Add(1), 10))
}

// A client sends one message and returns the reply. It decodes nothing, so that its own time is negligible.
type client func(message string) (reply []byte)

func (c client) sendRequest(method, params string) []byte {
	return c(insertSerial(`{"jsonrpc":"2.0","id":SERIAL,"method":"` + method + `","params":` + params + `}`))
}

// callTool panics unless the tool succeeds and its reply contains expected.
func (c client) callTool(tool, arguments, expected string) []byte {
	reply := c.sendRequest("tools/call", `{"name":"`+tool+`","arguments":`+arguments+`}`)
	if !bytes.Contains(reply, []byte(expected)) || bytes.Contains(reply, []byte(`"isError":true`)) {
		panic(fmt.Sprintf("%s: expected %q, got %.500s", tool, expected, reply))
	}
	return reply
}

type stdioServer struct {
	process
	client
}

// startStdioServer returns once the server has answered initialize.
func startStdioServer(command *exec.Cmd) stdioServer {
	input := must(command.StdinPipe())
	output := bufio.NewReaderSize(must(command.StdoutPipe()), readBufferBytes)
	server := stdioServer{process: startProcess(command), client: func(message string) []byte {
		must(io.WriteString(input, message+"\n"))
		return must(output.ReadBytes('\n'))
	}}
	server.sendRequest("initialize", `{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"bench","version":"1"}}`)
	must(io.WriteString(input, `{"jsonrpc":"2.0","method":"notifications/initialized"}`+"\n"))
	return server
}

// An httpServer logs to a file, as a deployed one would.
type httpServer struct {
	process
	address string
	logPath string
}

// startHTTPServer returns once the server has logged its address.
func (b *bench) startHTTPServer() httpServer {
	logFile := must(os.CreateTemp(b.directory, "log"))
	defer logFile.Close()
	command := b.newCommand(b.origin.listSettings(), b.program, "serve", "--http", "127.0.0.1:0")
	command.Stderr = logFile
	child := startProcess(command)
	for range 500 {
		var firstLine struct {
			Address string `json:"address"`
		}
		if json.Unmarshal(must(os.ReadFile(logFile.Name())), &firstLine) == nil {
			return httpServer{process: child, address: firstLine.Address, logPath: logFile.Name()}
		}
		time.Sleep(10 * time.Millisecond)
	}
	child.stopProcess()
	panic("nod-mcp serve --http logged no address within 5 s")
}

func (s httpServer) openConnection() (client, io.Closer) {
	const requestFormat = "POST /mcp HTTP/1.1\r\nHost: %s\r\nContent-Type: application/json\r\nContent-Length: %d\r\n\r\n%s"
	connection := must(net.Dial("tcp", s.address))
	responses := bufio.NewReaderSize(connection, readBufferBytes)
	return func(message string) []byte {
		must(fmt.Fprintf(connection, requestFormat, s.address, len(message), message))
		response, err := http.ReadResponse(responses, nil)
		mustSucceed(err)
		defer response.Body.Close()
		return must(io.ReadAll(response.Body))
	}, connection
}
