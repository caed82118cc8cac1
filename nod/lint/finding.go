package lint

import (
	"cmp"
	"encoding/json/jsontext"
	"fmt"
	"slices"
	"strings"

	"github.com/nodmcp/nod-mcp/nod/internal/fuzzy"
	"github.com/nodmcp/nod-mcp/nod/internal/jsondoc"
)

// Severity says whether a finding makes a manifest invalid.
type Severity string

// The severities.
const (
	Error   Severity = "error"
	Warning Severity = "warning"
)

// The codes that package generate acts on. docs/publishing.md lists them all.
const (
	CodeSyntax       = "syntax"
	CodeTooLarge     = "too-large"
	CodeDuplicateKey = "duplicate-key"
	CodeMisplaced    = "misplaced"
	CodeNAICS        = "naics"
	CodeStale        = "stale"
)

// The other codes that more than one rule uses.
const (
	codeContradiction = "contradiction"
	codeFormat        = "format"
	codeHours         = "hours"
	codeMisspelledKey = "misspelt-key"
	codeOtherSite     = "other-site"
	codeRange         = "range"
	codeUnconfigured  = "unconfigured"
	codeUnknownPolicy = "unknown-policy"
	codeUnreadable    = "unreadable"
)

// The limits of a report, for each severity, so that warnings never displace an error.
// Bytes are limited too, because each finding repeats its pointer, which one long key can make huge.
const (
	maxFindingCount = 5000
	maxFindingBytes = 2 << 20
)

// A Finding is one problem, with its position and its fix.
type Finding struct {
	Severity Severity `json:"severity"`
	Code     string   `json:"code"`
	Pointer  string   `json:"pointer"` // RFC 6901
	Line     int      `json:"line"`
	Column   int      `json:"column"`
	Message  string   `json:"message"`

	offset int // in bytes; unresolvedOffset until locateFindings if only Pointer is known
}

const unresolvedOffset = -1

type findingUsage struct {
	count, byteCount int
	hasOverflowed    bool
}

// A findingList collects findings up to the limits.
type findingList struct {
	findings         []Finding
	errors, warnings findingUsage
}

func (l *findingList) addError(value jsondoc.Value, code, format string, args ...any) {
	l.addFinding(Error, value, code, format, args...)
}

func (l *findingList) addWarning(value jsondoc.Value, code, format string, args ...any) {
	l.addFinding(Warning, value, code, format, args...)
}

// addFinding reports at the start of the file if value is absent.
func (l *findingList) addFinding(severity Severity, value jsondoc.Value, code, format string, args ...any) {
	if l.getUsage(severity).hasOverflowed {
		return
	}
	finding := Finding{Severity: severity, Code: code, Line: 1, Column: 1, Message: fmt.Sprintf(format, args...)}
	if value.Exists() {
		finding.Pointer = value.Pointer()
		finding.offset = value.Offset()
	}
	l.appendFinding(finding)
}

// addWarningAt is for a part of the parsed model, which has a pointer and no jsondoc.Value.
func (l *findingList) addWarningAt(pointer, code, format string, args ...any) {
	l.appendFinding(Finding{Severity: Warning, Code: code, Pointer: pointer, Message: fmt.Sprintf(format, args...), offset: unresolvedOffset})
}

func (l *findingList) appendFinding(finding Finding) {
	usage := l.getUsage(finding.Severity)
	if usage.hasOverflowed {
		return
	}
	if usage.count >= maxFindingCount || usage.byteCount >= maxFindingBytes {
		usage.hasOverflowed = true
		message := fmt.Sprintf("There are more %ss than one report holds (%d, or %d MiB); fix these and validate again.",
			finding.Severity, maxFindingCount, maxFindingBytes>>20)
		finding = Finding{Severity: finding.Severity, Code: "too-many", Message: message}
	}
	usage.count++
	usage.byteCount += len(finding.Pointer) + len(finding.Message)
	l.findings = append(l.findings, finding)
}

func (l *findingList) getUsage(severity Severity) *findingUsage {
	if severity == Error {
		return &l.errors
	}
	return &l.warnings
}

// hasFindingWithin reports whether a finding already explains why the value at pointer cannot be read.
func (l *findingList) hasFindingWithin(pointer string) bool {
	return slices.ContainsFunc(l.findings, func(finding Finding) bool {
		return finding.Code != codeOtherSite && jsontext.Pointer(pointer).Contains(jsontext.Pointer(finding.Pointer))
	})
}

// locateFindings returns the findings in the order of the file, each with its line and column.
func (l *findingList) locateFindings(root jsondoc.Value) []Finding {
	unresolved := &pointerTrie{}
	for index := range l.findings {
		if finding := &l.findings[index]; finding.offset == unresolvedOffset {
			finding.offset = 0
			unresolved.insertFinding(finding)
		}
	}
	unresolved.resolveOffsets(root)

	slices.SortFunc(l.findings, func(a, b Finding) int {
		return cmp.Or(cmp.Compare(a.offset, b.offset), cmp.Compare(a.Severity, b.Severity), cmp.Compare(a.Message, b.Message))
	})
	locator := jsondoc.NewLocator(root.Source())
	for index := range l.findings {
		finding := &l.findings[index]
		finding.Line, finding.Column = locator.Locate(finding.offset)
	}
	return slices.Compact(l.findings)
}

// A pointerTrie resolves many pointers in one pass over the document, without an index of its arrays.
type pointerTrie struct {
	children map[string]*pointerTrie
	findings []*Finding
}

func (t *pointerTrie) insertFinding(finding *Finding) {
	for token := range jsontext.Pointer(finding.Pointer).Tokens() {
		if t.children == nil {
			t.children = map[string]*pointerTrie{}
		}
		if t.children[token] == nil {
			t.children[token] = &pointerTrie{}
		}
		t = t.children[token]
	}
	t.findings = append(t.findings, finding)
}

func (t *pointerTrie) resolveOffsets(value jsondoc.Value) {
	for _, finding := range t.findings {
		finding.offset = value.Offset()
	}
	if t.children == nil {
		return
	}
	for child := range value.Children() {
		if subtrie := t.children[child.Name()]; subtrie != nil {
			subtrie.resolveOffsets(child)
		}
	}
}

// A fieldLabel names a value by its last two keys, such as locations[0].phone. It is formatted only if its finding is kept.
type fieldLabel jsondoc.Value

func (l fieldLabel) String() string {
	value := jsondoc.Value(l)
	if !value.Parent().Exists() {
		return "The manifest"
	}
	label := ""
	for keyCount := 0; keyCount < 2 && value.Parent().Exists() && len(label) < 120; value = value.Parent() {
		if value.Parent().Kind() == jsondoc.Array {
			label = "[" + value.Name() + "]" + label
			continue
		}
		label = fmt.Sprintf(".%.60s", value.Name()) + label
		keyCount++
	}
	return strings.TrimPrefix(label, ".")
}

// formatSuggestion returns a "did you mean" clause, or "" if name resembles none of knownNames.
func formatSuggestion(name string, knownNames []string) string {
	if closest := fuzzy.FindClosest(name, knownNames); closest != "" {
		return fmt.Sprintf(" (did you mean %q?)", closest)
	}
	return ""
}
