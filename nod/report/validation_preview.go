package report

import (
	"fmt"
	"slices"

	"github.com/nodmcp/nod-mcp/nod/internal/sanitize"
	"github.com/nodmcp/nod-mcp/nod/model"
)

const (
	maxPreviewCount       = 60
	maxPreviewReasonBytes = 300
)

// A VerdictPreview is the verdict that an agent gets on one action, when it gives no amount.
type VerdictPreview struct {
	Action  string       `json:"action"`
	Verdict model.Answer `json:"verdict"`
	Reason  string       `json:"reason,omitempty"`
	// Login is the command that a user needs, because the endpoint takes a credential and is not on a first-party host.
	Login string `json:"login,omitempty"`
}

// previewVerdicts lists the actions that a manifest offers, and then those that it only prohibits.
func previewVerdicts(manifest *model.Manifest, notices *Notices) []VerdictPreview {
	entries, hasMore := manifest.Entries(maxPreviewCount)
	if hasMore {
		notices.addOmitted("More actions; check_capability answers for any of them.")
	}
	for _, name := range listProhibitedActions(manifest) {
		verdict, err := manifest.Check(model.Question{Action: name})
		if err != nil {
			continue
		}
		isListed := slices.ContainsFunc(entries, func(entry model.Entry) bool { return entry.Action.Name == verdict.Action.Name })
		if !isListed {
			entries = append(entries, model.Entry{Name: name, Verdict: verdict})
		}
	}

	var previews []VerdictPreview
	for _, entry := range entries {
		isUnconditional := entry.Answer == model.Yes && len(entry.Thresholds) == 0
		reason := textIf(!isUnconditional, sanitize.Truncate(entry.Reason, maxPreviewReasonBytes))
		if entry.Answer.Supported() && len(entry.SharingRules) > 0 {
			reason = joinNonEmpty(" ", reason, "The user is always asked, because of "+entry.SharingRules[0].Field+".")
		}
		preview := VerdictPreview{Action: entry.Name, Verdict: entry.Answer, Reason: reason}
		if entry.CallWith != "" {
			preview.Login = formatHostLogin(manifest, entry.Offer)
		}
		previews = append(previews, preview)
	}
	for _, server := range manifest.UnlistedServers {
		const reason = "It lists no capabilities, so agents ask it for its tools."
		previews = append(previews, VerdictPreview{
			Action: server.Name, Verdict: model.Unknown, Reason: reason, Login: formatHostLogin(manifest, &server),
		})
	}
	return previews
}

// listProhibitedActions returns at most maxPreviewCount names, whether or not they have an endpoint.
func listProhibitedActions(manifest *model.Manifest) []string {
	var names []string
	if allowsPurchases := manifest.Policy.AllowsPurchases(); allowsPurchases != nil && !*allowsPurchases {
		names = append(names, "place_order")
	}
	if manifest.Policy.ForbidsModification() {
		names = append(names, "modify_booking")
	}
	for _, level := range manifest.Policy.Levels {
		if level.Level == model.LevelProhibited && len(names) < maxPreviewCount {
			names = append(names, level.Key)
		}
	}
	return names
}

// formatHostLogin returns the login command that an endpoint on a shared platform needs, or "".
func formatHostLogin(manifest *model.Manifest, offer *model.Offer) string {
	if manifest.Domain.IsFirstParty(offer.URL) || !takesCredential(manifest, offer) {
		return ""
	}
	return fmt.Sprintf("nod-mcp login %s --host %s", manifest.Domain.Business(), model.HostOf(offer.URL))
}

// takesCredential reports whether the manifest asks for a credential at the offer's endpoint.
func takesCredential(manifest *model.Manifest, offer *model.Offer) bool {
	for _, method := range []string{offer.Authentication, offer.ParentAuthentication} {
		if method != "" && method != model.AuthUnspecified {
			return method != "none"
		}
	}
	usesPolicyMethods := offer.Action.Effect != model.EffectRead || offer.Binding.Protocol() == model.ProtocolMCP
	return usesPolicyMethods && len(manifest.Policy.AuthenticationMethods) > 0
}
