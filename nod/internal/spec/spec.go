// Package spec lists NOD's keys and their paths in v0.1 and v0.2. The parser, lint and generate share it.
// Its slices are read-only.
package spec

// The values of nod_version.
const (
	Version1 = "0.1"
	Version2 = "0.2"
)

// The members of extensions that the protocol defines.
const (
	CommerceExtension  = "ai.opennod.agent-commerce"
	SchemaOrgExtension = "ai.opennod.schema-org-extension"
	VoiceExtension     = "ai.opennod.merchant-voice"
)

// Keys that have one name in both versions.
const (
	KeyExtensions          = "extensions"
	KeyDiscovery           = "discovery"
	KeyTransactions        = "transactions"
	KeyInformation         = "information"
	KeySupport             = "support"
	KeyAllowPurchases      = "allow_automated_purchases"
	KeyPurchasesAbove      = "purchases_above"
	KeyRateLimits          = "rate_limits"
	KeyAuthorizationLevels = "authorization_levels"
	KeyBookingCapabilities = "automated_booking_capabilities"
)

// Keys that v0.2 renamed.
const (
	KeyPoliciesV1     = "agent_policies"
	KeyPoliciesV2     = "policies"
	KeyConfirmationV1 = "require_human_confirmation"
	KeyConfirmationV2 = "confirmation_requirements"
	KeyTermsV1        = "policies" // in transactions
	KeyTermsV2        = "transaction_policies"
)

// Sections are the objects that hold endpoints: at the top level in v0.1, and in CommerceExtension in v0.2.
var Sections = []string{KeyDiscovery, KeyTransactions, KeyInformation, KeySupport}

// TransactionKinds are the keys of transactions that hold a transaction.
var TransactionKinds = []string{"purchase", "booking", "subscription", "quote", "auction", "donation", "custom"}

// BusinessTypes are the values of business.type in v0.1.
var BusinessTypes = []string{
	"ecommerce", "saas", "restaurant", "hotel", "healthcare", "professional_services",
	"marketplace", "media", "education", "nonprofit", "government", "other",
}

// Weekdays are the keys of a location's hours.regular.
var Weekdays = []string{"monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"}

// AuthorizationKeys are the conventional keys of authorization_levels.
var AuthorizationKeys = []string{
	"place_order", "modify_order", "cancel_order", "request_refund", "initiate_dispute",
	"book_appointment", "modify_appointment", "cancel_appointment", "subscribe", "unsubscribe", "modify_subscription",
	"update_account", "update_payment_method", "request_quote", "accept_quote", "sign_terms", "sign_contract",
	"share_pii", "share_payment_credentials",
}

// RateLimitNames are the keys of rate_limits that the protocol's examples use. The name of any action is valid too.
var RateLimitNames = []string{
	"global", "search", "transactions", "discovery", "information", "availability", "bookings", "reservations",
	"product_details", "menu_details",
}

// A ConfirmationFlag is a boolean member of the confirmation requirements.
type ConfirmationFlag struct {
	Name    string
	Actions []string // the actions that need a person when it is true
}

// ConfirmationFlags are the flags whose meaning is known. Any other flag restricts every write.
var ConfirmationFlags = []ConfirmationFlag{
	{Name: "account_changes", Actions: []string{"update_account", "update_payment_method"}},
	{Name: "all_bookings", Actions: []string{"booking"}},
	{Name: "document_access", Actions: []string{"document_access"}},
	{Name: "engagement_requests", Actions: []string{"request_quote", "accept_quote"}},
	{Name: "medical_record_access", Actions: []string{"medical_record_access"}},
	{Name: "plan_downgrades", Actions: []string{"modify_subscription"}},
	{Name: "reservation_changes", Actions: []string{"modify_booking", "cancel_booking"}},
	{Name: "reservation_modifications", Actions: []string{"modify_booking", "cancel_booking"}},
	{Name: "subscription_signups", Actions: []string{"subscribe"}},
}

// ListFlagNames returns the names of ConfirmationFlags, in order.
func ListFlagNames() []string {
	names := make([]string, len(ConfirmationFlags))
	for i, flag := range ConfirmationFlags {
		names[i] = flag.Name
	}
	return names
}

// FindFlagActions returns the actions that a confirmation flag restricts, or nil if name is no known flag.
func FindFlagActions(name string) []string {
	for _, flag := range ConfirmationFlags {
		if flag.Name == name {
			return flag.Actions
		}
	}
	return nil
}
