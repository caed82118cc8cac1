// Package sanitize defines an invisible character, once, and removes or escapes them in untrusted text. It also redacts secrets.
package sanitize

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"
)

const (
	zeroWidthNonJoiner = '\u200c'
	zeroWidthJoiner    = '\u200d'
	emojiPresentation  = '\ufe0f'

	lineBreaks = "\n\r\v\f\u0085\u2028\u2029"
)

// IsInvisible reports whether r is a control character, a line or paragraph separator, or a Default_Ignorable_Code_Point.
// It also covers the format characters for annotations and hieroglyph layout, which few fonts draw.
func IsInvisible(r rune) bool {
	if r < utf8.RuneSelf {
		return r < ' ' || r > '~'
	}
	if unicode.Is(unicode.Cf, r) {
		return !unicode.Is(unicode.Prepended_Concatenation_Mark, r)
	}
	return unicode.In(r, unicode.Cc, unicode.Zl, unicode.Zp, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point)
}

// isRemoved spares the characters that Persian text and emoji need.
func isRemoved(r rune) bool {
	return IsInvisible(r) && r != zeroWidthNonJoiner && r != zeroWidthJoiner && r != emojiPresentation
}

// IsSanitized reports whether text is valid UTF-8 with no line break, tab or character that Text removes.
func IsSanitized[T string | []byte](text T) bool {
	for i := 0; i < len(text); {
		if b := text[i]; b >= ' ' && b <= '~' {
			i++
			continue
		}
		r, size := utf8.DecodeRuneInString(string(text[i:min(i+utf8.UTFMax, len(text))]))
		isInvalid := r == utf8.RuneError && size == 1
		if isInvalid || isRemoved(r) {
			return false
		}
		i += size
	}
	return true
}

// Text removes invisible characters, keeps tabs, and writes each line break as "\n".
func Text(text string) string { return removeInvisible(text, '\n', '\t') }

// Line is Text with each line break and tab written as a space.
func Line(text string) string { return removeInvisible(text, ' ', ' ') }

func removeInvisible(text string, lineBreak, tab rune) string {
	if IsSanitized(text) {
		return text
	}
	return strings.Map(func(r rune) rune {
		switch {
		case !isRemoved(r):
			return r
		case r == '\t':
			return tab
		case strings.ContainsRune(lineBreaks, r):
			return lineBreak
		}
		return -1
	}, strings.ReplaceAll(text, "\r\n", "\n"))
}

// EscapeInvisible writes every invisible character, joiners and line breaks included, as a JSON escape.
// A person who approves a request must see what will be sent, not a sanitized copy.
func EscapeInvisible(text string) string {
	var escaped strings.Builder
	for _, r := range text {
		if !IsInvisible(r) {
			escaped.WriteRune(r)
			continue
		}
		if index := strings.IndexRune("\n\r\t", r); index >= 0 {
			escaped.WriteString([]string{`\n`, `\r`, `\t`}[index])
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			fmt.Fprintf(&escaped, `\u%04x`, unit)
		}
	}
	return escaped.String()
}

// Truncate cuts text to at most maxBytes, at a character boundary, and marks the cut with "…".
func Truncate(text string, maxBytes int) string {
	if len(text) <= maxBytes {
		return text
	}
	for maxBytes > 0 && !utf8.RuneStart(text[maxBytes]) {
		maxBytes--
	}
	return text[:maxBytes] + "…"
}
