package sanitize_test

import (
	"encoding/json/jsontext"
	"flag"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"pgregory.net/rapid"

	"github.com/nodmcp/nod-mcp/nod/internal/expect"
	"github.com/nodmcp/nod-mcp/nod/internal/sanitize"
)

func TestInvisibleCharacters(t *testing.T) {
	const kept = "👩\u200d🍳 ❤\ufe0f می\u200cخواهم \u0600"
	expect.Equal(t, sanitize.Line(kept), kept)
	expect.Equal(t, sanitize.Text("a\r\nb\u2028c\td\x1b\u00ad\u034f\u3164\ufe01\u2065\u202e\U000e0100e"), "a\nb\nc\tde")
	expect.Equal(t, sanitize.Line("a\r\nb\tc"), "a b c")
	expect.Equal(t, sanitize.EscapeInvisible("é\n\u200d\U000e0041"), `é\n\u200d\udb40\udc41`)
	expect.Equal(t, sanitize.Truncate("aéb", 2), "a…")
}

func TestSecretSpellings(t *testing.T) {
	redactor := sanitize.NewSecretRedactor([]string{"Token k+live/9x==", "1234", "open sesame 1", ""})
	for _, echo := range []string{
		"k+live/9x==", "k%2blive/9x%3D%3D", "k&#x2B;live&#47;9x&equals;=", `k\\u002Blive\\/9x==`,
		"k+li\u200bve/9\x00x\u200d==", "aytsaXZlLzl4PT0", "1234",
	} {
		expect.Equal(t, redactor.RedactText("9912345 "+echo), "9912345 [redacted]")
	}
	expect.Equal(t, redactor.RedactText("open sesame\n1"), "open [redacted]")
	expect.Equal(t, string(redactor.RedactBody([]byte(`{"pin": 1234, "\u0031234": 9912345}`))), `{"pin":"[redacted]","[redacted]":9912345}`)
}

func TestRedactExcerpt(t *testing.T) {
	note := strings.Repeat("ring, then wait. ", 60_000) // one pattern for all of it would be too large to compile
	values := sanitize.CollectValues(map[string]jsontext.Value{
		"guest": []byte(`{"name":"Zoë Lee","size":2}`), "note": []byte(`"` + note + `"`),
	})
	for body, expected := range map[string]string{
		`{"id":"o-2","for":"ZO\u00cb LEE","size":2,"total":22}`: `{"id":"o-2","for":"[redacted]","size":"[redacted]","total":22}`,
		"Table 2 for zoë lee": "Table 2 for [redacted]",
		"Noted: " + note:      "Noted: [redacted]",
		`{"id":"o-2","note":"` + note + `","for":"Zoë Lee"}`: `{"id":"o-2","note":"[redacted]","…":"…"}`,
	} {
		expect.Equal(t, values.RedactExcerpt([]byte(body), 1000), expected)
	}
}

func TestSanitizingNeverRebuildsSecret(t *testing.T) {
	expect.Equal(t, flag.Set("rapid.seed", "20270108"), nil)
	invisible := rapid.StringOfN(rapid.RuneFrom(nil, unicode.Cf, unicode.Cc, unicode.Variation_Selector), 0, 2, -1)
	rapid.Check(t, func(t *rapid.T) {
		secret := rapid.StringMatching(`[0-9][!-~]{7,20}`).Draw(t, "secret")
		var echo strings.Builder
		for _, character := range secret {
			echo.WriteString(string(character) + invisible.Draw(t, "inserted"))
		}
		shown := sanitize.Line(sanitize.NewSecretRedactor([]string{secret}).RedactText(echo.String()))
		if strings.Contains(shown, secret) {
			t.Fatalf("%q is shown for %q", shown, echo.String())
		}
	})
}

func FuzzSanitizeLine(f *testing.F) {
	f.Add("a\r\nb\tc\x1b\u202e\U000e0041\xff 👩\u200d🍳")
	f.Fuzz(func(t *testing.T, text string) {
		line := sanitize.Line(text)
		isUnsafe := func(r rune) bool {
			return unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp, unicode.Other_Default_Ignorable_Code_Point)
		}
		if !utf8.ValidString(line) || strings.ContainsFunc(line, isUnsafe) || !sanitize.IsSanitized(line) {
			t.Fatalf("%q gives %q", text, line)
		}
	})
}
