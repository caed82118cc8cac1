// Package jsondoc reads JSON into a compact, read-only tree that keeps what
// maps lose: the order of keys, repeated keys, exact numbers and positions.
package jsondoc

import (
	"bytes"
	"encoding/json/jsontext"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// MaxDepth is the deepest nesting that Parse accepts.
const MaxDepth = 200

// lenientOptions admit repeated keys, and half of an escaped surrogate pair. Parse checks UTF-8 itself.
var lenientOptions = []jsontext.Options{jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)}

type document struct {
	text           string
	hasEscapedKeys bool
	nodes          []node // in document order; free of pointers, so the garbage collector skips it
}

const nodeBytes = 24

// A node is one value. Its fields are offsets into the text, or indexes of nodes.
type node struct {
	name, nameEnd int32 // a member's quoted key; in an array, name is the index and nameEnd is 0
	start, end    int32
	next          int32 // the first node after this one's descendants
	parent        int32
}

// Decode returns a file as UTF-8, by its byte-order mark. A file with none is returned as it is, not copied.
func Decode(file []byte) []byte {
	if len(file) > 0 && file[0] < utf8.RuneSelf {
		return file
	}
	// Neither transformer fails: invalid UTF-16 becomes U+FFFD.
	text, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), file)
	return text
}

// Parse reads one JSON value from UTF-8 text. Its errors are *SyntaxError.
func Parse(text []byte) (Value, error) {
	doc := &document{text: string(text)}
	if !utf8.Valid(text) {
		return Value{}, newEncodingError(doc.text)
	}
	// Validating, and then indexing text that is known to be valid, is faster than reading jsontext's tokens.
	if !jsontext.Value(text).IsValid(lenientOptions...) {
		return Value{}, findSyntaxError(doc.text)
	}
	doc.nodes = make([]node, 0, estimateValueCount(text))
	if _, err := doc.indexValue(node{parent: -1}, skipSeparators(doc.text, 0), 1); err != nil {
		return Value{}, err
	}
	if cap(doc.nodes) > 2*len(doc.nodes) {
		doc.nodes = slices.Clone(doc.nodes)
	}
	return Value{doc: doc}, nil
}

// estimateValueCount is an upper bound: every value but the root follows one of these characters, and takes two bytes with it.
func estimateValueCount(text []byte) int {
	return 1 + min(bytes.Count(text, []byte(","))+bytes.Count(text, []byte("{"))+bytes.Count(text, []byte("[")), len(text)/2)
}

// indexValue appends the node of the value at start, and those of its descendants. It returns the offset after the value.
func (d *document) indexValue(value node, start, depth int) (end int, err error) {
	index := len(d.nodes)
	d.nodes = append(d.nodes, value)
	switch d.text[start] {
	case '{', '[':
		end, err = d.indexChildren(int32(index), start, depth)
	case '"':
		end = skipString(d.text, start)
	default:
		end = skipLiteral(d.text, start)
	}
	value.start = int32(start)
	value.end = int32(end)
	value.next = int32(len(d.nodes))
	d.nodes[index] = value
	return end, err
}

func (d *document) indexChildren(parent int32, start, depth int) (end int, err error) {
	if depth > MaxDepth {
		return 0, newDepthError(d.text, start)
	}
	isObject := d.text[start] == '{'
	offset := skipSeparators(d.text, start+1)
	for index := int32(0); d.text[offset] != '}' && d.text[offset] != ']'; index++ {
		child := node{name: index, parent: parent}
		if isObject {
			keyEnd := skipString(d.text, offset)
			child.name = int32(offset)
			child.nameEnd = int32(keyEnd)
			d.hasEscapedKeys = d.hasEscapedKeys || strings.IndexByte(d.text[offset:keyEnd], '\\') >= 0
			offset = skipSeparators(d.text, keyEnd)
		}
		childEnd, err := d.indexValue(child, offset, depth+1)
		if err != nil {
			return 0, err
		}
		offset = skipSeparators(d.text, childEnd)
	}
	return offset + 1, nil
}

func newDepthError(text string, offset int) *SyntaxError {
	return newSyntaxError(text, offset, fmt.Sprintf("nested deeper than the limit of %d levels; flatten it", MaxDepth))
}

// isSeparator reports whether a byte outside a string is white space, a comma or a colon.
func isSeparator(character byte) bool {
	return character <= ' ' || character == ',' || character == ':'
}

func skipSeparators(text string, offset int) int {
	for isSeparator(text[offset]) {
		offset++
	}
	return offset
}

// skipLiteral returns the offset after the number, true, false or null at offset.
func skipLiteral(text string, offset int) int {
	for offset < len(text) && !isSeparator(text[offset]) && text[offset] != '}' && text[offset] != ']' {
		offset++
	}
	return offset
}

// skipString returns the offset after the string whose opening quote is at offset.
func skipString(text string, offset int) int {
	for {
		offset += 1 + strings.IndexByte(text[offset+1:], '"')
		// An odd number of backslashes escapes the quote.
		backslashCount := 0
		for text[offset-1-backslashCount] == '\\' {
			backslashCount++
		}
		if backslashCount%2 == 0 {
			return offset + 1
		}
	}
}
