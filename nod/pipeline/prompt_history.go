package pipeline

import (
	"crypto/sha256"
	"maps"
	"sync"
	"time"
)

// promptMemory is how long a request that was shown in a prompt keeps needing approval.
const promptMemory = 10 * time.Minute

// A promptHistory remembers the requests that a person was asked about. Without it, an agent could repeat
// a declined request with a lower amount at an auto-approved domain, and have it sent unasked.
type promptHistory struct {
	mutex       sync.Mutex
	promptTimes map[[sha256.Size]byte]time.Time // by Intent.RequestHash
}

func (h *promptHistory) addPrompt(intent Intent) {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	if h.promptTimes == nil {
		h.promptTimes = map[[sha256.Size]byte]time.Time{}
	}
	maps.DeleteFunc(h.promptTimes, func(_ [sha256.Size]byte, promptTime time.Time) bool {
		return intent.Time.Sub(promptTime) > promptMemory
	})
	h.promptTimes[intent.RequestHash] = intent.Time
}

func (h *promptHistory) wasPrompted(intent Intent) bool {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	promptTime, found := h.promptTimes[intent.RequestHash]
	return found && intent.Time.Sub(promptTime) <= promptMemory
}
