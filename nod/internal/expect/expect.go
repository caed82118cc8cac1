// Package expect holds the few assertions that the tests share.
package expect

import (
	"reflect"
	"strings"
	"testing"
)

// Equal fails unless actual is expected.
func Equal[T any](t testing.TB, actual, expected T) {
	t.Helper()
	if !reflect.DeepEqual(actual, expected) {
		t.Fatalf("got %+v, expected %+v", actual, expected)
	}
}

// Contains fails unless text holds every part.
func Contains(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Fatalf("%q is missing from:\n%.3000s", part, text)
		}
	}
}

// Lacks fails if text holds any part.
func Lacks(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) {
			t.Fatalf("%q should not be in:\n%.3000s", part, text)
		}
	}
}

// Error fails unless there is an error whose message holds every part.
func Error(t testing.TB, err error, parts ...string) {
	t.Helper()
	if err == nil {
		t.Fatalf("no error; expected one with %q", parts)
	}
	Contains(t, err.Error(), parts...)
}

// Must returns a call's value, and fails the test by panicking if it had an error.
func Must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
