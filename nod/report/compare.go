package report

import (
	"cmp"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/nodmcp/nod-mcp/nod/compare"
	"github.com/nodmcp/nod-mcp/nod/hours"
	"github.com/nodmcp/nod-mcp/nod/internal/sanitize"
	"github.com/nodmcp/nod-mcp/nod/model"
)

const (
	maxCellBytes       = 300
	maxRowWarningCount = 2
)

// A Comparison is one question put to many businesses.
type Comparison struct {
	Action  string `json:"action"`
	Results []Row  `json:"results"`
	Notices
}

// A Row is one business in a Comparison. It has a verdict, an error or, if its read failed, both.
type Row struct {
	Domain   string          `json:"domain"`
	Verdict  model.Answer    `json:"verdict,omitempty"`
	Reason   string          `json:"reason,omitempty"`
	OpenNow  hours.OpenState `json:"open_now,omitempty"`
	OpenAt   hours.OpenState `json:"open_at,omitempty"`
	Source   model.Source    `json:"source,omitempty"`
	Embedded bool            `json:"embedded,omitzero"`
	Data     jsontext.Value  `json:"data,omitzero"`
	HasMore  bool            `json:"more,omitzero"` // Data is only the start of the response
	Warnings []string        `json:"warnings,omitempty"`
	Error    string          `json:"error,omitempty"`

	excerpt *productExcerpt // Data, if it is a shop's search
}

// NewComparison presents the rows that NewRow built.
func NewComparison(action string, rows []Row) *Comparison {
	comparison := &Comparison{Action: action, Results: rows}
	if slices.ContainsFunc(rows, func(row Row) bool { return row.HasMore }) {
		comparison.addOmitted("Further matches at the businesses marked more; query_business gives them.")
	}
	return comparison
}

// NewRow presents one of rowCount findings. The row refers to no part of the finding.
func NewRow(finding *compare.Finding, rowCount int, now time.Time) Row {
	row := Row{Domain: copyCell(finding.Domain)}
	if lookupError, found := errors.AsType[*model.LookupError](finding.Err); found {
		row.Error = copyCell(lookupError.Lines()[0])
	} else if finding.Err != nil {
		row.Error = copyCell(finding.Err.Error())
	}
	manifest := finding.Manifest
	if manifest == nil {
		return row
	}
	row.Verdict = finding.Verdict.Answer
	row.OpenNow = manifest.Business.OpenAt(now)
	row.OpenAt = finding.Verdict.OpenAt
	row.Source = manifest.Source
	row.Embedded = manifest.Embedded
	if finding.Result == nil {
		row.Reason = textIf(finding.Err == nil, copyCell(finding.Verdict.Reason))
		row.setWarnings(listVerdictWarnings(manifest, finding.Verdict, now), "check_capability")
		return row
	}
	row.setData(finding.Result, rowCount, now)
	row.setWarnings(slices.Concat(finding.Warnings, finding.Result.Response.Warnings, manifest.Warnings(now)), "query_business")
	return row
}

// copyCell copies, because a string from a manifest shares the memory of the whole document.
func copyCell(text string) string { return strings.Clone(sanitize.Truncate(text, maxCellBytes)) }

// setWarnings keeps the first warnings, and names the tool that gives the rest.
func (r *Row) setWarnings(warnings []string, toolName string) {
	for _, warning := range warnings[:min(len(warnings), maxRowWarningCount)] {
		r.Warnings = append(r.Warnings, copyCell(warning))
	}
	if len(warnings) > maxRowWarningCount {
		r.Warnings = append(r.Warnings, "More warnings; "+toolName+" lists them.")
	}
}

func (c *Comparison) writeText(w *textWriter) {
	hasData := slices.ContainsFunc(c.Results, func(row Row) bool { return row.Data != nil })
	w.writeLine(cmp.Or(textIf(hasData, "Results of "), "Verdicts on "), strconv.Quote(c.Action), ":")
	w.writeLine()
	var lines [][]string
	for _, row := range c.Results {
		lines = append(lines, row.formatLines(hasData)...)
	}
	lastTitle := cmp.Or(textIf(hasData, "Notes"), "Reason")
	header := []string{"Domain", "Verdict", "Open now", "Open then", "Product", "Price", "id", "variant_id", "Seller", "URL", lastTitle}
	// A table of verdicts is never padded, since scripts search it for lines such as "| shop.example | no |".
	w.writeMarkdownTable(header, lines, hasData && len(lines) <= maxPaddedRowCount)
}

// formatLines returns the row's lines of the table: one for each product, or else one.
// Beside data, a verdict of yes and an unknown opening state are left out.
func (r *Row) formatLines(hasData bool) [][]string {
	verdict := textIf(!hasData || r.Verdict != model.Yes, cmp.Or(string(r.Verdict), "error"))
	openNow := textIf(!hasData || r.OpenNow != hours.OpenUnknown, string(r.OpenNow))
	note := joinNonEmpty(" ", r.Reason, r.Error, r.formatData(), textIf(r.HasMore, "(more)"), textIf(r.Embedded, "(the embedded demo)"))
	for _, warning := range r.Warnings {
		note = joinNonEmpty(" ", note, "Warning: "+warning)
	}
	businessCells := []string{r.Domain, verdict, openNow, string(r.OpenAt)}
	if r.excerpt == nil || len(r.excerpt.Products) == 0 {
		return [][]string{append(businessCells, "", "", "", "", "", "", note)}
	}
	products := slices.Clone(r.excerpt.Products)
	if r.excerpt.Cheapest != nil {
		products = append(products, *r.excerpt.Cheapest)
		note = joinNonEmpty(" ", "Cheapest of the first page.", note)
	}
	lines := make([][]string, len(products))
	for index, product := range products {
		lines[index] = slices.Concat(businessCells, []string{
			product.Title, formatProductPrice(&product), product.ID, product.VariantID, product.Seller, product.URL,
			textIf(index == len(products)-1, note),
		})
	}
	return lines
}

// formatData returns what the Notes cell says of Data. Products have their own cells, and text is shown without JSON's escapes.
func (r *Row) formatData() string {
	if r.excerpt != nil {
		return textIf(len(r.excerpt.Products) == 0, "No products match.")
	}
	var text string
	if json.Unmarshal(r.Data, &text) == nil {
		return textIf(text != "", `"`+text+`"`)
	}
	return string(r.Data)
}
