package jsonselect

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/theory/jsonpath/spec"

	"github.com/nodmcp/nod-mcp/nod/internal/jsondoc"
	"github.com/nodmcp/nod-mcp/nod/memorybudget"
)

const (
	// An ordinary path takes about 10 ns for each byte of its document.
	baseTimeout    = time.Second
	timeoutPerByte = 100 * time.Nanosecond
	// workPerCheck is how many values are visited between two looks at the context.
	workPerCheck = 4096

	// The library evaluates a filter on maps and slices, which take about bytesPerValue for each value.
	maxFilteredValues = 1_000_000
	bytesPerValue     = 120
)

// A workTimer stops a selection when its context is done.
type workTimer struct {
	getError      func() error
	uncheckedWork int
	err           error
}

// addWork reports whether the selection may go on.
func (t *workTimer) addWork(valueCount int) bool {
	t.uncheckedWork += valueCount
	if t.uncheckedWork >= workPerCheck && t.err == nil {
		t.uncheckedWork = 0
		t.err = t.getError()
	}
	return t.err == nil
}

// A selection is one run of a path over one document.
type selection struct {
	*Path
	visit       func(jsondoc.Value)
	decodedRoot any // nil unless a filter refers to $
}

// Select calls visit with each match. The members of an object come in the order of the document,
// so pages of matches neither skip nor repeat any.
func (p *Path) Select(ctx context.Context, root jsondoc.Value, visit func(jsondoc.Value)) error {
	if p.hasFilter {
		if err := memorybudget.Reserve(ctx, int64(2*root.Size()+bytesPerValue*min(root.Count(), maxFilteredValues))); err != nil {
			return err
		}
	}
	timeout := baseTimeout + time.Duration(len(root.Raw()))*timeoutPerByte
	ctx, cancel := context.WithTimeoutCause(ctx, timeout,
		fmt.Errorf("select is too costly: it ran past the limit of %s for this document; simplify it", timeout.Round(time.Millisecond)))
	defer cancel()
	p.timer = workTimer{getError: func() error { return context.Cause(ctx) }}
	s := &selection{Path: p, visit: visit}
	if p.filterUsesRoot {
		s.decodedRoot = s.decodeValue(root)
	}
	s.applySegments(root, p.segments)
	return p.timer.err
}

func (s *selection) decodeValue(value jsondoc.Value) any {
	if value.Count() > maxFilteredValues {
		s.timer.err = fmt.Errorf("select is too costly: a filter would test %d values at once, and the limit is %d", value.Count(), maxFilteredValues)
		return nil
	}
	return value.Any()
}

func (s *selection) applySegments(value jsondoc.Value, segments []*spec.Segment) {
	if len(segments) == 0 {
		s.visit(value)
		return
	}
	for parent := range value.Walk() {
		for _, selector := range segments[0].Selectors() {
			if !s.timer.addWork(parent.Count()) {
				return
			}
			s.applySelector(parent, selector, segments[1:])
		}
		if !segments[0].IsDescendant() {
			return // Walk yields the value itself first
		}
	}
}

func (s *selection) applySelector(parent jsondoc.Value, selector spec.Selector, remaining []*spec.Segment) {
	switch selector := selector.(type) {
	case spec.Name:
		if member := parent.Get(string(selector)); member.Exists() {
			s.applySegments(member, remaining)
		}
	case spec.WildcardSelector:
		for child := range parent.Children() {
			s.applySegments(child, remaining)
		}
	case *spec.FilterSelector:
		for child := range parent.Children() {
			// The cost of one test is not known, so each gets a look at the context.
			if s.timer.addWork(workPerCheck) && selector.Eval(s.decodeValue(child), s.decodedRoot) {
				s.applySegments(child, remaining)
			}
		}
	default:
		for _, element := range selectElements(parent, selector) {
			s.applySegments(element, remaining)
		}
	}
}

// selectElements applies an index or a slice.
func selectElements(parent jsondoc.Value, selector spec.Selector) []jsondoc.Value {
	if parent.Kind() != jsondoc.Array {
		return nil
	}
	elements := slices.Collect(parent.Children())
	slice, isSlice := selector.(spec.SliceSelector)
	if !isSlice {
		index := int(selector.(spec.Index))
		if index < 0 {
			index += len(elements)
		}
		if index < 0 || index >= len(elements) {
			return nil
		}
		return elements[index : index+1]
	}
	var selected []jsondoc.Value
	lower, upper := slice.Bounds(len(elements))
	step := slice.Step()
	for index := lower; step > 0 && index < upper; index += step {
		selected = append(selected, elements[index])
	}
	for index := upper; step < 0 && index > lower; index += step {
		selected = append(selected, elements[index])
	}
	return selected
}
