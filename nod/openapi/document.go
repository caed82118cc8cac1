// Package openapi parses an API description in JSON or YAML, from Swagger 2.0 to OpenAPI 3.2. It does no I/O,
// so a reference to another file is reported as unread.
package openapi

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/nodmcp/nod-mcp/nod/internal/jsondoc"
	"github.com/nodmcp/nod-mcp/nod/internal/sanitize"
	"github.com/nodmcp/nod-mcp/nod/internal/uritemplate"
	"github.com/nodmcp/nod-mcp/nod/memorybudget"
)

const (
	// MaxDocumentBytes is the size of the largest document that should be given to Parse.
	MaxDocumentBytes = 16 << 20

	maxValueCount     = 2_000_000
	maxOperationCount = 50_000
	maxPathBytes      = 2000
	// maxSearchBytes is how much of each text of an operation Search reads.
	maxSearchBytes = 2000
)

var methodKeys = []string{"get", "put", "post", "delete", "options", "head", "patch", "trace", "query"}

// A Document is a parsed API description. It is read-only, and safe for concurrent use.
type Document struct {
	URL        string
	Title      string
	Servers    []string // absolute, with each variable's default
	Operations []Operation
	// UnreadPaths are the paths whose operations are defined outside the document.
	UnreadPaths []UnreadPath

	source *source
	size   int
}

// An UnreadPath is a path whose $ref could not be followed.
type UnreadPath struct{ Path, Reference string }

// An Operation is one method on one path.
type Operation struct {
	Method, Path, ID, Summary string

	source   *source
	node     jsondoc.Value
	item     pathItem
	servers  []server // never empty
	segments uritemplate.Path
	// literalByteCount is the length of the path without its variables. The greater, the more specific the path.
	literalByteCount int
	headline         string // the method, path, ID and summary in lower case, for Search
	prose            string // the tags and description in lower case
}

// A pathItem is a Path Item Object followed by the ones that its $ref leads to. The first to have a field supplies it.
type pathItem []jsondoc.Value

// Parse reads a document that was retrieved from documentURL, against which its relative servers resolve.
func Parse(ctx context.Context, file []byte, documentURL string) (*Document, error) {
	base, err := url.Parse(documentURL)
	if err != nil {
		return nil, err
	}
	root, err := parseJSONOrYAML(ctx, jsondoc.Decode(file))
	if err != nil {
		return nil, err
	}
	if !root.Get("openapi").Given() && !root.Get("swagger").Given() {
		return nil, errors.New("it has no openapi or swagger key, so it is no API description")
	}
	source, err := newSource(root, base)
	if err != nil {
		return nil, err
	}
	document := &Document{URL: documentURL, Title: cmp.Or(root.Get("info", "title").Text(), "API"), source: source}
	document.size = source.estimateSize()
	if err := document.readPaths(ctx); err != nil {
		return nil, err
	}
	return document, nil
}

func parseJSONOrYAML(ctx context.Context, text []byte) (jsondoc.Value, error) {
	start := bytes.Join(bytes.Fields(text[:min(len(text), 100)]), nil)
	// JSON and HTML keep the JSON parser's error, which names the line or says that it is a web page.
	if !bytes.HasPrefix(start, []byte(`{"`)) && !bytes.HasPrefix(start, []byte("<")) {
		var err error
		if text, err = convertYAMLToJSON(ctx, text); err != nil {
			return jsondoc.Value{}, err
		}
	}
	valueCount := countOccurrences(text, ",", "[", "{")
	if valueCount > maxValueCount {
		return jsondoc.Value{}, fmt.Errorf("it has more commas and brackets than the limit of %d", maxValueCount)
	}
	if err := memorybudget.Reserve(ctx, int64(8*len(text)+100*valueCount)); err != nil {
		return jsondoc.Value{}, err
	}
	return jsondoc.Parse(text)
}

func countOccurrences(text []byte, tokens ...string) int {
	count := 0
	for _, token := range tokens {
		count += bytes.Count(text, []byte(token))
	}
	return count
}

// Size estimates the memory that the document holds, in bytes.
func (d *Document) Size() int { return d.size }

func (d *Document) readPaths(ctx context.Context) error {
	reader := d.source.newReader()
	servers := reader.readRootServers()
	for _, server := range servers {
		d.Servers = append(d.Servers, server.url)
	}
	for path := range reader.listChildren(d.source.root.Get("paths")) {
		if strings.HasPrefix(path.Name(), "/") && len(path.Name()) <= maxPathBytes {
			d.readPathItem(reader, path, servers)
		}
		if len(d.Operations)+len(d.UnreadPaths) > maxOperationCount {
			return fmt.Errorf("it has more operations than the limit of %d", maxOperationCount)
		}
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
	}
	d.size += reader.serverBytes
	if reader.isExhausted() {
		return fmt.Errorf("its paths, with their shared definitions, take more than the limit of %d steps to read", d.source.maxSteps)
	}
	return nil
}

func (d *Document) readPathItem(reader *reader, path jsondoc.Value, servers []server) {
	chain, unreadReference := reader.followReferences(path)
	if unreadReference != "" {
		d.UnreadPaths = append(d.UnreadPaths, UnreadPath{Path: path.Name(), Reference: unreadReference})
	}
	item := pathItem(chain)
	servers = reader.readServers(reader.getFirst(item, "servers"), servers)
	segments := uritemplate.ParsePath(path.Name())
	reader.addByteCost(64 * len(segments)) // the string headers, and the garbage of counting
	literalByteCount := countLiteralBytes(segments)
	seenMethods := map[string]bool{}
	for _, node := range reader.listOperationNodes(item) {
		method := strings.ToUpper(node.Name())
		if seenMethods[method] || node.Kind() != jsondoc.Object || len(d.Operations) > maxOperationCount {
			continue
		}
		seenMethods[method] = true
		operation := Operation{Method: method, Path: path.Name(), source: d.source, node: node, item: item, segments: segments}
		operation.servers = reader.readServers(reader.get(node, "servers"), servers)
		operation.literalByteCount = literalByteCount
		operation.readTexts(reader)
		d.Operations = append(d.Operations, operation)
		d.size += 400 + 16*len(segments) + len(operation.Summary) + len(operation.headline) + len(operation.prose)
	}
}

func (r *reader) listOperationNodes(item pathItem) []jsondoc.Value {
	var nodes []jsondoc.Value
	for _, object := range item {
		for member := range r.listMembers(object) {
			switch name := member.Name(); {
			case name == "additionalOperations":
				nodes = slices.AppendSeq(nodes, r.listMembers(member))
			case slices.Contains(methodKeys, name):
				nodes = append(nodes, member)
			}
		}
	}
	return nodes
}

func (o *Operation) readTexts(reader *reader) {
	description := reader.getText(o.node, "description")
	firstLine, _, _ := strings.Cut(strings.TrimSpace(description), "\n")
	o.ID = reader.getText(o.node, "operationId")
	o.Summary = cmp.Or(reader.getText(o.node, "summary"), firstLine, reader.readText(reader.getFirst(o.item, "summary")))
	o.headline = joinSearchText(o.Path, o.Method, o.ID, o.Summary)
	o.prose = joinSearchText(reader.get(o.node, "tags").Raw(), description)
	reader.addByteCost(len(o.headline) + len(o.prose))
}

func joinSearchText(parts ...string) string {
	for index, part := range parts {
		parts[index] = sanitize.Truncate(part, maxSearchBytes)
	}
	return strings.ToLower(strings.Join(parts, " "))
}
