package expect

import (
	"strings"
	"testing"
	"time"

	"github.com/nodmcp/nod-mcp/nod/model"
)

// ManifestInvariants fails unless m holds what must be true of a manifest from any input.
func ManifestInvariants(t testing.TB, m *model.Manifest) {
	t.Helper()
	moment := time.Date(2027, time.March, 14, 7, 0, 0, 0, time.UTC)
	entries, _ := m.Entries(60)
	for _, entry := range append(entries, model.Entry{Name: "place_order", Verdict: Must(m.Check(model.Question{Action: "place_order"}))}) {
		allowed := m.Policy.AllowsPurchases()
		switch v := entry.Verdict; {
		case v.Answer.Supported() && v.Offer == nil, v.Reason == "":
			t.Fatalf("%s is %s with no endpoint or no reason", entry.Name, v.Answer)
		case v.Offer != nil && !strings.HasPrefix(v.Offer.URL, "https://") && !v.Action.Is("contact_support"):
			t.Fatalf("%s leads to %q", entry.Name, v.Offer.URL)
		case v.Answer == model.Yes && v.Action.Effect == model.EffectPayment && (m.Source != model.SourceNOD || allowed != nil && !*allowed):
			t.Fatalf("%s is a wrong yes", entry.Name)
		}
	}
	for _, location := range m.Business.Locations {
		if status := location.Hours.At(moment); !status.Until.IsZero() && !status.Until.After(moment) {
			t.Fatalf("%s until %s, which has passed", status.State, status.Until)
		}
	}
}
