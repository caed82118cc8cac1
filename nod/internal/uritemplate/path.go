package uritemplate

import (
	"net/url"
	"slices"
	"strings"
)

// A Path is the host and the path segments of a URL or a template. A segment may hold {variables}.
type Path []string

// ParsePath returns the normalized host and the decoded, non-empty path segments of an absolute URL or template.
// Text that starts with "/" has no host.
func ParsePath(text string) Path {
	text, _, _ = strings.Cut(text, "{&")
	if index := strings.IndexAny(text, "?#"); index >= 0 {
		text = strings.TrimSuffix(text[:index], "{")
	}
	var path Path
	if _, rest, isAbsolute := strings.Cut(text, "://"); isAbsolute && !strings.HasPrefix(text, "/") {
		var host string
		host, text, _ = strings.Cut(rest, "/")
		path = append(path, strings.TrimPrefix(strings.TrimSuffix(strings.ToLower(host), ":443"), "www."))
	}
	for segment := range strings.SplitSeq(strings.ReplaceAll(text, "{/", "/{"), "/") {
		if decoded, err := url.PathUnescape(segment); err == nil {
			segment = decoded
		}
		if segment != "" {
			path = append(path, segment)
		}
	}
	return path
}

// Match reports whether every segment of other fits the same segment of p, in which a variable stands for any text.
func (p Path) Match(other Path) bool {
	if len(p) != len(other) {
		return false
	}
	// Paths of one API differ most at the end.
	for index, pattern := range slices.Backward(p) {
		if !matchSegment(pattern, other[index]) {
			return false
		}
	}
	return true
}

// matchSegment does not call Parse, since it runs for every operation of a document and must not allocate.
func matchSegment(pattern, segment string) bool {
	prefix, pattern, hasVariable := strings.Cut(pattern, "{")
	if !hasVariable {
		return prefix == segment
	}
	rest, isMatch := strings.CutPrefix(segment, prefix)
	for isMatch {
		var literal string
		_, pattern, _ = strings.Cut(pattern, "}")
		literal, pattern, hasVariable = strings.Cut(pattern, "{")
		if !hasVariable {
			return strings.HasSuffix(rest, literal)
		}
		_, rest, isMatch = strings.Cut(rest, literal)
	}
	return false
}

// GetVariableName returns the name in a segment that is exactly one {variable}, or "".
func GetVariableName(segment string) string {
	parts := Parse(segment)
	isOneExpression := len(parts) == 2 && parts[0].Literal == "" && parts[1].Literal == ""
	if !isOneExpression || len(parts[0].Variables) != 1 {
		return ""
	}
	return parts[0].Variables[0].Name
}
