package tree

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
)

// Unlisted returns the files that git ignores. A folder that has no other files stands for all that is in it.
func (t *Tree) Unlisted() (names []string) {
	files, err := t.Files()
	if err != nil {
		return nil
	}
	folders := append(slices.Collect(foldersOf(files)), ".")
	slices.Sort(folders)
	for _, dir := range folders {
		entries, _ := os.ReadDir(t.Root.Abs(dir)) // What cannot be listed stays unseen.
		for _, entry := range entries {
			name := path.Join(dir, entry.Name())
			_, isFile := slices.BinarySearch(files, name)
			_, isFolder := slices.BinarySearch(folders, name)
			if !isFile && !isFolder && !Reserved(name) && hasFile(t.Root.Abs(name)) {
				names = append(names, name)
			}
		}
	}
	return names
}

// hasFile reports whether abs is a file, or a folder with one somewhere in it.
func hasFile(abs string) (found bool) {
	_ = filepath.WalkDir(abs, func(_ string, entry fs.DirEntry, err error) error {
		if found = err == nil && !entry.IsDir(); found {
			return fs.SkipAll
		}
		return nil
	})
	return found
}
