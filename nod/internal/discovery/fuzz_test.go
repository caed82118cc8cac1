package discovery

import (
	"strings"
	"testing"

	"github.com/nodmcp/nod-mcp/nod/model"
)

func FuzzRecord(f *testing.F) {
	f.Add("v=nod1; manifest=https://shop.example/nod.json")
	f.Fuzz(func(t *testing.T, record string) {
		manifestURL := parseRecord(record)
		isWebURL := model.HostOf(manifestURL) != "" && strings.HasPrefix(manifestURL, "http") && !strings.ContainsAny(manifestURL, " \n")
		if manifestURL != "" && !isWebURL {
			t.Fatalf("parseRecord(%q) = %q, expected a web URL or nothing", record, manifestURL)
		}
	})
}
