package jsondoc_test

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/nodmcp/nod-mcp/nod/internal/expect"
	"github.com/nodmcp/nod-mcp/nod/internal/jsondoc"
	"github.com/nodmcp/nod-mcp/nod/internal/sample"
)

func TestParseKeepsOrderAndRepeatedKeys(t *testing.T) {
	root := expect.Must(jsondoc.Parse([]byte(` {"b": [1e400, "x\\"], "a": null, "\u0062": {"c/d": true}} `)))
	var pointers []string
	for value := range root.Walk() {
		pointers = append(pointers, value.Pointer())
	}
	expect.Equal(t, pointers, []string{"", "/b", "/b/0", "/b/1", "/a", "/b", "/b/c~1d"})
	expect.Equal(t, root.Get("b").Raw(), `{"c/d": true}`)
}

func TestParseNamesTheSyntaxError(t *testing.T) {
	for text, message := range map[string]string{
		" ":                          "empty",
		"{\n\"a\": 1,\n}":            "line 2, column 7: a trailing comma",
		`{"a": [1`:                   "ends early",
		`{"a": 1} x`:                 "column 10: more text follows",
		`{"a": 1 "b": 2}`:            "a comma or colon is missing",
		"\"\xe9\"":                   "not UTF-8",
		strings.Repeat("[", 100_000): "limit of 200 levels",
		strings.Repeat("[", 201) + strings.Repeat("]", 201): "limit of 200 levels",
	} {
		_, err := jsondoc.Parse([]byte(text))
		expect.Error(t, err, message)
	}
}

func FuzzParseAgreesWithStandardLibrary(f *testing.F) {
	for _, text := range []string{`{"a":[1,-2.5e3,{"":"\"\\"}],"\\n":null}`, ` 7`, `"\ud83d"`, `[[],{}]`, `{"a":}`} {
		f.Add([]byte(text))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		root, err := jsondoc.Parse(text)
		if err != nil {
			isTooDeep := strings.Contains(err.Error(), "levels")
			expect.Equal(t, json.Valid(text) && utf8.Valid(text) && !isTooDeep, false)
			return
		}
		decoder := json.NewDecoder(bytes.NewReader(text))
		decoder.UseNumber()
		var expected any
		expect.Equal(t, decoder.Decode(&expected), nil)
		expect.Equal(t, root.Any(), expected)
	})
}

func BenchmarkParse(b *testing.B) {
	text := []byte(sample.Chain(60))
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		expect.Must(jsondoc.Parse(text))
	}
}
