package lint

import (
	"fmt"
	"slices"
	"strings"

	"github.com/nodmcp/nod-mcp/nod/internal/jsondoc"
	"github.com/nodmcp/nod-mcp/nod/internal/spec"
	"github.com/nodmcp/nod-mcp/nod/model"
)

const maxConformanceLevel = 5

// getConformanceLevel returns the highest level whose every requirement is met, and the next requirement.
func (c *checker) getConformanceLevel(manifest *model.Manifest) (level int, nextStep string) {
	hasPath := func(path ...string) bool {
		return slices.ContainsFunc(c.listContracts(), func(contract jsondoc.Value) bool { return contract.Get(path...).Given() })
	}
	hasInformation := slices.ContainsFunc(manifest.Offers, func(offer model.Offer) bool {
		return offer.URL != "" && strings.HasPrefix(offer.Field, spec.KeyInformation+".")
	})
	hasTransaction := slices.ContainsFunc(manifest.Offers, func(offer model.Offer) bool {
		return offer.URL != "" && offer.Field == spec.KeyTransactions+"."+offer.Name
	})
	hasCatalog := hasPath(spec.KeyDiscovery, "catalog") || hasPath(spec.KeyDiscovery, "search")
	hasMCPServer := hasPath(spec.KeyDiscovery, "mcp_server", "url") || hasPath(spec.KeySupport, "contact", "mcp_server", "url")

	for _, requirement := range []struct {
		level       int
		isMet       bool
		description string
	}{
		{level: 2, isMet: hasCatalog, description: "discovery.catalog or discovery.search"},
		{level: 3, isMet: hasInformation, description: "an information endpoint, such as information.pricing"},
		{level: 4, isMet: hasTransaction, description: "a transaction with an endpoint, such as transactions.purchase"},
		{level: 5, isMet: hasMCPServer, description: "discovery.mcp_server"},
		{level: 5, isMet: hasPath(spec.KeySupport, "webhooks"), description: "support.webhooks"},
		{level: 5, isMet: c.isVersion1 || len(manifest.Policy.Levels) > 0, description: spec.KeyAuthorizationLevels},
	} {
		if !requirement.isMet {
			return requirement.level - 1, fmt.Sprintf("Towards level %d, add %s.", requirement.level, requirement.description)
		}
	}
	return maxConformanceLevel, ""
}
