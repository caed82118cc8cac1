package sanitize

import (
	"bytes"
	"encoding/json/jsontext"
	"errors"
	"io"
)

// A JSONToken is a string, a member name or a number in a JSON value.
type JSONToken struct {
	Text     string // a string's content, or a number as written
	IsName   bool
	IsNumber bool
	Depth    int // 1 for the members of the top-level object
}

// RewriteJSON returns value, compact, with a string in place of each token for which rewrite returns true.
// isJSON is false if value is not exactly one JSON value. Repeated names and exact numbers are kept.
func RewriteJSON(value []byte, rewrite func(JSONToken) (replacement string, isReplaced bool)) (rewritten []byte, isJSON bool) {
	options := []jsontext.Options{jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)}
	var output bytes.Buffer
	decoder := jsontext.NewDecoder(bytes.NewBuffer(value), options...)
	encoder := jsontext.NewEncoder(&output, options...)
	for {
		token, err := decoder.ReadToken()
		if err != nil {
			return nil, false
		}
		depth := decoder.StackDepth()
		if kind := token.Kind(); kind == '"' || kind == '0' {
			parentKind, length := decoder.StackIndex(depth)
			original := JSONToken{Text: token.String(), IsName: parentKind == '{' && length%2 == 1, IsNumber: kind == '0', Depth: depth}
			if replacement, isReplaced := rewrite(original); isReplaced {
				token = jsontext.String(replacement)
			}
		}
		_ = encoder.WriteToken(token) // the tokens come in a valid order, and a buffer takes them all
		if depth == 0 {
			_, err := decoder.ReadToken()
			return bytes.TrimSpace(output.Bytes()), errors.Is(err, io.EOF)
		}
	}
}
