//go:build unix

package atomicfile_test

import (
	"context"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/nodmcp/nod-mcp/nod/internal/atomicfile"
	"github.com/nodmcp/nod-mcp/nod/internal/expect"
)

func TestReplaceWritesThroughDanglingSymlinks(t *testing.T) {
	directory := t.TempDir()
	link := filepath.Join(directory, "link")
	expect.Equal(t, os.Symlink("second", link), nil)
	expect.Equal(t, os.Symlink("new directory/target", filepath.Join(directory, "second")), nil)

	file := expect.Must(atomicfile.Lock(t.Context(), link))
	defer file.Unlock()
	expect.Equal(t, file.Replace([]byte("content")), nil)

	target := filepath.Join(directory, "new directory", "target")
	expect.Equal(t, string(expect.Must(os.ReadFile(target))), "content")
	expect.Equal(t, expect.Must(os.Stat(target)).Mode().Perm(), 0o600)
	expect.Equal(t, expect.Must(os.Readlink(link)), "second")
}

func TestLockRejectsSymlinkCycle(t *testing.T) {
	link := filepath.Join(t.TempDir(), "link")
	expect.Equal(t, os.Symlink("link", link), nil)
	_, err := atomicfile.Lock(t.Context(), link)
	expect.Error(t, err, "links")
}

func TestSymlinkSharesLockOfTarget(t *testing.T) {
	target := filepath.Join(t.TempDir(), "target")
	link := filepath.Join(t.TempDir(), "link")
	expect.Equal(t, os.Symlink(target, link), nil)
	defer expect.Must(atomicfile.Lock(t.Context(), target)).Unlock()

	ctx, cancel := context.WithTimeout(t.Context(), 30*time.Millisecond)
	defer cancel()
	_, err := atomicfile.Lock(ctx, link)
	expect.Error(t, err, "target.lock", "deadline")

	unlock, err := atomicfile.LockSection(t.Context(), link, "refresh")
	expect.Equal(t, err, nil)
	unlock()
}
