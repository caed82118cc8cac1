// Package generate writes v0.2 manifests for publishers: a new draft, or the migration of a v0.1 manifest.
package generate

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
)

const (
	schemaURL = "https://opennod.ai/schema/nod/v0.2.json"
	// maxNotes keeps a manifest with thousands of findings from flooding the terminal.
	maxNotes = 40
)

// Facts are what a publisher states. Each one that is not empty overrides what could be inferred.
type Facts struct {
	Name     string
	URL      string
	NAICS    string // a code of the 2022 edition, such as 722511
	Category string // a Google Business Profile category, such as Bistro
}

// A Draft is a generated manifest, and what its publisher should review.
type Draft struct {
	File    []byte
	Notes   []string
	IsValid bool // package lint finds no error in File
}

// addNote ignores a note that it already has.
func (d *Draft) addNote(format string, args ...any) {
	if len(d.Notes) > maxNotes {
		return
	}
	note := fmt.Sprintf(format, args...)
	if len(d.Notes) == maxNotes {
		note = "There is more to review; run nod-mcp validate on the output."
	}
	if !slices.Contains(d.Notes, note) {
		d.Notes = append(d.Notes, note)
	}
}

// inferFact returns stated if it is not empty. Otherwise it returns inferred, with a note that gives the basis.
func (d *Draft) inferFact(stated, inferred, field, basis string) string {
	if stated != "" || inferred == "" {
		return stated
	}
	d.addNote("Inferred %s %q from %s; replace it if another fits better.", field, inferred, basis)
	return inferred
}

func (f Facts) trimSpace() Facts {
	return Facts{
		Name:     strings.TrimSpace(f.Name),
		URL:      strings.TrimSpace(f.URL),
		NAICS:    strings.TrimSpace(f.NAICS),
		Category: strings.TrimSpace(f.Category),
	}
}

// requireFlags returns an error that names each flag whose value is empty.
func requireFlags(valuesByFlag map[string]string) error {
	var missing []string
	for flag, value := range valuesByFlag {
		if value == "" {
			missing = append(missing, flag)
		}
	}
	if len(missing) == 0 {
		return nil
	}
	slices.Sort(missing)
	return fmt.Errorf("a manifest needs facts that are not known; give %s (NAICS codes are at census.gov/naics)", strings.Join(missing, ", "))
}

// formatCategory turns an identifier such as ShoeStore or professional_services into a category's name.
func formatCategory(identifier string) string {
	var category []rune
	for index, r := range identifier {
		switch {
		case r == '_':
			r = ' '
		case index == 0:
			r = unicode.ToUpper(r)
		case unicode.IsUpper(r) && unicode.IsLower(category[len(category)-1]):
			category = append(category, ' ')
		}
		category = append(category, r)
	}
	return string(category)
}
