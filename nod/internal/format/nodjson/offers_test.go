package nodjson_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/nodmcp/nod-mcp/nod/internal/expect"
	"github.com/nodmcp/nod-mcp/nod/internal/sample"
	"github.com/nodmcp/nod-mcp/nod/model"
)

func findOffer(member, action string) *model.Offer {
	return expect.Verdict(parseManifest(sample.WithBusiness(`"naics_code":"722511"`, sample.Open, member)), action).Offer
}

// formatBounds returns the parameters' bounds as "name:min..max".
func formatBounds(parameters []model.Parameter) string {
	formatBound := func(bound *float64) string {
		if bound == nil {
			return ""
		}
		return fmt.Sprint(*bound)
	}
	var bounds []string
	for _, parameter := range parameters {
		bounds = append(bounds, parameter.Name+":"+formatBound(parameter.Min)+".."+formatBound(parameter.Max))
	}
	return strings.Join(bounds, " ")
}

func TestDeclaredLimitsBecomeParameterBounds(t *testing.T) {
	buildBooking := func(members string) string { return `"transactions":{"booking":{"endpoint":"/book",` + members + `}}` }
	const services = `,"automated_booking_capabilities":[{"service_type":"restaurant_reservation","can_book_directly":true,"max_party_size":4},
		{"service_type":"lodging_room","can_book_directly":true,"endpoint":"/rooms","max_party_size":9}]`
	for _, test := range []struct{ member, action, expected string }{
		{buildBooking(`"max_party_size":6,"min_party_size":"2"`), "book_table", "party_size:2..6"},
		{buildBooking(`"max_party_size":6,"required_fields":["guests"]`), "book_table", "guests:..6"},
		{buildBooking(`"max_party_size":6,"parameters":{"party_size":{"max":5}}`), "book_table", "party_size:..5"},
		{buildBooking(`"max_children":3,"optional_fields":["children"],"min_lead_time_minutes":30`), "book_table", "children:..3"},
		{buildBooking(`"max_party_size":6,"modification_endpoint":"/change"`), "modify_booking", "party_size:..6"},
		{buildBooking(`"max_party_size":6,"cancellation_endpoint":"/cancel"`), "cancel_booking", ""},
		{buildBooking(`"max_party_size":6`) + services, "book_table", "party_size:..4"},
		{buildBooking(`"max_party_size":6`) + services, "booking", "party_size:..6"},
		{buildBooking(`"min_party_size":2`) + services, "book_room", "party_size:2..9"},
		{buildBooking(`"method":"POST"`) + services, "booking", "party_size:..9"},
	} {
		if actual := formatBounds(findOffer(test.member, test.action).Parameters); actual != test.expected {
			t.Errorf("%s in %s has bounds %q, expected %q", test.action, test.member, actual, test.expected)
		}
	}
}

func TestFollowUpEndpointsInheritCredentialAndTerms(t *testing.T) {
	const endpoints = `{"endpoint":"/new","authentication":"oauth2","oauth2":{"scopes":["write"]},"cancellation_policy":"Free.",
		"cancellation_endpoint":{"url":"/cancel/{id}","method":"DELETE"},"modification_endpoint":"/modify/{id}"}`
	for kind, actions := range map[string][2]string{
		"purchase": {"cancel_order", "modify_order"}, "booking": {"cancel_booking", "modify_booking"},
		"subscription": {"unsubscribe", "modify_subscription"},
	} {
		for i, expected := range []string{"DELETE https://shop.example/cancel/{id}", "POST https://shop.example/modify/{id}"} {
			offer := findOffer(`"transactions":{"`+kind+`":`+endpoints+`}`, actions[i])
			expect.Equal(t, offer.Binding.String()+" "+offer.URL, expected)
			expect.Equal(t, offer.ParentAuthentication, "oauth2")
			expect.Equal(t, offer.OAuth2.Scopes, []string{"write"})
			expect.Equal(t, offer.Details, []model.Detail{{Name: "cancellation_policy", JSON: `"Free."`}})
		}
	}
}

func TestEachServiceKeepsItsCancellationEndpoint(t *testing.T) {
	const member = `"transactions":{"booking":{"endpoint":"/book","authentication":"api_key"}},"automated_booking_capabilities":[
		{"service_type":"restaurant_reservation","endpoint":"/tables","cancellation_endpoint":"/tables/{id}"},
		{"service_type":"lodging_room","endpoint":"/rooms","cancellation_endpoint":"/rooms/{id}"}]`
	expect.Equal(t, findOffer(member, "cancel_booking").URL, "https://shop.example/tables/{id}")
	room := findOffer(member, "cancel_lodging_room")
	expect.Equal(t, room.URL, "https://shop.example/rooms/{id}")
	expect.Equal(t, room.ParentAuthentication, "api_key")
	prohibition := `"authorization_levels":{"cancel_appointment":{"level":"prohibited"}}`
	expect.Answers(t, parseManifest(sample.Manifest(member, prohibition)), "cancel_lodging_room=no")
}

func TestEveryCartEntrySharesTheSession(t *testing.T) {
	const member = `"transactions":{"purchase":{"endpoint":"/orders",
		"cart_api":{"add":"/add","view":"/view","checkout":"/pay","clear":{"endpoint":"/clear"},"ttl_seconds":60}}}`
	for _, action := range []string{"add_to_cart", "view_cart", "checkout", "cart_clear"} {
		expect.Equal(t, findOffer(member, action).IsCart, true)
	}
	expect.Equal(t, findOffer(member, "place_order").IsCart, false)
	expect.Equal(t, findOffer(member, "cart_ttl_seconds"), nil)
}

func TestParseKeepsPagination(t *testing.T) {
	offer := findOffer(`"discovery":{"catalog":{"url":"/all","pagination":{"type":"cursor"}}}`, "view_catalog")
	expect.Equal(t, offer.Pagination.JSON, `{"type":"cursor"}`)
}

func TestServerWithoutCapabilitiesIsUnlisted(t *testing.T) {
	m := parseManifest(sample.Manifest(`"discovery":{"mcp_server":{"url":"/mcp","oauth2":{"token_url":"/token"}}}`,
		`"support":{"mcp_server":{"url":"/help","capabilities":[]}}`))
	expect.Equal(t, len(m.UnlistedServers), 1)
	expect.Equal(t, m.UnlistedServers[0].OAuth2.TokenURL, "https://shop.example/token")
	extended := m.WithTools([]model.Offer{model.NewToolOffer(m.UnlistedServers[0], "order_status")})
	expect.Answers(t, extended, "check_status=yes")
	expect.Answers(t, m, "check_status=no")
}

func TestHoursInManifestAnswerGetHours(t *testing.T) {
	const locations = `"locations":[{"hours":{"regular":{"monday":{"open":"09:00","close":"17:00"}}}}]`
	for member, expected := range map[string]model.Protocol{
		sample.Open:                            model.ProtocolManifest,
		`"information":{"hours":"disabled"}`:   model.ProtocolManifest,
		`"information":{"hours":"/api/hours"}`: model.ProtocolREST,
	} {
		verdict := expect.Verdict(parseManifest(sample.WithBusiness(locations, member)), "get_hours")
		expect.Equal(t, verdict.CallWith, model.CallWithQuery)
		expect.Equal(t, verdict.Offer.Binding.Protocol(), expected)
	}
	expect.Answers(t, parseManifest(sample.Manifest()), "get_hours=no")
}

func TestSchemaOrgExtensionRanksBelowOwnFields(t *testing.T) {
	const extension = `"extensions":{"ai.opennod.schema-org-extension":{"schema_org_type":"Restaurant","properties":{"hasMenu":"/menu",
		"openingHours":"Mo-Fr 09:00-17:00","potentialAction":[{"@type":"ReserveAction","target":"https://tables.example/1"}]}},`
	parseWithExtension := func(members ...string) *model.Manifest {
		return parseManifest(strings.Replace(sample.Manifest(members...), `"extensions":{`, extension, 1))
	}
	m := parseWithExtension(sample.Open)
	expect.Answers(t, m, "view_menu=yes get_hours=yes book_table=no")
	expect.Equal(t, expect.Verdict(m, "book_table").Fallback.URL, "https://tables.example/1")

	m = parseWithExtension(`"discovery":{"catalog":{"type":"menu","url":"/api/menu"},
		"mcp_server":{"url":"/mcp","capabilities":["book_table"]}}`)
	expect.Equal(t, expect.Verdict(m, "view_menu").Offer.URL, "https://shop.example/api/menu")
	expect.Equal(t, expect.Verdict(m, "book_table").Offer.URL, "https://shop.example/mcp")
}
