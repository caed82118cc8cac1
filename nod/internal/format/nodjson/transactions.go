package nodjson

import (
	"cmp"
	"slices"
	"strings"

	"github.com/nodmcp/nod-mcp/nod/internal/format"
	"github.com/nodmcp/nod-mcp/nod/internal/jsondoc"
	"github.com/nodmcp/nod-mcp/nod/internal/spec"
	"github.com/nodmcp/nod-mcp/nod/model"
)

const (
	maxPaymentMethods = 200
	// maxOtherKinds bounds the transactions whose keys the protocol does not define.
	maxOtherKinds = 100
)

// findFollowUpActions returns the actions of a transaction's cancellation_endpoint and modification_endpoint, or "".
func findFollowUpActions(kind string) (cancellation, modification string) {
	switch kind {
	case "purchase":
		return "cancel_order", "modify_order"
	case "booking":
		return "cancel_booking", "modify_booking"
	case "subscription":
		return "unsubscribe", "modify_subscription"
	}
	return "", ""
}

func (r *reader) readTransactions(section jsondoc.Value) {
	capabilities := section.Get("capabilities")
	declared := format.RemoveDuplicates(r.ReadTexts(capabilities))
	// An alias, such as "order_food" for "purchase", lists the transaction too.
	declaredFamilies := make([]string, len(declared))
	for i, name := range declared {
		declaredFamilies[i] = model.ActionNamed(name).Family().Name
	}
	readTransaction := func(kind string, value jsondoc.Value) {
		isListed := slices.Contains(declaredFamilies, model.ActionNamed(kind).Family().Name)
		r.readTransaction(kind, value, capabilities.Given() && !isListed)
	}
	for _, kind := range spec.TransactionKinds {
		if value := section.Get(kind); value.Exists() {
			readTransaction(kind, value)
		}
	}
	// A key outside the protocol is a transaction if it has an endpoint.
	otherKindCount := 0
	for member := range section.Members() {
		if slices.Contains(spec.TransactionKinds, member.Name()) || !member.Get("endpoint").Given() {
			continue
		}
		if r.IsPastLimit(member, otherKindCount, maxOtherKinds) {
			break
		}
		readTransaction(member.Name(), member)
		otherKindCount++
	}
	for _, name := range declared {
		isConfigured := slices.Contains(spec.TransactionKinds, name) && model.FindBestOffer(r.Offers, model.ActionNamed(name), "") != nil
		if !isConfigured && !r.hasMaxOffers(len(r.Offers)) {
			r.Offers = append(r.Offers, model.Offer{Name: name, Action: model.ActionNamed(name), Field: "transactions.capabilities"})
		}
	}
	r.Declared = append(r.Declared, declared...)

	promotions := r.ReadObject(section.Get("promotions"))
	r.addOffer("validate_coupon", promotions.Get("coupon_validation"))
	r.addOffer("get_promotions", promotions.Get("active_promotions_feed"))
	for _, key := range []string{spec.KeyTermsV2, spec.KeyTermsV1} {
		terms := r.ReadObject(section.Get(key))
		r.Policy.Returns = cmp.Or(r.Policy.Returns, r.readTerms(terms.Get("returns")))
		r.Policy.Cancellation = cmp.Or(r.Policy.Cancellation, r.readTerms(terms.Get("cancellation")))
	}
}

// readTransaction adds the offer of one transaction, and those of the endpoints inside it.
func (r *reader) readTransaction(kind string, value jsondoc.Value, isOmittedFromCapabilities bool) {
	offer := r.addOffer(kind, value)
	if offer == nil {
		return
	}
	offer.Transaction = r.readTransactionTerms(offer, value)
	if isOmittedFromCapabilities {
		offer.Transaction.Contradiction = "is not listed in transactions.capabilities"
	}
	r.linkDuplicate(offer.Transaction)
	parent := offer.Endpoint

	switch kind {
	case "purchase":
		r.readCart(r.ReadObject(value.Get("cart_api")), &parent)
		r.addOffer("get_shipping_methods", value.Get("shipping", "methods_endpoint"))
		r.addOffer("estimate_shipping", value.Get("shipping", "estimate_endpoint"))
	case "booking":
		r.addOffer("check_availability", value.Get("availability_endpoint"))
	case "subscription":
		r.addOffer("view_plans", value.Get("plans_endpoint"))
	}
	if cancellation, modification := findFollowUpActions(kind); cancellation != "" {
		inheritTerms(r.addOffer(cancellation, value.Get("cancellation_endpoint")), &parent)
		inheritTerms(r.addOffer(modification, value.Get("modification_endpoint")), &parent)
	}
}

// linkDuplicate pairs the declarations of one transaction in a half-migrated manifest, so that the terms of both hold.
func (r *reader) linkDuplicate(transaction *model.Transaction) {
	for i := range r.Offers {
		if other := r.Offers[i].Transaction; other != nil && other != transaction && other.Field == transaction.Field {
			other.Duplicate = transaction
			transaction.Duplicate = other
			return
		}
	}
}

func (r *reader) readTransactionTerms(offer *model.Offer, value jsondoc.Value) *model.Transaction {
	transaction := &model.Transaction{Field: offer.Field, URL: offer.URL}
	// These matter to the cart and the follow-up endpoints.
	if offer.IsUnusable {
		transaction.Contradiction = "has no usable endpoint"
	} else if offer.IsDisabled {
		transaction.Contradiction = "is marked as disabled"
	}
	for member := range value.Members() {
		switch member.Name() {
		case "type":
			// Of repeated values, the one that keeps agents from calling the endpoint holds.
			transaction.NonAPIType = cmp.Or(transaction.NonAPIType, readNonAPIType(member))
		case "currencies":
			transaction.Currencies = r.readCurrencies(member)
		case "currency":
			if transaction.Currencies == nil && member.Kind() == jsondoc.String {
				transaction.Currencies = r.readCurrencies(member)
			}
		case "payment_methods":
			transaction.PaymentMethods = r.readPaymentMethods(member, offer.Action)
		}
	}
	return transaction
}

// readNonAPIType returns the value of a type, or "" if it is absent or "api".
func readNonAPIType(value jsondoc.Value) string {
	if !value.Given() || strings.EqualFold(value.Text(), "api") {
		return ""
	}
	return cmp.Or(value.Text(), value.Raw())
}

func (r *reader) readCurrencies(list jsondoc.Value) []string {
	currencies := r.ReadTexts(list)
	for i, currency := range currencies {
		currencies[i] = model.NormalizeCurrency(currency)
	}
	return currencies
}

// readPaymentMethods reads v0.1's strings and v0.2's objects, for the transaction of action.
func (r *reader) readPaymentMethods(list jsondoc.Value, action *model.Action) []model.PaymentMethod {
	readAmount := func(value jsondoc.Value) *float64 {
		amount := readLenientNumber(value)
		if amount == nil && value.Given() {
			r.addUnreadableAmbiguity(value, model.OnActions(action.Family().Name))
		}
		return amount
	}
	var methods []model.PaymentMethod
	for item := range list.Items() {
		if r.IsPastLimit(item, len(methods), maxPaymentMethods) {
			break
		}
		method := model.PaymentMethod{
			Rail:        cmp.Or(item.Text(), item.Get("rail").Text()),
			IsSupported: !isRefusal(item.Get("supported")),
			MinAmount:   readAmount(item.Get("min_amount")),
			MaxAmount:   readAmount(item.Get("max_amount")),
			Currencies:  r.readCurrencies(item.Get("currencies")),
		}
		// An entry such as null is no method, and must not count as one without limits.
		if method.Rail == "" && item.Kind() != jsondoc.Object {
			continue
		}
		methods = append(methods, method)
		if method.IsSupported && method.Rail != "" {
			r.Payments = append(r.Payments, method.Rail)
		}
	}
	return methods
}
