package model

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/nodmcp/nod-mcp/nod/hours"
	"github.com/nodmcp/nod-mcp/nod/internal/fuzzy"
)

const (
	maxActionBytes   = 200
	maxCurrencyBytes = 16
)

// A Question asks whether an agent may do something.
type Question struct {
	Action   string
	Amount   *float64 // what it costs, if known
	Currency string   // of Amount; the threshold's if empty
	At       string   // an ISO 8601 date and time for Verdict.OpenAt, local to the business unless it has an offset; optional
}

// Validate returns an error that names the first invalid field.
func (q Question) Validate() error {
	switch {
	case len(q.Action) > maxActionBytes:
		return fmt.Errorf("action is longer than %d bytes; give a name such as place_order", maxActionBytes)
	case fuzzy.IsSameName(q.Action, ""):
		return errors.New("action is empty; give a name such as place_order")
	case q.Amount != nil && (*q.Amount < 0 || math.IsNaN(*q.Amount) || math.IsInf(*q.Amount, 0)):
		return fmt.Errorf("amount is %v; give the cost as a number of 0 or more", *q.Amount)
	case len(q.Currency) > maxCurrencyBytes:
		return fmt.Errorf("currency is longer than %d bytes; give a code such as USD", maxCurrencyBytes)
	case q.At != "":
		_, _, err := parseDateTime(q.At)
		return err
	}
	return nil
}

// Cost is the amount with its currency, or "" if there is no amount.
func (q Question) Cost() string {
	if q.Amount == nil {
		return ""
	}
	return formatMoney(*q.Amount, NormalizeCurrency(q.Currency))
}

// NormalizeCurrency returns a currency code in upper case.
func NormalizeCurrency(code string) string { return strings.ToUpper(strings.TrimSpace(code)) }

func formatMoney(amount float64, currency string) string {
	notation := byte('f')
	if amount >= 1e15 || amount < 1e-6 {
		notation = 'g' // 'f' would take up to 300 digits
	}
	return strings.TrimSpace(strconv.FormatFloat(amount, notation, -1, 64) + " " + currency)
}

// evaluateOpenAt returns whether the business is open at q.At, or "" if that is empty or invalid.
func (q Question) evaluateOpenAt(business *Business) hours.OpenState {
	if q.At == "" {
		return ""
	}
	moment, isLocal, err := parseDateTime(q.At)
	switch {
	case err != nil:
		return ""
	case isLocal:
		return business.OpenAtLocalTime(moment)
	}
	return business.OpenAt(moment)
}

// parseDateTime reads an ISO 8601 date and time. Without an offset, isLocal is true and moment holds the wall clock in UTC.
func parseDateTime(text string) (moment time.Time, isLocal bool, err error) {
	normalized := strings.Replace(strings.ToUpper(strings.TrimSpace(text)), " ", "T", 1)
	// time.Parse accepts a fraction after the seconds of any layout.
	for _, layout := range []string{"2006-01-02T15:04:05", "2006-01-02T15:04", "20060102T150405", "20060102T1504"} {
		for _, offset := range []string{"", "Z07:00", "Z0700", "Z07"} {
			if moment, err := time.Parse(layout+offset, normalized); err == nil {
				return moment, offset == "", nil
			}
		}
	}
	const examples = "2030-01-08T19:30 or 2030-01-08T19:30:00+01:00"
	return time.Time{}, false, fmt.Errorf("at is %.60q; give an ISO 8601 date and time, such as %s", text, examples)
}
