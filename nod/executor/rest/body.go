package rest

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"mime/multipart"
	"net/textproto"
	"net/url"
	"slices"
	"strings"

	"github.com/nodmcp/nod-mcp/nod/internal/jsondoc"
	"github.com/nodmcp/nod-mcp/nod/openapi"
	"github.com/nodmcp/nod-mcp/nod/pipeline"
)

// wholeBodyName is the param that holds a body with no named fields, such as a JSON list or XML.
const wholeBodyName = "body"

// A bodyField is a param that goes in the body.
type bodyField struct {
	name     string
	value    jsondoc.Value
	schema   openapi.Schema
	encoding openapi.Encoding
}

func (b *requestBuilder) isBodyProperty(name string) bool {
	return b.api.Body != nil && !b.api.Body.Schema.GetProperty(name).IsZero()
}

// addBody encodes the unassigned params in the operation's media type, or else as a JSON object.
func (b *requestBuilder) addBody() error {
	// An operation that declares no body gets none, unless a param has nowhere else to go.
	body := cmp.Or(b.api.Body, &openapi.Body{
		MediaType: openapi.MediaTypeJSON, ContentType: openapi.MediaTypeJSON, IsOptional: b.operation != nil,
	})
	if !hasNamedFields(body) {
		return b.addWholeBody(body)
	}
	fields := b.collectBodyFields(body)
	hasOwnField := slices.ContainsFunc(fields, func(f bodyField) bool { return !b.isAssigned[f.name] })
	if body.IsOptional && !hasOwnField {
		return nil
	}
	object := pipeline.Params{}
	for _, field := range fields {
		object[field.name] = jsontext.Value(field.value.Raw())
	}
	text, err := marshalSorted(object)
	if err != nil {
		return err
	}
	b.apiFindings.Add(body.Schema.Validate("", text))
	switch body.MediaType {
	case openapi.MediaTypeForm:
		b.setBody(body.ContentType, encodeForm(fields))
	case openapi.MediaTypeMultipart:
		// A boundary that follows from the content keeps the request equal for equal params, and no content can hold its own hash.
		boundary := fmt.Sprintf("%x", sha256.Sum256(text))[:32]
		content, err := encodeMultipart(fields, boundary)
		if err != nil {
			return err
		}
		b.setBody(body.ContentType+"; boundary="+boundary, content)
	default:
		b.setBody(body.ContentType, text)
	}
	return nil
}

// marshalSorted makes the same value the same bytes, in whatever order its members were written.
func marshalSorted[T pipeline.Params | jsontext.Value](value T) ([]byte, error) {
	return json.Marshal(value, json.Deterministic(true), jsontext.ReorderRawObjects(true))
}

func (b *requestBuilder) setBody(contentType string, content []byte) {
	b.preview.Body = content
	if contentType != openapi.MediaTypeJSON {
		b.setHeader("Content-Type", contentType)
	}
}

func hasNamedFields(body *openapi.Body) bool {
	if !openapi.IsJSON(body.MediaType) {
		return body.MediaType == openapi.MediaTypeForm || body.MediaType == openapi.MediaTypeMultipart
	}
	types := body.Schema.ListTypes()
	return len(types) == 0 || slices.Contains(types, "object")
}

// collectBodyFields returns the unassigned params, and those of the URL or a header that the body requires too.
func (b *requestBuilder) collectBodyFields(body *openapi.Body) []bodyField {
	var fields []bodyField
	isFormParameter := map[string]bool{}
	for index := range b.api.Parameters {
		parameter := &b.api.Parameters[index]
		if parameter.In != openapi.InFormData {
			continue
		}
		isFormParameter[parameter.Name] = true
		b.isAssigned[parameter.Name] = false // a form parameter is sent even if the URL has the same param
		if value := b.validateParameter(parameter, parameter.Name, b.values[parameter.Name]); value.Given() {
			fields = append(fields, bodyField{name: parameter.Name, value: value, schema: parameter.Schema, encoding: parameter.Encoding})
		}
	}
	for _, name := range b.values.listNames() {
		if isFormParameter[name] || (b.isAssigned[name] && !body.Schema.RequiresProperty(name)) {
			continue
		}
		if b.api.Body == nil || len(isFormParameter) > 0 { // a body's schema reports its own unknown members
			b.addUnknownParam(name)
		}
		schema := body.Schema.GetProperty(name)
		value := b.convertParam(name, b.values[name], schema)
		fields = append(fields, bodyField{name: name, value: value, schema: schema, encoding: body.Encodings[name]})
	}
	return fields
}

// addWholeBody sends one param as the body: params.body, or else the only unassigned one.
func (b *requestBuilder) addWholeBody(body *openapi.Body) error {
	names := b.listUnassignedNames()
	if len(names) == 0 {
		if !body.IsOptional {
			b.apiFindings.Add(openapi.Findings{Missing: []string{wholeBodyName}})
		}
		return nil
	}
	value := b.values[names[0]]
	isJSON := openapi.IsJSON(body.MediaType)
	// Text under another name is more likely one field of the document than all of it.
	isWholeText := names[0] == wholeBodyName && value.Kind() == jsondoc.String
	switch {
	case !isJSON && (len(names) > 1 || !isWholeText):
		return fmt.Errorf("the request body is %.60s, so give all of it as text in params.%s, in place of %.200s",
			body.MediaType, wholeBodyName, strings.Join(names, ", "))
	case len(names) > 1:
		return fmt.Errorf("the request body is a JSON %s, so give all of it as params.%s, in place of %.200s",
			body.Schema.ListTypes()[0], wholeBodyName, strings.Join(names, ", "))
	case !isJSON:
		b.setBody(body.ContentType, []byte(value.Text()))
		return nil
	}
	text, err := marshalSorted(jsontext.Value(convertValue(value, body.Schema).Raw()))
	b.apiFindings.Add(body.Schema.Validate(names[0], text))
	b.setBody(body.ContentType, text)
	return err
}

func encodeForm(fields []bodyField) []byte {
	var pairs []string
	for _, bodyField := range fields {
		escape := url.QueryEscape
		if bodyField.encoding.AllowReserved {
			escape = selectEscaper(bodyField.encoding, openapi.InQuery)
		}
		for _, field := range listFields(bodyField.name, bodyField.value, bodyField.encoding, escape) {
			pairs = append(pairs, field.name+"="+field.value)
		}
	}
	return []byte(strings.Join(pairs, "&"))
}

func encodeMultipart(fields []bodyField, boundary string) ([]byte, error) {
	var content bytes.Buffer
	writer := multipart.NewWriter(&content)
	if err := writer.SetBoundary(boundary); err != nil {
		return nil, err
	}
	for _, bodyField := range fields {
		for _, field := range listFields(bodyField.name, bodyField.value, bodyField.encoding, keepText) {
			part, err := writer.CreatePart(buildPartHeader(bodyField, field))
			if err != nil {
				return nil, err
			}
			if _, err := part.Write([]byte(field.value)); err != nil {
				return nil, err
			}
		}
	}
	err := writer.Close()
	return content.Bytes(), err
}

// partNameEscaper writes a name as browsers do, so that it cannot end its quotes or its header.
var partNameEscaper = strings.NewReplacer(`"`, "%22", `\`, "%5C", "\r", "%0D", "\n", "%0A")

func buildPartHeader(bodyField bodyField, field field) textproto.MIMEHeader {
	name := partNameEscaper.Replace(field.name)
	disposition := `form-data; name="` + name + `"`
	mediaType := bodyField.encoding.MediaType
	switch {
	case field.isJSON:
		mediaType = cmp.Or(mediaType, openapi.MediaTypeJSON)
	case bodyField.schema.IsFile(): // servers tell a file from a field by its filename
		disposition += `; filename="` + name + `"`
		mediaType = cmp.Or(mediaType, "application/octet-stream")
	}
	header := textproto.MIMEHeader{"Content-Disposition": {disposition}}
	if mediaType != "" {
		header.Set("Content-Type", mediaType)
	}
	return header
}
