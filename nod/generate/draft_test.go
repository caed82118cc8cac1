package generate_test

import (
	"cmp"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/nodmcp/nod-mcp/nod/generate"
	"github.com/nodmcp/nod-mcp/nod/hours"
	"github.com/nodmcp/nod-mcp/nod/internal/expect"
	"github.com/nodmcp/nod-mcp/nod/internal/fakeweb"
	"github.com/nodmcp/nod-mcp/nod/internal/sample"
	"github.com/nodmcp/nod-mcp/nod/lint"
	"github.com/nodmcp/nod-mcp/nod/model"
)

var homePages = map[string]string{
	"JSON-LD with links and special hours": sample.Page(`{"@type":"Restaurant","name":"Fern","hasMenu":"/menu","telephone":"+44 20 7946 0142",
		"address":{"streetAddress":"4 Mill Lane","addressCountry":"GB"},"openingHours":["Mo-Fr 09:00-17:00","Sa 18:00-02:00"],
		"specialOpeningHoursSpecification":[
			{"validFrom":"2027-12-24","validThrough":"2027-12-26","opens":"00:00","closes":"00:00"},
			{"validFrom":"2027-12-31","validThrough":"2027-12-31","opens":"10:00","closes":"12:00"},
			{"validFrom":"2027-12-31","validThrough":"2027-12-31","opens":"19:00","closes":"23:00"}],
		"potentialAction":[{"@type":"ReserveAction","target":"https://tables.example/fern"},
			{"@type":"OrderAction","target":"http://food.example/fern"}]}`),
	"JSON-LD with a summer season": sample.Page(`{"@type":"IceCreamShop","name":"Cone","address":{"addressCountry":"DE"},
		"openingHoursSpecification":[{"dayOfWeek":["Saturday","Sunday"],"opens":"12:00","closes":"16:00"},
			{"dayOfWeek":["Monday","Saturday"],"opens":"10:00","closes":"20:00","validFrom":"2027-06-01","validThrough":"2027-08-31"}]}`),
	"links and text alone": `<!doctype html><html lang="en"><title>Fern Cafe</title><body>
		<nav><a href="/menu.pdf">Menu</a> <a href="https://tables.example/fern">Book a table</a> <a href="/order">Order online</a></nav>
		<h2>Opening hours</h2><p>Monday to Friday: 9am - 5pm</p><p>Saturday: 10am - 2pm</p>
		<p><a href="tel:+442079460142">020 7946 0142</a> <a href="mailto:hello@shop.example">Email us</a></p>`,
}

func fetchHomePage(t *testing.T, html string) *model.Manifest {
	t.Helper()
	web := fakeweb.New(t)
	web.Serve(sample.Host+"/", http.StatusOK, html, "Content-Type: text/html; charset=utf-8")
	return expect.Must(web.Client().HomePage(t.Context(), sample.Host))
}

func TestPublishedDraftKeepsEveryAnswer(t *testing.T) {
	for name, html := range homePages {
		t.Run(name, func(t *testing.T) {
			page := fetchHomePage(t, html)
			draft := expect.Must(generate.NewDraft(generate.Facts{NAICS: "722511", Category: "Cafe"}, page, now))
			expect.Equal(t, draft.IsValid, true)
			published := lint.Check(draft.File, now).Manifest
			expect.Equal(t, published.Business.Name, page.Business.Name)
			expectSameVerdicts(t, page, published)
			expectSameOpenStates(t, page, published)
			expect.Contains(t, string(draft.File), page.Business.HoursText...)
		})
	}
}

// expectSameVerdicts allows one change: an unknown becomes a no, with the same link for a person.
func expectSameVerdicts(t *testing.T, page, published *model.Manifest) {
	t.Helper()
	for _, action := range model.ActionNames() {
		before := expect.Must(page.Check(model.Question{Action: action}))
		after := expect.Must(published.Check(model.Question{Action: action}))
		if before.Answer == model.Yes && (after.Answer != model.Yes || after.Offer.URL != before.Offer.URL) {
			t.Errorf("%s was yes at %s, and is now %s with %+v", action, before.Offer.URL, after.Answer, after.Offer)
		}
		getLink := func(verdict model.Verdict) string {
			return strings.TrimSuffix(cmp.Or(verdict.Fallback, &model.HumanFallback{}).URL, "/")
		}
		if before.Answer == model.Unknown && getLink(before) != getLink(after) {
			t.Errorf("the human fallback of %s was %s, and is now %s", action, getLink(before), getLink(after))
		}
	}
}

func expectSameOpenStates(t *testing.T, page, published *model.Manifest) {
	t.Helper()
	for instant := now; instant.Before(now.AddDate(0, 11, 0)); instant = instant.Add(150 * time.Minute) {
		if expected := page.Business.OpenAt(instant); expected != hours.OpenUnknown && published.Business.OpenAt(instant) != expected {
			t.Fatalf("at %s the business is %s, expected %s", instant, published.Business.OpenAt(instant), expected)
		}
	}
}

func TestDraftInventsNothing(t *testing.T) {
	page := fetchHomePage(t, sample.Page(`{"@type":"ShoeStore","name":"Heel \"&\" Toe","email":"ask us","telephone":"555 0100",
		"address":{"streetAddress":"1 Quay"},"openingHours":["Mo 09:00-12:00","Mo-Tu 14:00-18:00"]}`))
	draft := expect.Must(generate.NewDraft(generate.Facts{}, page, now))
	expect.Equal(t, draft.IsValid, true)
	expect.Contains(t, string(draft.File), `"Heel \"&\" Toe"`, `"44-45"`, `"Shoe Store"`, "1 Quay", "14:00")
	expect.Contains(t, string(draft.File), `"allow_automated_purchases": false`)
	expect.Lacks(t, string(draft.File), "timezone", "ask us", "endpoint")
	expect.Contains(t, strings.Join(draft.Notes, "\n"), "Inferred naics_code", "timezone")
}

func TestDraftValidatesFacts(t *testing.T) {
	draft := expect.Must(generate.NewDraft(generate.Facts{Name: "A", URL: "Bücher.example/é", NAICS: "459210", Category: "B"}, nil, now))
	expect.Contains(t, string(draft.File), "https://xn--bcher-kva.example/%C3%A9")
	_, err := generate.NewDraft(generate.Facts{Name: "A", URL: "a.example", Category: " "}, nil, now)
	expect.Error(t, err, "--category, --naics")
	_, err = generate.NewDraft(generate.Facts{Name: "A", URL: "a.example", NAICS: "shoes", Category: "B"}, nil, now)
	expect.Error(t, err, "--naics", `"shoes"`)
}
