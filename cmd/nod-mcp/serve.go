package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/mark3labs/mcp-go/mcp"
	"golang.org/x/term"

	"github.com/nodmcp/nod-mcp/cmd/nod-mcp/internal/tools"
	"github.com/nodmcp/nod-mcp/cmd/nod-mcp/internal/transport"
	"github.com/nodmcp/nod-mcp/nod"
)

type serveCommand struct {
	HTTP      *string  `name:"http" placeholder:"ADDR" help:"Serve stateless streamable HTTP at /mcp on this address, such as 127.0.0.1:8080."`
	AllowHost []string `placeholder:"HOST" help:"A Host header to accept beside localhost's, such as a load balancer's name."`
}

func (c *serveCommand) Run(s *settings) error {
	ctx, restoreSignals := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer restoreSignals()
	context.AfterFunc(ctx, restoreSignals) // a second signal ends the process at once
	signal.Ignore(syscall.SIGPIPE)         // a client that disconnects must not interrupt an order
	if c.HTTP == nil {
		return serveStdio(ctx, s)
	}
	config := transport.HTTP{Token: string(s.HTTPToken), AllowedHosts: c.AllowHost, CallTimeout: time.Duration(s.Timeout)}
	listener, err := config.Listen(*c.HTTP)
	if err != nil {
		return err
	}
	go preloadCertificates(s)
	return config.Serve(ctx, listener, newMCPService(s, tools.ModeTeam))
}

func serveStdio(ctx context.Context, s *settings) error {
	if isTerminal(os.Stdin) {
		fmt.Fprintln(os.Stderr, "nod-mcp is waiting for an MCP client on stdin. For its commands, press Ctrl-C and run nod-mcp --help.")
	}
	config := transport.Stdio{
		Input:              os.Stdin,
		Output:             os.Stdout,
		CallTimeout:        time.Duration(s.Timeout),
		AfterFirstResponse: func() { preloadCertificates(s) },
	}
	defer s.approvals.Close()
	return config.Serve(ctx, newMCPService(s, tools.ModeUser))
}

func newMCPService(s *settings, mode tools.ServerMode) transport.Service {
	return transport.Service{
		Server:   s.newToolService(mode).Server(),
		Identity: mcp.Implementation{Name: tools.ServerName, Version: nod.Version},
		Log:      getLogger(),
	}
}

// preloadCertificates spares the first call about 15 ms. With NOD_FORCE_LOCAL, no request goes to a public host.
func preloadCertificates(s *settings) {
	if !s.ForceLocal {
		nod.PreloadCertificates()
	}
}

func isTerminal(file *os.File) bool { return term.IsTerminal(int(file.Fd())) }
