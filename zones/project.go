// Package zones keeps lines of a project from a model.
//
// A Project is the user's side: it locks and unlocks, knows the editor's
// unsaved buffers, and holds real text. The model's side gets only a View,
// which reads the project as the zones allow, or a Draft, which is a View that
// also gathers edits in the proposal once the guard has passed them. Nothing
// reaches a project file but through a Review, hunk by accepted hunk.
//
// Lines count from 1 and ranges are inclusive, unless a comment says
// otherwise. A path that the user gives is absolute or starts at the root; a
// path that comes back starts at the root and has forward slashes.
package zones

import (
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"

	"cordon/zones/internal/ledger"
	"cordon/zones/internal/state"
	"cordon/zones/internal/store"
	"cordon/zones/internal/syntax"
	"cordon/zones/internal/tree"
	"cordon/zones/internal/zone"
)

// A Level is what the model may do with some lines. Where zones overlap, the greater one wins.
// It prints, and reads from text, as its name.
type Level = zone.Level

// The levels, from the weakest. Closed applies to whole paths only.
const (
	Free      = zone.Free
	Explain   = zone.Explain
	Confirm   = zone.Confirm
	ReadOnly  = zone.ReadOnly
	Interface = zone.Interface
	Hidden    = zone.Hidden
	Closed    = zone.Closed
)

// A Project is a folder with zones. It is safe for concurrent use, also beside other processes.
type Project struct {
	root   store.Store
	state  *state.Folder
	ledger *ledger.Ledger

	buffers  sync.Map // absolute path to *buffer
	expected sync.Map // absolute path to the *ledger.File that an editor was asked to make
	// suggested is like expected, for the last inline suggestion.
	suggested sync.Map

	// The rest only saves time.
	copies       copyCache
	scans        scanCache
	listings     tree.Cache
	searched     strayCache
	lastProposal atomic.Pointer[encodedProposal]
	memos        sync.Map // absolute path to the *memo of a tracked file
	// lastMaskers are those for which pages have been remembered: with no listed words, and with some.
	lastMaskers [2]atomic.Pointer[masker]
	// typedPage is the last one made while typing. Such a page holds a syntax tree, so only one is kept.
	typedPage atomic.Pointer[keyedPage]
	// realTrees has trees of real text, and viewTrees of pages. The guard's verdicts never draw on the first.
	realTrees, viewTrees syntax.Cache
}

// Open returns the project that dir is in. Its root is the nearest folder
// upward that has a .cordon or a .git, else dir.
func Open(dir string) (*Project, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return nil, fmt.Errorf("%s is not a folder", dir)
	}
	folder, err := state.Open()
	if err != nil {
		return nil, err
	}
	root := tree.FindRoot(tree.Real(dir))
	return &Project{root: store.Store(root), state: folder, ledger: ledger.New(root, folder)}, nil
}

// Root is the project's folder, with links resolved.
func (p *Project) Root() string { return string(p.root) }

// StateDir is the project's private folder in the user's state folder. It may not exist yet.
func (p *Project) StateDir() string { return filepath.Join(p.state.Dir, p.stateName("")) }

func (p *Project) stateName(name string) string { return filepath.Join(state.Project(p.Root()), name) }

// Name returns a path that the user gave as Cordon reports it, or an error if it is outside the project.
func (p *Project) Name(path string) (string, error) {
	if !filepath.IsAbs(path) {
		path = p.root.Abs(path)
	}
	name, inside := p.root.Rel(tree.Real(path))
	if !inside {
		return "", fmt.Errorf("%s is outside the project at %s", path, p.root)
	}
	return name, nil
}
