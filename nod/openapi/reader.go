package openapi

import (
	"iter"

	"github.com/nodmcp/nod-mcp/nod/internal/jsondoc"
)

const (
	maxReferenceChain = 8
	bytesPerStep      = 16
)

// A reader reads a source for one task, within a number of steps that is linear in the source's size.
// References let a small document repeat a large object any number of times, so all reading that follows one goes through a reader.
// An exhausted reader finds every object empty. It is not safe for concurrent use.
type reader struct {
	*source
	remainingSteps int
	serverBytes    int // the memory of the servers that were read
}

func (s *source) newReader() *reader { return &reader{source: s, remainingSteps: s.maxSteps} }

func (r *reader) isExhausted() bool { return r.remainingSteps < 0 }

func (r *reader) addByteCost(byteCount int) { r.remainingSteps -= byteCount / bytesPerStep }

// listChildren yields the members of an object or the elements of an array.
func (r *reader) listChildren(node jsondoc.Value) iter.Seq[jsondoc.Value] {
	return func(yield func(jsondoc.Value) bool) {
		isObject := node.Kind() == jsondoc.Object
		for child := range node.Children() {
			r.remainingSteps--
			if isObject {
				r.addByteCost(len(child.Name()) / 8) // names are compared, not copied
			}
			if r.isExhausted() || !yield(child) {
				return
			}
		}
	}
}

// listMembers is listChildren for an object, and yields nothing for any other value.
func (r *reader) listMembers(node jsondoc.Value) iter.Seq[jsondoc.Value] {
	if node.Kind() != jsondoc.Object {
		node = jsondoc.Value{}
	}
	return r.listChildren(node)
}

// get returns an object's member, or the absent value.
func (r *reader) get(object jsondoc.Value, name string) jsondoc.Value {
	if object.Kind() != jsondoc.Object {
		return jsondoc.Value{}
	}
	for member := range r.listChildren(object) {
		if member.Name() == name {
			return member
		}
	}
	return jsondoc.Value{}
}

// getFirst returns the named member of the first object that has one.
func (r *reader) getFirst(objects []jsondoc.Value, name string) jsondoc.Value {
	for _, object := range objects {
		if member := r.get(object, name); member.Exists() {
			return member
		}
	}
	return jsondoc.Value{}
}

// readText returns a string's content, and "" for any other value.
func (r *reader) readText(node jsondoc.Value) string {
	if node.Kind() != jsondoc.String || r.isExhausted() {
		return ""
	}
	r.addByteCost(len(node.Raw()))
	return node.Text()
}

func (r *reader) getText(object jsondoc.Value, name string) string {
	return r.readText(r.get(object, name))
}

// followReferences returns node and each object that its $ref leads to in turn.
// unreadReference is the last $ref if its target is outside the document, missing, or part of a cycle.
func (r *reader) followReferences(node jsondoc.Value) (chain []jsondoc.Value, unreadReference string) {
	for {
		chain = append(chain, node)
		reference := r.getText(node, "$ref")
		if reference == "" {
			return chain, ""
		}
		node = r.targets[reference]
		if !node.Exists() || len(chain) == maxReferenceChain {
			return chain, reference
		}
	}
}

// resolveObject returns what a Reference Object stands for, or node if it is none. It is absent if the reference is unread.
func (r *reader) resolveObject(node jsondoc.Value) jsondoc.Value {
	chain, unreadReference := r.followReferences(node)
	if unreadReference != "" {
		return jsondoc.Value{}
	}
	return chain[len(chain)-1]
}

// readScalar returns a string's content, and any other value as it is written.
func (r *reader) readScalar(node jsondoc.Value) string {
	if node.Kind() == jsondoc.String {
		return r.readText(node)
	}
	r.addByteCost(len(node.Raw()))
	return node.Raw()
}
