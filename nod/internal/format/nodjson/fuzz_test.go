package nodjson_test

import (
	"testing"
	"time"

	"github.com/nodmcp/nod-mcp/manifests"
	"github.com/nodmcp/nod-mcp/nod/internal/expect"
	"github.com/nodmcp/nod-mcp/nod/internal/format/nodjson"
	"github.com/nodmcp/nod-mcp/nod/internal/sample"
)

func FuzzParse(f *testing.F) {
	for _, domain := range manifests.Domains() {
		f.Add(manifests.Read(domain, time.Now()))
	}
	f.Add([]byte(sample.Manifest(sample.Open, sample.Purchase, `"automated_booking_capabilities":[{"service_type":"x","endpoint":"/b"}]`)))
	f.Fuzz(func(t *testing.T, file []byte) {
		if m, err := nodjson.Parse(shopDomain, file); err == nil {
			expect.ManifestInvariants(t, m)
		}
	})
}

func FuzzParseHours(f *testing.F) {
	f.Add(`{"sunday":[{"open":"01:00","close":"02:30"}],"saturday":{"open":"22:00","close":"04:00"}}`)
	f.Fuzz(func(t *testing.T, week string) {
		file := sample.WithBusiness(`"locations":[{"hours":{"timezone":"America/New_York","regular":` + week + `}}]`)
		if m, err := nodjson.Parse(shopDomain, []byte(file)); err == nil {
			expect.ManifestInvariants(t, m)
		}
	})
}
