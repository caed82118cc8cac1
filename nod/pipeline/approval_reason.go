package pipeline

import (
	"crypto/sha256"
	"encoding/json/v2"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/nodmcp/nod-mcp/nod/model"
)

// listApprovalReasons returns why a person must approve plan, the most important first.
func (r *Runner) listApprovalReasons(plan *Plan) []string {
	reasons := describeConflict(plan.conflict, r.client.Now())
	verdict := &plan.Verdict
	isDraft := plan.Preview.Commitment == CommitmentDraft
	// A shop's checkout is confirm because the buyer pays on the shop's own page, which is the confirmation.
	isHandOff := isDraft && plan.Manifest.Source != model.SourceNOD
	if verdict.Answer != model.Yes && !isHandOff {
		reasons = append(reasons, verdict.Reason)
	}
	reasons = append(reasons, describeSharingRules(verdict)...)
	if plan.Preview.ApprovalReason != "" {
		reasons = append(reasons, plan.Preview.ApprovalReason)
	}
	if isDraft {
		return reasons
	}
	domain := plan.Manifest.Domain
	if !domain.IsFirstParty(plan.Preview.URL) {
		reasons = append(reasons, fmt.Sprintf("The request goes to %s, which is not a host of %s.", model.HostOf(plan.Preview.URL), domain))
	}
	switch {
	case len(reasons) > 0:
	case len(verdict.Thresholds) > 0 && plan.resolveCost().Amount == nil:
		reasons = append(reasons, fmt.Sprintf("A person must approve above %s, and no amount was given.", verdict.Thresholds[0]))
	case !slices.Contains(r.options.AutoApprove, domain):
		reasons = append(reasons, fmt.Sprintf("It acts in your name, and %s is not auto-approved (NOD_AUTO_APPROVE).", domain))
	case r.prompts.wasPrompted(plan.newIntent(r.client.Now())):
		reasons = append(reasons, "The same request needed approval a moment ago, so it is not sent unasked now.")
	}
	return reasons
}

// addApprovalReasons tells the agent why approval was needed, where it could not expect that:
// at an auto-approved domain, or because of an earlier request.
func (r *Runner) addApprovalReasons(refusal error, plan *Plan) error {
	if plan.conflict == (Conflict{}) && !slices.Contains(r.options.AutoApprove, plan.Manifest.Domain) {
		return refusal
	}
	return fmt.Errorf("%w. Why it needs approval: %.1000s", refusal, strings.Join(plan.ApprovalReasons, " "))
}

func describeSharingRules(verdict *model.Verdict) []string {
	var reasons []string
	for _, rule := range verdict.SharingRules {
		reasons = append(reasons, fmt.Sprintf("The business sets %.100s to %.100s. Check that this request respects it.", rule.Key, rule.Level))
	}
	return reasons
}

func describeConflict(conflict Conflict, now time.Time) []string {
	var reasons []string
	if duplicate := conflict.Duplicate; duplicate != nil {
		reasons = append(reasons, fmt.Sprintf("The same request was sent %s ago, so this may be a duplicate.", formatAge(duplicate, now)))
	}
	if unresolved := conflict.Unresolved; unresolved != nil {
		reasons = append(reasons, fmt.Sprintf("The outcome of the last %s here, %s ago, is unknown: the business may have carried it out.",
			unresolved.Action, formatAge(unresolved, now)))
	}
	return reasons
}

// formatAge gives a whole number of the largest unit that fits twice, such as "90 seconds" or "3 hours".
func formatAge(receipt *Receipt, now time.Time) string {
	switch age := now.Sub(receipt.Time); {
	case age >= 2*time.Hour:
		return fmt.Sprintf("%d hours", age/time.Hour)
	case age >= 2*time.Minute:
		return fmt.Sprintf("%d minutes", age/time.Minute)
	case age >= 2*time.Second:
		return fmt.Sprintf("%d seconds", age/time.Second)
	}
	return "a moment"
}

// computeFingerprint covers what a person approves: the request, its price, and the terms that come with it.
func (p *Plan) computeFingerprint() [sha256.Size]byte {
	preview := &p.Preview
	verdict := &p.Verdict
	// Strings and pointers to them always marshal.
	terms, _ := json.Marshal([]*model.Terms{verdict.Returns, verdict.Cancellation})
	var price Price
	if preview.Price != nil {
		price = *preview.Price
	}
	return sha256.Sum256(fmt.Appendf(nil, "%q %q %q %q %q %q %q %q %q %q %q %q",
		p.Manifest.Domain, verdict.Action.Name, preview.Method, preview.URL, preview.Header, preview.Body,
		p.Question.Cost(), price, []byte(preview.Items), terms, verdict.Offer.Details, describeSharingRules(verdict)))
}

// PromptID also covers the earlier requests that the prompt warns of, so an approval that did not name one does not hold.
func (p *Plan) PromptID() string {
	return fmt.Sprintf("%x %s %s", p.computeFingerprint(), p.conflict.Duplicate.getID(), p.conflict.Unresolved.getID())
}

// NeedsCaution reports whether ApprovalReasons name a risk, which a prompt should show as a warning:
// a possible duplicate, an earlier unknown outcome, a third-party host, or a rule against sharing data.
func (p *Plan) NeedsCaution() bool {
	hasConflict := p.conflict != Conflict{}
	return hasConflict || len(p.Verdict.SharingRules) > 0 || !p.Manifest.Domain.IsFirstParty(p.Preview.URL)
}
