package report

import (
	"strings"
	"unicode/utf8"

	"github.com/nodmcp/nod-mcp/nod/internal/sanitize"
)

const (
	// maxPaddedWidth keeps one long cell from widening its whole column.
	maxPaddedWidth = 50
	// maxPaddedRowCount is about one screen. A longer table is not padded, to stay within the size of a result.
	maxPaddedRowCount = 40
)

// writeTable writes a Markdown table whose columns line up in a terminal, unless it is long.
func (w *textWriter) writeTable(header []string, rows [][]string) {
	w.writeMarkdownTable(header, rows, len(rows) <= maxPaddedRowCount)
}

// writeMarkdownTable leaves out a column that is empty in every row.
func (w *textWriter) writeMarkdownTable(header []string, rows [][]string, isPadded bool) {
	if len(rows) == 0 {
		return
	}
	var columns [][]string
	for columnIndex, title := range header {
		column := []string{title, "---"}
		isUsed := false
		for _, row := range rows {
			column = append(column, escapeCell(row[columnIndex]))
			isUsed = isUsed || row[columnIndex] != ""
		}
		if isUsed {
			columns = append(columns, column)
		}
	}
	if len(columns) == 0 {
		return
	}
	if isPadded {
		for _, column := range columns {
			padColumn(column)
		}
	}
	for rowIndex := range columns[0] {
		cells := make([]string, len(columns))
		for columnIndex, column := range columns {
			cells[columnIndex] = column[rowIndex]
		}
		w.writeLine("| ", strings.Join(cells, " | "), " |")
	}
}

// escapeCell keeps a business's text inside its cell. It sanitizes first, so that sanitizing cannot undo an escape.
func escapeCell(text string) string {
	return strings.ReplaceAll(strings.ReplaceAll(sanitize.Line(text), `\`, `\\`), "|", `\|`)
}

// padColumn pads each cell to the column's width. The second cell is the rule below the title.
func padColumn(column []string) {
	width := 0
	for _, cell := range column {
		width = max(width, min(utf8.RuneCountInString(cell), maxPaddedWidth))
	}
	column[1] = strings.Repeat("-", width)
	for index, cell := range column {
		column[index] += strings.Repeat(" ", max(width-utf8.RuneCountInString(cell), 0))
	}
}
