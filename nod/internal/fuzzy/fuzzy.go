// Package fuzzy compares names regardless of case, separators and small misspellings.
package fuzzy

import (
	"bytes"
	"math/bits"
	"unicode"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"
)

const (
	maxEdits = 2
	// maxLengthDifference allows for maxEdits, and for two separators that NormalizeName drops.
	maxLengthDifference = maxEdits + 2
	// MaxNameBytes is how much of a name is compared, so that a comparison takes constant time.
	MaxNameBytes = 256
	// bufferSize keeps a name of ordinary length on the stack.
	bufferSize = 64
)

// NormalizeName returns name in lower case, without spaces, hyphens and underscores.
func NormalizeName(name string) string {
	return string(AppendNormalized(make([]byte, 0, bufferSize), name))
}

// IsSameName reports whether two names are equal once normalized.
func IsSameName(a, b string) bool {
	return a == b || bytes.Equal(AppendNormalized(make([]byte, 0, bufferSize), a), AppendNormalized(make([]byte, 0, bufferSize), b))
}

// AppendNormalized appends NormalizeName(name) to buffer.
func AppendNormalized(buffer []byte, name string) []byte {
	for _, r := range name[:min(len(name), MaxNameBytes)] {
		switch {
		case r >= 'a' && r <= 'z':
			buffer = append(buffer, byte(r))
		case r != '_' && r != '-' && !unicode.IsSpace(r):
			buffer = utf8.AppendRune(buffer, unicode.ToLower(r))
		}
	}
	return buffer
}

// IsMisspelling reports whether name is known, or a likely misspelling of it.
func IsMisspelling(name, known string) bool { return FindClosest(name, []string{known}) != "" }

// FindClosest returns the known name of which name is the most likely misspelling, or "".
// It allows one edit for every five bytes of name, up to maxEdits.
func FindClosest(name string, known []string) string {
	closest := ""
	distanceLimit := min(maxEdits, len(name)/5) + 1
	for _, candidate := range known {
		if !isPossiblyClose(name, candidate) {
			continue
		}
		if distance := countEdits(NormalizeName(name), NormalizeName(candidate)); distance < distanceLimit {
			closest = candidate
			distanceLimit = distance
		}
	}
	return closest
}

// countEdits is the Levenshtein distance, except that a single transposition, as in "serach", is one edit.
func countEdits(a, b string) int {
	distance := levenshtein.ComputeDistance(a, b)
	if distance != 2 || len(a) != len(b) {
		return distance
	}
	for i := range len(a) - 1 {
		if a[i] == b[i+1] && a[i+1] == b[i] && a[:i] == b[:i] && a[i+2:] == b[i+2:] {
			return 1
		}
	}
	return distance
}

// isPossiblyClose rules out most pairs without computing their distance. An edit adds one letter and removes one at most.
func isPossiblyClose(a, b string) bool {
	lengthDifference := max(len(a)-len(b), len(b)-len(a))
	return lengthDifference <= maxLengthDifference && bits.OnesCount32(collectLetters(a)^collectLetters(b)) <= 2*maxEdits
}

// collectLetters returns the ASCII letters of name as a bit set, ignoring case.
func collectLetters(name string) uint32 {
	var letters uint32
	for i := range len(name) {
		if letter := name[i] | 0x20; letter >= 'a' && letter <= 'z' {
			letters |= 1 << (letter - 'a')
		}
	}
	return letters
}
