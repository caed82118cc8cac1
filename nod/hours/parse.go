package hours

import (
	"strings"
	"time"
)

// ParseWeekday reads an English day name, whole or abbreviated to two letters or more.
func ParseWeekday(name string) (time.Weekday, bool) {
	for weekday := range time.Weekday(7) {
		fullName := weekday.String()
		if len(name) >= 2 && len(name) <= len(fullName) && strings.EqualFold(name, fullName[:len(name)]) {
			return weekday, true
		}
	}
	return 0, false
}

// IsDate reports whether text is a valid date as YYYY-MM-DD.
func IsDate(text string) bool {
	_, err := time.Parse(time.DateOnly, text)
	return err == nil
}

// NewSpan returns the span between two results of ParseClock. Equal times are refused: they could mean never or always.
func NewSpan(opens, closes int) (Span, bool) {
	switch {
	case opens < 0 || closes < 0 || opens == closes || opens >= MinutesInDay:
		return Span{}, false
	case opens == 0 && closes == MinutesInDay-1:
		closes = MinutesInDay
	case closes < opens:
		closes += MinutesInDay
	}
	return Span{Open: opens, Close: closes}, true
}

// ParseClock reads H:MM or HH:MM, with or without seconds, as minutes after midnight. It returns -1 for any other text.
func ParseClock(text string) int {
	if text == "24:00" || text == "24:00:00" {
		return MinutesInDay
	}
	layout := "15:04"
	if len(text) > len(layout) {
		layout = time.TimeOnly
	}
	clock, err := time.Parse(layout, text)
	if err != nil {
		return -1
	}
	return clock.Hour()*60 + clock.Minute()
}
