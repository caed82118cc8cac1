package receipt

import (
	"bytes"
	"maps"
	"strings"
	"time"

	"github.com/nodmcp/nod-mcp/nod/pipeline"
)

const (
	// duplicateWindow is how long the same request counts as a possible duplicate.
	duplicateWindow = 10 * time.Minute
	// unresolvedWindow is how long an unknown outcome makes the next request for its action need approval.
	unresolvedWindow = 24 * time.Hour
	// tailSize is above the length of a record, so the tail of a file includes a random ID.
	tailSize = 8 << 10
)

// An actionKey is an action family at a business, with or without "www.".
type actionKey struct{ business, family string }

func (r *record) getActionKey() actionKey {
	return actionKey{business: strings.TrimPrefix(r.Domain, "www."), family: r.Family}
}

// A conflictIndex holds the records that can conflict with a new write. A process reads a day of records
// for its first write, and after that only those that were appended since.
type conflictIndex struct {
	// The index covers the file up to size. tail is the bytes before that offset, which differ if the file was cleared or edited.
	size int64
	tail []byte

	recentByID   map[string]*record    // the writes within duplicateWindow, and those with no final record
	lastFinished map[actionKey]*record // the last final record of a request that was sent
}

// updateFrom reads the records that the index lacks. After an error, the index is unchanged or empty.
func (x *conflictIndex) updateFrom(file *lockedFile, now time.Time) error {
	canResume := bytes.HasSuffix(x.tail, []byte("\n")) && bytes.Equal(file.readTail(x.size), x.tail)
	if !canResume {
		*x = conflictIndex{recentByID: map[string]*record{}, lastFinished: map[actionKey]*record{}}
	}
	recentByID := map[string]*record{}
	lastFinished := map[actionKey]*record{}
	finishedIDs := map[string]bool{} // whose first record has not been read yet
	for entry, err := range file.readRecordsBackward(x.size) {
		if err != nil {
			return err
		}
		// Only the first records of writes are in the order of their times.
		if !entry.IsFinal && now.Sub(entry.Time) > unresolvedWindow {
			break
		}
		if finishedIDs[entry.ID] {
			delete(finishedIDs, entry.ID)
			continue
		}
		entry.Reply = ""
		if entry.isRecent(now) || x.recentByID[entry.ID] != nil {
			recentByID[entry.ID] = entry
		}
		if !entry.IsFinal {
			continue
		}
		finishedIDs[entry.ID] = true
		if key := entry.getActionKey(); lastFinished[key] == nil && !entry.IsUnsent {
			lastFinished[key] = entry
		}
	}
	maps.Copy(x.recentByID, recentByID)
	maps.Copy(x.lastFinished, lastFinished)
	maps.DeleteFunc(x.recentByID, func(_ string, entry *record) bool { return !entry.isRecent(now) })
	x.size = file.size
	x.tail = file.readTail(file.size)
	return nil
}

func (r *record) isRecent(now time.Time) bool {
	if r.IsFinal {
		return now.Sub(r.Time) <= duplicateWindow
	}
	return now.Sub(r.Time) <= unresolvedWindow
}

// findConflict requires an index that is up to date with file.
func (x *conflictIndex) findConflict(file *lockedFile, intent pipeline.Intent) pipeline.Conflict {
	key := actionKey{business: intent.Domain.Business().String(), family: intent.Action.Family().Name}
	var duplicate *record
	last := x.lastFinished[key]
	for _, entry := range x.recentByID {
		mayBeDuplicate := intent.Time.Sub(entry.Time) <= duplicateWindow && entry.Outcome != pipeline.OutcomeRejected
		if mayBeDuplicate && entry.isAfter(duplicate) && entry.RequestHash == saltRequestHash(entry.ID, intent.RequestHash) {
			duplicate = entry
		}
		// A write in flight has no outcome yet. One whose process has ended is unknown.
		if !entry.IsFinal && entry.getActionKey() == key && entry.isAfter(last) && !file.isInFlight(entry.ID) {
			last = entry
		}
	}
	var conflict pipeline.Conflict
	if duplicate != nil {
		conflict.Duplicate = duplicate.toReceipt()
		conflict.IsDuplicateInFlight = !duplicate.IsFinal && file.isInFlight(duplicate.ID)
	}
	if last != nil && last.Outcome == pipeline.OutcomeUnknown && intent.Time.Sub(last.Time) <= unresolvedWindow {
		conflict.Unresolved = last.toReceipt()
	}
	return conflict
}

// isAfter reports whether r is later in the file than other, which may be nil.
func (r *record) isAfter(other *record) bool { return other == nil || r.offset > other.offset }
