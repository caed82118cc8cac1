package approval

import (
	"cmp"
	"encoding/json/jsontext"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/nodmcp/nod-mcp/nod/model"
	"github.com/nodmcp/nod-mcp/nod/pipeline"
	"github.com/nodmcp/nod-mcp/nod/report"
)

// The most characters of an untrusted text that a view shows. The exact request is never truncated.
const (
	maxLabelLength = 100
	maxValueLength = 600
)

// A promptView is the facts that every channel shows. Each string is one line, with invisible characters written as escapes.
type promptView struct {
	Domain       string // where the manifest was fetched from: the only fact about the business that it cannot choose
	BusinessName string
	IsDemo       bool
	Title        string // always our own words
	Action       string
	// IsCustomAction means that only the business defines Action, so Title is generic.
	IsCustomAction bool
	Details        details
	Price          string
	PriceSource    string
	Terms          []field
	Warnings       []string
	Reasons        []string
	RequestLines   []string // the method and URL, then each header
	RequestBody    string
}

func newPromptView(plan *pipeline.Plan) *promptView {
	manifest := plan.Manifest
	view := &promptView{
		Domain:       manifest.Domain.String(),
		BusinessName: formatProse(manifest.Business.Name, maxLabelLength),
		IsDemo:       manifest.Embedded,
		Title:        "Send a request",
		Action:       formatProse(plan.Verdict.Action.Name, maxLabelLength),
		Terms:        listTerms(plan.Verdict),
		Warnings:     formatSentences(plan.Warnings(time.Now())),
		Reasons:      formatSentences(plan.ApprovalReasons),
		RequestLines: []string{report.EscapeInvisible(plan.Preview.Method + " " + plan.Preview.URL)},
		RequestBody:  report.EscapeInvisible(string(plan.Preview.Body)),
	}
	// A title stands outside the form's code fences, so it is never a name that a manifest or an agent chose.
	view.IsCustomAction = !slices.Contains(model.ActionNames(), view.Action)
	if !view.IsCustomAction {
		view.Title = cmp.Or(actionTitles[view.Action], formatLabel(view.Action))
	}
	if plan.Verdict.Offer.CompletedBy == model.CompletedByBuyer {
		view.Title = "Start a checkout" // the request itself orders nothing
	}
	for _, name := range slices.Sorted(maps.Keys(plan.Preview.Header)) {
		for _, value := range plan.Preview.Header[name] {
			view.RequestLines = append(view.RequestLines, report.EscapeInvisible(name+": "+value))
		}
	}
	if plan.Preview.Items != nil {
		view.Details.addValue("In the cart", plan.Preview.Items, 0)
	}
	for _, name := range sortParamNames(plan) {
		view.Details.addValue(formatLabel(name), plan.Params[name], 0)
	}
	view.setPrice(plan)
	if plan.NeedsCaution() {
		view.Warnings = slices.Concat(view.Reasons, view.Warnings)
		view.Reasons = nil
	}
	return view
}

// sortParamNames puts the required fields first, in the manifest's order.
func sortParamNames(plan *pipeline.Plan) []string {
	var names []string
	remaining := maps.Clone(plan.Params)
	for _, name := range plan.Verdict.Offer.RequiredFields {
		if _, isGiven := remaining[name]; isGiven {
			names = append(names, name)
			delete(remaining, name)
		}
	}
	return append(names, slices.Sorted(maps.Keys(remaining))...)
}

func (v *promptView) setPrice(plan *pipeline.Plan) {
	estimate := formatMoney(plan.Question.Cost())
	switch {
	case plan.Preview.Price != nil:
		v.Price = formatMoney(plan.Preview.Price.String())
		v.PriceSource = "the business's own total for the cart"
		if estimate != "" && estimate != v.Price {
			v.PriceSource += "; the agent estimated " + estimate
		}
	case estimate != "":
		v.Price = estimate
		v.PriceSource = "the agent's own estimate, not a price from the business"
	case plan.Verdict.Action.Effect == model.EffectPayment:
		v.Price = "Not known"
		v.PriceSource = "the agent gave no estimate, and the business no price"
	}
}

// formatMoney writes "12.5 USD" as "12.50 USD".
func formatMoney(money string) string {
	amount, currency, _ := strings.Cut(money, " ")
	if _, fraction, _ := strings.Cut(amount, "."); len(fraction) == 1 {
		amount += "0"
	}
	return formatProse(amount+" "+currency, maxLabelLength)
}

// termDetails are the offer's details that commit the person to something.
var termDetails = []string{"cancellation_policy", "cancellation_window_minutes", "deposit_policy", "modification_allowed"}

func listTerms(verdict model.Verdict) []field {
	var terms details
	terms.addTerms("Cancellation", verdict.Cancellation)
	terms.addTerms("Returns", verdict.Returns)
	// The approval reasons name each sharing rule; the business's own explanation belongs with its terms.
	for _, rule := range verdict.SharingRules {
		if rule.Rationale != "" {
			terms.Fields = append(terms.Fields, field{Label: formatLabel(rule.Key), Value: formatProse(rule.Rationale, maxValueLength)})
		}
	}
	for _, name := range termDetails {
		index := slices.IndexFunc(verdict.Offer.Details, func(detail model.Detail) bool { return detail.Name == name })
		if index >= 0 {
			terms.addValue(formatLabel(name), jsontext.Value(verdict.Offer.Details[index].JSON), maxDepth)
		}
	}
	return terms.Fields
}

func (d *details) addTerms(label string, terms *model.Terms) {
	if terms == nil {
		return
	}
	text := formatProse(terms.Summary, maxValueLength)
	if !strings.Contains(terms.Summary, terms.Window) {
		text += " Window: " + formatProse(terms.Window, maxLabelLength) + "."
	}
	text += " " + formatProse(terms.URL, maxValueLength)
	d.Fields = append(d.Fields, field{Label: label, Value: strings.TrimSpace(text)})
}

// actionTitles has the actions whose names do not read as a phrase.
var actionTitles = map[string]string{
	"place_order": "Place an order", "place_bid": "Place a bid", "custom": "Make a custom transaction",
	"booking": "Make a booking", "book_table": "Book a table", "book_room": "Book a room", "book_appointment": "Book an appointment",
	"book_ticket": "Book a ticket", "book_vehicle": "Book a vehicle", "book_class": "Book a class",
	"book_service_call": "Book a service call", "cancel_booking": "Cancel a booking", "modify_booking": "Change a booking",
	"cancel_order": "Cancel an order", "modify_order": "Change an order", "start_return": "Start a return",
	"request_quote": "Request a quote", "accept_quote": "Accept a quote", "request_refund": "Request a refund",
	"initiate_dispute": "Open a dispute", "subscribe": "Start a subscription", "unsubscribe": "Cancel a subscription",
	"modify_subscription": "Change a subscription", "create_account": "Create an account", "update_account": "Change an account",
	"update_payment_method": "Change a payment method", "sign_terms": "Accept terms", "sign_contract": "Sign a contract",
	"share_pii": "Share personal details", "share_payment_credentials": "Share payment details",
}

func formatSentences(sentences []string) []string {
	formatted := make([]string, len(sentences))
	for index, sentence := range sentences {
		formatted[index] = formatProse(sentence, maxValueLength)
	}
	return formatted
}

// formatProse also collapses runs of spaces, with which a text could wrap onto what looks like a line of ours.
func formatProse(text string, maxLength int) string {
	return strings.Join(strings.Fields(formatText(text, maxLength)), " ")
}

// formatText truncates text to maxLength characters, and escapes the invisible ones.
func formatText(text string, maxLength int) string {
	truncated := fmt.Sprintf("%.*s", maxLength, text)
	if len(truncated) < len(text) {
		truncated += "…"
	}
	return report.EscapeInvisible(truncated)
}
