package lsp

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"time"

	"cordon/agent"
	"cordon/zones"
)

const (
	// How long a request waits for an inspection. The first one in a large project takes seconds, and is not worth waiting for.
	usualWait, waitIfLarge = 5 * time.Second, 20 * time.Millisecond
	// largeIndex is the size of git's index at about a thousand files.
	largeIndex = 100 << 10
)

// An inspection is the slow, whole truth about one snapshot.
type inspection struct {
	of    *document
	began time.Time
	zones.Report
	// own are the zones that FileZones gave just before, by which a later call tells that it is out of date.
	own []zones.Zone
	// page is what the model gets. It is there if something is concealed.
	page *zones.Page
	// err says why there is no report, or no page.
	err error
}

// inspect looks at the whole project for the sake of d, and keeps the result. It is too slow for the message loop.
func (s *server) inspect(d *document) *inspection {
	w, asked := d.workspace, time.Now()
	w.inspecting.Lock()
	defer w.inspecting.Unlock()
	if last := s.lastInspection(d); s.document(d.uri) != d || last != nil && last.of == d && last.began.After(asked) {
		return s.glance(d)
	}
	in := &inspection{of: d, began: time.Now()}
	if in.own, in.err = w.FileZones(d.real); in.err == nil && marked(w.Project) {
		in.Report, in.err = w.Inspect(d.real)
	}
	if in.err != nil || in.Path == "" {
		in.Zones = in.own
	}
	if in.err == nil && in.Level != zones.Closed && slices.ContainsFunc(in.Zones, func(z zones.Zone) bool { return z.Level.Concealed() }) {
		var view *zones.View
		if view, in.err = agent.View(w.Project); in.err == nil {
			in.page, in.err = view.Glance(d.real)
		}
	}
	s.locked(func() {
		if w.surveyed = true; s.documents[d.path] == d {
			s.inspected[d.path] = in
		}
	})
	s.publishZones(d)
	return in
}

func (s *server) lastInspection(d *document) (last *inspection) {
	s.locked(func() { last = s.inspected[d.path] })
	return last
}

func (w *workspace) large() bool {
	info, err := os.Stat(filepath.Join(w.Root(), ".git", "index"))
	return err == nil && info.Size() > largeIndex
}

// isReading reports whether anything that needs the view would wait for seconds.
func (s *server) isReading(w *workspace) bool { return !s.activity(w).surveyed && w.large() }

// inspectBriefly is inspect if that is quick, and else glance.
func (s *server) inspectBriefly(d *document) *inspection {
	wait, found := usualWait, make(chan *inspection, 1)
	if d.workspace.large() {
		wait = waitIfLarge
	}
	s.background(func() { found <- s.inspect(d) })
	select {
	case in := <-found:
		return in
	case <-time.After(wait):
		return s.glance(d)
	}
}

// glance returns what can be said of d at once: its zones as they are, and the
// rest from the last inspection, where the lines are still the same. Only if
// that inspection is up to date does the result have a page.
func (s *server) glance(d *document) *inspection {
	last := s.lastInspection(d)
	own, _ := d.workspace.FileZones(d.real)
	if last == nil {
		return &inspection{of: d, Report: zones.Report{Zones: own}}
	}
	if last.of == d && slices.Equal(last.own, own) {
		return last
	}
	unchanged := func(line int) bool { return d.line(line) == last.of.line(line) }
	now := &inspection{of: d, Report: last.Report, err: last.err}
	now.Zones, now.Secrets = own, nil
	for _, z := range last.Zones {
		if z.CopyOf != "" && unchanged(z.Start) && unchanged(z.End) {
			now.Zones = append(now.Zones, z)
		}
	}
	slices.SortStableFunc(now.Zones, func(a, b zones.Zone) int { return cmp.Or(a.Start-b.Start, b.End-a.End) })
	for _, secret := range last.Secrets {
		if unchanged(secret.Line) {
			now.Secrets = append(now.Secrets, secret)
		}
	}
	return now
}

// known is glance, except that it waits briefly for the first inspection of a document. It detaches r.
func (s *server) known(r *request, d *document) *inspection {
	first, in := s.lastInspection(d) == nil, s.glance(d)
	if r.detach(); first {
		return s.inspectBriefly(d)
	}
	return in
}

// zonesAt returns the zones that overlap some lines, the smallest first.
func (in *inspection) zonesAt(lines span) (found []zones.Zone) {
	for _, z := range in.Zones {
		if zoneSpan(z).overlaps(lines) {
			found = append(found, z)
		}
	}
	slices.SortStableFunc(found, func(a, b zones.Zone) int { return zoneSpan(a).size() - zoneSpan(b).size() })
	return found
}

func (in *inspection) conceals(line int) bool {
	return slices.ContainsFunc(in.zonesAt(span{line, line}), func(z zones.Zone) bool { return z.Level.Concealed() })
}
