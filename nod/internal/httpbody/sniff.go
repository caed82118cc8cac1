package httpbody

import (
	"bytes"
	"cmp"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"
)

var (
	// htmlRootRegexp matches the start of a document whose root is html, after any XML declaration and comments.
	htmlRootRegexp = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?is)^(?:<\?[^>]*>|<!--.*?-->|\s)*<(?:!doctype\s+)?html[\s>]`)
	})
	// htmlFragmentRegexp matches an element that starts a page with no html tag, such as a PHP warning's <br />.
	htmlFragmentRegexp = sync.OnceValue(func() *regexp.Regexp {
		const elements = "head|body|meta|link|title|script|style|iframe|form|div|span|center|table|pre|h[1-6]|br|a|b|p"
		return regexp.MustCompile(`(?is)^(?:<!--.*?-->|\s)*<(?:` + elements + `)[\s/>]`)
	})
)

// looksLikeHTML reports whether text, which is not empty, is a web page whatever its label.
func looksLikeHTML(text []byte, mediaType string) bool {
	if text[0] != '<' {
		return false
	}
	start := text[:min(len(text), 4*sniffBytes)]
	// In XML, <title> or <table> is as likely to be data.
	return htmlRootRegexp().Match(start) || (!strings.HasSuffix(mediaType, "xml") && htmlFragmentRegexp().Match(start))
}

// detectBinaryType returns the media type of a body that starts with the given bytes, or "" if it is text.
// The content outranks the label: servers send JSON as application/octet-stream, and an error page as application/pdf.
func detectBinaryType(start []byte, mediaType, headerCharset string) string {
	trimmed := bytes.TrimSpace(start)
	isLabelledText := isTextType(mediaType)
	// Binary data can start with the bytes of a UTF-16 byte order mark, as an MP3 frame does.
	mayBeText := isLabelledText || mediaType == "" || (headerCharset != "" && !isBinaryType(mediaType))
	isUnicode := mayBeText && detectUnicode(start, headerCharset) != nil
	if len(trimmed) == 0 || isUnicode || looksLikeHTML(trimmed, mediaType) {
		return ""
	}
	isUnlabelled := mediaType == "" || strings.HasSuffix(mediaType, "octet-stream")
	// Some signatures are plain letters, such as "BM" and "ID3", so only those that no text starts with count.
	hasSignature := hasAnyPrefix(trimmed, "%PDF-", "\x89PNG", "\xff\xd8\xff", "PK\x03\x04")
	isBinary := hasSignature || bytes.IndexByte(start, 0) >= 0 || (!isLabelledText && hasControlCharacter(start))
	switch {
	case isBinary && (isLabelledText || isUnlabelled):
		sniffedType, _, _ := strings.Cut(http.DetectContentType(trimmed), ";")
		if isTextType(sniffedType) {
			return "application/octet-stream"
		}
		return sniffedType
	case isBinary, isBinaryType(mediaType):
		return mediaType
	case !isLabelledText && headerCharset == "" && trimmed[0] != '<' && !isUTF8Prefix(start):
		return cmp.Or(mediaType, "application/octet-stream")
	}
	return ""
}

func isTextType(mediaType string) bool {
	return strings.HasPrefix(mediaType, "text/") || strings.HasSuffix(mediaType, "json") || strings.HasSuffix(mediaType, "xml")
}

func isBinaryType(mediaType string) bool {
	kind, _, _ := strings.Cut(mediaType, "/")
	return slices.Contains([]string{"image", "audio", "video", "font"}, kind) ||
		slices.Contains([]string{"application/pdf", "application/zip", "application/protobuf", "application/x-protobuf"}, mediaType)
}

func hasAnyPrefix(body []byte, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return bytes.HasPrefix(body, []byte(prefix)) })
}

// hasControlCharacter allows white space, and the escape that ISO-2022-JP needs.
func hasControlCharacter(text []byte) bool {
	return slices.ContainsFunc(text, func(b byte) bool { return b < ' ' && !strings.ContainsRune("\t\n\f\r\x1b", rune(b)) })
}

// isUTF8Prefix ignores a character that the end of the sniffed bytes may have cut.
func isUTF8Prefix(start []byte) bool {
	if len(start) == sniffBytes {
		start = bytes.TrimRightFunc(start, func(r rune) bool { return r == utf8.RuneError })
	}
	return utf8.Valid(start)
}
