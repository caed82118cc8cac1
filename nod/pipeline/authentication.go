package pipeline

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"

	"github.com/nodmcp/nod-mcp/nod/model"
)

const (
	schemeAPIKey = "api_key"
	schemeBearer = "bearer"
	schemeOAuth2 = "oauth2"
)

// A schemeCredential is a credential, with how and where it is sent. The zero value sends nothing.
type schemeCredential struct {
	Credential
	scheme string
	target *url.URL
}

// resolveCredential returns the credential that goes with the session's offer.
func (s *session) resolveCredential(ctx context.Context) (schemeCredential, error) {
	offer := s.verdict.Offer
	scheme := offer.Authentication
	if scheme == model.AuthUnspecified && offer.ParentAuthentication != "" {
		scheme = offer.ParentAuthentication
	}
	switch scheme {
	case "", "none":
		return schemeCredential{}, nil
	case model.AuthUnspecified:
		return s.findOptionalCredential(ctx)
	}
	credential, err := s.findCredential(ctx, scheme)
	if err == nil {
		return credential, nil
	}
	err = fmt.Errorf("the endpoint needs a credential (%.40s): %w", scheme, err)
	if registrationURL := s.manifest.Policy.RegistrationURL; registrationURL != "" {
		err = fmt.Errorf("%w. The business issues credentials at %s", err, registrationURL)
	}
	return schemeCredential{}, err
}

// findOptionalCredential serves an endpoint that names no authentication. A write gets a saved credential
// of a scheme in policies.authentication.methods, and so does the business's MCP server. Other reads get none.
func (s *session) findOptionalCredential(ctx context.Context) (schemeCredential, error) {
	schemes := s.manifest.Policy.AuthenticationMethods
	isOwnServer := s.manifest.Source == model.SourceNOD && s.verdict.Offer.Binding.Protocol() == model.ProtocolMCP
	switch {
	case isOwnServer && len(schemes) == 0:
		schemes = []string{schemeOAuth2} // MCP's own authorization scheme
	case !isOwnServer && s.verdict.Action.Effect == model.EffectRead:
		schemes = nil
	}
	// An API key goes first: a store also returns it as a bearer token, which a business that takes both would reject.
	for _, scheme := range []string{schemeAPIKey, schemeOAuth2, schemeBearer} {
		if !slices.Contains(schemes, scheme) {
			continue
		}
		credential, err := s.findCredential(ctx, scheme)
		if !errors.Is(err, ErrNoCredential) {
			return credential, err
		}
	}
	return schemeCredential{}, nil
}

func (s *session) findCredential(ctx context.Context, scheme string) (schemeCredential, error) {
	if scheme != schemeAPIKey && scheme != schemeBearer && scheme != schemeOAuth2 {
		return schemeCredential{}, errors.New("nod-mcp supports only api_key, bearer and oauth2")
	}
	target, err := url.Parse(s.verdict.Offer.URL)
	if err != nil {
		return schemeCredential{}, err
	}
	found := schemeCredential{scheme: scheme, target: target}
	options := &s.runner.options
	if options.DemoCredential != nil {
		found.Secret = options.DemoCredential(target.Hostname())
	}
	switch {
	case found.Secret != "":
		return found, nil
	case s.runner.client.ForcesLocal():
		return schemeCredential{}, fmt.Errorf("%w for a local server: those from `nod-mcp login` are never sent under NOD_FORCE_LOCAL", ErrNoCredential)
	case options.Credentials == nil:
		return schemeCredential{}, fmt.Errorf("%w on this server; run nod-mcp on stdio after `nod-mcp login`", ErrNoCredential)
	}
	request := CredentialRequest{Business: s.manifest.Domain, Target: target, Scheme: scheme, HTTP: s.newAtMostOnceClient()}
	found.Credential, err = options.Credentials.GetCredential(ctx, request)
	if err != nil {
		return schemeCredential{}, err
	}
	return found, nil
}
