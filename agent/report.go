package agent

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"strings"

	"cordon/agent/internal/shelf"
	"cordon/zones"
)

// A Report is what Cordon itself found out about a proposal. None of it comes from the author's claims.
type Report struct {
	Run   string     `json:"run"`
	Tests TestReport `json:"tests"`
	// Analysers lists the analysers' findings that the change has added.
	Analysers []string `json:"analysers,omitempty"`
	// NotChecked names each analyser that should have run and gave no result, with the reason.
	NotChecked []string `json:"not_checked,omitempty"`
	// Reviewer names the reviewing model, if any. Findings are still open. ReviewFault says why there was no review.
	Reviewer    string   `json:"reviewer,omitempty"`
	Findings    []string `json:"findings,omitempty"`
	ReviewFault string   `json:"review_fault,omitempty"`
	TokensIn    int      `json:"tokens_in"`
	TokensOut   int      `json:"tokens_out"`
	// Stale is set when the proposal is no longer the one that was checked, as after accepting some of it.
	Stale bool `json:"stale,omitempty"`
}

// A TestReport is the last run of the tests in the sandbox, beside the run without the change.
type TestReport struct {
	// NotRun says why there was no run.
	NotRun  string `json:"not_run,omitempty"`
	Command string `json:"command,omitempty"`
	// shown is Command as a model may read it.
	shown string
	// Given is set if Command came with the task.
	Given   bool   `json:"given,omitempty"`
	Status  int    `json:"status"`
	Stopped string `json:"stopped,omitempty"`

	Passed        int `json:"passed"`
	Skipped       int `json:"skipped"`
	SkippedBefore int `json:"skipped_before"`
	// Broken tests fail only with the change. Failing tests fail without it too. Stubbed tests reach concealed code.
	Broken  []string `json:"broken,omitempty"`
	Failing int      `json:"failing"`
	Stubbed int      `json:"stubbed"`
	// Dropped is how many tests ran without the change and do not with it.
	Dropped      int      `json:"dropped"`
	DroppedNames []string `json:"dropped_names,omitempty"`
	// StoodIn tests relied on a stand-in.
	StoodIn int `json:"stood_in,omitempty"`
	// BrokenBefore is set if no test starts, with the change or without it.
	BrokenBefore bool `json:"broken_before,omitempty"`

	// Verdict is what the model was told of the real run, if anything. BrokenReal are the new failures that it names.
	// Unsettled is set if that run did not end.
	Verdict    string   `json:"verdict,omitempty"`
	BrokenReal []string `json:"broken_real,omitempty"`
	Unsettled  bool     `json:"unsettled,omitempty"`
}

const checksOff = "checks were turned off for this run"

// Clean reports whether nothing in r needs the user's attention. A change on which no test passed is not clean.
func (r Report) Clean() bool {
	t := r.Tests
	tested := t.NotRun == checksOff || t.NotRun == "" && !t.Unsettled && (t.Status == 0 || t.Passed > 0 || t.Verdict != "")
	return tested && !r.Stale && r.ReviewFault == "" && t.Stopped == "" && t.Skipped <= t.SkippedBefore &&
		len(t.Broken)+len(t.BrokenReal)+t.Dropped+len(r.Analysers)+len(r.Findings) == 0
}

// Lines returns the report for a person. It may quote a model or a project, with any character.
func (r Report) Lines() (lines []string) {
	if r.Stale {
		lines = append(lines, "Stale: the proposal has changed since these checks.")
	}
	lines = append(lines, r.Tests.lines()...)
	lines = append(lines, listed("New findings of the analysers:", r.Analysers, len(r.Analysers))...)
	lines = append(lines, listed("Checks that did not run:", r.NotChecked, len(r.NotChecked))...)
	switch {
	case r.ReviewFault != "":
		lines = append(lines, fmt.Sprintf("Not reviewed by %s: %s", r.Reviewer, r.ReviewFault))
	case len(r.Findings) > 0:
		lines = append(lines, listed("Open findings of "+r.Reviewer+":", r.Findings, len(r.Findings))...)
	case r.Reviewer != "":
		lines = append(lines, "Review by "+r.Reviewer+": no open findings.")
	}
	return append(lines, fmt.Sprintf("Tokens: %d in, %d out.", r.TokensIn, r.TokensOut))
}

// listed returns the title and, indented, at most the given number of items. With no items it returns nothing.
func listed(title string, items []string, most int) (lines []string) {
	if len(items) > 0 {
		lines = []string{title}
	}
	for i, item := range items {
		if i == most {
			return append(lines, fmt.Sprintf("  and %d more", len(items)-most))
		}
		lines = append(lines, "  "+item)
	}
	return lines
}

func (t TestReport) summary() string {
	if t.NotRun != "" {
		return "Tests not run: " + t.NotRun
	}
	var parts []string
	add := func(n int, what string) {
		if n > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", n, what))
		}
	}
	add(len(t.Broken), "FAILED with the change")
	add(len(t.BrokenReal), "FAILED on the real code")
	add(t.Passed, "passed")
	add(t.Failing, "failed without the change too")
	add(t.Stubbed, "reached concealed code")
	add(t.StoodIn, "relied on a stand-in")
	add(t.Skipped, "skipped")
	if t.Stopped != "" {
		parts = append(parts, "stopped at the limit of "+t.Stopped)
	}
	summary := "Tests: " + strings.Join(append(parts, fmt.Sprintf("exit status %d.", t.Status)), ", ")
	if t.BrokenBefore {
		summary += fmt.Sprintf(" No test of `%s` starts, even without the change; `cordon doctor` may say why.", t.Command)
	}
	if t.Verdict != "" && !strings.Contains(t.Verdict, "\n") {
		summary += " " + t.Verdict
	}
	return summary
}

func (t TestReport) lines() []string {
	const most = 10
	lines := append([]string{t.summary()}, listed("Failed:", t.Broken, most)...)
	lines = append(lines, listed("Failed on the real code:", t.BrokenReal, most+1)...)
	if t.Dropped > 0 {
		title := fmt.Sprintf("The change drops tests: %d that ran before no longer run.", t.Dropped)
		if lines = append(lines, title); len(t.DroppedNames) > 0 {
			lines = append(lines, listed(title, t.DroppedNames, most)[1:]...)
		}
	}
	if t.Skipped > t.SkippedBefore {
		lines = append(lines, fmt.Sprintf("The change skips tests: %d, against %d before.", t.Skipped, t.SkippedBefore))
	}
	return lines
}

// forModel is like lines, but leaves out why no tests ran, since that is about the user's machine.
func (t TestReport) forModel() []string {
	if t.NotRun != "" {
		return []string{"No tests were run."}
	}
	t.Command = t.shown
	return t.lines()
}

type savedReport struct {
	Report
	Fingerprint string `json:"fingerprint"`
	// FirstRun is the run that began the proposal.
	FirstRun string `json:"first_run,omitempty"`
}

func reportShelf(draft *zones.Draft) shelf.Shelf {
	return shelf.Shelf{Dir: draft.StateDir() + "/reports", Keep: 1}
}

// fingerprint returns a digest that changes whenever the proposal does.
func fingerprint(draft *zones.Draft) (string, error) {
	changes, err := draft.Changes()
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%q", changes))), err
}

// reportOn returns the latest report on the pending proposal, or nil.
func reportOn(draft *zones.Draft) (*savedReport, error) {
	first, err := draft.FirstRun()
	for _, name := range reportShelf(draft).Names() {
		var saved savedReport
		found, err := reportShelf(draft).Get(name, &saved)
		// A report of an earlier release has no first run, and the proposal of one counts its last run as that.
		if err != nil || found && cmp.Or(saved.FirstRun, saved.Run) == first {
			return &saved, err
		}
	}
	return nil, err
}

// LastReport returns the latest report on the pending proposal, or nil if there is none. A run that
// checks nothing leaves the report of an earlier one in place, so that a failure stays in sight.
func LastReport(project *zones.Project) (*Report, error) {
	review, err := project.Review()
	if err != nil || len(review.Changes) == 0 {
		return nil, err
	}
	draft, _, err := Sandbox(project)
	if err != nil {
		return nil, err
	}
	saved, err := reportOn(draft)
	if saved == nil || err != nil {
		return nil, err
	}
	now, err := fingerprint(draft)
	saved.Stale = now != saved.Fingerprint
	return &saved.Report, err
}
