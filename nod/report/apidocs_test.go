package report_test

import (
	"testing"

	"github.com/nodmcp/nod-mcp/nod/internal/expect"
	"github.com/nodmcp/nod-mcp/nod/internal/fakeweb"
	"github.com/nodmcp/nod-mcp/nod/internal/sample"
	"github.com/nodmcp/nod-mcp/nod/model"
	"github.com/nodmcp/nod-mcp/nod/openapi"
	"github.com/nodmcp/nod-mcp/nod/pipeline"
	"github.com/nodmcp/nod-mcp/nod/report"
)

func TestAPIDocsNameCallingActionsAndUnreadPaths(t *testing.T) {
	web := fakeweb.New(t)
	web.Publish(sample.Host, sample.Manifest(sample.Open, sample.Purchase))
	manifest := expect.Must(web.Client().Lookup(t.Context(), sample.Host))
	text := `{"openapi":"3.1.0","paths":{"/orders":{"post":{"summary":"` + sample.Hostile + `"},"get":{}},"/tables":{"$ref":"tables.json"}}}`
	document := expect.Must(openapi.Parse(t.Context(), []byte(text), "https://shop.example/openapi"))

	list := report.Render(report.NewOperationList(manifest, document, "", fakeweb.Start)).Text
	expect.Contains(t, list, "- [perform_action purchase] POST /orders", "- GET /orders", "/tables (tables.json)")
	expect.Lacks(t, list, "\nYES")
	expect.Contains(t, expect.Must(report.NewOperationDetail(manifest, document, "GET /orders", fakeweb.Start)).Note, "No action")
	_, err := report.NewOperationDetail(manifest, document, "GET /tables", fakeweb.Start)
	expect.Error(t, err, "no operation", "tables.json")

	plan := &pipeline.Plan{Manifest: manifest, Question: model.Question{Action: "place_order"}}
	plan.Verdict = expect.Must(manifest.Check(plan.Question))
	schema := `{"required":["sku"],"properties":{` + sample.Repeat(5000, `"extra%d":{"type":"string"}`) + `,"sku":{"pattern":"^A"}}}`
	input := report.Render(expect.Must(report.NewActionInput(plan, pipeline.InputSchema{Schema: []byte(schema)}, fakeweb.Start))).Text
	expect.Contains(t, input, `"sku":{"pattern":"^A"}`, "Required fields are cut last")
}
