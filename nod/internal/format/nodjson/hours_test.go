package nodjson_test

import (
	"testing"
	"time"

	"github.com/nodmcp/nod-mcp/nod/hours"
	"github.com/nodmcp/nod-mcp/nod/internal/expect"
	"github.com/nodmcp/nod-mcp/nod/internal/fakeweb"
	"github.com/nodmcp/nod-mcp/nod/internal/sample"
)

func TestParseReadsOpeningHours(t *testing.T) {
	schedule := parseManifest(sample.WithBusiness(`"locations":[{"hours":{"timezone":"America/New_York","regular":{
		"monday":[{"open":"17:00","close":"22:00"},{"open":"11:00","close":"14:00"}],
		"tuesday":"closed","wednesday":{"open":"00:00","close":"23:59"},
		"thursday":{"open":"00:00","close":"10:00"},"friday":{"open":"soon"},"saturday":{"open":"20:00","close":"04:00"}},
		"exceptions":[{"date":"2027-03-08","status":"closed"},
		{"date":"2027-03-09","status":"modified","open":"10:00","close":"11:00"},{"date":"2027-03-07","status":"closed"}]}}]`,
	)).Business.Locations[0].Hours
	const layout = "01-02 15:04"
	for moment, expected := range map[string]string{
		"03-01 10:59": "closed 03-01 11:00", // a Monday
		"03-01 11:00": "open 03-01 14:00",
		"03-01 14:00": "closed 03-01 17:00",
		"03-01 22:00": "closed 03-03 00:00",
		"03-03 23:59": "open 03-04 10:00", // all day, running on into the next
		"03-04 10:00": "closed",           // the next day can't be read
		"03-05 12:00": "unknown",
		"03-07 03:59": "open 03-07 04:00", // overnight into a holiday
		"03-07 04:00": "closed 03-09 10:00",
		"03-08 12:00": "closed 03-09 10:00",
		"03-14 03:30": "open 03-14 04:00", // the night that the clocks go forward
	} {
		at := expect.Must(time.ParseInLocation("2006 "+layout, "2027 "+moment, schedule.Zone))
		status := schedule.At(at.UTC())
		actual := string(status.State)
		if !status.Until.IsZero() {
			actual += " " + status.Until.Format(layout)
		}
		if actual != expected {
			t.Errorf("at %s: %s, expected %s", moment, actual, expected)
		}
	}
}

func TestOpenStateIsUnknownWithoutReliableHours(t *testing.T) {
	const allDay, night = `"regular":{"monday":{"open":"00:00","close":"23:59"}}`, `"regular":{"monday":{"open":"01:00","close":"02:00"}}`
	for members, expected := range map[string]hours.OpenState{
		`"timezone":"UTC",` + allDay:                       hours.Open,
		`"timezone":"UTC",` + night:                        hours.Closed,
		`"timezone":"UTC","notes":"Lunch too",` + night:    hours.OpenUnknown,
		`"timezone":"Local",` + allDay:                     hours.OpenUnknown,
		`"timezone":"Mars/Olympus",` + allDay:              hours.OpenUnknown,
		`"timezone":"UTC","regular":{"weekdays":"9 to 5"}`: hours.OpenUnknown,
		allDay: hours.OpenUnknown,
	} {
		m := parseManifest(sample.WithBusiness(`"locations":[{"hours":{` + members + `}}]`))
		if actual := m.Business.OpenAt(fakeweb.Start); actual != expected {
			t.Errorf("%s: %s, expected %s", members, actual, expected)
		}
	}
}
