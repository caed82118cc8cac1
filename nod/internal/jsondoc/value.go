package jsondoc

import (
	"encoding/json"
	"encoding/json/jsontext"
	"iter"
	"strconv"
	"strings"
)

// Kind is a JSON type, or Absent.
type Kind uint8

// The kinds of Value.
const (
	Absent Kind = iota
	Null
	Bool
	Number
	String
	Object
	Array
)

// A Value is one value in a document. The zero Value is absent, and every
// method works on it, so lookups chain without checks.
type Value struct {
	doc   *document
	index int32
}

func (v Value) node() *node { return &v.doc.nodes[v.index] }

// Kind is the value's JSON type.
func (v Value) Kind() Kind {
	if v.doc == nil {
		return Absent
	}
	switch v.doc.text[v.node().start] {
	case '{':
		return Object
	case '[':
		return Array
	case '"':
		return String
	case 'n':
		return Null
	case 't', 'f':
		return Bool
	}
	return Number
}

// Exists reports whether the value is there at all, even as null.
func (v Value) Exists() bool { return v.doc != nil }

// Given reports whether the value is there and is not null.
func (v Value) Given() bool { return v.Kind() > Null }

// Raw is the value as written.
func (v Value) Raw() string {
	if v.doc == nil {
		return ""
	}
	return v.doc.text[v.node().start:v.node().end]
}

// Source is the text of the whole document.
func (v Value) Source() string { return v.doc.text }

// Text is a string's content, and "" for any other kind.
func (v Value) Text() string {
	if v.Kind() != String {
		return ""
	}
	return unquote(v.Raw())
}

// Float is a number's value, if it has a finite one.
func (v Value) Float() (float64, bool) {
	if v.Kind() != Number {
		return 0, false
	}
	f, err := strconv.ParseFloat(v.Raw(), 64)
	return f, err == nil
}

// True reports whether the value is the literal true.
func (v Value) True() bool { return v.Raw() == "true" }

// False reports whether the value is the literal false.
func (v Value) False() bool { return v.Raw() == "false" }

// Name is a member's key, or an element's index.
func (v Value) Name() string {
	n := v.node()
	if n.nameEnd == 0 {
		return strconv.Itoa(int(n.name))
	}
	return unquote(v.doc.text[n.name:n.nameEnd])
}

// Offset is where the value starts, or its key if it has one.
func (v Value) Offset() int {
	if n := v.node(); n.nameEnd != 0 {
		return int(n.name)
	}
	return int(v.node().start)
}

// Parent is the object or array that holds the value.
func (v Value) Parent() Value {
	if v.doc == nil || v.index == 0 {
		return Value{}
	}
	return Value{doc: v.doc, index: v.node().parent}
}

// Path is the names that lead from the root to the value.
func (v Value) Path() []string { return v.appendPath(make([]string, 0, 8)) }

// appendPath is separate so that Path is inlined, and most paths stay on the stack.
func (v Value) appendPath(path []string) []string {
	if v.index == 0 {
		return path
	}
	return append(v.Parent().appendPath(path), v.Name())
}

// Pointer is Path as an RFC 6901 pointer.
func (v Value) Pointer() string {
	var pointer jsontext.Pointer
	for _, name := range v.Path() {
		pointer = pointer.AppendToken(name)
	}
	return string(pointer)
}

// Children yields an object's members or an array's elements.
func (v Value) Children() iter.Seq[Value] { return v.iterateChildren(v.doc != nil) }

// Members yields an object's members, repeats included.
func (v Value) Members() iter.Seq[Value] { return v.iterateChildren(v.Kind() == Object) }

func (v Value) iterateChildren(isContainer bool) iter.Seq[Value] {
	return func(yield func(Value) bool) {
		if !isContainer {
			return
		}
		end := v.node().next
		for index := v.index + 1; index < end; index = v.doc.nodes[index].next {
			if !yield(Value{doc: v.doc, index: index}) {
				return
			}
		}
	}
}

// Items yields an array's elements, and takes a lone value for a list of one.
func (v Value) Items() iter.Seq[Value] {
	return func(yield func(Value) bool) {
		if v.Kind() == Array {
			v.Children()(yield)
		} else if v.Given() {
			yield(v)
		}
	}
}

// Walk yields the value and all below it, in document order.
func (v Value) Walk() iter.Seq[Value] {
	return func(yield func(Value) bool) {
		for index := v.index; v.doc != nil && index < v.node().next; index++ {
			if !yield(Value{doc: v.doc, index: index}) {
				return
			}
		}
	}
}

// Get follows keys through objects. Of two equal keys it takes the last, as most readers do.
func (v Value) Get(keys ...string) Value {
	for _, key := range keys {
		v = v.findMember(key)
	}
	return v
}

func (v Value) findMember(key string) (found Value) {
	if v.Kind() != Object {
		return found
	}
	nodes := v.doc.nodes
	end := v.node().next
	for index := v.index + 1; index < end; index = nodes[index].next {
		name := v.doc.text[nodes[index].name+1 : nodes[index].nameEnd-1]
		if v.doc.hasEscapedKeys {
			name = unquote(v.doc.text[nodes[index].name:nodes[index].nameEnd])
		}
		if name == key {
			found = Value{doc: v.doc, index: index}
		}
	}
	return found
}

// Any is the value as maps, slices and json.Number, for libraries that need those.
func (v Value) Any() any {
	switch v.Kind() {
	case Object:
		object := map[string]any{}
		for member := range v.Children() {
			object[member.Name()] = member.Any()
		}
		return object
	case Array:
		list := []any{}
		for element := range v.Children() {
			list = append(list, element.Any())
		}
		return list
	case String:
		return v.Text()
	case Number:
		return json.Number(v.Raw())
	case Bool:
		return v.True()
	default:
		return nil
	}
}

// Count is the number of values that Walk yields.
func (v Value) Count() int { return int(v.node().next - v.index) }

// Size is the memory that the whole document holds, in bytes.
func (v Value) Size() int { return len(v.doc.text) + nodeBytes*cap(v.doc.nodes) }

func unquote(quoted string) string {
	if strings.IndexByte(quoted, '\\') < 0 {
		return quoted[1 : len(quoted)-1]
	}
	text, _ := jsontext.AppendUnquote(nil, quoted) // a lone surrogate becomes U+FFFD
	return string(text)
}
