package model

import "testing"

func TestFindRegionReadsPlainTextAddress(t *testing.T) {
	for street, expected := range map[string]string{
		"1 Main St, Salem, OR 97301":                 "US/OR",
		"1 Main St, Salem, OR, 97301, United States": "US/OR",
		"1 Kai, Hamburg, Germany":                    "Germany/",
		"1 Main St, Fresno, CA":                      "/",
		"1 Main St, Atlanta, Georgia":                "/",
	} {
		address := Address{Street: street}
		if country, state := address.FindRegion(); country+"/"+state != expected {
			t.Errorf("region of %q is %s/%s, expected %s", street, country, state, expected)
		}
	}
}
