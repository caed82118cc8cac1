package memorybudget

import (
	"bytes"
	"context"
	"io"
	"math"
	"sync"

	"github.com/nodmcp/nod-mcp/nod/internal/fairshare"
)

// chunkBytes is the unit in which an input is read. The first chunk is not counted.
const chunkBytes = 64 << 10

// chunkPool makes an input cost one allocation, of its own size.
var chunkPool = sync.Pool{New: func() any { return new([chunkBytes]byte) }}

// A bufferClass is the memory for inputs of up to maxBytes that are still arriving.
// A sender that stalls keeps its buffer, so one sender gets only part of the total.
type bufferClass struct {
	maxBytes         int64
	perSender, total *fairshare.Semaphore
}

var bufferClasses = []bufferClass{
	{maxBytes: 512 << 10, perSender: fairshare.NewSemaphore(8 << 20), total: fairshare.NewSemaphore(32 << 20)},
	{maxBytes: 2 << 20, perSender: fairshare.NewSemaphore(8 << 20), total: fairshare.NewSemaphore(32 << 20)},
	{maxBytes: math.MaxInt64, perSender: fairshare.NewSemaphore(16 << 20), total: fairshare.NewSemaphore(32 << 20)},
}

// An Input is a stream of unknown size, such as a chunked or compressed HTTP body.
type Input struct {
	Reader     io.Reader
	Sender     string // the key of the fair share, such as a site
	MaxBytes   int64  // the rest is left unread
	CostFactor int64  // the peak memory of parsing, as a multiple of the size
}

// ReadAll reads input to its end, and reserves the memory for parsing it in ctx's scope.
// It moves to a larger buffer class, and may wait, each time that the input fills one.
func ReadAll(ctx context.Context, input Input) ([]byte, error) {
	buffer := &chunkedBuffer{reader: io.LimitReader(input.Reader, input.MaxBytes)}
	defer buffer.recycleChunks()
	if err := buffer.readUpTo(chunkBytes); err != nil {
		return nil, err
	}
	// The buffer is counted until the reservation for parsing takes over.
	releaseBuffer := func() {}
	defer func() { releaseBuffer() }()
	for _, class := range bufferClasses {
		if buffer.isComplete {
			break
		}
		release, err := class.acquire(ctx, input.Sender, min(class.maxBytes, input.MaxBytes))
		if err != nil {
			return nil, err
		}
		releaseBuffer()
		releaseBuffer = release
		if err := buffer.readUpTo(class.maxBytes); err != nil {
			return nil, err
		}
	}
	if err := Reserve(ctx, buffer.byteCount*input.CostFactor); err != nil {
		return nil, err
	}
	return bytes.Join(buffer.chunks, nil), nil
}

func (c bufferClass) acquire(ctx context.Context, sender string, byteCount int64) (release func(), err error) {
	// The holders of these buffers may be waiting for a slot that ctx's scope holds.
	if err := Suspend(ctx); err != nil {
		return nil, err
	}
	release, err = fairshare.Acquire(ctx,
		fairshare.Claim{Semaphore: c.perSender, Key: sender, Amount: byteCount},
		fairshare.Claim{Semaphore: c.total, Amount: byteCount},
	)
	if err != nil {
		return nil, describeWait(ctx)
	}
	return release, nil
}

// A chunkedBuffer holds what has been read so far, in chunks from chunkPool.
type chunkedBuffer struct {
	reader     io.Reader
	chunks     [][]byte // all but the last are full
	byteCount  int64
	isComplete bool
}

// readUpTo reads until the input ends or byteCount reaches maxBytes. io.ReadFull would not tell a short input from a truncated one.
func (b *chunkedBuffer) readUpTo(maxBytes int64) error {
	for !b.isComplete && b.byteCount < maxBytes {
		if b.byteCount == int64(len(b.chunks))*chunkBytes {
			b.chunks = append(b.chunks, chunkPool.Get().(*[chunkBytes]byte)[:0])
		}
		last := b.chunks[len(b.chunks)-1]
		readCount, err := b.reader.Read(last[len(last):chunkBytes])
		b.chunks[len(b.chunks)-1] = last[:len(last)+readCount]
		b.byteCount += int64(readCount)
		b.isComplete = err == io.EOF
		if err != nil && !b.isComplete {
			return err
		}
	}
	return nil
}

func (b *chunkedBuffer) recycleChunks() {
	for _, chunk := range b.chunks {
		chunkPool.Put((*[chunkBytes]byte)(chunk[:chunkBytes]))
	}
}
