package pagefacts

import (
	"fmt"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/nodmcp/nod-mcp/nod/internal/expect"
	"github.com/nodmcp/nod-mcp/nod/internal/format/htmlpage"
	"github.com/nodmcp/nod-mcp/nod/model"
)

const (
	testHost  = "ferncafe.example"
	testSite  = "https://" + testHost
	phoneLink = `<a href="tel:+12065550142">Call</a>`
)

func parseDocument(document string) (*model.Manifest, error) {
	page := htmlpage.Parse(&url.URL{Scheme: "https", Host: testHost, Path: "/"}, "text/html; charset=utf-8", []byte(document))
	return Parse(expect.Must(model.ParseDomain(testHost)), &page, time.Now())
}

// findOfferURL returns the URL of the named offer, relative to testSite, or "".
func findOfferURL(manifest *model.Manifest, name string) string {
	index := slices.IndexFunc(manifest.Offers, func(offer model.Offer) bool { return offer.Name == name })
	if index < 0 {
		return ""
	}
	return strings.TrimPrefix(manifest.Offers[index].URL, testSite)
}

func formatLink(href, text string) string { return fmt.Sprintf(`<a href="%s">%s</a>`, href, text) }

func TestParseClassifiesLinks(t *testing.T) {
	for _, test := range []struct{ offer, href, text string }{
		{offer: "view_menu", href: "/food", text: "View our menu"},
		{offer: "view_menu", href: "/files/dinner-menu.pdf", text: "Download"},
		{offer: "view_menu", href: "/a", text: "Speisekarte"},
		{offer: "view_menu", href: "/a", text: "Découvrir la carte"},
		{offer: "view_menu", href: "/a", text: "お品書き"},
		{offer: "booking", href: "/a", text: "<span>Book</span> <span>now</span>"},
		{offer: "booking", href: "/a", text: "Schedule Inspection Now"},
		{offer: "view_menu", href: "/main-menu.pdf", text: "Main menu"},
		{offer: "view_menu", href: "/a", text: "Dinner"},
		{offer: "view_menu", href: "/index.php?page=menu", text: "<img>"},
		{offer: "booking", href: "/a", text: "Schedule an oil change"},
		{offer: "booking", href: "https://vendor.example/fern/login", text: "Book now"},
		{offer: "place_order", href: "/catalog", text: "Order flowers"},
		{offer: "booking", href: "/a", text: "Prendre rendez-vous"},
		{offer: "booking", href: "/a", text: "ご予約はこちら"},
		{offer: "booking", href: "/a", text: "在线预订"},
		{offer: "booking", href: "/a", text: `<img alt="Reservations">`},
		{offer: "booking", href: "https://www.opentable.co.uk/r/fern", text: "<img>"},
		{offer: "booking", href: "https://fern.as.me/", text: "Start here"},
		{offer: "place_order", href: "/a", text: "Jetzt bestellen"},
		{offer: "place_order", href: "/a", text: "Shop now"},
		{offer: "place_order", href: "https://www.doordash.com/store/fern", text: "<img>"},
		{offer: "place_order", href: "https://resy.com/fern", text: "Order online"},
	} {
		manifest, _ := parseDocument(formatLink(test.href, test.text))
		if actual := findOfferURL(manifest, test.offer); actual != test.href || len(manifest.Offers) != 1 {
			t.Errorf("link %q: %s is %q among %d offers, expected only %q", test.text, test.offer, actual, len(manifest.Offers), test.href)
		}
	}
}

func TestParseRejectsMisleadingLinks(t *testing.T) {
	navigation := `<div id="menu"><p>` + strings.Join([]string{
		formatLink("/", "Home"), formatLink("/a", "About"), formatLink("/b", "Team"), formatLink("/c", "Prices"),
	}, "<p>")
	for _, document := range []string{
		formatLink("/a", "Order of service"),
		formatLink("/a", "Booking terms"),
		formatLink("/book", "Our book"),
		formatLink("/book", "Read the first chapter"),
		formatLink("/a", "Schedule of lessons"),
		formatLink("/a", "Class schedule"),
		formatLink("/a", "Track your order"),
		formatLink("/a", "Cancel a reservation"),
		formatLink("/a", "Order gift cards"),
		formatLink("/a", "予約のキャンセル"),
		formatLink("/a", "Change your reservation"),
		formatLink("#top", "Main menu") + `<div id="top">Soup</div>`,
		`<button onclick="location.href='/menu/' + name">Menu</button>`,
		`<iframe src="https://www.youtube.com/embed/book-now"></iframe>`,
		formatLink("/", "Book now"),
		formatLink("#", "Menu"),
		formatLink("#absent", "Menu"),
		formatLink("javascript:book()", "Book now"),
		formatLink("https://www.facebook.com/fern", "Book now"),
		formatLink("https://www.opentable.com/", "<img>"),
		formatLink("https://neighbour.example/menu", "Our friends"),
		formatLink("#menu", "Menu") + `<nav id="menu">Links</nav>`,
		formatLink("#menu", "Menu") + navigation,
		`<a href="#food" class="nav-toggle">Menu</a><div id="food">Soup</div>`,
	} {
		if manifest, err := parseDocument(document); err == nil {
			t.Errorf("%s gives %s at %s, expected a miss", document, manifest.Offers[0].Name, manifest.Offers[0].URL)
		}
	}
}

func TestParseFindsMenuByContext(t *testing.T) {
	for document, expected := range map[string]string{
		formatLink("#food", "Menu") + `<section id="food"><h2>Dinner</h2><p>Soup</p></section>`: "/#food",
		"<li>" + formatLink("#", "Menus") + "<li>" + formatLink("/2027.pdf", "Cakes"):           "/2027.pdf",
		formatLink("http://"+testHost+"/our menu.pdf", "Menu"):                                  "/our%20menu.pdf",
		`<a href="#food" class="js-scroll-trigger">Menu</a><p class="wide" id="food">Soup`:      "/#food",
		`<button onclick="window.location.href='/food'">Menu</button> Close`:                    "/food",
		`<a href="#" onclick="window.open('/food', '_blank')">Menu</a>`:                         "/food",
		`<a href="/food"><button onclick="track()">Our</button> menu</a>`:                       "/food",
		`<iframe src="https://places.singleplatform.com/fern/menu_widget"></iframe>`:            "/",
	} {
		expect.Equal(t, findOfferURL(expect.Must(parseDocument(document)), "view_menu"), expected)
	}
}

func TestParseFindsContacts(t *testing.T) {
	for document, expected := range map[string]string{
		phoneLink + phoneLink:                                  "+1 206-555-0142",
		formatLink("tel:+12061110000", "(206) 555-0142"):       "(206) 555-0142",
		formatLink("tel:1234567890", "Call"):                   "",
		"Fax: " + formatLink("tel:2065550199", "206-555-0199"): "",
		"<p>Fax: 206-555-0199 Phone: 206-555-0142":             "206-555-0142",
		"<dt>Fax<dd>206-555-0199":                              "",
		`<i class="fa fa-fax"></i>206-555-0199`:                "",
		"Contact us by fax: 206-555-0199":                      "",
		"206-555-0142 phone | 206-555-0199 fax":                "206-555-0142",
		"206-555-0199 fax<br>206-555-0142 office":              "206-555-0142",
		"206-555-0142 Fax 206-555-0199":                        "206-555-0142",
		"Boise, ID 83702 (208) 555-0142":                       "(208) 555-0142",
		"Smith Tax Service 206-555-0142":                       "206-555-0142",
		"Phone:<br>Fax:<p>206-555-0142<br>206-555-0199":        "206-555-0142",
		"Tax ID 206-555-0199":                                  "",
		"Phone: 123-456-7890":                                  "",
		"Call 555-555-5555":                                    "",
		`<html lang="en">Telefono 392 299 0142`:                "392 299 0142",
		`<meta itemprop="telephone" content="206-555-0142">`:   "206-555-0142",
		"<p>Notdienst<p>Telefon: " + formatLink("tel:+4930901820", "030 901820") + "<p>" + phoneLink: "+1 206-555-0142",
		"206-555-0199 (fax)":                                               "",
		"Tel: +44 (0)20 7946 0958":                                         "+44 20 7946 0958",
		"Company number 020 7946 0958":                                     "",
		"Crisis line: call 206-555-0199":                                   "",
		`<html lang="de">Tel./Fax 030 901820`:                              "030 901820",
		`<html lang="de">Stand 01.02.2027<p>Pause 08.00 - 12.00`:           "",
		`<html lang="it">P.IVA 0212 345 6781`:                              "",
		`<html lang="ja">電話：０３－３２１３－１１１１`:                                  "03-3213-1111",
		formatLink("mailto:hi@mail.example?subject=x", "Write"):            "hi@mail.example",
		formatLink("mailto:info@mysite.com", "Write"):                      "",
		formatLink("mailto:a@b.example", "x") + " Or hi@" + testHost + ".": "hi@" + testHost,
	} {
		manifest, _ := parseDocument(document)
		actual := ""
		for _, contact := range manifest.Business.Contacts {
			actual += contact.Phone + contact.Email
		}
		if actual != expected {
			t.Errorf("%s gives contacts %q, expected %q", document, actual, expected)
		}
	}
}

func TestParseQuotesHours(t *testing.T) {
	for document, expected := range map[string]string{
		"<p>Mon–Fri 9am–5pm<p>© Fern":                                          "Mon–Fri 9am–5pm",
		"<h2>Opening hours</h2><p>Saturday 10am to 2pm":                        "Opening hours|Saturday 10am to 2pm",
		"<dt>Monday<dd>Closed<dt>Tuesday<dd>9:00 - 12:00<dd>13:00 - 17:00":     "Monday Closed|Tuesday 9:00 - 12:00 13:00 - 17:00",
		"<p>Ouvert du mardi au samedi<p>7h30 à 19h":                            "Ouvert du mardi au samedi|7h30 à 19h",
		"<p>Öffnungszeiten<p>Mo–Mi ab 17 Uhr<p>Do Ruhetag":                     "Öffnungszeiten|Mo–Mi ab 17 Uhr|Do Ruhetag",
		"<p>営業時間<p>11:00〜22:00":                                                "営業時間|11:00〜22:00",
		"<p>Open 24 hours":                                                     "Open 24 hours",
		"<p>Daily noon - 9pm</p><p>A line between the two</p>Daily noon - 9pm": "Daily noon - 9pm",
		"<p>Mon-Fri 9-5":                                             "Mon-Fri 9-5",
		"<tr><td>Mon-Fri<td>9:00 am<td>5:00 pm":                      "Mon-Fri 9:00 am 5:00 pm",
		"<p>Mon-Fri<p>9am<p>-<p>5pm":                                 "Mon-Fri 9am - 5pm",
		"<p>Mon-Fri 11am-10pm (happy hour 3-6pm)":                    "Mon-Fri 11am-10pm (happy hour 3-6pm)",
		"<p>Mon-Fri 4pm-6pm (happy hour)":                            "",
		`<meta itemprop="openingHours" content="Mo-Fr 09:00-17:00">`: "Mo-Fr 09:00-17:00",
		"<p>Fri-Sun 12-14 May":                                       "",
		"<p>Hours<p>Lunch<p>11am-2pm<p>Dinner<p>5pm-9pm":             "Lunch|11am-2pm|Dinner|5pm-9pm",
		"<p>Hours<p>11am-9pm<p>Happy hour<p>4pm-6pm":                 "Hours|11am-9pm",
		"<p>Saturday 8pm - 11pm":                                     "",
		"<h2>Happy hour</h2><p>Mon-Fri 4pm-6pm":                      "",
		"<p>Check-in daily 3pm-8pm":                                  "",
		"<p>Lunch, Mon-Fri: $9.50 - $12.50":                          "",
	} {
		manifest, _ := parseDocument(document)
		if actual := strings.Join(manifest.Business.HoursText, "|"); actual != expected {
			t.Errorf("%s gives hours %q, expected %q", document, actual, expected)
		}
	}
}

func TestParseChoosesName(t *testing.T) {
	for head, expected := range map[string]string{
		`<title>Home</title><meta property="og:site_name" content="The Fern">`:           "The Fern",
		`<title>Home | Fern Cafe</title><meta property="og:site_name" content="mysite">`: "Fern Cafe",
		"<title>Soup and cake | Fern Cafe</title>":                                       "Fern Cafe",
		"<title>Welcome to Fern Cafe!</title>":                                           "Fern Cafe",
		"<title>Fern Cafe is the one to visit when you are in Fernby</title>":            "Fern Cafe",
		"<title>Best brunch in Fernby – Maud's</title>":                                  "Maud's",
		"<title>Brunch – Maud's</title><p>© 2027 Maud's Ltd. All rights reserved":        "Maud's",
		`<title>Brunch – Maud's</title><a href="/"><img alt="Maud's logo"></a>`:          "Maud's",
		`<title>Fern Cafe</title><meta property="og:site_name" content="My Site 2">`:     "Fern Cafe",
		`<title>Home</title><a href="/"><img alt="Fern Cafe logo"></a>`:                  "Fern Cafe",
		"<title>Home</title>": "",
	} {
		expect.Equal(t, expect.Must(parseDocument(head+phoneLink)).Business.Name, expected)
	}
}

func TestParseNeverOverrulesJSONLD(t *testing.T) {
	manifest := expect.Must(parseDocument(`<title>Other</title><script type="application/ld+json">
		{"@type":"Restaurant","name":"Fern","telephone":"555 0100","hasMenu":"/carte","acceptsReservations":"/tables"}</script>` +
		phoneLink + formatLink("/old", "Menu") + formatLink("/older", "Book now") + formatLink("/buy", "Order online")))
	expect.Equal(t, manifest.Source, model.SourceSchemaOrg)
	expect.Equal(t, manifest.Business.Name, "Fern")
	expect.Equal(t, len(manifest.Business.Contacts), 1)
	for name, expected := range map[string]string{"view_menu": "/carte", "booking": "/tables", "place_order": "/buy"} {
		expect.Equal(t, findOfferURL(manifest, name), expected)
	}
}

func TestParseSelectsFirstPartyContactPage(t *testing.T) {
	contactLink := formatLink("/contact#form", "Contact us")
	for document, expected := range map[string]string{
		contactLink: testSite + "/contact",
		contactLink + formatLink("/visit", "Hours & location"): testSite + "/visit",
		contactLink + "<p>Daily 9am-5pm":                       "",
		formatLink("https://other.example/contact", "Contact"): "",
		formatLink("/a", "Contact lenses"):                     "",
	} {
		expect.Equal(t, expect.Must(parseDocument(phoneLink+document)).ContactPageURL, expected)
	}
}

func TestParseExplainsMiss(t *testing.T) {
	for document, expected := range map[string]string{
		"<title>Fern</title><h1>Fern</h1>":                    "no phone, email, hours",
		`<div id="root"></div><script src="app.js"></script>`: "JavaScript",
		strings.Repeat("a<br>", 100_001):                      "100,000 lines",
	} {
		_, err := parseDocument(document)
		expect.Contains(t, fmt.Sprint(err), expected)
	}
}

// FuzzParse needs a small -fuzzminimizetime. Go minimizes each input that adds coverage by trying to remove every substring,
// which is about 30,000 executions for a seed of 250 bytes, and it reports no progress meanwhile.
func FuzzParse(f *testing.F) {
	f.Add(`<html lang=de><title>A | B</title><a href="#m">Menu</a><p id=m>Mo-Fr 9-17 Uhr<p>Tel. 030 901820 <a href="tel:1">x</a>© 2027 A`)
	f.Add(`<script type="application/ld+json">{"@graph":[{"@type":"WebSite","about":{"@id":"#a"}},{"@id":"#a","@type":["Hotel"],"hasMenu":"/m",
		"location":{"@id":"#a"},"telephone":"1","openingHoursSpecification":{"dayOfWeek":"Monday","opens":"9:00","closes":"17:00"},},]}</script>`)
	f.Fuzz(func(t *testing.T, document string) {
		manifest, _ := parseDocument(document)
		expect.ManifestInvariants(t, manifest)
	})
}
