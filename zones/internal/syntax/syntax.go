// Package syntax answers questions about the structure of a source file: what
// it defines, what an interface zone shows, what may stand in for concealed
// lines, and what encloses a zone.
//
// It promises that Signatures holds only names, keywords and punctuation, and
// that Skeleton holds no name or value of the lines it replaces. It works on
// the lines it is given and touches no file, process or network.
//
// A language is a row in languages.go, a query in queries/ (see role for the
// captures) and cases in testdata/.
package syntax

import (
	"slices"
	"sort"
	"strings"
	"sync"
	"sync/atomic"

	"cordon/zones/internal/text"
)

// A File is one version of a source file. It is safe for concurrent use.
type File struct {
	lang  *language // nil with no grammar
	lines []string

	once     sync.Once
	err      error
	source   string
	offsets  []int // where each line starts in source, then len(source)
	root     *node
	comments []*node // in source order; they are not in the tree
	faults   []*node // syntax errors

	// disguised is where the language's disguises start.
	disguised   func() []int
	definitions func() []Definition
	skeletons   sync.Map // text.Span to []string
	excerpts    excerpts
	revised     atomic.Pointer[revision] // the last
}

// Parse returns the file at path with these lines, which have no line ends and
// must not change afterwards. The work is put off until a method needs it.
// With no grammar for path, every method returns zero values.
func Parse(path string, lines []string) *File {
	return &File{lang: languageOf(path), lines: lines}
}

// Language is the name of the file's language, or "" with no grammar.
func (f *File) Language() string {
	if f.lang == nil {
		return ""
	}
	return f.lang.name
}

// Err says why a file with a grammar has no tree: it is past a limit of size,
// nesting or time. Such a file has no definitions or signatures, and any edit
// changes its Context. A syntax error is not reported here.
func (f *File) Err() error {
	f.parsed()
	return f.err
}

// parsed builds the tree if need be, and reports whether there is one.
func (f *File) parsed() bool {
	if f.lang == nil {
		return false
	}
	f.once.Do(func() {
		f.source = strings.Join(f.lines, "\n") + "\n"
		f.offsets = make([]int, len(f.lines)+1)
		for i, line := range f.lines {
			f.offsets[i+1] = f.offsets[i] + len(line) + 1
		}
		f.disguised = sync.OnceValue(func() []int { return f.lang.disguises(f.source) })
		f.definitions = sync.OnceValue(f.findDefinitions)
		f.err = f.build()
	})
	return f.err == nil
}

// A region is a half-open range of bytes in a file's source.
type region struct{ start, end int }

func (r region) contains(o region) bool { return r.start <= o.start && o.end <= r.end }
func (r region) overlaps(o region) bool { return r.start < o.end && o.start < r.end }
func (r region) has(offset int) bool    { return r.start <= offset && offset < r.end }

// regions are several at once.
type regions []region

func (rs regions) contains(o region) bool {
	return slices.ContainsFunc(rs, func(r region) bool { return r.contains(o) })
}

func (rs regions) overlaps(o region) bool { return slices.ContainsFunc(rs, o.overlaps) }

// clip returns the part of span that is in the file.
func (f *File) clip(span text.Span) text.Span {
	start := min(max(span.Start, 0), len(f.lines))
	return text.Span{Start: start, End: min(max(span.End, start), len(f.lines))}
}

// regionOf returns the bytes of span, with its last line end.
func (f *File) regionOf(span text.Span) region {
	span = f.clip(span)
	return region{f.offsets[span.Start], f.offsets[span.End]}
}

func (f *File) lineAt(offset int) int {
	return min(sort.SearchInts(f.offsets, offset+1), len(f.lines)) - 1
}

func (f *File) text(r region) string { return f.source[r.start:r.end] }

func indentOf(line string) string { return line[:len(line)-len(strings.TrimLeft(line, " \t"))] }
