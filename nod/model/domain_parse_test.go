package model_test

import (
	"testing"

	"github.com/nodmcp/nod-mcp/nod/internal/expect"
	"github.com/nodmcp/nod-mcp/nod/model"
)

func TestParseDomainNormalizesInput(t *testing.T) {
	for input, expected := range map[string]string{
		"  SHOP.Example.\t": "shop.example", "HTTPS://shop.example/a@b?c#d": "shop.example", "http://shop.example:80": "shop.example",
		"shop.example:443": "shop.example", "shop.example:8443/": "shop.example:8443", "Bücher.example": "xn--bcher-kva.example",
		"ｓｈｏｐ。example": "shop.example", "demo.localhost:3456": "demo.localhost",
	} {
		expect.Equal(t, expect.Must(model.ParseDomain(input)).String(), expected)
	}
	for input, cause := range map[string]string{
		"": "not a host name", "a b.example": "not a host name", "a..example": "not a host name",
		"shop": "single label", "localhost.": "single label", "me:hunter2@shop.example": "user name", "shop.example:99999": "port",
		"127.0.0.1": "IP address", "[::ffff:127.0.0.1]": "", "2130706433": "IP address",
		"0x7f.0x1": "IP address", "１２７.０.０.１": "IP address",
	} {
		_, err := model.ParseDomain(input)
		expect.Error(t, err, cause, "example.com")
		expect.Lacks(t, err.Error(), "hunter2")
	}
}

func TestIsSameSiteComparesRegistrableDomains(t *testing.T) {
	for domain, urls := range map[string]map[string]bool{
		"shop.example":     {"https://api.shop.example/x": true, "https://shop.example.evil.example/": false, "https://myshop.example/": false},
		"one.github.io":    {"https://two.github.io/": false},
		"www.shop.co.uk":   {"https://shop.co.uk": true, "https://other.co.uk": false},
		"bücher.example":   {"https://XN--BCHER-KVA.example./": true},
		"demo.a.localhost": {"https://b.localhost/": false},
	} {
		for address, expected := range urls {
			if actual := expect.Must(model.ParseDomain(domain)).IsSameSite(address); actual != expected {
				t.Errorf("%s.IsSameSite(%q) is %t", domain, address, actual)
			}
		}
	}
}
