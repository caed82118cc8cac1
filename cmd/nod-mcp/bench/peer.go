package main

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"encoding/pem"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
)

const (
	// peerShop is a name that httptest's certificate covers.
	peerShop    = "shop.example.com"
	lastProduct = "Trail shirt 9"
)

// A shopper is one program's way to search peerShop.
type shopper struct {
	server          stdioServer
	tool, arguments string
	newCommand      func() *exec.Cmd
}

// compareWithPeer measures nod-mcp and Shopify's ucp-cli. Both reach the shop over TLS, through a proxy on loopback.
func (b *bench) compareWithPeer() {
	b.installPackages("@shopify/ucp-cli@0.9.0")
	tlsServer := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		b.origin.small.shop.serveRequest(w, r, peerShop, r.URL.Path[1:])
	}))
	tlsServer.Config.ErrorLog = log.New(io.Discard, "", 0) // a command may exit during the handshake of a spare connection
	tlsServer.StartTLS()
	defer tlsServer.Close()
	proxy := newProxy(tlsServer.Listener.Addr().String())
	defer proxy.Close()
	certificatePath := filepath.Join(b.directory, "shop.pem")
	certificate := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: tlsServer.Certificate().Raw})
	mustSucceed(os.WriteFile(certificatePath, certificate, 0o600))
	settings := []string{"HTTPS_PROXY=" + proxy.URL, "SSL_CERT_FILE=" + certificatePath, "NODE_EXTRA_CA_CERTS=" + certificatePath}

	ours := shopper{
		server:     startStdioServer(b.newCommand(settings, b.program)),
		tool:       "query_business",
		arguments:  `{"domain":"` + peerShop + `","action":"search","params":{"query":"shirt"}}`,
		newCommand: func() *exec.Cmd { return b.newCommand(settings, b.program, "query", peerShop, "search", "query=shirt") },
	}
	defer ours.server.stopProcess()
	peerProgram := filepath.Join(b.directory, "node_modules", ".bin", "ucp")
	peer := shopper{
		server:    startStdioServer(b.newCommand(settings, peerProgram, "--mcp")),
		tool:      "catalog_search",
		arguments: `{"business":"https://` + peerShop + `","set":["/query=shirt"]}`,
		newCommand: func() *exec.Cmd {
			return b.newCommand(settings, peerProgram, "catalog", "search", "--business", "https://"+peerShop, "--set", "/query=shirt")
		},
	}
	defer peer.server.stopProcess()

	// A first round fills the caches of both programs.
	ours.measureSearch()
	peer.measureSearch()
	labels := []string{
		"Command-line search, CPU ms",
		"Command-line search, peak MiB",
		"Warm MCP search, CPU ms",
		"Search result, bytes",
		"tools/list, bytes",
	}
	printComparison("ucp-cli", labels, ours.measureSearch, peer.measureSearch)
}

func (s shopper) measureSearch() []float64 {
	const searchCount = 20
	commandTime, commandPeakMiB := measureCommand(s.newCommand(), lastProduct)
	var reply []byte
	startCPUTime := s.server.readCPUTime()
	for range searchCount {
		reply = s.server.callTool(s.tool, s.arguments, lastProduct)
	}
	searchTime := (s.server.readCPUTime() - startCPUTime) / searchCount
	toolList := s.server.sendRequest("tools/list", "{}")
	return []float64{
		toMilliseconds(commandTime), commandPeakMiB, toMilliseconds(searchTime), float64(countResultBytes(reply)), float64(len(toolList)),
	}
}

// countResultBytes returns the size of a result's larger form, since a client gives the model either the text or the structured content.
func countResultBytes(reply []byte) int {
	var response struct {
		Result struct {
			Content []struct {
				Text string `json:"text"`
			} `json:"content"`
			StructuredContent jsontext.Value `json:"structuredContent"`
		} `json:"result"`
	}
	mustSucceed(json.Unmarshal(reply, &response))
	textBytes := 0
	for _, block := range response.Result.Content {
		textBytes += len(block.Text)
	}
	return max(textBytes, len(response.Result.StructuredContent))
}

// newProxy returns an HTTP proxy that connects every CONNECT request to address, whichever host it names.
func newProxy(address string) *httptest.Server {
	return httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		upstream := must(net.Dial("tcp", address))
		defer upstream.Close()
		downstream, _, err := http.NewResponseController(w).Hijack()
		mustSucceed(err)
		defer downstream.Close()
		must(io.WriteString(downstream, "HTTP/1.1 200 OK\r\n\r\n"))
		// Either copy ends when its source closes.
		go func() { _, _ = io.Copy(downstream, upstream) }()
		_, _ = io.Copy(upstream, downstream)
	}))
}
