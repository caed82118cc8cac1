package nodjson

import (
	"strings"

	"github.com/nodmcp/nod-mcp/nod/hours"
	"github.com/nodmcp/nod-mcp/nod/internal/jsondoc"
)

// maxExceptions bounds the exceptions of all locations together.
const maxExceptions = 50_000

// readHours returns nil if object is absent or has too many exceptions, since an unread one could close the location.
func (r *reader) readHours(object jsondoc.Value) *hours.Hours {
	if !object.Exists() {
		return nil
	}
	schedule := &hours.Hours{Notes: r.ReadText(object.Get("notes")), Week: r.readWeek(r.ReadObject(object.Get("regular")))}
	if zone := object.Get("timezone"); zone.Given() {
		schedule.Zone = hours.LoadZone(zone.Text())
		if schedule.Zone == nil {
			r.WarnUnreadable(zone, "an IANA time zone such as Europe/Paris")
		}
	}
	for item := range object.Get("exceptions").Items() {
		if r.IsPastLimit(item, r.exceptionCount, maxExceptions) {
			return nil
		}
		date := item.Get("date").Text()
		if !hours.IsDate(date) {
			r.WarnUnreadable(item, "an object with a date as YYYY-MM-DD")
			continue
		}
		exception := hours.Exception{From: date, Through: date, Day: r.readDay(item), Reason: r.ReadText(item.Get("reason"))}
		schedule.Exceptions = append(schedule.Exceptions, exception)
		r.exceptionCount++
	}
	return schedule
}

func (r *reader) readWeek(regular jsondoc.Value) [7]hours.Day {
	var week [7]hours.Day
	var isGiven [7]bool
	hasUnknownKey := false
	for member := range regular.Members() {
		weekday, isWeekday := hours.ParseWeekday(member.Name())
		if !isWeekday {
			r.WarnUnreadable(member, "a day of the week")
			hasUnknownKey = true
			continue
		}
		week[weekday] = r.readDay(member)
		isGiven[weekday] = true
	}
	// A day that a readable week leaves out is closed.
	isReadable := !hasUnknownKey && isGiven != [7]bool{}
	for weekday := range week {
		if !isGiven[weekday] && !isReadable {
			week[weekday].Unknown = true
		}
	}
	return week
}

// readDay reads "closed", {"status": "closed"}, an object with open and close, or a list of such objects.
func (r *reader) readDay(value jsondoc.Value) hours.Day {
	day := hours.Day{Unknown: !value.Given()}
	for item := range value.Items() {
		if strings.EqualFold(item.Text(), "closed") || strings.EqualFold(item.Get("status").Text(), "closed") {
			continue
		}
		span, isValid := hours.NewSpan(hours.ParseClock(item.Get("open").Text()), hours.ParseClock(item.Get("close").Text()))
		if !isValid {
			r.WarnUnreadable(item, `"closed", or different open and close times as HH:MM`)
			return hours.Day{Unknown: true}
		}
		day.Spans = append(day.Spans, span)
	}
	day.Normalize()
	return day
}
