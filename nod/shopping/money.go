package shopping

import (
	"fmt"
	"math/big"
	"strings"
)

const (
	// maxScale is the most fraction digits that an amount may have. It is that of Ether.
	maxScale = 18
	// maxAmountLength bounds the text of an amount, so that arithmetic on it takes constant time.
	maxAmountLength = 40
)

// Money is an exact decimal amount in one currency. Its text is in whole units, such as "40.00 USD".
// The zero Money means that there is no amount.
type Money struct {
	amount   *big.Rat // never modified
	currency string
}

// NewMoney returns units / 10^scale of a currency, or the zero Money if scale or currencyCode is invalid.
func NewMoney(units int64, scale int, currencyCode string) Money {
	currencyCode = strings.ToUpper(currencyCode)
	if scale < 0 || scale > maxScale || !isCurrencyCode(currencyCode) {
		return Money{}
	}
	return Money{amount: new(big.Rat).SetFrac(big.NewInt(units), getPowerOfTen(scale)), currency: currencyCode}
}

// NewMoneyFromMinorUnits returns an amount that is given in the currency's ISO 4217 minor unit, such as cents.
func NewMoneyFromMinorUnits(units int64, currencyCode string) Money {
	return NewMoney(units, GetMinorUnitScale(currencyCode), currencyCode)
}

// ParseMoney reads a decimal number with an optional currency, such as "40.5 USD". Without one, it is in defaultCurrency.
func ParseMoney(text, defaultCurrency string) (Money, error) {
	number, currencyCode, hasCurrency := strings.Cut(strings.TrimSpace(text), " ")
	if !hasCurrency {
		currencyCode = defaultCurrency
	}
	currencyCode = strings.ToUpper(currencyCode)
	whole, fraction, _ := strings.Cut(strings.TrimPrefix(number, "-"), ".")
	isDecimal := whole != "" && strings.Trim(whole+fraction, "0123456789") == ""
	if !isDecimal || len(number) > maxAmountLength || len(fraction) > maxScale || !isCurrencyCode(currencyCode) {
		return Money{}, fmt.Errorf("%.60q is not a decimal amount with a currency", text)
	}
	amount, _ := new(big.Rat).SetString(number) // the syntax was checked above
	return Money{amount: amount, currency: currencyCode}, nil
}

// IsZero reports whether m is the zero Money. An amount of 0 in a currency is not.
func (m Money) IsZero() bool { return m.amount == nil }

// IsNegative reports whether the amount is below 0.
func (m Money) IsNegative() bool { return m.amount != nil && m.amount.Sign() < 0 }

// Currency returns the currency's code, or "" for the zero Money.
func (m Money) Currency() string { return m.currency }

// IsAbove reports whether m is more than other. It is false if either is the zero Money or their currencies differ.
func (m Money) IsAbove(other Money) bool {
	return !m.IsZero() && m.currency == other.currency && m.amount.Cmp(other.amount) > 0
}

// Number returns the amount with the currency's usual fraction digits, or with more if it needs them.
func (m Money) Number() string {
	if m.IsZero() {
		return ""
	}
	exactScale, _ := m.amount.FloatPrec()
	return m.amount.FloatString(max(exactScale, GetMinorUnitScale(m.currency)))
}

// FloorUnits returns the amount in units of 10^-scale, rounded down.
func (m Money) FloorUnits(scale int) *big.Int {
	units := new(big.Int).Mul(m.amount.Num(), getPowerOfTen(scale))
	return units.Div(units, m.amount.Denom())
}

// CeilUnits returns the amount in units of 10^-scale, rounded up.
func (m Money) CeilUnits(scale int) *big.Int {
	units := Money{amount: new(big.Rat).Neg(m.amount)}.FloorUnits(scale)
	return units.Neg(units)
}

func (m Money) String() string { return strings.TrimSpace(m.Number() + " " + m.currency) }

// MarshalText implements encoding.TextMarshaler.
func (m Money) MarshalText() ([]byte, error) { return []byte(m.String()), nil }

// UnmarshalText implements encoding.TextUnmarshaler.
func (m *Money) UnmarshalText(text []byte) (err error) {
	*m, err = ParseMoney(string(text), "")
	return err
}

func getPowerOfTen(exponent int) *big.Int {
	return new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(exponent)), nil)
}

// isCurrencyCode checks only the syntax, since stores also use codes that ISO 4217 lacks or has withdrawn, such as BTC.
func isCurrencyCode(code string) bool {
	return len(code) >= 3 && len(code) <= 5 && strings.Trim(code, "ABCDEFGHIJKLMNOPQRSTUVWXYZ") == ""
}
