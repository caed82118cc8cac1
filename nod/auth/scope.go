package auth

import (
	"context"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/nodmcp/nod-mcp/nod/internal/hostname"
	"github.com/nodmcp/nod-mcp/nod/model"
	"github.com/nodmcp/nod-mcp/nod/pipeline"
)

const (
	schemeAPIKey = "api_key"
	schemeOAuth2 = "oauth2"
)

// GetCredential implements pipeline.CredentialStore. The schemes "bearer" and "oauth2" get the access token
// of a sign-in, refreshed if needed, or else the pasted secret. The scheme "api_key" gets only the pasted secret.
func (s *Store) GetCredential(ctx context.Context, request pipeline.CredentialRequest) (pipeline.Credential, error) {
	file, err := s.readFile()
	if err != nil {
		return pipeline.Credential{}, err
	}
	names := listCandidateNames(request.Business, request.Target)
	var namedHosts []string
	for _, name := range names {
		saved := file.Entries[name].Grant
		if saved == nil || request.Scheme == schemeAPIKey {
			continue
		}
		if saved.allowsTarget(request.Business, request.Target) {
			return s.getTokenCredential(ctx, request, name, saved)
		}
		namedHosts = append(namedHosts, saved.Hosts...)
	}
	for _, name := range names {
		saved := file.Entries[name]
		if saved.Secret != "" && isInScope(request.Business, request.Target, saved.Hosts) {
			return pipeline.Credential{Secret: saved.Secret, Header: saved.Header}, nil
		}
		namedHosts = append(namedHosts, saved.Hosts...)
	}
	command := formatLoginCommand(request.Business, request.Scheme, request.Target, namedHosts)
	err = fmt.Errorf("%w for %s", pipeline.ErrNoCredential, request.Business)
	if !request.Business.IsFirstParty(request.Target.String()) {
		err = fmt.Errorf("%w that may go to %.200s", err, request.Target.Host)
	}
	err = fmt.Errorf("%w. Ask the user to run `%s` in a terminal", err, command)
	// For example, a login to api.shop.example does not serve a call about shop.example.
	if _, isSaved := file.Entries[request.Target.Host]; isSaved && !slices.Contains(names, request.Target.Host) {
		err = fmt.Errorf("%w. The login to %s serves only calls about that domain", err, request.Target.Host)
	}
	return pipeline.Credential{}, err
}

func (s *Store) getTokenCredential(
	ctx context.Context, request pipeline.CredentialRequest, name string, saved *grant,
) (pipeline.Credential, error) {
	token, err := s.getAccessToken(ctx, request.HTTP, name, saved)
	if err != nil {
		command := formatLoginCommand(request.Business, schemeOAuth2, request.Target, saved.Hosts)
		return pipeline.Credential{}, fmt.Errorf("the access token for %s has expired, and %w. Ask the user to sign in again with `%s`",
			request.Business, err, command)
	}
	return pipeline.Credential{Secret: token}, nil
}

// allowsTarget reports whether the grant's access token may go to target in a call about business.
func (g *grant) allowsTarget(business model.Domain, target *url.URL) bool {
	// For example, a manifest can name a bank's MCP server. The token for that server must not go to the manifest's own hosts.
	if g.Resource != "" && !business.IsFirstParty(g.Resource) {
		return isNamedHost(target, g.Hosts)
	}
	return isInScope(business, target, g.Hosts)
}

// isInScope reports whether target is first-party to business, or is one of hosts.
func isInScope(business model.Domain, target *url.URL, hosts []string) bool {
	return business.IsFirstParty(target.String()) || isNamedHost(target, hosts)
}

// isNamedHost reports whether target is one of hosts. A host does not cover its subdomains, which other merchants of a platform may own.
func isNamedHost(target *url.URL, hosts []string) bool {
	host := hostname.FromURL(target)
	return slices.Contains(hosts, host) || slices.Contains(hosts, host+":"+target.Port())
}

// listEntryNames returns the keys under which the file can hold business: as given, and then with or without "www.".
func listEntryNames(business model.Domain) []string {
	bareName := business.Business().String()
	if bareName == business.String() {
		return []string{bareName, "www." + bareName}
	}
	return []string{business.String(), bareName}
}

// listCandidateNames returns the keys whose credentials serve a call about business, the most specific first.
// A credential that was saved with no port serves every port.
func listCandidateNames(business model.Domain, target *url.URL) []string {
	names := listEntryNames(business)
	var portlessNames []string
	for _, name := range names {
		host, _, _ := strings.Cut(name, ":")
		portlessNames = append(portlessNames, host)
	}
	if names[0] != portlessNames[0] {
		return append(names, portlessNames...)
	}
	if target.Port() == "" {
		return names
	}
	return append([]string{names[0] + ":" + target.Port(), names[1] + ":" + target.Port()}, names...)
}

// formatLoginCommand returns the command that saves a credential for target. It repeats namedHosts, since a login replaces them.
func formatLoginCommand(business model.Domain, scheme string, target *url.URL, namedHosts []string) string {
	words := []string{"nod-mcp", "login", business.String()}
	if scheme == schemeOAuth2 {
		words = append(words, "--oauth")
	}
	hosts := slices.Clone(namedHosts)
	if !isInScope(business, target, hosts) {
		hosts = append(hosts, target.Host)
	}
	slices.Sort(hosts)
	for _, name := range slices.Compact(hosts) {
		// ParseDomain accepts no shell metacharacter, so a business cannot add to the command.
		if host, err := model.ParseDomain(name); err == nil {
			words = append(words, "--host", host.String())
		}
	}
	return strings.Join(words, " ")
}
