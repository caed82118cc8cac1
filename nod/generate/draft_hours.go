package generate

import (
	"slices"
	"strings"
	"time"

	"github.com/nodmcp/nod-mcp/nod/hours"
	"github.com/nodmcp/nod-mcp/nod/internal/spec"
	"github.com/nodmcp/nod-mcp/nod/model"
)

// exceptionHorizonDays is how far ahead seasons and special hours are written out, since NOD has only single dates.
const exceptionHorizonDays = 366

type hoursJSON struct {
	TimeZone   string          `json:"timezone,omitempty"`
	Regular    orderedObject   `json:"regular,omitzero"`
	Exceptions []exceptionJSON `json:"exceptions,omitempty"`
	Notes      string          `json:"notes,omitempty"`
}

type spanJSON struct {
	Open  string `json:"open,omitempty"`
	Close string `json:"close,omitempty"`
}

type exceptionJSON struct {
	Date   string `json:"date"`
	Status string `json:"status"`
	spanJSON
}

// convertHours writes the week that is in effect at now as the regular one, and every later difference as an exception.
func (d *Draft) convertHours(location *model.Location, now time.Time) *hoursJSON {
	week := location.Hours.WeekOn(now.Format(time.DateOnly))
	converted := &hoursJSON{TimeZone: d.inferTimeZone(location), Exceptions: d.listExceptions(location.Hours, week, now)}
	var unknownDays []string
	for index, name := range spec.Weekdays {
		day := week[(int(time.Monday)+index)%len(week)]
		spans := convertSpans(day)
		switch {
		case day.Unknown:
			unknownDays = append(unknownDays, name)
		case len(spans) == 0:
			converted.Regular.setMember(name, "closed")
		case len(spans) == 1:
			converted.Regular.setMember(name, spans[0])
		default:
			converted.Regular.setMember(name, spans)
		}
	}
	if len(unknownDays) > 0 {
		// Without notes, agents would take a missing day for closed.
		dayList := strings.Join(unknownDays, ", ")
		converted.Notes = "Hours are not stated for " + dayList + "."
		d.addNote("The page does not give the hours of %s; add them to hours.regular, and remove hours.notes.", dayList)
	}
	return converted
}

// inferTimeZone returns "" unless the page names a zone, or the address can be in only one.
func (d *Draft) inferTimeZone(location *model.Location) string {
	if location.Hours.Zone != nil {
		return location.Hours.Zone.String()
	}
	zones := hours.FindZones(location.Address.FindRegion())
	if len(zones) != 1 {
		return ""
	}
	return d.inferFact("", zones[0].String(), "timezone", "the address")
}

func (d *Draft) listExceptions(schedule *hours.Hours, week [7]hours.Day, now time.Time) []exceptionJSON {
	var exceptions []exceptionJSON
	// It starts a day early, because the business's date can be behind that of now.
	for dayOffset := -1; dayOffset < exceptionHorizonDays; dayOffset++ {
		date := now.AddDate(0, 0, dayOffset)
		day := schedule.DayOn(date)
		regularDay := week[date.Weekday()]
		dateText := date.Format(time.DateOnly)
		switch {
		case day.Unknown == regularDay.Unknown && slices.Equal(day.Spans, regularDay.Spans):
		case day.Unknown:
			d.addNote("The page gives no hours for some coming dates, on which the draft has the regular ones; check hours.exceptions.")
		case len(day.Spans) == 0:
			exceptions = append(exceptions, exceptionJSON{Date: dateText, Status: "closed"})
		default:
			// An exception holds one span, and those of one date add up.
			for _, span := range convertSpans(day) {
				exceptions = append(exceptions, exceptionJSON{Date: dateText, Status: "modified", spanJSON: span})
			}
		}
	}
	return exceptions
}

func convertSpans(day hours.Day) []spanJSON {
	var spans []spanJSON
	for _, span := range day.Spans {
		opens, closes := span.Clock()
		spans = append(spans, spanJSON{Open: opens, Close: closes})
	}
	return spans
}
