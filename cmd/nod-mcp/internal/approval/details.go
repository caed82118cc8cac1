package approval

import (
	"bytes"
	"encoding/json/jsontext"
	"iter"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Bounds on what is laid out as fields and tables. The exact request shows the rest.
const (
	maxDepth       = 3
	maxColumnCount = 6
	maxRowCount    = 100 // fields and table rows together
)

// details is JSON laid out for a person: each list of objects as a table, and every other value as a labelled field.
type details struct {
	Tables      []table
	Fields      []field
	IsTruncated bool

	rowCount int
}

type field struct{ Label, Value string }

type table struct {
	Label   string
	Columns []string
	Rows    [][]string
}

// addValue lays out value under label. The members of an object become fields such as "Address › City", down to maxDepth.
func (d *details) addValue(label string, value jsontext.Value, depth int) {
	canNest := depth < maxDepth
	if canNest && value.Kind() == '[' && d.addTable(label, value) {
		return
	}
	hasMembers := false
	if canNest && value.Kind() == '{' {
		for name, member := range iterateChildren(value) {
			hasMembers = true
			d.addValue(strings.TrimPrefix(label+" › "+formatLabel(name), " › "), member, depth+1)
		}
	}
	if !hasMembers && d.reserveRow() {
		d.Fields = append(d.Fields, field{Label: label, Value: formatValue(value)})
	}
}

func (d *details) reserveRow() bool {
	d.rowCount++
	d.IsTruncated = d.rowCount > maxRowCount
	return !d.IsTruncated
}

// addTable reports false, and adds nothing, unless list holds only objects with at most maxColumnCount names among them.
func (d *details) addTable(label string, list jsontext.Value) bool {
	var names []string
	for _, element := range iterateChildren(list) {
		if element.Kind() != '{' {
			return false
		}
		for name := range iterateChildren(element) {
			if !slices.Contains(names, name) {
				names = append(names, name)
			}
			if len(names) > maxColumnCount {
				return false
			}
		}
	}
	if len(names) == 0 {
		return false
	}
	added := table{Label: label}
	for _, name := range names {
		added.Columns = append(added.Columns, formatLabel(name))
	}
	for _, element := range iterateChildren(list) {
		if !d.reserveRow() {
			break
		}
		row := make([]string, len(names))
		for name, member := range iterateChildren(element) {
			// A repeated name shows all its values, since businesses differ in which one they read.
			cell := &row[slices.Index(names, name)]
			*cell = strings.TrimPrefix(formatText(*cell, maxValueLength)+" / "+formatValue(member), " / ")
		}
		added.Rows = append(added.Rows, row)
	}
	if len(added.Rows) > 0 {
		d.Tables = append(d.Tables, added)
	}
	return true
}

// iterateChildren yields the members of an object in their order, or the elements of a list with empty names.
func iterateChildren(container jsontext.Value) iter.Seq2[string, jsontext.Value] {
	return func(yield func(string, jsontext.Value) bool) {
		decoder := jsontext.NewDecoder(bytes.NewBuffer(container), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
		if _, err := decoder.ReadToken(); err != nil {
			return
		}
		for {
			name := ""
			if container.Kind() == '{' {
				token, err := decoder.ReadToken()
				if err != nil || token.Kind() != '"' {
					return
				}
				name = token.String()
			}
			child, err := decoder.ReadValue() // it fails at the closing bracket
			if err != nil || !yield(name, child.Clone()) {
				return
			}
		}
	}
}

// formatValue shows a string without its quotes, and any other value as compact JSON.
func formatValue(value jsontext.Value) string {
	if text, err := jsontext.AppendUnquote(nil, value); err == nil && len(text) > 0 {
		return formatProse(string(text), maxValueLength)
	}
	compact := value.Clone()
	_ = compact.Compact() // invalid JSON is shown as it is
	return formatProse(string(compact), maxValueLength)
}

var acronyms = []string{"id", "pii", "sku", "url"}

// formatLabel writes "order_id" as "Order ID".
func formatLabel(name string) string {
	words := strings.Fields(strings.ReplaceAll(formatText(name, maxLabelLength), "_", " "))
	if len(words) == 0 {
		return `"` + formatText(name, maxLabelLength) + `"`
	}
	for index, word := range words {
		if slices.Contains(acronyms, word) {
			words[index] = strings.ToUpper(word)
		}
	}
	label := strings.Join(words, " ")
	first, size := utf8.DecodeRuneInString(label)
	return string(unicode.ToUpper(first)) + label[size:]
}
