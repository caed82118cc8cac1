package pagefacts

import (
	"cmp"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/nodmcp/nod-mcp/nod/internal/format/htmlpage"
	"github.com/nodmcp/nod-mcp/nod/internal/format/words"
	"github.com/nodmcp/nod-mcp/nod/model"
)

// navigationLineCount is how many lines of links in a row make an element the site's navigation.
const navigationLineCount = 3

// A link is an htmlpage.Link, resolved and split into words.
type link struct {
	*htmlpage.Link
	url          string   // absolute; "" if it leads to no web page, or only back to this one
	textWords    []string // of its text, or else of its label
	pathWords    []string // of the last path segment, or of the fragment of a link within the page
	urlWords     []string // of the host and the path, if the link leaves the site
	hostLength   int      // the number of urlWords that are the host's
	isInPage     bool
	isFirstParty bool
	isPDF        bool
}

// A linkReader classifies the links of one page.
type linkReader struct {
	domain      model.Domain
	page        *htmlpage.Page
	links       []link
	isLinkLine  map[int]bool // by index in page.Lines
	pageAddress string
}

func newLinkReader(domain model.Domain, page *htmlpage.Page) *linkReader {
	r := &linkReader{domain: domain, page: page, isLinkLine: map[int]bool{}, pageAddress: normalizePageAddress(page.URL)}
	for _, source := range page.Links {
		if source.LineIndex < len(page.Lines) && source.Text != "" && strings.HasPrefix(page.Lines[source.LineIndex], source.Text) {
			r.isLinkLine[source.LineIndex] = true
		}
	}
	// Most sites repeat their navigation for phones and in the footer.
	isSeen := make(map[[2]string]bool, len(page.Links))
	for index := range page.Links {
		source := &page.Links[index]
		if key := [2]string{source.Href, cmp.Or(source.Text, source.Label)}; !isSeen[key] {
			isSeen[key] = true
			r.links = append(r.links, r.newLink(source))
		}
	}
	return r
}

// normalizePageAddress is equal for the URLs of one page: it ignores the scheme, "www.", "index.html" and the fragment.
func normalizePageAddress(address *url.URL) string {
	directory, file := path.Split(address.Path)
	if strings.HasPrefix(file, "index.") {
		file = ""
	}
	return strings.TrimPrefix(address.Host, "www.") + strings.TrimSuffix(directory+file, "/") + "?" + address.RawQuery
}

func (r *linkReader) newLink(source *htmlpage.Link) link {
	l := link{Link: source, textWords: words.Split(source.Text)}
	if len(l.textWords) == 0 {
		l.textWords = words.Split(source.Label)
	}
	resolved := htmlpage.ResolveLink(r.page.Base, source.Href)
	target, err := url.Parse(resolved)
	if resolved == "" || err != nil || (isImage(target.Path) && len(l.textWords) == 0) {
		return l
	}
	l.isInPage = normalizePageAddress(target) == r.pageAddress
	l.isFirstParty = target.Host == r.page.URL.Host || r.domain.IsFirstParty(resolved)
	l.isPDF = strings.EqualFold(path.Ext(target.Path), ".pdf")
	switch {
	case l.isInPage && !r.isSection(&l, target.Fragment):
		return l
	case l.isInPage:
		l.pathWords = words.Split(target.Fragment)
	case path.Base(target.Path) == "index.php" && target.RawQuery != "":
		_, pageName, _ := strings.CutLast(target.RawQuery, "=") // "index.php?page=menu"
		l.pathWords = words.Split(pageName)
	default:
		l.pathWords = words.Split(path.Base(strings.TrimSuffix(target.Path, "/index.html")))
	}
	if !l.isFirstParty {
		l.urlWords = words.Split(strings.TrimPrefix(target.Hostname(), "www."))
		l.hostLength = len(l.urlWords)
		l.urlWords = append(l.urlWords, words.Split(target.Path+" "+target.RawQuery)...)
	}
	hasExcludedWord := commonExclusions.OccursIn(l.textWords) || commonExclusions.OccursIn(l.pathWords) || signInPhrases.OccursIn(l.textWords)
	if !hasExcludedWord && !l.isOnHost(excludedHosts) {
		l.url = resolved
	}
	return l
}

func isImage(urlPath string) bool {
	return slices.Contains([]string{".jpg", ".jpeg", ".png", ".gif", ".webp"}, strings.ToLower(path.Ext(urlPath)))
}

// isSection reports whether fragment names content of the page. A hamburger button's "#menu" names the navigation.
func (r *linkReader) isSection(l *link, fragment string) bool {
	anchor, found := r.page.FindAnchor(fragment)
	// A control with any other text, such as "Book a table", opens a dialog with that content.
	opensNavigation := (l.IsControl && (len(l.textWords) <= 1 || menuKind.scoreText(l.textWords) > 0)) || mainMenuPhrases.OccursIn(l.textWords)
	if !found || anchor.IsNavigation || opensNavigation {
		return false
	}
	// The navigation may start with a heading, such as "Menu" or "Close".
	for offset := 1; offset <= navigationLineCount; offset++ {
		if !r.isLinkLine[anchor.LineIndex+offset] {
			return true
		}
	}
	// Tabs such as "Lunch", "Dinner" and "Drinks" are links too, but do not start with the home page.
	return !slices.ContainsFunc(r.page.Lines[anchor.LineIndex:anchor.LineIndex+navigationLineCount+1], func(line string) bool {
		return navigationWords.OccursIn(words.Split(line[:min(len(line), labelContextBytes)]))
	})
}

// isOnHost reports whether a phrase of hosts starts in the link's host. It may continue into the path: "yelp com reservations".
func (l *link) isOnHost(hosts *words.Set) bool {
	for index := range l.hostLength {
		if hosts.MatchPrefix(l.urlWords[index:]) > 0 {
			return true
		}
	}
	return false
}
