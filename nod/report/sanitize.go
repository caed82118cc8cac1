package report

import (
	"bytes"
	"strconv"
	"strings"

	"github.com/nodmcp/nod-mcp/nod/internal/sanitize"
)

const (
	// maxExactInteger is where a JavaScript client starts to round integers. It has maxExactDigits digits.
	maxExactInteger = 1 << 53
	maxExactDigits  = 16
	// minNameBytes is the part of a member's name that survives any truncation.
	minNameBytes = 64
)

// SanitizeLine returns untrusted text on one line, without invisible characters.
func SanitizeLine(text string) string { return sanitize.Line(text) }

// EscapeInvisible writes each invisible character of untrusted text as a JSON escape.
func EscapeInvisible(text string) string { return sanitize.EscapeInvisible(text) }

// SanitizeDocument returns a business's JSON, compact and sanitized, with nothing left out.
func SanitizeDocument(raw string) string { return string(sanitizeData([]byte(raw))) }

// sanitizeData sanitizes every string of valid JSON, and keeps its line breaks and its numbers.
func sanitizeData(value []byte) []byte {
	sanitized, _ := sanitize.RewriteJSON(value, func(token sanitize.JSONToken) (string, bool) {
		return sanitize.Text(token.Text), !token.IsNumber
	})
	return sanitized
}

// sanitizeResult returns the structured form of a result with each string sanitized and cut to maxStringBytes.
// Only a business's own data keeps its line breaks. An integer that a JavaScript client would round becomes a string.
func sanitizeResult(value []byte, maxStringBytes int) []byte {
	sanitizeString := sanitize.Line
	sanitized, _ := sanitize.RewriteJSON(value, func(token sanitize.JSONToken) (string, bool) {
		switch {
		case token.IsNumber:
			return token.Text, isInexactInteger(token.Text)
		case token.IsName && token.Depth == 1:
			sanitizeString = sanitize.Line
			if token.Text == "data" || token.Text == "text" {
				sanitizeString = sanitize.Text
			}
			return "", false
		case token.IsName:
			return sanitize.Truncate(sanitizeString(token.Text), max(maxStringBytes, minNameBytes)), true
		}
		return sanitize.Truncate(sanitizeString(token.Text), maxStringBytes), true
	})
	return sanitized
}

func isInexactInteger(number string) bool {
	// ParseUint returns 0 for a fraction or an exponent, and its largest value for an integer that is out of range.
	magnitude, _ := strconv.ParseUint(strings.TrimPrefix(number, "-"), 10, 64)
	return magnitude >= maxExactInteger && !strings.ContainsAny(number, ".eE")
}

// isSanitizedJSON is a quick test that sanitizeResult would change nothing in valid JSON but long strings.
func isSanitizedJSON(value []byte) bool {
	return !hasCharacterEscape(value) && !hasLongDigitRun(value) && sanitize.IsSanitized(value)
}

// hasCharacterEscape reports whether valid JSON escapes anything but a quote or a backslash, such as \n or \u200b.
func hasCharacterEscape(value []byte) bool {
	for {
		index := bytes.IndexByte(value, '\\')
		if index < 0 {
			return false
		}
		if escaped := value[index+1]; escaped != '"' && escaped != '\\' {
			return true
		}
		value = value[index+2:]
	}
}

// hasLongDigitRun reports whether value has maxExactDigits digits in a row.
// It tests each window from its end, so that one byte that is no digit rules out the whole window.
func hasLongDigitRun(value []byte) bool {
	for len(value) >= maxExactDigits {
		index := maxExactDigits - 1
		for index >= 0 && value[index] >= '0' && value[index] <= '9' {
			index--
		}
		if index < 0 {
			return true
		}
		value = value[index+1:]
	}
	return false
}
