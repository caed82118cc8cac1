package main

import (
	"errors"
	"fmt"
	"net/url"
	"os"
	"strings"
	"time"

	"github.com/kelseyhightower/envconfig"

	"github.com/nodmcp/nod-mcp/cmd/nod-mcp/internal/approval"
	"github.com/nodmcp/nod-mcp/nod"
	"github.com/nodmcp/nod-mcp/nod/auth"
	"github.com/nodmcp/nod-mcp/nod/demo"
	"github.com/nodmcp/nod-mcp/nod/model"
	"github.com/nodmcp/nod-mcp/nod/shopping"
)

// settings are the environment variables. Each type's Decode method refuses a value that it cannot use.
type settings struct {
	LocalPort       demo.Port        `envconfig:"NOD_LOCAL_PORT" default:"3456"`
	LocalServer     serverURL        `envconfig:"NOD_LOCAL_MANIFEST_SERVER"`
	ForceLocal      booleanSetting   `envconfig:"NOD_FORCE_LOCAL"`
	Timeout         timeout          `envconfig:"NOD_TIMEOUT" default:"10s"`
	AllowPrivate    nod.Exemptions   `envconfig:"NOD_ALLOW_PRIVATE"`
	AutoApprove     domainList       `envconfig:"NOD_AUTO_APPROVE"`
	Approval        approval.Mode    `envconfig:"NOD_APPROVAL"`
	ApprovalWait    timeout          `envconfig:"NOD_APPROVAL_WAIT"`
	AgentID         headerValue      `envconfig:"NOD_AGENT_ID"`
	CredentialsFile string           `envconfig:"NOD_CREDENTIALS_FILE"`
	ReceiptsFile    string           `envconfig:"NOD_RECEIPTS_FILE"`
	HTTPToken       headerValue      `envconfig:"NOD_HTTP_TOKEN"`
	Country         shopping.Country `envconfig:"NOD_COUNTRY"`
	UCPProfile      profileURL       `envconfig:"NOD_UCP_PROFILE"`

	credentials        *auth.Store // the store that a tool service uses, or nil
	approvals          *approval.Broker
	demoStateDirectory string // where the embedded demo saves its orders, or ""
}

func loadSettings() (*settings, error) {
	// envconfig treats an empty variable as set, and the settings forms of MCP clients leave many empty.
	for _, variable := range os.Environ() {
		name, value, _ := strings.Cut(variable, "=")
		if strings.HasPrefix(name, "NOD_") && strings.TrimSpace(value) == "" {
			_ = os.Unsetenv(name) // it fails only for a name that can't have been set
		}
	}
	var s settings
	err := envconfig.Process("", &s)
	if parseError, found := errors.AsType[*envconfig.ParseError](err); found {
		return nil, fmt.Errorf("%s is not valid: %w", parseError.KeyName, parseError.Err) // the value could be a secret
	}
	s.approvals = approval.NewBroker(s.Approval, approval.Wait(s.ApprovalWait))
	return &s, err
}

type serverURL string

func (s *serverURL) Decode(text string) error {
	parsed := parseWebURL(text)
	if parsed == nil || strings.ContainsAny(text, "?#") {
		return errors.New("expected a URL such as http://localhost:3456")
	}
	*s = serverURL(parsed.String())
	return nil
}

type profileURL string

func (p *profileURL) Decode(text string) error {
	parsed := parseWebURL(text)
	if parsed == nil || parsed.Scheme != "https" {
		return errors.New("expected the https:// URL of a UCP agent profile, which shops can fetch")
	}
	*p = profileURL(parsed.String())
	return nil
}

// parseWebURL returns nil unless text is an HTTP or HTTPS URL with a host and no user name.
func parseWebURL(text string) *url.URL {
	parsed, err := url.Parse(strings.TrimSpace(text))
	if err != nil || parsed.Hostname() == "" || parsed.User != nil || (parsed.Scheme != "http" && parsed.Scheme != "https") {
		return nil
	}
	return parsed
}

type booleanSetting bool

func (t *booleanSetting) Decode(text string) error {
	switch strings.ToLower(strings.TrimSpace(text)) {
	case "1", "true", "yes", "on":
		*t = true
	case "0", "false", "no", "off":
	default:
		return errors.New("expected 1 or 0")
	}
	return nil
}

type timeout time.Duration

func (t *timeout) Decode(text string) error {
	duration, err := time.ParseDuration(strings.TrimSpace(text))
	if err != nil || duration <= 0 || duration > time.Hour {
		return errors.New("expected a positive duration with its unit, such as 10s or 500ms, of at most 1h")
	}
	*t = timeout(duration)
	return nil
}

type domainList []model.Domain

func (l *domainList) Decode(text string) error {
	for entry := range strings.FieldsSeq(strings.ReplaceAll(text, ",", " ")) {
		domain, err := model.ParseDomain(entry)
		if err != nil {
			return err
		}
		*l = append(*l, domain)
	}
	return nil
}

type headerValue string

func (h *headerValue) Decode(text string) error {
	text = strings.TrimSpace(text)
	if strings.ContainsFunc(text, func(r rune) bool { return r < ' ' || r > '~' }) {
		return errors.New("expected one line of ASCII")
	}
	*h = headerValue(text)
	return nil
}
