package discovery

import (
	"net/url"
	"testing"
	"time"

	"github.com/nodmcp/nod-mcp/nod/internal/expect"
	"github.com/nodmcp/nod-mcp/nod/internal/format/pagefacts"
	"github.com/nodmcp/nod-mcp/nod/model"
)

func TestMergePagePrefersPlatformOffersExceptForHours(t *testing.T) {
	page := expect.Must(parsePage(t.Context(), &fetchResult{
		URL:  &url.URL{Scheme: "https", Host: "shop.example", Path: "/"},
		Body: []byte(`<title>Fern</title><a href="/buy">Order online</a><p>Mon-Fri 9am-5pm`),
	}))
	pageManifest := expect.Must(pagefacts.Parse(expect.Must(model.ParseDomain("shop.example")), page, time.Now()))
	platform := &model.Manifest{Source: model.SourceWix, Offers: []model.Offer{
		{Action: model.ActionNamed(hoursAction), Field: "platform"},
		{Action: model.ActionNamed("place_order"), Field: "platform"},
	}}
	merged := mergePage(platform, pageManifest)
	expect.Equal(t, merged.Source, model.SourceWix)
	expect.Equal(t, merged.Business.Name, "Fern")
	expect.Equal(t, len(merged.Offers), 2)
	for _, offer := range merged.Offers {
		expect.Equal(t, offer.Field == "platform", offer.Action.Name == "place_order")
	}
	expect.Equal(t, platform.Offers[0].Field, "platform")
}
