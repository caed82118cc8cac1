package lint

import (
	"net/mail"
	"net/url"
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/nodmcp/nod-mcp/nod/hours"
)

// A stringFormat is a rule for the content of a string.
type stringFormat struct {
	description string // completes "must be"
	isValid     func(text string) bool
}

var (
	urlFormat = &stringFormat{
		description: "a full URL such as https://example.com/orders/{id}, in ASCII, with spaces and brackets percent-encoded",
		isValid:     isURL,
	}
	emailFormat    = &stringFormat{description: "an email address", isValid: isEmailAddress}
	dateFormat     = &stringFormat{description: "a real date such as 2027-12-25", isValid: hours.IsDate}
	dateTimeFormat = &stringFormat{description: "a date and time with its offset, such as 2027-01-31T09:00:00Z", isValid: isDateTime}
	timeZoneFormat = &stringFormat{
		description: "an IANA time zone such as America/Chicago",
		isValid:     func(text string) bool { return hours.LoadZone(text) != nil },
	}
	closedFormat = &stringFormat{
		description: `"closed", or times such as {"open": "09:00", "close": "17:00"}`,
		isValid:     func(text string) bool { return text == "closed" },
	}
	clockFormat      = newPatternFormat("a 24-hour time such as 09:30 (23:59 for the day's end)", `^(?:[01]\d|2[0-3]):[0-5]\d$`)
	naicsFormat      = newPatternFormat(`a NAICS code of 2 to 6 digits, such as "722511"`, `^(?:\d{2,6}|31-33|44-45|48-49)$`)
	schemaTypeFormat = newPatternFormat("a schema.org type such as Restaurant", `^[A-Z][0-9A-Za-z]+$`)

	getPlaceholderPattern = compileOnFirstUse(`\{[^{}\s]+\}`)
	// time.Parse alone would accept a one-digit hour and a decimal comma.
	getDateTimePattern = compileOnFirstUse(`^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(?:\.\d+)?(?:Z|[+-](?:[01]\d|2[0-3]):[0-5]\d)$`)
)

func compileOnFirstUse(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

func newPatternFormat(description, pattern string) *stringFormat {
	getPattern := compileOnFirstUse(pattern)
	return &stringFormat{description: description, isValid: func(text string) bool { return getPattern().MatchString(text) }}
}

// isDateTime follows RFC 3339, which allows a lower-case "t" and "z".
func isDateTime(text string) bool {
	text = strings.ToUpper(text)
	_, err := time.Parse(time.RFC3339, text)
	return err == nil && getDateTimePattern().MatchString(text)
}

func isEmailAddress(text string) bool {
	address, err := mail.ParseAddress(text)
	return err == nil && address.Address == text
}

// fillPlaceholders turns a URL template into a URL.
func fillPlaceholders(template string) string {
	if !strings.Contains(template, "{") {
		return template
	}
	return getPlaceholderPattern().ReplaceAllString(template, "0")
}

// isURL accepts an absolute RFC 3986 URL, or a template of one. url.Parse alone accepts much that the RFC does not.
func isURL(template string) bool {
	text := fillPlaceholders(template)
	parsed, err := url.Parse(text)
	if err != nil || !parsed.IsAbs() {
		return false
	}
	lacksHost := parsed.Hostname() == "" && (parsed.Scheme == "https" || parsed.Scheme == "http")
	needsEscaping := func(r rune) bool { return r <= ' ' || r > '~' || strings.ContainsRune("<>\"{}|\\^`", r) }
	hasBracketOutsideHost := strings.ContainsAny(strings.Replace(text, parsed.Host, "", 1), "[]")
	_, queryErr := url.QueryUnescape(parsed.RawQuery)
	return !lacksHost && !strings.ContainsFunc(text, needsEscaping) && !hasBracketOutsideHost && queryErr == nil && strings.Count(text, "#") < 2
}
