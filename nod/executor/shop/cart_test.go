package shop

import (
	"flag"
	"maps"
	"slices"
	"strconv"
	"testing"

	"pgregory.net/rapid"

	"github.com/nodmcp/nod-mcp/nod/internal/expect"
	"github.com/nodmcp/nod-mcp/nod/shopping"
)

// The seed makes runs repeatable; -rapid.seed selects another.
func init() { _ = flag.Set("rapid.seed", "1") }

func TestApplyItemsChangesOnlyTheNamedVariants(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		variantID := rapid.SampledFrom([]string{"a", "b", "c"})
		var lines []shopping.Line
		for index, id := range rapid.SliceOfN(variantID, 0, 6).Draw(r, "lines") {
			lines = append(lines, shopping.Line{LineID: strconv.Itoa(index), VariantID: id, Quantity: rapid.IntRange(1, 4).Draw(r, "held")})
		}
		isAddition := rapid.Bool().Draw(r, "isAddition")
		expected := sumQuantities(lines)
		var items []item
		for _, id := range rapid.SliceOfDistinct(variantID, rapid.ID).Draw(r, "items") {
			quantity := rapid.IntRange(0, 9).Draw(r, "quantity")
			items = append(items, item{variantID: id, quantity: quantity})
			if !isAddition {
				expected[id] = 0
			}
			expected[id] += quantity
		}
		maps.DeleteFunc(expected, func(_ string, quantity int) bool { return quantity == 0 })
		updated := applyItems(lines, items, isAddition)
		if actual := sumQuantities(updated); !maps.Equal(actual, expected) {
			r.Fatalf("the quantities are %v, expected %v", actual, expected)
		}
		for _, line := range lines {
			isNamed := slices.ContainsFunc(items, func(named item) bool { return named.variantID == line.VariantID })
			if !isNamed && !slices.Contains(updated, line) {
				r.Fatalf("line %+v is missing from %+v", line, updated)
			}
		}
	})
}

func TestCompareLinesNamesEveryDifference(t *testing.T) {
	requested := []shopping.Line{{VariantID: "a", Quantity: 9}, {VariantID: "b", Quantity: 1}, {VariantID: "c", Quantity: 1}}
	actual := []shopping.Line{{VariantID: "a", Title: "Tea", Quantity: 5}, {VariantID: "c", Quantity: 1}, {VariantID: "gift", Quantity: 1}}
	expect.Equal(t, compareLines(requested, actual), []string{
		`The shop reduced "Tea" (item a): the quantity is 5, not the requested 9.`,
		"The shop increased item gift: the quantity is 1, not the requested 0.",
		"The shop dropped item b: the quantity is 0, not the requested 1.",
	})
}
