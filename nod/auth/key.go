package auth

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/net/http/httpguts"

	"github.com/nodmcp/nod-mcp/nod/internal/jsondoc"
)

// MaxSecretSize is the size limit of a secret in bytes. Servers reject longer headers.
const MaxSecretSize = 16 << 10

// ParseSecret returns the secret in input, which was typed, piped or saved in a file.
// It removes a byte order mark and surrounding white space. Its errors never quote input.
func ParseSecret(input []byte) (string, error) {
	if len(input) > MaxSecretSize {
		return "", fmt.Errorf("the credential is longer than %d KiB; nothing was saved", MaxSecretSize>>10)
	}
	secret := strings.TrimSpace(string(jsondoc.Decode(input)))
	switch {
	case secret == "":
		return "", errors.New("the credential is empty; nothing was saved")
	case !isPrintableASCII(secret):
		return "", errors.New("the credential must be one line of ASCII, with no invisible characters or curly quotes; nothing was saved")
	}
	return secret, nil
}

// ValidateHeader returns an error unless the HTTP header called name can carry an API key.
func ValidateHeader(name string) error {
	reserved := []string{"host", "content-length", "content-type", "connection", "transfer-encoding", "accept-encoding", "user-agent"}
	if !httpguts.ValidHeaderFieldName(name) || slices.Contains(reserved, strings.ToLower(name)) {
		return fmt.Errorf("header %.100q cannot carry a credential; give a header name such as X-API-Key", name)
	}
	return nil
}

func isPrintableASCII(text string) bool {
	return !strings.ContainsFunc(text, func(character rune) bool { return character < ' ' || character > '~' })
}
