package receipt

import (
	"bytes"
	"context"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/nodmcp/nod-mcp/nod/internal/atomicfile"
	"github.com/nodmcp/nod-mcp/nod/internal/jsondoc"
)

const (
	fileMode      = 0o600
	directoryMode = 0o700

	// blockSize is the unit of reading, and far above the length of a record.
	blockSize     = 32 << 10
	maxHeaderSize = 256

	// Another process holds the lock only for one read and one append.
	lockTimeout = 5 * time.Second
)

var errLockTimeout = fmt.Errorf("another process has held the lock for %s", lockTimeout)

// A lockedFile is the receipts file, open and locked against other processes.
type lockedFile struct {
	*os.File
	lock *atomicfile.File
	size int64
	// recordsOffset is where the header ends. It is 0 if the file has no whole header yet.
	recordsOffset int64
}

// openLockedFile refuses a file that is not a receipts file of a known version, and leaves it as it is.
func openLockedFile(path string, shouldCreate bool) (*lockedFile, error) {
	flags := os.O_RDWR
	if shouldCreate {
		flags |= os.O_CREATE
		if err := os.MkdirAll(filepath.Dir(path), directoryMode); err != nil {
			return nil, err
		}
	}
	opened, err := os.OpenFile(path, flags, fileMode)
	if err != nil {
		return nil, err
	}
	file := &lockedFile{File: opened}
	if err := file.lockAndReadHeader(); err != nil {
		file.unlockAndClose()
		return nil, err
	}
	return file, nil
}

func (f *lockedFile) lockAndReadHeader() error {
	if info, err := f.Stat(); err != nil || !info.Mode().IsRegular() {
		return errors.New("it is not a regular file")
	}
	ctx, cancel := context.WithTimeoutCause(context.Background(), lockTimeout, errLockTimeout)
	defer cancel()
	lock, err := atomicfile.Lock(ctx, f.Name())
	if err != nil {
		return err
	}
	f.lock = lock
	info, err := f.Stat()
	if err != nil {
		return err
	}
	f.size = info.Size()
	if err := f.readHeader(); err != nil {
		return err
	}
	if info.Mode().Perm() != fileMode {
		return f.Chmod(fileMode)
	}
	return nil
}

func (f *lockedFile) readHeader() error {
	start := make([]byte, min(f.size, maxHeaderSize))
	if _, err := f.ReadAt(start, 0); err != nil {
		return err
	}
	if len(start) < len(headerLine) && strings.HasPrefix(headerLine, string(bytes.TrimRight(start, "\r\n"))) {
		return nil // empty, or its first append was interrupted
	}
	line, _, _ := bytes.Cut(start, []byte("\n"))
	var parsed header
	err := json.Unmarshal(jsondoc.Decode(line), &parsed)
	switch {
	case err == nil && parsed.Version > formatVersion:
		return fmt.Errorf("it has version %d, from a newer nod-mcp; upgrade to use it", parsed.Version)
	case err != nil || parsed.Format != formatName || parsed.Version != formatVersion:
		return errors.New("it is damaged or is not a receipts file in UTF-8: its first line is not the header. Move it away to start a new one")
	}
	f.recordsOffset = int64(len(line))
	return nil
}

func (f *lockedFile) unlockAndClose() {
	// Every append was synced, so closing can lose nothing.
	_ = f.Close()
	if f.lock != nil {
		f.lock.Unlock()
	}
}

// appendRecord returns once the record is on disk.
func (f *lockedFile) appendRecord(entry *record) error {
	line, err := json.Marshal(entry, jsontext.AllowInvalidUTF8(true))
	if err != nil {
		return err
	}
	offset := f.size
	prefix := ""
	if f.recordsOffset == 0 {
		offset = 0
		prefix = headerLine
	} else if !bytes.HasSuffix(f.readTail(f.size), []byte("\n")) {
		prefix = "\n" // ends an interrupted record
	}
	if _, err := f.WriteAt(fmt.Appendf(nil, "%s%s\n", prefix, line), offset); err != nil {
		return err
	}
	if offset == 0 {
		syncDirectory(filepath.Dir(f.lock.LockPath()))
	}
	return f.Sync()
}

// readTail returns up to tailSize bytes before the offset end, or nil if they cannot be read.
func (f *lockedFile) readTail(end int64) []byte {
	tail := make([]byte, min(end, tailSize))
	if _, err := f.ReadAt(tail, end-int64(len(tail))); err != nil {
		return nil
	}
	return tail
}

// syncDirectory makes a new file's name durable. Windows cannot sync a directory, so a failure is ignored.
func syncDirectory(path string) {
	if directory, err := os.Open(path); err == nil {
		_ = directory.Sync()
		_ = directory.Close()
	}
}

// readRecordsBackward yields the records after minOffset from the last to the first, so that a reader of recent ones
// does not pay for the file's size. It yields an error for each damaged line, and goes on.
func (f *lockedFile) readRecordsBackward(minOffset int64) iter.Seq2[*record, error] {
	minOffset = max(minOffset, f.recordsOffset)
	return func(yield func(*record, error) bool) {
		if f.recordsOffset == 0 {
			return
		}
		block := make([]byte, blockSize)
		for end := f.size; end > minOffset; {
			start := max(end-blockSize, minOffset)
			lines := block[:end-start]
			if _, err := f.ReadAt(lines, start); err != nil && !errors.Is(err, io.EOF) {
				yield(nil, err)
				return
			}
			// The block's first line may begin earlier, so it is left to the next block. If it fills this one, it is no record.
			end = start + int64(max(bytes.IndexByte(lines, '\n'), 0))
			for remaining := lines[end-start:]; len(remaining) > 0; {
				lineStart := bytes.LastIndexByte(remaining, '\n') + 1
				parsed, err := parseRecord(remaining[lineStart:], end+int64(lineStart))
				if !errors.Is(err, errInterruptedRecord) && !yield(parsed, err) {
					return
				}
				remaining = remaining[:max(lineStart-1, 0)]
			}
		}
	}
}
