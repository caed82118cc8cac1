package openapi

import (
	"math"
	"mime"
	"slices"
	"strings"

	"github.com/nodmcp/nod-mcp/nod/internal/jsondoc"
)

// The media types of request bodies that are built from named fields.
const (
	MediaTypeJSON      = "application/json"
	MediaTypeForm      = "application/x-www-form-urlencoded"
	MediaTypeMultipart = "multipart/form-data"
)

// IsJSON reports whether a media type without parameters is JSON, as application/merge-patch+json is.
func IsJSON(mediaType string) bool {
	return strings.HasSuffix(mediaType, "/json") || strings.HasSuffix(mediaType, "+json")
}

// selectContent returns the preferred entry of a content map, with its media type as it is written.
func (r *reader) selectContent(contentMap jsondoc.Value) (declaredType string, content jsondoc.Value) {
	for entry := range r.listMembers(contentMap) {
		r.addByteCost(len(entry.Name()) + len(declaredType))
		if !content.Exists() || rankMediaType(entry.Name()) < rankMediaType(declaredType) {
			declaredType = entry.Name()
			content = entry
		}
	}
	return declaredType, r.resolveObject(content)
}

// selectSwaggerMediaType returns the preferred entry of "consumes" that fits form fields, or a body parameter.
func (o *Operation) selectSwaggerMediaType(reader *reader, isForm bool) string {
	best := MediaTypeJSON
	if isForm {
		best = MediaTypeForm
	}
	bestRank := math.MaxInt
	for node := range reader.listChildren(reader.getFirst([]jsondoc.Value{o.node, reader.root}, "consumes")) {
		declaredType := reader.readText(node)
		isSuitable := !isForm || slices.Contains([]string{MediaTypeForm, MediaTypeMultipart}, normalizeMediaType(declaredType))
		if rank := rankMediaType(declaredType); isSuitable && rank < bestRank {
			best = declaredType
			bestRank = rank
		}
	}
	return best
}

// normalizeMediaType drops parameters. A range such as */* or application/*+json, or invalid text, becomes JSON.
func normalizeMediaType(text string) string {
	mediaType, _, err := mime.ParseMediaType(text)
	switch {
	case mediaType == "multipart/*":
		return MediaTypeMultipart
	case err != nil || strings.Contains(mediaType, "*"):
		return MediaTypeJSON
	}
	return mediaType
}

// rankMediaType is lower for a media type that keeps more of a JSON value.
func rankMediaType(declaredType string) int {
	switch mediaType := normalizeMediaType(declaredType); {
	case mediaType == MediaTypeJSON:
		return 0
	case IsJSON(mediaType) && mediaType != "application/json-patch+json": // a JSON Patch is a list of edits, not fields
		return 1
	case mediaType == MediaTypeForm:
		return 2
	case mediaType == MediaTypeMultipart:
		return 3
	}
	return 4
}
