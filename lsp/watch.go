package lsp

import (
	"fmt"
	"maps"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"slices"
	"strings"
	"time"
)

const (
	// quietTime is how long typing must pause before documents are inspected.
	quietTime = 250 * time.Millisecond
	// pollTime is how often the server looks for signs of another process's work, as editors may not watch files.
	pollTime = time.Second
	// patience is how long it goes without inspecting when there are no such signs.
	patience = time.Minute
	// idleTime is how long after an inspection it gives unused memory back.
	idleTime = 3 * time.Second
)

func (s *server) refreshSoon() { nudge(s.wake) }

// nudge fills a channel of one place, if that is empty.
func nudge(c chan<- struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}

// watch looks for changes until the server stops, and has paint follow them.
func (s *server) watch() {
	// Painting can take seconds, and news of the projects does not wait for it.
	due := make(chan struct{}, 1)
	defer close(due)
	s.background(func() { s.paint(due) })
	heard := map[*workspace]news{}
	timer := time.NewTimer(pollTime)
	defer timer.Stop()
	var painted time.Time
	for {
		select {
		case <-s.ctx.Done():
			return
		case <-s.wake:
			painted = time.Time{}
			timer.Reset(quietTime)
		case <-timer.C:
			_ = s.recovering(func() error {
				if s.lookAtProjects(heard) || time.Since(painted) > patience {
					painted = time.Now()
					nudge(due)
				}
				return nil
			})
			timer.Reset(pollTime)
		}
	}
}

// A canvas remembers what the editor has been told, so that it hears only of changes.
type canvas struct {
	diagnostics map[string]string // by URI
	marks       string
}

// paint keeps the editor's picture of the open documents true.
func (s *server) paint(due <-chan struct{}) {
	drawn, idle := &canvas{}, time.AfterFunc(idleTime, debug.FreeOSMemory)
	defer idle.Stop()
	for range due {
		_ = s.recovering(func() error { s.refresh(s.openDocuments(), drawn); return nil })
		collectEarly()
		idle.Reset(idleTime)
	}
}

// collectEarly makes a collection that is nearly due while typing has paused. Left alone, it would start in the middle of a request.
func collectEarly() {
	heap := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/memory/classes/heap/objects:bytes"}, {Name: "/gc/heap/goal:bytes"}}
	metrics.Read(heap)
	if live, used, goal := heap[0].Value.Uint64(), heap[1].Value.Uint64(), heap[2].Value.Uint64(); used > (live+goal)/2 {
		runtime.GC()
	}
}

func (s *server) openDocuments() (documents []*document) {
	s.locked(func() { documents = slices.Collect(maps.Values(s.documents)) })
	slices.SortFunc(documents, func(a, b *document) int { return strings.Compare(a.path, b.path) })
	return documents
}

func (s *server) refresh(documents []*document, drawn *canvas) {
	published := map[string]string{}
	var marks strings.Builder
	for _, d := range documents {
		published[d.uri] = drawn.diagnostics[d.uri]
		if d.real == "" || s.ctx.Err() != nil {
			fmt.Fprintln(&marks, titles(s.diffLenses(d)))
			continue
		}
		in := s.inspect(d)
		if s.document(d.uri) != d {
			continue // typed in since, and another turn is due
		}
		fmt.Fprintln(&marks, s.hintsFor(in), titles(s.lensesFor(in)))
		// Editors move diagnostics as the text changes, so each version gets its own.
		diagnostics := s.diagnostics(in)
		if published[d.uri] = fmt.Sprint(d.version, diagnostics); len(diagnostics) == 0 {
			published[d.uri] = ""
		}
		if published[d.uri] != drawn.diagnostics[d.uri] {
			s.notify("textDocument/publishDiagnostics", object{"uri": d.uri, "version": d.version, "diagnostics": diagnostics})
		}
	}
	for address, was := range drawn.diagnostics {
		if _, open := published[address]; !open && was != "" {
			s.notify("textDocument/publishDiagnostics", object{"uri": address, "diagnostics": []diagnostic{}})
		}
	}
	if drawn.diagnostics = published; marks.String() != drawn.marks {
		drawn.marks = marks.String()
		s.redrawMarks()
	}
}
