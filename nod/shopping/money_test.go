package shopping

import (
	"flag"
	"math/big"
	"testing"

	"pgregory.net/rapid"

	"github.com/nodmcp/nod-mcp/nod/internal/expect"
)

// The seed makes runs repeatable; -rapid.seed selects another.
func init() { _ = flag.Set("rapid.seed", "1") }

func TestMoneyIsWrittenInWholeUnits(t *testing.T) {
	for expected, money := range map[string]Money{
		"40.00 USD":                NewMoneyFromMinorUnits(4000, "usd"),
		"-0.05 USD":                NewMoneyFromMinorUnits(-5, "USD"),
		"1500 JPY":                 NewMoneyFromMinorUnits(1500, "JPY"),
		"4.100 KWD":                NewMoneyFromMinorUnits(4100, "KWD"),
		"150.00 IDR":               NewMoneyFromMinorUnits(15000, "IDR"),
		"11.00 USD":                NewMoney(11, 0, "USD"),
		"19.995 USD":               NewMoney(19995, 3, "USD"),
		"15 JPY":                   NewMoney(1500, 2, "JPY"),
		"0.00000001 BTC":           NewMoney(1, 8, "BTC"),
		"92233720368547758.07 USD": NewMoneyFromMinorUnits(1<<63-1, "USD"),
		"":                         NewMoney(1, 2, "$"),
	} {
		expect.Equal(t, money.String(), expected)
	}
}

func TestParseMoneyRefusesAllButADecimal(t *testing.T) {
	for _, text := range []string{"", "NaN", "1e9", "1/3", "0x10", "1,000", "$5", "1_0", "1.2.3", "--1", "5 US", "5 U$D"} {
		_, err := ParseMoney(text, "USD")
		expect.Error(t, err, "not a decimal amount")
	}
}

func drawMoney(t *rapid.T, label string) Money {
	return NewMoney(rapid.Int64().Draw(t, label), rapid.IntRange(0, maxScale).Draw(t, label+" scale"), "KWD")
}

func TestMoneySurvivesItsTextForm(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		money := drawMoney(r, "units")
		parsed, err := ParseMoney(money.String(), "")
		if err != nil || parsed.IsAbove(money) || money.IsAbove(parsed) || parsed.Currency() != money.Currency() {
			r.Fatalf("%s was parsed as %s, with error %v", money, parsed, err)
		}
	})
}

func TestRoundedUnitsEncloseTheAmount(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		money := drawMoney(r, "units")
		scale := rapid.IntRange(0, 4).Draw(r, "scale")
		exact := new(big.Rat).Mul(money.amount, new(big.Rat).SetInt(getPowerOfTen(scale)))
		floor := new(big.Rat).SetInt(money.FloorUnits(scale))
		ceiling := new(big.Rat).SetInt(money.CeilUnits(scale))
		isTight := new(big.Rat).Sub(ceiling, floor).Cmp(big.NewRat(1, 1)) <= 0 && exact.IsInt() == (floor.Cmp(ceiling) == 0)
		if floor.Cmp(exact) > 0 || ceiling.Cmp(exact) < 0 || !isTight {
			r.Fatalf("%s at scale %d is rounded to %s and %s", money, scale, floor, ceiling)
		}
	})
}

func TestFilterKeepsExactlyTheRangesThatOverlapIt(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		cents := rapid.Int64Range(0, 20)
		low := cents.Draw(r, "low")
		high := low + cents.Draw(r, "spread")
		minCents := cents.Draw(r, "min")
		maxCents := minCents + cents.Draw(r, "width")
		var product Product
		product.SetPriceRange(NewMoney(low*10, 3, "USD"), NewMoney(high*10, 3, "USD"))
		filter := PriceFilter{Min: NewMoneyFromMinorUnits(minCents, "USD"), Max: NewMoneyFromMinorUnits(maxCents, "USD")}
		if expected := high < minCents || low > maxCents; filter.Excludes(&product) != expected {
			r.Fatalf("Excludes is not %t for %+v and %+v", expected, filter, product)
		}
	})
}

func TestFilterWithNoComparablePrice(t *testing.T) {
	filter := PriceFilter{Max: NewMoney(5, 0, "USD")}
	expect.Equal(t, filter.Excludes(&Product{Price: NewMoney(9, 0, "CAD")}), false)
	expect.Equal(t, filter.Excludes(&Product{}), false)
	expect.Equal(t, PriceFilter{}.Excludes(&Product{}), false)
}

func TestParseLocaleCountry(t *testing.T) {
	for locale, expected := range map[string]Country{
		"en_GB.UTF-8": "GB", "de_DE@euro": "DE", "zh-Hant-TW": "TW", "C.UTF-8": "", "POSIX": "", "fr": "", "es_419": "", "": "",
	} {
		expect.Equal(t, ParseLocaleCountry(locale), expected)
	}
	expect.Equal(t, Country("HR").Currency(), "EUR")
}
