package demo

import (
	"net/mail"
	"slices"
)

type plan struct {
	ID         string  `json:"plan_id"`
	CheckCount int     `json:"checks"`
	Price      float64 `json:"price" jsonschema:"In USD, for one seat a month"`
}

const businessSeatPrice = 29

var plans = []plan{
	{ID: "free", CheckCount: 5, Price: 0},
	{ID: "team", CheckCount: 50, Price: 12},
	{ID: "business", CheckCount: 500, Price: businessSeatPrice},
}

type faqResponse struct {
	Billing string `json:"billing"`
	Trial   string `json:"trial"`
}

type planID struct {
	ID string `json:"plan_id"`
}

type subscription struct {
	ID   string `json:"subscription_id"`
	Plan plan   `json:"plan"`
}

type quoteRequest struct {
	Company   string `json:"company"`
	SeatCount int    `json:"seats"`
}

type quote struct {
	ID           string  `json:"quote_id"`
	MonthlyTotal float64 `json:"monthly_total" jsonschema:"In USD, on the business plan"`
	quoteRequest
}

type accountRequest struct {
	Email string `json:"email"`
}

type account struct {
	ID string `json:"account_id"`
	accountRequest
}

// A saas keeps no record, since no operation reads one.
type saas struct {
	Subscriptions idSequence `json:"subscriptions"`
	Quotes        idSequence `json:"quotes"`
	Accounts      idSequence `json:"accounts"`
}

func newSaaS(clock) service {
	return &saas{Subscriptions: idSequence{prefix: "SUB"}, Quotes: idSequence{prefix: "Q"}, Accounts: idSequence{prefix: "ACC"}}
}

func (s *saas) listOperations() []*operation {
	faq := faqResponse{Billing: "Plans are billed monthly, by the seat.", Trial: "The free plan has no time limit."}
	return []*operation{
		newConstantOperation("GET /api/plans", "listPlans", "List the plans and their prices", itemList[plan]{Items: plans}).
			withTool("get_pricing"),
		newConstantOperation("GET /api/faq", "getFAQ", "Answer common questions", faq),
		newOperation("POST /api/subscriptions", "subscribe", "Start a plan; the manifest forbids this to agents", s.startSubscription).
			withSecurity(schemeAPIKey),
		newOperation("POST /api/quotes", "requestQuote", "Ask what the business plan would cost", s.requestQuote),
		newOperation("POST /api/accounts", "createAccount", "Open a free account", s.createAccount).withTool("create_account"),
	}
}

func (s *saas) startSubscription(input planID) (subscription, error) {
	index := slices.IndexFunc(plans, func(item plan) bool { return item.ID == input.ID })
	if index < 0 {
		return subscription{}, newNotFoundError("plan", input.ID)
	}
	return subscription{ID: s.Subscriptions.issueID(), Plan: plans[index]}, nil
}

func (s *saas) requestQuote(request quoteRequest) (quote, error) {
	if request.SeatCount < 1 {
		return quote{}, newInvalidError("seats is %d; it must be at least 1", request.SeatCount)
	}
	return quote{ID: s.Quotes.issueID(), MonthlyTotal: businessSeatPrice * float64(request.SeatCount), quoteRequest: request}, nil
}

func (s *saas) createAccount(request accountRequest) (account, error) {
	if _, err := mail.ParseAddress(request.Email); err != nil {
		return account{}, newInvalidError("email %.60q is not an email address", request.Email)
	}
	return account{ID: s.Accounts.issueID(), accountRequest: request}, nil
}
