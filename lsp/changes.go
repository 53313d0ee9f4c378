package lsp

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"cordon/agent"
)

// news is how a project stood when the editor last heard of it.
type news struct{ signs, proposedBy string }

// lookAtProjects tells the editor of the projects in which this or another process has changed something, and reports whether there are any.
func (s *server) lookAtProjects(heard map[*workspace]news) (changed bool) {
	documents := s.openDocuments()
	for _, w := range s.allWorkspaces() {
		if signs := s.signsOf(w, documents); signs != heard[w].signs {
			s.sketch(w, documents)
			s.takeStock(w)
			if s.client.isExtension() {
				s.notify("cordon/changed", object{"root": w.uri("")})
			}
			a := s.activity(w)
			if a.proposedBy != heard[w].proposedBy {
				s.announceProposal(w, a)
			}
			heard[w], changed = news{signs, a.proposedBy}, true
		}
		s.publishStatus(w)
	}
	return changed
}

// sketch gives an extension the zones of a new document, or of any while the first inspection goes on.
func (s *server) sketch(w *workspace, documents []*document) {
	for _, d := range documents {
		var known bool
		s.locked(func() { _, known = s.published[topic{"cordon/zones", d.path}] })
		if d.workspace == w && d.real != "" && (!known || !s.activity(w).surveyed) && len(s.glance(d).Zones) > 0 {
			s.publishZones(d)
		}
	}
}

// announceProposal speaks of a proposal that was made elsewhere. An extension has the status for that.
func (s *server) announceProposal(w *workspace, a activity) {
	if a.proposedBy != a.ownProposal && a.pending > 0 && !a.running && !s.client.isExtension() {
		s.tell(messageInfo, fmt.Sprintf("%s has a proposal of %s; review it with a code action", filepath.Base(w.Root()), plural(a.pending, "hunk")))
	}
}

// signsOf returns a text that changes when a lock, the proposal, the configuration or an open file does. It reads no other file.
func (s *server) signsOf(w *workspace, documents []*document) string {
	var signs strings.Builder
	s.locked(func() { fmt.Fprintln(&signs, w.revisions) })
	for _, d := range documents {
		if d.workspace == w && d.real != "" {
			own, _ := w.FileZones(d.real)
			fmt.Fprintln(&signs, stampOf(d.real), d.version, own)
		}
	}
	fmt.Fprintln(&signs, stampOf(w.StateDir()), stampOf(agent.ConfigPath()))
	_ = filepath.WalkDir(filepath.Join(w.Root(), ".cordon"), func(path string, _ fs.DirEntry, _ error) error {
		signs.WriteString(stampOf(path))
		return nil
	})
	return signs.String()
}

func stampOf(path string) string {
	info, err := os.Stat(path)
	if err != nil {
		return path
	}
	return fmt.Sprint(path, " ", info.Size(), info.ModTime().UnixNano())
}
