package generate_test

import (
	"strings"
	"testing"

	"github.com/nodmcp/nod-mcp/nod/generate"
	"github.com/nodmcp/nod-mcp/nod/internal/expect"
	"github.com/nodmcp/nod-mcp/nod/internal/fakeweb"
	"github.com/nodmcp/nod-mcp/nod/internal/sample"
	"github.com/nodmcp/nod-mcp/nod/lint"
)

var now = fakeweb.Start

func buildVersion1(members string) []byte {
	return []byte(`{"nod_version":"0.1","generated_at":"2027-03-01T00:00:00Z",
		"business":{"name":"Shop","type":"ecommerce","url":"https://shop.example"},` + members + `}`)
}

func TestMigrateKeepsValuesAndOrder(t *testing.T) {
	original := `{"z":1.50,"nod_version":"0.1",
		"business":{"url":"https://shop.example","type":"ecommerce","naics_codes":["448210"],"name":"\u00e9"},
		"agent_policies":{"y":12345678901234567890,"require_human_confirmation":{"b":1,"a":2}},
		"transactions":{"policies":{"c":null},"purchase":{"payment_methods":["paypal","credit_card"],"x":[]}},"last":true}`
	expected := `{"z":1.50,"nod_version":"0.2",
		"business":{"url":"https://shop.example","naics_code":"448210","gbp_primary_category":"Shoes","name":"\u00e9"},
		"extensions":{"ai.opennod.agent-commerce":{
		"policies":{"y":12345678901234567890,"confirmation_requirements":{"b":1,"a":2}},
		"transactions":{"transaction_policies":{"c":null},"purchase":{"payment_methods":[{"rail":"paypal"},{"rail":"card"}],"x":[]}}
		}},"last":true}`
	removeWhitespace := func(text string) string { return strings.Join(strings.Fields(text), "") }

	draft := expect.Must(generate.Migrate([]byte(original), generate.Facts{Category: "Shoes"}, now))
	expect.Equal(t, removeWhitespace(string(draft.File)), removeWhitespace(expected))
	expect.Contains(t, strings.Join(draft.Notes, "\n"), "Carried over NAICS code 448210", "not in the 2022 edition", `lacks "generated_at"`)
	expect.Equal(t, draft.IsValid, false)
}

func TestMigrateRefusesLossyInput(t *testing.T) {
	for members, expected := range map[string]string{
		`"support":{},"extensions":{"ai.opennod.agent-commerce":{"support":{"a":1}}}`: "both",
		`"support":{},"support":{}`:                     "twice",
		`"transactions":{"purchase":{"endpoint":"/o"}}`: "order_food would change",
		``: "trailing comma",
	} {
		_, err := generate.Migrate(buildVersion1(members), generate.Facts{NAICS: "722511"}, now)
		expect.Error(t, err, expected)
	}
}

func TestMigrateOmitsIndentationAboveSizeLimit(t *testing.T) {
	original := buildVersion1(`"x":` + strings.Repeat("[", 190) + sample.Repeat(30_000, "0") + strings.Repeat("]", 190))
	draft := expect.Must(generate.Migrate(original, generate.Facts{}, now))
	expect.Equal(t, draft.IsValid, true)
	expect.Equal(t, len(draft.File) < 2*len(original), true)
	expect.Contains(t, strings.Join(draft.Notes, "\n"), "not indented")
}

func FuzzMigrate(f *testing.F) {
	f.Add(buildVersion1(`"agent_policies":{"require_human_confirmation":{"purchases_above":5}},` + sample.Purchase))
	f.Add([]byte(sample.Manifest(sample.Open, sample.Purchase)))
	f.Fuzz(func(t *testing.T, file []byte) {
		draft, err := generate.Migrate(file, generate.Facts{}, now)
		if err != nil {
			return
		}
		if result := lint.Check(draft.File, now); result.Manifest == nil || result.Valid() != draft.IsValid {
			t.Fatalf("IsValid is %t, with the findings %v, for %s", draft.IsValid, result.Findings, draft.File)
		}
	})
}
