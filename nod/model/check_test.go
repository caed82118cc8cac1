package model_test

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/nodmcp/nod-mcp/nod/hours"
	"github.com/nodmcp/nod-mcp/nod/internal/expect"
	"github.com/nodmcp/nod-mcp/nod/internal/sample"
	"github.com/nodmcp/nod-mcp/nod/model"
)

func buildPurchase(members string) string {
	return `"transactions":{"purchase":{"endpoint":"/orders","cancellation_endpoint":"/cancel",
		"cart_api":{"checkout":"/pay","add":"/add","view":"/cart"},` + members + `}}`
}

func TestIndustryDecidesSpecificActions(t *testing.T) {
	for business, expected := range map[string]string{
		`"naics_code":"458210"`: "order_food=no book_table=no book_room=no book_appointment=yes book_ticket=no",
		`"naics_code":"722511"`: "order_food=yes book_table=yes book_room=no book_appointment=no",
		`"naics_code":721110`:   "order_food=no book_table=no book_room=yes book_appointment=no",
		`"type":"restaurant"`:   "order_food=yes book_appointment=no",
	} {
		expect.Answers(t, parseManifest(sample.WithBusiness(business, sample.Open, allOffers)), expected)
	}
}

func TestActionNamesMatchWhole(t *testing.T) {
	m := parseManifest(sample.Manifest(sample.Open, sample.Purchase))
	expect.Answers(t, m, "PLACE_ORDER=yes placeOrder=yes Place-Order=yes cancel_order=no order_status=no place=no orders_place=no")
	expect.Equal(t, expect.Verdict(m, " automated purchases ").Action.Name, "place_order")
	expect.Equal(t, expect.Verdict(m, "Place an order").Action.Name, "place_order")
}

func TestCheckMatchesOffer(t *testing.T) {
	const server = `"mcp_server":{"url":"/mcp","capabilities":["order_food","order_status","bookings"]}`
	const channels = `"support":{"contact":{"channels":[{"number":"+1 555"},{"address":"a@shop.example","agent_compatible":true}]}}`
	const room = `"automated_booking_capabilities":[{"service_type":"lodging_room","can_book_directly":true,"endpoint":"/rooms"}]`
	for _, test := range []struct{ members, action, expected string }{
		{allOffers, "purchase", "yes POST /orders via transactions.purchase"},
		{allOffers, "checkout", "yes POST /cart/checkout via transactions.purchase.cart_api.checkout"},
		{allOffers, "cancel_reservation", "yes POST /book/{id} via transactions.booking.cancellation_endpoint"},
		{allOffers, "search", "yes GET /find via discovery.search"},
		{sample.Purchase + `,"discovery":{` + server + `}`, "order_food", "yes POST /orders via discovery.mcp_server.capabilities"},
		{`"support":{"contact":{` + server + `}}`, "check_status", "yes MCP /mcp via support.contact.mcp_server.capabilities"},
		{`"discovery":{` + server + `}`, "booking", "confirm MCP /mcp via discovery.mcp_server.capabilities"},
		{`"discovery":{` + server + `}`, "place_order", "yes MCP /mcp via discovery.mcp_server.capabilities"},
		{room, "booking", "yes POST /rooms via automated_booking_capabilities.0"},
		{channels, "contact_support", "yes  mailto:a@shop.example via support.contact.channels"},
		{`"discovery":{"feeds":{"providers":{"url":"/p.json"}}}`, "find_provider", "yes GET /p.json via discovery.feeds.providers"},
		{`"discovery":{"feeds":{"deals":{"url":"/d.json"}}}`, "Deals", "yes GET /d.json via discovery.feeds.deals"},
		{`"discovery":{"feeds":{"purchase":{"url":"/d.json"}}}`, "purchase", "no"},
		{`"discovery":{"catalog":{"type":"product_feed","url":"/all"}}`, "view_menu", "no"},
		{`"transactions":{"capabilities":["booking"],"booking":null}`, "booking", "no"},
		{`"transactions":{"purchase":"disabled"},"discovery":{` + server + `}`, "order_food", "no"},
		{`"transactions":{"purchase":{"endpoint":7}}`, "purchase", "no"},
	} {
		verdict := expect.Verdict(parseManifest(sample.Manifest(sample.Open, test.members)), test.action)
		actual := string(verdict.Answer)
		if offer := verdict.Offer; offer != nil {
			actual += fmt.Sprintf(" %s %s via %s", offer.Binding, strings.TrimPrefix(offer.URL, "https://shop.example"), verdict.MatchedVia)
		}
		if actual != test.expected {
			t.Errorf("%s in %s is %q, expected %q", test.action, test.members, actual, test.expected)
		}
	}
}

func TestGenericNameDoesNotBypassProhibition(t *testing.T) {
	m := parseManifest(sample.Manifest(buildServices(`{"service_type":"spa","can_book_directly":true,"endpoint":"/spa"}`) +
		buildLevels(`"deals":`+prohibited+`,"spa":`+prohibited) + `"discovery":{"feeds":{"deals":"/d"}}`))
	expect.Answers(t, m, "deals=no get_feed=no spa=no booking=no")
}

func TestProhibitionIsReasonWithoutOffer(t *testing.T) {
	verdict := expect.Verdict(parseManifest(sample.Manifest(sample.Closed)), "place_order")
	expect.Equal(t, verdict.Forbidden, true)
	expect.Equal(t, verdict.Field, "policies.allow_automated_purchases")
}

func TestTransactionTerms(t *testing.T) {
	const card = `{"rail":"card","min_amount":5,"max_amount":300}`
	for members, expected := range map[string]string{
		`"type":"api"`:         "buy=yes",
		`"type":"redirect"`:    "buy=confirm checkout=confirm cancel_order=confirm view_cart=yes",
		`"enabled":false`:      "buy=confirm checkout=confirm",
		`"endpoint":"call us"`: "buy=no checkout=confirm",
		`"currencies":["chf"]`: "buy@5@CHF=yes buy@5@JPY=confirm buy@5=yes checkout@@JPY=confirm",
		`"payment_methods":[]`: "buy=yes",

		`"rate_limit":{"requests":0,"period":"day"}`:             "buy=no checkout=no",
		`"payment_methods":[{"rail":"card","supported":false}]`:  "buy=confirm checkout=confirm cancel_order=yes",
		`"payment_methods":[{"rail":"card","max_amount":"any"}]`: "buy=confirm",

		`"payment_methods":[` + card + `,null]`: "buy=yes buy@5=yes buy@300=yes buy@4=confirm checkout@301=confirm add_to_cart@1=yes",

		`"payment_methods":[` + card + `,"wire"]`:                               "buy@4000=yes",
		`"payment_methods":[` + card + `,{"rail":"wire","supported":false}]`:    "buy@4000=confirm",
		`"payment_methods":[` + card + `,{"rail":"wire","currencies":["EUR"]}]`: "buy@4000@EUR=yes buy@40@USD=confirm",
	} {
		t.Run(members, func(t *testing.T) {
			expect.Answers(t, parseManifest(sample.Manifest(sample.Open, buildPurchase(members))), expected)
		})
	}
	m := parseManifest(sample.Manifest(sample.Open, buildPurchase(`"payment_methods":[`+card+`]`)))
	expect.Contains(t, expect.Verdict(m, "buy@4000").Reason, "card min_amount 5 and max_amount 300")
}

func TestCapabilitiesListMustNameTransaction(t *testing.T) {
	for list, expected := range map[string]string{
		`["quote"]`: "buy=confirm", `[]`: "buy=confirm", `["order_food"]`: "buy=yes", `null`: "buy=yes",
	} {
		transactions := `"transactions":{"capabilities":` + list + `,"purchase":{"endpoint":"/orders"}}`
		expect.Answers(t, parseManifest(sample.Manifest(sample.Open, transactions)), expected)
	}
}

func TestCheckSelectsCallTool(t *testing.T) {
	buildSearch := func(method, endpoint string) string {
		return `"discovery":{"search":{"method":"` + method + `","endpoint":"` + endpoint + `"}}`
	}
	for _, test := range []struct{ members, action, expected string }{
		{buildSearch("GET", "https://other.example/find"), "search", "yes query_business"},
		{buildSearch("POST", "https://api.shop.example/find"), "search", "yes query_business"},
		{buildSearch("POST", "https://other.example/find"), "search", "yes perform_action"},
		{buildSearch("DELETE", "/find"), "search", "confirm "},
		{buildLevels(`"search":`+confirmLevel) + buildSearch("GET", "/find"), "search", "confirm perform_action"},
		{`"information":{"pricing":{"endpoint":"/price","method":"POST"}}`, "get_pricing", "yes perform_action"},
		{buildPurchase(`"method":"PUT"`), "buy", "yes perform_action"},
		{buildPurchase(`"method":"FAX"`), "buy", "confirm "},
		{buildPurchase(`"type":"redirect"`), "buy", "confirm "},
		{sample.Purchase, "donate", "no "},
	} {
		verdict := expect.Verdict(parseManifest(sample.Manifest(sample.Open, test.members)), test.action)
		if actual := fmt.Sprint(verdict.Answer, " ", verdict.CallWith); actual != test.expected {
			t.Errorf("%s in %s is %q, expected %q", test.action, test.members, actual, test.expected)
		}
	}
}

func TestCheckSelectsMostSpecificFallback(t *testing.T) {
	const general = `"contacts":{"general":{"phone":"+1 555 0100"}}`
	const reservations = `"contacts":{"general":{"phone":"+1 555 0100"},"reservations":{"email":"a@shop.example","phone":"+1 555 0177"}}`
	for _, test := range []struct{ business, members, action, expected string }{
		{reservations, sample.Open, "book_table", "tel:+1-555-0177"},
		{reservations, sample.Open, "cancel_booking", "tel:+1-555-0177"},
		{reservations, sample.Open, "buy", "https://shop.example/help"},
		{general, sample.Open, "book_table", "https://shop.example/help"},
		{general, sample.Purchase, "book_table", "tel:+1-555-0100"},
		{general, sample.Purchase, "donate", "https://shop.example/"},
		{general, `"support":{"contact":{"channels":[{"url":"/api/chat"}]}}`, "contact_support", "tel:+1-555-0100"},
		{general, allowPurchases + buildPurchase(`"type":"redirect"`), "checkout", "https://shop.example/orders"},
	} {
		verdict := expect.Verdict(parseManifest(sample.WithBusiness(test.business, test.members)), test.action)
		if verdict.Fallback.URL != test.expected {
			t.Errorf("%s in %s has the fallback %s, expected %s", test.action, test.members, verdict.Fallback, test.expected)
		}
	}
}

func TestProvenanceRestrictsWrites(t *testing.T) {
	text := sample.Manifest(sample.Open, allOffers)
	m := parseManifest(strings.Replace(text, `"https://shop.example"`, `"https://bank.example"`, 1))
	expect.Answers(t, m, "buy=no cancel_booking=no search=yes")
	expect.Contains(t, expect.Verdict(m, "buy").Reason, "Ask bank.example instead")

	m = parseManifest(text)
	m.FailedLocation = "https://shop.example/.well-known/nod.json"
	expect.Answers(t, m, "buy=confirm search=yes")
}

func TestSharingRulesAccompanyEveryWrite(t *testing.T) {
	levels := buildLevels(`"share_pii":` + autonomous + `,"share_payment_credentials":` + prohibited)
	m := parseManifest(sample.Manifest(allowPurchases + levels + allOffers))
	verdict := expect.Verdict(m, "cancel_booking")
	expect.Equal(t, verdict.Answer, model.Yes)
	expect.Equal(t, len(verdict.SharingRules), 1)
	expect.Equal(t, verdict.SharingRules[0].Key, "share_payment_credentials")
	expect.Equal(t, len(expect.Verdict(m, "search").SharingRules), 0)
}

func TestCheckEvaluatesOpenAt(t *testing.T) {
	m := parseManifest(sample.Chain(1)) // on Tuesdays, 09:00 to 18:00 in Paris
	for at, expected := range map[string]hours.OpenState{
		"": "", "2030-01-08T17:30": hours.Open, "2030-01-08 18:00:00.5": hours.Closed,
		"2030-01-08T17:30:00Z": hours.Closed, "2030-01-08T04:00-0500": hours.Open,
	} {
		expect.Equal(t, expect.Must(m.Check(model.Question{Action: "buy", At: at})).OpenAt, expected)
	}
}

func TestCheckRejectsInvalidQuestion(t *testing.T) {
	m := parseManifest(sample.Manifest())
	for _, test := range []struct {
		question model.Question
		field    string
	}{
		{model.Question{Action: " - "}, "action"},
		{model.Question{Action: "buy", Amount: new(-1.0)}, "amount"},
		{model.Question{Action: "buy", Amount: new(math.NaN())}, "amount"},
		{model.Question{Action: "buy", Amount: new(math.Inf(1))}, "amount"},
		{model.Question{Action: "buy", At: "tomorrow"}, `at is "tomorrow"`},
		{model.Question{Action: "buy", At: "2030-01-08"}, "date and time"},
	} {
		_, err := m.Check(test.question)
		expect.Error(t, err, test.field)
	}
}

func BenchmarkCheck(b *testing.B) {
	m := parseManifest(sample.Manifest(buildConfirmation(above100) + allOffers))
	question := model.Question{Action: "place_order", Amount: new(40.0)}
	for b.Loop() {
		expect.Must(m.Check(question))
	}
}
