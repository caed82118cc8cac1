package safehttp

import (
	"cmp"
	"fmt"
	"net/http"
	"strings"
	"time"
)

// FormatStatus returns a status code with its standard reason phrase, never the server's own text.
func FormatStatus(statusCode int) string {
	return fmt.Sprintf("HTTP %d %s", statusCode, cmp.Or(http.StatusText(statusCode), "(unknown status)"))
}

// IsBotCheck reports whether a response's header marks it as a challenge from Cloudflare or AWS WAF.
func IsBotCheck(header http.Header) bool {
	return strings.EqualFold(header.Get("Cf-Mitigated"), "challenge") || len(header.Values("X-Amzn-Waf-Action")) > 0
}

// GetServerTime returns a response's Date, or else now. Other dates in the header count from it, since the two clocks may differ.
func GetServerTime(header http.Header, now time.Time) time.Time {
	date, err := http.ParseTime(header.Get("Date"))
	if err != nil {
		return now
	}
	return date
}
