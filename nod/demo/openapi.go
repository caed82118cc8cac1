package demo

import (
	"maps"
	"net/http"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
)

type apiDocument struct {
	OpenAPI    string                             `json:"openapi"`
	Info       map[string]string                  `json:"info"`
	Servers    []map[string]string                `json:"servers"`
	Paths      map[string]map[string]apiOperation `json:"paths"`
	Components struct {
		SecuritySchemes map[securityScheme]apiSecurityScheme `json:"securitySchemes"`
	} `json:"components"`
}

type apiSecurityScheme struct {
	Type   string `json:"type"`
	In     string `json:"in,omitempty"`
	Name   string `json:"name,omitempty"`
	Scheme string `json:"scheme,omitempty"`
}

var apiSecuritySchemes = map[securityScheme]apiSecurityScheme{
	schemeAPIKey: {Type: "apiKey", In: "header", Name: "X-API-Key"},
	schemeBearer: {Type: "http", Scheme: "bearer"},
}

type apiOperation struct {
	ID         string                        `json:"operationId"`
	Summary    string                        `json:"summary"`
	Parameters []apiParameter                `json:"parameters,omitempty"`
	Body       *apiContent                   `json:"requestBody,omitzero"`
	Responses  map[string]apiContent         `json:"responses"`
	Security   []map[securityScheme][]string `json:"security,omitempty"`
}

type apiParameter struct {
	Name       string             `json:"name"`
	In         string             `json:"in"`
	IsRequired bool               `json:"required,omitzero"`
	Schema     *jsonschema.Schema `json:"schema"`
}

type apiContent struct {
	Description string                                   `json:"description,omitempty"`
	IsRequired  bool                                     `json:"required,omitzero"`
	Content     map[string]map[string]*jsonschema.Schema `json:"content"`
}

func newJSONContent(description string, schema *jsonschema.Schema) apiContent {
	return apiContent{Description: description, Content: map[string]map[string]*jsonschema.Schema{"application/json": {"schema": schema}}}
}

func (b *business) newOpenAPIDocument() apiDocument {
	document := apiDocument{
		OpenAPI: "3.1.0",
		Info:    map[string]string{"title": b.manifest.Business.Name, "version": "1"},
		Servers: []map[string]string{{"url": b.manifest.Business.URL}},
		Paths:   map[string]map[string]apiOperation{},
	}
	document.Components.SecuritySchemes = map[securityScheme]apiSecurityScheme{}
	for _, o := range b.operations {
		if document.Paths[o.path] == nil {
			document.Paths[o.path] = map[string]apiOperation{}
		}
		document.Paths[o.path][strings.ToLower(o.method)] = describeOperation(o)
		if o.security != "" {
			document.Components.SecuritySchemes[o.security] = apiSecuritySchemes[o.security]
		}
	}
	return document
}

// describeOperation splits the input's fields among the path, and the body or the query.
func describeOperation(o *operation) apiOperation {
	entry := apiOperation{ID: o.id, Summary: o.summary, Responses: map[string]apiContent{
		strconv.Itoa(o.successStatus): newJSONContent(http.StatusText(o.successStatus), newSchema(o.outputType)),
		"4XX":                         newJSONContent("Refused", newSchema(reflect.TypeFor[apiError]())),
	}}
	if o.security != "" {
		entry.Security = []map[securityScheme][]string{{o.security: {}}}
	}
	input := o.getInputSchema().Schema()
	isPathParameter := func(name string) bool { return strings.Contains(o.path, "{"+name+"}") }
	body := &jsonschema.Schema{
		Type:       "object",
		Properties: map[string]*jsonschema.Schema{},
		Required:   slices.DeleteFunc(slices.Clone(input.Required), isPathParameter),
	}
	for _, name := range slices.Sorted(maps.Keys(input.Properties)) {
		parameter := apiParameter{Name: name, In: "query", IsRequired: slices.Contains(input.Required, name), Schema: input.Properties[name]}
		switch {
		case isPathParameter(name):
			parameter.In = "path"
		case o.hasBody():
			body.Properties[name] = parameter.Schema
			continue
		}
		entry.Parameters = append(entry.Parameters, parameter)
	}
	if o.hasBody() {
		entry.Body = new(newJSONContent("", body))
		entry.Body.IsRequired = len(body.Required) > 0
	}
	return entry
}
