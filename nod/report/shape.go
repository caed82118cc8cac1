package report

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/nodmcp/nod-mcp/nod/internal/jsondoc"
	"github.com/nodmcp/nod-mcp/nod/internal/sanitize"
)

const (
	maxShapeBytes       = 3000
	maxShapeDepth       = 8
	maxShapeKeys        = 40
	maxShapeScalarBytes = 40
)

// describeShape outlines a value as deep as fits. The first element stands for each list: {"items": [5000 items like {"id": 1}]}.
func describeShape(value jsondoc.Value) string {
	var shape strings.Builder
	for depth := maxShapeDepth; ; depth-- {
		shape.Reset()
		writeShape(&shape, value, depth)
		if shape.Len() <= maxShapeBytes || depth == 1 {
			return sanitize.Truncate(shape.String(), maxShapeBytes)
		}
	}
}

func writeShape(shape *strings.Builder, value jsondoc.Value, remainingDepth int) {
	childCount := 0
	var firstChild jsondoc.Value
	for child := range value.Children() {
		childCount++
		firstChild = cmp.Or(firstChild, child)
	}
	switch {
	case childCount == 0:
		shape.WriteString(sanitize.Truncate(value.Raw(), maxShapeScalarBytes))
	case value.Kind() == jsondoc.Array:
		fmt.Fprintf(shape, "[%d items like ", childCount)
		writeShape(shape, firstChild, remainingDepth)
		shape.WriteString("]")
	case remainingDepth == 0 || shape.Len() > maxShapeBytes:
		shape.WriteString("{…}")
	default:
		writeObjectShape(shape, value, childCount, remainingDepth)
	}
}

func writeObjectShape(shape *strings.Builder, object jsondoc.Value, memberCount, remainingDepth int) {
	separator := "{"
	writtenCount := 0
	for member := range object.Members() {
		if writtenCount == maxShapeKeys {
			fmt.Fprintf(shape, ", and %d more keys", memberCount-writtenCount)
			break
		}
		fmt.Fprintf(shape, "%s%.60q: ", separator, member.Name())
		writeShape(shape, member, remainingDepth-1)
		separator = ", "
		writtenCount++
	}
	shape.WriteString("}")
}
