package fuzzy

import "testing"

func TestFindClosest(t *testing.T) {
	known := []string{"place_order", "subscribe", "transactions", "search"}
	for name, expected := range map[string]string{
		"Place-Order": "place_order", "plase_ordr": "place_order", "transactons": "transactions", "place": "", "describe": "", "": "",
		"serach": "search", "scorch": "",
	} {
		if actual := FindClosest(name, known); actual != expected {
			t.Errorf("FindClosest(%q) is %q, expected %q", name, actual, expected)
		}
	}
}
