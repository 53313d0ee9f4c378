package zones

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"cordon/zones/internal/anchor"
	"cordon/zones/internal/stub"
	"cordon/zones/internal/text"
	"cordon/zones/internal/zone"
)

// MaxNote is the most bytes that a note may have.
const MaxNote = 2000

var errLongNote = fmt.Errorf("a note may have at most %d bytes", MaxNote)

// A Lock asks for a zone.
type Lock struct {
	Path string
	// Start and End are the lines, unless Symbol names a definition.
	Start, End int
	Symbol     string
	Level      Level
	// Note goes to the model and into the store. PrivateNote stays on this machine.
	Note, PrivateNote string
	// Replace makes the new zone take the place of the file's nearest lost one.
	Replace bool
}

// Lock makes a zone, in place of any with just the same lines. In an unsaved
// buffer it binds the matching saved lines too. A warning, if there is one,
// says how the zone differs from what was asked for, or what it costs in the sandbox.
func (p *Project) Lock(l Lock) (made Zone, warning string, err error) {
	switch {
	case l.Level <= Free || l.Level >= Closed:
		return made, "", errors.New("lines take the level hidden, interface, readonly, confirm or explain")
	case max(len(l.Note), len(l.PrivateNote)) > MaxNote:
		return made, "", errLongNote
	}
	err = p.revise(l.Path, func(r *revision) error {
		span, err := r.span(l)
		if err != nil {
			return err
		}
		if _, ok := r.text.Syntax.Signatures(span); l.Level == Interface && !ok {
			warning = "these lines have a syntax error, so the model gets no signatures until it is mended"
			if r.text.Syntax.Language() == "" {
				l.Level, warning = Hidden, "Cordon cannot read signatures in this language, so the lines are hidden instead"
			}
		}
		if warning == "" && l.Level.Concealed() {
			warning = r.advice(span, l.Level)
		}
		z := zone.Zone{Record: zone.Record{Level: l.Level, Note: strings.TrimSpace(l.Note)}, Span: span, Private: l.PrivateNote}
		for _, old := range r.file.Zones {
			if old.Span == span {
				z.Note, z.Private = cmp.Or(z.Note, old.Note), cmp.Or(z.Private, old.Private)
				r.release(old.ID, span)
			}
		}
		if lost, ok := r.nearestLost(span, l.Replace); ok {
			z.Note = cmp.Or(z.Note, lost.Note)
			r.drop = append(r.drop, lost.ID)
		}
		r.add = append(r.add, z)
		made = export(r.name, z)
		return nil
	})
	return made, warning, err
}

// advice says what concealing span would cost in the sandbox, if anything.
func (r *revision) advice(span text.Span, level Level) string {
	lines, z := slices.Clone(r.text.Lines), stub.Zone{Span: span}
	copy(span.Of(lines), r.text.Syntax.Skeleton(span))
	if level == Interface {
		z.Signatures, _ = r.text.Syntax.Signatures(span)
		z.Signatures = append([]string{}, z.Signatures...) // not nil, which means hidden
	}
	return stub.Advice(r.name, lines, z)
}

// SetNotes replaces both notes of the zone that has exactly the given lines.
func (p *Project) SetNotes(path string, start, end int, note, private string) error {
	if max(len(note), len(private)) > MaxNote {
		return errLongNote
	}
	return p.revise(path, func(r *revision) error {
		for _, z := range r.file.Zones {
			if z.Span == (text.Span{Start: start - 1, End: end}) {
				r.release(z.ID, z.Span)
				z.Note, z.Private = strings.TrimSpace(note), private
				r.add = append(r.add, z)
				return nil
			}
		}
		return fmt.Errorf("%s has no zone at lines %d-%d", r.name, start, end)
	})
}

// Unlock releases lines from every zone, and from being concealed as a copy. What is left of a zone stays locked.
func (p *Project) Unlock(path string, start, end int) error {
	report, err := p.Inspect(path) // first, so that zones that have moved here are known
	if err != nil {
		return err
	}
	span := text.Span{Start: start - 1, End: end}
	if span.Start < 0 || span.Empty() {
		return fmt.Errorf("%d-%d is not a range of lines", start, end)
	}
	err = p.revise(path, func(r *revision) error {
		for _, z := range r.file.Placed() {
			if z.Span.Overlaps(span) {
				r.release(z.ID, span)
			}
		}
		if len(r.drop) == 0 && !slices.ContainsFunc(report.Zones, func(z Zone) bool { return z.span().Overlaps(span) }) {
			return fmt.Errorf("%s has no zone at lines %d-%d; `cordon zones %[1]s` lists them", r.name, start, end)
		}
		return nil
	})
	if err != nil {
		return err
	}
	// The released lines may be, or now count as, a copy of what is still concealed.
	if report, err = p.Inspect(path); err != nil {
		return err
	}
	return p.revise(path, func(r *revision) error {
		for _, z := range report.Zones {
			for line := max(z.Start-1, span.Start); z.CopyOf != "" && line < min(z.End, span.End, len(r.file.Lines)); line++ {
				r.released = append(r.released, anchor.Normal(r.file.Lines[line]))
			}
		}
		return nil
	})
}

// DropLost gives up the zones of a file that cannot be found, which opens the file again.
func (p *Project) DropLost(path string) error {
	return p.revise(path, func(r *revision) error {
		if len(r.lost) == 0 {
			return fmt.Errorf("%s has no lost zone", r.name)
		}
		for _, lost := range r.lost {
			r.drop = append(r.drop, lost.ID)
		}
		return nil
	})
}

// Definition returns the lines that Lock would take for symbol.
func (p *Project) Definition(path, symbol string) (d Definition, err error) {
	err = p.revise(path, func(r *revision) error {
		span, err := r.span(Lock{Symbol: symbol})
		d = Definition{Name: symbol, Start: span.Start + 1, End: span.End}
		return err
	})
	return d, err
}
