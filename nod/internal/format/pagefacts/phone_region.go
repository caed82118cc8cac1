package pagefacts

import (
	"cmp"
	"slices"
	"strings"

	"golang.org/x/text/language"

	"github.com/nodmcp/nod-mcp/nod/hours"
	"github.com/nodmcp/nod-mcp/nod/internal/format/htmlpage"
	"github.com/nodmcp/nod-mcp/nod/model"
)

// regionsByLanguage lists where a language's national numbers may be, the most likely first, if it is more than one country.
var regionsByLanguage = map[string][]string{
	"en": {"US", "GB", "AU", "IE", "NZ", "ZA", "IN", "SG"},
	"de": {"DE", "AT", "CH"},
	"fr": {"FR", "CA", "BE", "CH"},
	"es": {"ES", "MX", "US", "AR", "CO", "CL"},
	"pt": {"PT", "BR"},
	"nl": {"NL", "BE"},
	"zh": {"TW", "CN", "HK"},
}

// fallbackRegions are tried last for a labeled number, since many themes leave lang="en" on a page in another language.
var fallbackRegions = []string{"FR", "DE", "NL", "IT", "ES", "PT", "JP"}

// listPhoneRegions returns the countries whose national format the page may use, the most likely first. It is never empty.
func listPhoneRegions(domain model.Domain, page *htmlpage.Page, business *model.Business) []string {
	var regions []string
	if len(business.Locations) > 0 {
		country, _ := business.Locations[0].Address.FindRegion()
		regions = append(regions, hours.ParseCountry(country))
	}
	if _, topLevelDomain, _ := strings.CutLast(domain.Host(), "."); len(topLevelDomain) == 2 {
		regions = append(regions, hours.ParseCountry(topLevelDomain))
	}
	tag := language.Make(cmp.Or(page.Language, "en"))
	base, _, declaredRegion := tag.Raw()
	likelyRegion, _ := tag.Region()
	regions = slices.Concat(regions, []string{hours.ParseCountry(declaredRegion.String())}, regionsByLanguage[base.String()])
	return slices.DeleteFunc(append(regions, likelyRegion.String()), func(region string) bool { return region == "" })
}
