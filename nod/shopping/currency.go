package shopping

import (
	"fmt"
	"strings"
)

//go:generate go test -run TestCurrencyTablesAreCurrent -update

// defaultMinorUnitScale is that of most currencies. It stands for a currency that ISO 4217 does not list.
const defaultMinorUnitScale = 2

// GetMinorUnitScale returns the number of fraction digits of a currency: 2 for USD, 0 for JPY and 3 for KWD.
func GetMinorUnitScale(currencyCode string) int {
	scale, found := findMinorUnitScale(strings.ToUpper(currencyCode))
	if !found {
		return defaultMinorUnitScale
	}
	return scale
}

// ParseCurrency returns an ISO 4217 code in upper case.
func ParseCurrency(text string) (string, error) {
	code := strings.ToUpper(strings.TrimSpace(text))
	if _, found := findMinorUnitScale(code); !found {
		return "", fmt.Errorf("%.40q is not an ISO 4217 currency code, such as USD", text)
	}
	return code, nil
}

// A Country is an ISO 3166-1 alpha-2 code in upper case, or "" if it is unknown.
type Country string

// UnmarshalText reads a country code in either case. Empty text is the unknown country.
func (c *Country) UnmarshalText(text []byte) error {
	country := Country(strings.ToUpper(strings.TrimSpace(string(text))))
	if country != "" && country.Currency() == "" {
		return fmt.Errorf("%.40q is not a two-letter ISO 3166 country code, such as US or GB", text)
	}
	*c = country
	return nil
}

// ParseLocaleCountry returns the region of a POSIX locale name, such as GB for "en_GB.UTF-8", or "" if it has none.
func ParseLocaleCountry(locale string) Country {
	name, _, _ := strings.Cut(locale, ".")
	name, _, _ = strings.Cut(name, "@")
	_, region, hasRegion := strings.CutLast(strings.ReplaceAll(name, "-", "_"), "_")
	var country Country
	if !hasRegion || country.UnmarshalText([]byte(region)) != nil {
		return ""
	}
	return country
}

// Currency returns the code of the country's currency, or "" for the unknown country.
func (c Country) Currency() string {
	return findCountryCurrency(c)
}
