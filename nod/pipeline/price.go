package pipeline

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/nodmcp/nod-mcp/nod/internal/jsondoc"
	"github.com/nodmcp/nod-mcp/nod/model"
)

// A Price is an amount that the business itself gave.
type Price struct {
	Amount   string // a decimal number in whole units, such as "187.25"
	Currency string // "" if the business gave none
}

func (p *Price) String() string { return strings.TrimSpace(p.Amount + " " + p.Currency) }

// ParseTotal returns the top-level total of a JSON body, or nil if it has none that is a number.
// The total may be 12.5, "12.50" or {"amount": 12.5, "currency": "USD"}.
func ParseTotal(body []byte) *Price {
	root, err := jsondoc.Parse(body)
	if err != nil {
		return nil
	}
	total := root.Get("total")
	amount := cmp.Or(total.Get("amount"), total.Get("value"), total)
	price := &Price{
		Amount:   cmp.Or(strings.TrimSpace(amount.Text()), amount.Raw()),
		Currency: model.NormalizeCurrency(cmp.Or(total.Get("currency"), root.Get("currency")).Text()),
	}
	if _, isNumber := price.parseAmount(); !isNumber {
		return nil
	}
	return price
}

// parseAmount converts the price for comparison with a Question's Amount.
func (p *Price) parseAmount() (amount float64, isNumber bool) {
	amount, err := strconv.ParseFloat(p.Amount, 64)
	question := model.Question{Action: "place_order", Amount: &amount, Currency: p.Currency}
	return amount, err == nil && question.Validate() == nil
}

// resolveCost returns the plan's question, with the business's own price in place of an estimate that is
// missing, lower or in another currency.
func (p *Plan) resolveCost() model.Question {
	question := p.Question
	price := p.Preview.Price
	if price == nil {
		return question
	}
	amount, isNumber := price.parseAmount()
	isOtherCurrency := price.Currency != "" && price.Currency != model.NormalizeCurrency(question.Currency)
	isHigher := question.Amount == nil || amount > *question.Amount
	if isNumber && (isHigher || isOtherCurrency) {
		question.Amount = &amount
		question.Currency = cmp.Or(price.Currency, question.Currency)
	}
	return question
}

// applyPrice asks for the verdict again with the business's own price.
func (p *Plan) applyPrice() error {
	if p.Preview.Price == nil {
		return nil
	}
	priced, err := p.session.runner.newPlan(p.Manifest, p.resolveCost(), p.Params)
	if err != nil {
		return err
	}
	p.Verdict = priced.Verdict
	return nil
}

// warnOfHigherTotal adds a warning to a response whose total is above the approved amount.
func (p *Plan) warnOfHigherTotal(response *Response) {
	shown := *p
	if p.Preview.Price != nil {
		shown.Question.Amount = nil // the prompt showed the business's price, even beside a higher estimate
	}
	approved := shown.resolveCost()
	total := ParseTotal(response.Body)
	if approved.Amount == nil || total == nil {
		return
	}
	if amount, _ := total.parseAmount(); amount > *approved.Amount {
		warning := fmt.Sprintf("The business's total is %s, above the approved amount of %s. Tell the person.", total, approved.Cost())
		response.Warnings = append(response.Warnings, warning)
	}
}
