package schemaorg

import (
	"bytes"
	"fmt"
	"html"

	"github.com/tailscale/hujson"

	"github.com/nodmcp/nod-mcp/nod/internal/jsondoc"
)

// maxRepairBytes bounds the script that is repaired: hujson's syntax tree can be a hundred times its input.
const maxRepairBytes = 256 << 10

// parseScript reads a JSON-LD script, and repairs the syntax errors that page templates make.
func parseScript(script []byte) (jsondoc.Value, error) {
	root, err := jsondoc.Parse(script)
	if err == nil || len(script) > maxRepairBytes {
		return root, err
	}
	// A template that escapes its output for HTML leaves no literal quote.
	if !bytes.ContainsRune(script, '"') {
		script = []byte(html.UnescapeString(string(script)))
	}
	script = bytes.ReplaceAll(script, []byte("<![CDATA["), nil)
	standard, err := hujson.Standardize(extractValues(script))
	if err != nil {
		return jsondoc.Value{}, fmt.Errorf("repair JSON-LD: %w", err)
	}
	return jsondoc.Parse(standard)
}

// extractValues returns the top-level objects and arrays of script as one array, without comments or any text between them,
// such as stray closing brackets. It returns nil if there is none, or one is nested deeper than jsondoc.MaxDepth.
func extractValues(script []byte) []byte {
	values := []byte{'['}
	depth := 0
	for len(script) > 0 {
		next := script[0]
		switch {
		case bytes.HasPrefix(script, []byte("//")):
			_, script, _ = bytes.Cut(script, []byte("\n"))
			continue
		case bytes.HasPrefix(script, []byte("/*")):
			_, script, _ = bytes.Cut(script, []byte("*/"))
			continue
		case next == '"' && depth > 0:
			values, script = appendString(values, script[1:])
			continue
		case next == '{' || next == '[':
			depth++
		}
		if depth >= jsondoc.MaxDepth {
			return nil
		}
		script = script[1:]
		if depth == 0 {
			continue
		}
		values = append(values, next)
		if next == '}' || next == ']' {
			depth--
		}
		if depth == 0 {
			values = append(values, ',')
		}
	}
	if len(values) == 1 {
		return nil
	}
	return append(values, ']')
}

// appendString copies the string that script is inside, with control characters as spaces and without invalid escapes such as \'.
func appendString(output, script []byte) (extended, remaining []byte) {
	output = append(output, '"')
	for index := 0; index < len(script); index++ {
		switch character := script[index]; {
		case character == '"':
			return append(output, '"'), script[index+1:]
		case character < ' ':
			output = append(output, ' ')
		case character != '\\':
			output = append(output, character)
		case index+1 < len(script) && bytes.IndexByte([]byte(`"\/bfnrtu`), script[index+1]) >= 0:
			output = append(output, script[index:index+2]...)
			index++
		}
	}
	return output, nil
}
