package lsp

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"cordon/zones"
	"cordon/zones/display"
)

// This file tells the user what Cordon conceals though nobody locked it: copies, secrets and paths closed by default.

// maxClosedPaths is how many paths a list names for one cause.
const maxClosedPaths = 100

type detectedProject struct {
	Root    string         `json:"root"`
	Copies  []copyGroup    `json:"copies"`
	Secrets []listedSecret `json:"secrets"`
	Closed  []closedGroup  `json:"closed"`
	Error   string         `json:"error,omitempty"`
}

type listedPath struct {
	URI  string `json:"uri"`
	Path string `json:"path"`
}

// A copyGroup has the copies of one file, folder or pattern.
type copyGroup struct {
	listedPath
	Files []fileZones `json:"files"`
}

// A listedSecret never has the value.
type listedSecret struct {
	listedPath
	Line   int    `json:"line"`
	Token  string `json:"token"`
	Masked string `json:"masked"`
}

type closedGroup struct {
	Cause string       `json:"cause"`
	Paths []listedPath `json:"paths"`
	More  int          `json:"more,omitempty"`
}

// detecting allows one search of a project at a time. Its Mutex guards the rest.
type detecting struct {
	sync.Mutex
	// rested is when the next search may start, unless a command has run since revision.
	rested   time.Time
	revision int64
}

// restFactor is how many times as long as a search the pause after it is, so that typing keeps no processor busy.
const restFactor = 3

func (s *server) listDetected(r *request) (any, error) {
	r.detach()
	projects := []detectedProject{}
	for _, w := range s.listedWorkspaces() {
		p := detectedProject{Root: w.uri(""), Copies: []copyGroup{}, Secrets: []listedSecret{}, Closed: []closedGroup{}}
		reports, closed, err := s.detect(r.ctx, w)
		if err != nil {
			p.Error = err.Error()
		}
		p.addCopies(w, reports)
		p.addSecrets(w, reports)
		p.addClosed(w, closed)
		projects = append(projects, p)
	}
	return custom{projects}, r.ctx.Err()
}

// detect searches all of w or, if that may not be searched, its open files.
func (s *server) detect(ctx context.Context, w *workspace) (reports []zones.Report, _ []zones.ClosedGroup, _ error) {
	if !w.isSearchable() {
		for _, d := range s.documents.all() {
			if d.workspace == w && d.real != "" {
				reports = append(reports, s.documents.inspect(d).Report)
			}
		}
		return reports, nil, nil
	}
	d := &w.detecting
	d.Lock()
	defer d.Unlock()
	for ctx.Err() == nil && time.Now().Before(d.rested) && d.revision == w.revisions.Load() {
		pause(ctx, min(quietTime, time.Until(d.rested)))
	}
	began := time.Now()
	d.revision = w.revisions.Load()
	defer func() { d.rested = time.Now().Add(restFactor * time.Since(began)) }()
	return w.Detect(ctx)
}

func (p *detectedProject) addCopies(w *workspace, reports []zones.Report) {
	files := map[string][]fileZones{}
	for _, r := range reports {
		groups := map[string][]zones.Zone{}
		for _, z := range r.Zones {
			if isCopy(z) {
				groups[z.CopyGroup] = append(groups[z.CopyGroup], z)
			}
		}
		for name, copies := range groups {
			files[name] = append(files[name], w.namedZonesOf(zones.Report{Path: r.Path, Zones: copies}))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		p.Copies = append(p.Copies, copyGroup{listedPath{w.uri(name), name}, files[name]})
	}
}

func (p *detectedProject) addSecrets(w *workspace, reports []zones.Report) {
	for _, r := range reports {
		for _, s := range slices.Compact(slices.Clone(r.Secrets)) {
			p.Secrets = append(p.Secrets, listedSecret{listedPath{w.uri(r.Path), r.Path}, s.Line, s.Token, excerpt(s)})
		}
	}
}

// excerpt returns the token of s with a little of what stands before and after it.
func excerpt(s zones.Secret) string {
	const reach = 40
	before, after, _ := strings.Cut(strings.TrimSpace(s.Masked), s.Token)
	if runes := []rune(before); len(runes) > reach {
		before = "…" + string(runes[len(runes)-reach:])
	}
	return display.Short(before+s.Token+after, 2*reach)
}

func (p *detectedProject) addClosed(w *workspace, closed []zones.ClosedGroup) {
	for _, g := range closed {
		group := closedGroup{Cause: g.Cause, More: max(0, len(g.Paths)-maxClosedPaths)}
		for _, name := range g.Paths[:len(g.Paths)-group.More] {
			group.Paths = append(group.Paths, listedPath{w.uri(name), name})
		}
		p.Closed = append(p.Closed, group)
	}
}

// announceCopies looks for the copies of a path that has just been concealed, and tells the user if that is news.
// The command does not wait for it.
func (c *invocation) announceCopies(name string) {
	e, w := c.editor, c.workspace
	e.background(func() {
		w.detecting.Lock()
		defer w.detecting.Unlock()
		count, _ := w.CountCopies(e.ctx, name) // The lock holds even if this fails.
		if last, _ := w.announced.Swap(name, count); count == "" || count == last {
			return
		}
		remedy := "a code action on one releases them all"
		if e.isExtension {
			remedy = "see the list of zones"
		}
		e.inform(fmt.Sprintf("%s has %s, now concealed too; %s", name, count, remedy))
	})
}
