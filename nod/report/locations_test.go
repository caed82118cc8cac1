package report

import (
	"testing"
	"time"

	"github.com/nodmcp/nod-mcp/nod/hours"
	"github.com/nodmcp/nod-mcp/nod/internal/expect"
	"github.com/nodmcp/nod-mcp/nod/model"
)

func TestNewLocationUsesLocalDateAndCurrentSeason(t *testing.T) {
	var week [7]hours.Day
	week[time.Tuesday].Spans = []hours.Span{{Open: 7 * 60, Close: 17 * 60}}
	location := &model.Location{Address: model.Address{Country: "JP"}, Hours: &hours.Hours{
		Seasons:    []hours.Season{{From: "2027-01-12", Through: "2027-03-31", Week: week}},
		Exceptions: []hours.Exception{{From: "2027-01-11", Through: "2027-01-11"}, {From: "2027-02-01", Through: hours.NoEnd, Reason: "Moving"}},
	}}
	now := time.Date(2027, time.January, 11, 23, 0, 0, 0, time.UTC)
	expect.Equal(t, newLocation(location, now, &Notices{}), Location{
		Address:    "JP",
		Hours:      "Mon closed; Tue 07:00-17:00; Wed-Sun closed (through 2027-03-31)",
		Exceptions: "2027-02-01 onwards closed (Moving)",
		Now:        "open until Tue 17:00",
		LocalTime:  "Tue 2027-01-12 08:00 +09:00",
	})
	location.Address.Country = "US"
	expect.Equal(t, newLocation(location, now, &Notices{}).LocalTime, "")
}
