// Package shop carries out the shopping actions. It holds what is the same on every platform: params, price filters,
// option matching and cart warnings. A Backend maps them to one platform's API.
package shop

import (
	"context"
	"errors"
	"fmt"
	"net/http"

	"github.com/nodmcp/nod-mcp/nod/model"
	"github.com/nodmcp/nod-mcp/nod/pipeline"
	"github.com/nodmcp/nod-mcp/nod/shopping"
)

// Options configure an Executor.
type Options struct {
	OpenBackend BackendOpener
	Country     shopping.Country // the default of the country param
}

// An Executor is the pipeline.Executor of one shopping platform.
type Executor struct {
	options Options
	locks   cartLocks
}

// NewExecutor returns an Executor for the offers that have a model.ShopBinding.
func NewExecutor(options Options) *Executor { return &Executor{options: options} }

// DescribeInput implements pipeline.Executor.
func (e *Executor) DescribeInput(_ context.Context, target *pipeline.Target) (pipeline.InputSchema, error) {
	type property struct {
		Type        string `json:"type"`
		Description string `json:"description,omitempty"`
	}
	schema := struct {
		Type                 string              `json:"type"`
		Required             []string            `json:"required,omitempty"`
		Properties           map[string]property `json:"properties"`
		AdditionalProperties bool                `json:"additionalProperties"`
	}{Type: "object", Properties: map[string]property{}}
	for _, parameter := range target.Offer.Parameters {
		schema.Properties[parameter.Name] = property{Type: parameter.Type, Description: parameter.Description}
		if e.isRequired(parameter) {
			schema.Required = append(schema.Required, parameter.Name)
		}
	}
	return pipeline.InputSchema{Source: "the shopping actions of nod-mcp", Schema: EncodeJSON(schema)}, nil
}

func (e *Executor) isRequired(parameter model.Parameter) bool {
	hasDefault := parameter.Name == "country" && e.options.Country != ""
	return parameter.Required && !hasDefault
}

// PrepareRequest implements pipeline.Executor. For a write to an existing cart, it reads that cart.
func (e *Executor) PrepareRequest(ctx context.Context, target *pipeline.Target, params pipeline.Params) (pipeline.PreparedRequest, error) {
	offer := target.Offer
	binding, isShop := offer.Binding.(model.ShopBinding)
	if !isShop {
		return nil, fmt.Errorf("action %s has no shop binding", offer.Name)
	}
	input, err := e.parseParams(offer, params)
	if err != nil {
		return nil, err
	}
	backend := e.options.OpenBackend(target, binding)
	switch offer.Name {
	case shopping.ActionSearch:
		return prepareSearch(backend, input, binding.Currency)
	case shopping.ActionGetProduct:
		return prepareGetProduct(backend, input)
	case shopping.ActionViewCart:
		return prepareViewCart(backend, input)
	case shopping.ActionAddToCart:
		return e.prepareCartWrite(ctx, target.HTTP, cartWrite{backend: backend, input: input, isAddition: true})
	case shopping.ActionUpdateCart:
		return e.prepareCartWrite(ctx, target.HTTP, cartWrite{backend: backend, input: input})
	case shopping.ActionCheckout, shopping.ActionPlaceOrder:
		return prepareCheckout(ctx, target.HTTP, backend, input)
	case shopping.ActionCheckStatus:
		return prepareCheckStatus(backend, input)
	}
	return nil, fmt.Errorf("action %s is not a shopping action", offer.Name)
}

func prepareCheckStatus(backend Backend, input *input) (pipeline.PreparedRequest, error) {
	orders, hasOrders := backend.(OrderBackend)
	if !hasOrders {
		return nil, errors.New("this platform does not report on orders")
	}
	operation, err := orders.GetOrder(input.orderID)
	if err != nil {
		return nil, err
	}
	return newPreparedRequest(operation, pipeline.CommitmentRead, func(order *shopping.Order) *pipeline.Response {
		return newResponse(order, order.Warnings)
	}), nil
}

// A preparedRequest is an Operation with the function that presents its result.
type preparedRequest struct {
	preview pipeline.Preview
	send    func(context.Context, *http.Client) (*pipeline.Response, error)
}

func newPreparedRequest[T any](operation Operation[T], commitment pipeline.Commitment, present func(T) *pipeline.Response) *preparedRequest {
	return &preparedRequest{
		preview: pipeline.Preview{Commitment: commitment, Method: operation.Method, URL: operation.URL, Body: operation.Body},
		send: func(ctx context.Context, client *http.Client) (*pipeline.Response, error) {
			result, err := operation.Send(ctx, client)
			if err != nil {
				return nil, err
			}
			return present(result), nil
		},
	}
}

func (r *preparedRequest) Preview() pipeline.Preview { return r.preview }

func (r *preparedRequest) SendRequest(ctx context.Context, client *http.Client) (*pipeline.Response, error) {
	response, err := r.send(ctx, client)
	if responseError, found := errors.AsType[*ResponseError](err); found {
		return responseError.Response, nil
	}
	return response, err
}
