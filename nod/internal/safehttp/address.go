package safehttp

import (
	"context"
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"sync"
	"syscall"

	"code.dny.dev/ssrf"

	"github.com/nodmcp/nod-mcp/nod/internal/hostname"
)

var privateSuffixes = []string{"localhost", "localdomain", "local", "internal", "intranet", "lan", "corp", "home", "home.arpa"}

var getGuardian = sync.OnceValue(func() *ssrf.Guardian { return ssrf.New() })

// Exemptions are the hosts and ranges that pass the address check although they are not public.
type Exemptions struct {
	Hosts  []string // as hostname.FromURL gives them
	Ranges []netip.Prefix
}

func (e Exemptions) containsHost(host string) bool {
	if address, err := netip.ParseAddr(host); err == nil {
		return slices.ContainsFunc(e.Ranges, func(prefix netip.Prefix) bool { return prefix.Contains(address.Unmap()) })
	}
	return slices.Contains(e.Hosts, host)
}

// newCheckedDial checks each address just before connecting to it, so that DNS cannot change its answer in between.
func (e Exemptions) newCheckedDial(dialer net.Dialer) DialFunc {
	return func(ctx context.Context, network, hostPort string) (net.Conn, error) {
		checkedDialer := dialer
		checkedDialer.Control = func(_, resolved string, _ syscall.RawConn) error {
			target, err := netip.ParseAddrPort(resolved)
			if err != nil {
				return err
			}
			return e.checkAddress(hostname.FromURL(&url.URL{Host: hostPort}), target.Addr())
		}
		return checkedDialer.DialContext(ctx, network, hostPort)
	}
}

// checkAddress refuses an address of host that is neither public nor exempt.
func (e Exemptions) checkAddress(host string, address netip.Addr) error {
	isPublic := getGuardian().SafeAddr(address) == nil
	if isPublic || e.containsHost(host) || e.containsHost(address.String()) {
		return nil
	}
	return &privateAddressError{host: host, address: address.String()}
}

// checkName refuses an IP address, and a name that only a private network resolves, such as printer.local.
func (e Exemptions) checkName(host string) error {
	hasPrivateSuffix := slices.ContainsFunc(privateSuffixes, func(suffix string) bool { return hostname.Within(host, suffix) })
	isPublicName := strings.Contains(host, ".") && !hasPrivateSuffix && !hostname.IsAddress(host)
	if isPublicName || e.containsHost(host) {
		return nil
	}
	return &privateAddressError{host: host, address: host}
}

type privateAddressError struct{ host, address string }

func (e *privateAddressError) Error() string {
	subject := e.host + " is"
	if e.address != e.host {
		subject = fmt.Sprintf("%s resolves to %s, which is", e.host, e.address)
	}
	return "refused: " + subject + " not a public address; if you trust it, add the host or its range to NOD_ALLOW_PRIVATE"
}
