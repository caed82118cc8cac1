package report

import (
	"context"
	"encoding/json/jsontext"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/nodmcp/nod-mcp/nod/internal/jsondoc"
	"github.com/nodmcp/nod-mcp/nod/internal/jsonselect"
	"github.com/nodmcp/nod-mcp/nod/internal/sanitize"
)

const (
	// maxPayloadBytes is the size limit of a business's data in a result. It leaves space for the other fields.
	maxPayloadBytes = 30_000
	// maxRawPayloadBytes is the size above which JSON is not compacted to see whether it fits.
	maxRawPayloadBytes = 20 * maxPayloadBytes
)

// A Payload is a business's own data, or as much of it as fits.
type Payload struct {
	Data       jsontext.Value `json:"data,omitzero"`
	Text       string         `json:"text,omitempty"`
	Matches    *int           `json:"matches,omitzero"`
	NextOffset int            `json:"next_offset,omitzero"`
	Shape      string         `json:"shape,omitempty"`
}

// A Selector is a parsed JSONPath, for one goroutine at a time.
type Selector struct{ path *jsonselect.Path }

// ParseSelector reads an RFC 9535 JSONPath. It returns nil for "".
func ParseSelector(expression string) (*Selector, error) {
	expression = strings.TrimSpace(expression)
	if expression == "" {
		return nil, nil //nolint:nilnil // select is optional
	}
	path, err := jsonselect.Parse(expression)
	if err != nil {
		return nil, err
	}
	return &Selector{path: path}, nil
}

func parseJSON(body []byte) (jsondoc.Value, error) { return jsondoc.Parse(jsondoc.Decode(body)) }

// compactValue returns value compact and sanitized, or nil if it takes more than maxBytes.
func compactValue(value jsondoc.Value, maxBytes int) []byte {
	if len(value.Raw()) > maxRawPayloadBytes {
		return nil
	}
	compact := sanitizeData([]byte(value.Raw()))
	if len(compact) > maxBytes {
		return nil
	}
	return compact
}

// setValue sets Data to all of root if that fits, and Shape otherwise. It reports whether root fits.
func (p *Payload) setValue(root jsondoc.Value) bool {
	p.Data = compactValue(root, maxPayloadBytes)
	if p.Data == nil {
		p.Shape = describeShape(root)
	}
	return p.Data != nil
}

// setMatches sets Data to the matches from offset on that fit. A single match that is a long string is paged as Text.
func (p *Payload) setMatches(ctx context.Context, root jsondoc.Value, selector *Selector, offset int, notices *Notices) error {
	page := matchPage{offset: offset}
	if err := selector.path.Select(ctx, root, page.addMatch); err != nil {
		return err
	}
	p.Matches = &page.matchCount
	if text := page.firstMatch.Text(); page.matchCount == 1 && len(text) > maxPayloadBytes/2 {
		return p.setTextPage(text, offset)
	}
	if offset > 0 && offset >= page.matchCount {
		return fmt.Errorf("offset %d is past the last of the %d matches", offset, page.matchCount)
	}
	p.Data = jsontext.Value("[" + strings.Join(page.matches, ",") + "]")
	nextOffset := offset + len(page.matches)
	switch {
	case page.matchCount == 0:
		p.Shape = describeShape(root)
	case len(page.matches) == 0:
		p.Shape = describeShape(page.excessMatch)
		nextOffset++
		notices.addOmitted("Match %d is too large to return, and has the shape shown. Narrow select to a part of it.", offset+1)
	}
	if nextOffset < page.matchCount {
		p.NextOffset = nextOffset
	}
	return nil
}

// A matchPage counts all matches, and keeps those of one page.
type matchPage struct {
	offset      int
	matchCount  int
	matches     []string
	usedBytes   int
	firstMatch  jsondoc.Value
	excessMatch jsondoc.Value // the first from offset on that does not fit
}

func (p *matchPage) addMatch(match jsondoc.Value) {
	p.matchCount++
	if p.matchCount == 1 {
		p.firstMatch = match
	}
	if p.matchCount <= p.offset || p.excessMatch.Exists() {
		return
	}
	compact := compactValue(match, maxPayloadBytes-p.usedBytes)
	if compact == nil {
		p.excessMatch = match
		return
	}
	p.matches = append(p.matches, string(compact))
	p.usedBytes += len(compact) + len(",")
}

// setTextPage sets Text to the characters from offset on that fit in either form of a result.
func (p *Payload) setTextPage(text string, offset int) error {
	// A JSON escape adds one byte to these characters, and the text form adds two to start each line.
	const escapedCharacters, escapeBytes = "\n\t\"\\", 2
	text = sanitize.Text(text)
	startIndex := len(text)
	characterCount := 0
	usedBytes := 0
	for index, character := range text {
		if characterCount == offset {
			startIndex = index
		}
		if characterCount >= offset {
			usedBytes += utf8.RuneLen(character)
			if strings.ContainsRune(escapedCharacters, character) {
				usedBytes += escapeBytes
			}
		}
		if usedBytes > maxPayloadBytes {
			p.Text = text[startIndex:index]
			p.NextOffset = characterCount
			return nil
		}
		characterCount++
	}
	if offset > 0 && offset >= characterCount {
		return fmt.Errorf("offset %d is past the end of the response, which has %d characters", offset, characterCount)
	}
	p.Text = text[startIndex:]
	return nil
}

func (p *Payload) writeText(w *textWriter) {
	if p.Matches != nil {
		w.writeField("Matches", strconv.Itoa(*p.Matches))
	}
	w.writeField("Data", string(p.Data))
	w.writeField("Shape", p.Shape)
	w.writeQuote(p.Text)
}
