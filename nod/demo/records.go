package demo

import (
	"fmt"
	"slices"
	"strings"
)

const (
	maxRecordCount    = 500
	firstRecordNumber = 1001
)

// The states of an order or a booking.
const (
	statusConfirmed = "confirmed"
	statusCancelled = "cancelled"
	statusPreparing = "preparing"
	statusReady     = "ready"
	statusPacking   = "packing"
	statusReturned  = "returned"
)

// An idSequence issues IDs such as ORD-1001.
type idSequence struct {
	IssuedCount int `json:"issued_count"`
	prefix      string
}

func (s *idSequence) issueID() string {
	s.IssuedCount++
	return s.formatID(s.IssuedCount - 1)
}

func (s *idSequence) formatID(index int) string {
	return fmt.Sprintf("%s-%d", s.prefix, firstRecordNumber+index)
}

// A recordList is a business's latest orders or bookings, oldest first.
type recordList[T any] struct {
	idSequence
	Records []*T `json:"records"`
	kind    string
}

func newRecordList[T any](kind, prefix string) recordList[T] {
	return recordList[T]{prefix: prefix, kind: kind}
}

// addRecord takes the record for the ID that issueID has just returned.
func (l *recordList[T]) addRecord(record T) *T {
	l.Records = append(l.Records, &record)
	l.Records = l.Records[max(0, len(l.Records)-maxRecordCount):]
	return &record
}

func (l *recordList[T]) getRecord(id string) (*T, error) {
	evictedCount := l.IssuedCount - len(l.Records)
	for index, record := range l.Records {
		if l.formatID(evictedCount+index) == id {
			return record, nil
		}
	}
	return nil, newNotFoundError(l.kind, id)
}

func (l *recordList[T]) countRecords(matches func(*T) bool) int {
	count := 0
	for _, record := range l.Records {
		if matches(record) {
			count++
		}
	}
	return count
}

// stopWords match any text. They are listed without a final "s".
var stopWords = []string{"a", "the", "dish", "dishe", "food", "doctor"}

// matchesQuery reports whether text holds every word of query, in the singular.
func matchesQuery(text, query string) bool {
	text = strings.ToLower(text)
	for word := range strings.FieldsSeq(strings.ToLower(query)) {
		singular := strings.TrimSuffix(word, "s")
		if !strings.Contains(text, singular) && !slices.Contains(stopWords, singular) {
			return false
		}
	}
	return true
}

func isAbovePrice(price float64, maxPrice *float64) bool { return maxPrice != nil && price > *maxPrice }
