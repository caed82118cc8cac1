package pagefacts

import (
	"fmt"
	"strings"
	"testing"

	"github.com/nodmcp/nod-mcp/nod/internal/expect"
)

// buildPage returns about byteCount bytes in the proportions of a site builder's output: mostly style, script and attributes.
func buildPage(byteCount int) string {
	var page strings.Builder
	page.WriteString("<title>Fern Cafe | Soup and cake</title><style>" + strings.Repeat(".a{color:red}", byteCount/60) + "</style>")
	page.WriteString("<script>" + strings.Repeat("var x = 1;", byteCount/50) + "</script>")
	for index := 0; page.Len() < byteCount; index++ {
		fmt.Fprintf(&page, `<div class="section section-wide has-background" data-block="%[1]d"><div class="row align-center">
			<img src="/images/dish-%[1]d.jpg" alt="A dish" width="640" height="480" loading="lazy">
			<h3 class="heading"><a class="item-link" href="/dishes/soup-%[1]d">Soup number %[1]d</a></h3>
			<p class="description"><span>Leek and potato, with bread from the bakery next door.</span> <b>$6.50</b></p></div></div>`, index)
	}
	return page.String() + formatLink("/menu", "Menu") + "<p>Phone: 206-555-0142<h2>Hours</h2><p>Mon–Fri 9am–5pm"
}

func BenchmarkParse(b *testing.B) {
	for _, byteCount := range []int{200_000, 2_000_000} {
		document := buildPage(byteCount)
		b.Run(fmt.Sprintf("%dKB", byteCount/1000), func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				expect.Equal(b, len(expect.Must(parseDocument(document)).Offers), 3)
			}
		})
	}
}
