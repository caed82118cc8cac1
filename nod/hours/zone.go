package hours

import (
	_ "embed"
	"path"
	"strings"
	"sync"
	"time"
	_ "time/tzdata" // Windows and slim containers have no zone database
	"unicode"

	"golang.org/x/text/language"
)

// loadedZones maps a name to its *time.Location, since time.LoadLocation reads a file on every call.
var loadedZones sync.Map

// LoadZone returns an IANA time zone, or nil if there is none of that name.
func LoadZone(name string) *time.Location {
	if zone, found := loadedZones.Load(name); found {
		return zone.(*time.Location)
	}
	// These would mean this machine's zone, or one file under unlimited names.
	if name == "" || name == "Local" || name == "localtime" || path.Clean(name) != name {
		return nil
	}
	name = strings.Clone(name) // a substring would keep its whole manifest in memory
	zone, err := time.LoadLocation(name)
	if err != nil {
		return nil
	}
	loadedZones.Store(name, zone)
	return zone
}

// FindLocalTime returns instant in the first of zones, and whether all of them have the same UTC offset then.
func FindLocalTime(instant time.Time, zones []*time.Location) (localTime time.Time, isSettled bool) {
	localTime = instant.In(zones[0])
	_, expectedOffset := localTime.Zone()
	for _, zone := range zones[1:] {
		if _, offset := instant.In(zone).Zone(); offset != expectedOffset {
			return localTime, false
		}
	}
	return localTime, true
}

// FindZones returns every time zone that an address in country and state could be in, in a shared slice that is never empty.
// Each is an ISO 3166 code or a name. A state counts only in the United States, Canada and Australia.
func FindZones(country, state string) []*time.Location {
	countryCode := ParseCountry(country)
	if countryCode == "" {
		return listAllOffsets()
	}
	regions := loadRegions()
	if found, isListed := regions[countryCode+"-"+normalizeRegion(strings.TrimPrefix(state, countryCode+"-"))]; isListed {
		return found.loadZones()
	}
	return regions[normalizeRegion(countryCode)].loadZones()
}

// ParseCountry returns the ISO 3166-1 alpha-2 code for a country's code or name, such as "DEU" or "Deutschland", or "".
func ParseCountry(country string) string {
	if country == "" {
		return ""
	}
	key := normalizeRegion(country)
	if _, isListed := loadRegions()[key]; !isListed {
		if parsed, err := language.ParseRegion(key); err == nil {
			key = normalizeRegion(parsed.String())
		}
	}
	if found, isListed := loadRegions()[key]; isListed {
		return found.code
	}
	return ""
}

// normalizeRegion keeps only letters, in lower case, so that "U.S.A." equals "usa".
func normalizeRegion(name string) string {
	return strings.Map(func(character rune) rune {
		if !unicode.IsLetter(character) {
			return -1
		}
		return unicode.ToLower(character)
	}, name)
}

//go:embed zones.txt
var zoneTable string

// A region is a country or a state.
type region struct {
	code      string
	loadZones func() []*time.Location
}

// loadRegions indexes zones.txt by normalized code and name. A state's keys start with its country, as in "US-ohio".
var loadRegions = sync.OnceValue(func() map[string]*region {
	regions := make(map[string]*region, 800)
	for line := range strings.Lines(zoneTable) {
		if strings.HasPrefix(line, "#") {
			continue
		}
		fields := strings.Split(line, "|")
		entry := &region{code: fields[0], loadZones: sync.OnceValue(func() []*time.Location { return loadZoneList(fields[2]) })}
		prefixLength := strings.IndexByte(entry.code, '-') + 1
		for name := range strings.SplitSeq(entry.code[prefixLength:]+","+fields[1], ",") {
			regions[entry.code[:prefixLength]+normalizeRegion(name)] = entry
		}
	}
	return regions
})

func loadZoneList(names string) []*time.Location {
	var zones []*time.Location
	for name := range strings.FieldsSeq(names) {
		zones = append(zones, LoadZone(name))
	}
	return zones
}

// listAllOffsets returns one fixed zone for each quarter of an hour from UTC-12 to UTC+14.
var listAllOffsets = sync.OnceValue(func() []*time.Location {
	var zones []*time.Location
	for offset := -12 * time.Hour; offset <= 14*time.Hour; offset += 15 * time.Minute {
		zones = append(zones, time.FixedZone("", int(offset.Seconds())))
	}
	return zones
})
