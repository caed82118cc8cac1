package approval

import (
	"errors"
	"strings"
	"time"
)

// A Mode is the value of NOD_APPROVAL. The zero value is ModeAuto.
type Mode uint8

// The modes.
const (
	ModeAuto    Mode = iota // the client's form or the terminal if there is one, else the page
	ModeClient              // only the client's form or the terminal
	ModeBrowser             // only the page
)

// Decode implements envconfig.Decoder.
func (m *Mode) Decode(text string) error {
	switch strings.ToLower(strings.TrimSpace(text)) {
	case "auto":
		*m = ModeAuto
	case "client":
		*m = ModeClient
	case "browser":
		*m = ModeBrowser
	default:
		return errors.New("expected auto, client or browser")
	}
	return nil
}

// A Wait is the value of NOD_APPROVAL_WAIT: how long one call waits for an answer on the page.
// The zero value means 40 seconds for an MCP call, and the prompt's whole lifetime for a command.
type Wait time.Duration
