package openapi

import (
	"bytes"
	"context"
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"io"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/nodmcp/nod-mcp/nod/internal/jsondoc"
	"github.com/nodmcp/nod-mcp/nod/memorybudget"
)

const (
	maxYAMLNodeCount = 1_000_000
	// yamlBytesPerNode is the parser's peak memory for one node, with the garbage that it leaves.
	yamlBytesPerNode  = 350
	maxAliasExpansion = 10
)

// convertYAMLToJSON keeps the order of keys and the digits of numbers, and expands aliases up to a limit.
func convertYAMLToJSON(ctx context.Context, text []byte) ([]byte, error) {
	nodeCount := estimateYAMLNodes(text)
	if nodeCount > maxYAMLNodeCount {
		return nil, fmt.Errorf("it has more keys, values and list items than the limit of %d for YAML; publish it as JSON", maxYAMLNodeCount)
	}
	maxOutputBytes := min(maxAliasExpansion*len(text)+1<<20, MaxDocumentBytes+MaxDocumentBytes/2)
	if err := memorybudget.Reserve(ctx, int64(yamlBytesPerNode*nodeCount+4*maxOutputBytes)); err != nil {
		return nil, err
	}
	var root yaml.Node
	err := yaml.NewDecoder(cancellableReader{ctx: ctx, reader: bytes.NewReader(text)}).Decode(&root)
	switch {
	case ctx.Err() != nil:
		return nil, context.Cause(ctx)
	case errors.Is(err, io.EOF):
		return nil, errors.New("it is empty")
	case err != nil:
		return nil, fmt.Errorf("it is neither JSON nor YAML: %w", err)
	}
	var output bytes.Buffer
	converter := &yamlConverter{encoder: newLenientEncoder(&output), remainingBytes: maxOutputBytes}
	if err := converter.writeValue(root.Content[0], 0); err != nil {
		return nil, err
	}
	return output.Bytes(), nil
}

// estimateYAMLNodes is an upper bound on the nodes and comments that the parser allocates, which has no limit of its own.
// Each node is a key, a value or a list item, and each of those needs one of these indicators.
func estimateYAMLNodes(text []byte) int {
	pairCount := countOccurrences(text, ":", "?", ",", "{")
	return 2*pairCount + countOccurrences(text, "[", "#", "- ", "-\t", "-\n", "-\r", "-\u0085", "-\u2028", "-\u2029")
}

// A cancellableReader stops the YAML parser when ctx is done.
type cancellableReader struct {
	ctx    context.Context
	reader io.Reader
}

func (r cancellableReader) Read(buffer []byte) (int, error) {
	if err := r.ctx.Err(); err != nil {
		return 0, err
	}
	return r.reader.Read(buffer)
}

func newLenientEncoder(output io.Writer) *jsontext.Encoder {
	return jsontext.NewEncoder(output, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
}

type yamlConverter struct {
	encoder        *jsontext.Encoder
	remainingBytes int
}

// resolveNode follows an alias, and counts the node against the limits on size and depth.
func (c *yamlConverter) resolveNode(node *yaml.Node, depth int) (*yaml.Node, error) {
	if node.Kind == yaml.AliasNode {
		node = node.Alias
	}
	c.remainingBytes -= len(node.Value) + 2
	// An escape takes up to six bytes for one, so the output itself is measured too.
	if c.remainingBytes < 0 || c.encoder.OutputOffset() > 2*MaxDocumentBytes {
		return nil, fmt.Errorf("its YAML aliases expand past the limit of %d times its size, or of 24 MiB", maxAliasExpansion)
	}
	if depth > jsondoc.MaxDepth {
		return nil, fmt.Errorf("it is nested deeper than the limit of %d levels, or a YAML alias contains itself", jsondoc.MaxDepth)
	}
	return node, nil
}

func (c *yamlConverter) writeValue(node *yaml.Node, depth int) error {
	node, err := c.resolveNode(node, depth)
	switch {
	case err != nil:
		return err
	case node.Kind == yaml.MappingNode:
		return c.writeMapping(node, depth)
	case node.Kind == yaml.SequenceNode:
		return c.writeSequence(node, depth)
	}
	switch tag := node.ShortTag(); {
	case tag == "!!null":
		return c.encoder.WriteToken(jsontext.Null)
	case tag == "!!bool":
		return c.encoder.WriteToken(jsontext.Bool(strings.EqualFold(node.Value, "true")))
	case (tag == "!!int" || tag == "!!float") && jsontext.Value(node.Value).IsValid():
		return c.encoder.WriteValue(jsontext.Value(node.Value))
	}
	return c.encoder.WriteToken(jsontext.String(node.Value))
}

func (c *yamlConverter) writeSequence(node *yaml.Node, depth int) error {
	if err := c.encoder.WriteToken(jsontext.BeginArray); err != nil {
		return err
	}
	for _, element := range node.Content {
		if err := c.writeValue(element, depth+1); err != nil {
			return err
		}
	}
	return c.encoder.WriteToken(jsontext.EndArray)
}

func (c *yamlConverter) writeMapping(node *yaml.Node, depth int) error {
	if err := c.encoder.WriteToken(jsontext.BeginObject); err != nil {
		return err
	}
	if err := c.writeMembers(node, depth+1, map[string]bool{}); err != nil {
		return err
	}
	return c.encoder.WriteToken(jsontext.EndObject)
}

// writeMembers writes a mapping's own keys, then those that it merges in with << and doesn't have.
func (c *yamlConverter) writeMembers(node *yaml.Node, depth int, isWritten map[string]bool) error {
	var merged []*yaml.Node
	for i := 0; i+1 < len(node.Content); i += 2 {
		key, err := c.resolveNode(node.Content[i], depth)
		value := node.Content[i+1]
		switch {
		case err != nil:
			return err
		case key.ShortTag() == "!!merge" && value.Kind == yaml.SequenceNode:
			merged = append(merged, value.Content...)
		case key.ShortTag() == "!!merge":
			merged = append(merged, value)
		case !isWritten[key.Value]:
			isWritten[key.Value] = true
			if err := c.encoder.WriteToken(jsontext.String(key.Value)); err != nil {
				return err
			}
			if err := c.writeValue(value, depth); err != nil {
				return err
			}
		}
	}
	for _, source := range merged {
		source, err := c.resolveNode(source, depth)
		if err == nil && source.Kind == yaml.MappingNode {
			err = c.writeMembers(source, depth+1, isWritten)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
