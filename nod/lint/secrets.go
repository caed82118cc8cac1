package lint

import (
	"net/url"
	"slices"
	"strings"

	"github.com/nodmcp/nod-mcp/nod/internal/fuzzy"
	"github.com/nodmcp/nod-mcp/nod/internal/jsondoc"
)

const (
	minSecretLength = 6
	minTokenLength  = 15
	digits          = "0123456789"
)

// A secretLikelihood is how sure it is that a string is a credential.
type secretLikelihood int

const (
	notSecret secretLikelihood = iota
	possibleSecret
	certainSecret
)

// getTokenPattern matches the credentials whose issuers gave them a recognizable prefix.
var getTokenPattern = compileOnFirstUse(
	`^(?:[sr]k_(?:live|test)_\w{8,}|whsec_\w{16,}|sk-(?:[\w-]*-)?\w{20,}|gh[pousr]_\w{20,}|github_pat_\w{20,}|glpat-[\w-]{16,}|` +
		`xox[abprs]-[\w-]{10,}|A[KS]IA[0-9A-Z]{16}|AIza[\w-]{30,}|shp(?:at|ss|ca)_\w{20,}|eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*)`)

var (
	secretKeySuffixes = []string{
		"secret", "password", "passwd", "apikey", "accesskey", "privatekey", "secretkey",
		"accesstoken", "authtoken", "bearertoken", "refreshtoken",
	}
	// A value under one of these may also be a cursor or a licence number.
	ambiguousKeySuffixes = []string{"token", "credential", "key"}
)

// checkSecret never quotes the value, because findings end up in CI logs.
func (c *checker) checkSecret(value jsondoc.Value, key string) {
	text := value.Text()
	if len(text) < minSecretLength {
		return
	}
	likelihood := max(classifyNamedValue(key, text), classifyURL(text))
	const message = "%s holds what looks like a credential. This file is public: if it is one, remove it and revoke it."
	if likelihood == certainSecret || containsToken(text) {
		c.addError(value, "secret", message, fieldLabel(value))
	} else if likelihood == possibleSecret {
		c.addWarning(value, "secret", message, fieldLabel(value))
	}
}

// classifyNamedValue judges a member or a query parameter, such as "client_secret": "a1b2c3d4".
func classifyNamedValue(name, value string) secretLikelihood {
	if len(name) > 60 || !hasSecretShape(value) {
		return notSecret
	}
	name = strings.TrimSuffix(fuzzy.NormalizeName(name), "s")
	isSuffix := func(suffix string) bool { return strings.HasSuffix(name, suffix) }
	looksRandom := len(value) >= 16 || strings.ContainsAny(value, digits+"!$%*")
	switch {
	case slices.ContainsFunc(secretKeySuffixes, isSuffix) && (looksRandom || isSuffix("password")):
		return certainSecret
	case slices.ContainsFunc(ambiguousKeySuffixes, isSuffix) && strings.ContainsAny(value, digits):
		return possibleSecret
	}
	return notSecret
}

func classifyURL(text string) secretLikelihood {
	if !mayHoldURLCredentials(text) {
		return notSecret
	}
	parsed, err := url.Parse(text)
	if err != nil {
		return notSecret
	}
	if parsed.User != nil {
		return certainSecret
	}
	likelihood := notSecret
	for name, values := range parsed.Query() {
		likelihood = max(likelihood, classifyNamedValue(name, values[0]))
	}
	return likelihood
}

// mayHoldURLCredentials reports whether text could be a URL with user information or a query.
func mayHoldURLCredentials(text string) bool {
	return strings.Contains(text, "/") && strings.ContainsAny(text, "@=")
}

// containsToken finds a private key, a token with a known prefix, or the value of an Authorization header.
func containsToken(text string) bool {
	isSeparator := func(r rune) bool { return r <= ' ' || strings.ContainsRune(`=:/?&,;()"'`, r) }
	previousWord := ""
	for word := range strings.FieldsFuncSeq(text, isSeparator) {
		followsScheme := previousWord == "Bearer" || previousWord == "Basic"
		isHeaderValue := followsScheme && hasSecretShape(word) && strings.ContainsAny(word, digits)
		if len(word) >= minTokenLength && (isHeaderValue || getTokenPattern().MatchString(word)) {
			return true
		}
		previousWord = word
	}
	return strings.Contains(text, "PRIVATE KEY-----")
}

// hasSecretShape rules out prose, links, header names and placeholders.
func hasSecretShape(text string) bool {
	isPlaceholder := strings.ContainsAny(text, "{<") || strings.HasPrefix(text, "YOUR") || text == "required" || text == "string"
	isProseOrLink := strings.Contains(text, " ") || strings.Contains(text, "://")
	return len(text) >= minSecretLength && !isPlaceholder && !isProseOrLink && !strings.HasPrefix(text, "X-")
}
