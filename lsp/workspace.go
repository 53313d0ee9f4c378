package lsp

import (
	"context"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"go.lsp.dev/jsonrpc2"

	"cordon/agent"
	"cordon/zones"
)

// A workspace is a project and what this editor is doing in it. The server's mu guards its fields.
type workspace struct {
	*zones.Project
	// buffers has the document whose text the project has, by real path.
	buffers   map[string]*document
	suggester *agent.Suggester
	// chats are those that can go on where they were, the latest last.
	chats []*liveChat
	// stops has the work that cordon.cancel stops.
	stops map[*invocation]context.CancelFunc
	// revisions counts the commands that may have changed something.
	revisions int
	activity

	// inspecting, stocking and applying each keep to one such job at a time.
	inspecting, stocking, applying sync.Mutex
}

// An activity is the part of a workspace that a request may copy and read at leisure.
type activity struct {
	// stocked is set once pending and lastRun are known, and surveyed once a file has been inspected.
	stocked, surveyed bool
	// running is set while the agent works, and chat if that is for a chat.
	running bool
	chat    string
	// held is a question of the filter that the editor could not ask.
	held *heldQuestion
	// diff is the proposal as it was last put before the user.
	diff *diff
	// origin is the URI of the source file that the user was last in.
	origin string
	// pending is the number of hunks in the proposal, and lastRun what undo would take back.
	pending int
	lastRun *zones.UndoPoint
	// proposedBy is the run that changed the proposal last, and ownProposal what that was when a run of this server ended.
	proposedBy, ownProposal string
}

func (s *server) activity(w *workspace) (a activity) {
	s.locked(func() { a = w.activity })
	return a
}

// workspaceOf returns the project that the file or folder at path is in. Where
// no .git or .cordon marks one, that is the editor's folder.
func (s *server) workspaceOf(path string) (w *workspace, err error) {
	if real, err := filepath.EvalSymlinks(path); err == nil {
		path = real
	}
	dir := path
	for info, err := os.Stat(dir); (err != nil || !info.IsDir()) && dir != filepath.Dir(dir); info, err = os.Stat(dir) {
		dir = filepath.Dir(dir)
	}
	project, err := zones.Open(dir)
	if err == nil && !marked(project) {
		project, err = zones.Open(s.folderOf(dir))
	}
	if err != nil {
		return nil, err
	}
	s.locked(func() {
		if w = s.workspaces[project.Root()]; w == nil {
			w = &workspace{Project: project, buffers: map[string]*document{},
				suggester: agent.NewSuggester(project), stops: map[*invocation]context.CancelFunc{}}
			s.workspaces[project.Root()] = w
		}
	})
	return w, nil
}

// workspaceAt returns the project of a file, a folder or one of Cordon's own documents.
func (s *server) workspaceAt(address string) (*workspace, error) {
	path := pathOf(address)
	if path == "" {
		return nil, jsonrpc2.NewError(jsonrpc2.InvalidParams, `this needs a file: URI as its "uri"; save the buffer first`)
	}
	if d := s.document(address); d != nil {
		return d.workspace, nil
	}
	if w := s.ownerOf(path); w != nil {
		return w, nil
	}
	return s.workspaceOf(path)
}

func (s *server) allWorkspaces() (all []*workspace) {
	s.locked(func() { all = slices.Collect(maps.Values(s.workspaces)) })
	return all
}

// marked reports whether p is known to be a project. Any other folder may be
// a whole home folder, and is not searched unasked.
func marked(p *zones.Project) bool {
	return slices.ContainsFunc([]string{".git", ".cordon"}, func(name string) bool {
		_, err := os.Lstat(filepath.Join(p.Root(), name))
		return err == nil
	})
}

// ownerOf returns the workspace that wrote the document at path, or nil.
func (s *server) ownerOf(path string) (owner *workspace) {
	s.locked(func() {
		for _, w := range s.workspaces {
			if filepath.Dir(path) == w.documentDir() {
				owner = w
			}
		}
	})
	return owner
}

type folder struct{ URI string }

// folderOf returns the innermost of the editor's folders that has dir, or dir.
func (s *server) folderOf(dir string) string {
	found := ""
	s.locked(func() {
		for _, folder := range s.folders {
			if strings.HasPrefix(dir+string(filepath.Separator), folder+string(filepath.Separator)) && len(folder) > len(found) {
				found = folder
			}
		}
	})
	if found == "" {
		return dir
	}
	return found
}

func (s *server) didChangeFolders(_ *request, p struct {
	Event struct{ Added, Removed []folder }
}) (any, error) {
	s.changeFolders(p.Event.Added, p.Event.Removed)
	return nil, nil
}

func (s *server) changeFolders(added, removed []folder) {
	real := func(folders []folder) (paths []string) {
		for _, f := range folders {
			if path, err := filepath.EvalSymlinks(pathOf(f.URI)); err == nil && filepath.IsAbs(path) {
				paths = append(paths, path)
			}
		}
		return paths
	}
	come, gone := real(added), real(removed)
	s.locked(func() {
		s.folders = append(slices.DeleteFunc(s.folders, func(path string) bool { return slices.Contains(gone, path) }), come...)
	})
}
