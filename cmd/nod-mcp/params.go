package main

import (
	"encoding/json/jsontext"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/nodmcp/nod-mcp/nod/pipeline"
)

// parseParams reads name=value arguments. A value that is JSON is taken as JSON, and any other as text, so
// quantity=2 is a number and name=Ann a string. postal_code=98101 stays text if listStringParams names it.
func parseParams(arguments []string, listStringParams func() []string) (pipeline.Params, error) {
	listStringParams = sync.OnceValue(listStringParams)
	params := pipeline.Params{}
	for _, argument := range arguments {
		name, text, hasValue := strings.Cut(argument, "=")
		quoted, err := jsontext.AppendQuote(nil, text)
		if !hasValue || name == "" || err != nil || params[name] != nil {
			return nil, fmt.Errorf("give each parameter once, as name=value in UTF-8, not %q", argument)
		}
		value := jsontext.Value(text)
		isContainer := value.Kind() == '[' || value.Kind() == '{'
		switch {
		case value.Kind() == '"' && value.IsValid():
			params[name] = value
		case (!isContainer && !value.IsValid()) || slices.Contains(listStringParams(), name):
			params[name] = quoted
		case !value.IsValid():
			return nil, fmt.Errorf("the value of %s is not valid JSON: %.200s. To send it as text, put it in double quotes", name, text)
		default:
			params[name] = value
		}
	}
	return params, nil
}
