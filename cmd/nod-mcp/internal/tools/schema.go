package tools

import (
	jsonv1 "encoding/json"
	"encoding/json/jsontext"
	"reflect"

	"github.com/google/jsonschema-go/jsonschema"
)

// outputSchemaDepth is how many levels of objects an output schema describes. A deeper one is only {"type":"object"}:
// clients put tools/list into the model's context, and docs/tools.md has the rest.
const outputSchemaDepth = 1

// generateInputSchema describes Args in the subset of JSON Schema that every client accepts: no union, boolean schema
// of a property, $ref or $schema.
func generateInputSchema[Args any]() jsontext.Value {
	schema := inferSchema[Args]()
	walkSchema(schema, 0, func(node *jsonschema.Schema, _ int) {
		if node.Properties == nil {
			node.AdditionalProperties = nil // a map, such as params, takes any members
		}
	})
	return encodeSchema(schema)
}

// generateOutputSchema describes View. Its objects are open, so that a later version can add members.
func generateOutputSchema[View any]() jsontext.Value {
	schema := inferSchema[View]()
	walkSchema(schema, 0, func(node *jsonschema.Schema, depth int) {
		node.AdditionalProperties = nil
		if depth >= outputSchemaDepth {
			node.Properties = nil
			node.PropertyOrder = nil
			node.Required = nil
		}
	})
	return encodeSchema(schema)
}

func inferSchema[T any]() *jsonschema.Schema {
	// The empty schema would be written as "true", which Gemini rejects.
	anyValue := &jsonschema.Schema{}
	for _, typeName := range []string{"object", "array", "string", "number", "boolean", "null"} {
		anyValue.AnyOf = append(anyValue.AnyOf, &jsonschema.Schema{Type: typeName})
	}
	overrides := map[reflect.Type]*jsonschema.Schema{reflect.TypeFor[jsontext.Value](): anyValue}
	schema, err := jsonschema.For[T](&jsonschema.ForOptions{TypeSchemas: overrides})
	if err != nil {
		panic(err) // T is a type of ours, and the tests list every tool
	}
	// A pointer or a slice is inferred as a union with null, which we never send.
	walkSchema(schema, 0, func(node *jsonschema.Schema, _ int) {
		if len(node.Types) == 2 {
			node.Type = node.Types[1]
			node.Types = nil
		}
	})
	return schema
}

// walkSchema visits node and then its descendants. depth counts the objects above a node.
func walkSchema(node *jsonschema.Schema, depth int, visit func(node *jsonschema.Schema, depth int)) {
	if node == nil {
		return
	}
	visit(node, depth)
	walkSchema(node.Items, depth, visit)
	for _, property := range node.Properties {
		walkSchema(property, depth+1, visit)
	}
}

func encodeSchema(schema *jsonschema.Schema) jsontext.Value {
	encoded, err := jsonv1.Marshal(schema)
	if err != nil {
		panic(err) // the schema was generated above
	}
	return encoded
}
