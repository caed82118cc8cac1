// Package uritemplate parses the URI templates of RFC 6570, and compares their paths.
// Unlike the RFC, it accepts any variable name: manifests and OpenAPI documents use names such as {order-id}.
package uritemplate

import (
	"strconv"
	"strings"
)

// An Operator is the character that starts an expression, such as '?' in {?page}. It is 0 in {id}.
type Operator byte

// The operators of RFC 6570, section 2.2.
const (
	OperatorSimple            Operator = 0
	OperatorReserved          Operator = '+'
	OperatorFragment          Operator = '#'
	OperatorLabel             Operator = '.'
	OperatorPathSegment       Operator = '/'
	OperatorPathParameter     Operator = ';'
	OperatorQuery             Operator = '?'
	OperatorQueryContinuation Operator = '&'
)

// A Template is a sequence of parts.
type Template []Part

// A Part is literal text and the expression that follows it. The last part of a Template has no Variables.
type Part struct {
	Literal   string
	Operator  Operator
	Variables []Variable
}

// A Variable is one name in an expression, with its modifier.
type Variable struct {
	Name      string
	Explode   bool // {name*}
	MaxLength int  // in characters, from {name:3}; 0 for no limit
}

// Parse splits text at its expressions. A brace that is never closed is literal text.
func Parse(text string) Template {
	var template Template
	for {
		literal, rest, _ := strings.Cut(text, "{")
		expression, after, isClosed := strings.Cut(rest, "}")
		if !isClosed {
			return append(template, Part{Literal: text})
		}
		template = append(template, parsePart(literal, expression))
		text = after
	}
}

func parsePart(literal, expression string) Part {
	part := Part{Literal: literal}
	if strings.IndexAny(expression, "+#./;?&") == 0 {
		part.Operator = Operator(expression[0])
		expression = expression[1:]
	}
	for specification := range strings.SplitSeq(expression, ",") {
		var variable Variable
		variable.Name, variable.Explode = strings.CutSuffix(strings.TrimSpace(specification), "*")
		name, digits, _ := strings.Cut(variable.Name, ":")
		if maxLength, err := strconv.Atoi(digits); err == nil && maxLength > 0 {
			variable = Variable{Name: name, MaxLength: maxLength}
		}
		part.Variables = append(part.Variables, variable)
	}
	return part
}

// IsQuery reports whether the operator expands to query parameters.
func (o Operator) IsQuery() bool { return o == OperatorQuery || o == OperatorQueryContinuation }
