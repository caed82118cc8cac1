// Package hostname normalizes and compares host names.
package hostname

import (
	"net/netip"
	"net/url"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/idna"
	"golang.org/x/net/publicsuffix"
)

// Real hosts have underscores and "r3---" labels, which idna.Lookup refuses.
var idnaProfile = idna.New(idna.MapForLookup(), idna.BidiRule(), idna.StrictDomainName(false), idna.CheckHyphens(false))

// FromURL is u's host as it is dialled: lower-case ASCII with no final dot.
// It is "" if the host can't be written so.
func FromURL(u *url.URL) string {
	name := u.Hostname()
	if isPlainASCII(name) {
		return strings.TrimSuffix(name, ".")
	}
	asciiName, err := idnaProfile.ToASCII(name)
	// idna would encode invalid bytes as U+FFFD.
	if err != nil || !utf8.ValidString(name) {
		return ""
	}
	return strings.TrimSuffix(asciiName, ".")
}

// isPlainASCII reports whether IDNA would accept name unchanged. Nearly every host is such a name, and idna is slow.
func isPlainASCII(name string) bool {
	for _, character := range []byte(name) {
		isAlphanumeric := (character >= 'a' && character <= 'z') || (character >= '0' && character <= '9')
		if !isAlphanumeric && character != '.' && character != '-' {
			return false
		}
	}
	return !strings.Contains(name, "xn--")
}

// Site is a host's registrable domain, or the host itself if it has none.
func Site(host string) string {
	if site, err := publicsuffix.EffectiveTLDPlusOne(host); err == nil {
		return site
	}
	return host
}

// Within reports whether host is parent or one of its subdomains.
func Within(host, parent string) bool {
	prefix, found := strings.CutSuffix(host, parent)
	return found && (prefix == "" || strings.HasSuffix(prefix, "."))
}

// IsLocalhost reports whether host is localhost or a name under it.
func IsLocalhost(host string) bool { return Within(host, "localhost") }

// IsAddress reports whether host is an IP address, in any of the spellings
// that resolvers accept, such as 127.1 and 0x7f.0.0.1.
func IsAddress(host string) bool {
	last := host[strings.LastIndexByte(host, '.')+1:]
	return strings.Contains(host, ":") || strings.HasPrefix(last, "0x") || strings.Trim(last, "0123456789") == ""
}

// IsLoopback reports whether host names this machine.
func IsLoopback(host string) bool {
	address, err := netip.ParseAddr(host)
	return IsLocalhost(host) || (err == nil && address.IsLoopback())
}
