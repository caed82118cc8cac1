// Package rest carries out the offers that are one HTTP request. It encodes params as the endpoint's URI template and
// its OpenAPI operation say, and keeps the session of a NOD cart.
package rest

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"time"

	"github.com/nodmcp/nod-mcp/nod/internal/httpbody"
	"github.com/nodmcp/nod-mcp/nod/model"
	"github.com/nodmcp/nod-mcp/nod/openapi"
	"github.com/nodmcp/nod-mcp/nod/pipeline"
)

// Options configure an Executor.
type Options struct {
	// Documents supplies OpenAPI documents. If it is nil, requests follow the manifest alone.
	Documents DocumentSource
	// KeepCartCookies keeps each business's cart session in memory. A server that several users share must leave it false.
	KeepCartCookies bool
}

// An Executor is the pipeline.Executor of model.ProtocolREST. It is safe for concurrent use.
type Executor struct {
	options          Options
	documentFailures boundedMap[documentKey, documentFailure]
	cartSessions     boundedMap[model.Domain, *cartSession]
}

// NewExecutor returns an Executor.
func NewExecutor(options Options) *Executor {
	return &Executor{options: options}
}

// PrepareRequest implements pipeline.Executor.
func (e *Executor) PrepareRequest(ctx context.Context, target *pipeline.Target, params pipeline.Params) (pipeline.PreparedRequest, error) {
	values, err := parseParams(params)
	if err != nil {
		return nil, err
	}
	var operation *openapi.Operation
	var documentError error
	if needsOperation(target, params) {
		operation, documentError = e.findOperation(ctx, target)
	}
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	builder := newRequestBuilder(target, operation, values)
	address, preview, err := builder.buildRequest(time.Now())
	if err != nil {
		return nil, err
	}
	preview.Commitment = classifyCommitment(target, address, params)
	if documentError != nil && preview.Commitment != pipeline.CommitmentRead {
		preview.Warnings = append(preview.Warnings, fmt.Sprintf("The request follows the manifest alone: %s.", documentError))
	}
	if isCheckout(target.Offer) {
		e.addCartToPreview(ctx, target, params, &preview)
	}
	return &preparedRequest{executor: e, target: target, address: address, preview: preview}, nil
}

// needsOperation spares a read with no params and no API key the request for the OpenAPI document, which could not change it.
func needsOperation(target *pipeline.Target, params pipeline.Params) bool {
	offer := target.Offer
	isPlainRead := target.Action.Effect == model.EffectRead && offer.Binding.String() == http.MethodGet
	return len(params) > 0 || !isPlainRead || target.CredentialID != ""
}

type preparedRequest struct {
	executor *Executor
	target   *pipeline.Target
	address  *url.URL
	preview  pipeline.Preview
}

func (r *preparedRequest) Preview() pipeline.Preview { return r.preview }

func (r *preparedRequest) SendRequest(ctx context.Context, client *http.Client) (*pipeline.Response, error) {
	request, err := http.NewRequestWithContext(ctx, r.preview.Method, r.preview.URL, bytes.NewReader(r.preview.Body))
	if err != nil {
		return nil, err
	}
	for name, values := range r.preview.Header {
		request.Header[name] = slices.Clone(values)
	}
	request.Header.Set("Accept", "application/json, */*;q=0.5")
	if r.preview.Body != nil {
		request.Header.Set("Content-Type", cmp.Or(r.preview.Header.Get("Content-Type"), openapi.MediaTypeJSON))
	}
	session := r.executor.getCartSession(r.target)
	if session != nil {
		clientWithJar := *client
		clientWithJar.Jar = session
		client = &clientWithJar
	}
	reply, err := client.Do(request) //nolint:bodyclose // ReadResponse closes it
	if err != nil {
		return nil, err
	}
	response := httpbody.ReadResponse(reply)
	if session != nil {
		response.Secrets = session.listSecrets(response.Body)
	}
	if r.target.Action.Effect == model.EffectRead && response.Status/100 == 2 {
		addNextPage(response, r.target.Offer, r.address)
	}
	return response, nil
}
