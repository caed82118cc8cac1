package pagefacts

import (
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/nyaruka/phonenumbers/v2"
	"golang.org/x/text/width"

	"github.com/nodmcp/nod-mcp/nod/internal/format/htmlpage"
)

const (
	maxPhoneCount = 3
	// scoreLabeledPhone is the weight of one labeled occurrence of a number; an unlabeled one has 1.
	scoreLabeledPhone = 3
	// maxPhoneCandidates bounds the calls to the phone number library, which take tens of microseconds each.
	maxPhoneCandidates = 50
	// maxNumberRunCount bounds the runs of digits whose labels are examined.
	maxNumberRunCount = 5000
	minPhoneDigits    = 7
	// minUnlabeledDigits is higher, since a date and a postal code with a house number have up to eight digits.
	minUnlabeledDigits = 9
	maxNumberRunBytes  = 80
	// labelContextBytes is how much text before a number is searched for its label.
	labelContextBytes = 60
	// comparedDigits is the suffix that one number has in both its national and international forms.
	comparedDigits = 7
)

// A phoneFinder collects the phone numbers of one page.
type phoneFinder struct {
	regions         []string
	candidateCount  int
	runCount        int
	scores          map[string]int // by toPhoneKey
	isRejected      map[string]bool
	mayBeThirdParty map[string]bool
	phones          []string // in page order
}

func toPhoneKey(phone string) string {
	digits := phonenumbers.NormalizeDigitsOnly(phone)
	return digits[max(0, len(digits)-comparedDigits):]
}

// findPhones returns the numbers of the page's tel: links or, with none, the one number in its text with the most evidence.
func findPhones(page *htmlpage.Page, regions []string) []string {
	f := &phoneFinder{regions: regions, scores: map[string]int{}, isRejected: map[string]bool{}, mayBeThirdParty: map[string]bool{}}
	for _, link := range page.Links {
		f.readLink(page, link)
	}
	// An emergency service may be the business's own, so its number is dropped only if there is another.
	ownPhones := slices.DeleteFunc(slices.Clone(f.phones), func(phone string) bool { return f.mayBeThirdParty[toPhoneKey(phone)] })
	if len(ownPhones) > 0 {
		f.phones = ownPhones
	}
	count := maxPhoneCount
	if len(f.phones) == 0 {
		count = 1
		for index := range page.Lines {
			f.readLine(page.Lines, index)
		}
		// Microdata and Open Graph may hold a number that the page shows only as an image.
		for _, content := range slices.Concat(page.MetaContents("telephone"), page.MetaContents("business:contact_data:phone_number")) {
			f.addValidNumber(content, regions, 1)
		}
	}
	slices.SortStableFunc(f.phones, func(first, second string) int { return f.scores[toPhoneKey(second)] - f.scores[toPhoneKey(first)] })
	return f.phones[:min(len(f.phones), count)]
}

func (f *phoneFinder) add(phone string, score int) {
	key := toPhoneKey(phone)
	if f.scores[key] == 0 {
		f.phones = append(f.phones, phone)
	}
	f.scores[key] += score
}

func (f *phoneFinder) readLink(page *htmlpage.Page, link htmlpage.Link) {
	scheme, escaped, _ := strings.Cut(link.Href, ":")
	if !slices.Contains([]string{"tel", "callto"}, strings.ToLower(scheme)) || f.candidateCount >= maxPhoneCandidates {
		return
	}
	f.candidateCount++
	dialed, err := url.PathUnescape(strings.TrimLeft(escaped, "/"))
	if err != nil {
		return
	}
	dialed, _, _ = strings.Cut(dialed, ";")
	label := link.Text + " " + link.Label
	start, end := findNumberRun(link.Text, 0)
	shown := link.Text[start:end]
	isFax := false
	if shown != "" && link.LineIndex < len(page.Lines) {
		if offset := strings.Index(page.Lines[link.LineIndex], shown); offset >= 0 {
			label = extractLabel(page.Lines, link.LineIndex, offset)
			isFax = hasFaxSuffix(page.Lines[link.LineIndex][offset+len(shown):])
		}
	}
	if isFax || classifyLabel(label) == labelOther {
		return
	}
	// A template's placeholder often survives in the href, under a link that shows the real number.
	if shown != "" && (toPhoneKey(shown) != toPhoneKey(dialed) || !strings.HasPrefix(dialed, "+")) {
		dialed = shown
	}
	if phone := f.formatDialable(strings.TrimSpace(dialed)); phone != "" {
		f.add(phone, 1)
		f.mayBeThirdParty[toPhoneKey(phone)] = followsThirdPartyLabel(page.Lines, link.LineIndex)
	}
}

// formatDialable returns text as a phone number to show, or "". The author marked it as a phone, so its length is enough.
func (f *phoneFinder) formatDialable(text string) string {
	if isPlaceholder(text) {
		return ""
	}
	for _, region := range f.regions {
		if number, err := phonenumbers.Parse(text, region); err == nil && phonenumbers.IsPossibleNumber(number) {
			return formatPhone(text, number)
		}
	}
	return ""
}

// isPlaceholder reports whether text is too short or is a template's example. "123-456-7890" is valid in some country.
func isPlaceholder(text string) bool {
	digits := phonenumbers.NormalizeDigitsOnly(text)
	return len(digits) < minPhoneDigits || strings.Contains(digits, "1234567") || strings.Count(digits, digits[len(digits)-1:]) >= len(digits)-1
}

// formatPhone keeps a national number as written, since its country is a guess. "+44 (0)20…" cannot be dialed as written.
func formatPhone(text string, number *phonenumbers.PhoneNumber) string {
	if strings.Contains(text, "+") {
		return phonenumbers.Format(number, phonenumbers.INTERNATIONAL)
	}
	return text
}

// compileNonPhone matches a run of digits that is a date, times, a range of years, a decimal number or a ZIP+4 code.
var compileNonPhone = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\b\d\d?[./-]\d\d?[./-](?:19|20)\d\d\b|^(?:19|20)\d\d ?[-./] ?(?:\d\d?[-./]|(?:19|20)\d\d)|` +
		`\d\.\d\d ?- ?\d\d?\.\d\d|^\d+\.\d+$|^\d{5}-\d{4}$`)
})

// compileZIPCodePrefix captures the phone number in a run that starts with the end of a US address: "83702 (208) 555-0142".
var compileZIPCodePrefix = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^\d{5}(?:-\d{4})? [-./ ]*(\(?\d{3}[-.) ]+\d{3}[-. ]\d{4})$`)
})

func (f *phoneFinder) readLine(lines []string, lineIndex int) {
	line := lines[lineIndex]
	for offset := 0; f.candidateCount < maxPhoneCandidates && f.runCount < maxNumberRunCount; f.runCount++ {
		start, end := findNumberRun(line, offset)
		if end == 0 {
			return
		}
		if match := compileZIPCodePrefix().FindStringSubmatch(line[start:end]); match != nil {
			start = end - len(match[1])
		}
		offset = end
		run := strings.Map(normalizeDash, width.Fold.String(line[start:end]))
		label := classifyLabel(extractLabel(lines, lineIndex, start))
		if label == labelOther || hasFaxSuffix(line[end:]) {
			f.isRejected[toPhoneKey(run)] = true
			continue
		}
		if len(run) > maxNumberRunBytes || compileNonPhone().MatchString(run) {
			continue
		}
		switch {
		case label == labelPhone && isFormattedAsPhone(run):
			f.addValidNumber(run, slices.Concat(f.regions, fallbackRegions), scoreLabeledPhone)
		case label == labelPhone:
			f.addValidNumber(run, f.regions, scoreLabeledPhone)
		case !isFormattedAsPhone(run) || f.isRejected[toPhoneKey(run)]:
		case strings.HasPrefix(strings.TrimPrefix(run, "("), "0"):
			f.addValidNumber(run, f.regions, 1)
		default:
			// Without a label or a trunk prefix, nearly any digits are valid in some country.
			f.addValidNumber(run, f.regions[:1], 1)
		}
	}
}

// isFormattedAsPhone reports whether an unlabeled run of digits is written as people write only phone numbers.
func isFormattedAsPhone(run string) bool {
	digitCount := len(phonenumbers.NormalizeDigitsOnly(run))
	return digitCount >= minUnlabeledDigits && digitCount < len(run)
}

// addValidNumber adds the first number in run that is valid in the first of regions that has one.
func (f *phoneFinder) addValidNumber(run string, regions []string, score int) {
	if f.candidateCount >= maxPhoneCandidates || isPlaceholder(run) {
		return
	}
	f.candidateCount++
	for _, region := range regions {
		for match := range phonenumbers.FindNumbers(run, region) {
			f.add(formatPhone(match.RawString(), match.Number()), score)
			return
		}
	}
}
