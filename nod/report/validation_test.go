package report_test

import (
	"testing"
	"time"

	"github.com/nodmcp/nod-mcp/nod/internal/expect"
	"github.com/nodmcp/nod-mcp/nod/internal/sample"
	"github.com/nodmcp/nod-mcp/nod/lint"
	"github.com/nodmcp/nod-mcp/nod/report"
)

func TestValidationPreviewsRestrictionsAndLogins(t *testing.T) {
	for member, expected := range map[string]string{
		`"discovery":{"mcp_server":{"url":"https://mcp.platform.example/1","authentication":"api_key"}}`: "--host mcp.platform.example",
		`"authorization_levels":{"share_pii":{"level":"requires_human_confirmation"}}`:                   "purchase: YES. The user is always asked",
		`"automated_booking_capabilities":[{"service_type":"appointment","modification_allowed":false}]`: "modify_booking: NO",
	} {
		result := lint.Check([]byte(sample.Manifest(sample.Open, sample.Purchase, member)), time.Time{})
		expect.Contains(t, report.NewValidation("nod.json", result).RenderAll(false).Text, expected)
	}
}
