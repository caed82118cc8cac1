package generate

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/nodmcp/nod-mcp/nod/internal/jsondoc"
	"github.com/nodmcp/nod-mcp/nod/internal/spec"
	"github.com/nodmcp/nod-mcp/nod/model"
)

// naicsByBusinessType holds the NAICS code that covers all of a v0.1 business.type, where one does.
var naicsByBusinessType = map[string]string{
	"ecommerce":             "44-45",
	"saas":                  "513210",
	"restaurant":            "722",
	"hotel":                 "721",
	"healthcare":            "62",
	"professional_services": "54",
	"media":                 "51",
	"education":             "61",
	"government":            "92",
}

// migrateBusiness replaces type and naics_codes with naics_code and gbp_primary_category, as far as nothing is lost.
func (d *Draft) migrateBusiness(original jsondoc.Value, facts Facts) (orderedObject, error) {
	businessType := strings.ToLower(strings.TrimSpace(original.Get("type").Text()))
	var codes []string
	for code := range original.Get("naics_codes").Items() {
		codes = append(codes, cmp.Or(code.Text(), code.Raw()))
	}
	naics := cmp.Or(facts.NAICS, original.Get("naics_code").Text())
	if naics == "" && len(codes) > 0 {
		naics = selectNAICSCode(codes, businessType)
		d.addNote("Carried over NAICS code %s from naics_codes; v0.2 uses the 2022 edition, so check that it is still current.", naics)
	}
	naics = d.inferFact(naics, naicsByBusinessType[businessType], "naics_code", "business.type")
	category := cmp.Or(facts.Category, original.Get("gbp_primary_category").Text())
	category = d.inferFact(category, getCategoryOfType(businessType), "gbp_primary_category", "business.type")
	if err := requireFlags(map[string]string{"--naics": naics, "--category": category}); err != nil {
		return nil, fmt.Errorf("business.type is %.40q, which does not say enough: %w", businessType, err)
	}

	business := copyObject(original)
	business.removeMember("naics_code")
	business.removeMember("gbp_primary_category")
	index := business.findIndex("type")
	if index < 0 {
		index = min(1, len(business))
	}
	business = slices.Insert(business, index, member{name: "naics_code", value: naics}, member{name: "gbp_primary_category", value: category})

	if industry := model.IndustryOfType(businessType); industry != 0 && industry != model.IndustryOfNAICS(naics) {
		d.addNote("Kept business.type, because NAICS code %s does not say %s, and verdicts depend on it.", naics, businessType)
	} else if slices.Contains(spec.BusinessTypes, businessType) {
		business.removeMember("type")
		d.addNote("Replaced business.type %q with naics_code and gbp_primary_category.", businessType)
	}
	if len(codes) > 1 {
		d.addNote("Kept naics_codes, since naics_code holds only one code.")
		return business, nil
	}
	business.removeMember("naics_codes")
	if len(codes) == 1 && codes[0] != naics {
		d.addNote("Replaced NAICS code %s with %s.", codes[0], naics)
	}
	return business, nil
}

// selectNAICSCode prefers the first code that gives the same verdicts as businessType.
func selectNAICSCode(codes []string, businessType string) string {
	for _, code := range codes {
		if model.IndustryOfNAICS(code) == model.IndustryOfType(businessType) {
			return code
		}
	}
	return codes[0]
}

func getCategoryOfType(businessType string) string {
	switch businessType {
	case "other":
		return ""
	case "saas":
		return "Software company"
	}
	return formatCategory(businessType)
}
