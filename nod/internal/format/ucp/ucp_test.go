package ucp

import (
	"fmt"
	"strings"
	"testing"

	"github.com/nodmcp/nod-mcp/nod/internal/expect"
	"github.com/nodmcp/nod-mcp/nod/internal/sample"
	"github.com/nodmcp/nod-mcp/nod/model"
)

const (
	restService   = `[{"transport":"rest","endpoint":"/ucp"}]`
	firstRevision = `{"ucp":{"version":"2026-01-11","services":{"dev.ucp.shopping":{"version":"2026-01-11","rest":{"endpoint":"/ucp"}}},
		"capabilities":[{"name":"dev.ucp.shopping.checkout"},{"name":"dev.ucp.shopping.order"}]},"payment":{"handlers":[{"name":"example.pay"}]}}`
)

func parseProfile(text string) (*Profile, error) {
	return Parse(expect.Must(model.ParseDomain(sample.Host)), "https://"+sample.Host+"/.well-known/ucp", []byte(text))
}

func buildManifest(revision, services, capabilities string) *model.Manifest {
	const profile = `{"ucp":{"version":%q,"services":{"dev.ucp.shopping":%s},"capabilities":{%s}}}`
	capabilities = strings.ReplaceAll(capabilities, "@", "dev.ucp.shopping.")
	return expect.Must(parseProfile(fmt.Sprintf(profile, revision, services, capabilities))).Manifest
}

func checkAction(manifest *model.Manifest, action string) model.Verdict {
	return expect.Must(manifest.Check(model.Question{Action: action}))
}

func TestCapabilitiesOfferTheirActions(t *testing.T) {
	manifest := buildManifest("2026-08-25", restService, `"@cart":[{}],"@order":[{}],"@checkout":[{"config":{"notes":"Quotes only."}}]`)
	for action, expected := range map[string]string{
		"add_to_cart": "yes perform_action", "view_cart": "yes query_business", "check_status": "yes query_business",
		"checkout": "confirm perform_action", "place_order": "confirm perform_action", "search": "unknown ", "get_product": "unknown ",
	} {
		verdict := checkAction(manifest, action)
		expect.Equal(t, fmt.Sprint(verdict.Answer, " ", verdict.CallWith), expected)
	}
	expect.Equal(t, checkAction(manifest, "checkout").Offer.Details, []model.Detail{{Name: "notes", JSON: `"Quotes only."`}})
}

func TestServiceIsSelectedByTransportAndRevision(t *testing.T) {
	for services, expected := range map[string]string{
		`[{"transport":"rest","endpoint":"/rest"},{"transport":"mcp","endpoint":"/mcp"}]`:                        "/mcp",
		`[{"transport":"mcp","version":"2026-04-08","endpoint":"/old"},{"transport":"rest","endpoint":"/rest"}]`: "/rest",
		`[{"transport":"mcp","endpoint":"http://shop.example/mcp"},{"transport":"rest","endpoint":"/rest"}]`:     "/rest",
	} {
		manifest := buildManifest("2026-08-25", services, `"@cart":[{}]`)
		expect.Equal(t, checkAction(manifest, "view_cart").Offer.URL, "https://"+sample.Host+expected)
	}
}

func TestUncallableCheckoutNamesTheHomePage(t *testing.T) {
	for _, manifest := range []*model.Manifest{
		expect.Must(parseProfile(firstRevision)).Manifest,
		buildManifest("2031-01-01", restService, `"@checkout":[{}]`),
		buildManifest("2026-08-25", restService, `"@checkout":[{"version":"2026-01-23"}]`),
		buildManifest("2026-08-25", `[{"transport":"embedded"}]`, `"@checkout":[{}]`),
	} {
		verdict := checkAction(manifest, "place_order")
		expect.Equal(t, fmt.Sprint(verdict.Answer, verdict.CallWith), "confirm")
		expect.Equal(t, verdict.Fallback.URL, "https://"+sample.Host+"/")
		expect.Equal(t, checkAction(manifest, "check_status").Answer, model.Unknown)
	}
}

func TestFirstRevisionListsItsNames(t *testing.T) {
	manifest := expect.Must(parseProfile(firstRevision)).Manifest
	expect.Equal(t, manifest.Declared, []string{"dev.ucp.shopping.checkout", "dev.ucp.shopping.order"})
	expect.Equal(t, manifest.Payments, []string{"example.pay"})
}

func TestCapabilityWithAForeignSchemaIsIgnored(t *testing.T) {
	for host, expected := range map[string]model.Answer{
		"ucp.dev": model.Yes, "schemas.ucp.dev": model.Yes, "notucp.dev": model.Unknown, "ucp.dev.other.example": model.Unknown,
	} {
		manifest := buildManifest("2026-08-25", restService, `"@catalog.search":[{"schema":"https://`+host+`/s.json"}]`)
		expect.Equal(t, checkAction(manifest, "search").Answer, expected)
		expect.Equal(t, len(manifest.ParseWarnings) == 0, expected == model.Yes)
	}
}

func TestOtherDocumentsAreNoProfile(t *testing.T) {
	for _, text := range []string{"<html>", `{"ucp":"1.0"}`, `{"capabilities":["checkout"]}`, `{"ucp":{"version":"2026-08-25"}}`} {
		_, err := parseProfile(text)
		expect.Error(t, err, "UCP")
	}
}

func FuzzUCP(f *testing.F) {
	f.Add(sample.Profile)
	f.Add(firstRevision)
	f.Fuzz(func(t *testing.T, text string) {
		if profile, err := parseProfile(text); err == nil {
			expect.ManifestInvariants(t, profile.Manifest)
		}
	})
}
