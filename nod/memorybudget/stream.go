package memorybudget

import (
	"bytes"
	"context"
	"io"
	"sync"
)

// bufferedCopyCount is how many copies of an incomplete line a reader holds while its buffer grows.
const bufferedCopyCount = 2

// A lineStream holds a reservation only between two reads, so a sender that stalls delays no other work.
type lineStream struct {
	io.ReadCloser
	ctx        context.Context // of the request; io.Reader has no parameter for it
	costFactor int64

	readBytes     int64
	retainedBytes int64 // the part of readBytes that has been passed to Retain

	mutex              sync.Mutex // Close may run during Read
	releaseReservation func()
	isClosed           bool
}

// TrackLineStream counts a stream whose reader decodes what it has after a line break and before it reads again, as for
// server-sent events. costFactor is the peak memory of decoding, as a multiple of the size.
func TrackLineStream(ctx context.Context, stream io.ReadCloser, costFactor int64) io.ReadCloser {
	return &lineStream{ReadCloser: stream, ctx: ctx, costFactor: costFactor, releaseReservation: func() {}}
}

func (s *lineStream) Read(buffer []byte) (int, error) {
	s.replaceReservation(func() {})
	byteCount, readErr := s.ReadCloser.Read(buffer)
	s.readBytes += int64(byteCount)
	if newBytes := s.readBytes - s.retainedBytes; newBytes > minRetainedBytes {
		if err := Retain(s.ctx, bufferedCopyCount*newBytes); err != nil {
			return 0, err
		}
		s.retainedBytes = s.readBytes
	}
	if readErr == nil && !bytes.ContainsAny(buffer[:byteCount], "\r\n") {
		return byteCount, nil
	}
	decodingCtx, release := WithChildScope(s.ctx)
	s.replaceReservation(release)
	if err := Reserve(decodingCtx, s.readBytes*s.costFactor); err != nil {
		return 0, err
	}
	return byteCount, readErr
}

func (s *lineStream) Close() error {
	s.mutex.Lock()
	s.isClosed = true
	s.releaseReservation()
	s.mutex.Unlock()
	return s.ReadCloser.Close()
}

func (s *lineStream) replaceReservation(release func()) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.releaseReservation()
	s.releaseReservation = release
	// No later call would end the reservation.
	if s.isClosed {
		release()
	}
}
