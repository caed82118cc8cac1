package format

import (
	"fmt"
	"slices"
	"strings"

	"github.com/nodmcp/nod-mcp/nod/internal/jsondoc"
	"github.com/nodmcp/nod-mcp/nod/internal/spec"
)

// Many values can share one long path, so these limits keep their paths from outgrowing the document.
const (
	maxPathSegments = 12
	maxSegmentRunes = 60
	maxPointerBytes = 1000
)

var pointerEscaper = strings.NewReplacer("~", "~0", "/", "~1")

// BuildFieldPath returns the dotted path of value. It omits the commerce extension's key, so that both versions have the same paths.
func BuildFieldPath(value jsondoc.Value) string {
	segments, _ := appendLastSegments(make([]string, 0, maxPathSegments), value)
	if len(segments) > 2 && segments[0] == spec.KeyExtensions && segments[1] == spec.CommerceExtension {
		segments = segments[2:]
	}
	for i, segment := range segments {
		if len(segment) > maxSegmentRunes {
			segments[i] = fmt.Sprintf("%.*s…", maxSegmentRunes, segment)
		}
	}
	return strings.Join(segments, ".")
}

// BuildPointer returns the RFC 6901 pointer of value, or "" if it is too long.
func BuildPointer(value jsondoc.Value) string {
	segments, isComplete := appendLastSegments(make([]string, 0, maxPathSegments), value)
	pointer := make([]byte, 0, 128)
	for _, segment := range segments {
		if strings.ContainsAny(segment, "~/") {
			segment = pointerEscaper.Replace(segment)
		}
		pointer = append(append(pointer, '/'), segment...)
	}
	if !isComplete || len(pointer) > maxPointerBytes {
		return ""
	}
	return string(pointer)
}

// appendLastSegments appends the end of value's path to the empty slice segments, and reports whether that is all of it.
// An ellipsis stands for the rest.
func appendLastSegments(segments []string, value jsondoc.Value) ([]string, bool) {
	for ; value.Parent().Exists(); value = value.Parent() {
		if len(segments) == maxPathSegments || value.KeyBytes() > maxPointerBytes {
			segments = append(segments, "…")
			break
		}
		segments = append(segments, value.Name())
	}
	slices.Reverse(segments)
	return segments, !value.Parent().Exists()
}
