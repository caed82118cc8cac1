// Package format holds what the format parsers below it share. Each parser takes bytes and returns a model.Manifest.
package format

import (
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/nodmcp/nod-mcp/nod/internal/jsondoc"
	"github.com/nodmcp/nod-mcp/nod/model"
)

const (
	// MaxListLength is how many elements of a list are read. An element takes far more memory in the model than in JSON.
	MaxListLength = 10_000
	maxWarnings   = 200
)

// A Builder fills in a Manifest, and records a warning for each part that it cannot read.
type Builder struct {
	*model.Manifest
	Base *url.URL // relative URLs resolve against it
}

// NewBuilder returns the builder of an empty manifest whose relative URLs resolve against base.
func NewBuilder(domain model.Domain, source model.Source, base string) *Builder {
	builder := &Builder{Manifest: &model.Manifest{Domain: domain, Source: source, IsInferred: source != model.SourceNOD}, Base: &url.URL{}}
	builder.SetBase(base)
	return builder
}

// SetBase replaces Base, unless base is no URL.
func (b *Builder) SetBase(base string) {
	if parsed, err := url.Parse(base); err == nil {
		b.Base = parsed
	}
}

// AddWarning records a warning about the whole document.
func (b *Builder) AddWarning(format string, args ...any) {
	b.AddWarningAt(jsondoc.Value{}, format, args...)
}

// AddWarningAt records a warning about value, once.
func (b *Builder) AddWarningAt(value jsondoc.Value, format string, args ...any) {
	if len(b.ParseWarnings) >= maxWarnings {
		return
	}
	warning := model.ParseWarning{Pointer: BuildPointer(value), Message: fmt.Sprintf(format, args...)}
	if !slices.Contains(b.ParseWarnings, warning) {
		b.ParseWarnings = append(b.ParseWarnings, warning)
	}
}

// WarnUnreadable records that value is not what expected describes, such as "an object".
func (b *Builder) WarnUnreadable(value jsondoc.Value, expected string) {
	if len(b.ParseWarnings) < maxWarnings { // saves formatting the path
		b.AddWarningAt(value, "%s could not be read: it should be %s.", BuildFieldPath(value), expected)
	}
}

// IsPastLimit reports whether element, which has count elements before it, is past limit. If so, it records a warning.
func (b *Builder) IsPastLimit(element jsondoc.Value, count, limit int) bool {
	if count >= limit {
		b.AddWarningAt(element.Parent(), "Entries of %s past the limit of %d were not read.", BuildFieldPath(element.Parent()), limit)
	}
	return count >= limit
}

// ReadObject returns value if it is an object, and the absent value otherwise.
func (b *Builder) ReadObject(value jsondoc.Value) jsondoc.Value {
	if value.Kind() == jsondoc.Object {
		return value
	}
	if value.Given() {
		b.WarnUnreadable(value, "an object")
	}
	return jsondoc.Value{}
}

// ReadText reads a string. A number is taken as written, as for a postal code.
func (b *Builder) ReadText(value jsondoc.Value) string {
	if value.Kind() == jsondoc.Number {
		return value.Raw()
	}
	if value.Given() && value.Kind() != jsondoc.String {
		b.WarnUnreadable(value, "text")
	}
	return strings.TrimSpace(value.Text())
}

// ReadTexts reads a list of strings, or a single one. It leaves out empty strings.
func (b *Builder) ReadTexts(value jsondoc.Value) []string {
	if !value.Given() {
		return nil
	}
	texts := make([]string, 0, min(value.Count(), 16))
	for item := range value.Items() {
		if b.IsPastLimit(item, len(texts), MaxListLength) {
			break
		}
		if text := b.ReadText(item); text != "" {
			texts = append(texts, text)
		}
	}
	return texts
}

// ReadLink reads the URL of a page for people.
func (b *Builder) ReadLink(value jsondoc.Value) string {
	text := b.ReadText(value)
	link := ResolveURL(b.Base, text)
	if link == "" && text != "" {
		b.WarnUnreadable(value, "a web address")
	}
	return link
}

// ResolveEndpoint resolves text to an HTTPS URL, or returns "".
// A relative endpoint starts with "/", "./" or "../", since a word such as "disabled" is a valid relative URL too.
func (b *Builder) ResolveEndpoint(text string) string {
	text = strings.TrimSpace(text)
	firstSegment, _, hasSlash := strings.Cut(text, "/")
	isURL := hasSlash && (firstSegment == "" || firstSegment == "." || firstSegment == ".." || strings.EqualFold(firstSegment, "https:"))
	if resolved := ResolveURL(b.Base, text); isURL && IsHTTPS(resolved) {
		return resolved
	}
	return ""
}

// RemoveDuplicates keeps the first of each name, in place.
func RemoveDuplicates(names []string) []string {
	seen := make(map[string]bool, len(names))
	return slices.DeleteFunc(names, func(name string) bool {
		isDuplicate := seen[name]
		seen[name] = true
		return isDuplicate
	})
}
