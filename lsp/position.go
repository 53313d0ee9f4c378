package lsp

import (
	"slices"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"go.lsp.dev/protocol"

	"cordon/zones"
)

// All arithmetic between the protocol's positions, bytes and Cordon's lines is in this file.

// An encoding says what a position's character counts.
type encoding string

const (
	inBytes encoding = "utf-8"
	inUTF16 encoding = "utf-16"
)

// negotiate returns the first encoding on offer that Cordon knows.
func negotiate(offered []protocol.PositionEncodingKind) encoding {
	for _, name := range offered {
		if e := encoding(name); e == inBytes || e == inUTF16 {
			return e
		}
	}
	return inUTF16
}

func (e encoding) units(r rune) int {
	if e == inBytes {
		return utf8.RuneLen(r)
	}
	return utf16.RuneLen(r)
}

func (e encoding) width(s string) (n int) {
	for _, r := range s {
		n += e.units(r)
	}
	return n
}

// offset returns the byte offset of a character in line. A place inside a rune counts as the rune's start.
func (e encoding) offset(line string, character int) int {
	for i, r := range line {
		if character -= e.units(r); character < 0 {
			return i
		}
	}
	return len(line)
}

// A text is a document's content. It is never changed in place.
type text struct {
	encoding encoding
	// rows are the content cut at each LF. They keep their CR, which Neovim
	// counts as a character in a file with mixed line ends.
	rows []string
	// eol is what new lines end with.
	eol string
}

// newText reads content. As in package zones, a lone CR ends lines only where there is no LF.
func newText(e encoding, content string) text {
	t := text{encoding: e, eol: "\n"}
	switch lf := strings.Count(content, "\n"); {
	case lf == 0 && strings.Contains(content, "\r"):
		t.eol = "\r"
	case lf > 0 && lf == strings.Count(content, "\r\n"):
		t.eol = "\r\n"
	}
	t.rows = t.split(strings.TrimPrefix(content, "\ufeff"))
	return t
}

func (t text) split(content string) []string {
	if t.eol == "\r" {
		content = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(content)
	}
	return strings.Split(content, "\n")
}

func withoutEnds(rows []string) []string {
	lines := make([]string, len(rows))
	for i, row := range rows {
		lines[i] = strings.TrimSuffix(row, "\r")
	}
	return lines
}

// lines returns the lines without their ends, as package zones takes them.
func (t text) lines() []string { return withoutEnds(t.rows) }

// withEnds replaces each LF in content with the line end of t.
func (t text) withEnds(content string) string { return strings.ReplaceAll(content, "\n", t.eol) }

// line returns line n, counted from 1, or "" if there is none.
func (t text) line(n int) string {
	if n < 1 || n > len(t.rows) {
		return ""
	}
	return strings.TrimSuffix(t.rows[n-1], "\r")
}

func (t text) rowsOf(s span) []string {
	return t.rows[min(s.start-1, len(t.rows)):min(s.end, len(t.rows))]
}

// count returns the number of lines as people count them, and at least 1.
func (t text) count() int {
	if n := len(t.rows); n > 1 && t.rows[n-1] == "" {
		return n - 1
	}
	return len(t.rows)
}

// locate returns the row and the byte of the place in t that is nearest to p.
func (t text) locate(p protocol.Position) (row, offset int) {
	row, character := int(p.Line), int(p.Character)
	if last := len(t.rows) - 1; row > last {
		return last, len(t.rows[last])
	}
	if t.eol == "\r\n" || character > t.encoding.width(t.rows[row]) {
		return row, t.encoding.offset(t.line(row+1), character)
	}
	return row, t.encoding.offset(t.rows[row], character)
}

// change returns t with content in place of r, or in place of everything if r is nil.
// It also returns that change as an edit of the fewest whole lines.
func (t text) change(r *protocol.Range, content string) (text, zones.LineEdit) {
	if r == nil {
		next := newText(t.encoding, content)
		return next, narrow(0, t.lines(), next.lines(), false)
	}
	next := t
	if int(r.End.Line) == len(t.rows) {
		// Neovim counts a final line end that it never sent.
		next.rows = append(slices.Clip(t.rows), "")
	}
	first, from := next.locate(r.Start)
	last, to := next.locate(r.End)
	if last < first || last == first && to < from {
		first, from, last, to = last, to, first, from
	}
	rows := t.split(next.rows[first][:from] + content + next.rows[last][to:])
	old := t.rows[min(first, len(t.rows)):min(last+1, len(t.rows))]
	next.rows = slices.Concat(next.rows[:first], rows, next.rows[last+1:])
	// The line end that was added above belongs to the edit too.
	rows = next.rows[first : first+len(old)+len(next.rows)-len(t.rows)]
	wholeLines := to == 0 && (from == 0 || strings.HasSuffix(content, "\n"))
	return next, narrow(first, withoutEnds(old), withoutEnds(rows), wholeLines)
}

// narrow leaves out the lines that an edit at start does not change. An edit of whole
// lines reaches to the start of the next line, and tailFirst leaves that line out before any other.
func narrow(start int, old, now []string, tailFirst bool) zones.LineEdit {
	if tailFirst && len(old) > 0 && len(now) > 0 && old[len(old)-1] == now[len(now)-1] {
		old, now = old[:len(old)-1], now[:len(now)-1]
	}
	for len(old) > 0 && len(now) > 0 && old[0] == now[0] {
		start, old, now = start+1, old[1:], now[1:]
	}
	for len(old) > 0 && len(now) > 0 && old[len(old)-1] == now[len(now)-1] {
		old, now = old[:len(old)-1], now[:len(now)-1]
	}
	return zones.LineEdit{Start: start, End: start + len(old), Lines: now}
}

// A span is some lines, counted from 1, with both ends included.
type span struct{ start, end int }

func zoneSpan(z zones.Zone) span { return span{z.Start, z.End} }

func (s span) has(line int) bool    { return s.start <= line && line <= s.end }
func (s span) overlaps(o span) bool { return s.start <= o.end && o.start <= s.end }
func (s span) size() int            { return s.end - s.start + 1 }

func lineOf(p protocol.Position) int { return int(p.Line) + 1 }

// selected returns the lines of r that exist. A selection that ends at the start of a line leaves that line out.
func (t text) selected(r protocol.Range) span {
	if r.End.Line < r.Start.Line {
		r.Start, r.End = r.End, r.Start
	}
	if r.End.Line > r.Start.Line && r.End.Character == 0 {
		r.End.Line--
	}
	return span{min(lineOf(r.Start), t.count()), min(lineOf(r.End), t.count())}
}

// isCursor reports whether r selects nothing. In Helix a cursor covers one character.
func (t text) isCursor(r protocol.Range) bool {
	first, from := t.locate(r.Start)
	last, to := t.locate(r.End)
	if first == last {
		return utf8.RuneCountInString(t.rows[first][min(from, to):max(from, to)]) <= 1
	}
	return last == first+1 && to == 0 && from >= len(t.line(first+1))
}

func (t text) endOf(line int) protocol.Position {
	return positionAt(line-1, t.encoding.width(t.line(line)))
}

// rangeOf returns the range that selected turns into s.
func rangeOf(s span) *protocol.Range { return new(rangeAt(s.start-1, 0, s.end, 0)) }

// startOf returns the empty range at the start of a line.
func startOf(line int) protocol.Range { return rangeAt(line-1, 0, line-1, 0) }

// positionAt and rangeAt make the protocol's types of numbers that count from 0.
func positionAt(row, character int) protocol.Position {
	return protocol.Position{Line: uint32(row), Character: uint32(character)}
}

func rangeAt(row, character, endRow, endCharacter int) protocol.Range {
	return protocol.Range{Start: positionAt(row, character), End: positionAt(endRow, endCharacter)}
}

// find returns the range of part in a line, or the range of the trimmed line if it lacks part.
func (t text) find(line int, part string) protocol.Range {
	content := t.line(line)
	if part == "" || !strings.Contains(content, part) {
		part = strings.TrimSpace(content)
	}
	from := t.encoding.width(content[:strings.Index(content, part)])
	return rangeAt(line-1, from, line-1, from+t.encoding.width(part))
}

// edits converts line edits, which must be in order, to the protocol's text edits.
func (t text) edits(lineEdits []zones.LineEdit) []protocol.TextEdit {
	var joined []zones.LineEdit
	for _, e := range lineEdits {
		if n := len(joined) - 1; n >= 0 && joined[n].End == e.Start {
			joined[n].End, joined[n].Lines = e.End, slices.Concat(joined[n].Lines, e.Lines)
		} else {
			joined = append(joined, e)
		}
	}
	edits := []protocol.TextEdit{}
	for _, e := range joined {
		ended := strings.Join(append(slices.Clip(e.Lines), ""), t.eol)
		edit := protocol.TextEdit{Range: rangeAt(e.Start, 0, e.End, 0), NewText: ended}
		if e.End == len(t.rows) {
			// The last row has no line end, so the edit takes the one before it.
			edit.Range.End, edit.NewText = t.endOf(e.End), strings.Join(e.Lines, t.eol)
			if e.Start > 0 && (e.Start == e.End || len(e.Lines) == 0) {
				edit.Range.Start, edit.NewText = t.endOf(e.Start), strings.Join(append([]string{""}, e.Lines...), t.eol)
			}
		} else if e.Start > 0 && e.Start == len(t.rows)-1 && t.rows[e.Start] == "" {
			// Neovim has no row after the final line end, and would make a blank line of it.
			edit.Range = protocol.Range{Start: t.endOf(e.Start), End: t.endOf(e.Start)}
			edit.NewText = strings.Join(append([]string{""}, e.Lines...), t.eol)
		}
		edits = append(edits, edit)
	}
	return edits
}

// after returns the lines of t once edits are made.
func (t text) after(edits []zones.LineEdit) []string {
	lines := t.lines()
	for _, e := range slices.Backward(edits) {
		lines = slices.Replace(lines, e.Start, e.End, e.Lines...)
	}
	return lines
}
