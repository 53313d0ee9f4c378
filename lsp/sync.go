package lsp

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"go.lsp.dev/uri"

	"cordon/zones"
)

// A document is a snapshot of an open file. A change makes a new one.
type document struct {
	text
	uri, path string
	version   int
	workspace *workspace
	// real is the path by which the project knows the file. It is "" for one of Cordon's own documents.
	real string
}

// pathOf returns the path of a file URI, or "" for any other.
func pathOf(address string) string {
	// Parse takes any text with no scheme for a file, and "" for the root of the disk.
	parsed, err := uri.Parse(address)
	if err != nil || !strings.HasPrefix(address, "file:/") || !filepath.IsAbs(parsed.FsPath()) {
		return ""
	}
	return filepath.Clean(parsed.FsPath())
}

func uriOf(path string) string { return uri.File(path).String() }

// document returns the open document at a URI, or nil.
func (s *server) document(address string) (d *document) {
	s.locked(func() { d = s.documents[pathOf(address)] })
	return d
}

// source is like document, but only for a file of a project.
func (s *server) source(address string) *document {
	if d := s.document(address); d != nil && d.real != "" {
		return d
	}
	return nil
}

// newDocument finds the project of a file.
func (s *server) newDocument(address, content string) (*document, error) {
	d := &document{text: newText(s.client.encoding, content), uri: address, path: pathOf(address)}
	if d.workspace = s.ownerOf(d.path); d.workspace != nil {
		return d, nil
	}
	var err error
	if d.workspace, err = s.workspaceOf(d.path); err != nil {
		return nil, err
	}
	name, err := d.workspace.Name(d.path)
	d.real = filepath.Join(d.workspace.Root(), name)
	return d, err
}

// keep makes d the current snapshot, and the one whose text the project has.
func (s *server) keep(d *document) {
	s.locked(func() {
		s.documents[d.path], d.workspace.buffers[d.real] = d, d
		s.awaited[d.path].see(d)
	})
	s.refreshSoon()
}

// feeds reports whether the project has the text of d. A file can be open twice, through a link.
func (s *server) feeds(d *document) (feeds bool) {
	s.locked(func() { feeds = d.real != "" && d.workspace.buffers[d.real] == d })
	return feeds
}

func (s *server) didOpen(_ *request, p documentParams) (any, error) {
	if pathOf(p.TextDocument.URI) == "" {
		return nil, nil
	}
	d, err := s.newDocument(p.TextDocument.URI, p.TextDocument.Text)
	if err != nil {
		return nil, err
	}
	if d.version = p.TextDocument.Version; d.real != "" {
		if err := d.workspace.OpenBuffer(d.real, d.version, d.lines()); err != nil {
			return nil, err
		}
	}
	s.keep(d)
	return nil, nil
}

func (s *server) didChange(r *request) (any, error) {
	var p struct {
		documentParams
		ContentChanges []struct {
			Range *textRange
			Text  string
		}
	}
	s.dropSuggestion()
	err := json.Unmarshal(r.params, &p)
	old := s.document(p.TextDocument.URI)
	if old == nil {
		return nil, err
	}
	d, feeds := *old, s.feeds(old)
	d.version = p.TextDocument.Version
	err = errors.Join(err, s.recovering(func() error {
		for _, change := range p.ContentChanges {
			var edit zones.LineEdit
			if d.text, edit = d.change(change.Range, change.Text); feeds && err == nil {
				if err := d.workspace.EditBuffer(d.real, d.version, edit); err != nil {
					return err
				}
			}
		}
		if d.real != "" && (!feeds || len(p.ContentChanges) == 0) {
			return d.workspace.OpenBuffer(d.real, d.version, d.lines())
		}
		return nil
	}))
	if err != nil {
		s.loseTrack(old, err)
		return nil, err
	}
	s.keep(&d)
	return nil, nil
}

// loseTrack gives up a document, since later positions would be in a text that the server does not have.
func (s *server) loseTrack(d *document, cause error) {
	s.forget(d)
	s.tell(messageError, fmt.Sprintf("lost track of %s, and goes by its saved text until you open it again: %v", filepath.Base(d.path), cause))
}

// missed is for a notification that was too large to read.
func (s *server) missed(address string) {
	if d := s.document(address); d != nil {
		s.loseTrack(d, errTooLarge)
	} else {
		s.tell(messageWarning, fmt.Sprintf("passed over %s: %v", cmp.Or(pathOf(address), "a notification"), errTooLarge))
	}
}

func (s *server) didSave(_ *request, p documentParams) (any, error) {
	defer s.refreshSoon()
	if d := s.source(p.TextDocument.URI); d != nil && s.feeds(d) {
		if err := d.workspace.SaveBuffer(d.real); err != nil {
			s.tell(messageError, "the zones of "+filepath.Base(d.path)+" were not saved: "+err.Error())
		}
	}
	return nil, nil
}

func (s *server) didClose(_ *request, p documentParams) (any, error) {
	if d := s.document(p.TextDocument.URI); d != nil {
		s.forget(d)
	}
	return nil, nil
}

func (s *server) forget(d *document) {
	if s.feeds(d) {
		d.workspace.CloseBuffer(d.real)
		s.locked(func() { delete(d.workspace.buffers, d.real) })
	}
	s.locked(func() {
		delete(s.documents, d.path)
		delete(s.inspected, d.path)
		delete(s.published, topic{"cordon/zones", d.path})
	})
	s.refreshSoon()
}

func (s *server) didRename(_ *request, p struct {
	Files []struct{ OldURI, NewURI string }
}) (any, error) {
	defer s.refreshSoon()
	for _, file := range p.Files {
		from, to := pathOf(file.OldURI), pathOf(file.NewURI)
		if from == "" || to == "" {
			continue
		}
		w, err := s.workspaceOf(from)
		if err == nil {
			err = w.Renamed(from, to)
			s.locked(func() { w.revisions++ })
		}
		if err != nil {
			s.tell(messageWarning, "no zones were moved to "+to+": "+err.Error())
		}
	}
	return nil, nil
}
