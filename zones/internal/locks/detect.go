package locks

import (
	"cmp"
	"context"
	"maps"
	"path"
	"slices"
	"strings"

	"cordon/zones/internal/parallel"
	"cordon/zones/internal/project"
)

// This file lists what Cordon conceals though nobody locked it.

// A ClosedGroup has the files and folders that are closed by default for one cause.
type ClosedGroup struct {
	// Cause is a few words, such as "ignored by git".
	Cause string
	// Paths has those nearest the root first.
	Paths []string
}

// Detect returns a report on each file that has copies or secrets, and the paths that are closed by default.
func (u User) Detect(ctx context.Context) ([]Report, []ClosedGroup, error) {
	renderer, err := u.Concealer.Renderer(nil)
	if err != nil {
		return nil, nil, err
	}
	reports, err := inEachFile(ctx, renderer.Snapshot, func(e project.Entry) (*Report, error) {
		f, found, err := renderer.Detect(e)
		if f == nil {
			return nil, err
		}
		r, err := report(renderer, f, true)
		r.Zones = slices.DeleteFunc(r.Zones, func(z Zone) bool { return z.CopyOf == "" })
		r.Secrets = exportSecrets(found)
		return &r, err
	})
	if err != nil {
		return nil, nil, err
	}
	return reports, closedByDefault(renderer.Snapshot), nil
}

// inEachFile calls look for each file of s, several at a time, and returns the results that are not nil.
func inEachFile[T any](
	ctx context.Context, s *project.Snapshot, look func(project.Entry) (*T, error),
) (found []T, err error) {
	entries := s.Entries()
	results, errs := make([]*T, len(entries)), make([]error, len(entries))
	parallel.Each(len(entries), func(i int) {
		if errs[i] = ctx.Err(); errs[i] == nil {
			results[i], errs[i] = look(entries[i])
		}
	})
	for _, result := range results {
		if result != nil {
			found = append(found, *result)
		}
	}
	return found, cmp.Or(errs...)
}

// fewFiles is how many closed files of a folder are named one by one, though it has no others.
const fewFiles = 3

func closedByDefault(s *project.Snapshot) (groups []ClosedGroup) {
	type folderCause struct{ dir, cause string }
	causes, total, closed := map[string]string{}, map[string]int{}, map[folderCause]int{}
	for _, e := range s.Entries() {
		cause := s.Verdict(e.Name).Cause
		if cause != "" && e.Stamp.Exists() {
			causes[e.Name] = cause
		}
		for dir := path.Dir(e.Name); dir != "."; dir = path.Dir(dir) {
			total[dir]++
			closed[folderCause{dir, cause}]++
		}
	}
	paths := map[string][]string{}
	for name, cause := range causes {
		for dir := path.Dir(name); dir != "." && closed[folderCause{dir, cause}] == total[dir]; dir = path.Dir(dir) {
			if total[dir] > fewFiles {
				name = dir
			}
		}
		paths[cause] = append(paths[cause], name)
	}
	for _, name := range s.Tree.Unlisted() {
		if cause := s.Verdict(name).Cause; cause != "" && !s.Tree.Opened(s.Root.Abs(name)) {
			paths[cause] = append(paths[cause], name)
		}
	}
	for _, cause := range slices.Sorted(maps.Keys(paths)) {
		slices.SortFunc(paths[cause], func(a, b string) int {
			return cmp.Or(strings.Count(a, "/")-strings.Count(b, "/"), strings.Compare(a, b))
		})
		groups = append(groups, ClosedGroup{cause, slices.Compact(paths[cause])})
	}
	return groups
}
