package pagefacts

import (
	"slices"
	"strings"
	"unicode"

	"github.com/nodmcp/nod-mcp/nod/internal/format/words"
)

const (
	maxHoursLineCount = 30
	maxHoursLineBytes = 400 // a longer line is a paragraph
	// maxHoursScanBytes bounds the lines that are examined: those with digits, and the lines around a time.
	maxHoursScanBytes = 256 << 10
	// maxScheduleWords is how many words besides days and numbers a line of a schedule has. A line with more is a sentence.
	maxScheduleWords = 8
	maxHeadingWords  = 7
	maxLabelWords    = 2
	// headingDistance is how many lines above a schedule its heading may be.
	headingDistance = 3
	// timeWindowBytes is the text after a digit that is tested for a time.
	timeWindowBytes = 40
)

// findHoursText returns the lines that state opening hours, as they are written.
func findHoursText(lines []string) []string {
	var quoted []string
	isSeen := map[string]bool{}
	scannedBytes := 0
	continuationEnd := 0 // a schedule that starts before this index continues the previous one
	for index := 0; index < len(lines) && len(quoted) < maxHoursLineCount && scannedBytes < maxHoursScanBytes; index++ {
		line := lines[index]
		if len(line) > maxHoursLineBytes || !strings.ContainsFunc(line, unicode.IsDigit) {
			continue
		}
		var block []string
		firstIndex := index
		if detectTime(line) != timeNone {
			block, index = readSchedule(lines, index, continuationEnd)
			firstIndex = max(0, firstIndex-headingDistance)
		} else if strings.Contains(line, "24") && len(line) < labelContextBytes && alwaysOpenPhrases.OccursIn(words.Split(line)) {
			block = []string{line}
		}
		for _, scanned := range lines[firstIndex : index+1] {
			scannedBytes += min(len(scanned), maxHoursLineBytes)
		}
		if len(block) > 0 {
			continuationEnd = index + 1 + headingDistance
		}
		// Many pages have one schedule in both the header and the footer, or once for each screen size.
		isNew := func(line string) bool { return !isSeen[line] && strings.ContainsFunc(line, unicode.IsDigit) }
		if slices.ContainsFunc(block, isNew) {
			quoted = append(quoted, block...)
		}
		for _, line := range block {
			isSeen[line] = true
		}
	}
	if len(quoted) > maxHoursLineCount {
		return append(quoted[:maxHoursLineCount], "…")
	}
	return quoted
}

// readSchedule returns the schedule around the line at seedIndex, which has a time, and the index of its last line.
// The schedule is nil if its lines may be about anything but opening hours.
func readSchedule(lines []string, seedIndex, continuationEnd int) (quoted []string, lastIndex int) {
	seed := describeLine(lines[seedIndex])
	if !seed.continuesSchedule() {
		// A sentence needs a word such as "open", unless it is short and has several days: "Find us at 4 Mill Lane, Mon-Fri 9am-5pm".
		isUnderHeading := seedIndex > 0 && hoursHeadings.Equals(words.Split(lines[seedIndex-1]))
		isTerse := seed.dayCount > 1 && seed.otherCount <= 2*maxScheduleWords
		isRange := seed.time == timeRange && (seed.isHeading || isUnderHeading || isTerse)
		isOpeningTime := seed.isHeading && isTerse
		if (isRange || isOpeningTime) && !seed.isExcluded && seed.dayCount > 0 {
			return []string{seed.text}, seedIndex
		}
		return nil, seedIndex
	}
	block := []scheduleLine{seed}
	firstIndex := seedIndex
	for ; firstIndex > 0 && len(block) < maxHoursLineCount; firstIndex-- {
		previous := describeLine(lines[firstIndex-1])
		if previous.time != timeNone || !previous.continuesSchedule() {
			break
		}
		block = slices.Insert(block, 0, previous)
	}
	for lastIndex = seedIndex; lastIndex+1 < len(lines) && len(block) < 2*maxHoursLineCount; lastIndex++ {
		next := describeLine(lines[lastIndex+1])
		if !next.continuesSchedule() {
			break
		}
		block = append(block, next)
	}
	heading, caption := findHeading(lines, firstIndex)
	// One heading covers schedules that a note or a label separates: "Hours", "Lunch", "11am-2pm", "Dinner", "5pm-9pm".
	heading.isHeading = heading.isHeading || firstIndex < continuationEnd
	rows := joinCells(block)
	if heading.isExcluded || !isOpeningSchedule(block, rows, &heading) {
		return nil, lastIndex
	}
	if caption != "" {
		quoted = append(quoted, caption)
	}
	return append(quoted, rows...), lastIndex
}

// findHeading returns the nearest short line above firstIndex that names opening hours or rules them out.
// caption is the line directly above, if it is that heading or a label such as "Kitchen", which tells two schedules apart.
func findHeading(lines []string, firstIndex int) (heading scheduleLine, caption string) {
	for index := firstIndex - 1; index >= max(0, firstIndex-headingDistance); index-- {
		line := describeLine(lines[index])
		isAdjacent := index == firstIndex-1
		isHeading := line.otherCount <= maxHeadingWords && (line.isHeading || (line.isExcluded && isAdjacent && line.time == timeNone))
		isLabel := line.otherCount > 0 && line.otherCount <= maxLabelWords && !strings.ContainsAny(line.text, "0123456789@")
		if isAdjacent && (isHeading || isLabel) {
			caption = line.text
		}
		if isHeading {
			return line, caption
		}
	}
	return scheduleLine{}, caption
}

// isOpeningSchedule needs a heading or several days, since "Saturday 8pm - 11pm" alone is more likely an event.
func isOpeningSchedule(block []scheduleLine, rows []string, heading *scheduleLine) bool {
	hasHeading := heading.isHeading
	dayCount := heading.dayCount
	strongestTime := timeNone
	otherCount := 0
	for _, line := range block {
		dayCount += line.dayCount
		otherCount += line.otherCount
		hasHeading = hasHeading || line.isHeading
	}
	for _, row := range rows {
		strongestTime = max(strongestTime, detectTime(row))
	}
	// "Mon-Fri 9-5" needs no heading either, but "Fri-Sun 12-14 May" is a date.
	if strongestTime == timeRange || (strongestTime == timeBareRange && otherCount == 0 && dayCount > 1) {
		return hasHeading || dayCount > 1
	}
	return hasHeading && dayCount > 0
}

// joinCells writes "Monday" and the "9am-5pm" under it as one line. A column of days above a column of times stays as it is.
func joinCells(block []scheduleLine) []string {
	var joined []string
	isRowOpen := false
	for index, line := range block {
		if isRowOpen && line.isTimeOnly() {
			joined[len(joined)-1] += " " + line.text
			continue
		}
		joined = append(joined, line.text)
		isRowOpen = line.isDayOnly() && (index == 0 || !block[index-1].isDayOnly())
	}
	return joined
}
