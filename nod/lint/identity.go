package lint

import (
	"mime"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/nodmcp/nod-mcp/nod/internal/spec"
	"github.com/nodmcp/nod-mcp/nod/model"
)

const (
	maxManifestAge = 30 * 24 * time.Hour
	// maxClockSkew allows for a generated_at that was written in another time zone.
	maxClockSkew = 24 * time.Hour
)

var (
	// naicsSectors are the sectors of the 2022 edition.
	naicsSectors = []string{
		"11", "21", "22", "23", "31", "32", "33", "42", "44", "45", "48", "49",
		"51", "52", "53", "54", "55", "56", "61", "62", "71", "72", "81", "92",
	}
	// retiredNAICSSubsectors are those that the 2022 edition merged into others.
	retiredNAICSSubsectors = []string{"442", "443", "446", "447", "448", "451", "452", "453", "454", "511", "515"}
)

// checkHeaders validates the response of a served manifest. header is nil for a file.
func (c *checker) checkHeaders(header http.Header) {
	if header == nil {
		return
	}
	contentType := header.Get("Content-Type")
	if mediaType, _, _ := mime.ParseMediaType(contentType); mediaType != "application/json" {
		c.addError(c.root, "content-type", "The site sends Content-Type %.60q; make it application/json.", contentType)
	}
	if header.Get("Access-Control-Allow-Origin") != "*" {
		c.addWarning(c.root, "cors", "Agents in a browser cannot read the file; send Access-Control-Allow-Origin: *.")
	}
	if header.Get("Cache-Control")+header.Get("Etag")+header.Get("Expires") == "" {
		c.addWarning(c.root, "cache-headers", "The site sends no Cache-Control or ETag; send Cache-Control: max-age=3600.")
	}
}

// checkIdentity validates what the manifest says about itself and its business. servedFor is zero for a file.
func (c *checker) checkIdentity(servedFor model.Domain) {
	c.checkBusinessURL(servedFor)
	c.checkAge()
	business := c.root.Get("business")
	if code := business.Get("naics_code"); isUnknownNAICSCode(code.Text()) {
		c.addWarning(code, CodeNAICS, "NAICS code %s is not in the 2022 edition; look up the current one at census.gov/naics.", code.Text())
	}
	for location := range business.Get("locations").Items() {
		if schedule := location.Get("hours"); schedule.Get("regular").Given() && !schedule.Get("timezone").Exists() {
			c.addWarning(schedule, codeHours,
				"These hours have no timezone, so agents may be unable to tell whether you are open now; add one such as America/Chicago.")
		}
	}
	if extension := c.getCommerceExtension(); c.isVersion1 && extension.Exists() {
		c.addWarning(extension, CodeMisplaced,
			"%s belongs to v0.2, and v0.1 readers ignore it; finish the upgrade with nod-mcp migrate.", spec.CommerceExtension)
	}
}

func (c *checker) checkBusinessURL(servedFor model.Domain) {
	value := c.root.Get("business", "url")
	host := model.HostOf(value.Text())
	switch {
	case !isURL(value.Text()): // the schema has reported it
	case host == "":
		c.addError(value, codeFormat, "business.url must be the business's web address, such as https://example.com.")
	case servedFor != (model.Domain{}) && !servedFor.IsSameSite(value.Text()):
		c.addError(value, "wrong-domain", "business.url is on %s, but the file is served for %s; make them the same site.", host, servedFor)
	}
}

func (c *checker) checkAge() {
	value := c.root.Get("generated_at")
	generatedAt, err := time.Parse(time.RFC3339, strings.ToUpper(value.Text()))
	switch {
	case err != nil: // the schema has reported it
	case c.now.Sub(generatedAt) > maxManifestAge:
		c.addWarning(value, CodeStale, "generated_at is over 30 days old, and agents warn after 90; review the file and set it to today.")
	case generatedAt.Sub(c.now) > maxClockSkew:
		c.addWarning(value, CodeStale, "generated_at is in the future; set it to today.")
	}
}

// isUnknownNAICSCode checks the first three digits of a well-formed code.
func isUnknownNAICSCode(code string) bool {
	isPrefix := func(prefix string) bool { return strings.HasPrefix(code, prefix) }
	isCurrent := slices.ContainsFunc(naicsSectors, isPrefix) && !slices.ContainsFunc(retiredNAICSSubsectors, isPrefix)
	return !isCurrent && naicsFormat.isValid(code)
}
