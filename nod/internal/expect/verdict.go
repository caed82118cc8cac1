package expect

import (
	"strconv"
	"strings"
	"testing"

	"github.com/nodmcp/nod-mcp/nod/model"
)

// Verdict returns m's verdict on a question written as "action", "action@amount" or "action@amount@currency".
func Verdict(m *model.Manifest, question string) model.Verdict {
	action, cost, _ := strings.Cut(question, "@")
	amount, currency, _ := strings.Cut(cost, "@")
	parsed := model.Question{Action: action, Currency: currency}
	if amount != "" {
		parsed.Amount = new(Must(strconv.ParseFloat(amount, 64)))
	}
	return Must(m.Check(parsed))
}

// Answers fails unless m gives every answer in table, a list such as "buy@101=confirm search=yes".
func Answers(t testing.TB, m *model.Manifest, table string) {
	t.Helper()
	for row := range strings.FieldsSeq(table) {
		question, expected, _ := strings.Cut(row, "=")
		if verdict := Verdict(m, question); string(verdict.Answer) != expected {
			t.Errorf("%s is %s, expected %s (%s)", question, verdict.Answer, expected, verdict.Reason)
		}
	}
}
