package tools

import (
	"context"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"

	"github.com/nodmcp/nod-mcp/nod/lint"
	"github.com/nodmcp/nod-mcp/nod/memorybudget"
	"github.com/nodmcp/nod-mcp/nod/model"
	"github.com/nodmcp/nod-mcp/nod/report"
)

type validateArgs struct {
	Domain   string       `json:"domain,omitempty" jsonschema:"A site whose published manifest to check"`
	Manifest manifestText `json:"manifest,omitempty" jsonschema:"Or the manifest itself, as JSON text"`
}

// manifestText also accepts an object, since some clients decode any argument that looks like JSON.
type manifestText string

func (m *manifestText) UnmarshalJSON(value []byte) error {
	if jsontext.Value(value).Kind() != '{' {
		return json.Unmarshal(value, (*string)(m))
	}
	*m = manifestText(value)
	return nil
}

func (t *ToolService) newValidateTool() tool {
	return defineTool[validateArgs, report.Validation](newHandler(t.validateManifest), "validate_nod", "Validate a manifest",
		"For a publisher: check a nod.json. Gives each finding with its line and fix, the conformance level, and what agents will be told.")
}

func (t *ToolService) validateManifest(ctx context.Context, args validateArgs) (*report.Validation, error) {
	var validation *report.Validation
	var err error
	switch {
	case (args.Domain == "") == (args.Manifest == ""):
		err = errors.New("give either domain or manifest (JSON text), and not both")
	case args.Domain != "":
		validation, err = t.ValidateSite(ctx, args.Domain)
	default:
		validation, err = t.ValidateDocument(ctx, &model.Document{URL: "nod.json", Body: []byte(args.Manifest)})
	}
	if err != nil {
		return nil, err
	}
	return validation.TruncateFindings(), nil
}

// ValidateSite validates a manifest as its site serves it.
func (t *ToolService) ValidateSite(ctx context.Context, domain string) (*report.Validation, error) {
	ctx, releaseMemory := memorybudget.WithScope(ctx)
	defer releaseMemory()
	document, err := t.client.FetchDocument(ctx, domain)
	if err != nil {
		return nil, err
	}
	return t.ValidateDocument(ctx, document)
}

// ValidateDocument validates a manifest, once the memory for it is available. For a file, document.URL is its name.
func (t *ToolService) ValidateDocument(ctx context.Context, document *model.Document) (*report.Validation, error) {
	ctx, releaseMemory := memorybudget.WithScope(ctx)
	defer releaseMemory()
	if err := memorybudget.Reserve(ctx, int64(len(document.Body))*lint.CostFactor); err != nil {
		return nil, err
	}
	return report.NewValidation(document.URL, lint.CheckServed(document, t.client.Now())), nil
}
