package lint

import (
	"slices"

	"github.com/nodmcp/nod-mcp/nod/internal/jsondoc"
	"github.com/nodmcp/nod-mcp/nod/internal/spec"
)

// checkTransactions compares the capabilities list with the transactions that are configured.
func (c *checker) checkTransactions(transactions jsondoc.Value) {
	if transactions.Kind() != jsondoc.Object {
		return
	}
	isDeclared := map[string]bool{}
	hasConfiguredKind := false
	for capability := range transactions.Get("capabilities").Items() {
		kind := capability.Text()
		if isDeclared[kind] || !slices.Contains(spec.TransactionKinds, kind) {
			continue
		}
		isDeclared[kind] = true
		transaction := transactions.Get(kind)
		hasConfiguredKind = hasConfiguredKind || transaction.Kind() == jsondoc.Object
		if !transaction.Get("endpoint").Given() && !transaction.Get("url").Given() {
			c.addWarning(capability, codeUnconfigured,
				"%q is declared with no endpoint, so agents are told no; add transactions.%s with one, or remove it here.", kind, kind)
		}
	}
	if !hasConfiguredKind {
		c.addFinding(c.getVersion1Severity(), transactions, codeUnconfigured,
			"transactions configures none of its capabilities; list one in capabilities and give it an endpoint, or remove the section.")
	}
	for _, kind := range spec.TransactionKinds {
		transaction := transactions.Get(kind)
		if transaction.Given() && !isDeclared[kind] {
			c.addWarning(transaction, "undeclared",
				"transactions.%s is not listed in transactions.capabilities, so agents miss it or ask the user first; list it.", kind)
		}
		c.checkPaymentLimits(transaction)
	}
}

func (c *checker) checkPaymentLimits(transaction jsondoc.Value) {
	for method := range transaction.Get("payment_methods").Items() {
		minimum, _ := method.Get("min_amount").Float()
		if maximum, isGiven := method.Get("max_amount").Float(); isGiven && minimum > maximum {
			c.addWarning(method, codeContradiction, "min_amount %g is above max_amount %g; swap them.", minimum, maximum)
		}
	}
}
