package lsp

import (
	"cmp"
	"slices"
	"time"

	"cordon/agent"
	"cordon/zones"
)

// These are how long a request waits for an inspection. The first one in a
// large project takes seconds, and is not worth waiting for.
const usualWait, waitIfLarge = 5 * time.Second, 20 * time.Millisecond

// An inspection is all that the project says about one snapshot: its zones, copies and secrets.
type inspection struct {
	document *document
	began    time.Time
	zones.Report
	// own is what FileZones gave just before. If it gives something else later, the inspection is stale.
	own []zones.Zone
	// page is the file as the model gets it. It is set only if something is concealed.
	page *zones.Page
	// err says why there is no report, or no page.
	err error
}

// inspect makes and caches an inspection of d. It looks at the whole project, which is too slow for the message loop.
func (ds *documents) inspect(d *document) *inspection {
	w, asked := d.workspace, time.Now()
	w.inspecting.Lock()
	defer w.inspecting.Unlock()
	if last := ds.lastInspection(d); !ds.isCurrent(d) || last != nil && last.document == d && last.began.After(asked) {
		return ds.estimate(d)
	}
	in := &inspection{document: d, began: time.Now()}
	if in.own, in.err = w.FileZones(d.real); in.err == nil && w.isSearchable() {
		in.Report, in.err = w.Inspect(d.real)
	} else if in.err == nil {
		in.Report, in.err = w.InspectAlone(d.real)
	}
	in.Why = ds.editor.inOwnWords(in.Why)
	if in.err != nil || in.Path == "" {
		in.Zones = in.own
	}
	if in.err == nil && in.Level != zones.Closed && (in.Level.Concealed() || slices.ContainsFunc(in.Zones, isConcealed)) {
		var view *zones.View
		if view, in.err = agent.View(w.Project); in.err == nil {
			in.page, in.err = view.Glance(d.real)
		}
	}
	w.inspected.Store(true)
	ds.mu.with(func() {
		if ds.open[d.path] == d {
			ds.inspected[d.path] = in
		}
	})
	ds.publishZones(d)
	return in
}

func (ds *documents) lastInspection(d *document) (last *inspection) {
	ds.mu.with(func() { last = ds.inspected[d.path] })
	return last
}

// forgetInspections empties the cache, after a change that may bear on any document.
func (ds *documents) forgetInspections() { ds.mu.with(func() { clear(ds.inspected) }) }

// inspectBriefly returns a new inspection if that is ready soon, and otherwise an estimate.
func (ds *documents) inspectBriefly(d *document) *inspection {
	wait, found := usualWait, make(chan *inspection, 1)
	if d.workspace.isLarge() {
		wait = waitIfLarge
	}
	ds.editor.background(func() { found <- ds.inspect(d) })
	select {
	case in := <-found:
		return in
	case <-time.After(wait):
		return ds.estimate(d)
	}
}

// estimate returns what can be said of d at once: its zones as they are, and the
// rest from the last inspection, where the lines are still the same. Only if
// that inspection is up to date does the result have a page.
func (ds *documents) estimate(d *document) *inspection {
	last := ds.lastInspection(d)
	own, _ := d.workspace.FileZones(d.real)
	if last == nil {
		return &inspection{document: d, Report: zones.Report{Zones: own}}
	}
	if last.document == d && slices.Equal(last.own, own) {
		return last
	}
	unchanged := func(line int) bool { return d.line(line) == last.document.line(line) }
	now := &inspection{document: d, Report: last.Report, err: last.err}
	now.Zones, now.Secrets = own, nil
	for _, z := range last.Zones {
		if isCopy(z) && unchanged(z.Start) && unchanged(z.End) {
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

// inspectionFor detaches r and returns an estimate of d. If d has never been inspected, it waits briefly for that.
func (ds *documents) inspectionFor(r *request, d *document) *inspection {
	first, in := ds.lastInspection(d) == nil, ds.estimate(d)
	if r.detach(); first {
		return ds.inspectBriefly(d)
	}
	return in
}

func isConcealed(z zones.Zone) bool { return z.Level.Concealed() }
func isCopy(z zones.Zone) bool      { return z.CopyOf != "" }

// zonesAt returns the zones that overlap some lines, the smallest first.
func zonesAt(all []zones.Zone, lines span) (found []zones.Zone) {
	for _, z := range all {
		if zoneSpan(z).overlaps(lines) {
			found = append(found, z)
		}
	}
	slices.SortStableFunc(found, func(a, b zones.Zone) int { return zoneSpan(a).size() - zoneSpan(b).size() })
	return found
}

func (in *inspection) conceals(line int) bool {
	return in.Level == zones.Interface || slices.ContainsFunc(zonesAt(in.Zones, span{line, line}), isConcealed)
}
