package report

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/nodmcp/nod-mcp/nod/hours"
	"github.com/nodmcp/nod-mcp/nod/internal/sanitize"
	"github.com/nodmcp/nod-mcp/nod/model"
)

const (
	maxLocations   = 10
	maxExceptions  = 3
	maxSpans       = 6
	maxReasonBytes = 100
	// maxWeekdayOnlyDelay is how far ahead a weekday alone identifies a date.
	maxWeekdayOnlyDelay = 6 * 24 * time.Hour
)

// A Location is a model.Location with its hours as text.
type Location struct {
	Name       string `json:"name,omitempty"`
	Address    string `json:"address,omitempty"`
	Phone      string `json:"phone,omitempty"`
	Hours      string `json:"hours,omitempty"`
	Exceptions string `json:"exceptions,omitempty"`
	Notes      string `json:"hours_notes,omitempty"`
	Now        string `json:"now,omitempty"`
	LocalTime  string `json:"local_time,omitempty"`
	BookingURL string `json:"booking_url,omitempty"`
	OrderURL   string `json:"order_url,omitempty"`
}

func newLocations(locations []model.Location, now time.Time, notices *Notices) []Location {
	if omittedCount := len(locations) - maxLocations; omittedCount > 0 {
		notices.addOmitted("%d more locations; use lookup_nod with select, such as $..locations[?@.address.city=='Lyon'].", omittedCount)
	}
	var views []Location
	for index := range min(len(locations), maxLocations) {
		views = append(views, newLocation(&locations[index], now, notices))
	}
	return views
}

func newLocation(location *model.Location, now time.Time, notices *Notices) Location {
	address := &location.Address
	view := Location{
		Name:       location.Name,
		Address:    joinNonEmpty(", ", address.Street, address.City, joinNonEmpty(" ", address.State, address.PostalCode), address.Country),
		Phone:      location.Phone,
		BookingURL: location.BookingURL,
		OrderURL:   location.OrderURL,
	}
	// If the zone is not settled, this is the time in one of the candidates, which is close enough to select the season.
	localTime, isSettled := location.LocalTime(now)
	if isSettled {
		view.LocalTime = localTime.Format("Mon 2006-01-02 15:04 -07:00")
	}
	if schedule := location.Hours; schedule != nil {
		today := localTime.Format(time.DateOnly)
		view.Hours = describeCurrentWeek(schedule, today)
		view.Exceptions = describeExceptions(schedule, today)
		view.Notes = notices.truncateProse(schedule.Notes, maxProseBytes, "a note on hours")
		view.Now = describeStatus(location, now, isSettled)
	}
	return view
}

func writeLocations(w *textWriter, locations []Location) {
	if len(locations) > 0 {
		w.writeHeading("Locations")
	}
	for _, location := range locations {
		w.writeLine("  - ", cmp.Or(joinNonEmpty("; ", location.Name, location.Address, location.Phone), "(unnamed)"))
		w.writeField("    Hours", location.Hours)
		w.writeField("    Exceptions", location.Exceptions)
		w.writeField("    Notes", location.Notes)
		w.writeField("    Now", location.Now)
		w.writeField("    Local time", location.LocalTime)
		w.writeField("    Book at", location.BookingURL)
		w.writeField("    Order at", location.OrderURL)
	}
}

func describeCurrentWeek(schedule *hours.Hours, today string) string {
	description := describeWeek(schedule.WeekOn(today), true)
	seasonEnd := hours.NoEnd
	for _, season := range schedule.Seasons {
		if season.From <= today && today <= season.Through {
			seasonEnd = min(seasonEnd, season.Through)
		}
	}
	if seasonEnd != hours.NoEnd {
		description += " (through " + seasonEnd + ")"
	}
	if schedule.Zone != nil {
		description += " (" + schedule.Zone.String() + ")"
	}
	return description
}

// describeWeek starts on Monday, and writes consecutive equal days as a range.
func describeWeek(fromSunday [7]hours.Day, showsUnknown bool) string {
	getWeekday := func(index int) time.Weekday { return time.Weekday((index + 1) % len(fromSunday)) }
	var runs []string
	start := 0
	for end := range fromSunday {
		day := fromSunday[getWeekday(end)]
		next := fromSunday[getWeekday(end+1)]
		if end < len(fromSunday)-1 && next.Unknown == day.Unknown && slices.Equal(next.Spans, day.Spans) {
			continue
		}
		if showsUnknown || !day.Unknown {
			names := abbreviateWeekday(getWeekday(start)) + textIf(end > start, "-"+abbreviateWeekday(getWeekday(end)))
			runs = append(runs, names+" "+describeDay(day))
		}
		start = end + 1
	}
	return strings.Join(runs, "; ")
}

func abbreviateWeekday(weekday time.Weekday) string { return weekday.String()[:3] }

func describeDay(day hours.Day) string {
	if day.Unknown {
		return "unknown"
	}
	var spans []string
	for _, span := range day.Spans[:min(len(day.Spans), maxSpans)] {
		opens, closes := span.Clock()
		spans = append(spans, opens+"-"+closes)
	}
	return cmp.Or(strings.Join(spans, ", "), "closed") + textIf(len(day.Spans) > maxSpans, ", …")
}

// describeExceptions gives the next few exceptions that have not ended and seasons that have not started.
func describeExceptions(schedule *hours.Hours, today string) string {
	type period struct {
		from, through string
		describeHours func() string
	}
	var periods []period
	for index := range schedule.Exceptions {
		if exception := &schedule.Exceptions[index]; exception.Through >= today {
			describeHours := func() string { return describeExceptionHours(exception) }
			periods = append(periods, period{from: exception.From, through: exception.Through, describeHours: describeHours})
		}
	}
	for index := range schedule.Seasons {
		if season := &schedule.Seasons[index]; season.From > today {
			describeHours := func() string { return "[" + describeWeek(season.Week, false) + "]" }
			periods = append(periods, period{from: season.From, through: season.Through, describeHours: describeHours})
		}
	}
	slices.SortStableFunc(periods, func(a, b period) int { return strings.Compare(a.from, b.from) })
	var parts []string
	for _, next := range periods[:min(len(periods), maxExceptions)] {
		parts = append(parts, describeDates(next.from, next.through)+" "+next.describeHours())
	}
	return strings.Join(parts, "; ") + textIf(len(periods) > maxExceptions, "; more through select")
}

func describeDates(from, through string) string {
	switch {
	case from == through:
		return from
	case from == hours.NoStart:
		return "until " + through
	case through == hours.NoEnd:
		return from + " onwards"
	}
	return from + " to " + through
}

func describeExceptionHours(exception *hours.Exception) string {
	var weekdays []string
	for _, weekday := range exception.Weekdays {
		weekdays = append(weekdays, abbreviateWeekday(weekday))
	}
	reason := textIf(exception.Reason != "", "("+sanitize.Truncate(exception.Reason, maxReasonBytes)+")")
	return joinNonEmpty(" ", strings.Join(weekdays, ","), describeDay(exception.Day), reason)
}

func describeStatus(location *model.Location, now time.Time, isZoneSettled bool) string {
	status := location.StatusAt(now)
	if status.State == hours.OpenUnknown {
		return "unknown" + textIf(!isZoneSettled, ", as no time zone is given and the address allows several")
	}
	layout := "Mon 15:04"
	if status.Until.Sub(now) > maxWeekdayOnlyDelay {
		layout = "Mon 2 Jan 15:04"
	}
	until := status.Until.Format(layout)
	if status.State == hours.Open {
		return "open" + textIf(!status.Until.IsZero(), " until "+until)
	}
	caveat := textIf(location.Hours.Notes != "", " (by the listed hours; the notes may add some)")
	return "closed" + textIf(!status.Until.IsZero(), ", opens "+until) + caveat
}
