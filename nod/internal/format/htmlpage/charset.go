package htmlpage

import (
	"bytes"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/html"
	"golang.org/x/net/html/charset"
	"golang.org/x/text/encoding"
)

var utf8BOM = []byte("\ufeff")

// decodeBody returns body as UTF-8. A byte-order mark or the charset of contentType decides the encoding.
// Without either, valid UTF-8 is UTF-8, whatever a leftover <meta> says; otherwise the first <meta> charset decides.
func decodeBody(body []byte, contentType string) []byte {
	bodyEncoding, name, isCertain := charset.DetermineEncoding(body, contentType)
	// ISO-2022-JP is 7-bit, so it is always valid UTF-8 too.
	mayBeUTF8 := name == "utf-8" || (!isCertain && name != "iso-2022-jp")
	if mayBeUTF8 && utf8.Valid(body) {
		return bytes.TrimPrefix(body, utf8BOM)
	}
	if !isCertain {
		if declared := findMetaEncoding(body); declared != nil {
			bodyEncoding = declared
		}
	}
	// No decoder fails: an invalid sequence becomes U+FFFD.
	decoded, _ := bodyEncoding.NewDecoder().Bytes(body)
	return bytes.TrimPrefix(decoded, utf8BOM)
}

// findMetaEncoding returns the encoding that a <meta> before <body> declares, or nil.
// A browser obeys one beyond the 1024 bytes that charset.DetermineEncoding scans.
func findMetaEncoding(body []byte) encoding.Encoding {
	tokenizer := html.NewTokenizer(bytes.NewReader(body))
	for tokenizer.Next() != html.ErrorToken {
		token := tokenizer.Token()
		if token.Type == html.StartTagToken && token.Data == "body" {
			return nil
		}
		if token.Data != "meta" {
			continue
		}
		for _, attribute := range token.Attr {
			label := attribute.Val
			if attribute.Key != "charset" {
				_, label, _ = strings.Cut(strings.ToLower(label), "charset=")
			}
			// A document whose <meta> is readable as ASCII is not UTF-16.
			if declared, name := charset.Lookup(strings.Trim(label, `"'; `)); declared != nil && !strings.HasPrefix(name, "utf-16") {
				return declared
			}
		}
	}
	return nil
}
