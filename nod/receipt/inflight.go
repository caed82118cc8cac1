package receipt

import (
	"crypto/sha256"
	"fmt"
	"os"

	"github.com/gofrs/flock"
)

// An inFlightWrite has a first record and no final one. Its process holds the lock of an empty file, which the
// operating system releases if the process is killed. So other processes can tell a write in flight from a crashed one.
type inFlightWrite struct {
	record record
	lock   *flock.Flock
}

// getWriteLockPath hashes id, because an ID that was read from the file could hold a path.
func (f *lockedFile) getWriteLockPath(id string) string {
	hash := sha256.Sum256([]byte(id))
	return fmt.Sprintf("%s.%x", f.lock.LockPath(), hash[:8])
}

// beginWrite locks a write, and appends its first record.
func (f *lockedFile) beginWrite(entry record) (*inFlightWrite, error) {
	write := &inFlightWrite{record: entry, lock: flock.New(f.getWriteLockPath(entry.ID))}
	if err := write.lock.Lock(); err != nil {
		return nil, err
	}
	if err := f.appendRecord(&entry); err != nil {
		removeLock(write.lock)
		return nil, err
	}
	return write, nil
}

// isInFlight reports whether a live process holds the lock of a write. It removes the lock file of a crashed one.
func (f *lockedFile) isInFlight(id string) bool {
	lock := flock.New(f.getWriteLockPath(id), flock.SetFlag(os.O_RDWR))
	isAcquired, err := lock.TryLock()
	if isAcquired {
		removeLock(lock)
	}
	return err == nil && !isAcquired
}

// removeLock ignores errors, since a lock file that stays behind is empty and unlocked.
func removeLock(lock *flock.Flock) {
	_ = lock.Close()
	_ = os.Remove(lock.Path())
}
