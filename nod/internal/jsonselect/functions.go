package jsonselect

import (
	"fmt"
	"io"
	"regexp"
	"strings"
	"sync"

	"github.com/theory/jsonpath/registry"
	"github.com/theory/jsonpath/spec"
)

// getDotPattern matches an escape, a character class or a bare dot in a regular expression.
var getDotPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\\.|\[(?:\\.|[^\]\\])*\]|\.`) })

// newRegistry replaces match and search. The library's own compile their pattern again for every value, and cannot be stopped.
func newRegistry(timer *workTimer) *registry.Registry {
	functions := registry.New()
	for name, format := range map[string]string{"match": `\A(?:%s)\z`, "search": "%s"} {
		original := *functions.Get(name)
		matcher := &patternMatcher{format: format, timer: timer}
		*functions.Get(name) = *spec.Extension(name, spec.FuncLogical, original.Validate, matcher.evaluateCall)
	}
	return functions
}

// A patternMatcher keeps the last pattern that it compiled.
type patternMatcher struct {
	format   string
	timer    *workTimer
	source   string
	compiled *regexp.Regexp
}

func (m *patternMatcher) evaluateCall(args []spec.PathValue) spec.PathValue {
	text, isText := getString(args[0])
	pattern, isPattern := getString(args[1])
	if !isText || !isPattern || len(pattern) > maxExpressionBytes || !m.timer.addWork(len(pattern)) {
		return spec.LogicalFalse
	}
	if pattern != m.source || m.compiled == nil {
		m.source = pattern
		// RFC 9535 has an invalid pattern match nothing.
		m.compiled, _ = regexp.Compile(fmt.Sprintf(m.format, getDotPattern().ReplaceAllStringFunc(pattern, translateDot)))
	}
	return spec.Logical(m.compiled != nil && m.compiled.MatchReader(timedReader{reader: strings.NewReader(text), timer: m.timer}))
}

// translateDot gives a bare dot its meaning in RFC 9485.
func translateDot(token string) string {
	if token == "." {
		return `[^\n\r]`
	}
	return token
}

func getString(argument spec.PathValue) (text string, isString bool) {
	if value := spec.ValueFrom(argument); value != nil {
		text, isString = value.Value().(string)
	}
	return text, isString
}

// A timedReader ends its text early once the timer has expired.
type timedReader struct {
	reader *strings.Reader
	timer  *workTimer
}

func (r timedReader) ReadRune() (character rune, size int, err error) {
	if !r.timer.addWork(1) {
		return 0, 0, io.EOF
	}
	return r.reader.ReadRune()
}
