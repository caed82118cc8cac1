package demo

import (
	"context"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/nodmcp/nod-mcp/manifests"
	"github.com/nodmcp/nod-mcp/nod/internal/atomicfile"
)

// ClearState deletes the orders, bookings and UCP carts that were saved in a Server's StateDirectory, and no other file there.
func ClearState(directory string) error {
	for _, domain := range append(manifests.Domains(), UCPShop) {
		if err := os.Remove(getStatePath(directory, domain)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}

func getStatePath(directory, domain string) string { return filepath.Join(directory, domain+".json") }

// useState runs an operation on the saved state, if there is a state file. A write holds the file's lock from loading to saving.
func (b *business) useState(ctx context.Context, isWrite bool, run func() error) error {
	if b.statePath == "" {
		return run()
	}
	if !isWrite {
		return b.loadStateAndRun(run)
	}
	file, err := atomicfile.Lock(ctx, b.statePath)
	if err != nil {
		return err
	}
	defer file.Unlock()
	if err := b.loadStateAndRun(run); err != nil {
		return err
	}
	return file.Replace(must(json.Marshal(b.service)))
}

func (b *business) loadStateAndRun(run func() error) error {
	content, err := os.ReadFile(b.statePath)
	if errors.Is(err, fs.ErrNotExist) {
		content = b.initialState // the file may have been deleted since this process last loaded it
		err = nil
	}
	if err == nil {
		err = json.Unmarshal(content, b.service)
	}
	if err != nil {
		return fmt.Errorf("the demo's state cannot be read; delete %s to reset it: %w", b.statePath, err)
	}
	return run()
}
