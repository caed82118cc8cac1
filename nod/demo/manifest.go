package demo

import (
	"bytes"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/nodmcp/nod-mcp/manifests"
	"github.com/nodmcp/nod-mcp/nod/lint"
	"github.com/nodmcp/nod-mcp/nod/model"
)

// ListDomains returns the businesses whose NOD manifests are served now, the demo's own first.
func (s *Server) ListDomains() []string {
	domains := manifests.Domains()
	for _, name := range s.listJSONFiles() {
		domain, hasExtension := strings.CutSuffix(name, ".json")
		if hasExtension && isDomain(domain) && !slices.Contains(domains, domain) {
			domains = append(domains, domain)
		}
	}
	return domains
}

// ListMisnamedFiles returns the JSON files in the manifest directory that are not served, because they are not named {domain}.json.
func (s *Server) ListMisnamedFiles() []string {
	return slices.DeleteFunc(s.listJSONFiles(), func(name string) bool { return isDomain(strings.TrimSuffix(name, ".json")) })
}

func (s *Server) listJSONFiles() []string {
	if s.manifestDirectory == "" {
		return nil
	}
	names, _ := fs.Glob(os.DirFS(s.manifestDirectory), "*.[jJ][sS][oO][nN]") // only a bad pattern is an error
	return names
}

// isDomain also rules out every name that could resolve to a path outside the directory.
func isDomain(name string) bool {
	domain, err := model.ParseDomain(name)
	return err == nil && domain.Host() == name
}

// readManifest prefers a contributor's file, as it is on disk at this moment.
func (s *Server) readManifest(domain string) (content []byte, isOnDisk bool, err error) {
	if s.manifestDirectory != "" && isDomain(domain) {
		content, err = readManifestFile(filepath.Join(s.manifestDirectory, domain+".json"))
		if !errors.Is(err, fs.ErrNotExist) {
			return content, true, err
		}
	}
	content = manifests.Read(domain, s.now())
	if content == nil {
		return nil, false, fs.ErrNotExist
	}
	return content, false, nil
}

func readManifestFile(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	// One byte past the limit is enough for a reader to refuse the file.
	return io.ReadAll(io.LimitReader(file, lint.MaxBytes+1))
}

func (s *Server) serveManifest(w http.ResponseWriter, r *http.Request) {
	content, isOnDisk, err := s.readManifest(strings.Split(r.URL.Path, "/")[1])
	switch {
	case errors.Is(err, fs.ErrNotExist):
		http.NotFound(w, r)
		return
	case err != nil:
		http.Error(w, "the file cannot be read", http.StatusInternalServerError)
		return
	case isOnDisk:
		w.Header().Set("Cache-Control", "no-store")
	case s.manifestDirectory != "":
		w.Header().Set("Cache-Control", "no-cache") // a file may replace it at any moment
	default:
		w.Header().Set("Cache-Control", "max-age=60")
	}
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.Header().Set("Access-Control-Allow-Origin", "*")
	w.Header().Set("Etag", fmt.Sprintf(`"%08x"`, crc32.ChecksumIEEE(content)))
	http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(content))
}
