package lsp

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"

	"cordon/agent"
	"cordon/zones"
)

// A diff is a proposal as it was put before the user. Only its hunks can be approved.
type diff struct {
	ID      string       `json:"review"`
	Run     string       `json:"run"`
	Task    string       `json:"task"`
	URI     string       `json:"uri"`
	Text    string       `json:"text"`
	Files   []shownFile  `json:"files"`
	Hunks   []shownHunk  `json:"hunks"`
	Dropped []string     `json:"dropped"`
	Report  *shownReport `json:"report,omitempty"`
	// seen is set once the editor has shown the diff, or an extension has taken it to show.
	seen atomic.Bool
}

type shownFile struct {
	Path   string `json:"path"`
	URI    string `json:"uri"`
	From   string `json:"from"`
	To     string `json:"to"`
	Before string `json:"before"`
	After  string `json:"after"`
}

type shownReport struct {
	Lines []string `json:"lines"`
	Clean bool     `json:"clean"`
	Stale bool     `json:"stale"`
}

type shownHunk struct {
	ID       string   `json:"id"`
	Path     string   `json:"path"`
	Kind     string   `json:"kind"`
	Start    int      `json:"start"`
	Old      []string `json:"old"`
	NewStart int      `json:"newStart"`
	New      []string `json:"new"`
	Confirm  bool     `json:"confirm"`
	Earlier  bool     `json:"earlier"`
	Problem  string   `json:"problem,omitempty"`
	// lines are where it is in the diff.
	lines span
}

func (h shownHunk) String() string {
	if h.Kind != zones.HunkEdit {
		return h.Kind + " " + h.Path
	}
	return fmt.Sprintf("%s:%d", h.Path, h.Start)
}

// writeDiff makes the document for review, under a heading that tells of the run. report may be nil.
func (w *workspace) writeDiff(review *zones.Review, report *agent.Report, told account) (*diff, error) {
	shown := &diff{Run: review.Run, Task: taskOf(review.Task), Dropped: []string{}}
	if report != nil {
		shown.Report = &shownReport{report.Lines(), report.Clean(), report.Stale}
	}
	for _, dropped := range review.Dropped {
		shown.Dropped = append(shown.Dropped, dropped.Path+": "+dropped.Why)
	}
	lines := shown.heading(told)
	for _, change := range review.Changes {
		shown.Files = append(shown.Files, shownFile{change.Path(), w.uri(change.Path()), change.From, change.To,
			strings.Join(change.Before, "\n"), strings.Join(change.After, "\n")})
		lines = append(lines, "")
		start := len(lines) + 1
		lines = append(lines, change.Header()...)
		for _, h := range change.Hunks {
			unified := change.Unified(h)
			if h.Earlier {
				unified[0] += " [from an earlier run]"
			}
			lines = append(lines, unified...)
			shown.Hunks = append(shown.Hunks, shownHunk{h.ID, change.Path(), h.Kind, h.Start, append([]string{}, h.Old...),
				change.NewStart(h), append([]string{}, h.New...), h.Confirm, h.Earlier, h.Problem, span{start, len(lines)}})
			start = len(lines) + 1
		}
	}
	shown.Text = documentOf(lines)
	path, err := w.writeDocument("proposal", ".diff", shown.Text)
	shown.ID, shown.URI = strings.TrimSuffix(filepath.Base(path), ".diff"), uriOf(path)
	return shown, err
}

func (f *diff) heading(told account) []string {
	lines := []string{"# Cordon: proposal of run " + f.Run + ". Decide with code actions, here or on a hunk."}
	remark := func(label, text string) {
		for line := range strings.Lines(strings.TrimSpace(text)) {
			lines = append(lines, strings.TrimRight(fmt.Sprintf("# %-8s %s", label, line), " \r\n"))
			label = ""
		}
	}
	if f.Report != nil {
		remark("Checks:", strings.Join(f.Report.Lines, "\n"))
	}
	remark("Task:", f.Task)
	remark("Model:", told.Reply)
	for _, refusal := range told.Refused {
		remark("Refused:", strings.TrimPrefix(refusal, "Refused: "))
	}
	for _, dropped := range f.Dropped {
		remark("Dropped:", dropped)
	}
	return lines
}

// ordinary returns the IDs of the hunks that one approval may cover.
func (f *diff) ordinary() (ids []string) {
	for _, h := range f.Hunks {
		if !h.Confirm && h.Problem == "" {
			ids = append(ids, h.ID)
		}
	}
	return ids
}

func (f *diff) applyOrdinary(d *document) []command {
	ids := f.ordinary()
	if len(ids) == 0 {
		return nil
	}
	title := "apply the proposal (" + plural(len(ids), "hunk") + ")"
	if len(ids) < len(f.Hunks) {
		title = fmt.Sprintf("apply all ordinary hunks (%d of %d)", len(ids), len(f.Hunks))
	}
	return []command{d.command(title, "cordon.apply", arguments{Diff: f.ID, Accept: ids})}
}

func (f *diff) decide(d *document, h shownHunk) (commands []command) {
	switch id := []string{h.ID}; {
	case h.Problem != "":
	case h.Confirm:
		commands = append(commands, d.command(fmt.Sprintf("confirm and apply this hunk (%s)", h), "cordon.apply", arguments{Diff: f.ID, Confirm: id}))
	default:
		commands = append(commands, d.command(fmt.Sprintf("apply this hunk (%s)", h), "cordon.apply", arguments{Diff: f.ID, Accept: id}))
	}
	return append(commands, d.command(fmt.Sprintf("decline this hunk (%s)", h), "cordon.apply", arguments{Diff: f.ID, Decline: []string{h.ID}}))
}

// diffIn returns the current diff if d has it to the letter, and the commands for the whole of d.
func (s *server) diffIn(d *document) (*diff, []command) {
	a := s.activity(d.workspace)
	if a.diff == nil || pathOf(a.diff.URI) != d.path || strings.Join(d.lines(), "\n") != a.diff.Text {
		if a.pending > 0 && filepath.Ext(d.path) == ".diff" {
			return nil, []command{d.command("this diff is out of date; review the proposal", "cordon.review", arguments{})}
		}
		return nil, nil
	}
	a.diff.seen.Store(true)
	return a.diff, append(a.diff.applyOrdinary(d), d.command("discard the proposal", "cordon.discard", arguments{}))
}

// diffCommands are for the hunk at the cursor, and for the whole diff.
func (s *server) diffCommands(d *document, at span) []command {
	f, whole := s.diffIn(d)
	if f != nil {
		if i := slices.IndexFunc(f.Hunks, func(h shownHunk) bool { return h.lines.has(at.start) }); i >= 0 {
			return append(f.decide(d, f.Hunks[i]), whole...)
		}
	}
	return whole
}

func (s *server) diffLenses(d *document) (lenses []codeLens) {
	f, whole := s.diffIn(d)
	for _, c := range whole {
		lenses = append(lenses, lensAt(1, c))
	}
	if f != nil {
		for _, h := range f.Hunks {
			for _, c := range f.decide(d, h) {
				lenses = append(lenses, lensAt(h.lines.start, c))
			}
		}
	}
	return lenses
}
