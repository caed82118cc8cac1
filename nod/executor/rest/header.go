package rest

import (
	"fmt"
	"net/http"
	"slices"
	"strings"

	"golang.org/x/net/http/httpguts"

	"github.com/nodmcp/nod-mcp/nod/internal/uritemplate"
	"github.com/nodmcp/nod-mcp/nod/openapi"
	"github.com/nodmcp/nod-mcp/nod/pipeline"
)

// transportHeaders decide where a request goes, how it is framed and what its method is. They are in lower case.
var transportHeaders = []string{
	"host", "connection", "keep-alive", "upgrade", "te", "trailer", "transfer-encoding", "expect", "forwarded",
	"content-length", "content-type", "content-encoding", "accept", "accept-encoding", "user-agent", "cookie",
	"x-http-method-override", "x-http-method", "x-method-override", "x-original-url", "x-rewrite-url",
}

// isTransportHeader reports whether name is one that no document may choose, or is not a valid header name.
func isTransportHeader(name string) bool {
	name = strings.ToLower(name)
	isForProxy := strings.HasPrefix(name, "proxy-") || strings.HasPrefix(name, "x-forwarded-")
	return isForProxy || slices.Contains(transportHeaders, name) || !httpguts.ValidHeaderFieldName(name)
}

func (b *requestBuilder) isCredentialHeader(name string) bool {
	return strings.EqualFold(name, "Authorization") || strings.EqualFold(name, "X-API-Key") || strings.EqualFold(name, b.api.APIKeyHeader)
}

// selectAPIKeyHeader returns where the operation takes an API key. An apiKey scheme outranks a bearer scheme, which may be for tokens.
func (b *requestBuilder) selectAPIKeyHeader() string {
	switch {
	case !isTransportHeader(b.api.APIKeyHeader):
		return b.api.APIKeyHeader
	case b.api.AcceptsBearer:
		return pipeline.APIKeyAsBearer
	}
	return ""
}

func (b *requestBuilder) setHeader(name, value string) {
	if b.preview.Header == nil {
		b.preview.Header = http.Header{}
	}
	b.preview.Header.Set(name, value)
}

// findHeaderParamName returns the param that supplies a header, whose name is case-insensitive.
func (b *requestBuilder) findHeaderParamName(header string) string {
	found := header
	for name := range b.values {
		// Of several spellings the greatest wins, so equal params give an equal request.
		isCandidate := strings.EqualFold(name, header) && !b.values[header].Exists() && !b.isBodyProperty(name)
		if isCandidate && (found == header || name > found) {
			found = name
		}
	}
	return found
}

func (b *requestBuilder) addHeader(parameter *openapi.Parameter) error {
	name := b.findHeaderParamName(parameter.Name)
	if isTransportHeader(parameter.Name) || b.isCredentialHeader(parameter.Name) {
		if b.values[name].Exists() && !b.isBodyProperty(name) {
			b.isAssigned[name] = true
			b.addWarning("params.%.60s is left out: nod-mcp sets that header itself, and takes a credential only from nod-mcp login.", name)
		}
		return nil
	}
	value := b.takeParameter(parameter, name)
	fields := listFields(name, value, parameter.Encoding, keepText)
	text := joinFields(fields, uritemplate.OperatorSimple)
	if !httpguts.ValidHeaderFieldValue(text) {
		return fmt.Errorf("params.%.60s is %.60s, but a header cannot hold a line break or a control character", name, value.Raw())
	}
	if len(fields) > 0 {
		b.setHeader(parameter.Name, text)
	}
	return nil
}

func (b *requestBuilder) addCookie(parameter *openapi.Parameter) error {
	if b.target.Offer.IsCart && !b.values[parameter.Name].Given() {
		return nil // the cart's session supplies it
	}
	escape := escapeUnreserved
	if parameter.Encoding.Style == openapi.StyleCookie {
		escape = keepText
	}
	value := b.takeParameter(parameter, parameter.Name)
	for _, field := range listFields(parameter.Name, value, parameter.Encoding, escape) {
		cookie := http.Cookie{Name: field.name, Value: field.value}
		if err := cookie.Valid(); err != nil {
			return fmt.Errorf("params.%.60s is %.60s, which a cookie cannot hold: %w", parameter.Name, value.Raw(), err)
		}
		cookies := strings.TrimPrefix(b.preview.Header.Get("Cookie")+"; "+field.name+"="+field.value, "; ")
		if len(cookies) > maxRequestBytes {
			return errRequestTooLarge
		}
		b.setHeader("Cookie", cookies)
	}
	return nil
}
