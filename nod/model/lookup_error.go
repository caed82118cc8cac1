package model

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// ErrBotCheck is the failure of a request that got a challenge meant for browsers.
var ErrBotCheck = errors.New("a bot check: the site blocks automated visitors")

// An Attempt is one location that was tried, and what happened there.
type Attempt struct {
	Location, Outcome string
	Err               error // nil for a miss
}

// A LookupError says why a domain gave no manifest.
type LookupError struct {
	Domain Domain
	// Absent is true if the site has no NOD manifest, and false if it may have one that could not be read.
	Absent   bool
	Attempts []Attempt
}

// Lines returns the message: the cause, each location that was tried, and the next step.
func (e *LookupError) Lines() []string {
	headline := fmt.Sprintf("No NOD manifest found for %s.", e.Domain)
	nextStep := "Check the domain's spelling, or send the user to its website."
	switch failures := e.Unwrap(); {
	case slices.Contains(failures, ErrBotCheck):
		headline = fmt.Sprintf("%s blocks automated visitors with a bot check, so what it publishes could not be read.", e.Domain)
		nextStep = "This is not a verdict. Send the user to the business's website."
	case !e.Absent && len(failures) > 0:
		headline = fmt.Sprintf("Could not read a manifest for %s: %.300s.", e.Domain, failures[0])
		nextStep = "This is not a verdict. Try again once that is fixed, or send the user to the business's website."
	}
	lines := []string{headline}
	for _, attempt := range e.Attempts {
		lines = append(lines, fmt.Sprintf("- %s: %s", attempt.Location, attempt.Outcome))
	}
	return append(lines, nextStep)
}

func (e *LookupError) Error() string { return strings.Join(e.Lines(), "\n") }

// Unwrap returns the failures among the attempts.
func (e *LookupError) Unwrap() []error {
	var failures []error
	for _, attempt := range e.Attempts {
		if attempt.Err != nil {
			failures = append(failures, attempt.Err)
		}
	}
	return failures
}

// Size estimates the memory that the error holds, in bytes.
func (e *LookupError) Size() int {
	const attemptOverhead = 64
	size := 0
	for _, attempt := range e.Attempts {
		size += attemptOverhead + len(attempt.Location) + len(attempt.Outcome)
	}
	return size
}
