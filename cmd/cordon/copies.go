package main

import (
	"context"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"cordon/zones"
)

// These are how long a lock of lines, and one of a whole path, looks for copies. The lock holds either way.
const searchAfterLines, searchAfterPath = time.Second, 10 * time.Second

// noteCopies tells the user of the visible lines that are now concealed too, because they repeat the targets.
func noteCopies(t *terminal, project *zones.Project, targets []target) {
	limit := searchAfterLines
	if slices.ContainsFunc(targets, func(each target) bool { return each.start == 0 }) {
		limit = searchAfterPath
	}
	ctx, cancel := context.WithTimeout(context.Background(), limit)
	defer cancel()
	for _, target := range slices.CompactFunc(slices.Clone(targets), func(a, b target) bool { return a.path == b.path }) {
		count, err := project.CountCopies(ctx, target.path)
		switch name := asTyped(target.path); {
		case err != nil && ctx.Err() != nil:
			t.note("Any copies in other files are concealed too. `cordon zones --copies` lists them.")
			return
		case count != "":
			t.warn("Also concealed, as they repeat %s: %s. `cordon zones --copies` lists them, "+
				"and `cordon unlock %[1]s --copies` releases them.", name, count)
		}
	}
}

var plainWord = regexp.MustCompile(`^[\w./][\w./-]*$`)

// asTyped returns an absolute path as one would give it to a shell in the current folder.
func asTyped(path string) string {
	dir, _ := os.Getwd() // Without it the path stays absolute.
	if rel, err := filepath.Rel(dir, path); err == nil {
		path = rel
	}
	if plainWord.MatchString(path) {
		return path
	}
	return "'" + strings.ReplaceAll(path, "'", `'\''`) + "'"
}
