package jsondoc

import (
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode"
	"unicode/utf8"
)

const whitespace = " \t\r\n"

// A SyntaxError says where text stops being JSON, why, and how to fix it.
type SyntaxError struct {
	Line, Column int
	Cause        string
}

func (e *SyntaxError) Error() string {
	return fmt.Sprintf("line %d, column %d: %s", e.Line, e.Column, e.Cause)
}

func newSyntaxError(text string, offset int, cause string) *SyntaxError {
	line, column := NewLocator(text).Locate(offset)
	return &SyntaxError{Line: line, Column: column, Cause: cause}
}

func newEncodingError(text string) *SyntaxError {
	offset := 0
	for {
		r, size := utf8.DecodeRuneInString(text[offset:])
		if r == utf8.RuneError && size <= 1 {
			return newSyntaxError(text, offset, "the text is not UTF-8; save the file as UTF-8")
		}
		offset += size
	}
}

// findSyntaxError locates the first error in text, which is not valid JSON.
func findSyntaxError(text string) error {
	if strings.Trim(text, whitespace) == "" {
		return newSyntaxError(text, 0, "the text is empty; it should hold a JSON object")
	}
	decoder := jsontext.NewDecoder(strings.NewReader(text), lenientOptions...)
	for {
		if _, err := decoder.ReadToken(); err != nil {
			return explainDecoderError(text, err)
		}
		offset := int(decoder.InputOffset())
		if decoder.StackDepth() > MaxDepth {
			return newDepthError(text, offset-1)
		}
		if decoder.StackDepth() == 0 {
			trailingText := strings.TrimLeft(text[offset:], whitespace)
			return diagnoseError(text, len(text)-len(trailingText), "more text follows the JSON value; remove it")
		}
	}
}

func explainDecoderError(text string, err error) error {
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return newSyntaxError(text, len(text), "the text ends early; add the missing closing bracket or quote")
	}
	if syntax, found := errors.AsType[*jsontext.SyntacticError](err); found {
		return diagnoseError(text, int(syntax.ByteOffset), syntax.Err.Error())
	}
	return err
}

// diagnoseError replaces cause if the text at offset is a common mistake in hand-written JSON.
func diagnoseError(text string, offset int, cause string) *SyntaxError {
	offset = min(offset, len(text))
	before := strings.TrimRight(text[:offset], whitespace)
	previous := before[max(0, len(before)-1):]
	rest := text[offset:]
	next := strings.TrimLeft(strings.TrimPrefix(rest, ","), whitespace)
	first, _ := utf8.DecodeRuneInString(rest)
	switch {
	case strings.HasPrefix(next, "//"), strings.HasPrefix(next, "/*"), strings.HasPrefix(next, "#"):
		cause = "JSON has no comments; remove the comment"
	case (first == ',' || previous == ",") && strings.IndexAny(next, "}]") == 0:
		cause = "a trailing comma; remove it"
	case strings.ContainsRune("“”‘’„«»", first), hasClosingCurlyQuote(before[strings.LastIndexByte(before, '\n')+1:]):
		cause = `curly quotes; type straight ones (")`
	case first == '\'':
		cause = `single quotes; JSON needs double ones (")`
	case first == '\u00a0':
		cause = "a non-breaking space; type an ordinary one"
	case first == 0:
		cause = "a zero byte, as in UTF-16 with no byte-order mark; save the file as UTF-8"
	case first == '`':
		cause = "a Markdown fence; keep only the JSON inside it"
	case first == '"' && strings.ContainsAny(previous, `"]}el0123456789`) && strings.Contains(cause, "after"):
		cause = "a comma or colon is missing before this; add it"
	case unicode.IsLetter(first) && strings.ContainsAny(previous, "{,:["):
		cause = "a bare word; put keys and text in double quotes, and write true, false and null in lower case"
	case first == '<' && before == "":
		cause = "this is a web page or XML, not JSON"
	}
	return newSyntaxError(text, offset, cause)
}

// hasClosingCurlyQuote reports whether a line has a curly quote where a string should have ended.
func hasClosingCurlyQuote(line string) bool {
	endsWithQuote := strings.HasSuffix(line, "”") || strings.HasSuffix(line, "”,")
	return endsWithQuote || strings.Contains(line, `”, "`) || strings.Contains(line, `”:`)
}

// A Locator turns increasing byte offsets into lines and columns in one pass.
type Locator struct {
	text                 string
	offset, line, column int
}

// NewLocator returns a locator at the start of text.
func NewLocator(text string) *Locator { return &Locator{text: text, line: 1, column: 1} }

// Locate counts from 1, and counts columns in characters.
func (l *Locator) Locate(offset int) (line, column int) {
	for ; l.offset < offset; l.offset++ {
		switch b := l.text[l.offset]; {
		case b == '\n', b == '\r' && !strings.HasPrefix(l.text[l.offset:], "\r\n"):
			l.line++
			l.column = 1
		case utf8.RuneStart(b):
			l.column++
		}
	}
	return l.line, l.column
}
