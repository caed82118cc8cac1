// Package receipt records each write in a file before it is sent, and its outcome after.
// The file is JSON Lines, only ever appended to, and shared by every process of one user.
package receipt

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"sync"
	"time"

	"github.com/nodmcp/nod-mcp/nod/model"
	"github.com/nodmcp/nod-mcp/nod/pipeline"
)

// A Store is the receipts file. It implements pipeline.ReceiptStore, and is safe for concurrent use.
type Store struct {
	Path string

	mutex    sync.Mutex
	index    conflictIndex
	inFlight map[string]*inFlightWrite // this store's, by ID
}

// withFile calls use with the locked file. If there is no file and shouldCreate is false, it does nothing.
func (s *Store) withFile(shouldCreate bool, use func(*lockedFile) error) error {
	file, err := openLockedFile(s.Path, shouldCreate)
	if errors.Is(err, fs.ErrNotExist) && !shouldCreate {
		return nil
	}
	if err == nil {
		defer file.unlockAndClose()
		err = use(file)
	}
	if err == nil || errors.Is(err, pipeline.ErrConflict) {
		return err
	}
	return fmt.Errorf("the receipts file %s cannot be used: %w", s.Path, err)
}

// FindConflict implements pipeline.ReceiptStore.
func (s *Store) FindConflict(intent pipeline.Intent) (pipeline.Conflict, error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	var conflict pipeline.Conflict
	err := s.withFile(false, func(file *lockedFile) (err error) {
		conflict, err = s.findConflictIn(file, intent)
		return err
	})
	return conflict, err
}

func (s *Store) findConflictIn(file *lockedFile, intent pipeline.Intent) (pipeline.Conflict, error) {
	if err := s.index.updateFrom(file, intent.Time); err != nil {
		return pipeline.Conflict{}, err
	}
	return s.index.findConflict(file, intent), nil
}

func isSameBusiness(recorded string, domain model.Domain) bool {
	business := domain.Business().String()
	return recorded == business || recorded == "www."+business
}

// BeginReceipt implements pipeline.ReceiptStore.
func (s *Store) BeginReceipt(intent pipeline.Intent) (pipeline.Receipt, error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	id := rand.Text()
	entry := record{
		ID: id, Time: intent.Time.UTC().Truncate(time.Millisecond), Domain: intent.Domain.String(),
		Action: intent.Action.Name, Family: intent.Action.Family().Name, RequestHash: saltRequestHash(id, intent.RequestHash),
		Amount: intent.Amount, Outcome: pipeline.OutcomeUnknown,
	}
	var write *inFlightWrite
	err := s.withFile(true, func(file *lockedFile) error {
		conflict, err := s.findConflictIn(file, intent)
		if err != nil {
			return err
		}
		if !conflict.IsCoveredBy(intent.Acknowledged) {
			return pipeline.ErrConflict
		}
		write, err = file.beginWrite(entry)
		return err
	})
	if err != nil {
		return pipeline.Receipt{}, err
	}
	if s.inFlight == nil {
		s.inFlight = map[string]*inFlightWrite{}
	}
	s.inFlight[id] = write
	return *entry.toReceipt(), nil
}

// FinishReceipt implements pipeline.ReceiptStore.
func (s *Store) FinishReceipt(receipt pipeline.Receipt) error {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	write := s.inFlight[receipt.ID]
	if write == nil {
		return fmt.Errorf("receipt %q was not begun by this store, or is finished already", receipt.ID)
	}
	delete(s.inFlight, receipt.ID)
	defer removeLock(write.lock)
	entry := &write.record
	entry.IsFinal = true
	entry.IsUnsent = receipt.IsUnsent
	entry.Outcome = receipt.Outcome
	entry.Reply = receipt.Reply
	return s.withFile(true, func(file *lockedFile) error { return file.appendRecord(entry) })
}

// ListReceipts returns the receipts that filter selects, newest first.
// If a line is damaged, it returns the other receipts together with an error that says where.
func (s *Store) ListReceipts(filter pipeline.ReceiptFilter) ([]pipeline.Receipt, error) {
	var receipts []pipeline.Receipt
	err := s.withFile(false, func(file *lockedFile) error {
		var firstError error
		seenIDs := map[string]bool{}
		firstRecordCount := 0
		for entry, err := range file.readRecordsBackward(0) {
			firstError = cmp.Or(firstError, err)
			if err != nil || (filter.Domain != model.Domain{} && !isSameBusiness(entry.Domain, filter.Domain)) {
				continue
			}
			if !seenIDs[entry.ID] {
				seenIDs[entry.ID] = true
				receipts = append(receipts, *entry.toReceipt())
			}
			// A slow write can finish after newer ones, so only first records count toward the limit.
			if entry.IsFinal {
				continue
			}
			firstRecordCount++
			if firstRecordCount == filter.Limit {
				break
			}
		}
		return firstError
	})
	slices.SortStableFunc(receipts, func(a, b pipeline.Receipt) int { return b.Time.Compare(a.Time) })
	if filter.Limit > 0 {
		receipts = receipts[:min(filter.Limit, len(receipts))]
	}
	return receipts, err
}

// ClearReceipts deletes every receipt. It refuses a file that is not a receipts file, or is of a newer version.
func (s *Store) ClearReceipts() error {
	return s.withFile(false, func(file *lockedFile) error {
		return errors.Join(file.Truncate(0), file.Sync())
	})
}
