// Package atomicfile replaces a private file so that a crash leaves either its old content or its new content.
package atomicfile

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"
)

const (
	lockRetryInterval = 2 * time.Millisecond
	maxSymlinkCount   = 40 // the limit of Linux's path resolution
)

// A File is a path whose lock this process holds.
type File struct {
	path string // after symbolic links
	lock *flock.Flock
}

// Lock waits for the exclusive lock of the file at path, and creates its directory if needed.
// It follows symbolic links first, so that all names of one file share one lock. The caller must call Unlock.
func Lock(ctx context.Context, path string) (*File, error) {
	return lockWithSuffix(ctx, path, ".lock")
}

// LockSection waits for the lock called section of the file at path. It excludes only other holders of that section.
func LockSection(ctx context.Context, path, section string) (unlock func(), err error) {
	file, err := lockWithSuffix(ctx, path, "."+section+".lock")
	if err != nil {
		return nil, err
	}
	return file.Unlock, nil
}

func lockWithSuffix(ctx context.Context, path, suffix string) (*File, error) {
	target, err := resolveSymlinks(path)
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(filepath.Dir(target), 0o700); err != nil {
		return nil, err
	}
	lock := flock.New(target + suffix)
	if _, err := lock.TryLockContext(ctx, lockRetryInterval); err != nil {
		return nil, fmt.Errorf("cannot lock %s: %w", lock.Path(), cmp.Or(context.Cause(ctx), err))
	}
	return &File{path: target, lock: lock}, nil
}

// LockPath is the path of the lock file, which is beside the file itself and not beside a link to it.
func (f *File) LockPath() string { return f.lock.Path() }

// Unlock releases the lock.
func (f *File) Unlock() {
	_ = f.lock.Close() // the operating system releases the lock at exit in any case
}

// Replace sets the file's content, and its mode to 0600.
func (f *File) Replace(content []byte) error {
	temporary, err := os.CreateTemp(filepath.Dir(f.path), filepath.Base(f.path)+".*")
	if err != nil {
		return err
	}
	defer os.Remove(temporary.Name())
	_, err = temporary.Write(content)
	if err := errors.Join(err, temporary.Sync(), temporary.Close()); err != nil {
		return err
	}
	return os.Rename(temporary.Name(), f.path)
}

// RemoveTemporaryFiles deletes the copies that processes left when they were killed during Replace.
func (f *File) RemoveTemporaryFiles() error {
	directory := filepath.Dir(f.path)
	entries, err := os.ReadDir(directory)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		// os.CreateTemp appends a decimal number, so a user's credentials.json.bak is kept.
		suffix, hasPrefix := strings.CutPrefix(entry.Name(), filepath.Base(f.path)+".")
		isTemporary := hasPrefix && suffix != "" && strings.Trim(suffix, "0123456789") == ""
		if isTemporary && entry.Type().IsRegular() {
			err = errors.Join(err, os.Remove(filepath.Join(directory, entry.Name())))
		}
	}
	return err
}

// resolveSymlinks is filepath.EvalSymlinks for a path whose final target need not exist yet.
func resolveSymlinks(path string) (string, error) {
	for range maxSymlinkCount {
		resolved, err := filepath.EvalSymlinks(path)
		if !errors.Is(err, fs.ErrNotExist) {
			return resolved, err
		}
		target, err := os.Readlink(path)
		if err != nil {
			return path, nil //nolint:nilerr // path is no link: it names a file that is yet to be created
		}
		if !filepath.IsAbs(target) {
			// A ".." in target is relative to the link's real directory.
			directory, err := filepath.EvalSymlinks(filepath.Dir(path))
			if err != nil {
				return "", err
			}
			target = filepath.Join(directory, target)
		}
		path = target
	}
	return "", fmt.Errorf("%s is behind more than %d symbolic links", path, maxSymlinkCount)
}
