package pagefacts

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/nodmcp/nod-mcp/nod/internal/format/htmlpage"
	"github.com/nodmcp/nod-mcp/nod/internal/format/words"
	"github.com/nodmcp/nod-mcp/nod/internal/hostname"
	"github.com/nodmcp/nod-mcp/nod/model"
)

const (
	maxNameWordCount = 7 // a longer text is a sentence
	// maxNameLineCount is how many lines at each end of a page are searched for its name.
	maxNameLineCount = 60
	// minHostCoverage is the share of the host that a name must spell to count as evidence.
	minHostCoverage = 0.3

	// These adjust a segment's score, in which spelling the whole host is worth 1.
	hostPrefixBonus = 0.2
	logoBonus       = 0.5
	taglinePenalty  = 0.3
)

// genericTitles name a page or an unconfigured site, and no business.
var genericTitles = words.NewSet(`home, homepage, home page, index, welcome, main, main page, start, startseite, willkommen
	herzlich willkommen, accueil, page d'accueil, bienvenue, inicio, página inicial, bienvenidos, portada, benvenuti, welkom, hem
	forside, etusivu, strona główna, úvod, főoldal, главная, ホーム, トップ, トップページ, top, 首页, 首頁, official site
	official website, 公式, 公式サイト, untitled, untitled document, document, my site, mysite, my website, my blog, my wordpress
	wordpress, website, site, react app, contact, contact us, about, about us, site title, your site title, new site
	just another wordpress site, my store, new page, hauptseite, main home`)

// taglineWords are common in "The best dentist in Fernby", and rare in a name.
var taglineWords = words.NewSet("in, near, best, your, since, serving, leading, affordable, top rated, ihr, ihre, seit, votre, uw, tu")

var (
	compileTitleSeparator = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`\s*(?:[|｜•·»«–—【】]|::)\s*|\s+[-~/>]+(?:\s+|$)|[:-]\s+`)
	})
	compileGreeting = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)^(?:welcome to|(?:herzlich )?willkommen (?:bei|beim|im|in der)|bienvenue (?:chez|au|à)|` +
			`bienvenidos? al?|benvenuti (?:da|al)|welkom bij) | (?:logo|home ?page|official (?:web)?site)$`)
	})
	// compileCopyright captures the holder in "© 2019-2024 Fern Cafe. All rights reserved."
	compileCopyright = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)(?:©|copyright)(?:©|copyright|\(c\)|by |[\d\s,.|–-])*(\pL.*?)` +
			`(?:[.,]? all rights|\. |, | [-–—|·•]| ©|\.?$| (?:19|20)\d\d)`)
	})
)

// chooseName returns structuredName if there is one, or else the best of the names that the page's metadata and title give.
func chooseName(domain model.Domain, page *htmlpage.Page, structuredName, webSiteName string) string {
	// SEO plugins copy a site's title, tagline included, into its Organization.
	isUsable := structuredName != "" && !genericTitles.Equals(words.Split(structuredName))
	if isUsable && !strings.Contains(structuredName, " | ") {
		return structuredName
	}
	label, _, _ := strings.Cut(hostname.Site(domain.Host()), ".")
	chooser := nameChooser{host: foldUmlauts(words.Squeeze(label)), holder: findCopyrightHolder(page.Lines), logoText: findLogoText(page)}
	siteNames := slices.Concat([]string{structuredName}, page.MetaContents("og:site_name"), []string{webSiteName})
	for _, siteName := range siteNames {
		if name, _ := chooser.chooseSegment(siteName); name != "" && !isSlug(name) {
			return name
		}
	}
	name, score := chooser.chooseSegment(cmp.Or(page.Title, strings.Join(page.MetaContents("og:title"), " | ")))
	if score > 0 && !isSlug(name) && len(strings.Fields(name)) <= maxNameWordCount {
		return name
	}
	// The title is a slogan or a list of keywords. The name may be inside it, or elsewhere on the page.
	head := page.Lines[:min(len(page.Lines), maxNameLineCount)]
	tail := page.Lines[max(len(head), len(page.Lines)-maxNameLineCount):]
	for _, text := range slices.Concat([]string{page.Title}, page.MetaContents("description"), tail, head, listLinkLabels(page)) {
		if spelled := chooser.findHostSpelling(text); spelled != "" {
			return spelled
		}
	}
	if chooser.computeHostCoverage(chooser.holder) >= minHostCoverage {
		return chooser.holder
	}
	if len(strings.Fields(name)) > maxNameWordCount {
		return ""
	}
	return name
}

// foldUmlauts makes a host's "mueller" equal to "muller", which is what words.Split makes of "Müller".
func foldUmlauts(text string) string {
	return strings.ReplaceAll(strings.ReplaceAll(strings.ReplaceAll(text, "ae", "a"), "oe", "o"), "ue", "u")
}

// isGenericTitle ignores the number that a site builder appends, as in "My Site 2".
func isGenericTitle(titleWords []string) bool {
	wordCount := genericTitles.MatchPrefix(titleWords)
	hasNumberSuffix := wordCount == len(titleWords)-1 && len(titleWords[wordCount]) == 1 && isASCIIDigit(titleWords[wordCount][0])
	return wordCount > 0 && (wordCount == len(titleWords) || hasNumberSuffix)
}

// isSlug reports whether name is a host or a site builder's identifier, such as "fern-cafe".
func isSlug(name string) bool {
	return !strings.Contains(name, " ") && strings.ContainsAny(name, "-._") && (name == strings.ToLower(name) || model.LooksLikeDomain(name))
}

func findCopyrightHolder(lines []string) string {
	for _, line := range slices.Backward(lines[max(0, len(lines)-maxNameLineCount):]) {
		if !strings.Contains(line, "©") && !strings.Contains(line, "opyright") {
			continue
		}
		if match := compileCopyright().FindStringSubmatch(line[:min(len(line), maxHoursLineBytes)]); match != nil {
			return strings.Clone(match[1])
		}
	}
	return ""
}

// findLogoText returns the squeezed text or label of the first link to the home page that names more than "Home".
func findLogoText(page *htmlpage.Page) string {
	for _, link := range page.Links[:min(len(page.Links), maxNameLineCount)] {
		href := strings.TrimSuffix(link.Href, "/")
		isHome := slices.Contains([]string{"", ".", "index.html"}, href) || strings.HasSuffix(href, page.URL.Host)
		if linkWords := words.Split(cmp.Or(link.Text, link.Label)); isHome && len(linkWords) > 0 && !genericTitles.Equals(linkWords) {
			return strings.Join(linkWords, "")
		}
	}
	return ""
}

// listLinkLabels returns the labels of the first links, among which is the alt text of the logo.
func listLinkLabels(page *htmlpage.Page) []string {
	var labels []string
	for _, link := range page.Links[:min(len(page.Links), maxNameLineCount)] {
		labels = append(labels, link.Label)
	}
	return labels
}

// A nameChooser tells a name from a tagline by the domain, the copyright line and the logo.
type nameChooser struct {
	host     string // the registrable domain's first label, squeezed
	holder   string
	logoText string // squeezed
}

// chooseSegment returns the part of a title that has the most evidence of being the name, or else the first, and its score.
func (c *nameChooser) chooseSegment(title string) (best string, bestScore float64) {
	for _, segment := range compileTitleSeparator().Split(title, -1) {
		segment = strings.Trim(compileGreeting().ReplaceAllString(segment, ""), " ,!")
		segmentWords := words.Split(segment)
		if len(segmentWords) == 0 || isGenericTitle(segmentWords) {
			continue
		}
		// "Fern Cafe, Fernby" is a name and a place.
		if name, _, found := strings.Cut(segment, ", "); found && c.computeScore(name) >= max(c.computeScore(segment), minHostCoverage) {
			segment = name
		}
		if score := c.computeScore(segment); best == "" || score > bestScore {
			best = segment
			bestScore = score
		}
	}
	return best, bestScore
}

func (c *nameChooser) computeScore(segment string) float64 {
	score := 0.0
	segmentWords := words.Split(segment)
	if coverage := c.computeHostCoverage(segment); coverage >= minHostCoverage {
		// Of two segments that spell the host, the shorter has less of a tagline.
		score = coverage + 1/float64(2+len(segmentWords))
		// A host starts with the brand and ends with the town: fernseattle.example is Fern, not "Seattle Cafe".
		startsHost := func(word string) bool { return len(word) > 3 && strings.HasPrefix(c.host, foldUmlauts(word)) }
		if slices.ContainsFunc(segmentWords, startsHost) {
			score += hostPrefixBonus
		}
	}
	squeezed := strings.Join(segmentWords, "")
	if squeezed != "" && strings.HasPrefix(words.Squeeze(c.holder), squeezed) {
		score++
	}
	if squeezed != "" && strings.HasPrefix(c.logoText, squeezed) && len(c.logoText) <= len(squeezed+"logo") {
		score += logoBonus
	}
	if taglineWords.OccursIn(segmentWords) {
		score -= taglinePenalty
	}
	return score
}

// computeHostCoverage returns the share of the host's letters that the words of name, or their initials, spell.
func (c *nameChooser) computeHostCoverage(name string) float64 {
	remaining := c.host
	var initials []byte
	for _, word := range words.Split(name) {
		initials = append(initials, word[0])
		if len(word) > 2 {
			remaining = strings.Replace(remaining, foldUmlauts(word), "", 1)
		}
	}
	if len(initials) > 2 && strings.HasPrefix(c.host, string(initials)) {
		return 1
	}
	return 1 - float64(len(remaining))/float64(max(len(c.host), 1))
}

// findHostSpelling returns the capitalized words of text that spell the host: "Fern Cafe" for ferncafe.example.
func (c *nameChooser) findHostSpelling(text string) string {
	fields := strings.Fields(text[:min(len(text), maxHoursLineBytes)])
	squeezed := make([]string, len(fields))
	for index, field := range fields {
		squeezed[index] = foldUmlauts(words.Squeeze(field))
	}
	for start, field := range fields {
		if squeezed[start] == "" || !strings.ContainsFunc(field, unicode.IsUpper) {
			continue
		}
		remaining := c.host
		for end := start; end < len(fields) && strings.HasPrefix(remaining, squeezed[end]); end++ {
			remaining = remaining[len(squeezed[end]):]
			if fields[end] == "&" {
				remaining = strings.TrimPrefix(remaining, "and")
			}
			// A host may end in a state or a country, as in ferncafeny.example.
			if remaining == "" || (end > start && len(remaining) == 2 && len(c.host) > 10) {
				return strings.TrimFunc(strings.Join(fields[start:end+1], " "), unicode.IsPunct)
			}
		}
	}
	return ""
}
