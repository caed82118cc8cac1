package hours

import (
	"slices"
	"testing"
	"time"
)

func buildDailyHours(opens, closes int) *Hours {
	schedule := &Hours{}
	for weekday := range schedule.Week {
		schedule.Week[weekday].Spans = []Span{{Open: opens * 60, Close: closes * 60}}
	}
	return schedule
}

func TestAtNeedsEveryCandidateZoneToAgree(t *testing.T) {
	for _, test := range []struct {
		country, state string
		utcHour        int
		expected       OpenState
		hasUntil       bool
	}{
		{country: "JP", utcHour: 1, expected: Open, hasUntil: true},
		{country: "Deutschland", utcHour: 7, expected: Closed, hasUntil: true},
		{country: "U.S.A.", state: "California", utcHour: 17, expected: Open, hasUntil: true},
		{country: "CAN", state: "CA-NS", utcHour: 13, expected: Open, hasUntil: true},
		{country: "US", state: "FL", utcHour: 14, expected: OpenUnknown},
		{country: "US", state: "FL", utcHour: 15, expected: Open},
		{country: "US", utcHour: 15, expected: OpenUnknown},
		{country: "Atlantis", utcHour: 12, expected: OpenUnknown},
	} {
		instant := time.Date(2027, time.January, 12, test.utcHour, 0, 0, 0, time.UTC)
		status := buildDailyHours(9, 17).At(instant, FindZones(test.country, test.state)...)
		if status.State != test.expected || status.Until.IsZero() == test.hasUntil {
			t.Errorf("%+v: status is %+v", test, status)
		}
	}
}

func TestAtIsOpenInAnyZoneWhenAlwaysOpen(t *testing.T) {
	if state := buildDailyHours(0, 24).At(time.Now(), FindZones("", "")...).State; state != Open {
		t.Errorf("state is %s, expected %s", state, Open)
	}
}

func TestAtLocalTimeIgnoresZoneAndCarriesOvernight(t *testing.T) {
	for hour, expected := range map[int]OpenState{1: Open, 2: Closed, 18: Open} {
		wallClock := time.Date(2027, time.January, 12, hour, 0, 0, 0, LoadZone("Asia/Tokyo"))
		if state := buildDailyHours(18, 26).AtLocalTime(wallClock); state != expected {
			t.Errorf("state at %d:00 is %s, expected %s", hour, state, expected)
		}
	}
}

func TestDayOnAppliesInnermostException(t *testing.T) {
	morning := []Span{{Open: 540, Close: 720}}
	schedule := buildDailyHours(9, 17)
	schedule.Exceptions = []Exception{
		{From: "2027-12-20", Through: "2027-12-31"},
		{From: "2027-12-24", Through: "2027-12-24", Spans: morning},
	}
	for dayOfMonth, expected := range map[int][]Span{19: schedule.Week[0].Spans, 23: nil, 24: morning} {
		if spans := schedule.DayOn(time.Date(2027, time.December, dayOfMonth, 0, 0, 0, 0, time.UTC)).Spans; !slices.Equal(spans, expected) {
			t.Errorf("spans on December %d are %v, expected %v", dayOfMonth, spans, expected)
		}
	}
}

func TestEveryListedZoneLoads(t *testing.T) {
	for key, entry := range loadRegions() {
		if zones := entry.loadZones(); len(zones) == 0 || slices.Contains(zones, nil) {
			t.Errorf("region %q has zones %v, expected at least one and no nil", key, zones)
		}
	}
}
