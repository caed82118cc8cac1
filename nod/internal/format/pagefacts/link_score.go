package pagefacts

import (
	"slices"
	"strings"

	"github.com/nodmcp/nod-mcp/nod/internal/format"
	"github.com/nodmcp/nod-mcp/nod/internal/format/htmlpage"
)

// The evidence that a link is of a kind. Scores add up, and the first link with the highest score wins.
const (
	scoreWeakLabel = 1
	scorePath      = 2 // "/dinner-menu.pdf"
	scoreSubmenu   = 2 // a PDF in the drop-down under "Menus"
	scoreVendor    = 3
	scorePhrase    = 4 // "See our new spring menu"
	scoreLabel     = 5 // "Menu"
)

const (
	maxLinkWordCount = 12 // a longer text is a headline or a teaser; a Chinese or Japanese character is one word
	maxPathWordCount = 3  // a longer path segment is an article's slug
)

// findBest returns the URL of the link that is most certainly of kind, or "".
func (r *linkReader) findBest(kind *linkKind) string {
	bestURL := ""
	bestScore := 0
	for index := range r.links {
		candidate := &r.links[index]
		if candidate.url == "" || kind.exclusions.OccursIn(candidate.textWords) || kind.exclusions.OccursIn(candidate.pathWords) {
			continue
		}
		score := kind.scoreLink(candidate)
		if kind == &menuKind && index > 0 && candidate.isSubmenuOf(&r.links[index-1]) {
			score += scoreSubmenu
		}
		if score > bestScore {
			bestURL = candidate.url
			bestScore = score
		}
	}
	if bestURL == "" && r.hasVendorFrame(kind) {
		return r.page.URL.String()
	}
	return bestURL
}

// hasVendorFrame reports whether the page embeds a vendor's widget. The widget's own URL often works only inside the page.
func (r *linkReader) hasVendorFrame(kind *linkKind) bool {
	return slices.ContainsFunc(r.page.FrameURLs, func(frameURL string) bool {
		frame := r.newLink(&htmlpage.Link{Href: frameURL})
		return frame.url != "" && kind.isVendorLink(&frame) && !kind.exclusions.OccursIn(frame.pathWords)
	})
}

func (l *link) isSubmenuOf(previous *link) bool {
	return l.isPDF && previous.url == "" && l.LineIndex <= previous.LineIndex+1 && menuKind.scoreText(previous.textWords) > 0
}

func (k *linkKind) scoreLink(l *link) int {
	textScore := k.scoreText(l.textWords)
	if textScore == scoreWeakLabel && !l.isFirstParty && !l.isPDF {
		textScore = 0
	}
	// An image's alt text describes the image more often than the link: "Our spring menu on a table".
	if textScore == scorePhrase && l.Text == "" {
		textScore = scoreWeakLabel
	}
	urlScore := 0
	if k.isVendorLink(l) {
		urlScore += scoreVendor
	}
	// Another site's path alone says nothing of this business: it may be a neighbour's menu.
	isOwnPath := l.isFirstParty || l.isPDF || textScore+urlScore > 0
	// "/book" needs the text to agree: "Our book" is about one.
	isAmbiguousPath := textScore == 0 && l.Text != "" && k.labels.Equals(fillerWords.RemoveFrom(l.pathWords))
	if isOwnPath && !isAmbiguousPath && k.scoreText(l.pathWords) >= scorePhrase && len(fillerWords.RemoveFrom(l.pathWords)) <= maxPathWordCount {
		urlScore += scorePath
	}
	// The text overrules the URL: "Order online" may lead to a booking vendor, or to "/menu".
	if textScore == 0 && urlScore > 0 && max(bookingKind.scoreText(l.textWords), orderKind.scoreText(l.textWords)) >= scorePhrase {
		return 0
	}
	return textScore + urlScore
}

// isVendorLink rejects a vendor's own home page, which "Powered by" badges link to.
func (k *linkKind) isVendorLink(l *link) bool {
	if !l.isOnHost(k.vendors) {
		return false
	}
	hasPath := len(l.urlWords) > l.hostLength && l.urlWords[l.hostLength] != "utm"
	hasSubdomain := k.vendors.MatchPrefix(l.urlWords) == 0
	return hasPath || hasSubdomain
}

func (k *linkKind) scoreText(text []string) int {
	if len(text) == 0 || len(text) > maxLinkWordCount {
		return 0
	}
	core := fillerWords.RemoveFrom(text)
	isCallToAction := k.verbs.MatchPrefix(text) > 0 && len(text) > 1 &&
		(bookableWords.OccursIn(text[1:]) || urgencyWords.Equals(text[len(text)-1:]))
	switch {
	case k.labels.Equals(core), k.phrases.Equals(core), k.phrases.Equals(text):
		return scoreLabel
	case k.phrases.OccursIn(text), isCallToAction:
		return scorePhrase
	case k.weakLabels.Equals(core), k.weakLabels.Equals(text):
		return scoreWeakLabel
	}
	return 0
}

// findContactPage returns the first-party page that most likely has what the home page lacks, or "".
func (r *linkReader) findContactPage(hasHours, hasPhone bool) string {
	if hasHours && hasPhone {
		return ""
	}
	bestURL := ""
	bestScore := 0
	for _, candidate := range r.links {
		isOtherOwnPage := candidate.url != "" && candidate.isFirstParty && !candidate.isInPage && !candidate.isPDF
		if !isOtherOwnPage || len(candidate.textWords) > maxLinkWordCount {
			continue
		}
		score := 0
		switch {
		case !hasHours && hoursHeadings.OccursIn(candidate.textWords) && !hoursExclusions.OccursIn(candidate.textWords):
			score = scoreLabel + scorePath
		case contactWords.Equals(candidate.textWords):
			score = scoreLabel
		case contactWords.OccursIn(candidate.textWords):
			score = scorePhrase
		case contactWords.MatchPrefix(candidate.pathWords) > 0, hoursHeadings.MatchPrefix(candidate.pathWords) > 0:
			score = scorePath
		}
		if score > bestScore && !contactExclusions.OccursIn(candidate.textWords) && !contactExclusions.OccursIn(candidate.pathWords) {
			bestURL, _, _ = strings.Cut(candidate.url, "#")
			bestScore = score
		}
	}
	return format.UpgradeToHTTPS(r.domain, bestURL)
}
