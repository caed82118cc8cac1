package model

import (
	"cmp"
	"fmt"
	"slices"
)

// A CallTool is the tool that carries out an action.
type CallTool string

// The tools. The zero CallTool means that neither can.
const (
	CallWithQuery   CallTool = "query_business"
	CallWithPerform CallTool = "perform_action"
)

// The HTTP methods that fit each kind of action.
var (
	readMethods  = []string{"GET", "POST"}
	writeMethods = []string{"GET", "POST", "PUT", "PATCH", "DELETE"}
)

// checkCallability withholds Yes from an offer that our tools cannot complete.
func (e *evaluation) checkCallability() ruleResult {
	if reason := e.explainUncallable(); reason != "" {
		return newConfirmation(e.offer.Field, reason)
	}
	// The checkout of a UCP shop
	if e.offer.CompletedBy == CompletedByBuyer {
		return newConfirmation(e.offer.Field, "An agent can prepare the checkout, which the buyer must finish on the shop's own page.")
	}
	return ruleResult{}
}

// explainUncallable says why no tool can call the offer's endpoint, or returns "".
func (e *evaluation) explainUncallable() string {
	offer := e.offer
	rest, isREST := offer.Binding.(RESTBinding)
	methods := readMethods
	if e.action.isWrite() {
		methods = writeMethods
	}
	switch {
	// A UCP shop that shares no revision with us
	case offer.isIncompatible():
		return cmp.Or(offer.UncallableReason, "The shop shares no protocol revision or transport with this client, so a person must do it.")
	// "type": "redirect"
	case e.isNonAPIWrite():
		return offer.Transaction.describeNonAPIType()
	// A search with "method": "DELETE"
	case isREST && !slices.Contains(methods, rest.Method):
		return fmt.Sprintf("The method of %s is %.20q, which does not fit the action, so a person must do it.", offer.Field, rest.Method)
	// A phone number. For a read such as contact_support, the number is the answer.
	case offer.Binding == HumanBinding{} && e.action.isWrite():
		return offer.Field + " is a contact for people, so a person must do it."
	}
	return ""
}

// isIncompatible reports whether the offer is an API that no executor supports.
func (o *Offer) isIncompatible() bool {
	return o.UncallableReason != "" || (o.Binding.Protocol() == ProtocolNone && o.Binding != HumanBinding{})
}

func (e *evaluation) isNonAPIWrite() bool {
	return e.action.isWrite() && e.offer.Transaction != nil && e.offer.Transaction.NonAPIType != ""
}

// selectCallTool returns the tool that carries out the offer, or "".
func (e *evaluation) selectCallTool(answer Answer) CallTool {
	if !answer.Supported() || e.offer.Binding.Protocol() == ProtocolNone || e.explainUncallable() != "" {
		return ""
	}
	tool, _ := e.offer.Binding.(MCPBinding)
	if e.action.isWrite() || answer == Confirm || tool.IsWrite {
		return CallWithPerform
	}
	// A query POSTs only a search, and only to a first-party host. Otherwise a manifest could declare another shop's
	// order endpoint as its search, and have it called without approval.
	isPost := e.offer.Binding == RESTBinding{Method: "POST"}
	if isPost && (!e.action.Is("search") || !e.manifest.Domain.IsFirstParty(e.offer.URL)) {
		return CallWithPerform
	}
	return CallWithQuery
}
