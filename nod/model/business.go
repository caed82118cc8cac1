package model

import (
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/nodmcp/nod-mcp/nod/hours"
)

// Business is who publishes a manifest.
type Business struct {
	Name, Description, URL string
	Category               string // its line of business, as it names it
	Industry               Industry
	Locations              []Location
	Contacts               []Contact
	HoursText              []string // lines of a page that state opening hours, quoted and never parsed
}

// A Location is a shop, an office or a department.
type Location struct {
	Name    string
	Address Address
	Phone   string
	Hours   *hours.Hours // nil if not given
	// BookingURL and OrderURL are the pages for this branch of a chain, where the branches have their own.
	BookingURL, OrderURL string
}

// An Address is a postal address. One given as plain text is all Street.
type Address struct{ Street, City, State, PostalCode, Country string }

// A Contact is a way to reach people for one purpose.
type Contact struct{ Purpose, Email, Phone, URL string }

// OpenAt is the state at an instant: Open if any location is, and Closed only if all that give hours certainly are.
func (b *Business) OpenAt(instant time.Time) hours.OpenState {
	return b.combineStates(func(location *Location) hours.OpenState { return location.StatusAt(instant).State })
}

// OpenAtLocalTime is OpenAt for a date and time on each location's own clock. The zone of wallClock is ignored.
func (b *Business) OpenAtLocalTime(wallClock time.Time) hours.OpenState {
	return b.combineStates(func(location *Location) hours.OpenState { return location.Hours.AtLocalTime(wallClock) })
}

func (b *Business) combineStates(getState func(*Location) hours.OpenState) hours.OpenState {
	combined := hours.OpenUnknown
	isUncertain := false
	for index := range b.Locations {
		location := &b.Locations[index]
		if location.Hours == nil {
			continue
		}
		combined = getState(location)
		if combined == hours.Open {
			return hours.Open
		}
		// Notes such as "also open for lunch in summer" can add hours.
		isUncertain = isUncertain || combined == hours.OpenUnknown || location.Hours.Notes != ""
	}
	if isUncertain {
		return hours.OpenUnknown
	}
	return combined
}

// StatusAt is the location's status at an instant. Without a time zone, every zone that its address could be in must agree.
func (l *Location) StatusAt(instant time.Time) hours.Status {
	return l.Hours.At(instant, l.findZones()...)
}

// LocalTime returns instant on the location's clock, and whether its time zone or its address settles that.
func (l *Location) LocalTime(instant time.Time) (time.Time, bool) {
	return hours.FindLocalTime(instant, l.findZones())
}

func (l *Location) findZones() []*time.Location {
	if l.Hours != nil && l.Hours.Zone != nil {
		return []*time.Location{l.Hours.Zone}
	}
	return hours.FindZones(l.Address.FindRegion())
}

// usAddressEnd matches the end of "1 Main St, Salem, OR 97301" and of "1 Main St, Salem, OR, 97301, United States".
var usAddressEnd = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`, ([A-Z]{2}),? \d{5}(?:-\d{4})?(?:,? (?:US|USA|United States))?$`)
})

// FindRegion returns the country and the state, either of which may be "". A plain-text address is read from its end.
func (a *Address) FindRegion() (country, state string) {
	if *a != (Address{Street: a.Street}) {
		return a.Country, a.State
	}
	if match := usAddressEnd().FindStringSubmatch(a.Street); match != nil {
		return "US", match[1]
	}
	// A final "CA" or "Georgia" is more likely a state than a country.
	if _, lastPart, found := strings.CutLast(a.Street, ", "); found && len(lastPart) > 3 && lastPart != "Georgia" {
		return lastPart, ""
	}
	return "", ""
}
