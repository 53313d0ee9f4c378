package state

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// PutAmong returns the writes that save v under name, and remove all but the latest keep files beside it.
func (f *Folder) PutAmong(name string, v any, keep int) []Write {
	entries, _ := os.ReadDir(filepath.Join(f.Dir, filepath.Dir(name)))
	var others []fs.FileInfo
	for _, entry := range entries {
		info, err := entry.Info()
		if err == nil && strings.HasSuffix(info.Name(), ".json") && info.Name() != filepath.Base(name) {
			others = append(others, info)
		}
	}
	slices.SortFunc(others, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	writes := []Write{f.Put(name, v)}
	for _, old := range others[min(keep-1, len(others)):] {
		writes = append(writes, f.Drop(filepath.Join(filepath.Dir(name), old.Name())))
	}
	return writes
}
