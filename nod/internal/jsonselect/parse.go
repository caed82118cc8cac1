// Package jsonselect runs an RFC 9535 JSONPath over a document, in document order and in bounded time and memory.
package jsonselect

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/theory/jsonpath"
	"github.com/theory/jsonpath/spec"
)

const (
	maxExpressionBytes = 1000
	// maxExactInteger is where a float64, which filters compare, starts to merge neighbouring integers.
	maxExactInteger = 1 << 53
)

// A Path is a parsed JSONPath. One goroutine at a time may run it.
type Path struct {
	segments       []*spec.Segment
	hasFilter      bool
	filterUsesRoot bool
	timer          workTimer
}

var (
	getStringLiteralPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'`) })
	getLongIntegerPattern   = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[=<>(,?!&|]\s*-?(\d{16,})\b`) })
)

// Parse reads a JSONPath. It refuses a filter that could take unbounded time on a single value, where the timer cannot stop it.
func Parse(expression string) (*Path, error) {
	if len(expression) > maxExpressionBytes {
		return nil, fmt.Errorf("select is longer than the limit of %d bytes; shorten it", maxExpressionBytes)
	}
	path := &Path{}
	parsed, err := jsonpath.NewParser(jsonpath.WithRegistry(newRegistry(&path.timer))).Parse(expression)
	if err != nil {
		return nil, fmt.Errorf("select is not a valid JSONPath (%w); write it like $.items[?@.price < 15].name", err)
	}
	path.segments = parsed.Query().Segments()
	skeleton := getStringLiteralPattern().ReplaceAllString(expression, `""`)
	path.hasFilter = strings.Contains(skeleton, "?")
	path.filterUsesRoot = strings.Count(skeleton, "$") > 1
	for _, match := range getLongIntegerPattern().FindAllStringSubmatch(skeleton, -1) {
		// ParseUint returns its largest value for a number that is out of range.
		if integer, _ := strconv.ParseUint(match[1], 10, 64); integer >= maxExactInteger {
			return nil, fmt.Errorf("select cannot compare %s exactly, since it is 2^53 or more; filter on another field, or pass it in params", match[1])
		}
	}
	return path, checkFilterCost(skeleton)
}

// checkFilterCost takes a valid path whose string literals are empty.
func checkFilterCost(skeleton string) error {
	// Each open bracket is '[' for a list of selectors, '?' once it has a filter, or '('.
	var openBrackets []byte
	descendantCount := 0
	for index := range len(skeleton) {
		filterDepth := strings.Count(string(openBrackets), "?")
		last := len(openBrackets) - 1
		switch character := skeleton[index]; {
		case character == '[', character == '(':
			openBrackets = append(openBrackets, character)
		case character == ']', character == ')':
			openBrackets = openBrackets[:last]
		case character == '?':
			openBrackets[last] = character
		case filterDepth == 0:
			descendantCount = 0
		case strings.HasPrefix(skeleton[index:], ".."):
			descendantCount++
		}
		isInNestedBrackets := filterDepth > 0 && strings.IndexByte(string(openBrackets), '?') < len(openBrackets)-1
		isSelectorList := skeleton[index] == ',' && isInNestedBrackets && openBrackets[last] != '('
		isNestedRootQuery := skeleton[index] == '$' && filterDepth > 1
		if descendantCount > 1 || isSelectorList || isNestedRootQuery {
			return errors.New("select is too costly: inside a filter, use .. at most once, no list of selectors, and no $ in a nested filter")
		}
	}
	return nil
}
