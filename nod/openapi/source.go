package openapi

import (
	"encoding/json/jsontext"
	"fmt"
	"net/url"
	"strings"

	"github.com/nodmcp/nod-mcp/nod/internal/jsondoc"
)

const (
	maxReferenceCount = 200_000
	// baseSteps is what a reader may do in the smallest document. It is enough to validate the largest request.
	baseSteps = 2_000_000
)

// A source is a parsed file whose references are resolved. It is read-only.
type source struct {
	root    jsondoc.Value
	base    *url.URL
	targets map[string]jsondoc.Value // by the text of a $ref
	// hasReferenceSiblings is false before OpenAPI 3.1, where the members beside a $ref are ignored.
	hasReferenceSiblings bool
	isSwagger            bool
	maxSteps             int
}

// A pendingReference is a $ref, and the part of its JSON Pointer that is left to follow.
type pendingReference struct{ text, pointer string }

func newSource(root jsondoc.Value, base *url.URL) (*source, error) {
	s := &source{root: root, base: base, targets: map[string]jsondoc.Value{}, maxSteps: baseSteps + len(root.Raw())/4}
	s.isSwagger = root.Get("swagger").Given()
	// YAML reads an unquoted 3.0 as a number.
	version := strings.Trim(root.Get("openapi").Raw(), `"`)
	s.hasReferenceSiblings = !s.isSwagger && !strings.HasPrefix(version, "3.0")

	ownURL := s.findOwnURL()
	var references []pendingReference
	for node := range root.Walk() {
		isReference := node.Kind() == jsondoc.String && node != root && node.Name() == "$ref"
		if !isReference {
			continue
		}
		if _, isSeen := s.targets[node.Text()]; isSeen {
			continue
		}
		if len(s.targets) == maxReferenceCount {
			return nil, fmt.Errorf("it has more distinct $ref values than the limit of %d", maxReferenceCount)
		}
		s.targets[node.Text()] = jsondoc.Value{}
		if pointer, isLocal := parseLocalPointer(node.Text(), ownURL); isLocal {
			references = append(references, pendingReference{text: node.Text(), pointer: pointer})
		}
	}
	s.resolveReferences(root, references)
	return s, nil
}

// findOwnURL returns the URL by which the document refers to itself: its $self, or else where it was retrieved.
func (s *source) findOwnURL() *url.URL {
	self := s.root.Get("$self").Text()
	ownURL, err := s.base.Parse(self)
	if err != nil || len(self) > maxPathBytes {
		return s.base
	}
	return ownURL
}

// parseLocalPointer returns the JSON Pointer of a reference into the document at ownURL, such as "#/a" or "api.json#/a".
func parseLocalPointer(reference string, ownURL *url.URL) (pointer string, isLocal bool) {
	file, fragment, _ := strings.Cut(reference, "#")
	if file != "" {
		fileURL, err := ownURL.Parse(file)
		if err != nil || *fileURL != *ownURL {
			return "", false
		}
	}
	pointer, err := url.PathUnescape(fragment)
	return pointer, err == nil && (pointer == "" || pointer[0] == '/')
}

// resolveReferences follows all pointers together, so each object on their way is scanned once however many lead through it.
func (s *source) resolveReferences(node jsondoc.Value, references []pendingReference) {
	byChildName := map[string][]pendingReference{}
	for _, reference := range references {
		if reference.pointer == "" {
			s.targets[reference.text] = node
			continue
		}
		token, _, _ := strings.Cut(reference.pointer[1:], "/")
		name := jsontext.Pointer("/" + token).LastToken()
		reference.pointer = reference.pointer[1+len(token):]
		byChildName[name] = append(byChildName[name], reference)
	}
	for child := range node.Children() {
		if len(byChildName) == 0 {
			return
		}
		if pending, isOnPath := byChildName[child.Name()]; isOnPath {
			delete(byChildName, child.Name())
			s.resolveReferences(child, pending)
		}
	}
}

func (s *source) estimateSize() int { return s.root.Size() + 64*len(s.targets) }
