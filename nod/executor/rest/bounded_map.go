package rest

import (
	"slices"
	"sync"
)

// maxMapEntries is far more businesses than one user has a cart at.
const maxMapEntries = 128

// A boundedMap keeps the entries that were updated last. Its zero value is empty, and it is safe for concurrent use.
type boundedMap[K comparable, V any] struct {
	mutex   sync.Mutex
	entries []mapEntry[K, V] // oldest first
}

type mapEntry[K comparable, V any] struct {
	key   K
	value V
}

func (m *boundedMap[K, V]) findIndex(key K) int {
	return slices.IndexFunc(m.entries, func(entry mapEntry[K, V]) bool { return entry.key == key })
}

// getValue returns key's value, or the zero value.
func (m *boundedMap[K, V]) getValue(key K) (value V) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	if index := m.findIndex(key); index >= 0 {
		value = m.entries[index].value
	}
	return value
}

// updateValue replaces key's value, which is the zero value if there is none, with the result of update, and returns that.
func (m *boundedMap[K, V]) updateValue(key K, update func(V) V) (value V) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	if index := m.findIndex(key); index >= 0 {
		value = m.entries[index].value
		m.entries = slices.Delete(m.entries, index, index+1)
	}
	if len(m.entries) == maxMapEntries {
		m.entries = slices.Delete(m.entries, 0, 1)
	}
	value = update(value)
	m.entries = append(m.entries, mapEntry[K, V]{key: key, value: value})
	return value
}
