package lsp

import (
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"

	"cordon/zones"
)

// fileZones is what an extension draws for one file.
type fileZones struct {
	URI     string      `json:"uri"`
	Root    string      `json:"root"`
	Path    string      `json:"path"`
	Version *int        `json:"version,omitempty"`
	Level   zones.Level `json:"level,omitzero"`
	Rule    string      `json:"rule,omitempty"`
	Why     string      `json:"why,omitempty"`
	Fault   bool        `json:"fault,omitempty"`
	Lost    bool        `json:"lost,omitempty"`
	Zones   []drawnZone `json:"zones"`
}

type drawnZone struct {
	Start       int         `json:"start"`
	End         int         `json:"end"`
	Level       zones.Level `json:"level"`
	Note        string      `json:"note,omitempty"`
	PrivateNote string      `json:"privateNote,omitempty"`
	CopyOf      string      `json:"copyOf,omitempty"`
	Altered     bool        `json:"altered,omitempty"`
}

func (w *workspace) uri(name string) string { return uriOf(filepath.Join(w.Root(), name)) }

func (w *workspace) zonesOf(r zones.Report) fileZones {
	f := fileZones{URI: w.uri(r.Path), Root: w.uri(""), Path: r.Path,
		Level: r.Level, Rule: r.Rule, Why: r.Why, Fault: r.Fault, Lost: r.Lost, Zones: []drawnZone{}}
	for _, z := range r.Zones {
		f.Zones = append(f.Zones, drawnZone{z.Start, z.End, z.Level, z.Note, z.PrivateNote, z.CopyOf, z.Altered})
	}
	return f
}

// publishZones sends an extension what is known of d, if d is current and that has changed.
func (s *server) publishZones(d *document) {
	s.publish("cordon/zones", d.path, func() any {
		if s.document(d.uri) != d {
			return nil
		}
		in := s.glance(d)
		f := d.workspace.zonesOf(in.Report)
		f.URI, f.Version = d.uri, &d.version
		if f.Path, _ = d.workspace.Name(d.real); in.err != nil {
			f.Why, f.Fault = in.err.Error(), true
		}
		return f
	})
}

// A topic is something that an extension hears of only when it changes.
type topic struct{ method, subject string }

// publish notifies an extension of what now returns, unless that is nil or the
// same as last time. It runs now in turn, so old news never follows new.
func (s *server) publish(method, subject string, now func() any) {
	if !s.client.isExtension() {
		return
	}
	s.publishing.Lock()
	defer s.publishing.Unlock()
	params := now()
	encoded, _ := json.Marshal(params)
	var fresh bool
	s.locked(func() {
		if fresh = params != nil && s.published[topic{method, subject}] != string(encoded); fresh {
			s.published[topic{method, subject}] = string(encoded)
		}
	})
	if fresh {
		s.notify(method, json.RawMessage(encoded))
	}
}

type listedRule struct {
	URI string `json:"uri"`
	zones.Rule
}

type listedProject struct {
	Root  string       `json:"root"`
	Files []fileZones  `json:"files"`
	Rules []listedRule `json:"rules"`
	Error string       `json:"error,omitempty"`
}

func (s *server) listZones(r *request) (any, error) {
	r.detach()
	var folders []string
	var workspaces []*workspace
	s.locked(func() { folders = slices.Clone(s.folders) })
	for _, folder := range folders {
		if w, err := s.workspaceOf(folder); err == nil {
			workspaces = append(workspaces, w)
		}
	}
	for _, d := range s.openDocuments() {
		if marked(d.workspace.Project) {
			workspaces = append(workspaces, d.workspace)
		}
	}
	slices.SortFunc(workspaces, func(a, b *workspace) int { return strings.Compare(a.Root(), b.Root()) })
	projects := []listedProject{}
	for _, w := range slices.Compact(workspaces) {
		listed := listedProject{Root: w.uri(""), Files: []fileZones{}, Rules: []listedRule{}}
		if err := w.list(&listed); err != nil {
			listed.Error = err.Error()
		}
		projects = append(projects, listed)
	}
	return projects, nil
}

func (w *workspace) list(into *listedProject) error {
	if !marked(w.Project) {
		return nil
	}
	reports, err := w.List(".", false)
	if err != nil {
		return err
	}
	for _, report := range reports {
		into.Files = append(into.Files, w.zonesOf(report))
	}
	rules, err := w.Rules()
	for _, rule := range rules {
		if rule.Level != zones.Free {
			into.Rules = append(into.Rules, listedRule{w.uri(rule.Path), rule})
		}
	}
	return err
}
