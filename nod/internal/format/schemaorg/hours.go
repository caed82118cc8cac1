package schemaorg

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"golang.org/x/text/language"

	"github.com/nodmcp/nod-mcp/nod/hours"
	"github.com/nodmcp/nod-mcp/nod/internal/jsondoc"
	"github.com/nodmcp/nod-mcp/nod/model"
)

const (
	// maxPeriodCount bounds the seasons, and the exceptions, of one location. Every evaluation of its hours scans them.
	maxPeriodCount = 100
	// maxSpanCount bounds the distinct openings of one weekday.
	maxSpanCount = 48
	// minSeasonLength separates a season from a holiday: a shorter period says nothing about the days that it omits.
	minSeasonLength = 14 * 24 * time.Hour
	// westernmostOffset is how far the last time zone to finish a date is behind UTC.
	westernmostOffset = 12 * time.Hour
)

// An hoursReader collects the opening hours of one location.
type hoursReader struct {
	hours.Hours
	graph     *graph
	languages []string // for day names, as words.ParseWeekday takes them
	today     string   // a period that ended before it has expired everywhere

	hasWeeklyHours bool
	unread         []string
}

// readHours reads both of schema.org's notations, neither of which has a time zone. It returns nil if no hours are in effect or ahead.
func (r *reader) readHours(location *node, address model.Address) *hours.Hours {
	regular := location.listValues("openingHours", "openingHoursSpecification")
	special := location.listValues("specialOpeningHoursSpecification")
	if len(regular)+len(special) == 0 {
		return nil
	}
	h := &hoursReader{
		graph:     r.graph,
		languages: listLanguages(r.language, address),
		today:     r.now.UTC().Add(-westernmostOffset).Format(time.DateOnly),
	}
	for index, value := range slices.Concat(regular, special) {
		h.addValue(value, index >= len(regular))
	}
	if len(h.unread) > 0 {
		r.AddWarning("Opening hours could not be read: %.120q.", strings.Join(slices.Compact(h.unread), "; "))
	}
	return h.finish()
}

// listLanguages returns the page's language and the main language of the address's country.
func listLanguages(pageLanguage string, address model.Address) []string {
	country, _ := address.FindRegion()
	pageBase, _, _ := language.Make(pageLanguage).Raw()
	countryBase, _ := language.Make("und-" + hours.ParseCountry(country)).Base()
	return []string{pageBase.String(), countryBase.String()}
}

func (h *hoursReader) addValue(value jsondoc.Value, isSpecial bool) {
	specification := h.graph.resolve(value)
	if specification != nil && specification.readText("@value") == "" {
		if !h.addSpecification(specification, isSpecial) {
			h.unread = append(h.unread, "an openingHoursSpecification")
		}
		return
	}
	text := h.graph.readLiteral(value)
	if strings.Trim(text, ", ") == "" || isSpecial {
		return
	}
	h.hasWeeklyHours = true
	if week, isRead := parseWeekText(h.Week, text, h.languages); isRead {
		h.Week = week
	} else {
		h.unread = append(h.unread, text)
	}
}

// addSpecification reads an OpeningHoursSpecification, and reports whether it could.
func (h *hoursReader) addSpecification(specification *node, isSpecial bool) bool {
	from, isFromRead := parseDate(specification.readText("validFrom"), hours.NoStart)
	through, isThroughRead := parseDate(specification.readText("validThrough"), hours.NoEnd)
	if isThroughRead && through < h.today {
		return true
	}
	weekdays, namesDays, areDaysRead := h.readWeekdays(specification)
	day, isDayRead := parseDay(specification.readText("opens"), specification.readText("closes"))
	isDated := from != hours.NoStart || through != hours.NoEnd
	switch {
	case !isFromRead || !isThroughRead || !areDaysRead:
		return false
	case namesDays && len(weekdays) == 0, isSpecial && !isDated:
		return true // public holidays, whose dates are not known
	case !isDated:
		h.hasWeeklyHours = h.hasWeeklyHours || namesDays
		addSpans(&h.Week, weekdays, day)
		return namesDays && isDayRead
	case len(h.Seasons) == maxPeriodCount || len(h.Exceptions) == maxPeriodCount:
		return false
	case !isSpecial && namesDays && isDayRead && isSeason(from, through):
		addSpans(&h.findSeason(from, through).Week, weekdays, day)
	default:
		// Unreadable times make their dates unknown, and leave the regular hours as they are.
		h.Exceptions = append(h.Exceptions, hours.Exception{
			From: from, Through: through, Weekdays: weekdays, Day: day, Reason: specification.readText("name", "description"),
		})
	}
	return true
}

func (h *hoursReader) readWeekdays(specification *node) (weekdays []time.Weekday, namesDays, isRead bool) {
	values := specification.listValues("dayOfWeek")
	for _, value := range values {
		name := cmp.Or(h.graph.readLiteral(value), h.graph.resolve(value).readText("@id"))
		if strings.Contains(name, ":") {
			name = trimVocabulary(name)
		}
		if name == "PublicHolidays" {
			continue
		}
		named, isNameRead := parseWeekdayList(name, h.languages)
		if !isNameRead {
			return nil, true, false
		}
		weekdays = append(weekdays, named...)
	}
	slices.Sort(weekdays)
	return slices.Compact(weekdays), len(values) > 0, true
}

func addSpans(week *[7]hours.Day, weekdays []time.Weekday, day hours.Day) {
	for _, weekday := range weekdays {
		week[weekday].Spans = append(week[weekday].Spans, day.Spans...)
		week[weekday].Unknown = day.Unknown
	}
}

func isSeason(from, through string) bool {
	start, _ := time.Parse(time.DateOnly, from)
	end, _ := time.Parse(time.DateOnly, through)
	return end.Sub(start) >= minSeasonLength
}

// findSeason returns the season with these dates, and adds it if it is new.
func (h *hoursReader) findSeason(from, through string) *hours.Season {
	index := slices.IndexFunc(h.Seasons, func(season hours.Season) bool { return season.From == from && season.Through == through })
	if index >= 0 {
		return &h.Seasons[index]
	}
	season := hours.Season{From: from, Through: through}
	for weekday := range season.Week {
		season.Week[weekday].Unknown = true
	}
	h.Seasons = append(h.Seasons, season)
	return &h.Seasons[len(h.Seasons)-1]
}

func (h *hoursReader) finish() *hours.Hours {
	isComplete := len(h.unread) == 0
	hasSpans := false
	for weekday := range h.Week {
		day := &h.Week[weekday]
		day.Normalize()
		if len(day.Spans) > maxSpanCount {
			*day = hours.Day{Unknown: true}
		}
		day.Spans = slices.Clone(day.Spans) // releases the capacity that duplicates took
		hasSpans = hasSpans || len(day.Spans) > 0
		// An entry that was not read may have been about this day.
		day.Unknown = len(day.Spans) == 0 && (day.Unknown || !isComplete || !h.hasWeeklyHours)
	}
	for index := range h.Seasons {
		season := &h.Seasons[index]
		season.IsComplete = isComplete && !h.hasWeeklyHours
		for weekday := range season.Week {
			season.Week[weekday].Normalize()
		}
	}
	if !hasSpans && len(h.Seasons)+len(h.Exceptions) == 0 {
		return nil
	}
	// A copy, so that the manifest does not keep the graph in memory.
	return new(h.Hours)
}

// parseDate returns the YYYY-MM-DD that starts text, or fallback if text is empty.
func parseDate(text, fallback string) (date string, isRead bool) {
	if text == "" {
		return fallback, true
	}
	date = text[:min(len(text), len(time.DateOnly))]
	return date, hours.IsDate(date)
}
