// Package ucp reads the business profile of the Universal Commerce Protocol, in any revision.
package ucp

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/nodmcp/nod-mcp/nod/hours"
	"github.com/nodmcp/nod-mcp/nod/internal/format"
	"github.com/nodmcp/nod-mcp/nod/internal/jsondoc"
	"github.com/nodmcp/nod-mcp/nod/model"
)

const (
	shoppingService = "dev.ucp.shopping"
	// firstCallableRevision added the catalog, carts and reading an order.
	firstCallableRevision = "2026-04-08"
	// maxEntryCount bounds each registry of a profile. Real profiles have about a dozen entries.
	maxEntryCount = 500
)

// supportedRevisions are those that the shopping executor speaks, newest first.
var supportedRevisions = []string{"2026-08-25", firstCallableRevision}

// A Profile is a parsed business profile.
type Profile struct {
	Manifest *model.Manifest
	// Alternatives are the shop's profiles of supported revisions that are better than this one, best first.
	Alternatives []Alternative
}

// An Alternative is an entry of supported_versions.
type Alternative struct{ Revision, URL string }

// A reader adds the parts of one profile to a manifest.
type reader struct{ *format.Builder }

// Parse reads the profile that profileURL served.
func Parse(domain model.Domain, profileURL string, file []byte) (*Profile, error) {
	root, err := jsondoc.Parse(jsondoc.Decode(file))
	if err != nil {
		return nil, errors.New("not JSON, so not a UCP profile")
	}
	ucp := root.Get("ucp")
	r := &reader{Builder: format.NewBuilder(domain, model.SourceUCP, profileURL)}
	r.Raw = root.Source()
	r.Version = ucp.Get("version").Text()
	handlers := append(r.readRegistry(ucp.Get("payment_handlers")), r.readRegistry(root.Get("payment", "handlers"))...)
	r.Payments = listNames(handlers)
	capabilities := r.readRegistry(ucp.Get("capabilities"))
	services := r.readServices(ucp.Get("services", shoppingService))
	if !hours.IsDate(r.Version) || len(capabilities)+len(services) == 0 {
		return nil, errors.New("JSON that fits no revision of UCP")
	}
	capabilities = slices.DeleteFunc(capabilities, r.hasForeignSchema)
	r.Declared = listNames(capabilities)
	r.addOffers(capabilities, services)
	return &Profile{Manifest: r.Manifest, Alternatives: r.readAlternatives(ucp.Get("supported_versions"))}, nil
}

// An entry is one version of a capability or a payment handler.
type entry struct {
	name  string
	value jsondoc.Value
}

// readRegistry reads a list of {name} in the first revision, and a map of lists since.
func (r *reader) readRegistry(registry jsondoc.Value) []entry {
	var entries []entry
	for child := range registry.Children() {
		for value := range child.Items() {
			name := value.Get("name").Text()
			if registry.Kind() == jsondoc.Object {
				name = child.Name()
			}
			if name == "" || value.Kind() != jsondoc.Object {
				continue
			}
			if len(entries) == maxEntryCount {
				r.warnOfEntryLimit(registry)
				return entries
			}
			entries = append(entries, entry{name: name, value: value})
		}
	}
	return entries
}

func (r *reader) warnOfEntryLimit(registry jsondoc.Value) {
	r.AddWarningAt(registry, "Only the first %d entries of %s were read.", maxEntryCount, format.BuildFieldPath(registry))
}

func listNames(entries []entry) []string {
	var names []string
	for _, entry := range entries {
		names = append(names, entry.name)
	}
	return format.RemoveDuplicates(names)
}

// hasForeignSchema reports, with a warning, whether a dev.ucp.* capability has a schema whose host does not own that namespace.
func (r *reader) hasForeignSchema(capability entry) bool {
	schema := capability.value.Get("schema")
	if !strings.HasPrefix(capability.name, "dev.ucp.") || !schema.Given() {
		return false
	}
	host := model.HostOf(schema.Text())
	if host == "ucp.dev" || strings.HasSuffix(host, ".ucp.dev") {
		return false
	}
	r.AddWarningAt(schema, "The UCP capability %.100q is ignored: its schema, %.200s, is not on ucp.dev.", capability.name, schema.Raw())
	return true
}

// A service is one transport of the shopping service, in one revision.
type service struct {
	model.Transport
	revision string
}

// readServices reads members that are named for their transport in the first revision, and a list since.
func (r *reader) readServices(shopping jsondoc.Value) []service {
	var services []service
	for child := range shopping.Children() {
		if child.Kind() != jsondoc.Object {
			continue
		}
		if len(services) == maxEntryCount {
			r.warnOfEntryLimit(shopping)
			break
		}
		transport := model.Transport{Name: strings.ToLower(cmp.Or(child.Get("transport").Text(), child.Name()))}
		if endpoint := child.Get("endpoint"); endpoint.Given() {
			transport.URL = r.ResolveEndpoint(endpoint.Text())
			if transport.URL == "" {
				r.WarnUnreadable(endpoint, "an HTTPS URL")
			}
		}
		r.Transports = append(r.Transports, transport)
		services = append(services, service{Transport: transport, revision: cmp.Or(child.Get("version").Text(), r.Version)})
	}
	return services
}

// selectService returns the service to call. MCP comes first, since the default agent profile declares no other transport.
// If none can be called, it returns a service to show, and the reason.
func (r *reader) selectService(services []service) (selected service, uncallableReason string) {
	isSupported := slices.Contains(supportedRevisions, r.Version)
	for _, transport := range []model.ShopTransport{model.ShopTransportMCP, model.ShopTransportREST} {
		for _, candidate := range services {
			if isSupported && candidate.Name == string(transport) && candidate.revision == r.Version && candidate.URL != "" {
				return candidate, ""
			}
		}
	}
	if index := slices.IndexFunc(services, func(candidate service) bool { return candidate.URL != "" }); index >= 0 {
		selected = services[index]
	}
	if !isSupported {
		return selected, formatRevisionMismatch(r.Version)
	}
	return selected, "The shop's UCP profile has no MCP or REST endpoint for " + r.Version + ", so a person must do this on its site."
}

func formatRevisionMismatch(revision string) string {
	const message = "The shop offers this in UCP %.20s, and nod-mcp speaks only %s, so a person must do it on the shop's site."
	return fmt.Sprintf(message, revision, strings.Join(supportedRevisions, " and "))
}

func (r *reader) readAlternatives(supportedVersions jsondoc.Value) []Alternative {
	var alternatives []Alternative
	for _, revision := range supportedRevisions {
		if revision == r.Version {
			break
		}
		if address := r.ResolveEndpoint(supportedVersions.Get(revision).Text()); address != "" {
			alternatives = append(alternatives, Alternative{Revision: revision, URL: address})
		}
	}
	return alternatives
}
