package spec

import (
	"strings"
	"testing"
)

func TestFindPath(t *testing.T) {
	const commerce = "extensions/" + CommerceExtension + "/"
	for _, test := range []struct{ key, version, expected string }{
		{KeyTransactions, Version1, "transactions"},
		{KeyTransactions, Version2, commerce + "transactions"},
		{KeyConfirmationV2, Version1, "agent_policies/require_human_confirmation"},
		{"all_bookings", Version2, commerce + "policies/confirmation_requirements/all_bookings"},
		{KeyAuthorizationLevels, Version1, commerce + "authorization_levels"},
		{"endpoint", Version2, ""},
	} {
		if actual := strings.Join(FindPath(test.key, test.version), "/"); actual != test.expected {
			t.Errorf("FindPath(%q, %q) is %q, expected %q", test.key, test.version, actual, test.expected)
		}
	}
}
