package pagefacts

import (
	"regexp"
	"strings"
	"sync"
	"unicode"

	"golang.org/x/text/width"

	"github.com/nodmcp/nod-mcp/nod/internal/format/words"
)

var hoursHeadings = words.NewSet(`hours, opening, open, service times, serving times, ouverts, ouverte, abiertos, abierta, aperta, offen, business times
	trading times, store times, we're open, öffnungszeiten, geöffnet, sprechzeiten, sprechstunden, geschäftszeiten, bürozeiten
	praxiszeiten, horaires, horaire, heures d'ouverture, ouvert, ouverture, horario, horarios, abierto, abrimos, orari, orario, aperto
	aperti, apertura, aberto, funcionamento, openingstijden, openingsuren, geopend, öppettider, öppet, åbningstider, åpningstider
	aukioloajat, avoinna, godziny otwarcia, czynne, otevírací doba, nyitvatartás, ωράριο, часы работы, режим работы, 営業時間
	診療時間, 受付時間, 营业时间, 營業時間, 門診時間, 开放时间`)

// hoursExclusions mark times that are not when the business is open.
var hoursExclusions = words.NewSet(`happy hour, happy hours, check-in, check-out, checkin, checkout, shuttle, posted, live music
	trivia, karaoke, quiz, rsvp, tickets, webinar, concert, open house, open mic, grand opening, after hours, anreise
	abreise, チェックイン`)

var alwaysOpenPhrases = words.NewSet(`open 24 hours, open 24/7, open 24 hrs, 24 stunden geöffnet, ouvert 24h, abierto 24 horas
	abierto las 24 horas, aperto 24 ore, 24時間営業, 24小时营业, 24小時營業`)

// scheduleWords stand in a schedule beside days and times.
var scheduleWords = words.NewSet(`to, through, thru, and, from, am, pm, a, p, m, h, by appointment, only, holidays, public, bank, bis
	und, von, uhr, feiertag, feiertage, nach vereinbarung, du, au, le, et, de, y, e, al, dal, dalle, alle, feira, t, tot, en, u, uur
	ore, heures, horas, 	24 hours`)

var otherDayWords = words.NewSet(`nightly, weekdays, weekday, weekends, weekend, m-f, m-th, m-sa, m-sat, m-w, t-f, w-f, werktags, wochenende, 平日, 土日, 祝日, 月曜
	火曜, 水曜, 木曜, 金曜, 土曜, 日曜, 月 金, 月 土, 火 日, 星期, 週一, 週二, 週三, 週四, 週五, 週六, 週日, 周一, 周二, 周三, 周四
	周五, 周六, 周日, 周末`)

const (
	// unitExpression follows the hour or the minutes of a time: 9am, 9 Uhr, 9h30, 9時.
	unitExpression = `(?: ?(?:[ap]\.? ?m\b\.?|[ap]\b|uhr\b|uur\b|heures\b|horas\b|h(?:\d\d|rs|s)?\b|u(?:\d\d)?\b|[時时点點](?:\d\d?分|半)?))`
	hourExpression = `(?:[01]?\d|2[0-6])`
	timeExpression = hourExpression + `(?:[:.][0-5]\d` + unitExpression + `?|` + unitExpression + `)`
	cellExpression = hourExpression + `:[0-5]\d` + unitExpression + `?`
	endWords       = `midnight|late|close|minuit|midi`
	rangeInfix     = ` ?` + words.RangeSeparator + ` ?(?:ore |[上下]午|午[前後]|晚上|翌)?`
)

var (
	// compileTimeRange matches a range in which at least one end is certainly a time: "9am-5", "9-17 Uhr".
	// Two times with no separator are a table's cells: "9:00 17:00".
	compileTimeRange = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(?:` + timeExpression + rangeInfix + `(?:` + hourExpression + `|` + endWords + `)|` +
			hourExpression + rangeInfix + timeExpression + `|` + cellExpression + ` ` + cellExpression + `)`)
	})
	compileBareRange = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^` + hourExpression + rangeInfix + hourExpression + `(?:$|[ ,;|])`)
	})
	compileTime = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^` + hourExpression + `(?::[0-5]\d|(?:\.[0-5]\d)?` + unitExpression + `)`)
	})
)

// A timeKind is the strongest sign of a time of day in a line.
type timeKind uint8

const (
	timeNone      timeKind = iota
	timeSingle             // "from 5pm"
	timeBareRange          // "9-5"
	timeRange              // "9am-5pm"
)

func detectTime(line string) timeKind {
	if len(line) > maxHoursLineBytes || !strings.ContainsFunc(line, unicode.IsDigit) {
		return timeNone
	}
	if strings.ContainsFunc(line, func(character rune) bool { return character > unicode.MaxASCII }) {
		line = width.Fold.String(line)
	}
	line = strings.ReplaceAll(strings.ToLower(line), "noon", "12pm")
	kind := timeNone
	for index := range len(line) {
		// A digit after another, or after a currency sign, starts no time.
		if !isASCIIDigit(line[index]) || (index > 0 && (isASCIIDigit(line[index-1]) || endsInCurrency(line[:index]))) {
			continue
		}
		switch window := line[index:min(len(line), index+timeWindowBytes)]; {
		case !startsWithHour(window):
		case compileTimeRange().MatchString(window):
			return timeRange
		case compileBareRange().MatchString(window):
			kind = timeBareRange
		case kind == timeNone && compileTime().MatchString(window):
			kind = timeSingle
		}
	}
	return kind
}

// startsWithHour reports whether text starts with a number below 30 and has more after it. It spares most numbers the regular expressions.
func startsWithHour(text string) bool {
	digitCount := len(text) - len(strings.TrimLeft(text, "0123456789"))
	return digitCount < len(text) && (digitCount == 1 || (digitCount == 2 && text[0] < '3'))
}

func isASCIIDigit(character byte) bool { return character >= '0' && character <= '9' }

func endsInCurrency(text string) bool {
	return strings.HasSuffix(text, "$") || strings.HasSuffix(text, "£") || strings.HasSuffix(text, "€")
}

// A scheduleLine is one line of text, described by what matters to a schedule.
type scheduleLine struct {
	text       string
	time       timeKind
	dayCount   int // "daily" and "weekdays" count as two
	otherCount int // of words that are no day, number or schedule word
	isClosed   bool
	isHeading  bool // it has a word such as "hours" or "open"
	isExcluded bool
}

func describeLine(text string) scheduleLine {
	if len(text) > maxHoursLineBytes {
		return scheduleLine{text: text, otherCount: maxHoursLineBytes}
	}
	lineWords := words.Split(text)
	line := scheduleLine{text: text, time: detectTime(text), isClosed: words.Closed.OccursIn(lineWords)}
	line.isExcluded = hoursExclusions.OccursIn(lineWords)
	// A remark with times of its own excludes nothing: "Mon-Fri 11am-10pm (happy hour 3-6pm)".
	if subject, remark, _ := strings.Cut(text, "("); line.isExcluded && detectTime(remark) != timeNone {
		line.isExcluded = hoursExclusions.OccursIn(words.Split(subject))
	}
	line.isHeading = hoursHeadings.OccursIn(lineWords) && !line.isExcluded
	if words.EveryDay.OccursIn(lineWords) || otherDayWords.OccursIn(lineWords) {
		line.dayCount = 2
	}
	for _, set := range []*words.Set{words.EveryDay, otherDayWords, words.Closed, scheduleWords} {
		lineWords = set.RemoveFrom(lineWords)
	}
	for _, word := range lineWords {
		if words.IsWeekday(word) {
			line.dayCount++
		} else if !isASCIIDigit(word[0]) {
			line.otherCount++
		}
	}
	return line
}

// isDayOnly reports whether the line is a day's cell in a table, with its times in the next line.
func (l *scheduleLine) isDayOnly() bool {
	return l.dayCount > 0 && l.otherCount == 0 && l.time == timeNone && !l.isClosed && !strings.ContainsFunc(l.text, unicode.IsDigit)
}

func (l *scheduleLine) isTimeOnly() bool {
	return l.dayCount == 0 && l.otherCount == 0 && (l.time != timeNone || l.isClosed || l.text == "-" || l.text == "–")
}

// continuesSchedule reports whether the line belongs to a schedule that is beside it.
func (l *scheduleLine) continuesSchedule() bool {
	isShort := l.otherCount <= maxScheduleWords && !l.isExcluded
	isDayNote := l.dayCount > 0 && (l.isClosed || l.time != timeNone || l.otherCount == 0)
	return isShort && (l.time == timeRange || isDayNote || l.isTimeOnly())
}
