package hours

import (
	"slices"
	"time"
)

// horizonDays is how far ahead At looks for an opening or a closing.
const horizonDays = 62

// OpenState is whether a location is open.
type OpenState string

// The states. Hours that could not be read, or whose state depends on an unknown time zone, are OpenUnknown.
const (
	Open        OpenState = "open"
	Closed      OpenState = "closed"
	OpenUnknown OpenState = "unknown"
)

// A Status is a location's state at one instant.
type Status struct {
	State OpenState
	Until time.Time // when it closes or next opens, in its own zone; zero if that is unknown or beyond horizonDays
}

// At returns the status at an instant. If the hours have no Zone, all of candidateZones must give the same state.
func (h *Hours) At(instant time.Time, candidateZones ...*time.Location) Status {
	switch {
	case h == nil, h.Zone == nil && len(candidateZones) == 0:
		return Status{State: OpenUnknown}
	case h.Zone != nil:
		return h.evaluate(instant.In(h.Zone), horizonDays)
	}
	if localTime, isSettled := FindLocalTime(instant, candidateZones); isSettled {
		status := h.evaluate(localTime, horizonDays)
		// Arizona and the Navajo Nation share a clock only until daylight saving time starts.
		if _, isUntilSettled := FindLocalTime(status.Until, candidateZones); !isUntilSettled {
			status.Until = time.Time{}
		}
		return status
	}
	state := h.AtLocalTime(instant.In(candidateZones[0]))
	if slices.ContainsFunc(candidateZones[1:], func(zone *time.Location) bool { return h.AtLocalTime(instant.In(zone)) != state }) {
		return Status{State: OpenUnknown}
	}
	return Status{State: state}
}

// AtLocalTime returns the state at a date and time on the location's own clock. The zone of wallClock is ignored.
func (h *Hours) AtLocalTime(wallClock time.Time) OpenState {
	_, offsetSeconds := wallClock.Zone()
	return h.evaluate(wallClock.Add(time.Duration(offsetSeconds)*time.Second).UTC(), 0).State
}

// evaluate scans from the day before localTime, whose last span may run overnight, through dayCount days after it.
func (h *Hours) evaluate(localTime time.Time, dayCount int) Status {
	year, month, today := localTime.Date()
	toInstant := func(dayOffset, minutes int) time.Time {
		return time.Date(year, month, today+dayOffset, 0, minutes, 0, 0, localTime.Location())
	}
	status := Status{State: Closed}
	for dayOffset := -1; dayOffset <= dayCount; dayOffset++ {
		if status.State == Open && status.Until.Before(toInstant(dayOffset, 0)) {
			return status
		}
		day := h.DayOn(time.Date(year, month, today+dayOffset, 0, 0, 0, 0, time.UTC))
		if day.Unknown && dayOffset == 0 && status.State != Open {
			return Status{State: OpenUnknown}
		}
		if day.Unknown && dayOffset >= 0 {
			return status
		}
		for _, span := range day.Spans {
			opens := toInstant(dayOffset, span.Open)
			closes := toInstant(dayOffset, span.Close)
			extendsOpening := !opens.After(status.Until) && closes.After(status.Until)
			switch {
			case !closes.After(localTime):
			case status.State == Closed && opens.After(localTime):
				return Status{State: Closed, Until: opens}
			case status.State == Closed, extendsOpening:
				status = Status{State: Open, Until: closes}
			}
		}
	}
	return Status{State: status.State}
}
