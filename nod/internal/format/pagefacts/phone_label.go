package pagefacts

import (
	"slices"
	"strings"
	"unicode"

	"github.com/nodmcp/nod-mcp/nod/internal/format/words"
)

var phoneLabels = words.NewSet(`tel, phone, phones, telephone, ph, call, mobile, cell, toll free, hotline, reservations, contact, text, whatsapp
	telefon, telefonnummer, telefonisch, fon, mobil, handy, rufen, téléphone, appelez, portable, teléfono, teléfonos, telf, tlf, tfno
	tlfno, llámanos, móvil, celular, telefono, chiama, chiamaci, cellulare, telefone, telemóvel, ligue, telefoon, telefoonnummer, bel
	ring, puh, puhelin, zadzwoń, τηλ, тел, телефон, 電話, 电话, 手機, 手机`)

// sharedLineLabels make a fax number a phone too when they are next to the fax label: "Tel/Fax", "Phone & fax".
var sharedLineLabels = words.NewSet("tel, phone, ph, telephone, telefon, fon, téléphone, teléfono, telf, tlf, telefono, telefone, 電話, 电话")

var conjunctions = words.NewSet("and, or, und, et, y, e, en")

// phoneInitials are labels only directly before a number: "T: 020 7946 0000".
var phoneInitials = words.NewSet("t, p, m")

var faxLabels = words.NewSet("fax, telefax, facsimile, faks, télécopie, télécopieur, факс, ファックス, ファクス, 传真, 傳真")

// identifierLabels precede a number that is no phone number.
var identifierLabels = words.NewSet(`vat, company number, company no, registration, registered in, registered no
	registered number, reg, charity, license, licence, lic
	npi, abn, acn, gst, tax id, tax number, tax no, iban, account number, account no, isbn, sku, order number, ust, steuernummer, hrb, konto, siret, siren, tva, rcs
	cif, nif, nipc, cnpj, iva, piva, rea, cin, cir, codice, kvk, btw, cvr, org nr, nip, regon, krs, ičo, icp, 統一編號, 登録番号`)

// identifierInitials are labels only directly before a number, since they are also words: "Rufen Sie für ein Angebot an", "Boise, ID".
var identifierInitials = words.NewSet("ein, id, account, tax")

// thirdPartyLabels precede a phone number of someone else, or one that is not for voice calls.
var thirdPartyLabels = words.NewSet(`tty, tdd, crisis, suicide, lifeline, helpline, poison, notdienst, bereitschaftsdienst, design by
	designed by, website by, site by, webdesign`)

// A labelKind is what the text before a number says that it is.
type labelKind uint8

const (
	labelNone labelKind = iota
	labelPhone
	labelOther // a fax, a company number or a third party's phone
)

// labelWordCount is how many words before a number can label it directly: "Call us today at".
const labelWordCount = 4

// extractLabel returns the text before offset in a line, back to any earlier number. A number that starts its line has the line above,
// unless that has a number of its own to label.
func extractLabel(lines []string, lineIndex, offset int) string {
	label := lines[lineIndex][max(0, offset-labelContextBytes):offset]
	switch {
	case lineIndex == 0 || strings.ContainsFunc(label, unicode.IsLetter):
	case startsNumberColumn(lines, lineIndex), startsNumberColumn(lines, lineIndex-1):
		label = lines[lineIndex-2]
	case isLabelLine(lines[lineIndex-1]):
		label = lines[lineIndex-1] + " " + label
	}
	for _, end := findNumberRun(label, 0); end > 0; _, end = findNumberRun(label, 0) {
		label = label[end:]
	}
	return label
}

// followsThirdPartyLabel reports whether the line above lineIndex names a third party, and has no number of its own.
func followsThirdPartyLabel(lines []string, lineIndex int) bool {
	if lineIndex == 0 || len(lines[lineIndex-1]) > maxHoursLineBytes {
		return false
	}
	_, end := findNumberRun(lines[lineIndex-1], 0)
	return end == 0 && thirdPartyLabels.OccursIn(words.Split(lines[lineIndex-1]))
}

// startsNumberColumn reports whether two numbers start at index, under their two labels: "Phone", "Fax", "555…", "555…".
func startsNumberColumn(lines []string, index int) bool {
	if index < 2 || index+1 >= len(lines) {
		return false
	}
	isLabel := func(line string) bool { return isLabelLine(line) && classifyLabel(line) != labelNone }
	isNumber := func(line string) bool {
		return len(line) <= maxNumberRunBytes && !strings.ContainsFunc(line, unicode.IsLetter)
	}
	return isNumber(lines[index]) && isNumber(lines[index+1]) && isLabel(lines[index-2]) && isLabel(lines[index-1])
}

func isLabelLine(line string) bool {
	if len(line) > labelContextBytes {
		return false
	}
	_, end := findNumberRun(line, 0)
	return end == 0 || strings.HasSuffix(line, ":")
}

// hasFaxSuffix reports whether rest, the text after a number, labels that number as a fax. In "… Fax: 555…" the label is the next one's.
func hasFaxSuffix(rest string) bool {
	rest = rest[:min(len(rest), labelContextBytes)]
	restWords := words.Split(rest)
	if faxLabels.MatchPrefix(restWords) == 0 && !slices.Equal(restWords, []string{"f"}) {
		return false
	}
	_, nextEnd := findNumberRun(rest, 0)
	return strings.HasPrefix(strings.TrimSpace(rest), "(") || (nextEnd == 0 && !strings.Contains(rest, ":"))
}

// isFaxLabel reports whether the words before a number end in a fax label that no phone label accompanies or follows.
func isFaxLabel(nearest []string) bool {
	nearest = conjunctions.RemoveFrom(nearest)
	for index := range nearest {
		wordCount := faxLabels.MatchPrefix(nearest[index:])
		if wordCount > 0 {
			return !sharedLineLabels.OccursIn(nearest[max(0, index-2):index]) && !phoneLabels.OccursIn(nearest[index+wordCount:])
		}
	}
	return len(nearest) > 0 && nearest[len(nearest)-1] == "f" && !phoneInitials.OccursIn(nearest)
}

func classifyLabel(label string) labelKind {
	labelWords := words.Split(label)
	nearest := labelWords[max(0, len(labelWords)-labelWordCount):]
	last := labelWords[max(0, len(labelWords)-1):]
	isPhone := phoneLabels.OccursIn(nearest) || phoneInitials.Equals(last) || strings.ContainsAny(label, "☎☏✆📞")
	isIdentifier := identifierInitials.Equals(last) || (identifierLabels.OccursIn(labelWords) && !phoneLabels.Equals(last))
	switch {
	case isFaxLabel(nearest), isIdentifier, thirdPartyLabels.OccursIn(labelWords):
		return labelOther
	case isPhone:
		return labelPhone
	}
	return labelNone
}

func normalizeDash(character rune) rune {
	if unicode.Is(unicode.Pd, character) || character == '−' {
		return '-'
	}
	return character
}

// findNumberRun returns the first run of digits and phone punctuation at or after offset that has minPhoneDigits digits.
// Both results are 0 if there is none.
func findNumberRun(text string, offset int) (start, end int) {
	start = -1
	digitCount := 0
	for index, character := range text[offset:] {
		isDigit := unicode.IsDigit(character)
		isASCIILetter := character|0x20 >= 'a' && character|0x20 <= 'z'
		switch {
		case start < 0 && (isASCIILetter || character == ' '):
		case isDigit || strings.ContainsRune("+(（", character):
			if start < 0 {
				start = offset + index
			}
			if isDigit {
				digitCount++
				end = offset + index + len(string(character))
			}
		case strings.ContainsRune(" ./)）", character) || normalizeDash(character) == '-':
		case digitCount >= minPhoneDigits:
			return start, end
		default:
			start = -1
			digitCount = 0
		}
	}
	if digitCount < minPhoneDigits {
		return 0, 0
	}
	return start, end
}
