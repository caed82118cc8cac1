package htmlpage

import (
	"errors"
	"net/url"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/nodmcp/nod-mcp/nod/internal/expect"
)

var testURL = &url.URL{Scheme: "https", Host: "shop.example", Path: "/"}

func TestParseReadsMetadata(t *testing.T) {
	page := Parse(testURL, "", []byte(`<html lang="fr"><base href="/shop/"><meta name="Generator" content="A"><meta name="generator" content="B">
		<link rel="alternate NOD-manifest" href="m.json"><script src="/a.js"></script><!-- <title>No</title> --><title> A &amp; B </title>
		<body class="home shop"><svg><title>Icon</title></svg><link rel="api" href="/visitor">`))
	expect.Equal(t, page.Language, "fr")
	expect.Equal(t, page.Title, "A & B")
	expect.Equal(t, page.Base.String(), "https://shop.example/shop/")
	expect.Equal(t, page.ManifestLink, "m.json")
	expect.Equal(t, page.FindHeadLink("api"), "")
	expect.Equal(t, strings.Join(page.MetaContents("generator"), " "), "A B")
	expect.Equal(t, strings.Join(page.BodyClasses, " "), "home shop")
	expect.Equal(t, strings.Join(page.AssetURLs, " "), "m.json /a.js /visitor")
}

func TestParseDecodesCharset(t *testing.T) {
	padding := "<style>" + strings.Repeat("p{margin:0}", 200) + "</style>"
	for _, test := range []struct{ contentType, document, expected string }{
		{contentType: "text/html; charset=iso-8859-1", document: "<title>Caf\xe9</title>", expected: "Café"},
		{document: padding + "<title>Café</title>", expected: "Café"},
		{document: padding + `<meta charset="iso-8859-2"><title>` + "\xafurek</title>", expected: "Żurek"},
		{document: padding + `<meta http-equiv="Content-Type" content="text/html; charset=Shift_JIS"><title>` + "\x92\x83", expected: "茶"},
		{contentType: "text/html; charset=utf-8", document: "<title>a\xffb</title>", expected: "a\ufffdb"},
	} {
		expect.Equal(t, Parse(testURL, test.contentType, []byte(test.document)).Title, test.expected)
	}
}

func TestExtractText(t *testing.T) {
	for document, expected := range map[string]string{
		"<style>a{}</style><script>x<y</script><h1>Menu</h1><ul><li>Soup &ndash; £6<li>Tea": "Menu\nSoup – £6\nTea",
		"<table><tr><td>Soup<td>6<tr><td><b>T</b>ea<i>£2</i>":                               "Soup 6\nTea £2",
		`<a href="a b.pdf">Lunch</a> or <a href="#top">top</a>`:                             "Lunch (https://shop.example/a%20b.pdf) or top",
		"<template><p>No</template><select><option>No</select>Y\u200bes":                    "Yes",
		"<svg><style/><text>No</text><div>Yes":                                              "Yes",
		strings.Repeat("<div><ul><li>", 100_000) + "Deep":                                   "Deep",
	} {
		expect.Equal(t, expect.Must(ExtractText([]byte(document), "", testURL)), expected)
	}
}

func TestExtractTextReportsScriptOnlyPage(t *testing.T) {
	_, err := ExtractText([]byte("<noscript>Enable JavaScript</noscript><script>render()</script>"), "", testURL)
	expect.Equal(t, errors.Is(err, ErrNoText), true)
}

func TestConvertFragment(t *testing.T) {
	expect.Equal(t, ConvertFragment("<p>Men&#8217;s  <b>shirt</b></p><p>A &amp; B < C</p>"), "Men’s shirt A & B < C")
}

func FuzzExtractText(f *testing.F) {
	f.Add([]byte(`<meta charset=gbk><p>a<a href=/b><img alt=c></a><svg><title/></svg>`))
	f.Fuzz(func(t *testing.T, document []byte) {
		text, err := ExtractText(document, "", testURL)
		if !utf8.ValidString(text) || (text == "") != (err != nil) {
			t.Fatalf("text is %q with error %v, expected valid UTF-8 or an error", text, err)
		}
	})
}
