package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"

	"golang.org/x/term"

	"github.com/nodmcp/nod-mcp/cmd/nod-mcp/internal/browser"
	"github.com/nodmcp/nod-mcp/nod/auth"
	"github.com/nodmcp/nod-mcp/nod/model"
	"github.com/nodmcp/nod-mcp/nod/pipeline"
)

type loginCommand struct {
	Domain   model.Domain   `arg:"" help:"The business. The credential is used only in calls about it."`
	Stdin    bool           `help:"Read the secret from stdin instead of a hidden prompt. With --oauth, it is the client secret."`
	Header   string         `placeholder:"NAME" help:"The header for an API key, if not the API's own or X-API-Key."`
	Host     []model.Domain `placeholder:"HOST" help:"Another host that may receive the credential. Repeatable."`
	OAuth    bool           `name:"oauth" help:"Sign in through the browser."`
	ClientID string         `placeholder:"ID" help:"With --oauth: the client ID. Without one, nod-mcp registers itself."`
	Port     uint16         `placeholder:"N" help:"With --oauth: the port of the redirect URL, http://127.0.0.1:N/callback."`
}

// Validate is called by kong before Run, so that nobody types a secret for a command that must fail.
func (c *loginCommand) Validate() error {
	switch {
	case !c.OAuth && (c.ClientID != "" || c.Port != 0):
		return errors.New("--client-id and --port need --oauth")
	case c.OAuth && c.Header != "":
		return errors.New("--header is for an API key; a token from --oauth always goes in Authorization")
	case c.OAuth && c.Stdin && c.ClientID == "":
		return errors.New("with --oauth, --stdin reads a client secret, which needs --client-id")
	case c.Header != "":
		return auth.ValidateHeader(c.Header)
	}
	return nil
}

func (c *loginCommand) Run(s *settings) error {
	scope := auth.Scope{Business: c.Domain, Hosts: c.Host}
	if err := scope.Validate(); err != nil {
		return err
	}
	store, err := s.newCredentialStore()
	if err != nil {
		return err
	}
	if c.OAuth {
		err = c.signIn(s, store, scope)
	} else {
		err = c.saveKey(store, scope)
	}
	if err != nil {
		return err
	}
	recipients := []string{c.Domain.Business().Host() + " and its subdomains"}
	for _, host := range c.Host {
		recipients = append(recipients, host.String())
	}
	fmt.Fprintf(os.Stderr, "Saved the credential for %s in %s. It goes only to %s.\n",
		c.Domain, store.Path, strings.Join(recipients, ", and to "))
	return nil
}

func (c *loginCommand) saveKey(store *auth.Store, scope auth.Scope) error {
	secret, err := c.readSecret()
	if err != nil {
		return err
	}
	return store.SaveKey(context.Background(), scope, pipeline.Credential{Secret: secret, Header: c.Header})
}

func (c *loginCommand) signIn(s *settings, store *auth.Store, scope auth.Scope) error {
	client := s.newClient()
	if client.ForcesLocal() {
		return errors.New("under NOD_FORCE_LOCAL the authorization code would go to the local server; unset it to sign in")
	}
	request := auth.SignInRequest{
		Scope: scope, HTTP: client.NewHTTPClient(c.Domain), Timeout: client.Timeout(), ClientID: c.ClientID, Port: c.Port,
		OpenURL: openAuthorizationURL, Warn: func(message string) { fmt.Fprintln(os.Stderr, message) },
	}
	var err error
	if c.Stdin {
		request.ClientSecret, err = c.readSecret()
		if err != nil {
			return err
		}
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	request.Manifest, err = client.Lookup(ctx, c.Domain.String())
	if err != nil {
		return err
	}
	return store.SignIn(ctx, request)
}

// openAuthorizationURL also prints the URL, so that a user with no desktop can open it by hand.
func openAuthorizationURL(authorizationURL string) {
	fmt.Fprintf(os.Stderr, "Sign in at this URL, in a browser on this computer. Ctrl-C cancels.\n\n  %s\n\n", authorizationURL)
	failure := browser.OpenURL(authorizationURL)
	go func() { fmt.Fprintf(os.Stderr, "Open the URL yourself: %s.\n", <-failure) }()
}

func (c *loginCommand) readSecret() (string, error) {
	var input []byte
	var err error
	if c.Stdin {
		input, err = io.ReadAll(io.LimitReader(os.Stdin, auth.MaxSecretSize+1))
	} else {
		input, err = promptForSecret(fmt.Sprintf("API key or access token for %s: ", c.Domain))
	}
	if err != nil {
		return "", err
	}
	return auth.ParseSecret(input)
}

// promptForSecret reads one line from the terminal without echoing it.
func promptForSecret(prompt string) ([]byte, error) {
	terminal := int(os.Stdin.Fd())
	state, err := term.GetState(terminal)
	if err != nil {
		return nil, errors.New("there is no terminal to prompt on; pipe the credential in with --stdin")
	}
	// Ctrl-C would otherwise leave the terminal with no echo.
	interrupted := make(chan os.Signal, 1)
	signal.Notify(interrupted, os.Interrupt)
	go func() {
		<-interrupted
		_ = term.Restore(terminal, state) // the process exits in any case
		os.Exit(exitFailure)
	}()
	fmt.Fprint(os.Stderr, prompt)
	defer fmt.Fprintln(os.Stderr)
	return term.ReadPassword(terminal)
}

type logoutCommand struct {
	Domain model.Domain `arg:"" help:"The business, as it was given to login."`
}

func (c *logoutCommand) Run(s *settings) error {
	store, err := s.newCredentialStore()
	if err != nil {
		return err
	}
	isRemoved, err := store.RemoveCredentials(context.Background(), c.Domain)
	if err != nil {
		return err
	}
	if isRemoved {
		fmt.Fprintf(os.Stderr, "Removed the credentials for %s.\n", c.Domain)
	} else {
		fmt.Fprintf(os.Stderr, "No credential was saved for %s itself; %s lists the domains that have one.\n", c.Domain, store.Path)
	}
	return nil
}
