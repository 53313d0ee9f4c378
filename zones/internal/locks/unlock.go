package locks

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"cordon/zones/internal/anchor"
	"cordon/zones/internal/ledger"
	"cordon/zones/internal/text"
	"cordon/zones/internal/zone"
)

// An Unlock asks for a release. With a Path alone, it takes one step towards opening that path.
type Unlock struct {
	Path string
	// Start and End are the lines, unless Symbols name definitions.
	Start, End int
	Symbols    []string
	// Cells name a notebook's cells in their place. They count from 1.
	Cells []int
	// Keys name the zones on those keys in their place.
	Keys []string
	// Level, if set, spares the zones of every other level.
	Level zone.Level
	// Zone picks the one zone that has exactly those lines, and spares the zones inside it and around it.
	Zone bool
	// Lost picks the file's zones that cannot be found.
	Lost bool
	// Secret picks the values that are masked on the lines, or the one of them that has Token.
	Secret bool
	Token  string
	// Alone makes Secret go by InspectAlone.
	Alone bool
	// Copies picks the copies, in any file, of what is concealed at or under Path, which may be a pattern.
	Copies bool
}

// A Plan is a release that has been checked, and not yet made.
type Plan struct {
	// Question is set if the release takes more than the user may think. Ask it before calling Do.
	Question string
	// Done tells the user what Do has done.
	Done string
	Do   func() (Release, error)
}

// Plan works out what an unlock would release. It releases nothing.
func (u User) Plan(l Unlock) (Plan, error) {
	wholePath := l.Start == 0 && l.End == 0 && len(l.Symbols)+len(l.Cells)+len(l.Keys) == 0
	if s, ok := u.policyAt(l.Path); ok && wholePath && !l.Copies {
		return u.planPolicy(s)
	}
	switch {
	case l.Copies:
		return u.planCopies(l.Path)
	case l.Lost:
		return u.planLost(l.Path)
	case l.Secret:
		return u.planSecrets(l)
	case len(l.Keys) > 0:
		return u.planKeys(l)
	case !wholePath:
		return u.planLines(l)
	case l.Zone || l.Level != zone.Free:
		return Plan{}, errors.New("a zone is picked by its lines or its symbol")
	}
	return u.planPath(l.Path)
}

func (u User) planLines(l Unlock) (Plan, error) {
	report, err := u.Inspect(l.Path) // This comes first, so that zones which have moved here are known.
	if err != nil {
		return Plan{}, err
	}
	spans, err := u.spans(l)
	if err == nil && len(l.Symbols) == 0 {
		spans, err = u.inCells(report, l, spans)
	}
	if err != nil {
		return Plan{}, err
	}
	var picked []Zone
	var places []string
	for _, span := range spans {
		found, err := pick(report, l, span)
		if err != nil {
			return Plan{}, err
		}
		picked, places = append(picked, found...), append(places, report.place(span))
	}
	picked = slices.Compact(sortZones(picked))
	where := strings.Join(places, ", ")
	plan := Plan{Done: "Unlocked " + where}
	if len(picked) > len(spans) {
		plan.Question = fmt.Sprintf("This releases %s from %d zones: %s. Go on?", where, len(picked), listed(picked))
	}
	plan.Do = func() (Release, error) {
		made, err := u.releaseLines(l.Path, picked, report.Zones, spans)
		if err != nil || l.Zone || l.Level != zone.Free {
			return made.Release, err
		}
		return made.Release, u.releaseNewCopies(l.Path, spans, made)
	}
	return plan, nil
}

// spans returns the lines that l points at.
func (u User) spans(l Unlock) (spans []text.Span, err error) {
	for _, symbol := range l.Symbols {
		d, err := u.Definition(l.Path, symbol)
		if err != nil {
			return nil, err
		}
		if span := (text.Span{Start: d.Start - 1, End: d.End}); !slices.Contains(spans, span) {
			spans = append(spans, span)
		}
	}
	if len(spans)+len(l.Cells) > 0 {
		return spans, nil
	}
	if l.Start < 1 || l.End < l.Start {
		return nil, fmt.Errorf("%d-%d is not a range of lines", l.Start, l.End)
	}
	return []text.Span{{Start: l.Start - 1, End: l.End}}, nil
}

// pick returns the zones and copies that l releases span from. There is at least one.
func pick(report Report, l Unlock, span text.Span) ([]Zone, error) {
	found := slices.DeleteFunc(slices.Clone(report.Zones), func(z Zone) bool {
		return !z.span().Overlaps(span) || l.Zone && z.span() != span || l.Level != zone.Free && z.Level != l.Level
	})
	what, at := "zone", "at"
	if l.Level != zone.Free {
		what = l.Level.String() + " zone"
	}
	if l.Zone {
		at = "with exactly"
	}
	switch {
	case len(found) == 0 && report.Verdict.Fault:
		return nil, fmt.Errorf("%s is closed: %s", report.Path, report.Verdict.Why)
	case len(found) == 0 && report.Verdict.Level == zone.Interface:
		return nil, fmt.Errorf("all of %s is an interface, so no lines of it can be released; unlock %s instead",
			report.Path, report.Verdict.Rule.Rule.Path)
	case len(found) == 0 && report.Notebook != nil:
		return nil, fmt.Errorf("there is no %s %s %s; `cordon zones %s` lists them",
			what, at, report.place(span), report.Path)
	case len(found) == 0:
		return nil, fmt.Errorf("%s has no %s %s lines %d-%d; `cordon zones %[1]s` lists them",
			report.Path, what, at, span.Start+1, span.End)
	case l.Zone && found[0].Level != found[len(found)-1].Level:
		return nil, fmt.Errorf("%s has several zones with those lines (%s); give the level too", report.Path, listed(found))
	}
	return found, nil
}

// releaseLines takes spans out of the picked zones and copies. What is left of each stays locked,
// and so do the other copies among all.
func (u User) releaseLines(path string, picked, all []Zone, spans []text.Span) (*record, error) {
	made := &record{}
	return made, u.revise(path, func(r *revision) error {
		var parts []Zone
		for _, p := range picked {
			if p.End > len(r.doc.Lines) {
				return r.changed()
			}
			for _, span := range spans {
				if part := p.span().Intersect(span); !part.Empty() {
					parts = append(parts, Zone{Start: part.Start + 1, End: part.End, Level: p.Level, CopyOf: p.CopyOf,
						Cell: p.Cell})
				}
			}
		}
		if err := r.cut(picked, spans); err != nil {
			return err
		}
		for _, p := range picked {
			if p.CopyOf == "" {
				continue
			}
			r.releaseCopy(p, spans)
			// The rest of a copy may be too short to be recognised by itself.
			for _, rest := range r.outside(p.span(), spans) {
				r.add = append(r.add, zone.Zone{Record: zone.Record{Level: zone.Hidden}, Span: rest})
			}
		}
		r.keepCopies(all, spans)
		made.What, r.record = r.name+": "+listed(parts), made
		return nil
	})
}

// releaseNewCopies adds to a release those of its lines that now count as a copy of what is still concealed.
func (u User) releaseNewCopies(path string, spans []text.Span, made *record) error {
	report, err := u.Inspect(path)
	if err != nil {
		return err
	}
	return u.revise(path, func(r *revision) error {
		for _, z := range report.Zones {
			if z.CopyOf != "" {
				r.releaseCopy(z, spans)
			}
		}
		r.record = made
		return nil
	})
}

// releaseCopy makes the lines of a copy that are in spans count as no copy.
func (r *revision) releaseCopy(z Zone, spans []text.Span) {
	for line := z.Start - 1; line < min(z.End, len(r.doc.Lines)); line++ {
		if slices.ContainsFunc(spans, text.Line(line).Overlaps) {
			r.released = append(r.released, anchor.Normal(r.doc.Lines[line]))
		}
	}
}

// keepCopies hides each copy outside spans that has a released line, since a line is released by its text.
func (r *revision) keepCopies(all []Zone, spans []text.Span) {
	released := func(line string) bool { return !text.Blank(line) && slices.Contains(r.released, anchor.Normal(line)) }
	for _, z := range all {
		if z.CopyOf != "" && z.End <= len(r.doc.Lines) && !slices.ContainsFunc(spans, z.span().Overlaps) &&
			slices.ContainsFunc(z.span().Of(r.doc.Lines), released) {
			r.add = append(r.add, zone.Zone{Record: zone.Record{Level: zone.Hidden}, Span: z.span()})
		}
	}
}

// cut takes spans out of the picked zones, and notes how to put them back. It passes over copies.
func (r *revision) cut(picked []Zone, spans []text.Span) error {
	var zones []zone.Zone
	for _, p := range picked {
		found := slices.DeleteFunc(r.doc.Placed(), func(z zone.Zone) bool { return z.Span != p.span() || z.Level != p.Level })
		if len(found) == 0 && p.CopyOf == "" {
			return r.changed()
		}
		for _, z := range found {
			if !slices.ContainsFunc(zones, func(o zone.Zone) bool { return o.ID == z.ID && o.Span == z.Span }) {
				r.retire(z)
				zones = append(zones, z)
			}
		}
	}
	for _, z := range zones {
		r.cutZone(z, spans)
	}
	return nil
}

func (r *revision) cutZone(z zone.Zone, spans []text.Span) {
	r.undo.Before = append(r.undo.Before, z)
	for _, span := range spans {
		if part := z.Span.Intersect(span); !part.Empty() {
			r.undo.Parts = append(r.undo.Parts, partOf(z, part))
		}
	}
	for _, span := range r.outside(z.Span, spans) {
		rest := zone.Zone{Record: z.Record, Span: span, Private: z.Private}
		if rest.StandIn, rest.Key = "", ""; z.Level == zone.Interface && r.showsMore(span, z.Span) {
			rest.Level, rest.Docs = zone.Hidden, false
		}
		r.add, r.undo.After = append(r.add, rest), append(r.undo.After, partOf(rest, span))
	}
}

// partOf returns some lines of z as a zone of their own, with no ID.
func partOf(z zone.Zone, span text.Span) zone.Zone {
	z.ID = ""
	return zone.Zone{Record: z.Record, Span: span, Private: z.Private}
}

// showsMore reports whether an interface of part has a signature that one of whole lacks, such as an inner function's.
func (r *revision) showsMore(part, whole text.Span) bool {
	shown, _ := r.text.Syntax.Signatures(whole)
	signatures, _ := r.text.Syntax.Signatures(part)
	return slices.ContainsFunc(signatures, func(signature string) bool {
		return !strings.Contains(anchor.Normal(shown...), anchor.Normal(signature))
	})
}

func (u User) planLost(path string) (Plan, error) {
	name, doc, err := u.document(path)
	if err != nil {
		return Plan{}, err
	} else if doc.Saved.Fault != nil {
		return Plan{}, doc.Saved.Fault
	}
	lost := doc.Saved.Lost
	if len(lost) == 0 {
		return Plan{}, fmt.Errorf("%s has no lost zone", name)
	}
	plan := Plan{Done: "Dropped the lost zones of " + name}
	if len(lost) > 1 {
		plan.Question = fmt.Sprintf("%s has %d zones that are %s. Drop them all?", name, len(lost), listedLost(lost))
	}
	plan.Do = func() (Release, error) {
		made := &record{Release: Release{What: name + ": " + listedLost(lost)}}
		err := u.revise(path, func(r *revision) error {
			r.dropLost(lost...)
			r.record = made
			return nil
		})
		return made.Release, err
	}
	return plan, nil
}

func (u User) planSecrets(l Unlock) (Plan, error) {
	inspect := u.Inspect
	if l.Alone {
		inspect = u.InspectAlone
	}
	report, err := inspect(l.Path)
	if err != nil {
		return Plan{}, err
	}
	var values []string
	for _, s := range report.Secrets {
		lines := InFile(report.Notebook, text.Line(s.Line-1))
		picked := lines.Overlaps(text.Span{Start: l.Start - 1, End: l.End}) && (l.Token == "" || l.Token == s.Token)
		if picked && !slices.Contains(values, s.Value) {
			values = append(values, s.Value)
		}
	}
	where := place(report.Path, text.Span{Start: l.Start - 1, End: l.End})
	if len(values) == 0 {
		return Plan{}, fmt.Errorf("no secret is masked at %s", where)
	}
	plan := Plan{Done: "No longer masked: the value at " + where}
	if len(values) > 1 {
		plan.Done = fmt.Sprintf("No longer masked: %d values at %s", len(values), where)
		plan.Question = fmt.Sprintf("%d values are masked at %s. Show them all to the model?", len(values), where)
	}
	plan.Do = func() (Release, error) {
		made := &record{Release: Release{Path: report.Path, What: where + ": not a secret"}, Values: values}
		err := u.Ledger.Update(func(tx *ledger.Tx) error { return u.write(tx, made, nil) })
		if err != nil {
			return Release{}, err
		}
		return made.Release, u.Concealer.Allow(values)
	}
	return plan, nil
}

// place names lines as the command line does.
func place(name string, span text.Span) string { return name + ":" + numbers(span) }

func numbers(span text.Span) string {
	if span.Len() == 1 {
		return fmt.Sprint(span.End)
	}
	return fmt.Sprintf("%d-%d", span.Start+1, span.End)
}

// maxListed is how many zones a question or a release names.
const maxListed = 5

// listed names some zones of one file, as in "hidden 4-6, readonly 9".
func listed(zones []Zone) string {
	var names []string
	for _, z := range zones[:min(len(zones), maxListed)] {
		kind := z.Level.String()
		if z.CopyOf != "" {
			kind = "copy"
		}
		if z.Cell > 0 {
			names = append(names, fmt.Sprintf("%s cell %d", kind, z.Cell))
		} else {
			names = append(names, kind+" "+numbers(z.span()))
		}
	}
	if len(zones) > maxListed {
		names = append(names, fmt.Sprintf("%d more", len(zones)-maxListed))
	}
	return strings.Join(names, ", ")
}

func listedLost(lost []zone.Record) string {
	var zones []Zone
	for _, r := range lost {
		zones = append(zones, Zone{Start: r.Line, End: r.Line + r.Lines - 1, Level: r.Level, Cell: r.Cell})
	}
	return "lost, once " + listed(zones)
}
