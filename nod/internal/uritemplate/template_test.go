package uritemplate_test

import (
	"testing"

	"github.com/nodmcp/nod-mcp/nod/internal/expect"
	"github.com/nodmcp/nod-mcp/nod/internal/uritemplate"
)

func TestParse(t *testing.T) {
	expect.Equal(t, uritemplate.Parse("/a/{order-id}{?tags*,name:3}{open"), uritemplate.Template{
		{Literal: "/a/", Variables: []uritemplate.Variable{{Name: "order-id"}}},
		{Operator: uritemplate.OperatorQuery, Variables: []uritemplate.Variable{{Name: "tags", Explode: true}, {Name: "name", MaxLength: 3}}},
		{Literal: "{open"},
	})
}

func TestPathMatch(t *testing.T) {
	for _, test := range []struct {
		pattern, other string
		isMatch        bool
	}{
		{"https://WWW.shop.example:443/a/", "https://shop.example/a?b=1", true},
		{"https://shop.example/a/{id}", "https://shop.example/a{/key}{?q}", true},
		{"https://{region}.shop.example/caf%C3%A9", "https://eu.shop.example/café", true},
		{"/a/{name}.{extension}", "/a/menu.json", true},
		{"/a/{name}.json", "/a/menu.xml", false},
		{"/a/mine", "/a/{id}", false},
		{"/a/{id}", "/a/1/b", false},
		{"https://shop.example/a", "https://api.shop.example/a", false},
	} {
		expect.Equal(t, uritemplate.ParsePath(test.pattern).Match(uritemplate.ParsePath(test.other)), test.isMatch)
	}
}
