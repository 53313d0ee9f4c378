package syntax

import (
	"slices"

	"cordon/zones/internal/text"
)

// Heads returns the first line of each construct that encloses span and starts
// above it, from the outermost. It tells apart the functions and branches that Context takes for the same.
func (f *File) Heads(span text.Span) (lines []int) {
	if f.lang == nil || !f.parsed() {
		return nil
	}
	zone := f.regionOf(f.clip(span))
	first := f.tokenAfter(zone.start)
	if first == nil {
		return nil
	}
	for n := find(f.root.children, first.start); n != nil && n.start < zone.start; n = find(n.children, first.start) {
		// A block may start with any statement, and a run or chain with any operand.
		if !n.is(roleBlock|rolePlain|roleRun|roleChain) && n.kind != errorKind {
			lines = append(lines, f.lineAt(n.start))
		}
	}
	return lines
}

// Faulty reports whether a syntax error touches span.
func (f *File) Faulty(span text.Span) bool {
	if f.lang == nil || !f.parsed() {
		return false
	}
	lines := f.regionOf(f.clip(span))
	return slices.ContainsFunc(f.faults, func(fault *node) bool { return fault.start <= lines.end && lines.start <= fault.end })
}

// Faults returns the line of each syntax error.
func (f *File) Faults() (lines []int) {
	if f.lang != nil && f.parsed() {
		for _, fault := range f.faults {
			lines = append(lines, f.lineAt(fault.start))
		}
	}
	return lines
}
