// Package lint validates a NOD manifest for its publisher: against the protocol's schemas, against the rules that
// those cannot express, and against what agents will make of it.
package lint

import (
	"cmp"
	"errors"
	"slices"
	"time"

	"github.com/nodmcp/nod-mcp/nod/internal/format/nodjson"
	"github.com/nodmcp/nod-mcp/nod/internal/jsondoc"
	"github.com/nodmcp/nod-mcp/nod/internal/spec"
	"github.com/nodmcp/nod-mcp/nod/model"
)

const (
	// MaxBytes is the size of the largest manifest that agents read.
	MaxBytes = nodjson.MaxBytes
	// CostFactor is the peak memory of a check, as a multiple of the file's size. Use it with package memorybudget.
	CostFactor = 32
)

// A Result is all that was found in one manifest.
type Result struct {
	Findings []Finding       // in the order of the file
	Level    int             // the protocol's conformance level, 1 to 5; 0 if the manifest is not valid
	NextStep string          // what would reach the next level
	Manifest *model.Manifest // as agents read it; nil if they cannot
}

// Valid reports whether no finding is an error.
func (r Result) Valid() bool {
	return !slices.ContainsFunc(r.Findings, func(finding Finding) bool { return finding.Severity == Error })
}

// A checker holds one manifest and the findings so far.
type checker struct {
	findingList
	root       jsondoc.Value
	isVersion1 bool
	site       model.Domain // of business.url; zero if that is unusable
	now        time.Time
}

// Check validates a manifest file. now decides whether generated_at is stale.
func Check(file []byte, now time.Time) Result { return CheckServed(&model.Document{Body: file}, now) }

// CheckServed also validates the domain that serves a manifest, and the response headers if there are any.
func CheckServed(document *model.Document, now time.Time) Result {
	c := &checker{now: now}
	result := Result{NextStep: "Fix the errors to reach level 1."}
	c.checkHeaders(document.Header)
	if !c.parseFile(document.Body) {
		result.Findings = c.findings
		return result
	}
	c.checkStructure()
	c.checkIdentity(document.Domain)
	c.checkValues()
	for _, contract := range c.listContracts() {
		c.checkTransactions(contract.Get(spec.KeyTransactions))
	}
	result.Manifest = c.checkAsAgent(document.Domain)
	result.Findings = c.locateFindings(c.root)
	if result.Valid() {
		result.Level, result.NextStep = c.getConformanceLevel(result.Manifest)
	}
	return result
}

// parseFile reports whether file is JSON within the limits.
func (c *checker) parseFile(file []byte) bool {
	if len(file) > MaxBytes {
		c.addError(c.root, CodeTooLarge,
			"The file is larger than the limit of %d MiB, so agents refuse it; move long lists to feeds.", MaxBytes>>20)
		return false
	}
	root, err := jsondoc.Parse(jsondoc.Decode(file))
	if err != nil {
		finding := Finding{Severity: Error, Code: CodeSyntax, Line: 1, Column: 1, Message: "Not valid JSON: " + err.Error() + "."}
		if syntax, isSyntax := errors.AsType[*jsondoc.SyntaxError](err); isSyntax {
			finding.Line = syntax.Line
			finding.Column = syntax.Column
			finding.Message = "Not valid JSON: " + syntax.Cause + "."
		}
		c.findings = append(c.findings, finding)
		return false
	}
	c.root = root
	// A version that is missing or unknown is inferred from business.type, which only v0.1 has.
	version := cmp.Or(root.Get("nod_version").Text(), root.Get("nod_version").Raw())
	c.isVersion1 = version == spec.Version1 || (version != spec.Version2 && root.Get("business", "type").Exists())
	c.site, _ = model.ParseDomain(root.Get("business", "url").Text())
	return true
}

// checkAsAgent reads the manifest with the agents' own parser. It returns nil if that refuses the file.
func (c *checker) checkAsAgent(servedFor model.Domain) *model.Manifest {
	placeholder, _ := model.ParseDomain("example.invalid")
	manifest, err := nodjson.ParseDocument(cmp.Or(servedFor, c.site, placeholder), c.root)
	if err != nil {
		// JSON that is no manifest at all already has an error for each required key.
		if !errors.Is(err, nodjson.ErrNotManifest) {
			c.addError(c.root, codeUnreadable, "Agents refuse the file: %s.", err)
		}
		return nil
	}
	c.checkPolicies(manifest)
	for _, warning := range manifest.ParseWarnings {
		if warning.Pointer != "" && !c.hasFindingWithin(warning.Pointer) {
			c.addWarningAt(warning.Pointer, codeUnreadable,
				"%s Agents skip a part that they cannot read, and ask the user if it is a policy.", warning.Message)
		}
	}
	return manifest
}

// listContracts returns the two objects that can hold the agent sections: the root in v0.1, and the extension in v0.2.
func (c *checker) listContracts() []jsondoc.Value {
	return []jsondoc.Value{c.root, c.getCommerceExtension()}
}

func (c *checker) getCommerceExtension() jsondoc.Value {
	return c.root.Get(spec.KeyExtensions, spec.CommerceExtension)
}

// getVersion1Severity is the severity of a rule that v0.2 dropped.
func (c *checker) getVersion1Severity() Severity {
	if c.isVersion1 {
		return Error
	}
	return Warning
}
