package nodjson

import (
	"cmp"
	"net/http"
	"slices"
	"strings"

	"github.com/nodmcp/nod-mcp/nod/internal/format"
	"github.com/nodmcp/nod-mcp/nod/internal/jsondoc"
	"github.com/nodmcp/nod-mcp/nod/internal/spec"
	"github.com/nodmcp/nod-mcp/nod/model"
)

const (
	maxOffers = 10_000
	// maxParameters bounds an endpoint's parameters, and each of its lists of fields.
	maxParameters = 200
	// maxParameterValues bounds the JSON values in the parameters of all endpoints together.
	maxParameterValues = 100_000
)

// addOffer adds the action called name, which value declares as a URL or as an object that holds one.
// The result is valid until the next offer is added. It is nil if value is absent or past maxOffers.
func (r *reader) addOffer(name string, value jsondoc.Value) *model.Offer {
	return r.addOfferOf(model.ActionNamed(name), name, value)
}

// addOfferOf is addOffer for a name that need not be the action's.
func (r *reader) addOfferOf(action *model.Action, name string, value jsondoc.Value) *model.Offer {
	if !value.Exists() || r.hasMaxOffers(len(r.Offers)) {
		return nil
	}
	r.Offers = append(r.Offers, model.Offer{Name: name, Action: action})
	offer := &r.Offers[len(r.Offers)-1]
	r.readOffer(offer, value)
	return offer
}

// hasMaxOffers reports whether count has reached maxOffers. If so, it records a warning.
func (r *reader) hasMaxOffers(count int) bool {
	if count >= maxOffers {
		r.AddWarning("Actions past the limit of %d were not read.", maxOffers)
	}
	return count >= maxOffers
}

// readOffer fills in the field and the endpoint of an offer that has an action.
func (r *reader) readOffer(offer *model.Offer, value jsondoc.Value) {
	offer.Field = format.BuildFieldPath(value)
	offer.Authentication = model.AuthUnspecified
	offer.Binding = model.RESTBinding{Method: http.MethodPost}
	if offer.Action.Effect == model.EffectRead {
		offer.Binding = model.RESTBinding{Method: http.MethodGet}
	}
	// The URL may be two objects deep, as in {"endpoint": {"url": "/orders", "method": "PUT"}}.
	address := value
	for range 2 {
		if address.Kind() == jsondoc.Object {
			r.readEndpoint(offer, address)
			address = findAddress(address)
		}
	}
	// "purchase": false withdraws a write, even if an MCP server lists it.
	if !address.Given() || (address.False() && offer.Action.Effect == model.EffectRead) {
		return
	}
	offer.URL = r.ResolveEndpoint(address.Text())
	if offer.URL == "" {
		offer.IsUnusable = true
		// The value is not quoted, since it may hold a password.
		r.WarnUnreadable(address, "an HTTPS URL with a fixed host, or a path that starts with /, ./ or ../")
	}
}

func findAddress(object jsondoc.Value) jsondoc.Value {
	for _, key := range []string{"endpoint", "url", "initiate_endpoint", "registration_endpoint"} {
		if address := object.Get(key); address.Given() {
			return address
		}
	}
	return jsondoc.Value{}
}

func (r *reader) readEndpoint(offer *model.Offer, object jsondoc.Value) {
	endpoint := &offer.Endpoint
	for member := range object.Members() {
		switch name := member.Name(); name {
		case "endpoint", "url":
		case "method":
			if method := strings.ToUpper(r.ReadText(member)); method != "" && method != endpoint.Binding.String() {
				endpoint.Binding = model.RESTBinding{Method: method}
			}
		case "authentication":
			endpoint.Authentication = cmp.Or(strings.ToLower(r.ReadText(member)), endpoint.Authentication)
		case "documentation":
			endpoint.Documentation = r.ReadLink(member)
		case "required_fields":
			endpoint.RequiredFields = r.readFieldNames(member)
		case "optional_fields":
			endpoint.OptionalFields = r.readFieldNames(member)
		case "parameters":
			endpoint.Parameters = r.readParameters(r.ReadObject(member))
		case "rate_limit":
			endpoint.RateLimit = r.readRateLimit(member)
		case spec.KeyRateLimits:
			if member.Get("requests").Exists() { // named limits are misplaced policy
				r.readMembers[member] = true
				endpoint.RateLimit = r.readRateLimit(member)
			}
		case "enabled", "available", "supported":
			offer.IsDisabled = offer.IsDisabled || isRefusal(member)
		case "oauth2":
			endpoint.OAuth2 = r.readOAuth2(r.ReadObject(member))
		case "pagination":
			if member.Kind() == jsondoc.Object {
				endpoint.Pagination = &model.Pagination{JSON: member.Raw()}
			}
		case "shipping":
			for term := range member.Members() {
				if !strings.HasSuffix(term.Name(), "endpoint") {
					setDetail(endpoint, "shipping."+term.Name(), term)
				}
			}
		default:
			if isDetailKey(name) {
				setDetail(endpoint, name, member)
			}
		}
	}
}

func (r *reader) readFieldNames(list jsondoc.Value) []string {
	names := r.ReadTexts(list)
	if len(names) > maxParameters {
		r.AddWarningAt(list, "Entries of %s past the limit of %d were not read.", format.BuildFieldPath(list), maxParameters)
		return slices.Clone(names[:maxParameters])
	}
	return names
}

func (r *reader) readOAuth2(object jsondoc.Value) *model.OAuth2 {
	if !object.Exists() {
		return nil
	}
	return &model.OAuth2{
		AuthorizationURL: r.ReadLink(object.Get("authorization_url")),
		TokenURL:         r.ReadLink(object.Get("token_url")),
		Scopes:           r.ReadTexts(object.Get("scopes")),
	}
}

func (r *reader) readParameters(object jsondoc.Value) []model.Parameter {
	const typicalValuesPerParameter = 3
	if !object.Exists() {
		return nil
	}
	r.parameterValueCount += object.Count()
	if r.parameterValueCount > maxParameterValues {
		r.AddWarning("Parameters past the limit of %d JSON values in all were not read.", maxParameterValues)
		return nil
	}
	parameters := make([]model.Parameter, 0, min(object.Count()/typicalValuesPerParameter, maxParameters))
	for member := range object.Members() {
		if r.IsPastLimit(member, len(parameters), maxParameters) {
			break
		}
		parameters = append(parameters, readParameter(member))
	}
	return parameters
}

// readParameter reads an object, or a string that is the parameter's type.
func readParameter(value jsondoc.Value) model.Parameter {
	parameter := model.Parameter{Name: value.Name(), Type: value.Text()}
	for member := range value.Members() {
		switch member.Name() {
		case "type":
			parameter.Type = member.Text()
		case "required":
			parameter.Required = member.True()
		case "description":
			parameter.Description = member.Text()
		case "min", "minimum":
			parameter.Min = readLenientNumber(member)
		case "max", "maximum":
			parameter.Max = readLenientNumber(member)
		case "enum":
			parameter.Enum = readEnum(member)
		}
	}
	return parameter
}

func readEnum(list jsondoc.Value) []string {
	var values []string
	for item := range list.Items() {
		if item.Kind() == jsondoc.String {
			values = append(values, item.Text())
		} else {
			values = append(values, item.Raw())
		}
	}
	return values
}
