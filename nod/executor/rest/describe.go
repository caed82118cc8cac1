package rest

import (
	"context"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"slices"

	"github.com/nodmcp/nod-mcp/nod/internal/uritemplate"
	"github.com/nodmcp/nod-mcp/nod/model"
	"github.com/nodmcp/nod-mcp/nod/pipeline"
)

// maxOperationBytes leaves space in a result for the manifest's own fields.
const maxOperationBytes = 24_000

// An inputSchema is the JSON Schema of the params that a manifest declares, with the OpenAPI operation that has the rest.
type inputSchema struct {
	Type       string                    `json:"type"`
	Required   []string                  `json:"required,omitempty"`
	Properties map[string]propertySchema `json:"properties,omitempty"`
	Operation  jsontext.Value            `json:"openapi_operation,omitzero"`
}

type propertySchema struct {
	Type        string          `json:"type,omitempty"`
	Format      string          `json:"format,omitempty"`
	Description string          `json:"description,omitempty"`
	Enum        []string        `json:"enum,omitempty"`
	Minimum     *float64        `json:"minimum,omitzero"`
	Maximum     *float64        `json:"maximum,omitzero"`
	Items       *propertySchema `json:"items,omitzero"`
}

// newPropertySchema translates a manifest's parameter. A type that JSON Schema lacks, such as "date", becomes a format.
func newPropertySchema(parameter model.Parameter) propertySchema {
	schema := propertySchema{Type: parameter.Type, Description: parameter.Description, Enum: parameter.Enum}
	hasRange := parameter.Min != nil || parameter.Max != nil
	switch parameter.Type {
	case "integer", "number", "boolean", "object", "string":
	case "array":
		schema.Items = &propertySchema{Enum: parameter.Enum}
		schema.Enum = nil
	case "":
		if hasRange {
			schema.Type = "number"
		}
	default:
		schema.Type = ""
		schema.Format = parameter.Type
		if hasRange && parameter.Type != "date" { // such as "float"
			schema.Type = "number"
		}
	}
	if schema.Type == "integer" || schema.Type == "number" {
		schema.Minimum = parameter.Min
		schema.Maximum = parameter.Max
	}
	return schema
}

// DescribeInput implements pipeline.Executor.
func (e *Executor) DescribeInput(ctx context.Context, target *pipeline.Target) (pipeline.InputSchema, error) {
	input := pipeline.InputSchema{Source: target.Manifest.URL}
	schema := newInputSchema(target.Offer)
	operation, err := e.findOperation(ctx, target)
	switch {
	case err != nil:
		input.Warnings = []string{fmt.Sprintf("These are only the params that the manifest declares: %s.", err)}
	case operation != nil:
		var isComplete bool
		input.Source = target.Manifest.OpenAPI
		if schema.Operation, isComplete = operation.Describe(maxOperationBytes); !isComplete {
			input.Warnings = []string{"The operation is shortened: examples, responses and optional fields are cut before required ones."}
		}
	case target.Manifest.OpenAPI != "":
		input.Warnings = []string{"These are only the params that the manifest declares: no OpenAPI operation matches the endpoint."}
	}
	input.Schema, err = json.Marshal(schema, json.Deterministic(true), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	return input, err
}

func newInputSchema(offer *model.Offer) inputSchema {
	schema := inputSchema{Type: "object", Properties: map[string]propertySchema{}}
	for _, name := range listDeclaredNames(offer) {
		schema.Properties[name] = propertySchema{}
	}
	for _, parameter := range offer.Parameters {
		schema.Properties[parameter.Name] = newPropertySchema(parameter)
	}
	schema.Required = listRequiredNames(offer)
	for _, part := range uritemplate.Parse(offer.URL) {
		for _, variable := range part.Variables {
			if isRequiredOperator(part.Operator) && !slices.Contains(schema.Required, variable.Name) {
				schema.Required = append(schema.Required, variable.Name)
			}
		}
	}
	return schema
}

// listDeclaredNames returns every param that the manifest names for an offer, with repeats.
func listDeclaredNames(offer *model.Offer) []string {
	names := slices.Concat(offer.RequiredFields, offer.OptionalFields)
	for _, parameter := range offer.Parameters {
		names = append(names, parameter.Name)
	}
	for _, part := range uritemplate.Parse(offer.URL) {
		for _, variable := range part.Variables {
			names = append(names, variable.Name)
		}
	}
	return names
}

// listRequiredNames returns the params that the manifest marks as required, apart from the endpoint's variables.
func listRequiredNames(offer *model.Offer) []string {
	names := slices.Clone(offer.RequiredFields)
	for _, parameter := range offer.Parameters {
		if parameter.Required {
			names = append(names, parameter.Name)
		}
	}
	return names
}
