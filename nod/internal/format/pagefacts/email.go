package pagefacts

import (
	"cmp"
	"net/mail"
	"net/url"
	"strings"

	"github.com/nodmcp/nod-mcp/nod/internal/format/htmlpage"
	"github.com/nodmcp/nod-mcp/nod/internal/format/words"
	"github.com/nodmcp/nod-mcp/nod/model"
)

const (
	maxEmailBytes     = 254  // the limit of RFC 5321
	maxEmailLineBytes = 1000 // an address in a longer line is in an article or a legal notice
	maxEmailLineCount = 200  // of the lines with an "@" that are searched
)

// excludedEmailWords mark a template's placeholder, or a mailbox that is not for customers.
var excludedEmailWords = words.NewSet(`example com, domain com, yourdomain, mysite com, yoursite, website com, company com, noreply
	no-reply, webmaster, privacy, datenschutz, dpo, jobs, careers, bewerbung, press`)

// findEmail returns the page's first address at the business's own domain or, with none, the first address of a mailto: link.
func findEmail(domain model.Domain, page *htmlpage.Page) string {
	firstLinked := ""
	for _, link := range page.Links {
		scheme, target, _ := strings.Cut(link.Href, ":")
		if !strings.EqualFold(scheme, "mailto") {
			continue
		}
		escaped, _, _ := strings.Cut(target, "?")
		address, _ := url.PathUnescape(escaped)
		// As with a phone number, the address that a link shows is more reliable than its href.
		address = cmp.Or(parseEmail(link.Text), parseEmail(address))
		if isOwnEmail(domain, address) {
			return address
		}
		firstLinked = cmp.Or(firstLinked, address)
	}
	lineCount := 0
	for _, line := range page.Lines {
		if len(line) > maxEmailLineBytes || lineCount == maxEmailLineCount || !strings.Contains(line, "@") {
			continue
		}
		lineCount++
		for field := range strings.FieldsFuncSeq(line, isEmailDelimiter) {
			if address := parseEmail(strings.TrimSuffix(field, ".")); isOwnEmail(domain, address) {
				return address
			}
		}
	}
	return firstLinked
}

// parseEmail returns text if it is a bare address for customers, and otherwise "".
func parseEmail(text string) string {
	text = strings.TrimSpace(text)
	_, host, _ := strings.Cut(text, "@")
	if len(text) > maxEmailBytes || !strings.Contains(host, ".") {
		return ""
	}
	if parsed, err := mail.ParseAddress(text); err != nil || parsed.Address != text || excludedEmailWords.OccursIn(words.Split(text)) {
		return ""
	}
	return text
}

func isOwnEmail(domain model.Domain, address string) bool {
	_, host, found := strings.Cut(address, "@")
	return found && domain.IsSameSite("https://"+host)
}

func isEmailDelimiter(character rune) bool {
	return character > '~' || strings.ContainsRune(" :,;()<>|", character)
}
