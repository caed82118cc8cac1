// Package auth saves the user's API keys and OAuth2 tokens, and decides which requests they may go with.
package auth

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"

	"golang.org/x/net/publicsuffix"

	"github.com/nodmcp/nod-mcp/nod/model"
	"github.com/nodmcp/nod-mcp/nod/pipeline"
)

// A Store is the credentials file. It is read on each use, so a running server sees a new login.
type Store struct {
	Path string

	refreshes sync.WaitGroup
}

var _ pipeline.CredentialStore = (*Store)(nil)

// A Scope says which requests a credential may go with.
type Scope struct {
	Business model.Domain   // the domain that a call must be about, with or without "www."
	Hosts    []model.Domain // the hosts that may receive the credential, besides the business's first-party hosts
}

// Validate returns an error if a credential cannot be saved for the scope.
func (s Scope) Validate() error {
	// For example, every site under github.io would be first-party to github.io.
	if suffix, _ := publicsuffix.PublicSuffix(s.Business.Host()); suffix == s.Business.Host() {
		return fmt.Errorf("domain %s is shared by many owners; log in to the business's own domain", s.Business)
	}
	return nil
}

func (s Scope) listHosts() []string {
	var hosts []string
	for _, host := range s.Hosts {
		hosts = append(hosts, host.String())
	}
	return hosts
}

// SaveKey replaces the API key of scope.Business, and keeps its OAuth2 tokens. An empty credential.Header selects the default header.
func (s *Store) SaveKey(ctx context.Context, scope Scope, credential pipeline.Credential) error {
	if err := scope.Validate(); err != nil {
		return err
	}
	key := apiKey{Secret: credential.Secret, Header: credential.Header, Hosts: scope.listHosts()}
	return s.updateFile(ctx, func(entries map[string]entry) (bool, error) {
		replaceField(entries, scope.Business, key, func(saved *entry) *apiKey { return &saved.apiKey })
		return true, nil
	})
}

// replaceField sets one field of business's entry to value. It clears that field under the business's
// other name, where an older credential would otherwise stay in use.
func replaceField[T any](entries map[string]entry, business model.Domain, value T, getField func(*entry) *T) {
	for _, name := range listEntryNames(business) {
		saved := entries[name]
		var replacement T
		if name == business.String() {
			replacement = value
		}
		*getField(&saved) = replacement
		entries[name] = saved
	}
}

// RemoveCredentials deletes the API key and the OAuth2 tokens of business, and reports whether it had any.
func (s *Store) RemoveCredentials(ctx context.Context, business model.Domain) (isRemoved bool, err error) {
	err = s.updateFile(ctx, func(entries map[string]entry) (bool, error) {
		entryCount := len(entries)
		for _, name := range listEntryNames(business) {
			delete(entries, name)
		}
		isRemoved = len(entries) < entryCount
		return isRemoved, nil
	})
	return isRemoved, err
}

// ListSecrets implements pipeline.CredentialStore. It includes the secrets that were saved for
// other domains of the business's site, because one server often answers for all of them.
func (s *Store) ListSecrets(business model.Domain) []string {
	file, err := s.readFile()
	if err != nil {
		return nil // GetCredential reports the error, and then no secret is sent
	}
	isSameSite := func(name string) bool { return business.IsSameSite("https://" + name) }
	var secrets []string
	for name, saved := range file.Entries {
		tokens := cmp.Or(saved.Grant, &grant{})
		if slices.ContainsFunc(slices.Concat([]string{name}, saved.Hosts, tokens.Hosts), isSameSite) {
			secrets = append(secrets, saved.Secret, tokens.AccessToken, tokens.RefreshToken, tokens.ClientSecret)
		}
	}
	return slices.DeleteFunc(secrets, func(secret string) bool { return secret == "" })
}
