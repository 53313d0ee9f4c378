package lsp

import (
	"cmp"
	"fmt"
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
	Docs        bool        `json:"docs,omitempty"`
	StandIn     string      `json:"standIn,omitempty"`
	CopyOf      string      `json:"copyOf,omitempty"`
	Altered     bool        `json:"altered,omitempty"`
	Cell        int         `json:"cell,omitempty"`
	WholeCell   bool        `json:"wholeCell,omitempty"`
	// Label, Binds and Head are those of the zone's binding. They are left out where they repeat Level or Start.
	Label string      `json:"label,omitempty"`
	Binds zones.Level `json:"binds,omitzero"`
	Head  int         `json:"head,omitempty"`
	// Name is set only in lists.
	Name string `json:"name,omitempty"`
}

func (w *workspace) zonesOf(r zones.Report) fileZones {
	f := fileZones{URI: w.uri(r.Path), Root: w.uri(""), Path: r.Path,
		Level: r.Level, Rule: r.Rule, Why: r.Why, Fault: r.Fault, Lost: r.Lost, Zones: []drawnZone{}}
	for _, z := range r.Zones {
		drawn := drawnZone{
			Start: z.Start, End: z.End, Level: z.Level, Note: z.Note, PrivateNote: z.PrivateNote, Docs: z.Docs,
			StandIn: z.StandIn, CopyOf: z.CopyOf, Altered: z.Altered, Cell: z.Cell, WholeCell: z.WholeCell,
		}
		b := bindingOf(r, z)
		if b.overridden {
			drawn.Label, drawn.Binds = b.label(z.Level.String()), b.level
		}
		if b.lines.start != z.Start {
			drawn.Head = b.lines.start
		}
		f.Zones = append(f.Zones, drawn)
	}
	return f
}

// namedZonesOf is zonesOf for a list. It parses the file, unless that is unchanged since the last time.
func (w *workspace) namedZonesOf(r zones.Report) fileZones {
	f := w.zonesOf(r)
	if len(r.Zones) > 0 {
		definitions, _ := w.Definitions(r.Path) // A row can do without a name.
		for i, z := range r.Zones {
			f.Zones[i].Name = nameOf(z, definitions)
		}
	}
	return f
}

// nameOf says what a zone holds: its key, the outermost definitions in it, or else the one that it is in.
func nameOf(z zones.Zone, definitions []zones.Definition) string {
	const most = 3
	var names []string
	around, named := "", 0
	for _, d := range definitions {
		switch {
		case d.Start >= z.Start && d.End <= z.End && d.End > named:
			names, named = append(names, d.Name), d.End
		case d.End > named && zoneSpan(z).overlaps(span{d.Start, d.End}) && (around == "" || d.Start <= z.Start):
			around = "in " + d.Name
		}
	}
	if len(names) > most {
		names = append(names[:most-1], fmt.Sprint(len(names)-most+1, " more"))
	}
	return cmp.Or(z.Key, strings.Join(names, ", "), around)
}

func zonesTopic(d *document) topic { return topic{"cordon/zones", d.path} }

// publishZones sends an extension what is known of d, if d is current and the extension has not heard it yet.
func (ds *documents) publishZones(d *document) {
	ds.editor.publish(zonesTopic(d), func() any {
		if !ds.isCurrent(d) {
			return nil
		}
		in := ds.estimate(d)
		f := d.workspace.zonesOf(in.Report)
		f.URI, f.Version = d.uri, &d.version
		if f.Path, _ = d.workspace.Name(d.real); in.err != nil {
			f.Why, f.Fault = in.err.Error(), true
		}
		return f
	})
}

// publishEarly sends the zones of documents that have not been inspected, so that an extension can draw them
// meanwhile. Those are the ones just opened, and all of them during the first inspection of their project.
func (ds *documents) publishEarly(open []*document) {
	for _, d := range open {
		isNew := ds.editor.lastPublished(zonesTopic(d)) == ""
		if (isNew || !d.workspace.inspected.Load()) && len(ds.estimate(d).Zones) > 0 {
			ds.publishZones(d)
		}
	}
}

type listedRule struct {
	URI string `json:"uri"`
	zones.Rule
}

type listedProject struct {
	Root     string          `json:"root"`
	Files    []fileZones     `json:"files"`
	Rules    []listedRule    `json:"rules"`
	Releases []zones.Release `json:"releases"`
	Error    string          `json:"error,omitempty"`
}

// listedWorkspaces returns the projects of the editor's folders and of its open files, in order.
func (s *server) listedWorkspaces() (workspaces []*workspace) {
	for _, folder := range s.workspaces.allFolders() {
		if w, err := s.workspaces.open(folder); err == nil {
			workspaces = append(workspaces, w)
		}
	}
	for _, d := range s.documents.all() {
		if isMarked(d.workspace.Project) {
			workspaces = append(workspaces, d.workspace)
		}
	}
	slices.SortFunc(workspaces, func(a, b *workspace) int { return strings.Compare(a.Root(), b.Root()) })
	return slices.Compact(workspaces)
}

func (s *server) listZones(r *request) (any, error) {
	r.detach()
	projects := []listedProject{}
	for _, w := range s.listedWorkspaces() {
		listed := listedProject{Root: w.uri(""), Files: []fileZones{}, Rules: []listedRule{}, Releases: []zones.Release{}}
		if err := w.list(&listed); err != nil {
			listed.Error = err.Error()
		}
		for i := range listed.Files {
			listed.Files[i].Why = s.editor.inOwnWords(listed.Files[i].Why)
		}
		projects = append(projects, listed)
	}
	return custom{projects}, nil
}

func (w *workspace) list(into *listedProject) error {
	if !w.isSearchable() {
		return nil
	}
	reports, err := w.List(".", false)
	if err != nil {
		return err
	}
	for _, report := range reports {
		into.Files = append(into.Files, w.namedZonesOf(report))
	}
	rules, err := w.Rules()
	for _, rule := range rules {
		if rule.Level != zones.Free {
			into.Rules = append(into.Rules, listedRule{w.uri(rule.Path), rule})
		}
	}
	releases, logErr := w.Releases()
	into.Releases = append(into.Releases, releases...)
	return cmp.Or(err, logErr)
}
