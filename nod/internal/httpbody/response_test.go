package httpbody_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/nodmcp/nod-mcp/nod/internal/expect"
	"github.com/nodmcp/nod-mcp/nod/internal/httpbody"
	"github.com/nodmcp/nod-mcp/nod/internal/safehttp"
	"github.com/nodmcp/nod-mcp/nod/pipeline"
)

func readBody(contentType, body string) *pipeline.Response {
	return httpbody.ReadResponse(&http.Response{
		StatusCode: http.StatusOK, Header: http.Header{"Content-Type": {contentType}}, ContentLength: int64(len(body)),
		Body: io.NopCloser(strings.NewReader(body)), Request: httptest.NewRequest(http.MethodGet, "https://shop.example/menu", nil),
	})
}

func TestDecodesDeclaredEncoding(t *testing.T) {
	for name, test := range map[string]struct{ contentType, body, expected string }{
		"header":               {"text/csv; charset=ISO-8859-1", "caf\xe9", "café"},
		"header over XML":      {"text/xml; charset=utf-8", `<?xml version="1.0" encoding="latin1"?><a>é</a>`, "<a>é</a>"},
		"XML declaration":      {"application/xml", "<?xml version='1.0' encoding='ISO-8859-2'?><a>\xaf</a>", "<a>Ż</a>"},
		"false UTF-16 in XML":  {"application/xml", `<?xml version="1.0" encoding="UTF-16"?><a>é</a>`, "<a>é</a>"},
		"HTML meta":            {"text/html", "<meta charset=windows-1251><p>\xd7\xe0\xe9</p>", "Чай"},
		"header over meta":     {"text/html; charset=latin1", "<meta charset=windows-1251><p>caf\xe9</p>", "café"},
		"BOM over header":      {"application/json; charset=latin1", "\xef\xbb\xbf[\"é\"]", `["é"]`},
		"UTF-16 with BOM":      {"application/json", "\xff\xfe[\x001\x00]\x00", "[1]"},
		"UTF-16 without BOM":   {"application/json; charset=utf-16be", "\x00[\x001\x00]", "[1]"},
		"UTF-16, big-endian":   {"text/plain; charset=UTF-16", "\x00a\x01{", "aŻ"},
		"UTF-16 in XML":        {"application/xml", "\x00<\x00?\x00x", "<?x"},
		"UTF-16 in JSON":       {"application/json", "{\x00\"\x00a\x00", `{"a`},
		"UTF-32":               {"text/plain", "\xff\xfe\x00\x00a\x00\x00\x00b\x00\x00\x00", "ab"},
		"malformed parameter":  {`text/plain; q; charset="latin-1"`, "caf\xe9", "café"},
		"repeated header":      {"text/plain; charset=latin1, text/plain", "caf\xe9", "café"},
		"unknown charset":      {"text/plain; charset=none", "é", "é"},
		"invalid UTF-8":        {"text/plain", "a\xffb", "a\ufffdb"},
		"JSON as octet-stream": {"application/octet-stream", `{"a":"é"}`, `{"a":"é"}`},
		"text like a bitmap":   {"", "BMX bikes", "BMX bikes"},
	} {
		t.Run(name, func(t *testing.T) {
			expect.Contains(t, string(readBody(test.contentType, test.body).Body), test.expected)
		})
	}
}

func TestWarnsOfReplacedBytes(t *testing.T) {
	expect.Contains(t, readBody("text/csv", "caf\xe9").Warnings[0], "replaced")
	expect.Equal(t, readBody("text/csv", "café").Warnings, nil)
}

func TestDetectsWebPage(t *testing.T) {
	for _, test := range []struct {
		contentType, body string
		isWebPage         bool
	}{
		{"text/html", "<p>Sign in</p><script>secret()</script>", true},
		{"text/html", "OK", true},
		{"application/json", "\n<!DOCTYPE html><html><body>Sign in</body></html>", true},
		{"application/json", "<br />\n<b>Warning</b>: undefined index", true},
		{"application/pdf", "<html><body>Not found</body></html>", true},
		{"application/xml", `<?xml version="1.0"?><!-- page --><html xmlns="http://www.w3.org/1999/xhtml">Sign in</html>`, true},
		{"application/xml", "<table><seats>4</seats></table>", false},
		{"text/html", `{"order_id":7}`, false},
		{"text/html", " \n", false},
	} {
		response := readBody(test.contentType, test.body)
		expect.Equal(t, response.IsWebPage, test.isWebPage)
		if test.isWebPage {
			expect.Lacks(t, string(response.Body), "<", "secret")
		}
	}
}

func TestReportsBinaryBodyByTypeAndSize(t *testing.T) {
	for _, test := range []struct{ contentType, body, mediaType string }{
		{"application/pdf", "%PDF-1.7\nonly text", "application/pdf"},
		{"text/html", "%PDF-1.7\n", "application/pdf"},
		{"application/octet-stream", "\x89PNG\r\n\x1a\n\x00", "image/png"},
		{"application/x-protobuf", "\x08\x96\x01", "application/x-protobuf"},
		{"application/octet-stream", "\xff\xfe\x00\x01", "application/octet-stream"},
		{"audio/mpeg", "\xff\xfe\x01\x02", "audio/mpeg"},
		{"text/plain", "\xff\xd8\xff\xe0JFIF", "image/jpeg"},
		{"", "\xde\xad\xbe\xef", "application/octet-stream"},
	} {
		response := readBody(test.contentType, test.body)
		expect.Equal(t, response.MediaType, test.mediaType)
		expect.Equal(t, response.BinarySize, len(test.body))
		expect.Equal(t, response.Body, nil)
	}
}

func TestOversizedAndTruncatedBodies(t *testing.T) {
	server := httptest.NewTestServer(t, http.HandlerFunc(func(writer http.ResponseWriter, request *http.Request) {
		query := request.URL.Query()
		if query.Has("length") {
			writer.Header().Set("Content-Length", query.Get("length"))
		}
		size, _ := strconv.Atoi(query.Get("size"))
		_, _ = io.WriteString(writer, query.Get("start")+strings.Repeat("a", size))
	}))
	send := func(method, query string) *pipeline.Response {
		request := expect.Must(http.NewRequestWithContext(t.Context(), method, "http://shop.example/?"+query, nil))
		return httpbody.ReadResponse(expect.Must(server.Client().Do(request))) //nolint:bodyclose // ReadResponse closes it
	}
	oversized := "&size=" + strconv.Itoa(safehttp.MaxBody)
	declaredFile := send(http.MethodGet, "start=%25PDF-&size=2000&length=50000000")
	expect.Equal(t, declaredFile.BodyError, nil)
	expect.Equal(t, declaredFile.BinarySize, 50_000_000)
	expect.Equal(t, send(http.MethodGet, "start=%25PDF-"+oversized).BinarySize, -1)
	expect.Error(t, send(http.MethodPost, "start=%25PDF-"+oversized).BodyError, "8 MiB")
	expect.Error(t, send(http.MethodGet, "start=a"+oversized).BodyError, "8 MiB")
	expect.Error(t, send(http.MethodPost, "start=%25PDF-&size=2000&length=3000").BodyError, "EOF")
	expect.Error(t, send(http.MethodPost, "size=10&length=20").BodyError, "EOF")
}

func TestFindLink(t *testing.T) {
	for header, expected := range map[string]string{
		`</a?ids=1,2>; rel="next"`:                                      "/a?ids=1,2",
		`</1>; rel=prev, </3>;REL=Next`:                                 "/3",
		`</1>; title="a, </2>; rel=next"; rel=prev, </3>; rel="x next"`: "/3",
		`</1>; rel=prev; rel=next`:                                      "",
		`</1>; rel="next-archive"`:                                      "",
	} {
		expect.Equal(t, httpbody.FindLink(http.Header{"Link": {header}}, "next"), expected)
	}
}

func FuzzReadResponse(f *testing.F) {
	f.Add("text/html; charset=shift_jis", "<p>\x82\xa0</p>")
	f.Add("application/xml", `<?xml version="1.0" encoding="koi8-r"?><a/>`)
	f.Add("", "\xfe\xff\x00a")
	f.Fuzz(func(t *testing.T, contentType, body string) {
		response := readBody(contentType, body)
		expect.Equal(t, utf8.Valid(response.Body), true)
		expect.Equal(t, response.BinarySize != 0 && response.Body != nil, false)
	})
}
