package model_test

import (
	"testing"

	"github.com/nodmcp/nod-mcp/nod/internal/expect"
	"github.com/nodmcp/nod-mcp/nod/internal/sample"
)

func TestTransactionTermsBindMCPTool(t *testing.T) {
	const server = `"discovery":{"mcp_server":{"url":"/mcp","capabilities":["order_food"]}}`
	for purchase, expected := range map[string]string{
		`{"payment_methods":[{"rail":"card","max_amount":10}]}`: "order_food@10=yes order_food@11=confirm buy@11=confirm",
		`{"currency":"USD"}`:  "order_food@1@USD=yes order_food@1@EUR=confirm",
		`{"type":"redirect"}`: "order_food=confirm buy=confirm",
		`{"enabled":false}`:   "order_food=confirm",
		`false`:               "order_food=no buy=no",
	} {
		expect.Answers(t, parseManifest(sample.Manifest(sample.Open, server, `"transactions":{"purchase":`+purchase+`}`)), expected)
	}
}

func TestTransactionAtBothPathsGetsStricterAnswer(t *testing.T) {
	for purchaseV1, expected := range map[string]string{
		`{"endpoint":"/old"}`:                   "buy=yes",
		`"disabled"`:                            "buy=confirm",
		`{"endpoint":"/old","type":"redirect"}`: "buy=confirm",
		`{"payment_methods":[{"rail":"card","max_amount":10}]}`: "buy@10=yes buy@11=confirm",
	} {
		expect.Answers(t, parseManifest(`{"transactions":{"purchase":`+purchaseV1+`},`+sample.Manifest(sample.Open, sample.Purchase)[1:]), expected)
	}
}

func TestDisabledEndpointWithholdsYes(t *testing.T) {
	const booking = `"transactions":{"booking":{"endpoint":"/book","rate_limit":{"requests":0}}},`
	for members, expected := range map[string]string{
		`"discovery":{"search":{"endpoint":"/find","enabled":false}}`:                                               "search=confirm",
		`"transactions":{"purchase":{"endpoint":"/orders","cart_api":{"checkout":{"url":"/pay","enabled":false}}}}`: "checkout=confirm buy=yes",
		`"transactions":{"purchase":{"endpoint":"/orders","cart_api":{"checkout":{"url":"/pay","type":"web"}}}}`:    "checkout=confirm buy=yes",
		`"transactions":{"booking":"/book"},"automated_booking_capabilities":[
			{"service_type":"lodging_room","can_book_directly":true,"endpoint":"disabled"}]`: "book_room=no booking=confirm",
		booking + `"automated_booking_capabilities":[
			{"service_type":"lodging_room","can_book_directly":true,"rate_limit":{"requests":5}}]`: "book_room=no",
	} {
		expect.Answers(t, parseManifest(sample.Manifest(sample.Open, members)), expected)
	}
}

func TestSpecificFallbackKeepsDeclaredFallback(t *testing.T) {
	const business = `"contacts":{"sales":{"email":"sales@shop.example"}}`
	fallback := expect.Verdict(parseManifest(sample.WithBusiness(business, sample.Open)), "subscribe").Fallback
	expect.Equal(t, fallback.String(), "mailto:sales@shop.example (sales. Otherwise: https://shop.example/help)")
}

func TestLocationAnswersOnlyWhatItStates(t *testing.T) {
	for location, expected := range map[string]string{
		`{"phone":"+1 206 555 0100"}`:   "contact_support=yes get_hours=no",
		`{"hours":{"timezone":"UTC"}}`:  "contact_support=no get_hours=no",
		`{"hours":{"notes":"9 to 5."}}`: "get_hours=yes",
	} {
		expect.Answers(t, parseManifest(sample.WithBusiness(`"locations":[`+location+`]`)), expected)
	}
	m := parseManifest(sample.WithBusiness(`"locations":[{"hours":{"notes":"9 to 5."}}]`))
	expect.Equal(t, m.Business.HoursText, []string{"9 to 5."})
}
