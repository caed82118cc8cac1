package spec

import (
	"slices"
	"strings"
)

// FindPath returns the path from the root at which version keeps a section or a policy key, or nil if key is neither.
// key may have the spelling of either version; "policies" is taken for v0.2's agent policies.
// For example, require_human_confirmation in v0.2 is extensions, CommerceExtension, policies, confirmation_requirements.
func FindPath(key, version string) []string {
	commerce := []string{KeyExtensions, CommerceExtension}
	if key == KeyAuthorizationLevels || key == KeyBookingCapabilities {
		return append(commerce, key) // v0.1 has neither key
	}
	selectKey := func(keyV1, keyV2 string) string {
		if version == Version1 {
			return keyV1
		}
		return keyV2
	}
	policies := selectKey(KeyPoliciesV1, KeyPoliciesV2)
	confirmation := selectKey(KeyConfirmationV1, KeyConfirmationV2)

	var path []string
	switch {
	case slices.Contains(Sections, key):
		path = []string{key}
	case key == KeyPoliciesV1 || key == KeyPoliciesV2:
		path = []string{policies}
	case key == KeyConfirmationV1 || key == KeyConfirmationV2:
		path = []string{policies, confirmation}
	case key == KeyPurchasesAbove || FindFlagActions(key) != nil:
		path = []string{policies, confirmation, key}
	case key == KeyTermsV2:
		path = []string{KeyTransactions, selectKey(KeyTermsV1, KeyTermsV2)}
	case slices.Contains(policyKeys, key):
		path = []string{policies, key}
	default:
		return nil
	}
	if version == Version1 {
		return path
	}
	return append(commerce, path...)
}

// policyKeys are the members of the agent policies whose names occur in no other section.
var policyKeys = []string{KeyAllowPurchases, KeyRateLimits, "data_usage", "human_fallback", "preferred_agent_identification"}

// IsFreeForm reports whether the publisher chooses the names below key, so that none of them is a protocol key.
// That holds for an endpoint's parameters and for JSON schemas, such as response_schema and inputSchema.
func IsFreeForm(key string) bool {
	return key == "schemas" || strings.HasSuffix(key, "parameters") || strings.HasSuffix(key, "schema") || strings.HasSuffix(key, "Schema")
}
