package view

import (
	"regexp"
	"slices"

	"cordon/zones/internal/page"
	"cordon/zones/internal/syntax"
)

// maxSymbolFiles is how many files one search for symbols parses.
const maxSymbolFiles = 60

// A Symbol is a definition whose name is on a page. Its lines count from 1.
type Symbol struct {
	Path, Name string
	Start, End int
}

// Symbols returns the definitions whose names match pattern, in the first files at or under dir that mention a match.
func Symbols(r Reader, pattern *regexp.Regexp, dir string) (symbols []Symbol, err error) {
	names, err := List(r, dir, "", pattern)
	if err != nil {
		return nil, err
	}
	parsed := 0
	for _, name := range names {
		if parsed == maxSymbolFiles {
			break
		}
		f, err := Open(r, name)
		if err != nil && !Refused(err) {
			return nil, err
		} else if err != nil || !slices.ContainsFunc(f.Page.Rows, pattern.MatchString) {
			continue
		}
		found := f.symbols()
		if len(found) > 0 {
			parsed++
		}
		for _, symbol := range found {
			if pattern.MatchString(symbol.Name) {
				r.MarkSent(f)
				symbols = append(symbols, symbol)
			}
		}
	}
	return symbols, nil
}

// definedName finds the name in the head of a signature: after a keyword that comes before it, or else at the end.
var definedName = regexp.MustCompile(`\b(?:var|const|type) ([\pL\pN_$]+)|([\pL\pN_$]+)\W*$`)

// symbols returns the definitions that start in f's visible lines, and those that its markers have signatures of.
func (f *File) symbols() (symbols []Symbol) {
	markers := f.Page.Concealed()
	for _, d := range syntax.Parse(f.grammarPath(), f.Page.WithSkeletons()).Definitions() {
		// The names in a skeleton are made up.
		if !slices.ContainsFunc(markers, func(s page.Segment) bool { return s.Span.Has(d.Span.Start) }) {
			symbols = append(symbols, Symbol{f.Name, d.Name, d.Span.Start + 1, d.Span.End})
		}
	}
	for _, s := range markers {
		for _, signature := range s.Signatures {
			head := signatureHead.FindStringSubmatch(signature)
			if head == nil {
				continue
			}
			if name := definedName.FindStringSubmatch(head[1]); name != nil {
				symbols = append(symbols, Symbol{f.Name, name[1] + name[2], s.Span.Start + 1, s.Span.End})
			}
		}
	}
	return slices.Compact(symbols)
}
