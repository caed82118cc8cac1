package model

import (
	"fmt"
	"slices"
	"strings"
)

// maxQuotedItems bounds the payment methods and currencies that a reason quotes.
const maxQuotedItems = 8

// checkTransaction applies the terms of the endpoint, and of the transaction that a write belongs to.
func (e *evaluation) checkTransaction() ruleResult {
	offer := e.offer
	// "enabled": false
	if offer.IsDisabled {
		return newConfirmation(offer.Field, offer.Field+" is marked as disabled.")
	}
	if offer.Transaction == nil || !e.action.isWrite() {
		return ruleResult{}
	}
	result := e.checkTerms(offer.Transaction)
	if duplicate := offer.Transaction.Duplicate; result.answer == "" && duplicate != nil {
		result = e.checkTerms(duplicate)
		if result.answer != "" {
			result.reason += " It is declared at both the v0.1 and the v0.2 path, and the stricter terms hold."
		}
	}
	return result
}

func (e *evaluation) checkTerms(transaction *Transaction) ruleResult {
	field := transaction.Field
	switch {
	// "capabilities": ["quote"], beside a purchase
	case transaction.Contradiction != "":
		return newConfirmation(field, field+" "+transaction.Contradiction+".")
	// "type": "redirect"
	case transaction.NonAPIType != "":
		return newConfirmation(field, transaction.describeNonAPIType())
	// A cancellation or a change to a cart pays nothing, so the payment terms do not apply to it.
	case e.offer.Field == field || e.action.Effect == EffectPayment || e.action.isAnyOf(commitments...):
		return transaction.checkPayment(e.question)
	}
	return ruleResult{}
}

func (t *Transaction) describeNonAPIType() string {
	return fmt.Sprintf(`The type of %s is %.40q, not "api", so a person must do it.`, t.Field, t.NonAPIType)
}

func (t *Transaction) checkPayment(question Question) ruleResult {
	field := t.Field + ".payment_methods"
	methods := selectMethods(t.PaymentMethods, func(method PaymentMethod) bool { return method.IsSupported })
	// [{"rail": "card", "supported": false}]
	if len(methods) == 0 && len(t.PaymentMethods) > 0 {
		return newConfirmation(field, "Every entry of "+field+" is marked unsupported.")
	}

	if currency := NormalizeCurrency(question.Currency); currency != "" {
		accepted := slices.Clone(t.Currencies)
		for _, method := range methods {
			accepted = append(accepted, method.Currencies...)
		}
		// JPY, and "currencies": ["CHF"]
		if len(accepted) > 0 && !slices.Contains(accepted, currency) {
			const format = "%s is not among the currencies of %s: %s."
			return newConfirmation(t.Field, fmt.Sprintf(format, currency, t.Field, joinQuotedItems(accepted)))
		}
		// The limits of a method that takes only other currencies are no use to this payment.
		if usable := selectMethods(methods, func(method PaymentMethod) bool { return method.acceptsCurrency(currency) }); len(usable) > 0 {
			methods = usable
		}
	}

	if question.Amount == nil || len(methods) == 0 {
		return ruleResult{}
	}
	var limits []string
	for _, method := range methods {
		if method.acceptsAmount(*question.Amount) {
			return ruleResult{}
		}
		limits = append(limits, method.Rail+" "+method.Limits())
	}
	// 4000, and [{"rail": "card", "max_amount": 300}]
	const format = "%s is outside the limits of every entry of %s: %s."
	return newConfirmation(field, fmt.Sprintf(format, question.Cost(), field, joinQuotedItems(limits)))
}

func selectMethods(methods []PaymentMethod, isSelected func(PaymentMethod) bool) []PaymentMethod {
	return slices.DeleteFunc(slices.Clone(methods), func(method PaymentMethod) bool { return !isSelected(method) })
}

func joinQuotedItems(items []string) string {
	return strings.Join(slices.Compact(items[:min(len(items), maxQuotedItems)]), ", ")
}

func (p PaymentMethod) acceptsCurrency(currency string) bool {
	return len(p.Currencies) == 0 || slices.Contains(p.Currencies, currency)
}

func (p PaymentMethod) acceptsAmount(amount float64) bool {
	return (p.MinAmount == nil || amount >= *p.MinAmount) && (p.MaxAmount == nil || amount <= *p.MaxAmount)
}

// Limits describes the amounts that the method accepts, such as "min_amount 5 and max_amount 300". It is "" if there is no limit.
func (p PaymentMethod) Limits() string {
	var limits []string
	if p.MinAmount != nil {
		limits = append(limits, "min_amount "+formatMoney(*p.MinAmount, ""))
	}
	if p.MaxAmount != nil {
		limits = append(limits, "max_amount "+formatMoney(*p.MaxAmount, ""))
	}
	return strings.Join(limits, " and ")
}
