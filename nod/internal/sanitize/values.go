package sanitize

import (
	"encoding/json/jsontext"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"
)

const (
	// A value shorter than minEmbeddedValueLength is redacted only where it is a whole JSON value.
	minEmbeddedValueLength = 3
	// Of a longer value, only the first maxMatchedValueLength characters are searched for, and all that follows them is redacted.
	maxMatchedValueLength = 200
	// maxShrinkFactor is how much more text is read than an excerpt keeps, since indentation and echoed values are removed.
	maxShrinkFactor = 8
)

// Values are the strings and numbers of a request, which a receipt must not hold.
type Values struct {
	short    map[string]bool
	embedded []string // longest first
}

// CollectValues returns every string and number in params.
// It adds otherValues as they are.
func CollectValues(params map[string]jsontext.Value, otherValues ...string) *Values {
	values := &Values{short: map[string]bool{}, embedded: slices.Clone(otherValues)}
	for _, param := range params {
		RewriteJSON(param, func(token JSONToken) (string, bool) {
			switch text := strings.TrimSpace(Text(token.Text)); {
			case token.IsName || text == "":
			case utf8.RuneCountInString(text) < minEmbeddedValueLength:
				values.short[text] = true
			default:
				values.embedded = append(values.embedded, text)
			}
			return "", false
		})
	}
	values.embedded = sortLongestFirst(values.embedded)
	return values
}

// RedactExcerpt returns about maxBytes from the start of body, with each value redacted in any letter case.
// It searches only that part, so its time is linear in the sizes of body and the values.
func (v *Values) RedactExcerpt(body []byte, maxBytes int) string {
	var texts []string
	remainingBytes := maxShrinkFactor * maxBytes
	_, isJSON := RewriteJSON(body, func(token JSONToken) (string, bool) {
		if remainingBytes > 0 {
			texts = append(texts, Truncate(token.Text, remainingBytes))
			remainingBytes -= len(token.Text) + len(",")
		}
		return "", false
	})
	if !isJSON {
		text := Truncate(string(body), maxShrinkFactor*maxBytes)
		return v.newRedactorFor(text).RedactText(text)
	}
	redactor := v.newRedactorFor(strings.Join(texts, "\n"))
	rewritten, _ := RewriteJSON(body, func(token JSONToken) (string, bool) {
		if len(texts) == 0 {
			return "…", true
		}
		text := redactor.RedactText(texts[0])
		texts = texts[1:]
		if !token.IsName && v.short[token.Text] {
			text = redacted
		}
		return text, text != token.Text
	})
	return string(rewritten[:min(len(rewritten), maxShrinkFactor*maxBytes)])
}

// newRedactorFor compiles a pattern only for the values whose words all occur in text.
func (v *Values) newRedactorFor(text string) *Redactor {
	wordCharacters := strings.ToLower(strings.Join(strings.FieldsFunc(text, isSeparator), ""))
	redactor := &Redactor{}
	for _, value := range v.embedded {
		start := fmt.Sprintf("%.*s", maxMatchedValueLength, value)
		if !containsAllWords(wordCharacters, strings.ToLower(start)) {
			continue
		}
		pattern := "(?is)" + buildSpellingPattern(start)
		if len(start) < len(value) {
			pattern += ".*"
		}
		redactor.patterns = append(redactor.patterns, redactionPattern{Regexp: regexp.MustCompile(pattern), isWholeWord: true})
	}
	return redactor
}

func isSeparator(r rune) bool { return !isWordCharacter(r) }

func containsAllWords(text, phrase string) bool {
	for word := range strings.FieldsFuncSeq(phrase, isSeparator) {
		if !strings.Contains(text, word) {
			return false
		}
	}
	return true
}
