package lsp

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"

	"go.lsp.dev/protocol"

	"cordon/agent"
	"cordon/zones"
	"cordon/zones/display"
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
	// ordinary has the IDs of the hunks that one answer may cover.
	ordinary []string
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
	Runs     bool     `json:"runs,omitempty"`
	Problem  string   `json:"problem,omitempty"`
	// lines are where the hunk is in the diff.
	lines      span
	isOrdinary bool
}

func (h shownHunk) String() string {
	if h.Kind != zones.HunkEdit {
		return h.Kind + " " + h.Path
	}
	return fmt.Sprintf("%s:%d", h.Path, h.Start)
}

// writeDiff makes the document for review, under a heading that tells of the run. report may be nil.
func (w *workspace) writeDiff(review *zones.Review, report *agent.Report, out outcome) (*diff, error) {
	shown := &diff{Run: review.Run, Task: taskOf(review.Task), Dropped: []string{}}
	if report != nil {
		// A change that was not tested gets no tick.
		shown.Report = &shownReport{report.Lines(), report.Clean() && report.Tests.NotRun == "", report.Stale}
	}
	for _, dropped := range review.Dropped {
		shown.Dropped = append(shown.Dropped, dropped.Path+": "+dropped.Why)
	}
	isOrdinary := map[string]bool{}
	for _, h := range review.Ordinary() {
		shown.ordinary, isOrdinary[h.ID] = append(shown.ordinary, h.ID), true
	}
	lines := shown.heading(out)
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
			shown.Hunks = append(shown.Hunks, shownHunk{
				ID: h.ID, Path: change.Path(), Kind: h.Kind, Confirm: h.Confirm, Earlier: h.Earlier, Problem: h.Problem,
				Start: h.Start, Old: append([]string{}, h.Old...), NewStart: change.NewStart(h), New: append([]string{}, h.New...),
				lines: span{start, len(lines)}, isOrdinary: isOrdinary[h.ID], Runs: h.RunsUnasked,
			})
			start = len(lines) + 1
		}
	}
	shown.Text = documentOf(lines)
	path, err := w.writeDocument("proposal", ".diff", shown.Text)
	shown.ID, shown.URI = strings.TrimSuffix(filepath.Base(path), ".diff"), uriOf(path)
	return shown, err
}

func (f *diff) heading(out outcome) []string {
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
	remark("Model:", out.Reply)
	for _, refusal := range out.Refused {
		remark("Refused:", strings.TrimPrefix(refusal, "Refused: "))
	}
	for _, dropped := range f.Dropped {
		remark("Dropped:", dropped)
	}
	return lines
}

// ordinaryCommands offers to apply all the ordinary hunks, if there are any.
func (f *diff) ordinaryCommands(d *document) []command {
	ids := f.ordinary
	if len(ids) == 0 {
		return nil
	}
	title := "apply the proposal (" + display.Count(len(ids), "hunk") + ")"
	if len(ids) < len(f.Hunks) {
		title = fmt.Sprintf("apply all ordinary hunks (%d of %d)", len(ids), len(f.Hunks))
	}
	return []command{d.command(title, "cordon.apply", arguments{Diff: f.ID, Accept: ids})}
}

// hunkCommands offers to apply or decline one hunk.
func (f *diff) hunkCommands(d *document, h shownHunk) (commands []command) {
	offer := func(verb string, a arguments) {
		a.Diff = f.ID
		commands = append(commands, d.command(fmt.Sprintf("%s this hunk (%s)", verb, h), "cordon.apply", a))
	}
	id := []string{h.ID}
	if h.isOrdinary {
		offer("apply", arguments{Accept: id})
	} else if h.Problem == "" {
		offer("confirm and apply", arguments{Confirm: id})
	}
	offer("decline", arguments{Decline: id})
	return commands
}

// diffIn returns the current diff if d has exactly its text, and nil otherwise.
// It also returns the commands that apply to the whole of d.
func diffIn(d *document) (*diff, []command) {
	now := d.workspace.reviews.state()
	if now.diff == nil || pathOf(now.diff.URI) != d.path || strings.Join(d.lines(), "\n") != now.diff.Text {
		if now.pending > 0 && filepath.Ext(d.path) == ".diff" {
			return nil, []command{d.command("this diff is out of date; review the proposal", "cordon.review", arguments{})}
		}
		return nil, nil
	}
	now.diff.seen.Store(true)
	return now.diff, append(now.diff.ordinaryCommands(d), d.command("discard the proposal", "cordon.discard", arguments{}))
}

// diffCommands returns the commands for the hunk at the cursor, and for the whole diff.
func diffCommands(d *document, at span) []command {
	f, whole := diffIn(d)
	if f != nil {
		if i := slices.IndexFunc(f.Hunks, func(h shownHunk) bool { return h.lines.has(at.start) }); i >= 0 {
			return append(f.hunkCommands(d, f.Hunks[i]), whole...)
		}
	}
	return whole
}

func diffLenses(d *document) (lenses []protocol.CodeLens) {
	f, whole := diffIn(d)
	for _, c := range whole {
		lenses = append(lenses, lensAt(1, c))
	}
	if f != nil {
		for _, h := range f.Hunks {
			for _, c := range f.hunkCommands(d, h) {
				lenses = append(lenses, lensAt(h.lines.start, c))
			}
		}
	}
	return lenses
}
