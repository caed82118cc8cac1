package words

import (
	"slices"
	"strings"
	"sync"
	"time"
)

// weekdayTable lists each language's day names from Sunday, with a day's spellings separated by spaces.
var weekdayTable = [...]struct{ language, names string }{
	{language: "en", names: "sunday sundays sun su,monday mondays mon mo,tuesday tuesdays tues tue tu,wednesday wednesdays weds wed we," +
		"thursday thursdays thurs thur thu th,friday fridays fri fr,saturday saturdays sat sa"},
	{language: "de", names: "sonntag sonntags so,montag montags mo,dienstag dienstags di,mittwoch mittwochs mi," +
		"donnerstag donnerstags do,freitag freitags fr,samstag samstags sonnabend sa"},
	{language: "fr", names: "dimanche dimanches dim di,lundi lundis lun lu,mardi mardis mar ma,mercredi mercredis mer me," +
		"jeudi jeudis jeu je,vendredi vendredis ven ve,samedi samedis sam sa"},
	{language: "es", names: "domingo domingos dom do,lunes lun lu,martes mar ma,miércoles mié mi,jueves jue ju,viernes vie vi," +
		"sábado sábados sáb sa"},
	{language: "it", names: "domenica dom,lunedì lun,martedì mar,mercoledì mer,giovedì gio,venerdì ven,sabato sab"},
	{language: "pt", names: "domingo dom,segunda seg,terça ter,quarta qua,quinta qui,sexta sex,sábado sáb"},
	{language: "nl", names: "zondag zon zo,maandag ma,dinsdag di,woensdag woe wo,donderdag don do,vrijdag vrij vr,zaterdag zat za"},
	{language: "ca", names: "diumenge,dilluns,dimarts,dimecres,dijous,divendres,dissabte"},
	{language: "sv", names: "söndag sön,måndag mån,tisdag tis,onsdag ons,torsdag tors tor,fredag fre,lördag lör"},
	{language: "da", names: "søndag søn,mandag man,tirsdag tirs tir,onsdag ons,torsdag tors tor,fredag fre,lørdag lør"},
	{language: "fi", names: "sunnuntai,maanantai,tiistai,keskiviikko,torstai,perjantai,lauantai"},
	{language: "pl", names: "niedziela niedz ndz,poniedziałek pon pn,wtorek wt,środa śr,czwartek czw,piątek pt,sobota sob"},
	{language: "cs", names: "neděle,pondělí,úterý,středa,čtvrtek,pátek,sobota"},
	{language: "ro", names: "duminică,luni,marți,miercuri,joi,vineri,sâmbătă"},
	{language: "hu", names: "vasárnap,hétfő,kedd,szerda,csütörtök,péntek,szombat"},
	{language: "el", names: "κυριακή,δευτέρα,τρίτη,τετάρτη,πέμπτη,παρασκευή,σάββατο"},
	{language: "ru", names: "воскресенье вс,понедельник пн,вторник вт,среда ср,четверг чт,пятница пт,суббота сб"},
}

type weekdayMeaning struct {
	language string
	weekday  time.Weekday
}

var indexWeekdays = sync.OnceValue(func() map[string][]weekdayMeaning {
	meanings := map[string][]weekdayMeaning{}
	for _, row := range weekdayTable {
		for weekday, spellings := range strings.Split(row.names, ",") {
			for _, name := range Split(spellings) {
				meanings[name] = append(meanings[name], weekdayMeaning{language: row.language, weekday: time.Weekday(weekday)})
			}
		}
	}
	return meanings
})

// IsWeekday reports whether word, from Split, names a day in any European language of the table.
func IsWeekday(word string) bool { return len(indexWeekdays()[word]) > 0 }

// ParseWeekday returns the day that word, from Split, names. An abbreviation on which languages disagree
// needs an ISO 639-1 code in languages: "di" is Tuesday in German and Sunday in French.
func ParseWeekday(word string, languages []string) (time.Weekday, bool) {
	meanings := indexWeekdays()[word]
	if len(meanings) == 0 {
		return 0, false
	}
	for _, language := range languages {
		for _, meaning := range meanings {
			if meaning.language == language {
				return meaning.weekday, true
			}
		}
	}
	for _, meaning := range meanings {
		if meaning.weekday != meanings[0].weekday {
			return 0, false
		}
	}
	return meanings[0].weekday, true
}

// InferLanguage returns the only language that has every day name among text, which is from Split, or "".
// In "Di-Fr" it is German, although "di" alone may be French.
func InferLanguage(text []string) string {
	inferred := ""
	for _, row := range weekdayTable {
		isForeignDay := func(word string) bool {
			meanings := indexWeekdays()[word]
			return len(meanings) > 0 && !slices.ContainsFunc(meanings, func(m weekdayMeaning) bool { return m.language == row.language })
		}
		if slices.ContainsFunc(text, isForeignDay) {
			continue
		}
		if inferred != "" {
			return ""
		}
		inferred = row.language
	}
	return inferred
}

// Closed holds the words for a day with no opening.
var Closed = NewSet(`closed, off, geschlossen, ruhetag, fermé, fermée, fermeture, cerrado, chiuso, fechado, encerrado, gesloten
	stängt, lukket, stengt, suljettu, nieczynne, zamknięte, zavřeno, zárva, închis, выходной, 定休日, 休業, 休診, 休み, 休息, 公休`)

// EveryDay holds the words for all seven days.
var EveryDay = NewSet(`daily, every day, everyday, 7 days a week, seven days a week, 7 days, täglich, tous les jours, 7j/7
	todos los días, tutti i giorni, todos os dias, dagelijks, elke dag, alla dagar, alle dage, codziennie, ежедневно, 毎日, 年中無休
	每天, 每日`)

// RangeSeparator is a regular expression for what stands between the two ends of a range of days or times, in lower case.
const RangeSeparator = `(?:[-‐‑‒–—−~〜～]+|to|thru|through|until|'?till?|bis|jusqu['’]à|à|au|al|alle|a las|a|às|as|até|hasta|t/m|tot|` +
	`do|до|から|至|到)`
