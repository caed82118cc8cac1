package schemaorg

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/nodmcp/nod-mcp/nod/hours"
	"github.com/nodmcp/nod-mcp/nod/internal/format/words"
)

const (
	noon = 12 * 60
	// clockExpression matches 9, 9:00, 09:00:00, 9.00, 7h30, 19h, 9am, 9:30 p.m. and 9 Uhr.
	clockExpression = `\d{1,2}(?:(?:[:.hu]| h )\d\d(?::\d\d)?)?(?: ?(?:[ap]\.? ?m\b\.?|uhr\b|uur\b|hs?\b|u\b))?`
	wordExpression  = `(\pL+)(?:-feira)?\.?`
	// separators may stand between any two tokens.
	separators = " ,;:&/+|"
)

var (
	compileTimeRange = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(` + clockExpression + `) ?` + words.RangeSeparator + ` ?(` + clockExpression + `)`)
	})
	compileDayRange = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^` + wordExpression + `(?:(?: ?[-‐‑‒–—−~] ?| ` + words.RangeSeparator + ` )` + wordExpression + `)?`)
	})
	compileClock = sync.OnceValue(func() *regexp.Regexp {
		// An offset is dropped: the time is on the shop's own clock.
		return regexp.MustCompile(`^t?(\d{1,2})(?:[:.hu]?(\d\d)(?::\d\d(?:\.\d+)?)?)?(?:([ap])\.?m\.?|uhr|uur|hs?|u)?` +
			`(?:z|[+-]\d\d:?\d\d)?$`)
	})

	// buildPhraseReplacer rewrites phrases as the days and times that they mean.
	buildPhraseReplacer = sync.OnceValue(func() *strings.Replacer {
		return strings.NewReplacer(
			"every day", "daily", "7 days a week", "daily", "tous les jours", "daily", "todos los días", "daily", "tutti i giorni", "daily",
			"todos os dias", "daily", "elke dag", "daily", "weekdays", "monday-friday", "weekends", "saturday-sunday",
			"12 noon", "12pm", "noon", "12pm", "midnight", "12am",
		)
	})

	fillerWords = words.NewSet("and, from, open, und, von, et, de, du, le, y, e, da, dal, dalle, das, en, van")
	allWeek     = []time.Weekday{time.Sunday, time.Monday, time.Tuesday, time.Wednesday, time.Thursday, time.Friday, time.Saturday}
	allDay      = hours.Span{Open: 0, Close: hours.MinutesInDay}
)

// parseClock reads a time of day on a 12-hour or 24-hour clock, as minutes after midnight. It returns -1 for any other text.
func parseClock(text string) int {
	match := compileClock().FindStringSubmatch(strings.ReplaceAll(strings.ToLower(text), " ", ""))
	if match == nil {
		return -1
	}
	hour, _ := strconv.Atoi(match[1])
	minute, _ := strconv.Atoi(match[2]) // 0 if absent
	meridiem := match[3]
	if minute > 59 || hour*60+minute > hours.MinutesInDay || (meridiem == "a" && hour > 12) {
		return -1
	}
	if meridiem != "" {
		hour %= 12
	}
	if meridiem == "p" {
		hour += 12
	}
	return hour*60 + minute
}

// parseSpan reads two times. It refuses a 12-hour clock with am or pm left out: "10:00-6:00" is hardly a night shift.
func parseSpan(opens, closes string) (hours.Span, bool) {
	span, isValid := hours.NewSpan(parseClock(opens), parseClock(closes))
	hasOpenMeridiem := strings.ContainsAny(opens, "mM")
	hasCloseMeridiem := strings.ContainsAny(closes, "mM")
	hasUnpaddedHour := len(closes) == 1 || (len(closes) > 1 && strings.ContainsRune(":. ", rune(closes[1])))
	isLikelyAfternoon := !hasCloseMeridiem && hasUnpaddedHour && span.Close > hours.MinutesInDay && span.Open < noon+60
	return span, isValid && hasOpenMeridiem == hasCloseMeridiem && !isLikelyAfternoon
}

// parseDay reads the opens and closes of a specification. The day is Unknown if they cannot be read.
func parseDay(opens, closes string) (day hours.Day, isRead bool) {
	if span, isValid := parseSpan(opens, closes); isValid {
		return hours.Day{Spans: []hours.Span{span}}, true
	}
	// schema.org says that no opens means closed, and search engines document 00:00 to 00:00 for it.
	isClosed := opens == "" || (parseClock(opens) == 0 && parseClock(closes) == 0) || words.Closed.Equals(words.Split(opens))
	return hours.Day{Unknown: !isClosed}, isClosed
}

// cutWeekdays reads the day, the range of days or the filler word that starts text, which is in lower case.
func cutWeekdays(text string, languages []string) (weekdays []time.Weekday, rest string, isRead bool) {
	match := compileDayRange().FindStringSubmatch(text)
	if match == nil {
		return nil, text, false
	}
	rest = text[len(match[0]):]
	first, isFirstRead := words.ParseWeekday(words.Squeeze(match[1]), languages)
	switch {
	case !isFirstRead && words.EveryDay.Equals(words.Split(match[0])):
		return allWeek, rest, true
	case !isFirstRead:
		return nil, rest, fillerWords.Equals(words.Split(match[0]))
	case match[2] == "":
		return []time.Weekday{first}, rest, true
	}
	last, isLastRead := words.ParseWeekday(words.Squeeze(match[2]), languages)
	weekdays = []time.Weekday{first}
	for weekday := first; weekday != last; weekdays = append(weekdays, weekday) {
		weekday = (weekday + 1) % 7
	}
	return weekdays, rest, isLastRead
}

// addInferredLanguage puts the language of text's day names first, since a theme often leaves lang="en" on a page.
func addInferredLanguage(languages []string, text string) []string {
	return slices.Concat([]string{words.InferLanguage(words.Split(text))}, languages)
}

// parseWeekdayList reads a dayOfWeek such as "Monday", "Mo,We" or "mardi au samedi".
func parseWeekdayList(text string, languages []string) (weekdays []time.Weekday, isRead bool) {
	languages = addInferredLanguage(languages, text)
	for text = strings.ToLower(text); text != ""; text = strings.TrimLeft(text, separators) {
		var named []time.Weekday
		named, text, isRead = cutWeekdays(text, languages)
		if !isRead {
			return nil, false
		}
		weekdays = append(weekdays, named...)
	}
	return weekdays, len(weekdays) > 0
}

// A weekParser reads openingHours text: groups of days, each followed by its times.
type weekParser struct {
	week      [7]hours.Day
	languages []string
	days      []time.Weekday // the current group

	groupHasTimes bool
	anyHasTimes   bool
	isDaily       bool // times came before any day
}

// parseWeekText adds text such as "Mo-Fr 09:00-12:00,13:00-17:00 Sa 10:00-14:00" to a copy of week.
func parseWeekText(week [7]hours.Day, text string, languages []string) (extended [7]hours.Day, isRead bool) {
	p := &weekParser{week: week, languages: addInferredLanguage(languages, text)}
	text = buildPhraseReplacer().Replace(strings.ToLower(text))
	if text == "24/7" {
		text = "mo-su"
	}
	for text = strings.TrimLeft(text, separators); text != ""; text = strings.TrimLeft(text, separators) {
		text, isRead = p.readToken(text)
		if !isRead {
			return week, false
		}
	}
	// schema.org's "Mo-Su" alone means always open. Beside other days' times, a bare day could mean anything.
	isAlwaysOpen := !p.anyHasTimes && len(p.days) == len(allWeek)
	for _, weekday := range p.days {
		if isAlwaysOpen {
			p.week[weekday].Spans = []hours.Span{allDay}
		} else if !p.groupHasTimes {
			p.week[weekday].Unknown = true
		}
	}
	return p.week, true
}

func (p *weekParser) readToken(text string) (rest string, isRead bool) {
	if match := compileTimeRange().FindStringSubmatch(text); match != nil {
		span, isValid := parseSpan(match[1], match[2])
		if len(p.days) == 0 {
			p.days = allWeek
			p.isDaily = true
		}
		p.updateGroup(func(spans []hours.Span) []hours.Span { return append(spans, span) })
		return text[len(match[0]):], isValid
	}
	weekdays, rest, isRead := cutWeekdays(text, p.languages)
	if !isRead && !p.groupHasTimes && words.Closed.Equals(words.Split(text[:len(text)-len(rest)])) {
		p.updateGroup(func([]hours.Span) []hours.Span { return nil })
		return rest, len(p.days) > 0
	}
	if len(weekdays) == 0 {
		return rest, isRead
	}
	if p.groupHasTimes {
		p.days = nil
		p.groupHasTimes = false
	}
	p.days = append(p.days, weekdays...)
	slices.Sort(p.days)
	p.days = slices.Compact(p.days)
	// In "09:00-17:00 Mo-Fr" the times were already given to every day.
	return rest, isRead && !p.isDaily
}

func (p *weekParser) updateGroup(update func([]hours.Span) []hours.Span) {
	for _, weekday := range p.days {
		p.week[weekday].Spans = update(p.week[weekday].Spans)
	}
	p.groupHasTimes = true
	p.anyHasTimes = true
}
