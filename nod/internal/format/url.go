package format

import (
	"net/url"
	"strings"
	"unicode"

	"github.com/nodmcp/nod-mcp/nod/model"
)

// MaxURLLength is the limit of a URL, in bytes.
const MaxURLLength = 2000

// ResolveURL makes reference an absolute HTTP or HTTPS URL with a fixed host, or returns "".
// URI template expressions, such as {id} and {?branch}, stay as written.
func ResolveURL(base *url.URL, reference string) string {
	reference = strings.TrimSpace(reference)
	if resolved := resolvePlainURL(base, reference); resolved != "" {
		return resolved
	}
	// net/url would escape the braces, so only the text before the first expression is resolved.
	literal, _, isTemplate := strings.Cut(reference, "{")
	expressions := reference[len(literal):]
	if literal == "" || len(reference) > MaxURLLength || strings.ContainsFunc(reference, isForbiddenInURL) {
		return ""
	}
	parsed, err := url.Parse(literal)
	if err != nil {
		return ""
	}
	if parsed.IsAbs() {
		literal = parsed.Scheme + literal[len(parsed.Scheme):] // Scheme is in lower case
	} else {
		parsed = base.ResolveReference(parsed)
		literal = parsed.String()
	}
	if isTemplate && parsed.Path == "" && !strings.ContainsAny(literal, "?#") {
		// The expression follows the host. Only a query expression is sure to leave the host unchanged.
		if !strings.HasPrefix(expressions, "{?") {
			return ""
		}
		literal += "/"
	}
	isWebURL := (parsed.Scheme == "https" || parsed.Scheme == "http") && parsed.User == nil
	// The host is read from the result, since net/url accepts hosts in a relative reference, such as "//::", that it then refuses.
	if !isWebURL || model.HostOf(literal) == "" || len(literal)+len(expressions) > MaxURLLength {
		return ""
	}
	if _, err := url.PathUnescape(expressions); err != nil {
		return ""
	}
	return literal + expressions
}

// isForbiddenInURL reports whether r is a space, an invisible character or a backslash, which browsers read as a slash.
func isForbiddenInURL(r rune) bool {
	return r <= ' ' || r == '\\' || (r > '~' && !unicode.IsPrint(r))
}

// resolvePlainURL resolves the usual endpoint without parsing it, and returns "" for any other.
// That is an ASCII path with no escape or dot segment, alone or after the base's own HTTPS origin.
func resolvePlainURL(base *url.URL, reference string) string {
	const scheme = "https://"
	if base.Scheme != "https" || base.Hostname() == "" || base.User != nil || len(scheme)+len(base.Host)+len(reference) > MaxURLLength {
		return ""
	}
	path := reference
	if rest, isAbsolute := strings.CutPrefix(reference, scheme); isAbsolute && strings.HasPrefix(rest, base.Host) {
		path = rest[len(base.Host):]
	}
	isSpecial := func(r rune) bool { return r <= '%' || r > '~' || r == '\\' }
	switch {
	case !strings.HasPrefix(path, "/") || strings.HasPrefix(path, "//") || strings.ContainsFunc(path, isSpecial):
		return ""
	case path != reference:
		return reference
	case strings.Contains(path, "/."):
		return ""
	}
	return scheme + base.Host + path
}

// IsHTTPS reports whether a URL from ResolveURL has the scheme https.
func IsHTTPS(resolved string) bool { return strings.HasPrefix(resolved, "https://") }
