package lsp

import (
	"cmp"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"go.lsp.dev/protocol"

	"cordon/agent"
	"cordon/zones"
)

// largeIndex is the size of git's index at about a thousand files.
const largeIndex = 100 << 10

// A workspace is a project and what this editor is doing in it.
type workspace struct {
	*zones.Project
	suggester *agent.Suggester
	automatic automaticQuestion
	runs      runs
	reviews   reviews
	// revisions counts the commands that may have changed something.
	revisions atomic.Int64
	// inspecting allows one inspection at a time, and inspected is set when the first has ended.
	inspecting sync.Mutex
	inspected  atomic.Bool
	detecting  detecting
	// isFolder is set once the root is known to be one of the editor's folders.
	isFolder atomic.Bool
	// isSmall is worked out once.
	isSmall func() bool
	// announced maps each path that was locked here to what the user was last told of its copies.
	announced sync.Map
}

// uri returns the URI of a file of the project, or that of its root if name is "".
func (w *workspace) uri(name string) string { return uriOf(filepath.Join(w.Root(), name)) }

func (w *workspace) isLarge() bool {
	info, err := os.Stat(filepath.Join(w.Root(), ".git", "index"))
	return err == nil && info.Size() > largeIndex
}

// isLoading reports whether anything that needs the view would wait for seconds.
func (w *workspace) isLoading() bool { return !w.inspected.Load() && w.isLarge() }

// isSearchable reports whether all of w may be read unasked. A folder that no .git or .cordon marks
// may hold all of a user's files, so it must be a small one that they have opened.
func (w *workspace) isSearchable() bool {
	return isMarked(w.Project) || w.isFolder.Load() && w.isSmall()
}

// smallFolder is the most files and folders that a small folder has.
const smallFolder = 2000

// isSmallFolder reports whether dir is small, and neither is nor holds the home folder.
func isSmallFolder(dir string) bool {
	home, _ := os.UserHomeDir()
	if real, err := filepath.EvalSymlinks(home); err == nil {
		home = real
	}
	if rel, err := filepath.Rel(dir, home); err == nil && filepath.IsLocal(rel) {
		return false
	}
	count := 0
	_ = filepath.WalkDir(dir, func(string, fs.DirEntry, error) error {
		if count++; count > smallFolder {
			return fs.SkipAll
		}
		return nil
	})
	return count <= smallFolder
}

// isMarked reports whether p has a .git or a .cordon.
func isMarked(p *zones.Project) bool {
	return slices.ContainsFunc([]string{".git", ".cordon"}, func(name string) bool {
		_, err := os.Lstat(filepath.Join(p.Root(), name))
		return err == nil
	})
}

// workspaces holds the editor's folders, and the projects that have been opened so far.
type workspaces struct {
	mu      mutex
	folders []string
	byRoot  map[string]*workspace
}

// open returns the project that the file or folder at path is in. Where
// no .git or .cordon marks one, that is the editor's folder.
func (ws *workspaces) open(path string) (*workspace, error) {
	if real, err := filepath.EvalSymlinks(path); err == nil {
		path = real
	}
	dir := path
	for info, err := os.Stat(dir); (err != nil || !info.IsDir()) && dir != filepath.Dir(dir); info, err = os.Stat(dir) {
		dir = filepath.Dir(dir)
	}
	project, err := zones.Open(dir)
	if err == nil && !isMarked(project) {
		project, err = zones.Open(ws.folderOf(dir))
	}
	if err != nil {
		return nil, err
	}
	ws.mu.Lock()
	defer ws.mu.Unlock()
	root := project.Root()
	if ws.byRoot[root] == nil {
		isSmall := sync.OnceValue(func() bool { return isSmallFolder(root) })
		ws.byRoot[root] = &workspace{Project: project, suggester: agent.NewSuggester(project), isSmall: isSmall}
	}
	if slices.Contains(ws.folders, root) {
		ws.byRoot[root].isFolder.Store(true)
	}
	return ws.byRoot[root], nil
}

func (ws *workspaces) all() (all []*workspace) {
	ws.mu.with(func() { all = slices.Collect(maps.Values(ws.byRoot)) })
	return all
}

// ownerOf returns the workspace that wrote the document at path, or nil if that is not one of Cordon's own.
func (ws *workspaces) ownerOf(path string) *workspace {
	for _, w := range ws.all() {
		if filepath.Dir(path) == w.documentDir() {
			return w
		}
	}
	return nil
}

func (ws *workspaces) allFolders() (folders []string) {
	ws.mu.with(func() { folders = slices.Clone(ws.folders) })
	return folders
}

// folderOf returns the innermost of the editor's folders that contains dir. If none does, it returns dir.
func (ws *workspaces) folderOf(dir string) (found string) {
	const separator = string(filepath.Separator)
	for _, folder := range ws.allFolders() {
		if strings.HasPrefix(dir+separator, folder+separator) && len(folder) > len(found) {
			found = folder
		}
	}
	return cmp.Or(found, dir)
}

func (ws *workspaces) changeFolders(added, removed []protocol.WorkspaceFolder) {
	real := func(folders []protocol.WorkspaceFolder) (paths []string) {
		for _, f := range folders {
			if path, err := filepath.EvalSymlinks(pathOf(string(f.URI))); err == nil && filepath.IsAbs(path) {
				paths = append(paths, path)
			}
		}
		return paths
	}
	come, gone := real(added), real(removed)
	isGone := func(path string) bool { return slices.Contains(gone, path) }
	ws.mu.with(func() { ws.folders = append(slices.DeleteFunc(ws.folders, isGone), come...) })
}

func (s *server) didChangeFolders(p *protocol.DidChangeWorkspaceFoldersParams) {
	s.workspaces.changeFolders(p.Event.Added, p.Event.Removed)
}

// workspaceAt returns the project of a file, a folder or one of Cordon's own documents.
func (s *server) workspaceAt(address string) (*workspace, error) {
	path := pathOf(address)
	if path == "" {
		return nil, invalidParams(`this needs a file: URI as its "uri"; save the buffer first`)
	}
	if d := s.documents.get(address); d != nil {
		return d.workspace, nil
	}
	if w := s.workspaces.ownerOf(path); w != nil {
		return w, nil
	}
	return s.workspaces.open(path)
}
