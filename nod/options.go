package nod

import (
	"cmp"
	"context"
	"crypto/x509"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"time"

	"github.com/nodmcp/nod-mcp/nod/internal/hostname"
)

// Defaults of Options.
const (
	DefaultTimeout     = 10 * time.Second
	DefaultLocalServer = "http://localhost:3456"
	DefaultMaxFetches  = 512
)

// Options configure a Client. The zero value is safe for use on the open web.
type Options struct {
	Timeout      time.Duration // of one call's network work
	AgentID      string        // sent as X-Agent-Id
	AllowPrivate Exemptions
	MaxFetches   int // outgoing requests at once, of which one host gets an eighth; others wait

	LocalServer string // where *.localhost domains are routed
	ForceLocal  bool   // route every domain there
	// Embedded returns the handler that serves host while the local server is down, or nil if there is none.
	Embedded func(host string) http.Handler

	// DialContext replaces the system's network. It resolves names itself, so the client refuses only
	// IP addresses and private names such as printer.local, as it does behind a proxy.
	DialContext func(ctx context.Context, network, address string) (net.Conn, error)
	LookupTXT   func(ctx context.Context, name string) ([]string, error) // the system's resolver if nil
	Proxy       func(*http.Request) (*url.URL, error)                    // HTTPS_PROXY and NO_PROXY if nil
	RootCAs     *x509.CertPool                                           // the system's if nil
	Now         func() time.Time                                         // time.Now if nil
}

func (o *Options) setDefaults() {
	o.Timeout = cmp.Or(o.Timeout, DefaultTimeout)
	o.MaxFetches = cmp.Or(o.MaxFetches, DefaultMaxFetches)
	o.LocalServer = strings.TrimRight(cmp.Or(o.LocalServer, DefaultLocalServer), "/")
	if o.LookupTXT == nil {
		o.LookupTXT = net.DefaultResolver.LookupTXT
	}
	if o.Proxy == nil {
		o.Proxy = http.ProxyFromEnvironment
	}
	if o.Now == nil {
		o.Now = time.Now
	}
}

// Exemptions are the hosts and ranges that may be reached although they are not public.
type Exemptions struct {
	Hosts  []string // in lower-case ASCII; each matches exactly
	Ranges []netip.Prefix
}

// UnmarshalText adds hosts, IP addresses and CIDR ranges, separated by commas.
func (e *Exemptions) UnmarshalText(text []byte) error {
	for entry := range strings.FieldsSeq(strings.ReplaceAll(string(text), ",", " ")) {
		if prefix, err := netip.ParsePrefix(entry); err == nil {
			e.Ranges = append(e.Ranges, prefix)
			continue
		}
		if address, err := netip.ParseAddr(entry); err == nil {
			e.Ranges = append(e.Ranges, netip.PrefixFrom(address, address.BitLen()))
			continue
		}
		host := hostname.FromURL(&url.URL{Host: entry})
		if hostname.IsAddress(host) || strings.ContainsAny(entry, "/:*@") {
			return fmt.Errorf("%q is not a host name, an address or a CIDR range", entry)
		}
		e.Hosts = append(e.Hosts, host)
	}
	return nil
}
