package lint

import (
	"slices"
	"strings"

	"github.com/nodmcp/nod-mcp/nod/internal/hostname"
	"github.com/nodmcp/nod-mcp/nod/internal/jsondoc"
	"github.com/nodmcp/nod-mcp/nod/internal/spec"
	"github.com/nodmcp/nod-mcp/nod/model"
)

var (
	// unfetchedKeys hold URLs that name a vocabulary or occur in prose.
	unfetchedKeys      = []string{"@context", "$ref", "response_schema", "description"}
	unencryptedSchemes = []string{"http", "ws", "ftp"}
)

// A valueContext is what the ancestors of a value say about it.
type valueContext struct {
	key            string // of the value, or of the array that holds it
	isInContract   bool   // in a section or policy for agents
	isTransaction  bool
	isThirdParty   bool // a link to another site is expected
	isNeverFetched bool
	isFreeForm     bool
}

func (context valueContext) enterMember(name string, isTopLevel bool) valueContext {
	isVersion1Section := isTopLevel && (slices.Contains(spec.Sections, name) || name == spec.KeyPoliciesV1)
	isSchemaOrgData := context.key == spec.SchemaOrgExtension && name == "properties"
	return valueContext{
		key:            name,
		isInContract:   context.isInContract || isVersion1Section || context.key == spec.CommerceExtension,
		isTransaction:  context.isTransaction || name == spec.KeyTransactions,
		isThirdParty:   context.isThirdParty || name == "third_party",
		isNeverFetched: context.isNeverFetched || isSchemaOrgData || slices.Contains(unfetchedKeys, name),
		isFreeForm:     context.isFreeForm || spec.IsFreeForm(name),
	}
}

// A valueWalker applies the rules that hold anywhere in the file, in one pass.
type valueWalker struct {
	*checker
	hasOAuth2Settings bool
	// oauth2Entries name OAuth2 without settings, and are no transactions. They can use a transaction's settings.
	oauth2Entries []jsondoc.Value
}

func (c *checker) checkValues() {
	walker := &valueWalker{checker: c}
	walker.visitValue(c.root, valueContext{})
	severity := c.getVersion1Severity()
	if walker.hasOAuth2Settings {
		severity = Warning
	}
	for _, entry := range walker.oauth2Entries {
		c.reportMissingOAuth2(severity, entry)
	}
}

func (w *valueWalker) visitValue(value jsondoc.Value, context valueContext) {
	switch value.Kind() {
	case jsondoc.String:
		w.checkLink(value, context)
		w.checkEndpoint(value, context)
		w.checkSecret(value, context.key)
	case jsondoc.Array:
		for item := range value.Children() {
			w.visitValue(item, context)
		}
	case jsondoc.Object:
		w.visitObject(value, context)
	}
}

func (w *valueWalker) visitObject(object jsondoc.Value, context valueContext) {
	isSeen := map[string]bool{}
	for member := range object.Members() {
		name := member.Name()
		if isSeen[name] {
			w.addError(member, CodeDuplicateKey, "%.60q is given twice, and readers differ on which counts; keep one.", name)
		}
		isSeen[name] = true
		w.visitValue(member, context.enterMember(name, object == w.root))
	}
	settings := object.Get("oauth2")
	w.hasOAuth2Settings = w.hasOAuth2Settings || settings.Kind() == jsondoc.Object
	switch {
	case settings.Given() || object.Get("authentication").Text() != "oauth2":
	case context.isTransaction:
		w.reportMissingOAuth2(w.getVersion1Severity(), object)
	default:
		w.oauth2Entries = append(w.oauth2Entries, object)
	}
}

func (c *checker) reportMissingOAuth2(severity Severity, entry jsondoc.Value) {
	c.addFinding(severity, entry, "oauth2",
		"%s uses oauth2 but has no settings; add an oauth2 object with authorization_url, token_url and scopes.", fieldLabel(entry))
}

func (c *checker) checkLink(value jsondoc.Value, context valueContext) {
	text := value.Text()
	scheme, _, isLink := strings.Cut(text, "://")
	if !isLink || context.isNeverFetched || strings.Contains(text, " ") {
		return
	}
	host := model.HostOf(fillPlaceholders(text))
	if host == "" || hostname.Within(host, "schema.org") {
		return
	}
	if slices.Contains(unencryptedSchemes, strings.ToLower(scheme)) && !hostname.IsLoopback(host) {
		c.addError(value, "https", "%s is not encrypted; use https://.", fieldLabel(value))
	}
	expectsSameSite := context.isInContract && !context.isThirdParty && c.site != (model.Domain{})
	if expectsSameSite && !c.site.IsSameSite("https://"+host) {
		c.addWarning(value, codeOtherSite, "%s points to %s, another site than %s; check that this is intended.", fieldLabel(value), host, c.site)
	}
}

// checkEndpoint warns of a word or a phrase, such as "disabled" or "call us", which is no relative URL to agents.
func (c *checker) checkEndpoint(value jsondoc.Value, context valueContext) {
	isEndpoint := context.key == "endpoint" || strings.HasSuffix(context.key, "_endpoint")
	if !isEndpoint || !context.isInContract || context.isFreeForm {
		return
	}
	text := strings.TrimSpace(value.Text())
	isRelativeURL := strings.HasPrefix(text, "/") || strings.HasPrefix(text, "./") || strings.HasPrefix(text, "../")
	if !isRelativeURL && !strings.Contains(text, "://") {
		c.addWarning(value, "endpoint", "%s should be a URL%s. Agents are told no; give an https:// URL, or remove the entry.",
			fieldLabel(value), formatActualValue(value))
	}
}
