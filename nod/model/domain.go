package model

import (
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/publicsuffix"

	"github.com/nodmcp/nod-mcp/nod/internal/hostname"
)

// A Domain is a business's host name in lower-case ASCII, with its port if that
// is not the default. Get one from ParseDomain.
type Domain struct{ host, port string }

const (
	maxAuthorityLength = 1024 // before conversion to ASCII
	maxHostLength      = 253
	maxLabelLength     = 63
)

// unlistedTopLevelDomains are in use, but not in the public suffix list.
var unlistedTopLevelDomains = []string{"localhost", "example", "test", "internal", "local", "lan"}

// ParseDomain reads a domain name, alone or in a URL. It refuses a user name, an IP address and a single label.
func ParseDomain(input string) (Domain, error) {
	authority := cutAuthority(input)
	if _, afterUser, found := strings.CutLast(authority, "@"); found {
		// The text before the @ may be a password, so it is not quoted.
		return Domain{}, newDomainError("…@"+afterUser, "has a user name")
	}
	u, err := url.Parse("https://" + authority)
	if err != nil || authority == "" || len(authority) > maxAuthorityLength {
		return Domain{}, newDomainError(input, "is not a host name")
	}
	host := hostname.FromURL(u)
	switch {
	case strings.ContainsAny(host, "0123456789:") && hostname.IsAddress(host):
		return Domain{}, newDomainError(input, "is an IP address")
	case !isHostName(host):
		return Domain{}, newDomainError(input, "is not a host name")
	case !strings.Contains(host, "."):
		return Domain{}, newDomainError(input, "has a single label")
	case u.Port() == "":
		return Domain{host: host}, nil
	}
	port, err := strconv.ParseUint(u.Port(), 10, 16)
	if err != nil || port == 0 {
		return Domain{}, newDomainError(input, "has a port out of range")
	}
	// Port 80 comes from an http URL, and a local domain's port is a setting.
	if port == 443 || port == 80 || hostname.IsLocalhost(host) {
		return Domain{host: host}, nil
	}
	return Domain{host: host, port: strconv.FormatUint(port, 10)}, nil
}

// cutAuthority returns input without any scheme, path, query or fragment.
func cutAuthority(input string) string {
	text := strings.TrimSpace(input)
	scheme, rest, found := strings.Cut(text, "://")
	if found && !strings.ContainsAny(scheme, "./") {
		text = rest
	}
	if end := strings.IndexAny(text, "/?#"); end >= 0 {
		return text[:end]
	}
	return text
}

func newDomainError(input, problem string) error {
	return fmt.Errorf("domain %.100q %s; give a name such as example.com", input, problem)
}

// LooksLikeDomain tells a domain from a file name, such as nod.json, by its last label.
func LooksLikeDomain(name string) bool {
	domain, err := ParseDomain(name)
	if err != nil {
		return false
	}
	_, lastLabel, _ := strings.CutLast(domain.host, ".")
	_, isListed := publicsuffix.PublicSuffix("name." + lastLabel)
	return isListed || slices.Contains(unlistedTopLevelDomains, lastLabel)
}

func isHostName(host string) bool {
	for label := range strings.SplitSeq(host, ".") {
		hasValidLength := label != "" && len(label) <= maxLabelLength
		hasOuterHyphen := strings.HasPrefix(label, "-") || strings.HasSuffix(label, "-")
		hasOtherCharacter := strings.Trim(label, "abcdefghijklmnopqrstuvwxyz0123456789-_") != ""
		if !hasValidLength || hasOuterHyphen || hasOtherCharacter {
			return false
		}
	}
	return len(host) <= maxHostLength
}

// UnmarshalText is ParseDomain, for settings and flags.
func (d *Domain) UnmarshalText(text []byte) (err error) {
	*d, err = ParseDomain(string(text))
	return err
}

func (d Domain) String() string {
	if d.port == "" {
		return d.host
	}
	return d.host + ":" + d.port
}

// Host is the domain without its port.
func (d Domain) Host() string { return d.host }

// URL is the HTTPS URL of path on the domain.
func (d Domain) URL(path string) string { return "https://" + d.String() + path }

// IsSameSite reports whether rawURL is on the domain's site: the same registrable
// domain, by the public suffix list.
func (d Domain) IsSameSite(rawURL string) bool {
	rest, isHTTPS := strings.CutPrefix(rawURL, "https://")
	path, startsWithHost := strings.CutPrefix(rest, d.host)
	if isHTTPS && startsWithHost && strings.HasPrefix(path, "/") {
		return true // the usual case, without parsing
	}
	host := HostOf(rawURL)
	return host != "" && (host == d.host || hostname.Site(host) == hostname.Site(d.host))
}

// HostOf is the host of an absolute URL or URL template, or "".
func HostOf(rawURL string) string {
	u, err := url.Parse(rawURL)
	if err != nil {
		return ""
	}
	return hostname.FromURL(u)
}

// Business is the domain without a leading "www.", which is the same business.
func (d Domain) Business() Domain {
	rest, found := strings.CutPrefix(d.host, "www.")
	if !found {
		return d
	}
	// For example, www.co.uk is not the business co.uk.
	if suffix, _ := publicsuffix.PublicSuffix(rest); suffix != rest {
		d.host = rest
	}
	return d
}

// IsFirstParty reports whether rawURL's host is the business's domain or one of its subdomains.
// For example, shop.example is first-party to www.shop.example, but not to forum.shop.example.
func (d Domain) IsFirstParty(rawURL string) bool {
	return hostname.Within(HostOf(rawURL), d.Business().host)
}
