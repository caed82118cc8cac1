package safehttp_test

import (
	"compress/flate"
	"compress/gzip"
	"compress/zlib"
	"context"
	"crypto/x509"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httptrace"
	"net/url"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/nodmcp/nod-mcp/nod"
	"github.com/nodmcp/nod-mcp/nod/internal/expect"
	"github.com/nodmcp/nod-mcp/nod/internal/fakeweb"
	"github.com/nodmcp/nod-mcp/nod/internal/safehttp"
	"github.com/nodmcp/nod-mcp/nod/internal/sample"
	"github.com/nodmcp/nod-mcp/nod/model"
)

const (
	fileRoute = sample.Host + "/file"
	fileURL   = "https://" + fileRoute
)

func newShopClient(options nod.Options) *http.Client {
	return nod.NewClient(options).NewHTTPClient(expect.Must(model.ParseDomain(sample.Host)))
}

func fetchBody(ctx context.Context, client *http.Client, rawURL string) (string, error) {
	response, err := client.Do(expect.Must(http.NewRequestWithContext(ctx, http.MethodGet, rawURL, nil)))
	if err != nil {
		return "", safehttp.StripURL(err)
	}
	defer response.Body.Close()
	body, err := safehttp.ReadBody(response, safehttp.MaxBody)
	return string(body), err
}

func compressText[W io.WriteCloser](newWriter func(io.Writer) W, text string) string {
	var compressed strings.Builder
	writer := newWriter(&compressed)
	expect.Must(io.WriteString(writer, text))
	_ = writer.Close() // a strings.Builder does not fail
	return compressed.String()
}

func TestRedirects(t *testing.T) {
	for target, cause := range map[string]string{
		"https://www.shop.example/moved":       "",
		fileURL:                                "more than 5 redirects",
		"http://www.shop.example/moved":        "not to HTTPS",
		"https://user@www.shop.example/moved":  "user name",
		"https://printer.local/":               "NOD_ALLOW_PRIVATE",
		"https://LOCALHOST./":                  "local name",
		"https://demo-shop.localhost/nod.json": "local name",
	} {
		fakeweb.RunInBubble(t, func(t *testing.T, web *fakeweb.Web) {
			web.Serve(fileRoute, http.StatusFound, "", "Location: "+target)
			web.Serve("www.shop.example/moved", http.StatusOK, "content")
			if body, err := fetchBody(t.Context(), newShopClient(web.Options), fileURL); cause == "" {
				expect.Equal(t, body, "content")
			} else {
				expect.Error(t, err, cause)
			}
		})
	}
}

func TestDialChecksTheAddress(t *testing.T) {
	server := httptest.NewTLSServer(http.NotFoundHandler())
	defer server.Close()
	options := nod.Options{Proxy: http.ProxyURL(nil), RootCAs: x509.NewCertPool()}
	_, err := fetchBody(t.Context(), newShopClient(options), server.URL)
	expect.Error(t, err, "NOD_ALLOW_PRIVATE")

	expect.Equal(t, options.AllowPrivate.UnmarshalText([]byte("other.example, 127.0.0.0/8")), nil)
	_, err = fetchBody(t.Context(), newShopClient(options), server.URL)
	expect.Error(t, err, "SSL_CERT_FILE")

	options.RootCAs.AddCert(server.Certificate())
	expect.Contains(t, expect.Must(fetchBody(t.Context(), newShopClient(options), server.URL)), "404")
}

func TestProxyErrorsNameTheProxy(t *testing.T) {
	proxy := httptest.NewServer(http.HandlerFunc(func(writer http.ResponseWriter, _ *http.Request) {
		writer.WriteHeader(http.StatusProxyAuthRequired)
	}))
	client := newShopClient(nod.Options{Proxy: http.ProxyURL(expect.Must(url.Parse(proxy.URL)))})
	_, err := fetchBody(t.Context(), client, fileURL+"?cart=secret")
	expect.Error(t, err, "HTTPS_PROXY", "HTTP 407")
	expect.Lacks(t, err.Error(), "secret")
	proxy.Close()
	_, err = fetchBody(t.Context(), client, fileURL)
	expect.Error(t, err, "HTTPS_PROXY cannot be reached")
}

func TestContentDecoding(t *testing.T) {
	const text = `{"a":1}`
	gzipped := compressText(gzip.NewWriter, text)
	rawDeflated := compressText(func(output io.Writer) *flate.Writer { return expect.Must(flate.NewWriter(output, 1)) }, text)
	for _, c := range []struct{ coding, body, expected, cause string }{
		{coding: "gzip", body: gzipped, expected: text},
		{coding: "X-Gzip", body: gzipped, expected: text},
		{coding: "", body: gzipped, expected: text},
		{coding: "gzip", body: compressText(gzip.NewWriter, gzipped), expected: text},
		{coding: "deflate", body: compressText(zlib.NewWriter, text), expected: text},
		{coding: "deflate", body: rawDeflated, expected: text},
		{coding: "identity", body: "1", expected: "1"},
		{coding: "gzip", body: ""},
		{coding: "br", body: text, cause: `Content-Encoding "br"`},
		{coding: "gzip", body: gzipped[:15], cause: "before the response was complete"},
		{coding: "gzip", body: compressText(gzip.NewWriter, strings.Repeat("x", safehttp.MaxBody+1)), cause: "8 MiB"},
	} {
		web := fakeweb.New(t)
		web.Serve(fileRoute, http.StatusOK, c.body, "Content-Encoding: "+c.coding)
		body, err := fetchBody(t.Context(), newShopClient(web.Options), fileURL)
		expect.Equal(t, body, c.expected)
		if c.cause == "" {
			expect.Equal(t, err, nil)
		} else {
			expect.Error(t, err, c.cause)
		}
	}
}

func TestAtMostOnceRequestIsNotResentOrRedirected(t *testing.T) {
	fakeweb.RunInBubble(t, func(t *testing.T, web *fakeweb.Web) {
		web.Serve(sample.Host+"/moved", http.StatusTemporaryRedirect, "redirect", "Location: /file")
		web.Handle(fileRoute, func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })
		client := newShopClient(web.Options)
		// This leaves an idle connection, on which http.Transport would retry.
		expect.Must(fetchBody(t.Context(), client, "https://shop.example/"))
		ctx := safehttp.WithAtMostOnce(t.Context())
		expect.Equal(t, expect.Must(fetchBody(ctx, client, "https://shop.example/moved")), "redirect")
		_, err := fetchBody(ctx, client, fileURL)
		expect.Error(t, err)
		expect.Equal(t, len(web.ListRequests("/file")), 1)
	})
}

func TestRetryAfter(t *testing.T) {
	for value, delay := range map[string]time.Duration{
		"120": 2 * time.Minute, "99999999999999999999": time.Hour, "Mon, 01 Mar 2027 12:05:00 GMT": 5 * time.Minute,
	} {
		fakeweb.RunInBubble(t, func(t *testing.T, web *fakeweb.Web) {
			web.Serve(fileRoute, http.StatusTooManyRequests, "", "Retry-After: "+value, "Date: Mon, 01 Mar 2027 12:00:00 GMT")
			client := newShopClient(web.Options)
			retryTime := time.Now().Add(delay).UTC().Format(time.RFC3339)
			expect.Must(fetchBody(t.Context(), client, fileURL+"?q=1"))
			time.Sleep(delay - time.Second)
			_, err := fetchBody(t.Context(), client, fileURL+"?q=2")
			expect.Error(t, err, "HTTP 429", "in 1s", retryTime)
			expect.Must(fetchBody(t.Context(), client, "https://shop.example/other"))
			time.Sleep(time.Second)
			expect.Must(fetchBody(t.Context(), client, fileURL))
			expect.Equal(t, len(web.ListRequests("/file")), 2)
		})
	}
}

func TestSlowHostDelaysNoOther(t *testing.T) {
	fakeweb.RunInBubble(t, func(t *testing.T, web *fakeweb.Web) {
		web.Options.MaxFetches = 16
		client := newShopClient(web.Options)
		for index := range 20 {
			host := fmt.Sprintf("h%d.slow.example", index%5)
			web.ServeAfter(time.Hour, host+"/", http.StatusOK, "")
			go func() { _, _ = fetchBody(t.Context(), client, "https://"+host+"/") }()
		}
		synctest.Wait()
		expect.Equal(t, len(web.ListRequests("slow.example")), 4)
		startTime := time.Now()
		expect.Must(fetchBody(t.Context(), client, fileURL))
		expect.Equal(t, time.Since(startTime), 0)
	})
}

func TestLocalRouting(t *testing.T) {
	echo := http.HandlerFunc(func(writer http.ResponseWriter, request *http.Request) {
		fmt.Fprintf(writer, "%s %s", request.URL.RequestURI(), expect.Must(io.ReadAll(request.Body)))
	})
	server := httptest.NewServer(echo)
	options := nod.Options{LocalServer: server.URL + "/", ForceLocal: true}
	expect.Equal(t, expect.Must(fetchBody(t.Context(), newShopClient(options), "https://shop.example/../a?b")), "/shop.example/a?b ")

	server.Close()
	_, err := fetchBody(t.Context(), newShopClient(options), fileURL)
	expect.Error(t, err, server.URL, "make demo")

	options.Embedded = func(string) http.Handler { return echo }
	var hasConnected bool
	ctx := httptrace.WithClientTrace(t.Context(), &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) { hasConnected = true }})
	request := expect.Must(http.NewRequestWithContext(ctx, http.MethodPost, fileURL, strings.NewReader("order")))
	response, err := newShopClient(options).Do(request)
	expect.Equal(t, err, nil)
	defer response.Body.Close()
	expect.Equal(t, string(expect.Must(io.ReadAll(response.Body))), "/shop.example/file order")
	expect.Equal(t, hasConnected, true)

	options.Embedded = func(string) http.Handler {
		return http.HandlerFunc(func(writer http.ResponseWriter, _ *http.Request) { fmt.Fprint(writer, sample.Manifest()) })
	}
	manifest := expect.Must(nod.NewClient(options).Lookup(t.Context(), "mine.localhost"))
	expect.Equal(t, manifest.URL, "embedded:mine.localhost/nod.json")
	expect.Equal(t, manifest.Embedded, true)
}
