package auth

import (
	"bytes"
	"context"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"runtime"
	"time"

	"github.com/nodmcp/nod-mcp/nod/internal/atomicfile"
	"github.com/nodmcp/nod-mcp/nod/internal/jsondoc"
)

// A reader of version 1 drops unknown fields when it rewrites the file, and refuses a higher version.
// So a file has version 2 exactly while it holds a field that version 1 lacks.
const (
	keysOnlyVersion = 1
	latestVersion   = 2
)

// maxFileSize is far above any real credentials file. It stops a path such as /dev/zero from exhausting memory.
const maxFileSize = 16 << 20

// credentialsFile is the JSON document at Store.Path. Each Unknown field keeps the members that a user added.
type credentialsFile struct {
	Version int              `json:"version"`
	Entries map[string]entry `json:"credentials"` // by domain, as it was given to login
	Unknown jsontext.Value   `json:",embed"`
}

// An entry holds the credentials of one domain: an API key, a grant or both.
type entry struct {
	apiKey
	Grant   *grant         `json:"oauth2,omitzero"`
	Unknown jsontext.Value `json:",embed"`
}

// An apiKey is a secret that the user pasted. It also serves as a bearer token.
type apiKey struct {
	Secret string   `json:"secret,omitempty"`
	Header string   `json:"header,omitempty"`
	Hosts  []string `json:"hosts,omitempty"`
}

// A grant is the result of an OAuth2 sign-in, with all that a refresh needs.
type grant struct {
	AccessToken  string    `json:"access_token"`
	RefreshToken string    `json:"refresh_token,omitempty"`
	ExpiresAt    time.Time `json:"expires_at,omitzero"`
	RefreshAt    time.Time `json:"refresh_at,omitzero"`
	TokenURL     string    `json:"token_url"`
	ClientID     string    `json:"client_id"`
	ClientSecret string    `json:"client_secret,omitempty"`
	AuthMethod   string    `json:"token_endpoint_auth_method,omitempty"`
	Resource     string    `json:"resource,omitempty"`
	Hosts        []string  `json:"hosts,omitempty"`
}

// readFile returns the credentials file, which is empty if it does not exist.
func (s *Store) readFile() (*credentialsFile, error) {
	content, err := readPrivateFile(s.Path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("cannot read the credentials file: %w", err)
	}
	file := &credentialsFile{Entries: map[string]entry{}}
	content = jsondoc.Decode(content)
	if len(bytes.TrimSpace(content)) == 0 {
		return file, nil
	}
	err = json.Unmarshal(content, file)
	isKnownVersion := file.Version >= keysOnlyVersion && file.Version <= latestVersion
	if err != nil || !isKnownVersion || file.Entries == nil {
		return nil, s.explainUnreadable(content, err)
	}
	return file, nil
}

// explainUnreadable says why content is not a credentials file. It omits the message of decodeErr, which could quote a secret.
func (s *Store) explainUnreadable(content []byte, decodeErr error) error {
	// A later version may have another structure, so its number is decoded alone.
	var header struct {
		Version int `json:"version"`
	}
	if err := json.Unmarshal(content, &header); err == nil && header.Version > latestVersion {
		return fmt.Errorf("the credentials file %s has version %d, from a newer nod-mcp; upgrade to use it", s.Path, header.Version)
	}
	location := ""
	if syntaxErr, isSyntaxErr := errors.AsType[*jsontext.SyntacticError](decodeErr); isSyntaxErr {
		location = fmt.Sprintf(" at line %d", 1+bytes.Count(content[:syntaxErr.ByteOffset], []byte("\n")))
	}
	return fmt.Errorf("the credentials file %s is damaged%s; repair its JSON, or move it away and log in again", s.Path, location)
}

// readPrivateFile reads the file at path, and resets its mode to 0600 if other users have access to it.
func readPrivateFile(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	// Windows has no permission bits for other users.
	isShared := info.Mode().IsRegular() && info.Mode().Perm()&0o077 != 0 && runtime.GOOS != "windows"
	if isShared {
		_ = file.Chmod(0o600) // a read-only mount, such as a container's secret, must stay usable
	}
	content, err := io.ReadAll(io.LimitReader(file, maxFileSize+1))
	if len(content) > maxFileSize {
		return nil, fmt.Errorf("%s is larger than %d MiB", path, maxFileSize>>20)
	}
	return content, err
}

// updateFile holds one lock from reading to writing, so that no concurrent update is lost.
// It writes only if modify reports a change.
func (s *Store) updateFile(ctx context.Context, modify func(entries map[string]entry) (isChanged bool, err error)) error {
	locked, err := atomicfile.Lock(ctx, s.Path)
	if err != nil {
		return fmt.Errorf("cannot update the credentials file: %w", err)
	}
	defer locked.Unlock()
	file, err := s.readFile()
	if err != nil {
		return err
	}
	if err := locked.RemoveTemporaryFiles(); err != nil {
		return fmt.Errorf("cannot remove a temporary copy of the credentials file: %w", err)
	}
	isChanged, err := modify(file.Entries)
	if err != nil || !isChanged {
		return err
	}
	content, err := file.encode()
	if err != nil {
		return err
	}
	if err := locked.Replace(content); err != nil {
		return fmt.Errorf("cannot write the credentials file: %w", err)
	}
	return nil
}

// encode returns the file as JSON, with the lowest version that can hold it.
func (f *credentialsFile) encode() ([]byte, error) {
	maps.DeleteFunc(f.Entries, func(_ string, saved entry) bool {
		return saved.Secret == "" && saved.Grant == nil && len(saved.Unknown) == 0
	})
	f.Version = keysOnlyVersion
	for _, saved := range f.Entries {
		if saved.Grant != nil || len(saved.Hosts) > 0 {
			f.Version = latestVersion
		}
	}
	content, err := json.Marshal(f, json.Deterministic(true), jsontext.WithIndent("  "))
	return append(content, '\n'), err
}
