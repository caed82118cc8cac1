package demo

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"net/http"
	"reflect"
	"strings"
	"sync"

	"github.com/google/jsonschema-go/jsonschema"
)

// A securityScheme is how an operation checks its caller, under the name that the OpenAPI document gives it.
type securityScheme string

const (
	schemeAPIKey securityScheme = "apiKey"
	schemeBearer securityScheme = "bearer"
)

// An operation is one endpoint of a demo business. Its route, its checks, its
// OpenAPI entry and its MCP tool all come from this one description.
type operation struct {
	method, path   string
	id, summary    string
	security       securityScheme // "" if it needs no credential
	toolName       string         // "" if it is not on the business's MCP server
	successStatus  int
	usesSession    bool
	getInputSchema func() *jsonschema.Resolved
	outputType     reflect.Type
	handle         func(invocation) (jsontext.Value, error)
}

// A session is embedded in the input of each operation that needs the session cookie.
type session struct {
	SessionID string `json:"-"`
}

func (s *session) setSessionID(id string) { s.SessionID = id }

type sessionInput interface{ setSessionID(id string) }

// newOperation describes the route "METHOD /path". Input holds its path, query and body fields alike.
func newOperation[Input, Output any](route, id, summary string, handle func(Input) (Output, error)) *operation {
	method, path, _ := strings.Cut(route, " ")
	o := &operation{method: method, path: path, id: id, summary: summary, successStatus: http.StatusOK, outputType: reflect.TypeFor[Output]()}
	if method == http.MethodPost && o.isWrite() {
		o.successStatus = http.StatusCreated
	}
	_, o.usesSession = any(new(Input)).(sessionInput)
	o.getInputSchema = sync.OnceValue(func() *jsonschema.Resolved { return must(newSchema(reflect.TypeFor[Input]()).Resolve(nil)) })
	o.handle = func(call invocation) (jsontext.Value, error) {
		var input Input
		if err := json.Unmarshal(must(json.Marshal(call.input)), &input); err != nil {
			return nil, newInvalidError("%v", err)
		}
		if withSession, ok := any(&input).(sessionInput); ok {
			withSession.setSessionID(call.sessionID)
		}
		output, err := handle(input)
		if err != nil {
			return nil, err
		}
		return json.Marshal(output)
	}
	return o
}

// newConstantOperation describes a route that takes no input, and always gives output.
func newConstantOperation[Output any](route, id, summary string, output Output) *operation {
	return newOperation(route, id, summary, func(struct{}) (Output, error) { return output, nil })
}

func (o *operation) withSecurity(scheme securityScheme) *operation {
	o.security = scheme
	return o
}

func (o *operation) withTool(name string) *operation {
	o.toolName = name
	return o
}

// isWrite is false for the token endpoint, which is outside /api/ and changes nothing.
func (o *operation) isWrite() bool {
	return o.method != http.MethodGet && strings.HasPrefix(o.path, "/api/")
}

func (o *operation) hasBody() bool { return o.isWrite() && o.method != http.MethodDelete }

func (o *operation) checkCredential(header http.Header) error {
	switch {
	case o.security == schemeAPIKey && header.Get("X-Api-Key") != Credential:
		return &apiError{status: http.StatusUnauthorized, Message: "send the demo credential in X-API-Key"}
	case o.security == schemeBearer && header.Get("Authorization") != "Bearer "+Credential:
		return &apiError{status: http.StatusUnauthorized, Message: "send the demo credential as a bearer token"}
	}
	return nil
}

type tokenResponse struct {
	AccessToken string `json:"access_token"`
	TokenType   string `json:"token_type"`
}

// listOAuthOperations issue the one public token, since the demo has no accounts to sign in to.
func listOAuthOperations() []*operation {
	token := tokenResponse{AccessToken: Credential, TokenType: "Bearer"}
	return []*operation{
		newConstantOperation("GET /oauth/authorize", "authorize", "Show the demo's access token; there is no sign-in", token),
		newConstantOperation("POST /oauth/token", "getToken", "Issue the demo's access token", token),
	}
}

// newSchema describes a type without nulls, and allows unknown fields.
func newSchema(t reflect.Type) *jsonschema.Schema {
	schema := must(jsonschema.ForType(t, nil))
	relaxSchema(schema)
	return schema
}

func relaxSchema(schema *jsonschema.Schema) {
	if len(schema.Types) == 2 { // null and the real type
		schema.Type = schema.Types[1]
		schema.Types = nil
	}
	schema.AdditionalProperties = nil
	if schema.Items != nil {
		relaxSchema(schema.Items)
	}
	for _, property := range schema.Properties {
		relaxSchema(property)
	}
}

// An apiError is a business's refusal, and the body of its response.
type apiError struct {
	status  int
	Message string `json:"error"`
}

func (e *apiError) Error() string { return e.Message }

// newInvalidError also serves for a sold-out item or a taken time. A 409 would leave the caller unsure whether the request took effect.
func newInvalidError(format string, args ...any) error {
	return &apiError{status: http.StatusUnprocessableEntity, Message: fmt.Sprintf(format, args...)}
}

func newNotFoundError(kind, id string) error {
	return &apiError{status: http.StatusNotFound, Message: fmt.Sprintf("there is no %s %.60q", kind, id)}
}
