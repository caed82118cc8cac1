package nodjson_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"

	"github.com/nodmcp/nod-mcp/manifests"
	"github.com/nodmcp/nod-mcp/nod/internal/expect"
	"github.com/nodmcp/nod-mcp/nod/internal/fakeweb"
	"github.com/nodmcp/nod-mcp/nod/internal/format/nodjson"
	"github.com/nodmcp/nod-mcp/nod/internal/sample"
	"github.com/nodmcp/nod-mcp/nod/model"
)

var shopDomain = expect.Must(model.ParseDomain(sample.Host))

func parseManifest(text string) *model.Manifest {
	return expect.Must(nodjson.Parse(shopDomain, []byte(text)))
}

func TestParseDecodesByteOrderMarks(t *testing.T) {
	plain := sample.Manifest(sample.Open, sample.Purchase)
	for _, encoded := range []string{
		"\ufeff" + plain, strings.ReplaceAll(plain, "\n", "\r\n"),
		expect.Must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(plain)),
		expect.Must(unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().String(plain)),
	} {
		m := parseManifest(encoded)
		expect.Equal(t, m.Business.Name, "Café Zoë")
		expect.Answers(t, m, "buy=yes")
	}
}

func TestParseDistinguishesBrokenManifestFromOtherFile(t *testing.T) {
	for file, cause := range map[string]string{
		"{\n\"nod_version\": \"0.2\",\n}":        "trailing comma",
		"// ours\n{\"nod_version\": \"0.2\"}":    "line 1, column 1: JSON has no comments",
		"{\"nod_version\": \"0.2\"} // ours":     "no comments",
		"{\r\n“nod_version”: “0.2”}":             "line 2, column 1: curly quotes",
		"{'nod_version': 1}":                     "single quotes",
		`{"nod_version": "0.2"`:                  "ends early",
		`{"nod_version": "0.2"}{}`:               "more text follows",
		"{\"nod_version\": \"Caf\xe9\"}":         "column 21: the text is not UTF-8",
		`{"data":{"nod_version": "0.2"}}`:        "wrapped",
		`<b>Warning</b>{"nod_version": "0.2"}`:   "broken JSON",
		`{"nod_version": "0.2" "a": 1}`:          "comma or colon is missing",
		`{"nod_version": True}`:                  "a bare word",
		`{"nod_version": "0.2”, "a": 1}`:         "curly quotes",
		`[{"nod_version": "0.2"}]`:               "wrapped in a list",
		`{"x":` + strings.Repeat("[", 200):       "200 levels",
		`{"x":"` + strings.Repeat("x", 8<<20+10): "8 MiB",
	} {
		_, err := nodjson.Parse(shopDomain, []byte(file))
		expect.Error(t, err, cause)
		expect.Equal(t, errors.Is(err, nodjson.ErrNotManifest), false)
	}
	for _, file := range []string{"", " \n", "<!doctype html>", "Not found", `{"error":"no route"}`, "[]", "null"} {
		_, err := nodjson.Parse(shopDomain, []byte(file))
		expect.Equal(t, errors.Is(err, nodjson.ErrNotManifest), true)
	}
	parseManifest(`{"nod_version":"0.2","x":` + strings.Repeat("[", 199) + strings.Repeat("]", 199) + "}")
}

func TestParseWarnsAndKeepsReadableParts(t *testing.T) {
	valid := sample.Manifest(sample.Open, sample.Purchase)
	expect.Equal(t, parseManifest(valid).Warnings(fakeweb.Start), []string{})
	addMember := func(member string) string { return sample.Manifest(sample.Open, sample.Purchase, member) }
	for _, test := range []struct{ manifest, expected string }{
		{strings.Replace(valid, `"0.2"`, `"9.9"`, 1), `"9.9"`},
		{strings.Replace(valid, "2027-03-01T", "2026-11-01 ", 1), "over 90 days"},
		{addMember(`"support":"call us"`), "support could not be read"},
		{addMember(`"information":{"pricing":{"endpoint":"disabled"}}`), "a path that starts with /"},
		{addMember(`"support":{"allow_automated_purchases":true}`), "belongs at extensions.ai.opennod.agent-commerce.policies"},
		{sample.WithBusiness(`"locations":[{"hours":7}]`, sample.Open, sample.Purchase), "business.locations.0.hours could not be read"},
	} {
		m := parseManifest(test.manifest)
		expect.Contains(t, strings.Join(m.Warnings(fakeweb.Start), "\n"), test.expected)
		expect.Answers(t, m, "buy=yes")
	}
}

func TestParseBoundsLongLists(t *testing.T) {
	m := parseManifest(sample.WithBusiness(`"locations":[`+sample.Repeat(10_001, `{"name":"a"}`)+`]`, sample.Open, sample.Purchase,
		`"discovery":{"feeds":{`+sample.Repeat(10_001, `"feed%d":"/feed"`)+`}}`))
	expect.Equal(t, len(m.Business.Locations), 10_000)
	expect.Equal(t, len(m.Offers), 10_000)
	expect.Contains(t, strings.Join(m.Warnings(fakeweb.Start), "\n"), "business.locations past the limit of 10000", "Actions past the limit")
	expect.Answers(t, m, "buy=yes")
}

// A policy that is read in part could lose a prohibition, so these are refused.
func TestParseRefusesOversizedPolicy(t *testing.T) {
	for _, test := range []struct{ member, expected string }{
		{`"authorization_levels":{` + sample.Repeat(10_001, `"key%d":{"level":"autonomous"}`) + `}`, "limit of 10000"},
		{`"automated_booking_capabilities":[` + sample.Repeat(1001, `{"service_type":"s%d"}`) + `]`, "limit of 1000"},
		{`"x":[` + sample.Repeat(1001, `{"allow_automated_purchases":false}`) + `]`, "limit of 1000"},
	} {
		_, err := nodjson.Parse(shopDomain, []byte(sample.Manifest(test.member)))
		expect.Error(t, err, test.expected)
	}
}

func TestLongKeyIsNotRepeatedInPaths(t *testing.T) {
	levels := `{"authorization_levels":{` + sample.Repeat(100, `"key%d":"prohibited"`) + `}}`
	m := parseManifest(sample.Manifest(`"` + strings.Repeat("k", 100_000) + `":` + levels))
	expect.Equal(t, m.Policy.Levels[0].FieldPath, model.FieldPath{Field: "….authorization_levels.key0"})
}

func TestParseReadsRateLimitPeriods(t *testing.T) {
	for period, expected := range map[string]time.Duration{
		"Minute": time.Minute, "per_hour": time.Hour, "86400 seconds": 24 * time.Hour,
		"500ms": time.Second / 2, "PT1M": time.Minute, "often": time.Hour,
	} {
		m := parseManifest(sample.Manifest(sample.Purchase, `"policies":{"rate_limits":{"Global":{"requests":"2","period":"`+period+`"}}}`))
		expect.Equal(t, expect.Verdict(m, "buy").RateLimits[0].Window, expected)
	}
}

func BenchmarkParse(b *testing.B) {
	files := [][]byte{manifests.Read("demo-shop.localhost", time.Now()), []byte(sample.Chain(600)), []byte(sample.Chain(6000))}
	for _, file := range files {
		b.Run(fmt.Sprintf("%dKB", len(file)/1000), func(b *testing.B) {
			for b.Loop() {
				expect.Must(nodjson.Parse(shopDomain, file))
			}
		})
	}
}
