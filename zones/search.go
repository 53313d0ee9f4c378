package zones

import (
	"errors"
	"regexp"
	"slices"

	"cordon/zones/internal/needle"
	"cordon/zones/internal/parallel"
)

// A Match is a row that a search found.
type Match struct {
	Path string
	Row
}

// Search returns the first rows, up to limit, that match pattern in the files that List gives.
func (v *View) Search(pattern *regexp.Regexp, dir, glob string, limit int) (matches []Match, err error) {
	r, err := v.begin()
	if err == nil && r.adoptAll() {
		r, err = v.begin()
	}
	if err != nil {
		return nil, err
	}
	names, err := r.listSome(dir, glob, r.mayMatch(pattern))
	if err != nil {
		return nil, err
	}
	type result struct {
		file *viewed
		rows []Row
		err  error
	}
	const batch = 64
	for names := range slices.Chunk(names, batch) {
		results := make([]result, len(names))
		parallel.Each(len(names), func(i int) {
			out := &results[i]
			if out.file, out.err = r.open(names[i]); out.err == nil && slices.ContainsFunc(out.file.page.Rows, pattern.MatchString) {
				out.rows = slices.DeleteFunc(out.file.export().Rows, func(row Row) bool { return !pattern.MatchString(row.Text) })
			}
		})
		for i, result := range results {
			if _, refused := errors.AsType[*Refusal](result.err); result.err != nil && !refused {
				return nil, result.err
			}
			for _, row := range result.rows {
				v.served.add(result.file)
				if matches = append(matches, Match{names[i], row}); len(matches) == limit {
					return matches, nil
				}
			}
		}
	}
	return matches, nil
}

// mayMatch returns a test that is false only for files whose pages cannot match.
// Markers with notes and signatures are only in tracked files, once all strays are adopted.
func (r *reading) mayMatch(pattern *regexp.Regexp) func(name string) bool {
	needles := needle.Of(pattern)
	return func(name string) bool {
		abs, info := r.root.Abs(name), r.lstat(name)
		if info == nil || !info.Mode().IsRegular() || r.tree.Real(name, info) != abs {
			return true
		}
		if file, tracked := r.tracked[abs]; tracked {
			known := r.knownPage(file)
			return known == nil || slices.ContainsFunc(known.Rows, pattern.MatchString)
		}
		return needles.InFile(abs)
	}
}
