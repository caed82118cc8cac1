package report

import (
	"slices"
	"strings"

	"github.com/nodmcp/nod-mcp/nod/model"
)

// An Action is a name that check_capability accepts, and its endpoint.
type Action struct {
	Name   string `json:"name"`
	URL    string `json:"url,omitempty"` // "" if the manifest itself has the answer
	Auth   string `json:"auth,omitempty"`
	Policy string `json:"policy,omitempty"`

	isPrincipal bool // a transaction or the search, which the text lists first
}

// An MCPServer is one of the business's own, with the actions that only it serves.
type MCPServer struct {
	URL   string   `json:"url"`
	Auth  string   `json:"auth,omitempty"`
	Tools []string `json:"tools,omitempty"`
}

func (s *Summary) addActions(m *model.Manifest) {
	for _, servers := range [][]model.Offer{m.Tools, m.UnlistedServers} {
		for i := range servers {
			if server := &servers[i]; server.URL != "" && len(s.MCPServers) < maxContacts && s.findServer(server.URL) == nil {
				s.MCPServers = append(s.MCPServers, MCPServer{URL: server.URL, Auth: formatAuth(server.Authentication)})
			}
		}
	}
	actions, hasMore := m.ListActions(maxNameCount)
	if hasMore {
		s.addOmitted("More actions; check_capability answers for any name, and lookup_nod with select lists them.")
	}
	s.Actions = make([]Action, 0, len(actions))
	for _, action := range actions {
		if action.Offer != nil {
			s.addAction(m, action)
		}
	}
	for i := range m.Offers {
		page := &m.Offers[i]
		hasPageName := func(other Action) bool { return other.Name == page.Name }
		if page.CompletedBy == model.CompletedByPerson && len(s.Pages) < maxContacts && !slices.ContainsFunc(s.Pages, hasPageName) {
			s.Pages = append(s.Pages, Action{Name: page.Name, URL: page.URL})
		}
	}
}

// addAction lists an action that has an offer: under its MCP server if it is a tool, and else with its endpoint.
func (s *Summary) addAction(m *model.Manifest, listed model.ListedAction) {
	offer := listed.Offer
	protocol := offer.Binding.Protocol()
	restriction := describeRestriction(listed)
	if server := s.findServer(offer.URL); server != nil && protocol == model.ProtocolMCP {
		server.Tools = append(server.Tools, listed.Name+formatTag("", restriction))
		return
	}
	isTransaction := offer.Transaction != nil && offer.Transaction.Field == offer.Field
	action := Action{
		Name:        listed.Name,
		URL:         textIf(protocol != model.ProtocolManifest, offer.URL),
		Auth:        formatAuth(offer.Authentication),
		Policy:      restriction,
		isPrincipal: m.IsInferred || listed.Name == "search" || isTransaction,
	}
	// One warning covers a shop's actions, which share an endpoint, and one covers a business.url on another site.
	sharesEndpoint := func(other Action) bool { return other.isPrincipal && other.URL == action.URL }
	needsWarning := listed.OffSite && action.isPrincipal && !m.IsOnAnotherSite() && !slices.ContainsFunc(s.Actions, sharesEndpoint)
	if needsWarning && len(s.Warnings) < maxContacts {
		s.Warnings = append(s.Warnings, formatOffSiteWarning(m, offer))
	}
	s.Actions = append(s.Actions, action)
}

func (s *Summary) findServer(serverURL string) *MCPServer {
	for i := range s.MCPServers {
		if s.MCPServers[i].URL == serverURL {
			return &s.MCPServers[i]
		}
	}
	return nil
}

// describeRestriction says in a few words how policy limits an offered action, or returns "" if it doesn't.
func describeRestriction(action model.ListedAction) string {
	switch {
	case action.Forbidden:
		return "forbidden to agents"
	case action.Answer == model.No:
		return "not at this domain"
	case action.Answer == model.Confirm:
		return "a person must confirm"
	}
	return ""
}

func formatAuth(authentication string) string {
	return textIf(authentication != model.AuthUnspecified, authentication)
}

// formatTag returns a tag such as " [auth: oauth2]", or "" if text is empty.
func formatTag(label, text string) string {
	if text == "" {
		return ""
	}
	return " [" + label + text + "]"
}

func (s *Summary) writeActions(w *textWriter) {
	principal := make([]string, 0, 8)
	others := make([]string, 0, len(s.Actions)+len(s.MCPServers))
	for i := range s.Actions {
		if action := &s.Actions[i]; action.isPrincipal {
			principal = append(principal, action.String())
		} else {
			others = append(others, action.String())
		}
	}
	for _, server := range s.MCPServers {
		others = append(others, joinNonEmpty(": ", "MCP "+server.URL+formatTag("auth: ", server.Auth), strings.Join(server.Tools, ", ")))
	}
	var pages []string
	for i := range s.Pages {
		pages = append(pages, s.Pages[i].String())
	}
	w.writeList("Supported actions", principal)
	w.writeList("API endpoints", others)
	w.writeList("UCP transports", s.Transports)
	w.writeList("Pages for people", pages)
}

func (a *Action) String() string {
	const padding = "        " // aligns the arrows of short names
	target := a.URL
	if target == "" {
		target = "see below"
	}
	return a.Name + padding[min(len(a.Name), len(padding)):] + " → " + target + formatTag("auth: ", a.Auth) + formatTag("", a.Policy)
}
