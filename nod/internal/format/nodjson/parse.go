// Package nodjson reads a NOD manifest of either version, or a mixture, into the model.
package nodjson

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/nodmcp/nod-mcp/nod/internal/format"
	"github.com/nodmcp/nod-mcp/nod/internal/jsondoc"
	"github.com/nodmcp/nod-mcp/nod/internal/spec"
	"github.com/nodmcp/nod-mcp/nod/model"
)

// Parse's error wraps these when a file is something else altogether, such as a web page, rather than a broken manifest.
var (
	ErrNotManifest = errors.New("not a NOD manifest")
	ErrOtherJSON   = fmt.Errorf("JSON, but %w", ErrNotManifest)
)

const (
	// MaxBytes is the size limit of a manifest.
	MaxBytes     = 8 << 20
	maxContracts = 10
	// maxRules bounds a policy's entries. A manifest with more is refused, since an unread rule could be a prohibition.
	maxRules = 10_000

	quotedVersionKey = `"nod_version"`
)

// A reader adds the parts of one document to a manifest.
type reader struct {
	*format.Builder
	readMembers         map[jsondoc.Value]bool // the members with a policy key that were read in their proper sections
	exceptionCount      int                    // of all locations' hours
	parameterValueCount int                    // of all endpoints
}

// Parse reads a manifest as served for domain. A part that can't be read is left out and named in ParseWarnings.
func Parse(domain model.Domain, file []byte) (*model.Manifest, error) {
	if len(file) > MaxBytes {
		return nil, fmt.Errorf("larger than the limit of %d MiB", MaxBytes>>20)
	}
	text := bytes.TrimRight(jsondoc.Decode(file), " \t\r\n")
	root, err := jsondoc.Parse(text)
	if err != nil {
		return nil, classifySyntaxError(bytes.TrimSpace(text), err)
	}
	return ParseDocument(domain, root)
}

// ParseDocument is Parse for a document whose JSON is already parsed.
func ParseDocument(domain model.Domain, root jsondoc.Value) (*model.Manifest, error) {
	if err := checkIsManifest(root); err != nil {
		return nil, err
	}
	policyMembers := appendPolicyMembers(nil, root, false)
	if len(policyMembers) > maxPolicyMembers {
		return nil, fmt.Errorf("it has more policy keys, such as %s, than the limit of %d", policyMembers[0].Name(), maxPolicyMembers)
	}

	r := &reader{Builder: format.NewBuilder(domain, model.SourceNOD, domain.URL("/")), readMembers: map[jsondoc.Value]bool{}}
	r.Raw = root.Source()
	r.readHeader(root)
	r.readBusiness(root)
	contracts := r.findContracts(root)
	if len(contracts) > maxContracts {
		return nil, fmt.Errorf("it repeats the %s extension more than %d times; give it once", spec.CommerceExtension, maxContracts)
	}
	for _, contract := range contracts {
		r.readPolicies(contract)
	}
	if err := r.readOffers(contracts); err != nil {
		return nil, err
	}
	r.readSchemaOrgExtension(root.Get(spec.KeyExtensions, spec.SchemaOrgExtension, "properties"))
	r.addBusinessOffers()
	r.readMisplacedMembers(policyMembers)
	if r.hasMaxRules() {
		return nil, fmt.Errorf("it has more policy entries than the limit of %d", maxRules)
	}
	return r.Manifest, nil
}

func checkIsManifest(root jsondoc.Value) error {
	for _, path := range [][]string{{"nod_version"}, {"business", "name"}, {spec.KeyPoliciesV1}, {spec.KeyExtensions, spec.CommerceExtension}} {
		if root.Get(path...).Exists() {
			return nil
		}
	}
	isWrapped := strings.Contains(root.Text(), quotedVersionKey)
	for value := range root.Walk() {
		isWrapped = isWrapped || value.Get("nod_version").Exists()
	}
	if isWrapped {
		return errors.New("the manifest is wrapped in a list, an object or a string; publish it alone")
	}
	return ErrOtherJSON
}

// classifySyntaxError tells a broken manifest from a file that is none.
func classifySyntaxError(text []byte, syntaxError error) error {
	// A server may print a warning in HTML before the manifest.
	endsWithManifest := bytes.HasSuffix(text, []byte("}")) && bytes.Contains(text, []byte(quotedVersionKey))
	switch {
	case len(text) == 0:
		return fmt.Errorf("empty, so %w", ErrNotManifest)
	case text[0] == '<' && !endsWithManifest:
		return fmt.Errorf("a web page, %w", ErrNotManifest)
	case text[0] == '{', text[0] == '[', text[0] == 0, bytes.Contains(text, []byte("nod_version")):
		return fmt.Errorf("broken JSON at %w", syntaxError)
	}
	return fmt.Errorf("plain text, %w", ErrNotManifest)
}

func (r *reader) readHeader(root jsondoc.Value) {
	r.Version = r.ReadText(root.Get("nod_version"))
	if r.Version != spec.Version1 && r.Version != spec.Version2 {
		r.AddWarning("nod_version %.40q is unknown. The manifest was read as 0.1 and 0.2, so newer rules may be missed.", r.Version)
	}
	// Only the age in days matters, so the time of day may have any format.
	timestamp := strings.TrimSpace(root.Get("generated_at").Text())
	date, err := time.Parse(time.DateOnly, timestamp[:min(len(timestamp), len(time.DateOnly))])
	if err != nil {
		r.AddWarning("generated_at could not be read as a date, so the manifest's age is unknown.")
	}
	r.GeneratedAt = date
}

// findContracts returns each object that can hold the agent sections: the root and the commerce extension.
// That of the declared version is first. A repeated key gives both values, so that no policy is lost.
func (r *reader) findContracts(root jsondoc.Value) []jsondoc.Value {
	contracts := append([]jsondoc.Value{root}, r.findPolicyObjects(root, spec.CommerceExtension, model.OnWrites)...)
	for _, extensions := range r.findPolicyValues(root, spec.KeyExtensions, model.OnEverything) {
		// PHP encodes an empty object as [].
		if extensions.Kind() != jsondoc.Object && extensions.Given() && extensions.Raw() != "[]" {
			r.addUnreadableAmbiguity(extensions, model.OnWrites)
		}
		r.reportStrayKeys(extensions, "agent-commerce", "agent_commerce")
		contracts = append(contracts, r.findPolicyObjects(extensions, spec.CommerceExtension, model.OnWrites)...)
	}
	if r.Version != spec.Version1 {
		slices.Reverse(contracts)
	}
	return contracts
}
