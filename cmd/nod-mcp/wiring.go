package main

import (
	"cmp"
	"fmt"
	"log/slog"
	"net/http"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/nodmcp/nod-mcp/cmd/nod-mcp/internal/tools"
	"github.com/nodmcp/nod-mcp/nod"
	"github.com/nodmcp/nod-mcp/nod/auth"
	"github.com/nodmcp/nod-mcp/nod/demo"
	"github.com/nodmcp/nod-mcp/nod/executor"
	"github.com/nodmcp/nod-mcp/nod/executor/rest"
	"github.com/nodmcp/nod-mcp/nod/pipeline"
	"github.com/nodmcp/nod-mcp/nod/receipt"
	"github.com/nodmcp/nod-mcp/nod/shopping"
)

func (s *settings) newClient() *nod.Client {
	options := nod.Options{
		Timeout: time.Duration(s.Timeout), AgentID: string(s.AgentID), AllowPrivate: s.AllowPrivate,
		LocalServer: cmp.Or(string(s.LocalServer), s.LocalPort.URL()), ForceLocal: bool(s.ForceLocal),
	}
	// Someone who chose a local server should hear that it is down.
	if s.LocalServer == "" && !s.ForceLocal {
		businesses := sync.OnceValue(func() http.Handler {
			server := demo.New("", time.Now)
			server.StateDirectory = s.demoStateDirectory
			return server
		})
		options.Embedded = func(host string) http.Handler {
			if demo.IsDemo(host) {
				return businesses()
			}
			return nil
		}
	}
	return nod.NewClient(options)
}

func (s *settings) newCredentialStore() (*auth.Store, error) {
	if s.CredentialsFile != "" {
		return &auth.Store{Path: s.CredentialsFile}, nil
	}
	directory, err := os.UserConfigDir()
	if err != nil {
		return nil, fmt.Errorf("there is no configuration directory (%w); set NOD_CREDENTIALS_FILE", err)
	}
	return &auth.Store{Path: filepath.Join(directory, "nod-mcp", "credentials.json")}, nil
}

// newReceiptStore returns the receipts file, which by default is beside the credentials file.
func (s *settings) newReceiptStore() (*receipt.Store, error) {
	if s.ReceiptsFile != "" {
		return &receipt.Store{Path: s.ReceiptsFile}, nil
	}
	credentials, err := s.newCredentialStore()
	if err != nil {
		return nil, fmt.Errorf("%w or NOD_RECEIPTS_FILE", err)
	}
	return &receipt.Store{Path: filepath.Join(filepath.Dir(credentials.Path), "receipts.jsonl")}, nil
}

func (s *settings) newToolService(mode tools.ServerMode) *tools.ToolService {
	isUserMode := mode == tools.ModeUser
	service := tools.Options{Mode: mode, Approvals: s.approvals, Log: getLogger()}
	runner := pipeline.Options{AutoApprove: s.AutoApprove, DemoCredential: demo.GetCredential, Log: getLogger()}
	// A team's server uses no user's files. With no configuration directory there are none, which only a call that needs one reports.
	if credentials, err := s.newCredentialStore(); err == nil && isUserMode {
		runner.Credentials = credentials
		s.credentials = credentials
	}
	if receipts, err := s.newReceiptStore(); err == nil && isUserMode {
		runner.Receipts = receipts
		service.Receipts = receipts
		s.demoStateDirectory = getDemoStateDirectory(receipts)
	}
	service.Client = s.newClient()
	runner.Executors = executor.NewExecutors(executor.Options{
		REST:          rest.Options{Documents: service.Client, KeepCartCookies: isUserMode},
		Country:       cmp.Or(s.Country, getLocaleCountry()),
		UCPProfileURL: string(s.UCPProfile),
	})
	service.Runner = pipeline.NewRunner(service.Client, runner)
	return tools.NewToolService(service)
}

// getLocaleCountry reads the variables in the order of POSIX: en_GB.UTF-8 gives GB.
func getLocaleCountry() shopping.Country {
	return shopping.ParseLocaleCountry(cmp.Or(os.Getenv("LC_ALL"), os.Getenv("LC_MONETARY"), os.Getenv("LANG")))
}

// getLogger returns the logger, which writes JSON lines to stderr.
var getLogger = sync.OnceValue(func() *slog.Logger {
	return slog.New(slog.NewJSONHandler(logOutput, &slog.HandlerOptions{Level: &logLevel}))
})

// logLevel is Info for a server. A command prints its own result, so it logs only warnings.
var logLevel slog.LevelVar
