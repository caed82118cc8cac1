package schemaorg

import (
	"cmp"
	"strings"
	"testing"
	"time"

	"github.com/nodmcp/nod-mcp/nod/hours"
	"github.com/nodmcp/nod-mcp/nod/internal/expect"
)

func parseHours(properties string) *hours.Hours {
	return parseScripts(`{"@type":"Store","address":{"addressCountry":"DE"},` + properties + `}`).Manifest.Business.Locations[0].Hours
}

// formatDay writes "-" for a closed day and "?" for an unknown one.
func formatDay(day hours.Day) string {
	if day.Unknown {
		return "?"
	}
	var spans []string
	for _, span := range day.Spans {
		opens, closes := span.Clock()
		spans = append(spans, strings.ReplaceAll(opens+"-"+closes, ":00", ""))
	}
	return cmp.Or(strings.Join(spans, ","), "-")
}

// formatWeek starts on Monday.
func formatWeek(schedule *hours.Hours) string {
	if schedule == nil {
		return "none"
	}
	var days []string
	for index := range 7 {
		days = append(days, formatDay(schedule.Week[(index+1)%7]))
	}
	return strings.Join(days, " ")
}

func TestParseReadsOpeningHoursText(t *testing.T) {
	for value, expected := range map[string]string{
		`["Mo-Tu 11:00-14:00","Su-Mo 17:00-02:00"]`:    "11-14,17-02 11-14 - - - - 17-02",
		`"Mo, We 9:00-12:00,13:00-17:00; Sa closed"`:   "09-12,13-17 - 09-12,13-17 - - - -",
		`"Monday to Tuesday 9am - 5:30 p.m."`:          "09-17:30 09-17:30 - - - - -",
		`"Di-Do 9.00-18.00 Uhr, Fr geschlossen"`:       "- 09-18 09-18 09-18 - - -",
		`"du mardi au mercredi de 7h30 à 19h"`:         "- 07:30-19 07:30-19 - - - -",
		`["Mo-Su 09:00-17:00","Su closed"]`:            "09-17 09-17 09-17 09-17 09-17 09-17 -",
		`"ma t/m wo 9.00-17.00"`:                       "09-17 09-17 09-17 - - - -",
		`"Ve-Di 9h-17h"`:                               "- - - - 09-17 09-17 09-17",
		`"Weekends noon-midnight"`:                     "- - - - - 12-00 12-00",
		`"Tous les jours 9h-18h"`:                      strings.TrimSpace(strings.Repeat("09-18 ", 7)),
		`"24/7"`:                                       strings.TrimSpace(strings.Repeat("00-23:59 ", 7)),
		`"Mo 09:00-17:00, Su "`:                        "09-17 - - - - - ?",
		`["Mo 09:00-17:00","Tuesdays by appointment"]`: "09-17 ? ? ? ? ? ?",
		`"09:00-17:00 Mo-Fr"`:                          "none",
		`"Tu-Sa 5:00-10:00pm"`:                         "none",
		`"Mo-Fr 10:00-6:00"`:                           "none",
		`"Mo-Fr 9-5"`:                                  "none",
	} {
		if actual := formatWeek(parseHours(`"openingHours":` + value)); actual != expected {
			t.Errorf("openingHours %s gives %q, expected %q", value, actual, expected)
		}
	}
}

func TestParseReadsOpeningHoursSpecification(t *testing.T) {
	for value, expected := range map[string]string{
		`{"dayOfWeek":["https://schema.org/Monday",{"@id":"schema:Tuesday"}],"opens":"09:00:00+01:00","closes":"17:00"}`: "09-17 09-17 - - - - -",
		`{"dayOfWeek":["Miércoles","Sonntag","segunda-feira"],"opens":"9.00","closes":"17h"}`:                            "09-17 - 09-17 - - - 09-17",
		`{"dayOfWeek":"Friday - Saturday","opens":"9am","closes":"5pm"}`:                                                 "- - - - 09-17 09-17 -",
		`{"dayOfWeek":"Sunday","opens":"09:00","closes":"12:00","validFrom":"12/20/2026"}`:                               "none",
		`{"dayOfWeek":"Sunday","opens":"09:00","closes":"12:00","validThrough":"2001-01-01"}`:                            "none",
	} {
		if actual := formatWeek(parseHours(`"openingHoursSpecification":` + value)); actual != expected {
			t.Errorf("openingHoursSpecification %s gives %q, expected %q", value, actual, expected)
		}
	}
}

func TestParseRanksSpecialHoursOverSeasons(t *testing.T) {
	schedule := parseHours(`"openingHoursSpecification":[
		{"dayOfWeek":"Mo-Fr","opens":"09:00","closes":"17:00","validFrom":"2199-01-01","validThrough":"2199-12-31"},
		{"dayOfWeek":["Fr","Sa"],"opens":"10:00","closes":"22:00","validFrom":"2199-07-01","validThrough":"2199-08-31"}],
		"specialOpeningHoursSpecification":[{"validFrom":"2199-07-12","validThrough":"2199-07-12"},
		{"dayOfWeek":"PublicHolidays","opens":"00:00","closes":"00:00"}]`)
	for date, expected := range map[string]string{
		"2199-07-01": "09-17", // a Monday
		"2199-07-05": "10-22",
		"2199-07-07": "-",
		"2199-07-12": "-",
		"2199-09-07": "-",
		"2200-01-06": "?",
	} {
		if actual := formatDay(schedule.DayOn(expect.Must(time.Parse(time.DateOnly, date)))); actual != expected {
			t.Errorf("hours on %s are %q, expected %q", date, actual, expected)
		}
	}
}

func FuzzParseWeekText(f *testing.F) {
	f.Add("Mo-Fr 9am-5:30pm, Sa,Su 10:00-02:00, mardi 7h30 à 19h")
	f.Fuzz(func(t *testing.T, text string) {
		week, _ := parseWeekText([7]hours.Day{}, text, nil)
		for _, day := range week {
			for _, span := range day.Spans {
				if span.Open < 0 || span.Open >= hours.MinutesInDay || span.Close <= span.Open || span.Close-span.Open > hours.MinutesInDay {
					t.Fatalf("%q gives the invalid span %v", text, span)
				}
			}
		}
	})
}
