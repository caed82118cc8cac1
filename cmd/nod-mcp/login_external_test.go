//go:build external && unix

// These tests need Node.js, and a node_modules directory in NOD_TEST_NODE_MODULES that holds
// oidc-provider and @modelcontextprotocol/server-everything.

package main

import (
	"bufio"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// startNodeServer runs a script of testdata/node, and returns a proxy to it.
func startNodeServer(t *testing.T, script string) *httputil.ReverseProxy {
	t.Helper()
	if os.Getenv("NOD_TEST_NODE_MODULES") == "" {
		t.Fatal("NOD_TEST_NODE_MODULES is not set; run `make test-external`")
	}
	port := findFreePort()
	command := exec.CommandContext(t.Context(), "node", filepath.Join("testdata", "node", script))
	command.Env = append(os.Environ(), "PORT="+port)
	waitForPort(t, port, startProcess(t, command))
	return httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: "127.0.0.1:" + port})
}

// serveLocalShop serves router as the local server, where https://HOST/PATH is /HOST/PATH. The manifest of shop.localhost has members.
func serveLocalShop(t *testing.T, router *http.ServeMux, members string) *httptest.Server {
	t.Helper()
	router.HandleFunc("/shop.localhost/.well-known/nod.json", func(writer http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(writer, `{"nod_version":"0.1","business":{"name":"Shop"},`+members+`}`)
	})
	server := httptest.NewServer(router)
	t.Cleanup(server.Close)
	return server
}

func runSuccessfully(t *testing.T, settings []string, arguments ...string) string {
	t.Helper()
	output, err := newCommand(t, settings, arguments...).CombinedOutput()
	if err != nil {
		t.Fatalf("nod-mcp %s: %v\n%s", arguments, err, output)
	}
	return string(output)
}

// A localTransport routes a browser's requests for *.localhost to the local server.
type localTransport struct{ serverURL string }

func (l localTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	routed := request.Clone(request.Context())
	if strings.HasSuffix(request.URL.Host, ".localhost") {
		routed.URL = must(url.Parse(l.serverURL + "/" + request.URL.Host + request.URL.RequestURI()))
	}
	return http.DefaultTransport.RoundTrip(routed)
}

func TestExternalSignInAndRefreshAtOIDCProvider(t *testing.T) {
	router := http.NewServeMux()
	provider := startNodeServer(t, "oidc-provider.mjs")
	router.Handle("/id.localhost/", http.StripPrefix("/id.localhost", provider))
	// The shop's endpoint is the provider's userinfo endpoint, which takes only a valid access token.
	router.Handle("/shop.localhost/me", http.StripPrefix("/shop.localhost", provider))
	server := serveLocalShop(t, router, `"information":{"pricing":{"endpoint":"/me","authentication":"oauth2","oauth2":`+
		`{"authorization_url":"https://id.localhost/auth","token_url":"https://id.localhost/token","scopes":["openid"]}}}`)
	path := filepath.Join(t.TempDir(), "credentials.json")
	settings := []string{"NOD_LOCAL_MANIFEST_SERVER=" + server.URL, "NOD_CREDENTIALS_FILE=" + path, "BROWSER=true"}

	login := newCommand(t, settings, "login", "shop.localhost", "--oauth")
	stderr := bufio.NewReader(must(login.StderrPipe()))
	must(0, login.Start())
	t.Cleanup(func() { _ = login.Process.Kill() })
	var output, line string
	for !strings.HasPrefix(line, "  https://") {
		var err error
		line, err = stderr.ReadString('\n')
		output += line
		if err != nil {
			t.Fatalf("login printed no authorization URL: %s", output)
		}
	}
	browser := &http.Client{Transport: localTransport{serverURL: server.URL}, Jar: must(cookiejar.New(nil))}
	page, err := browser.Do(must(http.NewRequestWithContext(t.Context(), http.MethodGet, strings.TrimSpace(line), nil)))
	must(0, err)
	defer page.Body.Close()
	assertContains(t, string(must(io.ReadAll(page.Body))), "nod-mcp is signed in")
	assertContains(t, string(must(io.ReadAll(stderr))), "Saved the credential")
	must(0, login.Wait())

	// The provider revokes the grant if a refresh token is reused, so the second refresh proves that the first was saved.
	for range 2 {
		saved := must(os.ReadFile(path))
		refreshToken := regexp.MustCompile(`"refresh_token": "[^"]+"`).Find(saved)
		expired := regexp.MustCompile(`(_at": ")\d{4}`).ReplaceAll(saved, []byte("${1}2020"))
		must(0, os.WriteFile(path, expired, 0o600))
		assertContains(t, runSuccessfully(t, settings, "query", "shop.localhost", "get_pricing"), `"ann"`)
		if strings.Contains(string(must(os.ReadFile(path))), string(refreshToken)) {
			t.Fatal("the refresh token is missing, or was not rotated")
		}
	}
}

func TestExternalToolCallAtServerEverything(t *testing.T) {
	router := http.NewServeMux()
	router.Handle("/shop.localhost/mcp", http.StripPrefix("/shop.localhost", startNodeServer(t, "server-everything.mjs")))
	server := serveLocalShop(t, router, `"discovery":{"mcp_server":{"url":"https://shop.localhost/mcp","authentication":"none"}}`)
	settings := []string{"NOD_LOCAL_MANIFEST_SERVER=" + server.URL}
	assertContains(t, runSuccessfully(t, settings, "query", "shop.localhost", "get-sum", "a=2", "b=3"), "The sum of 2 and 3 is 5.")
	assertContains(t, runSuccessfully(t, settings, "docs", "shop.localhost", "--operation", "echo"), "Message to echo")
}
