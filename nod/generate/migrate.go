package generate

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/nodmcp/nod-mcp/nod/internal/jsondoc"
	"github.com/nodmcp/nod-mcp/nod/internal/spec"
	"github.com/nodmcp/nod-mcp/nod/lint"
	"github.com/nodmcp/nod-mcp/nod/model"
)

var (
	// fatalCodes are the findings with which a file cannot be rewritten without loss.
	fatalCodes = []string{lint.CodeSyntax, lint.CodeTooLarge, lint.CodeDuplicateKey}
	// notedCodes are the warnings that a migration calls for fixing.
	notedCodes = []string{lint.CodeNAICS, lint.CodeStale, lint.CodeMisplaced}
)

// Migrate rewrites a v0.1 manifest as v0.2. It keeps unknown keys and the order of keys, and returns an error
// rather than change a verdict. Of facts it uses NAICS and Category.
func Migrate(file []byte, facts Facts, now time.Time) (*Draft, error) {
	original := lint.Check(file, now)
	for _, finding := range original.Findings {
		if slices.Contains(fatalCodes, finding.Code) {
			return nil, fmt.Errorf("line %d, column %d: %s", finding.Line, finding.Column, finding.Message)
		}
	}
	root, err := jsondoc.Parse(jsondoc.Decode(file))
	if err != nil || root.Get("business").Kind() != jsondoc.Object {
		return nil, errors.New("it is not a NOD manifest, as it has no business object; nod-mcp init writes a new one")
	}
	if original.Manifest == nil {
		return nil, errors.New("agents cannot read it; nod-mcp validate says why")
	}
	if version := original.Manifest.Version; version != spec.Version1 && version != spec.Version2 {
		return nil, fmt.Errorf("nod_version is %.20q; only 0.1 can be migrated", version)
	}

	draft := &Draft{}
	manifest, err := draft.migrateRoot(root, facts.trimSpace())
	if err != nil {
		return nil, err
	}
	if err := draft.encodeFile(manifest); err != nil {
		return nil, err
	}
	migrated := lint.Check(draft.File, now)
	if err := compareVerdicts(original.Manifest, migrated.Manifest); err != nil {
		return nil, err
	}
	for _, finding := range migrated.Findings {
		isError := finding.Severity == lint.Error
		if isError && finding.Pointer == "/business/naics_code" {
			return nil, errors.New(finding.Message + " Give one with --naics")
		}
		if isError || slices.Contains(notedCodes, finding.Code) {
			draft.addNote("Line %d: %s", finding.Line, finding.Message)
		}
	}
	draft.IsValid = migrated.Valid()
	return draft, nil
}

func (d *Draft) migrateRoot(root jsondoc.Value, facts Facts) (orderedObject, error) {
	business, err := d.migrateBusiness(root.Get("business"), facts)
	if err != nil {
		return nil, err
	}
	manifest := copyObject(root)
	manifest.setMember("business", business)
	manifest.setMember("nod_version", spec.Version2)
	if root.Get("$schema").Exists() {
		manifest.setMember("$schema", schemaURL)
	}
	err = d.moveSections(root, &manifest)
	return manifest, err
}

// compareVerdicts asks about every known action, with no amount and just above each threshold.
func compareVerdicts(original, migrated *model.Manifest) error {
	if migrated == nil {
		return fmt.Errorf("the migrated manifest would exceed the limit of %d MiB or of %d levels of nesting",
			lint.MaxBytes>>20, jsondoc.MaxDepth)
	}
	amounts := []*float64{nil}
	for _, threshold := range original.Policy.Thresholds {
		amounts = append(amounts, new(math.Nextafter(threshold.Amount, math.MaxFloat64)))
	}
	advice := "merge the v0.1 and v0.2 policies by hand first"
	if original.Business.Industry != migrated.Business.Industry {
		advice = "the NAICS code and business.type disagree, so correct the type or give another --naics"
	}
	for _, action := range model.ActionNames() {
		for _, amount := range amounts {
			question := model.Question{Action: action, Amount: amount}
			before, _ := original.Check(question)
			after, _ := migrated.Check(question)
			if before.Answer != after.Answer {
				return fmt.Errorf("the verdict on %s would change from %s to %s; %s", action, before.Answer, after.Answer, advice)
			}
		}
	}
	return nil
}
