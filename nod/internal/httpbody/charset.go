package httpbody

import (
	"bytes"
	"mime"
	"regexp"
	"strings"
	"sync"
	"unicode/utf8"

	"golang.org/x/net/html/charset"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"

	"github.com/nodmcp/nod-mcp/nod/pipeline"
)

var xmlEncodingRegexp = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^\s*<\?xml\s[^>]*?encoding\s*=\s*["']([\w.:-]+)["']`)
})

// parseContentType reads a Content-Type header. mime.ParseMediaType would drop the charset if another parameter is malformed.
func parseContentType(header string) (mediaType, charsetLabel string) {
	header, _, _ = strings.Cut(strings.ToLower(header), ",") // a proxy joins repeated headers
	mediaType, parameters, _ := strings.Cut(header, ";")
	mediaType, _, _ = mime.ParseMediaType(mediaType) // "" if it is not valid
	for parameter := range strings.SplitSeq(parameters, ";") {
		if name, value, _ := strings.Cut(parameter, "="); strings.TrimSpace(name) == "charset" {
			return mediaType, strings.Trim(value, ` "'`)
		}
	}
	return mediaType, ""
}

// detectUnicode returns the Unicode encoding that the first bytes of body prove or, for UTF-16 and UTF-32, that
// headerCharset names. It is nil for any other body. JSON and XML start with an ASCII character, whose zero bytes
// give the byte order (XML 1.0, appendix F).
func detectUnicode(body []byte, headerCharset string) encoding.Encoding {
	switch {
	case hasAnyPrefix(body, "\xef\xbb\xbf"):
		return unicode.UTF8BOM
	case hasAnyPrefix(body, "\xff\xfe\x00\x00"):
		return utf32.UTF32(utf32.LittleEndian, utf32.UseBOM)
	case hasAnyPrefix(body, "\x00\x00\xfe\xff"):
		return utf32.UTF32(utf32.BigEndian, utf32.UseBOM)
	case hasAnyPrefix(body, "\xff\xfe", "<\x00?\x00", "{\x00\"\x00", "[\x00{\x00"):
		return unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)
	case hasAnyPrefix(body, "\xfe\xff", "\x00<\x00?", "\x00{\x00\"", "\x00[\x00{"):
		return unicode.UTF16(unicode.BigEndian, unicode.UseBOM)
	case headerCharset == "utf-32le":
		return utf32.UTF32(utf32.LittleEndian, utf32.UseBOM)
	case headerCharset == "utf-32", headerCharset == "utf-32be":
		return utf32.UTF32(utf32.BigEndian, utf32.UseBOM)
	case headerCharset == "utf-16be", headerCharset == "utf-16" && hasAnyPrefix(body, "\x00"):
		return unicode.UTF16(unicode.BigEndian, unicode.UseBOM)
	case headerCharset == "utf-16le", headerCharset == "utf-16":
		return unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)
	}
	return nil
}

// findEncoding returns the encoding of body: by its first bytes, or else headerCharset, or else its XML declaration.
// It is nil if none of them names a known one.
func findEncoding(body []byte, headerCharset string) encoding.Encoding {
	if detected := detectUnicode(body, headerCharset); detected != nil {
		return detected
	}
	declared, name := lookupCharset(headerCharset)
	start := body[:min(len(body), sniffBytes)]
	if declared == nil && bytes.Contains(start, []byte("<?xml")) {
		if match := xmlEncodingRegexp().FindSubmatch(start); match != nil {
			declared, name = lookupCharset(string(match[1]))
		}
		if strings.HasPrefix(name, "utf-16") { // the declaration was just read as ASCII, so it is wrong
			name = "utf-8"
		}
	}
	if name == "utf-8" {
		return encoding.Nop
	}
	return declared
}

// lookupCharset also accepts spellings such as "latin-1" and "cp-1252", which browsers do not.
func lookupCharset(label string) (encoding.Encoding, string) {
	found, name := charset.Lookup(label)
	if found != nil {
		return found, name
	}
	return charset.Lookup(strings.NewReplacer("-", "", "_", "").Replace(label))
}

// decodeText returns body as UTF-8 if its encoding is declared, and otherwise unchanged. The result may hold invalid bytes.
func decodeText(body []byte, headerCharset string) (text []byte, isDeclared bool) {
	declared := findEncoding(body, headerCharset)
	if declared == nil || declared == encoding.Nop {
		return body, declared != nil
	}
	text, _ = declared.NewDecoder().Bytes(body) // an invalid sequence becomes U+FFFD
	return text, true
}

// setText sets the response's Body, and warns if bytes that are not UTF-8 had to be replaced.
func setText(response *pipeline.Response, text []byte) {
	response.Body = text
	if utf8.Valid(text) {
		return
	}
	response.Body = bytes.ToValidUTF8(text, []byte("\ufffd"))
	response.Warnings = append(response.Warnings, "The response was read as UTF-8, and the bytes that are not valid UTF-8 were replaced.")
}
