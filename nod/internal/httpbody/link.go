package httpbody

import (
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync"
)

const parameterPattern = `;\s*([^\s;,=]+)\s*(?:=\s*(?:"((?:[^"\\]|\\.)*)"|([^\s;,]*)))?\s*`

// The grammar of RFC 8288, section 3. A target and a quoted value may hold commas and semicolons.
var (
	linkRegexp      = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`<([^>]*)>\s*((?:` + parameterPattern + `)*)`) })
	parameterRegexp = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(parameterPattern) })
)

// FindLink returns the target of the first link in a Link header that has the given relation, or "". It may be a relative URL.
func FindLink(header http.Header, relation string) string {
	for _, value := range header.Values("Link") {
		for _, link := range linkRegexp().FindAllStringSubmatch(value, -1) {
			if slices.Contains(listRelations(link[2]), relation) {
				return link[1]
			}
		}
	}
	return ""
}

// listRelations returns the relation types in a link's parameters. Only the first rel counts.
func listRelations(parameters string) []string {
	for _, parameter := range parameterRegexp().FindAllStringSubmatch(parameters, -1) {
		if strings.EqualFold(parameter[1], "rel") {
			return strings.Fields(strings.ToLower(parameter[2] + parameter[3]))
		}
	}
	return nil
}
