package demo

import (
	"slices"
	"time"

	"github.com/nodmcp/nod-mcp/nod/hours"
)

// A clock is the time at a business, and its opening hours.
type clock struct {
	now   func() time.Time
	hours *hours.Hours
}

type hoursResponse struct {
	Now      hours.OpenState `json:"now"`
	Until    time.Time       `json:"until"`
	TimeZone string          `json:"time_zone"`
}

type availabilityResponse struct {
	Date  string   `json:"date"`
	Times []string `json:"times"`
}

func (c clock) getLocalTime() time.Time { return c.now().In(c.hours.Zone).Truncate(time.Second) }

func (c clock) newHoursOperation() *operation {
	return newOperation("GET /api/hours", "getHours", "Say whether the business is open, and until when", c.getHours)
}

func (c clock) getHours(struct{}) (hoursResponse, error) {
	status := c.hours.At(c.now())
	return hoursResponse{Now: status.State, Until: status.Until, TimeZone: c.hours.Zone.String()}, nil
}

// listFreeTimes returns those of a date's times that are in the future, within opening hours, and not full.
func (c clock) listFreeTimes(date string, times []string, isFull func(time string) bool) (availabilityResponse, error) {
	if _, err := time.Parse(time.DateOnly, date); err != nil {
		return availabilityResponse{}, newInvalidError("the date %.20q is not YYYY-MM-DD", date)
	}
	freeTimes := slices.DeleteFunc(slices.Clone(times), func(slot string) bool {
		start := must(time.ParseInLocation("2006-01-02 15:04", date+" "+slot, c.hours.Zone))
		return start.Before(c.now()) || c.hours.At(start).State != hours.Open || isFull(slot)
	})
	return availabilityResponse{Date: date, Times: freeTimes}, nil
}

// selectTime returns requested if it is free, or the first free time if requested is "".
func (a availabilityResponse) selectTime(requested string) (string, error) {
	index := slices.IndexFunc(a.Times, func(slot string) bool { return requested == "" || slot == requested })
	if index < 0 {
		return "", newInvalidError("the time %.20q is not free; the free times on %s are %v", requested, a.Date, a.Times)
	}
	return a.Times[index], nil
}
