package lsp

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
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
)

func (s *server) refreshSoon() {
	select {
	case s.wake <- struct{}{}:
	default:
	}
}

// A canvas remembers what the editor has been told, so that it hears only of changes.
type canvas struct {
	diagnostics map[string]string // by URI
	marks       string
}

// watch keeps the editor's picture of the open documents true, until the server stops.
func (s *server) watch() {
	drawn := &canvas{}
	timer := time.NewTimer(pollTime)
	defer timer.Stop()
	var signs string
	var inspected time.Time
	for {
		select {
		case <-s.ctx.Done():
			return
		case <-s.wake:
			inspected = time.Time{}
			timer.Reset(quietTime)
		case <-timer.C:
			_ = s.recovering(func() error {
				documents := s.openDocuments()
				if now := signsOf(documents); now != signs || time.Since(inspected) > patience {
					signs, inspected = now, time.Now()
					s.refresh(documents, drawn)
				}
				return nil
			})
			timer.Reset(pollTime)
		}
	}
}

func (s *server) openDocuments() (documents []*document) {
	s.locked(func() { documents = slices.Collect(maps.Values(s.documents)) })
	slices.SortFunc(documents, func(a, b *document) int { return strings.Compare(a.path, b.path) })
	return documents
}

// signsOf returns a text that changes when a lock, a proposal or an open file does. It reads no other file.
func signsOf(documents []*document) string {
	var signs strings.Builder
	stamp := func(path string) {
		if info, err := os.Stat(path); err == nil {
			fmt.Fprintln(&signs, path, info.Size(), info.ModTime().UnixNano())
		}
	}
	seen := map[*workspace]bool{}
	for _, d := range documents {
		if d.real == "" {
			continue
		}
		stamp(d.real)
		own, _ := d.workspace.FileZones(d.real)
		if fmt.Fprintln(&signs, own); seen[d.workspace] {
			continue
		}
		seen[d.workspace] = true
		stamp(d.workspace.StateDir())
		_ = filepath.WalkDir(filepath.Join(d.workspace.Root(), ".cordon"), func(path string, _ fs.DirEntry, _ error) error {
			stamp(path)
			return nil
		})
	}
	return signs.String()
}

func (s *server) refresh(documents []*document, drawn *canvas) {
	published, stocked := map[string]string{}, map[*workspace]bool{}
	var marks strings.Builder
	for _, d := range documents {
		if !stocked[d.workspace] {
			stocked[d.workspace] = true
			s.takeStock(d.workspace)
		}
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
