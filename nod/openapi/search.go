package openapi

import (
	"slices"
	"strings"
	"unicode"

	"github.com/nodmcp/nod-mcp/nod/internal/uritemplate"
)

// Search returns the operations that contain every word of query. Those with the words in their path, ID or summary
// come first. An empty query matches all.
func (d *Document) Search(query string) []*Operation {
	words := strings.FieldsFunc(strings.ToLower(query), func(r rune) bool { return unicode.IsSpace(r) || r == ',' })
	for index, word := range words {
		if len(word) > 3 {
			words[index] = strings.TrimSuffix(word, "s") // "refunds" finds "refund"
		}
	}
	var headlineMatches, proseMatches []*Operation
	for index := range d.Operations {
		switch operation := &d.Operations[index]; {
		case containsAllWords(words, operation.headline, ""):
			headlineMatches = append(headlineMatches, operation)
		case containsAllWords(words, operation.headline, operation.prose):
			proseMatches = append(proseMatches, operation)
		}
	}
	return append(headlineMatches, proseMatches...)
}

func containsAllWords(words []string, headline, prose string) bool {
	return !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(headline, word) && !strings.Contains(prose, word) })
}

// FindByName returns the operation that an operationId or "METHOD /path" names, or nil.
func (d *Document) FindByName(name string) *Operation {
	name = strings.TrimSpace(name)
	method, path, _ := strings.Cut(name, " ")
	path = strings.TrimSpace(path)
	var caseInsensitiveMatch *Operation
	for index := range d.Operations {
		operation := &d.Operations[index]
		if operation.ID == name || (operation.Path == path && strings.EqualFold(operation.Method, method)) {
			return operation
		}
		if caseInsensitiveMatch == nil && strings.EqualFold(operation.ID, name) {
			caseInsensitiveMatch = operation
		}
	}
	return caseInsensitiveMatch
}

// FindByEndpoint returns the operation that serves a method at an absolute URL or URI template, or nil.
// The names of variables need not agree, and a concrete path wins over a templated one: /orders/mine over /orders/{id}.
func (d *Document) FindByEndpoint(method, endpoint string) *Operation {
	path := uritemplate.ParsePath(endpoint)
	// Operations share lists of servers, so each list is compared once with each prefix of path.
	type serverQuery struct {
		list         *server
		prefixLength int
	}
	isServed := map[serverQuery]bool{}
	var best *Operation
	for index := range d.Operations {
		operation := &d.Operations[index]
		prefixLength := len(path) - len(operation.segments)
		isBetter := best == nil || operation.literalByteCount > best.literalByteCount
		if operation.Method != method || !isBetter || prefixLength < 1 || !operation.segments.Match(path[prefixLength:]) {
			continue
		}
		query := serverQuery{list: &operation.servers[0], prefixLength: prefixLength}
		if _, isKnown := isServed[query]; !isKnown {
			isServed[query] = slices.ContainsFunc(operation.servers, func(s server) bool { return s.matchPrefix(path[:prefixLength]) })
		}
		if isServed[query] {
			best = operation
		}
	}
	return best
}

func countLiteralBytes(path uritemplate.Path) int {
	byteCount := 0
	for _, segment := range path {
		for _, part := range uritemplate.Parse(segment) {
			byteCount += len(part.Literal)
		}
	}
	return byteCount
}

// MapPathVariables returns, for each variable that is a whole path segment of endpoint, the operation's name for it.
// For /orders/{id} and the operation /orders/{orderId}, it maps "id" to "orderId".
func (o *Operation) MapPathVariables(endpoint string) map[string]string {
	path := uritemplate.ParsePath(endpoint)
	names := map[string]string{}
	for index, segment := range path[max(len(path)-len(o.segments), 0):] {
		endpointName := uritemplate.GetVariableName(segment)
		operationName := uritemplate.GetVariableName(o.segments[index])
		if endpointName != "" && operationName != "" {
			names[endpointName] = operationName
		}
	}
	return names
}
