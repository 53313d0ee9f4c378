package anchor

import (
	"regexp"
	"slices"
	"strings"

	"cordon/zones/internal/diff"
	"cordon/zones/internal/text"
	"cordon/zones/internal/zone"
)

// A Change leads from one text to another whose edits nobody watched.
type Change struct {
	before, after *Text
	hunks         diff.Hunks
}

// Compare diffs two texts, blind to what formatters change within a line.
func Compare(before, after *Text) *Change {
	// Blank lines would tie unrelated code together, so only the others are matched.
	solid := func(t *Text) (lines []string, at []int) {
		for i, line := range t.normal() {
			if line != "" {
				lines, at = append(lines, line), append(at, i)
			}
		}
		return lines, append(at, len(t.Lines))
	}
	a, atA := solid(before)
	b, atB := solid(after)
	c := &Change{before: before, after: after}
	var gap diff.Hunk
	keep := func(i, j int) {
		gap.Old.End, gap.New.End = atA[i], atB[j]
		for _, part := range c.apart(gap) {
			if h := diff.Trim(before.normal(), after.normal(), part); !h.Old.Empty() || !h.New.Empty() {
				c.hunks = append(c.hunks, h)
			}
		}
		gap.Old.Start, gap.New.Start = atA[i]+1, atB[j]+1
	}
	i, j := 0, 0
	for _, h := range diff.Lines(a, b) {
		for ; i < h.Old.Start; i, j = i+1, j+1 {
			keep(i, j)
		}
		i, j = h.Old.End, h.New.End
	}
	for ; i <= len(a); i, j = i+1, j+1 {
		keep(i, j)
	}
	return c
}

// apart splits h at its blank lines if each paragraph was plainly edited where it stands.
func (c *Change) apart(h diff.Hunk) (parts []diff.Hunk) {
	was, now := paragraphs(c.before.Lines, h.Old), paragraphs(c.after.Lines, h.New)
	if len(was) < 2 || len(was) != len(now) {
		return []diff.Hunk{h}
	}
	likeness := func(i, j int) float64 {
		if i < 0 || i == len(was) {
			return 0
		}
		return overlap(words(was[i].Of(c.before.Lines)), words(now[j].Of(c.after.Lines)))
	}
	rest := h
	for i := range now {
		if own := likeness(i, i); own < 0.5 || own <= max(likeness(i-1, i), likeness(i+1, i)) {
			return []diff.Hunk{h}
		}
		part := rest
		part.Old.End, part.New.End = was[i].End, now[i].End
		parts, rest.Old.Start, rest.New.Start = append(parts, part), was[i].End, now[i].End
	}
	return append(parts, rest)
}

// Follow returns the places of z, a zone of the earlier text, in the later one.
// None means that z is dormant: nothing like its text is left.
func (c *Change) Follow(z zone.Zone) []text.Span {
	last := fingerprint(z.Record, z.Text)
	var grown text.Span
	if core := c.before.core(z.Span); !core.Empty() {
		grown = c.after.core(c.hunks.Grow(core))
	}
	if !grown.Empty() && Digest(z.ID, grown.Of(c.after.Lines)) == last.Digest {
		return c.finish(z, []text.Span{c.after.pad(grown, last)})
	}

	spans := c.arrived(last, grown)
	if len(spans) == 0 && z.Digest != last.Digest {
		spans = c.arrived(z.Record, grown)
	}
	left := grown.Of(c.after.Lines)
	remains := Similar(left, z.Text)
	if len(spans) > 0 {
		// The original may have been edited while an exact copy was made.
		if remains && !slices.ContainsFunc(spans, grown.Overlaps) {
			spans = append(spans, grown)
		}
		return c.finish(z, spans)
	}
	if len(words(left)) > 0 && (c.hunks.Adds(grown) || c.hunks.Touch(z.Span)) {
		spans = append(spans, c.after.pad(grown, last))
	}
	if !remains {
		spans = append(spans, c.rewritten(z)...)
	}
	return c.finish(z, spans)
}

// arrived returns the matches of r but for twins that were there before.
func (c *Change) arrived(r zone.Record, grown text.Span) []text.Span {
	return slices.DeleteFunc(c.after.matches(r), func(s text.Span) bool {
		core := c.after.core(s)
		return !c.hunks.Adds(core) && !core.Overlaps(grown)
	})
}

// rewritten returns the new code that is z moved and edited at once: its
// definition by name, and paragraphs that resemble it.
func (c *Change) rewritten(z zone.Zone) []text.Span {
	spans := slices.DeleteFunc(c.after.wholes(z.Record), func(s text.Span) bool { return !c.hunks.Adds(s) })
	if len(spans) > 0 {
		return spans
	}
	parts := [][]string{z.Text}
	for _, p := range paragraphs(z.Text, text.Span{End: len(z.Text)}) {
		if p.Len() > 1 {
			parts = append(parts, p.Of(z.Text))
		}
	}
	for _, h := range c.hunks {
		if Similar(h.Old.Of(c.before.Lines), h.New.Of(c.after.Lines)) {
			continue // other code, edited where it stands
		}
		var like text.Span
		for _, p := range paragraphs(c.after.Lines, h.New) {
			if slices.ContainsFunc(parts, func(part []string) bool { return Similar(part, p.Of(c.after.Lines)) }) {
				if like.Empty() {
					like = p
				}
				like = like.Union(p)
			}
		}
		if !like.Empty() {
			spans = append(spans, like)
		}
	}
	return spans
}

// finish lets spans take in the lines that were added to z's definition.
func (c *Change) finish(z zone.Zone, spans []text.Span) []text.Span {
	for i, s := range spans {
		if !c.borders(s) {
			continue
		}
		for _, whole := range c.after.wholes(z.Record) {
			if whole.Overlaps(s) {
				spans[i] = spans[i].Union(whole)
			}
		}
	}
	return c.after.settle(spans)
}

// borders reports whether new lines stand in s or next to it. If none do, no parse is needed.
func (c *Change) borders(s text.Span) bool {
	s = c.after.pad(s, zone.Record{Before: text.MaxLines, After: text.MaxLines})
	return c.hunks.Adds(text.Span{Start: s.Start - 1, End: s.End + 1})
}

// Moved returns where z, a zone that has left its own file, stands in t.
func (t *Text) Moved(z zone.Zone, fileGone bool) []text.Span {
	// A short text is likely to occur by chance, unless its whole file had to go somewhere.
	const telling, tellingAfterRename = 40, 8
	if z.Size >= telling || fileGone && z.Twins == 0 && z.Size >= tellingAfterRename {
		if spans, sure := t.Find(z.Record); sure {
			return spans
		}
	}
	name := z.Symbol[strings.LastIndex(z.Symbol, ".")+1:]
	if z.Whole == "" || !slices.ContainsFunc(t.Lines, func(line string) bool { return strings.Contains(line, name) }) {
		return nil
	}
	return slices.DeleteFunc(t.wholes(z.Record), func(s text.Span) bool {
		if z.Text == nil {
			return !fileGone
		}
		return !Similar(z.Text, s.Of(t.Lines))
	})
}

// Resembles reports whether t and other share over half of their telling lines, as a renamed file does.
func (t *Text) Resembles(other *Text) bool {
	telling := func(t *Text) map[string]bool {
		set := map[string]bool{}
		for _, line := range t.normal() {
			if len(line) > 3 {
				set[line] = true
			}
		}
		return set
	}
	return overlap(telling(t), telling(other)) > 0.5
}

// Similar reports whether a and b have at least half of their words in common.
func Similar(a, b []string) bool { return overlap(words(a), words(b)) >= 0.5 }

var word = regexp.MustCompile(`[0-9][0-9.]*|[\pL_][\pL\pN_]*`)

func words(lines []string) map[string]bool {
	set := map[string]bool{}
	for _, line := range lines {
		for _, w := range word.FindAllString(line, -1) {
			set[w] = true
		}
	}
	return set
}

// overlap is the Dice coefficient of two sets.
func overlap(a, b map[string]bool) float64 {
	both := 0
	for key := range a {
		if b[key] {
			both++
		}
	}
	return 2 * float64(both) / float64(max(1, len(a)+len(b)))
}

func paragraphs(lines []string, within text.Span) (spans []text.Span) {
	for i := within.Start; i < within.End; i++ {
		switch last := len(spans) - 1; {
		case text.Blank(lines[i]):
		case last >= 0 && spans[last].End == i:
			spans[last].End++
		default:
			spans = append(spans, text.Span{Start: i, End: i + 1})
		}
	}
	return spans
}
