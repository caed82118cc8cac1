package rest_test

import (
	"encoding/json/jsontext"
	"net/url"
	"path"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/nodmcp/nod-mcp/nod/internal/expect"
	"github.com/nodmcp/nod-mcp/nod/internal/sample"
	"github.com/nodmcp/nod-mcp/nod/pipeline"
)

func TestExpandsURITemplate(t *testing.T) {
	for _, test := range []struct{ endpoint, params, expected string }{
		{"GET /stock/{sku}?shop={shop-id}&v=2", `{"sku":"a/b?é","shop-id":"x&y","tag":["p",9007199254740993],"no":null}`,
			"/stock/a%2Fb%3F%C3%A9?shop=x%26y&v=2&tag=p&tag=9007199254740993"},
		{"GET /stock?shop={shop-id}", `{"shop":2}`, "/stock?shop=2"},
		{"GET /stock?v=2", `{"v":2,"filter":{"b": 1}}`, "/stock?v=2&filter=%7B%22b%22%3A1%7D"},
		{"POST /orders{?branch,note}", `{"branch":"north","q":{"b":1e400,"a":2}}`, `/orders?branch=north | {"q":{"a":2,"b":1e400}}`},
		{"POST /orders", `{}`, `/orders | {}`},
		{"DELETE /orders/{id}", `{"id":7,"why":"too late"}`, "/orders/7?why=too%20late"},
		{"GET /a{?x}{&y}", `{"y":1}`, "/a?y=1"},
		{"GET /a{?x}&v=2", `{}`, "/a?v=2"},
		{"GET /a{?list,tags*,range*}", `{"list":[1,"a,b"],"tags":[1,2],"range":{"min":1}}`, "/a?list=1,a%2Cb&tags=1&tags=2&min=1"},
		{"GET /a{/parts*,absent}{.format}{;size,flag}", `{"parts":["x","y/z"],"format":"json","size":[1,2]}`, "/a/x/y%2Fz.json;size=1,2"},
		{"GET /a/{x,y}/{name:2}", `{"x":1,"y":2,"name":"éàü"}`, "/a/1,2/%C3%A9%C3%A0"},
		{"GET /files/{+path}#top", `{"path":"a/b c%20?x#%"}`, "/files/a/b%20c%20%3Fx%23%25"},
	} {
		expect.Equal(t, requestCase{endpoint: test.endpoint}.formatRequest(test.params), test.expected)
	}
}

func TestRefusesUnsafeOrIncompleteURL(t *testing.T) {
	for _, test := range []struct{ endpoint, params, expected string }{
		{"GET /stock/{sku}?shop={shop-id}", `{"sku":" "}`, "lacks the required sku, shop-id"},
		{"GET /stock/{sku}", `{"sku":[""]}`, "lacks the required sku"},
		{"GET /stock/{sku}", `{"sku":"../admin"}`, "another path"},
		{"GET /stock/{+sku}", `{"sku":"a/%2e%2E/admin"}`, "another path"},
		{"GET /stock{/sku*}", `{"sku":["..","admin"]}`, "another path"},
		{"GET /stock/{.sku}", `{"sku":"."}`, "another path"},
		{"GET /stock?v=2", `{"v":3}`, "sets v itself"},
		{"GET /stock?q={query}", `{"query":"a","q":"b"}`, "sets q itself"},
		{"POST /orders", `{"note":"` + strings.Repeat("a", 16<<10) + `"}`, "16 KiB"},
	} {
		expect.Contains(t, requestCase{endpoint: test.endpoint}.formatRequest(test.params), "error: ", test.expected)
	}
}

func TestSerializesParameterByStyle(t *testing.T) {
	const list, object = `["S","X L"]`, `{"min":5,"max":20}`
	for _, test := range []struct{ parameter, value, expected string }{
		{`"in":"query"`, list, "/a?p=S&p=X%20L"},
		{`"in":"query"`, object, "/a?min=5&max=20"},
		{`"in":"query","explode":false`, list, "/a?p=S,X%20L"},
		{`"in":"query","explode":false`, object, "/a?p=min,5,max,20"},
		{`"in":"query","explode":false`, `[]`, "/a"},
		{`"in":"query","style":"spaceDelimited"`, `[1,2]`, "/a?p=1%202"},
		{`"in":"query","style":"pipeDelimited"`, list, "/a?p=S%7CX%20L"},
		{`"in":"query","style":"deepObject"`, `{"min":5,"in":[{"a":1}]}`, "/a?p%5Bmin%5D=5&p%5Bin%5D%5B0%5D%5Ba%5D=1"},
		{`"in":"query","allowReserved":true`, `"a/b:c&d=e+f"`, "/a?p=a/b:c%26d%3De%2Bf"},
		{`"in":"query","content":{"application/json":{}}`, `["a"]`, "/a?p=%5B%22a%22%5D"},
		{`"in":"query","schema":{"type":"array"}`, `"S,M"`, "/a?p=S&p=M"},
		{`"in":"querystring","content":{"application/x-www-form-urlencoded":{}}`, object, "/a?min=5&max=20"},
		{`"in":"querystring","content":{"application/json":{}}`, `[1]`, "/a?%5B1%5D"},
		{`"in":"path"`, list, "/a/S,X%20L"},
		{`"in":"path","explode":true`, object, "/a/min=5,max=20"},
		{`"in":"path","allowReserved":true`, `"x/y"`, "/a/x%2Fy"},
		{`"in":"path","style":"label"`, list, "/a/.S,X%20L"},
		{`"in":"path","style":"label","explode":true`, object, "/a/.min=5.max=20"},
		{`"in":"path","style":"matrix"`, list, "/a/;p=S,X%20L"},
		{`"in":"path","style":"matrix","explode":true`, list, "/a/;p=S;p=X%20L"},
		{`"in":"header"`, list, "/a | P: S,X L"},
		{`"in":"header","explode":true`, object, "/a | P: min=5,max=20"},
		{`"in":"cookie"`, list, "/a | Cookie: p=S; p=X%20L"},
	} {
		endpoint := "GET /a"
		if strings.Contains(test.parameter, `"path"`) {
			endpoint += "/{p}"
		}
		documented := newDocumentedCase(endpoint, `"parameters":[{"name":"p",`+test.parameter+`}]`)
		expect.Equal(t, documented.formatRequest(`{"p":`+test.value+`}`), test.expected)
	}
}

func TestPathVariableTakesEitherName(t *testing.T) {
	documented := newDocumentedCase("DELETE /orders/{orderId}", `"parameters":[{"name":"orderId","in":"path","schema":{"type":"integer"}}]`)
	documented.endpoint = "DELETE /orders/{id}"
	expect.Equal(t, documented.formatRequest(`{"id":7}`), "/orders/7")
	expect.Equal(t, documented.formatRequest(`{"orderId":"7"}`), "/orders/7")
	expect.Contains(t, documented.formatRequest(`{"id":"x"}`), `params.id is "x", but must be a whole number`)
}

func quoteText(text string) jsontext.Value {
	quoted, _ := jsontext.AppendQuote(nil, text) // invalid UTF-8 becomes U+FFFD
	return quoted
}

func TestValuesRoundTripThroughURL(t *testing.T) {
	prepareRequest := requestCase{endpoint: "GET /a/{id}/b?fixed={key}"}.newPreparer()
	generator := rapid.StringOfN(rapid.RuneFrom([]rune("a .%2F/\\?#&=+;é\n{}")), 1, 8, -1)
	rapid.Check(t, func(check *rapid.T) {
		text := generator.Draw(check, "text")
		preview, err := prepareRequest(pipeline.Params{"id": quoteText(text), "key": quoteText(text), "q": quoteText(text)})
		if err != nil {
			expect.Equal(t, strings.Contains(text, ".") || strings.TrimSpace(text) == "", true)
			return
		}
		address := expect.Must(url.Parse(preview.URL))
		expect.Equal(t, address.Path, "/a/"+text+"/b")
		expect.Equal(t, strings.Count(address.EscapedPath(), "/"), 3)
		expect.Equal(t, address.Query(), url.Values{"fixed": {text}, "q": {text}})
	})
}

func FuzzPrepareRequest(f *testing.F) {
	f.Add(`"in":"query","style":"deepObject"`, `{"a":[1,{"b":null}]}`)
	f.Add(`"in":"header","schema":{"type":"array"}`, `"a,b"`)
	f.Add(`"in":"path","style":"label","explode":true`, `["","."]`)
	f.Fuzz(func(t *testing.T, parameter, value string) {
		if !jsontext.Value(`{"name":"p",`+parameter+`}`).IsValid() || strings.Count(parameter, "[")+strings.Count(parameter, "{") > 100 {
			return
		}
		documented := newDocumentedCase("POST /a/{p}/{+rest}",
			`"parameters":[{"name":"p",`+parameter+`}],`+buildBody("multipart/form-data", "{}"))
		preview, err := documented.newPreparer()(pipeline.Params{"p": []byte(value), "rest": []byte(value), "field": []byte(value)})
		if err != nil {
			return
		}
		address := expect.Must(url.Parse(preview.URL))
		expect.Equal(t, address.Host, sample.Host)
		expect.Equal(t, strings.HasPrefix(path.Clean(address.Path)+"/", "/a/"), true)
		expect.Lacks(t, preview.Header.Get("P"), "\r", "\n")
	})
}
