// Package report presents what the other packages find, as text and as structured values.
// Each form stands alone, has no invisible characters, and fits MaxBytes.
package report

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/nodmcp/nod-mcp/nod/internal/sanitize"
)

const (
	// MaxBytes bounds each form of a result.
	MaxBytes = 40_000
	// targetBytes is below MaxBytes because a client may encode the same JSON with spaces.
	targetBytes = MaxBytes - 2000
	// maxProseBytes bounds a description, a summary or a reason.
	maxProseBytes = 600
	// maxNameCount bounds a list of names.
	maxNameCount = 60

	truncationNote = "Long values end in … because the result was too large. lookup_nod with select gives any part of the manifest whole."
)

// A Result is an answer in both forms.
type Result struct {
	Text string
	JSON jsontext.Value
}

// A View is the structured form of a result.
type View interface {
	writeText(w *textWriter)
	notices() *Notices
}

// Notices are the caveats that every View carries.
type Notices struct {
	Omitted  []string `json:"omitted,omitempty"`
	Warnings []string `json:"warnings"`
}

func (n *Notices) notices() *Notices { return n }

func (n *Notices) addOmitted(format string, args ...any) {
	n.Omitted = append(n.Omitted, fmt.Sprintf(format, args...))
}

// truncateList keeps the start of a list, and says what was left out.
func truncateList[T any](n *Notices, list []T, limit int, what string) []T {
	if len(list) > limit {
		n.addOmitted("%d more %s; lookup_nod with select reaches them.", len(list)-limit, what)
	}
	return list[:min(len(list), limit)]
}

// truncateProse keeps the start of a text, and says so if there is more.
func (n *Notices) truncateProse(text string, limit int, what string) string {
	if len(text) > limit {
		n.addOmitted("The rest of %s; lookup_nod with select reaches it.", what)
	}
	return sanitize.Truncate(text, limit)
}

// Render gives both forms of a view. Views bound their lists, so truncating long strings always brings it within targetBytes.
func Render(view View) Result {
	for limit := targetBytes; ; limit /= 2 {
		result := Result{Text: renderText(view, limit), JSON: marshalJSON(view)}
		if limit < targetBytes || !isSanitizedJSON(result.JSON) {
			result.JSON = sanitizeResult(result.JSON, limit)
		}
		if max(len(result.Text), len(result.JSON)) <= targetBytes || limit == 0 {
			return result
		}
		if limit == targetBytes {
			view.notices().addOmitted(truncationNote)
			limit = 8192
		}
	}
}

func renderText(view View, limit int) string {
	w := &textWriter{limit: max(limit, 100)}
	w.Grow(4096)
	view.writeText(w)
	n := view.notices()
	w.writeList("Left out", n.Omitted)
	w.writeList("Warnings", n.Warnings)
	return strings.TrimRight(w.String(), "\n")
}

func marshalJSON(value any) jsontext.Value {
	out, err := json.Marshal(value, json.Deterministic(true), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	if err != nil {
		panic(err) // our own types, holding JSON that was parsed before
	}
	return out
}

// A textWriter builds the text form. Each line starts with our own label and is sanitized, so untrusted text cannot start a line.
type textWriter struct {
	strings.Builder
	limit int
}

func (w *textWriter) writeLine(parts ...string) {
	start := w.Len()
	for _, part := range parts {
		w.WriteString(sanitize.Truncate(sanitize.Line(part), max(w.limit-(w.Len()-start), 0)))
	}
	w.WriteByte('\n')
}

// writeField writes a labelled line, unless there is no value.
func (w *textWriter) writeField(label, value string) {
	if value != "" {
		w.writeLine(label, ": ", value)
	}
}

func (w *textWriter) writeHeading(title string) {
	w.writeLine()
	w.writeLine("## ", title)
}

func (w *textWriter) writeList(title string, items []string) {
	if len(items) > 0 {
		w.writeHeading(title)
	}
	for _, item := range items {
		w.writeLine("  - ", item)
	}
}

// writeQuote writes a business's text with its line breaks.
func (w *textWriter) writeQuote(text string) {
	for line := range strings.Lines(sanitize.Truncate(sanitize.Text(text), w.limit)) {
		w.WriteString("> " + strings.TrimSuffix(line, "\n") + "\n")
	}
}

// joinNonEmpty is strings.Join without the empty parts.
func joinNonEmpty(separator string, parts ...string) string {
	kept := make([]string, 0, 8)
	for _, part := range parts {
		if part != "" {
			kept = append(kept, part)
		}
	}
	return strings.Join(kept, separator)
}

// textIf is text if the condition holds, and "" if not.
func textIf(condition bool, text string) string {
	if condition {
		return text
	}
	return ""
}

type multilineError interface {
	error
	Lines() []string
}

// FormatError is an error as text that is safe to show. Only an error that lists
// its own lines gets more than one.
func FormatError(err error) string {
	lines := []string{err.Error()}
	if listed, found := errors.AsType[multilineError](err); found {
		lines = listed.Lines()
	}
	w := &textWriter{limit: min(8000, targetBytes/len(lines))}
	for _, line := range lines {
		w.writeLine(line)
	}
	return strings.TrimRight(w.String(), "\n")
}

func iterateSorted[V any](m map[string]V) iter.Seq2[string, V] {
	return func(yield func(string, V) bool) {
		for _, key := range slices.Sorted(maps.Keys(m)) {
			if !yield(key, m[key]) {
				return
			}
		}
	}
}
