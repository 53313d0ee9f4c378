// Package page turns a real text and its zones into the text that the model gets.
// Nothing on a Page depends on concealed text, but for what a zone reveals.
package page

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"cordon/zones/internal/diff"
	"cordon/zones/internal/secrets"
	"cordon/zones/internal/syntax"
	"cordon/zones/internal/text"
	"cordon/zones/internal/zone"
)

// Marker matches the start of a marker.
var Marker = regexp.MustCompile(`<<ai-hidden:[^>|]*`)

// A Page is the view of one file. Rows are what the model reads: a row for
// each visible line, and one for each run of concealed lines.
type Page struct {
	Path string
	Rows []string
	// Lines has the first real line of each row, and then the number of lines.
	Lines    []int
	Segments []Segment
	// Blocks are the runs of protected lines that nothing may be inserted into.
	Blocks []text.Span
	// Masks has the value of each token on the page.
	Masks map[string]secrets.Mask
	// Legacy is set when a visible line has bytes that are not UTF-8.
	Legacy bool
	// Series is that of the page's text with skeletons, which holds nothing concealed.
	Series syntax.Series
}

// A Segment is a run of lines in which one zone wins.
type Segment struct {
	Span  text.Span
	Level zone.Level
	Note  string
	// Signatures are those that the marker shows.
	Signatures []string
	// Skeleton gives the lines that stand in for concealed ones before a parser.
	Skeleton func() []string
}

// A Source is what a page is made from.
type Source struct {
	Path  string
	Lines []string
	Zones []zone.Zone
	// Authored lines are shown as the model wrote them.
	Authored map[int]string
	Mask     func(line string) (string, []secrets.Mask)
	// Syntax finds Lines in a tree. If it is nil, they are parsed.
	Syntax syntax.Finder
}

// Render makes the page of s.
func Render(s Source) *Page {
	p := &Page{Path: s.Path, Masks: map[string]secrets.Mask{}, Blocks: Blocks(s.Zones)}
	p.Rows, p.Lines = make([]string, 0, len(s.Lines)), make([]int, 0, len(s.Lines)+1)
	mask := func(line string) string {
		line, masks := s.Mask(line)
		for _, m := range masks {
			p.Masks[m.Token] = m
		}
		return line
	}
	at := 0
	show := func(end int) {
		for ; at < end; at++ {
			line := text.Escape(s.Lines[at])
			row, authored := s.Authored[at]
			if !authored {
				row = mask(line)
			}
			p.Legacy = p.Legacy || len(line) != len(s.Lines[at])
			p.Rows, p.Lines = append(p.Rows, row), append(p.Lines, at)
		}
	}
	find := s.Syntax
	if find == nil {
		find = syntax.Parse(s.Path, s.Lines).Find
	}
	markers := 0
	for _, seg := range segments(s.Zones) {
		seg.Note = mask(text.Escape(oneLine(seg.Note)))
		if seg.Level.Concealed() {
			parts := []string{fmt.Sprintf("ai-hidden:%d:%d lines", markers, seg.Span.Len())}
			markers++
			if seg.Level == zone.Interface {
				tree, span := find(seg.Span)
				signatures, ok := tree.Signatures(span)
				if !ok {
					seg.Level = zone.Hidden
				}
				for _, signature := range signatures {
					seg.Signatures = append(seg.Signatures, mask(text.Escape(signature)))
				}
				parts = append(parts, seg.Signatures...)
			}
			if seg.Note != "" {
				parts = append(parts, "note: "+seg.Note)
			}
			span := seg.Span
			seg.Skeleton = sync.OnceValue(func() []string {
				tree, span := find(span)
				return tree.Skeleton(span)
			})
			show(span.Start)
			p.Rows = append(p.Rows, text.Indent(span.Of(s.Lines)...)+"<<"+strings.Join(parts, " | ")+">>")
			p.Lines, at = append(p.Lines, at), span.End
		}
		p.Segments = append(p.Segments, seg)
	}
	show(len(s.Lines))
	p.Lines = append(p.Lines, at)
	return p
}

func oneLine(s string) string { return strings.Join(strings.Fields(s), " ") }

// Markers returns how many markers the page of a text with these zones has.
func Markers(zones []zone.Zone) int { return len((&Page{Segments: segments(zones)}).Concealed()) }

// segments flattens zones. Among equal levels the zone that starts first wins, then the longer, then by note.
func segments(zones []zone.Zone) (out []Segment) {
	zones = slices.Clone(zones)
	slices.SortFunc(zones, func(a, b zone.Zone) int {
		return cmp.Or(int(b.Level-a.Level), a.Span.Start-b.Span.Start, b.Span.End-a.Span.End, cmp.Compare(b.Note, a.Note))
	})
	var edges []int
	for _, z := range zones {
		edges = append(edges, z.Span.Start, z.Span.End)
	}
	slices.Sort(edges)
	edges = slices.Compact(edges)
	// Each winner has the lines from its edge to the next.
	winner := make([]*zone.Zone, len(edges))
	for i, z := range slices.Backward(zones) {
		for at, _ := slices.BinarySearch(edges, z.Span.Start); edges[at] < z.Span.End; at++ {
			winner[at] = &zones[i]
		}
	}
	for at, z := range winner {
		switch {
		case z == nil:
		case at > 0 && winner[at-1] == z:
			out[len(out)-1].Span.End = edges[at+1]
		default:
			out = append(out, Segment{Span: text.Span{Start: edges[at], End: edges[at+1]}, Level: z.Level, Note: z.Note})
		}
	}
	return out
}

// Blocks joins the protected zones that overlap.
func Blocks(zones []zone.Zone) (blocks []text.Span) {
	zones = slices.Clone(zones)
	slices.SortFunc(zones, func(a, b zone.Zone) int { return a.Span.Start - b.Span.Start })
	for _, z := range zones {
		switch last := len(blocks) - 1; {
		case !z.Level.Protected() || z.Span.Empty():
		case last >= 0 && blocks[last].Overlaps(z.Span):
			blocks[last] = blocks[last].Union(z.Span)
		default:
			blocks = append(blocks, z.Span)
		}
	}
	return blocks
}

// RowsOf returns the rows that show any of the lines in span.
func (p *Page) RowsOf(span text.Span) text.Span {
	start, exact := slices.BinarySearch(p.Lines, span.Start)
	if !exact {
		start--
	}
	end, _ := slices.BinarySearch(p.Lines, span.End)
	return text.Span{Start: start, End: end}
}

// LinesOf returns the lines that rows show.
func (p *Page) LinesOf(rows text.Span) text.Span {
	return text.Span{Start: p.Lines[rows.Start], End: p.Lines[rows.End]}
}

// With returns the page after edits, which are by line, hold rows, and touch no block.
// Markers carry over as they are, so no edit can change what a zone reveals.
func (p *Page) With(edits []text.Edit) *Page {
	if len(edits) == 0 {
		return p
	}
	out := *p
	out.Segments, out.Blocks = slices.Clone(p.Segments), slices.Clone(p.Blocks)
	hunks := diff.Of(edits)
	for i, seg := range p.Segments {
		out.Segments[i].Span = hunks.Grow(seg.Span)
	}
	for i, block := range p.Blocks {
		out.Blocks[i] = hunks.Grow(block)
	}
	byRow := make([]text.Edit, len(edits))
	for i, e := range edits {
		byRow[i] = text.Edit{Old: p.RowsOf(e.Old), New: e.New}
	}
	out.Rows = text.Splice(p.Rows, byRow)
	out.Lines = make([]int, 0, len(out.Rows)+1)
	concealed := out.Concealed()
	for line := 0; len(out.Lines) <= len(out.Rows); line++ {
		out.Lines = append(out.Lines, line)
		if len(concealed) > 0 && concealed[0].Span.Start == line {
			line, concealed = concealed[0].Span.End-1, concealed[1:]
		}
	}
	return &out
}

// Concealed returns the segments that are markers.
func (p *Page) Concealed() []Segment {
	return slices.DeleteFunc(slices.Clone(p.Segments), func(s Segment) bool { return !s.Level.Concealed() })
}

// WithSkeletons returns the page line by line, as a parser gets it.
func (p *Page) WithSkeletons() []string {
	return p.Filled(func(s Segment) []string { return s.Skeleton() })
}

// Filled returns the page line by line, with each marker replaced by what fill gives for its segment.
func (p *Page) Filled(fill func(Segment) []string) []string {
	var edits []text.Edit
	for _, seg := range p.Concealed() {
		lines := make([]string, seg.Span.Len())
		copy(lines, fill(seg))
		edits = append(edits, text.Edit{Old: p.RowsOf(seg.Span), New: lines})
	}
	return text.Splice(p.Rows, edits)
}
