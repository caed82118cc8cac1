package words

import (
	"strings"
	"testing"
	"time"

	"github.com/nodmcp/nod-mcp/nod/internal/expect"
)

func TestSplitFoldsText(t *testing.T) {
	expect.Equal(t, strings.Join(Split("MENÜ-Straße ９am 予約"), " "), "menu strasse 9 am 予 約")
}

func TestSetMatchesWholeWords(t *testing.T) {
	set := NewSet("book, book now\n予約")
	expect.Equal(t, set.MatchPrefix(Split("Book now!")), 2)
	expect.Equal(t, set.OccursIn(Split("Facebook")), false)
	expect.Equal(t, set.OccursIn(Split("ご予約は")), true)
	expect.Equal(t, strings.Join(set.RemoveFrom(Split("Please book now, here")), " "), "please here")
}

func TestParseWeekdayNeedsLanguageForAmbiguousAbbreviation(t *testing.T) {
	_, isRead := ParseWeekday("di", nil)
	expect.Equal(t, isRead, false)
	for language, expected := range map[string]time.Weekday{"de": time.Tuesday, "fr": time.Sunday} {
		weekday, _ := ParseWeekday("di", []string{"en", language})
		expect.Equal(t, weekday, expected)
	}
}
