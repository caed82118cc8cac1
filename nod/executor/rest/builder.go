package rest

import (
	"encoding/json/jsontext"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/nodmcp/nod-mcp/nod/internal/jsondoc"
	"github.com/nodmcp/nod-mcp/nod/internal/sanitize"
	"github.com/nodmcp/nod-mcp/nod/model"
	"github.com/nodmcp/nod-mcp/nod/openapi"
	"github.com/nodmcp/nod-mcp/nod/pipeline"
)

// A requestBuilder assigns each param to the URL, a header or the body. It serves one call.
type requestBuilder struct {
	target    *pipeline.Target
	method    string
	operation *openapi.Operation // nil if no OpenAPI operation describes the endpoint
	api       *openapi.Request   // empty if operation is nil

	values     paramValues
	isAssigned map[string]bool // the params that the URL or a header has taken
	// isInTemplate marks the operation's parameters that are variables of the endpoint.
	isInTemplate map[*openapi.Parameter]bool

	address *url.URL
	preview pipeline.Preview
	// The manifest's findings always refuse a request. Of the operation's, a missing field refuses only a write.
	manifestFindings, apiFindings openapi.Findings
}

func newRequestBuilder(target *pipeline.Target, operation *openapi.Operation, values paramValues) *requestBuilder {
	b := &requestBuilder{
		target: target, method: target.Offer.Binding.String(), operation: operation, api: &openapi.Request{},
		values: values, isAssigned: map[string]bool{}, isInTemplate: map[*openapi.Parameter]bool{},
	}
	if operation != nil {
		b.api = operation.ReadRequest()
	}
	return b
}

// buildRequest returns the request's URL and its preview, or an error that names every param that must change.
func (b *requestBuilder) buildRequest(now time.Time) (*url.URL, pipeline.Preview, error) {
	b.preview = pipeline.Preview{Method: b.method, APIKeyHeader: b.selectAPIKeyHeader()}
	for _, step := range []func() error{b.expandEndpoint, b.addDeclaredParameters, b.addRemainingParams} {
		if err := step(); err != nil {
			return nil, pipeline.Preview{}, err
		}
	}
	b.manifestFindings.Add(validateAgainstManifest(b.target.Offer, b.values, now))
	if err := b.reportFindings(); err != nil {
		return nil, pipeline.Preview{}, err
	}
	b.preview.URL = b.address.String()
	byteCount := len(b.preview.URL) + len(b.preview.Body)
	for name, values := range b.preview.Header {
		byteCount += len(name) + len(values[0])
	}
	if byteCount > maxRequestBytes {
		return nil, pipeline.Preview{}, errRequestTooLarge
	}
	return b.address, b.preview, nil
}

// convertParam returns value in the type that schema declares or, if there is no schema, that the manifest does.
func (b *requestBuilder) convertParam(name string, value jsondoc.Value, schema openapi.Schema) jsondoc.Value {
	parameters := b.target.Offer.Parameters
	if schema.IsZero() && value.Kind() == jsondoc.String {
		if index := slices.IndexFunc(parameters, func(p model.Parameter) bool { return p.Name == name }); index >= 0 {
			schema = buildManifestSchema(parameters[index])
		}
	}
	return convertValue(value, schema)
}

// validateParameter returns the converted value of one of the operation's parameters, and records its findings.
func (b *requestBuilder) validateParameter(parameter *openapi.Parameter, name string, value jsondoc.Value) jsondoc.Value {
	if !value.Given() {
		if parameter.IsRequired {
			b.apiFindings.Add(openapi.Findings{Missing: []string{sanitize.Truncate(name, 60)}})
		}
		return value
	}
	value = b.convertParam(name, value, parameter.Schema)
	b.apiFindings.Add(parameter.Schema.Validate(name, jsontext.Value(value.Raw())))
	return value
}

// addDeclaredParameters adds the operation's query, header and cookie parameters that the endpoint has not taken.
func (b *requestBuilder) addDeclaredParameters() error {
	fixedQuery := b.address.Query()
	for index := range b.api.Parameters {
		parameter := &b.api.Parameters[index]
		isFixed := parameter.In == openapi.InQuery && fixedQuery.Has(parameter.Name)
		if b.isInTemplate[parameter] || (isFixed && !b.values[parameter.Name].Given()) {
			continue
		}
		var err error
		switch parameter.In {
		case openapi.InQuery:
			err = b.addQueryParam(parameter.Name, b.takeQueryParameter(parameter), parameter.Encoding, fixedQuery)
		case openapi.InQueryString:
			err = b.addQueryString(parameter, fixedQuery)
		case openapi.InHeader:
			err = b.addHeader(parameter)
		case openapi.InCookie:
			err = b.addCookie(parameter)
		case openapi.InPath, openapi.InFormData: // the endpoint and the body take these
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// takeParameter assigns the named param to parameter, and returns its converted value.
func (b *requestBuilder) takeParameter(parameter *openapi.Parameter, name string) jsondoc.Value {
	b.isAssigned[name] = true
	return b.validateParameter(parameter, name, b.values[name])
}

// takeQueryParameter is takeParameter that also accepts an object member by member, as params of their own.
// The query string of an exploded object, such as ?page=2&size=5, does not show the object's name.
func (b *requestBuilder) takeQueryParameter(parameter *openapi.Parameter) jsondoc.Value {
	encoding := parameter.Encoding
	isExploded := encoding.Style == openapi.StyleForm && encoding.Explode && encoding.MediaType == ""
	if !isExploded || b.values[parameter.Name].Exists() || !parameter.Schema.HasProperties() {
		return b.takeParameter(parameter, parameter.Name)
	}
	members := pipeline.Params{}
	for _, name := range b.listUnassignedNames() {
		schema := parameter.Schema.GetProperty(name)
		if !schema.IsZero() && !b.isBodyProperty(name) && b.findParameter(name, openapi.InQuery) == nil {
			members[name] = schema.ConvertValue(jsontext.Value(b.values[name].Raw()))
			b.isAssigned[name] = true
		}
	}
	var object jsondoc.Value
	if len(members) > 0 {
		text, _ := marshalSorted(members) // every member is valid JSON
		object, _ = jsondoc.Parse(text)
	}
	return b.validateParameter(parameter, parameter.Name, object)
}

func (b *requestBuilder) listUnassignedNames() []string {
	return slices.DeleteFunc(b.values.listNames(), func(name string) bool { return b.isAssigned[name] })
}

// addRemainingParams puts the unassigned params in the body, or in the query string of a request that has none.
func (b *requestBuilder) addRemainingParams() error {
	hasBody := b.method != http.MethodGet && (b.method != http.MethodDelete || b.api.Body != nil)
	if hasBody {
		return b.addBody()
	}
	fixedQuery := b.address.Query()
	for _, name := range b.listUnassignedNames() {
		b.addUnknownParam(name)
		if err := b.addQueryParam(name, b.convertParam(name, b.values[name], openapi.Schema{}), openapi.Encoding{}, fixedQuery); err != nil {
			return err
		}
	}
	return nil
}

func (b *requestBuilder) addUnknownParam(name string) {
	if b.operation != nil && b.values[name].Given() {
		b.apiFindings.Add(openapi.Findings{Unknown: []string{sanitize.Truncate(name, 60)}})
	}
}

func (b *requestBuilder) addWarning(format string, args ...any) {
	b.preview.Warnings = append(b.preview.Warnings, fmt.Sprintf(format, args...))
}

// reportFindings returns the findings that refuse the request as an error, and adds the others as warnings.
func (b *requestBuilder) reportFindings() error {
	// The business's answer to a read is harmless, and a better authority than a document that may be stale.
	if b.target.Action.Effect == model.EffectRead && len(b.apiFindings.Missing) > 0 {
		b.addWarning("params lacks %s, which the OpenAPI operation requires.", strings.Join(b.apiFindings.Missing, ", "))
		b.apiFindings.Missing = nil
	}
	findings := b.manifestFindings
	findings.Add(b.apiFindings)
	if len(findings.Unknown) > 0 && !b.api.HasUnreadParts {
		declaredNames := listDeclaredNames(b.target.Offer)
		unknown := slices.DeleteFunc(findings.Unknown, func(name string) bool { return slices.Contains(declaredNames, name) })
		if len(unknown) > 0 {
			b.addWarning("params has %s, which the OpenAPI operation does not list, so the business may ignore it.",
				strings.Join(unknown, ", "))
		}
	}
	return findings.Err()
}
