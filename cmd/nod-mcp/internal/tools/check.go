package tools

import (
	"context"

	"github.com/nodmcp/nod-mcp/nod/model"
	"github.com/nodmcp/nod-mcp/nod/report"
)

// Cost is what an action would cost, for the tools that compare it with a threshold.
type Cost struct {
	Amount   *float64 `json:"amount,omitempty" jsonschema:"Total cost. Give it whenever you know it"`
	Currency string   `json:"currency,omitempty" jsonschema:"Currency of amount, such as USD"`
}

func (c Cost) newQuestion(action string) model.Question {
	return model.Question{Action: action, Amount: c.Amount, Currency: c.Currency}
}

// CheckArgs are the arguments of check_capability.
type CheckArgs struct {
	Domain string `json:"domain" jsonschema:"The business's domain or URL"`
	Action string `json:"action" jsonschema:"Such as place_order, order_food, book_table, book_appointment, cancel_booking, subscribe, search, get_pricing, or a name from lookup_nod"`
	Cost
	At      string `json:"at,omitempty" jsonschema:"ISO 8601 date and time, local to the business unless it has an offset. Gives open_at"`
	Refresh bool   `json:"refresh,omitempty" jsonschema:"Skip the cache"`
}

func (t *ToolService) newCheckTool() tool {
	return defineTool[CheckArgs, report.Verdict](newHandler(t.Check), "check_capability", "Check an action",
		"Ask whether an agent may do one thing at a business. "+
			"The verdict is yes, confirm (once a person approves), no, or unknown (the site does not say). "+
			"Gives the reason, the tool that does it (call_with), its fields and the rules. Needs no lookup_nod first.")
}

// Check gives the verdict on one action.
func (t *ToolService) Check(ctx context.Context, args CheckArgs) (*report.Verdict, error) {
	question := args.newQuestion(args.Action)
	question.At = args.At
	if err := question.Validate(); err != nil {
		return nil, err
	}
	m, err := t.runner.GetManifest(ctx, args.Domain, args.Action, args.Refresh)
	if err != nil {
		return nil, err
	}
	verdict, err := m.Check(question)
	if err != nil {
		return nil, err
	}
	return report.NewVerdict(m, question, verdict, t.client.Now()), nil
}
