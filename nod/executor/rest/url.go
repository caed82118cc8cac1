package rest

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/nodmcp/nod-mcp/nod/internal/jsondoc"
	"github.com/nodmcp/nod-mcp/nod/internal/safehttp"
	"github.com/nodmcp/nod-mcp/nod/internal/uritemplate"
	"github.com/nodmcp/nod-mcp/nod/openapi"
)

// isRequiredOperator reports whether an expression needs a value. RFC 6570 would expand {id} to nothing,
// but DELETE /orders/ is not the request that DELETE /orders/{id} describes.
func isRequiredOperator(operator uritemplate.Operator) bool {
	return operator == uritemplate.OperatorSimple || operator == uritemplate.OperatorReserved
}

// findQueryKey returns the query parameter whose whole value is the expression of part: "q" in ?q={query}.
func findQueryKey(part uritemplate.Part) string {
	start := strings.LastIndexAny(part.Literal, "?&")
	key, isValue := strings.CutSuffix(part.Literal[start+1:], "=")
	if !isValue || start < 0 || len(part.Variables) != 1 || !isRequiredOperator(part.Operator) {
		return ""
	}
	return key
}

// expandEndpoint sets the URL to the endpoint with its variables filled in.
func (b *requestBuilder) expandEndpoint() error {
	var pathNames map[string]string
	if b.operation != nil {
		pathNames = b.operation.MapPathVariables(b.target.Offer.URL)
	}
	address := ""
	isAfterQueryOperator := false
	template := uritemplate.Parse(b.target.Offer.URL)
	for _, part := range template {
		literal, _, hasFragment := strings.Cut(part.Literal, "#")
		if isAfterQueryOperator && !strings.Contains(address, "?") { // as in {?q}&v=2 with no q
			literal = strings.Replace(literal, "&", "?", 1)
		}
		address += literal
		if hasFragment || part.Operator == uritemplate.OperatorFragment {
			break // a fragment is never sent
		}
		isAfterQueryOperator = part.Operator.IsQuery()
		for index, variable := range part.Variables {
			alias := cmp.Or(findQueryKey(part), pathNames[variable.Name], variable.Name)
			b.applyAlias(template, variable.Name, alias)
			expansion, err := b.expandVariable(address, part.Operator, variable, alias)
			if err != nil {
				return err
			}
			if index > 0 && isRequiredOperator(part.Operator) {
				address += ","
			}
			address += expansion
			if len(address) > maxRequestBytes {
				return errRequestTooLarge
			}
		}
	}
	var err error
	if b.address, err = url.Parse(address); err != nil {
		return fmt.Errorf("the endpoint is not a usable URL: %w", safehttp.StripURL(err))
	}
	return nil
}

// applyAlias assigns a variable's param, which may also go by its query key or by its name in the OpenAPI path.
// An alias with a value of its own, or that is another variable, stays a separate param.
func (b *requestBuilder) applyAlias(template uritemplate.Template, name, alias string) {
	b.isAssigned[name] = true
	isVariable := slices.ContainsFunc(template, func(part uritemplate.Part) bool {
		return slices.ContainsFunc(part.Variables, func(variable uritemplate.Variable) bool { return variable.Name == alias })
	})
	value := cmp.Or(b.values[name], b.values[alias])
	if isVariable || !value.Exists() || cmp.Or(b.values[alias], value).Raw() != value.Raw() {
		return
	}
	b.values[name] = value
	b.values[alias] = value
	b.isAssigned[alias] = true
}

// expandVariable returns the text that one variable adds to address. alias is its name in the OpenAPI operation.
func (b *requestBuilder) expandVariable(
	address string, operator uritemplate.Operator, variable uritemplate.Variable, alias string,
) (string, error) {
	hasQuery := strings.Contains(address, "?")
	location := openapi.InPath
	if hasQuery || operator.IsQuery() {
		location = openapi.InQuery
	}
	value := b.values[variable.Name]
	if location == openapi.InPath && isBlank(value) {
		value = jsondoc.Value{}
	}
	encoding := openapi.Encoding{Style: openapi.StyleSimple, Explode: variable.Explode}
	encoding.AllowReserved = operator == uritemplate.OperatorReserved
	if parameter := b.findParameter(alias, location); parameter != nil {
		b.isInTemplate[parameter] = true
		value = b.validateParameter(parameter, variable.Name, value)
		encoding = mergeEncodings(encoding, parameter, operator)
	} else {
		value = b.convertParam(variable.Name, value, openapi.Schema{})
	}
	fields := listFields(variable.Name, truncateValue(value, variable.MaxLength), encoding, selectEscaper(encoding, location))
	expansion := joinFields(fields, selectOperator(operator, encoding.Style, hasQuery))
	if isRequiredOperator(operator) && (isBlank(value) || expansion == "") {
		b.manifestFindings.Add(openapi.Findings{Missing: []string{variable.Name}})
	}
	if location == openapi.InPath && hasDotSegment(expansion) {
		return "", fmt.Errorf("params.%.60s is %.60s, which would lead to another path", variable.Name, value.Raw())
	}
	return expansion, nil
}

func (b *requestBuilder) findParameter(name string, location openapi.Location) *openapi.Parameter {
	index := slices.IndexFunc(b.api.Parameters, func(p openapi.Parameter) bool { return p.Name == name && p.In == location })
	if index < 0 {
		return nil
	}
	return &b.api.Parameters[index]
}

// mergeEncodings returns the operation's encoding of a variable, with what the template's own syntax adds or rules out.
func mergeEncodings(template openapi.Encoding, parameter *openapi.Parameter, operator uritemplate.Operator) openapi.Encoding {
	encoding := parameter.Encoding
	if parameter.In == openapi.InQuery && !operator.IsQuery() { // ?tags={tags} takes one value
		encoding.Style = openapi.StyleSimple
		encoding.Explode = false
	}
	encoding.Explode = encoding.Explode || template.Explode
	// OpenAPI lets no path value hold a slash, so only {+path} can.
	encoding.AllowReserved = template.AllowReserved || (encoding.AllowReserved && parameter.In == openapi.InQuery)
	return encoding
}

// selectOperator returns the operator that writes a variable in its style, and that starts or continues the query string.
func selectOperator(operator uritemplate.Operator, style openapi.Style, hasQuery bool) uritemplate.Operator {
	switch {
	case operator.IsQuery() && hasQuery:
		return uritemplate.OperatorQueryContinuation
	case operator.IsQuery():
		return uritemplate.OperatorQuery
	case operator == uritemplate.OperatorSimple && style == openapi.StyleLabel:
		return uritemplate.OperatorLabel
	case operator == uritemplate.OperatorSimple && style == openapi.StyleMatrix:
		return uritemplate.OperatorPathParameter
	}
	return operator
}

// hasDotSegment decodes text first, since some servers decode an escaped slash before they resolve dots.
func hasDotSegment(text string) bool {
	decoded, _ := url.PathUnescape(text) // the escapers write only valid escapes
	segments := strings.FieldsFunc(decoded, func(r rune) bool { return strings.ContainsRune(`/\;`, r) })
	return slices.Contains(segments, ".") || slices.Contains(segments, "..")
}

// addQueryParam appends a param to the query string. fixedQuery is what the param must not override.
func (b *requestBuilder) addQueryParam(name string, value jsondoc.Value, encoding openapi.Encoding, fixedQuery url.Values) error {
	for _, field := range listFields(name, value, encoding, selectEscaper(encoding, openapi.InQuery)) {
		key, _ := url.QueryUnescape(field.name) // the escapers write only valid escapes
		text, _ := url.QueryUnescape(field.value)
		switch {
		case slices.Contains(fixedQuery[key], text):
		case fixedQuery.Has(key):
			return fmt.Errorf("the endpoint sets %.60s itself; leave it out of params", key)
		case len(b.address.RawQuery) > maxRequestBytes:
			return errRequestTooLarge
		default:
			b.appendQuery(field.name + "=" + field.value)
		}
	}
	return nil
}

func (b *requestBuilder) appendQuery(text string) {
	b.address.RawQuery = strings.Trim(b.address.RawQuery+"&"+text, "&")
}

// addQueryString adds a parameter that stands for the whole query string.
func (b *requestBuilder) addQueryString(parameter *openapi.Parameter, fixedQuery url.Values) error {
	value := b.takeParameter(parameter, parameter.Name)
	if parameter.Encoding.MediaType != openapi.MediaTypeForm {
		if value.Given() {
			b.appendQuery(escapeUnreserved(formatContent(value, parameter.Encoding.MediaType)))
		}
		return nil
	}
	for member := range value.Members() {
		if err := b.addQueryParam(member.Name(), member, openapi.Encoding{}, fixedQuery); err != nil {
			return err
		}
	}
	return nil
}
