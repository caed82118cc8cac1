package safehttp

import (
	"net/netip"
	"strings"
	"testing"

	"github.com/nodmcp/nod-mcp/nod/internal/expect"
)

// These tests open no connection.

func TestCheckAddress(t *testing.T) {
	exemptions := Exemptions{Hosts: []string{"trusted.example"}, Ranges: []netip.Prefix{netip.MustParsePrefix("10.9.0.0/16")}}
	for address := range strings.FieldsSeq(`0.0.0.1 10.0.0.0 10.255.255.255 100.64.0.0 100.127.255.255 127.0.0.2 169.254.0.1 172.16.0.0
		172.31.255.255 192.168.0.1 198.18.0.1 224.0.0.1 255.255.255.255 ::1 ::ffff:10.0.0.1 64:ff9b::a00:1 2002:a00:1:: fc00::1`) {
		expect.Error(t, exemptions.checkAddress("shop.example", netip.MustParseAddr(address)), address, "NOD_ALLOW_PRIVATE")
		expect.Equal(t, exemptions.checkAddress("trusted.example", netip.MustParseAddr(address)), nil)
	}
	for address := range strings.FieldsSeq("9.255.255.255 11.0.0.0 100.63.255.255 100.128.0.0 172.32.0.0 198.20.0.0 10.9.1.2") {
		expect.Equal(t, exemptions.checkAddress("shop.example", netip.MustParseAddr(address)), nil)
	}
}

func TestCheckName(t *testing.T) {
	exemptions := Exemptions{Hosts: []string{"shop.internal"}}
	for host := range strings.FieldsSeq("10.0.0.1 0x0a.1 2130706433 ::1 printer.local intranet router.home.arpa") {
		expect.Error(t, exemptions.checkName(host), host, "NOD_ALLOW_PRIVATE")
	}
	for host := range strings.FieldsSeq("shop.example shop.internal local.example") {
		expect.Equal(t, exemptions.checkName(host), nil)
	}
}
