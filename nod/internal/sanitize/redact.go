package sanitize

import (
	"encoding/base64"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

const (
	redacted = "[redacted]"
	// A secret shorter than minEmbeddedSecretLength is redacted only as a whole word: "1234" is also part of many order numbers.
	minEmbeddedSecretLength = 8
)

// A Redactor removes known strings from untrusted text. It sanitizes first, so that sanitizing cannot rebuild one later.
// A nil Redactor changes nothing.
type Redactor struct{ patterns []redactionPattern }

type redactionPattern struct {
	*regexp.Regexp
	isWholeWord bool
}

// secretPatterns caches the patterns of each secret, which are slow to compile.
var secretPatterns struct {
	sync.Mutex
	bySecret map[string][]redactionPattern
}

func getSecretPatterns(secret string) []redactionPattern {
	// Refreshed tokens and session cookies would otherwise add up without limit.
	const maxCachedSecrets = 32
	secretPatterns.Lock()
	defer secretPatterns.Unlock()
	if patterns, found := secretPatterns.bySecret[secret]; found {
		return patterns
	}
	if count := len(secretPatterns.bySecret); count == 0 || count == maxCachedSecrets {
		secretPatterns.bySecret = map[string][]redactionPattern{}
	}
	patterns := compileSecretPatterns(secret)
	secretPatterns.bySecret[secret] = patterns
	return patterns
}

// NewSecretRedactor returns a Redactor for secrets, also in base64 or with their punctuation escaped for JSON, URLs or HTML.
func NewSecretRedactor(secrets []string) *Redactor {
	var patterns []redactionPattern
	for _, secret := range sortLongestFirst(secrets) {
		patterns = append(patterns, getSecretPatterns(secret)...)
	}
	if len(patterns) == 0 {
		return nil
	}
	return &Redactor{patterns: patterns}
}

// sortLongestFirst also drops blanks and repeats. The order keeps a string that contains another from being half redacted.
func sortLongestFirst(texts []string) []string {
	texts = slices.DeleteFunc(slices.Clone(texts), func(text string) bool { return strings.TrimSpace(text) == "" })
	slices.Sort(texts)
	texts = slices.Compact(texts)
	slices.SortStableFunc(texts, func(a, b string) int { return len(b) - len(a) })
	return texts
}

func compileSecretPatterns(secret string) []redactionPattern {
	const minTokenLength = 6
	// A business echoes the token of "Token abc123" without its scheme.
	scheme, token, _ := strings.Cut(secret, " ")
	if len(token) >= minTokenLength && strings.Trim(strings.ToLower(scheme), "abcdefghijklmnopqrstuvwxyz-") == "" {
		secret = token
	}
	isWholeWord := len(secret) < minEmbeddedSecretLength
	// Two patterns, not one alternation, so that each has a literal prefix to search for.
	return []redactionPattern{
		{Regexp: regexp.MustCompile(buildSpellingPattern(secret)), isWholeWord: isWholeWord},
		{Regexp: regexp.MustCompile(buildSpellingPattern(base64.RawStdEncoding.EncodeToString([]byte(secret)))), isWholeWord: isWholeWord},
	}
}

// buildSpellingPattern matches text with any of its punctuation escaped, and with the invisible characters that Text keeps.
func buildSpellingPattern(text string) string {
	var spellings []string
	for _, r := range text {
		literal := regexp.QuoteMeta(string(r))
		if unicode.IsSpace(r) {
			literal = `\s+|\+`
		}
		if !isWordCharacter(r) {
			literal = fmt.Sprintf(`(?i:%%(?:25)?%02[1]x|\\+u%04[1]x|&#x0*%[1]x;|&#0*%[1]d;|&[a-z]+;|\\*%[2]s)`, r, literal)
		}
		spellings = append(spellings, literal)
	}
	return strings.Join(spellings, "["+string([]rune{zeroWidthNonJoiner, zeroWidthJoiner, emojiPresentation})+"]*")
}

// isWordCharacter is false for the scripts that put no space between words.
func isWordCharacter(r rune) bool {
	isUnspaced := r >= utf8.RuneSelf && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai)
	return !isUnspaced && (unicode.IsLetter(r) || unicode.IsDigit(r))
}

// RedactText returns text sanitized and redacted.
func (r *Redactor) RedactText(text string) string {
	if r == nil {
		return text
	}
	text = Text(text)
	for _, pattern := range r.patterns {
		text = pattern.replaceMatches(text)
	}
	return text
}

// RedactEach returns a copy of texts with each one redacted.
func (r *Redactor) RedactEach(texts []string) []string {
	texts = slices.Clone(texts)
	for index, text := range texts {
		texts[index] = r.RedactText(text)
	}
	return texts
}

// RedactBody redacts a response body. JSON stays valid JSON, and its escapes hide nothing.
func (r *Redactor) RedactBody(body []byte) []byte {
	if r == nil || len(body) == 0 {
		return body
	}
	rewritten, isJSON := RewriteJSON(body, func(token JSONToken) (string, bool) {
		text := r.RedactText(token.Text)
		return text, text != token.Text
	})
	if isJSON {
		return rewritten
	}
	return []byte(r.RedactText(string(body)))
}

func (p redactionPattern) replaceMatches(text string) string {
	var result strings.Builder
	copiedLength := 0
	for _, match := range p.FindAllStringIndex(text, -1) {
		before, _ := utf8.DecodeLastRuneInString(text[:match[0]])
		after, _ := utf8.DecodeRuneInString(text[match[1]:])
		if p.isWholeWord && (isWordCharacter(before) || isWordCharacter(after)) {
			continue
		}
		result.WriteString(text[copiedLength:match[0]])
		result.WriteString(redacted)
		copiedLength = match[1]
	}
	if copiedLength == 0 {
		return text
	}
	return result.String() + text[copiedLength:]
}
