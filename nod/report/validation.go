package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/nodmcp/nod-mcp/nod/internal/sanitize"
	"github.com/nodmcp/nod-mcp/nod/lint"
)

// maxFindings is how many findings fit a tool's result.
const maxFindings = 80

var severityColors = map[lint.Severity]string{lint.Error: "\x1b[1;31m", lint.Warning: "\x1b[1;33m"}

const resetColor = "\x1b[0m"

// A Validation is what a publisher is told about one manifest.
type Validation struct {
	Input    string           `json:"input"`
	Valid    bool             `json:"valid"`
	Level    int              `json:"level"`
	NextStep string           `json:"next_step,omitempty"`
	Findings []lint.Finding   `json:"findings"`
	Actions  []VerdictPreview `json:"actions,omitempty"`
	Error    string           `json:"error,omitempty"` // why the input could not be read
	Notices

	errorCount, warningCount int
	usesColor                bool
}

// NewValidation presents the result for the manifest that input names.
func NewValidation(input string, result lint.Result) *Validation {
	v := &Validation{Input: input, Valid: result.Valid(), Level: result.Level, NextStep: result.NextStep, Findings: result.Findings}
	for _, finding := range result.Findings {
		if finding.Severity == lint.Error {
			v.errorCount++
		} else {
			v.warningCount++
		}
	}
	if result.Manifest != nil {
		v.Actions = previewVerdicts(result.Manifest, &v.Notices)
	}
	return v
}

// TruncateFindings keeps as many findings as fit a tool's result, errors before warnings, and returns v.
func (v *Validation) TruncateFindings() *Validation {
	if len(v.Findings) <= maxFindings {
		return v
	}
	v.addOmitted("%d more findings; fix these and validate again, or run `nod-mcp validate`, which prints more.", len(v.Findings)-maxFindings)
	// "error" sorts before "warning".
	bySeverity := slices.SortedStableFunc(slices.Values(v.Findings), func(a, b lint.Finding) int { return cmp.Compare(a.Severity, b.Severity) })
	v.Findings = slices.Clone(bySeverity[:maxFindings])
	return v
}

// RenderAll gives both forms with every finding, whatever their size, for a terminal or CI.
func (v *Validation) RenderAll(usesColor bool) Result {
	v.usesColor = usesColor
	return Result{Text: renderText(v, targetBytes), JSON: sanitizeResult(marshalJSON(v), targetBytes)}
}

func (v *Validation) writeText(w *textWriter) {
	for _, finding := range v.Findings {
		position := fmt.Sprintf("%s:%d:%d: ", v.Input, finding.Line, finding.Column)
		severity := string(finding.Severity)
		if v.usesColor {
			severity = severityColors[finding.Severity] + severity + resetColor
		}
		// writeLine would remove the escape sequences.
		w.WriteString(sanitize.Truncate(sanitize.Line(position), w.limit) + severity)
		w.writeLine(": ", finding.Message, " [", finding.Code, "]")
	}
	counts := formatCount(v.errorCount, "error") + ", " + formatCount(v.warningCount, "warning")
	if v.Valid {
		w.writeLine(v.Input, " is valid: ", counts, fmt.Sprintf(". Conformance level %d of 5.", v.Level))
	} else {
		w.writeLine(v.Input, " is not valid: ", counts, ".")
	}
	w.writeField("Next step", v.NextStep)
	var lines []string
	for _, preview := range v.Actions {
		answer := strings.ToUpper(string(preview.Verdict))
		login := textIf(preview.Login != "", "To send a credential there, each user must run: "+preview.Login)
		lines = append(lines, preview.Action+": "+joinNonEmpty(". ", answer, joinNonEmpty(" ", preview.Reason, login)))
	}
	w.writeList("What an agent will be told", lines)
}

// A ValidationTally counts the results of several inputs.
type ValidationTally struct {
	CleanCount      int
	WarningCount    int // valid, with at least one warning
	InvalidCount    int
	UnreadableCount int
}

// Add counts one input.
func (t *ValidationTally) Add(v *Validation) {
	switch {
	case v.Error != "":
		t.UnreadableCount++
	case !v.Valid:
		t.InvalidCount++
	case len(v.Findings) > 0:
		t.WarningCount++
	default:
		t.CleanCount++
	}
}

func (t *ValidationTally) String() string {
	validCount := t.CleanCount + t.WarningCount
	return fmt.Sprintf("Checked %s: %d valid (%d with warnings), %d invalid, %d unreadable.",
		formatCount(validCount+t.InvalidCount+t.UnreadableCount, "input"), validCount, t.WarningCount, t.InvalidCount, t.UnreadableCount)
}

func formatCount(count int, noun string) string {
	return fmt.Sprintf("%d %s%s", count, noun, textIf(count != 1, "s"))
}
