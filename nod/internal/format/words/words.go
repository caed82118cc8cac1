// Package words matches natural-language text against phrase tables, whatever its case, diacritics and punctuation.
package words

import (
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// Split returns the runs of letters and the runs of digits in text, in lower case and without diacritics.
// Chinese and Japanese have no spaces, so each of their characters is a word: "Menü 予約" is [menu 予 約].
func Split(text string) []string {
	folded := make([]byte, 0, len(text)+8)
	previousClass := classSeparator
	for _, character := range norm.NFKD.String(text) {
		class := classifyRune(character)
		if class == classMark {
			continue
		}
		if class != previousClass || class == classIdeograph {
			folded = append(folded, ' ')
		}
		previousClass = class
		switch {
		case character == 'ß':
			folded = append(folded, "ss"...)
		case class != classSeparator:
			folded = utf8.AppendRune(folded, unicode.ToLower(character))
		}
	}
	return strings.Fields(string(folded))
}

// Squeeze returns the words of text with no separator, for comparing names: "Léa's Café" is "leascafe".
func Squeeze(text string) string { return strings.Join(Split(text), "") }

type runeClass uint8

const (
	classSeparator runeClass = iota
	classLetter
	classDigit
	classIdeograph
	classMark
)

// firstIdeograph is the start of the CJK blocks. Testing it first spares Latin text three table lookups.
const firstIdeograph = '\u2e80'

func classifyRune(character rune) runeClass {
	switch {
	case character >= firstIdeograph && unicode.In(character, unicode.Han, unicode.Hiragana, unicode.Katakana):
		return classIdeograph
	case unicode.IsLetter(character):
		return classLetter
	case unicode.IsDigit(character):
		return classDigit
	case character >= utf8.RuneSelf && unicode.Is(unicode.Mn, character):
		return classMark
	}
	return classSeparator
}

// A Set is a table of phrases, indexed on first use. Its methods take the result of Split.
type Set struct {
	table        string
	once         sync.Once
	byFirstWords map[string][][]string
	// lengthMasks has, for each first byte, a bit for each length of a first word. It rules out most words without hashing them.
	lengthMasks [256]uint32
}

// NewSet returns the set of the phrases in table, which commas or line breaks separate.
func NewSet(table string) *Set { return &Set{table: table} }

func (s *Set) buildIndex() {
	s.byFirstWords = map[string][][]string{}
	for text := range strings.FieldsFuncSeq(s.table, func(character rune) bool { return character == ',' || character == '\n' }) {
		if phrase := Split(text); len(phrase) > 0 {
			s.byFirstWords[phrase[0]] = append(s.byFirstWords[phrase[0]], phrase)
			s.lengthMasks[phrase[0][0]] |= toLengthBit(phrase[0])
		}
	}
}

func toLengthBit(word string) uint32 { return 1 << (len(word) % 32) }

// MatchPrefix returns the word count of the longest phrase that words starts with, or 0.
func (s *Set) MatchPrefix(words []string) int {
	if len(words) == 0 {
		return 0
	}
	s.once.Do(s.buildIndex)
	if s.lengthMasks[words[0][0]]&toLengthBit(words[0]) == 0 {
		return 0
	}
	wordCount := 0
	for _, phrase := range s.byFirstWords[words[0]] {
		if len(phrase) <= len(words) && slices.Equal(phrase, words[:len(phrase)]) {
			wordCount = max(wordCount, len(phrase))
		}
	}
	return wordCount
}

// Equals reports whether words is exactly one phrase.
func (s *Set) Equals(words []string) bool {
	return len(words) > 0 && s.MatchPrefix(words) == len(words)
}

// OccursIn reports whether words contains a phrase.
func (s *Set) OccursIn(words []string) bool {
	for index := range words {
		if s.MatchPrefix(words[index:]) > 0 {
			return true
		}
	}
	return false
}

// RemoveFrom returns words without any phrase. It does not modify words.
func (s *Set) RemoveFrom(words []string) []string {
	if !s.OccursIn(words) {
		return words
	}
	var remaining []string
	for len(words) > 0 {
		wordCount := s.MatchPrefix(words)
		if wordCount == 0 {
			remaining = append(remaining, words[0])
		}
		words = words[max(wordCount, 1):]
	}
	return remaining
}
