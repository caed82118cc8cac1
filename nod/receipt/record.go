package receipt

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/nodmcp/nod-mcp/nod/pipeline"
)

const (
	formatName    = "nod-mcp receipts"
	formatVersion = 1
	// headerLine starts every receipts file.
	headerLine = `{"format":"nod-mcp receipts","version":1}` + "\n"
	// recordPrefix starts every line after it.
	recordPrefix = `{"id":"`
)

type header struct {
	Format  string `json:"format"`
	Version int    `json:"version"`
}

// A record is one line of the file. A write has two: one before it is sent, and a final one with its outcome.
// Each is complete, and the later replaces the earlier.
type record struct {
	ID     string    `json:"id"`
	Time   time.Time `json:"time"`
	Domain string    `json:"domain"`
	Action string    `json:"action"`
	// Family is the same for actions that share an endpoint, such as order_food and place_order.
	Family string `json:"family"`
	// RequestHash is salted with ID, so two records do not show that their requests were equal.
	RequestHash string           `json:"request_hash"`
	Amount      string           `json:"amount,omitempty"`
	Outcome     pipeline.Outcome `json:"outcome"`
	IsFinal     bool             `json:"final,omitzero"`
	IsUnsent    bool             `json:"unsent,omitzero"`
	Reply       string           `json:"reply,omitempty"`

	offset int64 // where the line starts in the file
}

var errInterruptedRecord = errors.New("an interrupted append")

// parseRecord returns errInterruptedRecord for what a crash or a full disk leaves of a record, which is no damage:
// if it was a write's first record, nothing was sent, and if it was the final one, the first still says unknown.
func parseRecord(line []byte, offset int64) (*record, error) {
	// A file system that loses power can leave zero bytes in place of the last append.
	line = bytes.Trim(line, " \t\r\x00")
	parsed := record{offset: offset}
	err := json.Unmarshal(line, &parsed, jsontext.AllowInvalidUTF8(true))
	prefixLength := min(len(line), len(recordPrefix))
	switch {
	case errors.Is(err, io.ErrUnexpectedEOF) && string(line[:prefixLength]) == recordPrefix[:prefixLength]:
		return nil, errInterruptedRecord
	case err != nil || parsed.ID == "" || parsed.Time.IsZero() || parsed.Outcome == "":
		return nil, fmt.Errorf("it is damaged: the line at byte %d is not a receipt. Remove that line, or move the file away", offset)
	}
	return &parsed, nil
}

func (r *record) toReceipt() *pipeline.Receipt {
	return &pipeline.Receipt{
		ID: r.ID, Time: r.Time, Domain: r.Domain, Action: r.Action, Outcome: r.Outcome, Amount: r.Amount, Reply: r.Reply, IsUnsent: r.IsUnsent,
	}
}

func saltRequestHash(id string, requestHash [sha256.Size]byte) string {
	const keptBytes = 16
	salted := sha256.Sum256(append([]byte(id), requestHash[:]...))
	return hex.EncodeToString(salted[:keptBytes])
}
