package approval

import (
	"fmt"
	"strings"
	"text/tabwriter"
)

// formatMarkdown is the message of a client's form, which some clients render as Markdown and others show as it is.
// All text of the business or the agent stands in code fences. A domain has no backtick, so a code span holds it.
func formatMarkdown(view *promptView) string {
	return fmt.Sprintf("%s at `%s`?\n\n%s\n\nThe exact request:\n\n%s",
		view.Title, view.Domain, encloseInFence(formatFacts(view)), encloseInFence(formatRequest(view)))
}

// formatPlainText is the terminal's prompt.
func formatPlainText(view *promptView) string {
	return fmt.Sprintf("%s at %s?\n\n%s\nThe exact request:\n\n%s",
		view.Title, view.Domain, indentLines(formatFacts(view)), indentLines(formatRequest(view)))
}

// encloseInFence uses a fence that is longer than any run of backticks in lines, so that nothing in them can close it.
func encloseInFence(lines string) string {
	longestRun := 2
	for run := range strings.FieldsFuncSeq(lines, func(r rune) bool { return r != '`' }) {
		longestRun = max(longestRun, len(run))
	}
	fence := strings.Repeat("`", longestRun+1)
	return fence + "\n" + lines + fence
}

func indentLines(lines string) string {
	var indented strings.Builder
	for line := range strings.Lines(lines) {
		if line != "\n" {
			indented.WriteString("  ")
		}
		indented.WriteString(line)
	}
	return indented.String()
}

// formatFacts indents the agent's fields under a heading, so that a param named "Price" cannot pass for our own line.
func formatFacts(view *promptView) string {
	var text strings.Builder
	fmt.Fprintf(&text, "Business: %s", view.Domain)
	if view.BusinessName != "" {
		fmt.Fprintf(&text, ", which calls itself “%s”", view.BusinessName)
	}
	if view.IsDemo {
		text.WriteString(" (built-in demo: nothing is charged)")
	}
	fmt.Fprintf(&text, "\nAction: %s\n", view.Action)
	if view.Price != "" {
		fmt.Fprintf(&text, "Price: %s (%s)\n", view.Price, view.PriceSource)
	}
	for _, warning := range view.Warnings {
		fmt.Fprintf(&text, "Warning: %s\n", warning)
	}
	if details := formatDetails(view.Details); details != "" {
		fmt.Fprintf(&text, "Details:\n%s", indentLines(details))
	}
	for _, term := range view.Terms {
		fmt.Fprintf(&text, "%s: %s\n", term.Label, term.Value)
	}
	for _, reason := range view.Reasons {
		fmt.Fprintf(&text, "Why you are asked: %s\n", reason)
	}
	return text.String()
}

func formatDetails(details details) string {
	var text strings.Builder
	for _, table := range details.Tables {
		var rows strings.Builder
		columns := tabwriter.NewWriter(&rows, 0, 0, 2, ' ', 0)
		fmt.Fprintln(columns, strings.Join(table.Columns, "\t"))
		for _, row := range table.Rows {
			fmt.Fprintln(columns, strings.Join(row, "\t"))
		}
		_ = columns.Flush() // a strings.Builder never fails
		fmt.Fprintf(&text, "%s:\n%s", table.Label, indentLines(rows.String()))
	}
	for _, field := range details.Fields {
		fmt.Fprintf(&text, "%s: %s\n", field.Label, field.Value)
	}
	if details.IsTruncated {
		text.WriteString("More rows are left out here. Read the exact request.\n")
	}
	return text.String()
}

func formatRequest(view *promptView) string {
	request := strings.Join(view.RequestLines, "\n") + "\n"
	if view.RequestBody != "" {
		request += "\n" + view.RequestBody + "\n"
	}
	return request
}
