// Package hours models opening hours, and evaluates them in a time zone. It does no network I/O.
package hours

import (
	"cmp"
	"slices"
	"time"
)

// MinutesInDay is the Close of a Span that ends at midnight.
const MinutesInDay = 24 * 60

// The dates of a Season or an Exception that is open at one end.
const (
	NoStart = "0001-01-01"
	NoEnd   = "9999-12-31"
)

// Hours are a location's opening hours. An Exception overrides a Season, which overrides Week.
type Hours struct {
	Zone       *time.Location // nil if not given
	Week       [7]Day         // indexed by time.Weekday
	Seasons    []Season
	Exceptions []Exception
	Notes      string // prose, which can add hours
}

// A Day is the times that a location opens on one day; none if it stays closed.
type Day struct {
	Spans   []Span
	Unknown bool
}

// A Span is one opening, in minutes after midnight. Close exceeds MinutesInDay if it runs overnight.
type Span struct{ Open, Close int }

// A Season is weekly hours that apply from one date through another, as YYYY-MM-DD.
type Season struct {
	From, Through string
	Week          [7]Day // a weekday that the season does not list is Unknown
	// IsComplete says that a weekday which neither a season nor Hours.Week lists is closed.
	IsComplete bool
}

// An Exception replaces the usual hours from one date through another, as YYYY-MM-DD.
type Exception struct {
	From, Through string
	Weekdays      []time.Weekday // only these days, if any
	Day
	Reason string
}

// DayOn returns the hours of a calendar date.
func (h *Hours) DayOn(date time.Time) Day {
	if len(h.Exceptions) == 0 && len(h.Seasons) == 0 {
		return h.Week[date.Weekday()]
	}
	dateText := date.Format(time.DateOnly)
	if day, found := h.findExceptionDay(dateText, date.Weekday()); found {
		return day
	}
	return h.findUsualDay(dateText, date.Weekday())
}

// WeekOn returns the weekly hours that are in effect on a date, given as YYYY-MM-DD. It ignores Exceptions.
func (h *Hours) WeekOn(date string) [7]Day {
	var week [7]Day
	for weekday := range time.Weekday(len(week)) {
		week[weekday] = h.findUsualDay(date, weekday)
	}
	return week
}

// comparePeriods orders two periods that share a date, the inner one first: Christmas Eve before all of December.
func comparePeriods(from, through, otherFrom, otherThrough string) int {
	return cmp.Or(cmp.Compare(otherFrom, from), cmp.Compare(through, otherThrough))
}

// findExceptionDay applies the innermost exceptions of a date. Several for one period add up, unless one has no spans.
func (h *Hours) findExceptionDay(date string, weekday time.Weekday) (Day, bool) {
	var innermost *Exception
	var day Day
	for index := range h.Exceptions {
		exception := &h.Exceptions[index]
		isOtherWeekday := len(exception.Weekdays) > 0 && !slices.Contains(exception.Weekdays, weekday)
		if date < exception.From || date > exception.Through || isOtherWeekday {
			continue
		}
		order := -1
		if innermost != nil {
			order = comparePeriods(exception.From, exception.Through, innermost.From, innermost.Through)
		}
		switch {
		case order > 0, order == 0 && len(day.Spans) == 0:
		case order < 0, len(exception.Spans) == 0:
			innermost = exception
			day = Day{Spans: slices.Clone(exception.Spans), Unknown: exception.Unknown}
		default:
			day.Spans = append(day.Spans, exception.Spans...)
		}
	}
	day.Normalize()
	return day, innermost != nil
}

func (h *Hours) findUsualDay(date string, weekday time.Weekday) Day {
	var innermost *Season
	day := h.Week[weekday]
	for index := range h.Seasons {
		season := &h.Seasons[index]
		switch {
		case date < season.From || date > season.Through:
		case season.Week[weekday].Unknown:
			day.Unknown = day.Unknown && !season.IsComplete
		case innermost == nil || comparePeriods(season.From, season.Through, innermost.From, innermost.Through) < 0:
			innermost = season
			day = season.Week[weekday]
		}
	}
	return day
}

// Normalize sorts the spans and removes duplicates.
func (d *Day) Normalize() {
	slices.SortFunc(d.Spans, func(a, b Span) int { return cmp.Or(a.Open-b.Open, a.Close-b.Close) })
	d.Spans = slices.Compact(d.Spans)
}

// Clock returns a span's ends as HH:MM. The whole day is 00:00 to 23:59.
func (s Span) Clock() (opens, closes string) {
	if s == (Span{Open: 0, Close: MinutesInDay}) {
		s.Close--
	}
	return formatClock(s.Open), formatClock(s.Close)
}

func formatClock(minutes int) string {
	return time.Time{}.Add(time.Duration(minutes) * time.Minute).Format("15:04")
}

// Size estimates the memory that the hours hold, in bytes.
func (h *Hours) Size() int {
	if h == nil {
		return 0
	}
	size := 320 + 160*len(h.Exceptions) + countSpanBytes(&h.Week)
	for index := range h.Seasons {
		size += 288 + countSpanBytes(&h.Seasons[index].Week)
	}
	return size
}

func countSpanBytes(week *[7]Day) int {
	byteCount := 0
	for _, day := range week {
		byteCount += 16 * cap(day.Spans)
	}
	return byteCount
}
