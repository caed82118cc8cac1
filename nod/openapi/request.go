package openapi

import (
	"cmp"
	"mime"
	"net/http"
	"slices"
	"strings"

	"github.com/nodmcp/nod-mcp/nod/internal/jsondoc"
)

const maxParameterCount = 1000

// A Request is what an operation takes. Its schemas share a limit on work, so it serves one call and is not safe for concurrent use.
type Request struct {
	Parameters []Parameter
	Body       *Body // nil if the operation declares none
	// APIKeyHeader is the header of the operation's apiKey security scheme, or "".
	APIKeyHeader string
	// AcceptsBearer means that the operation has an http security scheme of the type bearer.
	AcceptsBearer bool
	// HasUnreadParts means that a parameter or the body could not be read, so the operation may take more than is listed.
	HasUnreadParts bool
}

// A Location is where a parameter goes.
type Location string

// The locations.
const (
	InPath        Location = "path"
	InQuery       Location = "query"
	InQueryString Location = "querystring" // the whole query string; OpenAPI 3.2
	InHeader      Location = "header"
	InCookie      Location = "cookie"
	InFormData    Location = "formData" // a field of the body; Swagger 2.0
)

// A Parameter is a named input of an operation.
type Parameter struct {
	Name       string
	In         Location
	IsRequired bool
	Schema     Schema
	Encoding   Encoding
}

// A Body is the request body of an operation, in the one of its media types that is preferred.
type Body struct {
	MediaType string
	// ContentType is MediaType with the parameters that the document gives it, such as "; version=2".
	ContentType string
	// IsOptional means that a call with no field for the body may leave it out.
	IsOptional bool
	Schema     Schema
	Encodings  map[string]Encoding // by field, for a form
}

// ReadRequest returns the operation's parameters, with those of its path, and its body.
func (o *Operation) ReadRequest() *Request {
	reader := o.source.newReader()
	schemes := o.listSecuritySchemes(reader)
	request := &Request{APIKeyHeader: reader.findAPIKeyHeader(schemes), AcceptsBearer: slices.ContainsFunc(schemes, reader.isBearerScheme)}
	for _, node := range o.listParameters(reader) {
		node = reader.resolveObject(node)
		switch {
		case !node.Exists() || len(request.Parameters) == maxParameterCount:
			request.HasUnreadParts = true
		case reader.getText(node, "in") == "body":
			request.Body = newBody(o.selectSwaggerMediaType(reader, false), reader.newSchema(reader.get(node, "schema")))
			request.Body.IsOptional = o.isBodyOptional(reader.get(node, "required"))
		default:
			request.Parameters = append(request.Parameters, reader.readParameter(node))
		}
	}
	if slices.ContainsFunc(request.Parameters, func(p Parameter) bool { return p.In == InFormData }) {
		request.Body = newBody(o.selectSwaggerMediaType(reader, true), Schema{})
		request.Body.IsOptional = true
	}
	if node := reader.get(o.node, "requestBody"); node.Given() {
		request.Body = o.readBody(reader, reader.resolveObject(node))
	}
	request.HasUnreadParts = request.HasUnreadParts || reader.isExhausted()
	return request
}

// listParameters returns the operation's own parameters, and those of its path item that it does not override.
func (o *Operation) listParameters(reader *reader) []jsondoc.Value {
	type identity struct{ name, location string }
	var nodes []jsondoc.Value
	isSeen := map[identity]bool{}
	for _, list := range []jsondoc.Value{reader.get(o.node, "parameters"), reader.getFirst(o.item, "parameters")} {
		for node := range reader.listChildren(list) {
			resolved := reader.resolveObject(node)
			id := identity{name: reader.getText(resolved, "name"), location: reader.getText(resolved, "in")}
			if len(nodes) <= maxParameterCount && (id.name == "" || !isSeen[id]) {
				isSeen[id] = true
				nodes = append(nodes, node)
			}
		}
	}
	return nodes
}

func (r *reader) readParameter(node jsondoc.Value) Parameter {
	parameter := Parameter{Name: r.getText(node, "name"), In: Location(r.getText(node, "in")), IsRequired: r.get(node, "required").True()}
	if r.isSwagger {
		parameter.Schema = r.newSchema(node) // a Swagger parameter holds the schema keywords itself
		parameter.Encoding = r.readSwaggerEncoding(node, parameter.In)
		return parameter
	}
	if mediaType, content := r.selectContent(r.get(node, "content")); content.Exists() {
		parameter.Schema = r.newSchema(r.get(content, "schema"))
		parameter.Encoding = Encoding{Style: getDefaultStyle(parameter.In), Explode: true, MediaType: normalizeMediaType(mediaType)}
		return parameter
	}
	parameter.Schema = r.newSchema(r.get(node, "schema"))
	parameter.Encoding = r.readEncoding(node, getDefaultStyle(parameter.In))
	return parameter
}

// newBody returns a body of the media type declaredType, which may have parameters.
func newBody(declaredType string, schema Schema) *Body {
	body := &Body{MediaType: normalizeMediaType(declaredType), Schema: schema, Encodings: map[string]Encoding{}}
	_, parameters, _ := mime.ParseMediaType(declaredType) // nil after an error
	// A request is always in UTF-8, and has a boundary of its own.
	delete(parameters, "charset")
	delete(parameters, "boundary")
	body.ContentType = cmp.Or(mime.FormatMediaType(body.MediaType, parameters), body.MediaType)
	return body
}

// readBody reads a Request Body Object. One that is unread is taken for JSON of any shape.
func (o *Operation) readBody(reader *reader, node jsondoc.Value) *Body {
	mediaType, content := reader.selectContent(reader.get(node, "content"))
	body := newBody(mediaType, reader.newSchema(reader.get(content, "schema")))
	body.IsOptional = o.isBodyOptional(reader.get(node, "required"))
	for field := range reader.listMembers(reader.get(content, "encoding")) {
		if len(body.Encodings) < maxParameterCount {
			body.Encodings[field.Name()] = reader.readFieldEncoding(field)
		}
	}
	return body
}

// isBodyOptional interprets a body's "required". Its default is false, but many documents omit it from a body that the
// server needs. So the default holds only where the request means something without one, as POST /orders/{id}/cancel does.
func (o *Operation) isBodyOptional(required jsondoc.Value) bool {
	if required.Kind() == jsondoc.Bool {
		return required.False()
	}
	return o.Method == http.MethodDelete || strings.Contains(o.Path, "{")
}
