package schemaorg

import (
	"fmt"
	"html"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/nodmcp/nod-mcp/nod/internal/expect"
	"github.com/nodmcp/nod-mcp/nod/internal/format/htmlpage"
	"github.com/nodmcp/nod-mcp/nod/model"
)

func parseScripts(scripts ...string) Result {
	address := &url.URL{Scheme: "https", Host: "shop.example", Path: "/"}
	page := &htmlpage.Page{URL: address, Base: address}
	for _, script := range scripts {
		page.Scripts = append(page.Scripts, []byte(script))
	}
	return Parse(expect.Must(model.ParseDomain(address.Host)), page, time.Now())
}

func formatOffers(manifest *model.Manifest) string {
	var offers []string
	for _, offer := range manifest.Offers {
		offers = append(offers, offer.Name+"="+strings.TrimPrefix(offer.URL, "https://shop.example"))
	}
	return strings.Join(offers, " ")
}

func TestParseFollowsReferencesAcrossScripts(t *testing.T) {
	manifest := parseScripts(`{broken`, `{"@graph":[
		{"@type":"WebSite","publisher":{"@id":"#us"},"potentialAction":{"@type":"SearchAction","target":"/?s={q}"}},
		{"@type":"Article","publisher":{"@id":"http://www.shop.example/#us"}},
		{"@id":"#us","@type":["Organization","https://schema.org/Restaurant"],"name":"Fish &amp; Chips","address":{"@id":"#door"},
			"hasMenu":{"url":"/menu"}},
		{"@id":"#door","streetAddress":"1 Quay","addressCountry":{"name":"GB"}}]}`,
		`{"@id":"#us","email":"mailto:hi@shop.example","potentialAction":{"@type":"ReserveAction","target":{"urlTemplate":"/table"}}}`).Manifest
	expect.Equal(t, manifest.Business.Name, "Fish & Chips")
	expect.Equal(t, manifest.Business.Category, "Restaurant")
	expect.Equal(t, manifest.Business.Locations[0].Address, model.Address{Street: "1 Quay", Country: "GB"})
	expect.Equal(t, formatOffers(manifest), "view_menu=/menu contact_support=mailto:hi@shop.example booking=/table search=/?s={q}")
	expect.Contains(t, manifest.ParseWarnings[0].Message, "could not be read: 1")
}

func TestParseRepairsScript(t *testing.T) {
	const clean = `{"@type":"Store","url":"https://shop.example/","name":"Léa's shop"}`
	for _, script := range []string{
		strings.Replace(clean, " shop", "\r\nshop", 1),
		strings.Replace(clean, "'", `\'`, 1),
		strings.Replace(clean, "}", ",}", 1),
		strings.Replace(clean, ",", `, /* "a" { */ // b`+"\n", 1),
		"/*<![CDATA[*/" + clean + "/*]]>*/",
		"<![CDATA[" + clean + "]]>",
		"<!--" + clean + "-->",
		clean + "\n}];",
		`{"@type":"WebPage"}` + clean,
		html.EscapeString(clean),
	} {
		if name := parseScripts(script).Manifest.Business.Name; name != "Léa's shop" {
			t.Errorf("%s gives name %q, expected %q", script, name, "Léa's shop")
		}
	}
}

func TestParseIgnoresMentionedBusiness(t *testing.T) {
	for _, script := range []string{
		`{"@type":"Article","publisher":{"@type":"Organization","name":"Daily"}}`,
		`[{"@type":"Article","publisher":{"@id":"#p"}},{"@id":"#p","@type":"Organization","name":"Daily","url":"/"}]`,
		`{"@graph":[{"@type":"Review","itemReviewed":{"@id":"#r"}},{"@id":"#r","@type":"Restaurant","name":"Elsewhere"}]}`,
		`[{"@type":"Event","location":{"@id":"#v"}},{"@id":"#v","@type":"Place","address":"1 Quay","telephone":"1"}]`,
		`{"@type":"Place","address":"1 Quay"}`,
		strings.Repeat("[", 1000),
	} {
		if parseScripts(script).MissReason == nil {
			t.Errorf("%s gives a business, expected a miss", script)
		}
	}
}

func TestParseListsEachLocationOnce(t *testing.T) {
	for script, expected := range map[string]string{
		`{"@type":"DentalClinic","name":"Fern","address":"1 Quay","telephone":"1"}`: "Fern: 1 Quay",
		`[{"@type":"LocalBusiness","name":"Fern","address":"1 Quay\nFernby"},
			{"@type":"Bakery","name":"Fern Ltd","address":{"streetAddress":"1 Quay"}}]`: "Fern: 1 Quay, Fernby",
		`[{"@type":"Store","name":"Fern Foods A","address":"Kai 1"},{"@type":"Store","name":"Fern Foods B","address":"Kai 12"}]`: "Fern Foods: Kai 1: Kai 12",
		`[{"@type":"Store","name":"Fern","address":"1 Quay","department":{"name":"Pharmacy","address":"9 Mill"}},
			{"@type":"Pharmacy","name":"Pharmacy","address":"9 Mill"}]`: "Fern: 1 Quay: 9 Mill",
		`{"@type":"Store","name":"Fern","address":"1 Quay","department":{"name":"Pharmacy","address":"1 Quay"}}`: "Fern: 1 Quay: 1 Quay",
	} {
		business := parseScripts(script).Manifest.Business
		actual := business.Name
		for _, location := range business.Locations {
			actual += ": " + location.Address.Street
		}
		expect.Equal(t, actual, expected)
	}
}

func TestParseKeepsBookingLinkWithItsBranch(t *testing.T) {
	const branch = `{"@type":"Optician","name":"%[1]s","address":"1 %[1]s Road","parentOrganization":{"@id":"#org"},
		"potentialAction":{"@type":"ReserveAction","target":"/book/%[1]s"}}`
	manifest := parseScripts(`{"@type":"Organization","@id":"#org","name":"Fern Eyes","email":"hi@shop.example"}`,
		fmt.Sprintf(branch, "North"), fmt.Sprintf(branch, "South")).Manifest
	expect.Equal(t, manifest.Business.Name, "Fern Eyes")
	expect.Equal(t, manifest.Business.Locations[1].BookingURL, "https://shop.example/book/South")
	expect.Equal(t, formatOffers(manifest), "contact_support=mailto:hi@shop.example")
}

func TestParseBoundsReferenceExpansion(t *testing.T) {
	var stores []string
	for index := range 300 {
		stores = append(stores, fmt.Sprintf(`{"@type":"Store","address":"%d Quay","openingHoursSpecification":[%s{}]}`,
			index, strings.Repeat(`{"@id":"#h"},`, 20)))
	}
	shared := `{"@id":"#h","opens":"9:00","closes":"17:00","dayOfWeek":[` + strings.Repeat(`"Monday",`, 499) + `"Friday"]}`
	manifest := parseScripts(shared, "["+strings.Join(stores, ",")+"]").Manifest
	expect.Contains(t, manifest.ParseWarnings[len(manifest.ParseWarnings)-1].Message, "past the limit")
	for _, location := range manifest.Business.Locations {
		expect.Equal(t, len(location.Hours.Week[5].Spans), 1)
	}
}
