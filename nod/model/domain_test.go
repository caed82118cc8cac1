package model

import "testing"

func FuzzDomain(f *testing.F) {
	for _, seed := range []string{"https://Shop.Example.:8443/a", "bücher.example", "a@127.0.0.1", "[::1]:80"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, input string) {
		d, err := ParseDomain(input)
		if err != nil {
			return
		}
		reparsed, err := ParseDomain(d.String())
		if err != nil || reparsed != d || HostOf(d.URL("/")) != d.host {
			t.Fatalf("%q gives %q, which reads back as %q (%v)", input, d, reparsed, err)
		}
	})
}
