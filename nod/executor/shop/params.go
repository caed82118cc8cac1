package shop

import (
	"cmp"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/nodmcp/nod-mcp/nod/model"
	"github.com/nodmcp/nod-mcp/nod/pipeline"
	"github.com/nodmcp/nod-mcp/nod/shopping"
)

const (
	maxParamBytes = 32 << 10
	maxItemCount  = 50
	maxQuantity   = 1_000_000
)

// An input is the params of any shopping action, decoded.
type input struct {
	query, cursor, minPrice, maxPrice, currency string
	productID, cartID, orderID, coupon          string
	country                                     shopping.Country
	options, buyer, address                     map[string]string
	items                                       []item
}

// An item is an element of the items param.
type item struct {
	variantID string
	quantity  int
}

// parseParams checks params against the offer's parameters and decodes them. A null or "" is an absent param.
func (e *Executor) parseParams(offer *model.Offer, params pipeline.Params) (*input, error) {
	parsed := &input{}
	for _, name := range slices.Sorted(maps.Keys(params)) {
		if isAbsent(params[name]) {
			continue
		}
		if !hasParameter(offer.Parameters, name) {
			return nil, newUnknownParamError(offer, name)
		}
		if len(params[name]) > maxParamBytes {
			return nil, fmt.Errorf("param %s has %d bytes; the limit is %d", name, len(params[name]), maxParamBytes)
		}
		if err := parsed.setParam(offer.Name, name, params[name]); err != nil {
			return nil, fmt.Errorf("param %s: %w", name, err)
		}
	}
	for _, parameter := range offer.Parameters {
		if !e.isRequired(parameter) || !isAbsent(params[parameter.Name]) {
			continue
		}
		if parameter.Name == "country" {
			return nil, errors.New("param country is missing; give the buyer's two-letter country code, such as US, or set NOD_COUNTRY")
		}
		return nil, fmt.Errorf("param %s is missing; %s takes %s", parameter.Name, offer.Name, listNames(offer.Parameters))
	}
	parsed.country = cmp.Or(parsed.country, e.options.Country)
	return parsed, nil
}

func (in *input) setParam(action, name string, value jsontext.Value) (err error) {
	switch name {
	case "items":
		in.items, err = parseItems(value, action == shopping.ActionUpdateCart)
	case "options":
		in.options, err = parseTextObject(value)
	case "buyer":
		in.buyer, err = parseFields(value, shopping.BuyerFields)
	case "address":
		in.address, err = parseFields(value, shopping.AddressFields)
	default:
		var text string
		if text, err = parseText(value); err == nil {
			err = in.setTextParam(name, text)
		}
	}
	return err
}

func (in *input) setTextParam(name, text string) (err error) {
	switch name {
	case "country":
		err = in.country.UnmarshalText([]byte(text))
	case "currency":
		in.currency, err = shopping.ParseCurrency(text)
	case "query":
		in.query = text
	case "cursor":
		in.cursor = text
	case "min_price":
		in.minPrice = text
	case "max_price":
		in.maxPrice = text
	case "id":
		in.productID = text
	case "cart_id":
		in.cartID = text
	case "order_id":
		in.orderID = text
	case "coupon":
		in.coupon = text
	}
	return err
}

func newUnknownParamError(offer *model.Offer, name string) error {
	names := listNames(offer.Parameters)
	if hasParameter(shopping.ListParameters(offer.Name), name) {
		return fmt.Errorf("this shop cannot take param %s; give only %s, and the user enters the rest at continue_url", name, names)
	}
	return fmt.Errorf("%s has no param %.60q; it takes %s", offer.Name, name, names)
}

func hasParameter(parameters []model.Parameter, name string) bool {
	return slices.ContainsFunc(parameters, func(parameter model.Parameter) bool { return parameter.Name == name })
}

func listNames(parameters []model.Parameter) string {
	names := make([]string, len(parameters))
	for i, parameter := range parameters {
		names[i] = parameter.Name
	}
	return strings.Join(names, ", ")
}

func isAbsent(value jsontext.Value) bool {
	isBlank := value.Kind() == '"' && strings.Trim(string(value), `" `) == ""
	return len(value) == 0 || value.Kind() == 'n' || isBlank
}

// parseText reads a string, or a number as it is written, such as a WooCommerce ID or a postal code.
func parseText(value jsontext.Value) (string, error) {
	if value.Kind() == '0' {
		return strings.TrimSpace(string(value)), nil
	}
	var text string
	if err := json.Unmarshal(value, &text); err != nil {
		return "", fmt.Errorf("%.60s is not a string or a number", value)
	}
	return strings.TrimSpace(text), nil
}

// decodeComposite decodes a list or an object, which a command line and some clients send as JSON text in a string.
func decodeComposite(value jsontext.Value, target any) error {
	var text string
	if json.Unmarshal(value, &text) == nil {
		value = jsontext.Value(text)
	}
	return json.Unmarshal(value, target)
}

// parseTextObject reads an object of strings, without its absent members. It returns nil if none is left.
func parseTextObject(value jsontext.Value) (map[string]string, error) {
	var members map[string]jsontext.Value
	if decodeComposite(value, &members) != nil {
		return nil, fmt.Errorf("%.60s is not a JSON object", value)
	}
	var texts map[string]string
	for _, name := range slices.Sorted(maps.Keys(members)) {
		if isAbsent(members[name]) {
			continue
		}
		text, err := parseText(members[name])
		if err != nil {
			return nil, fmt.Errorf("field %.60q: %w", name, err)
		}
		if texts == nil {
			texts = map[string]string{}
		}
		texts[name] = text
	}
	return texts, nil
}

// parseFields is parseTextObject for an object that may have only fieldNames, which are separated by ", ".
func parseFields(value jsontext.Value, fieldNames string) (map[string]string, error) {
	fields, err := parseTextObject(value)
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		if !slices.Contains(strings.Split(fieldNames, ", "), name) {
			return nil, fmt.Errorf("there is no field %.60q; the fields are %s", name, fieldNames)
		}
	}
	return fields, err
}

// parseItems reads the items param. In an update a quantity is required and may be 0; elsewhere it is 1 by default.
func parseItems(value jsontext.Value, isUpdate bool) ([]item, error) {
	var elements []jsontext.Value
	if decodeComposite(value, &elements) != nil || len(elements) == 0 {
		return nil, fmt.Errorf(`%.60s is not a list such as [{"id": "VARIANT_ID", "quantity": 1}]`, value)
	}
	if len(elements) > maxItemCount {
		return nil, fmt.Errorf("it has %d elements; the limit is %d", len(elements), maxItemCount)
	}
	var items []item
	for index, element := range elements {
		parsed, err := parseItem(element, isUpdate)
		if err != nil {
			return nil, fmt.Errorf("element %d: %w", index, err)
		}
		earlierIndex := slices.IndexFunc(items, func(earlier item) bool { return earlier.variantID == parsed.variantID })
		switch {
		case earlierIndex < 0:
			items = append(items, parsed)
		case isUpdate:
			return nil, fmt.Errorf("id %.200q has two quantities; give it once", parsed.variantID)
		default:
			items[earlierIndex].quantity += parsed.quantity
		}
	}
	return items, nil
}

func parseItem(element jsontext.Value, isUpdate bool) (item, error) {
	fields, err := parseFields(element, "id, quantity")
	if err != nil {
		return item{}, err
	}
	if fields["id"] == "" {
		return item{}, errors.New("id is missing; give a variant's ID from get_product")
	}
	quantityText := cmp.Or(fields["quantity"], "1")
	minQuantity := 1
	if isUpdate {
		quantityText = fields["quantity"]
		minQuantity = 0
	}
	quantity, err := strconv.Atoi(strings.TrimSuffix(quantityText, ".0"))
	if err != nil || quantity < minQuantity || quantity > maxQuantity {
		return item{}, fmt.Errorf("quantity %.40q is not an integer from %d to %d", quantityText, minQuantity, maxQuantity)
	}
	return item{variantID: fields["id"], quantity: quantity}, nil
}
