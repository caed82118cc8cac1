package report

import (
	"flag"
	"regexp"
	"testing"

	"pgregory.net/rapid"
)

// The seed makes runs repeatable; -rapid.seed selects another.
func init() { _ = flag.Set("rapid.seed", "1") }

func TestHasLongDigitRunAgreesWithRegexp(t *testing.T) {
	longRun := regexp.MustCompile(`\d{16}`)
	rapid.Check(t, func(t *rapid.T) {
		value := []byte(rapid.StringMatching(`(\d{0,17}[a,])*\d{0,17}`).Draw(t, "value"))
		if actual := hasLongDigitRun(value); actual != longRun.Match(value) {
			t.Fatalf("hasLongDigitRun(%q) is %t", value, actual)
		}
	})
}
