package jsonselect_test

import (
	"context"
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/theory/jsonpath"
	"pgregory.net/rapid"

	"github.com/nodmcp/nod-mcp/nod/internal/expect"
	"github.com/nodmcp/nod-mcp/nod/internal/jsondoc"
	"github.com/nodmcp/nod-mcp/nod/internal/jsonselect"
)

const document = `{"b":{"id":9007199254740993},"a":{"id":1.50,"a":[0,1,[2,3],{"id":4}]},"list":["x\ny","<z>"]}`

func selectMatches(ctx context.Context, expression, text string) ([]jsondoc.Value, error) {
	path, err := jsonselect.Parse(expression)
	if err != nil {
		return nil, err
	}
	var matches []jsondoc.Value
	err = path.Select(ctx, expect.Must(jsondoc.Parse([]byte(text))), func(match jsondoc.Value) { matches = append(matches, match) })
	return matches, err
}

func TestMatchesComeInDocumentOrderAsWritten(t *testing.T) {
	for expression, expected := range map[string]string{
		"$..id": "9007199254740993 1.50 4", "$.list[1,0]": `"<z>" "x\ny"`, "$.none": "", "$.a.a[-3::-1]": "1 0", "$..a..id": "1.50 4 4",
		"$.list[?match(@, 'x.y|<.')]": "", "$.list[?search(@, '[.z]>')]": `"<z>"`, "$.*[?@ == $.a.id]": "1.50",
		"$.list[?count($.list[*]) > 2, 0]": `"x\ny"`,
	} {
		var actual []string
		for _, match := range expect.Must(selectMatches(t.Context(), expression, document)) {
			actual = append(actual, match.Raw())
		}
		expect.Equal(t, strings.Join(actual, " "), expected)
	}
}

func TestRefusedPaths(t *testing.T) {
	for expression, expected := range map[string]string{
		"items[": "not a valid JSONPath", "$[?@.id == 9007199254740993]": "2^53", "$" + strings.Repeat(".a", 500): "1000 bytes",
		"$[?@..*..*]": "too costly", "$[?count(@[*,*]) > 1]": "too costly", "$[?@[?@ == $.a]]": "too costly", "$[?@[?@, ?@]]": "too costly",
	} {
		_, err := jsonselect.Parse(expression)
		expect.Error(t, err, expected)
	}
}

func TestSelectionStopsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	// The path has 2^60 matches.
	_, err := selectMatches(ctx, "$"+strings.Repeat("[0,0]", 60), strings.Repeat("[", 60)+"1"+strings.Repeat("]", 60))
	expect.Equal(t, err, context.Canceled)
}

func TestMatchesAgreeWithLibrary(t *testing.T) {
	expect.Equal(t, flag.Set("rapid.seed", "20270108"), nil)
	selector := rapid.OneOf(
		rapid.SampledFrom([]string{"*", "'a'", "'id'", "?@.id", "?@ > 0"}), rapid.StringMatching(`-?[1-4]|0|(-?[1-5])?:(-?[1-5])?(:(0|-?[12]))?`))
	root := expect.Must(jsondoc.Parse([]byte(document))).Any()
	rapid.Check(t, func(t *rapid.T) {
		expression := "$"
		for range rapid.IntRange(1, 3).Draw(t, "segment count") {
			expression += rapid.SampledFrom([]string{"", ".."}).Draw(t, "axis")
			expression += "[" + strings.Join(rapid.SliceOfN(selector, 1, 2).Draw(t, "selectors"), ",") + "]"
		}
		var actual, expected []string
		for _, match := range expect.Must(selectMatches(t.Context(), expression, document)) {
			actual = append(actual, fmt.Sprint(match.Any()))
		}
		for _, match := range jsonpath.MustParse(expression).Select(root) {
			expected = append(expected, fmt.Sprint(match))
		}
		slices.Sort(actual)
		slices.Sort(expected)
		if !slices.Equal(actual, expected) {
			t.Fatalf("%s matches %q, expected %q", expression, actual, expected)
		}
	})
}

func FuzzSelect(f *testing.F) {
	f.Add("$..[?match(@.id, '1.') || length(@) > 1][0, -1:, *]")
	f.Fuzz(func(t *testing.T, expression string) {
		path, err := jsonselect.Parse(expression)
		if err != nil {
			return
		}
		_ = path.Select(t.Context(), expect.Must(jsondoc.Parse([]byte(document))), func(match jsondoc.Value) {
			expect.Equal(t, match.Exists(), true)
		})
	})
}
