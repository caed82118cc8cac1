package generate

import (
	"bytes"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"slices"

	"github.com/nodmcp/nod-mcp/nod/internal/jsondoc"
	"github.com/nodmcp/nod-mcp/nod/lint"
)

const indent = "  "

// rawStrings writes each string of the input as it was read.
var rawStrings = json.JoinOptions(jsontext.PreserveRawStrings(true), jsontext.AllowInvalidUTF8(true))

// An orderedObject is a JSON object that keeps the order of its members.
type orderedObject []member

// A member's value is anything that marshals. A jsontext.Value is passed through.
type member struct {
	name  string
	value any
}

// copyObject returns the members of value, or none if it is not an object.
func copyObject(value jsondoc.Value) orderedObject {
	object := orderedObject{}
	for child := range value.Members() {
		object = append(object, member{name: child.Name(), value: jsontext.Value(child.Raw())})
	}
	return object
}

// findIndex returns -1 if there is no such member.
func (o orderedObject) findIndex(name string) int {
	return slices.IndexFunc(o, func(m member) bool { return m.name == name })
}

// setMember replaces a member's value in its position, or appends the member.
func (o *orderedObject) setMember(name string, value any) {
	if index := o.findIndex(name); index >= 0 {
		(*o)[index].value = value
	} else {
		*o = append(*o, member{name: name, value: value})
	}
}

func (o *orderedObject) removeMember(name string) {
	*o = slices.DeleteFunc(*o, func(m member) bool { return m.name == name })
}

// MarshalJSONTo writes the members in order.
func (o orderedObject) MarshalJSONTo(encoder *jsontext.Encoder) error {
	if err := encoder.WriteToken(jsontext.BeginObject); err != nil {
		return err
	}
	for _, m := range o {
		if err := encoder.WriteToken(jsontext.String(m.name)); err != nil {
			return err
		}
		if err := json.MarshalEncode(encoder, m.value); err != nil {
			return err
		}
	}
	return encoder.WriteToken(jsontext.EndObject)
}

// encodeFile sets d.File to manifest. It omits the indentation where that would exceed the size that agents read,
// as it can by a factor of hundreds for deeply nested arrays.
func (d *Draft) encodeFile(manifest any) error {
	compact, err := json.Marshal(manifest, rawStrings)
	if err != nil {
		return err
	}
	file := jsontext.Value(compact)
	if estimateIndentedSize(compact) >= lint.MaxBytes {
		d.addNote("The output is not indented, since that would exceed the limit of %d MiB.", lint.MaxBytes>>20)
	} else if err := file.Indent(jsontext.WithIndent(indent), rawStrings); err != nil {
		return err
	}
	d.File = append([]byte(file), '\n')
	return nil
}

// estimateIndentedSize returns an upper bound, which assumes that every token starts a line.
func estimateIndentedSize(compact []byte) int {
	decoder := jsontext.NewDecoder(bytes.NewBuffer(compact), rawStrings)
	size := len(compact)
	for size < lint.MaxBytes {
		if _, err := decoder.ReadToken(); err != nil {
			break
		}
		size += 1 + len(indent)*decoder.StackDepth()
	}
	return size
}
