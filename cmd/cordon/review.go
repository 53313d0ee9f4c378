package main

import (
	"errors"
	"slices"

	"cordon/agent"
	"cordon/zones"
)

type diffCommand struct{}

func (diffCommand) Run(t *terminal, project *zones.Project) error {
	review, err := project.Review()
	if err != nil {
		return err
	}
	if t.diff(review); len(review.Changes) == 0 {
		t.note("No proposal is pending.")
	}
	return t.report(project)
}

type applyCommand struct {
	Yes  bool `short:"y" help:"Apply the ordinary edits without asking. Never approves a confirm hunk."`
	Real bool `help:"First run the tests on the real code with the proposal. Only you see the output."`
}

func (c *applyCommand) Run(t *terminal, project *zones.Project) error {
	review, err := project.Review()
	if err != nil {
		return err
	}
	if len(review.Changes)+len(review.Dropped) == 0 {
		return errors.New("no proposal is pending; `cordon run` makes one")
	}
	applied, err := t.review(project, review, c.Yes, c.Real, func(*zones.Hunk) bool { return true })
	if err == nil && applied == 0 {
		return exitStatus(1)
	}
	return err
}

type discardCommand struct{}

func (discardCommand) Run(t *terminal, project *zones.Project) error {
	found, err := project.Discard()
	if found && err == nil {
		t.print("Discarded the proposal.")
	} else if err == nil {
		t.note("No proposal is pending.")
	}
	return err
}

func (t *terminal) diff(review *zones.Review) {
	for _, c := range review.Changes {
		t.out.hunks(c, c.Hunks...)
	}
	for _, d := range review.Dropped {
		t.warn("Refused: the model wanted to make %s, but %s.", d.Path, d.Why)
	}
}

func (s stream) hunks(c *zones.Change, hunks ...*zones.Hunk) {
	for _, line := range c.Header() {
		s.line(bold, "%s", line)
	}
	colours := map[byte]colour{'+': green, '-': red, '@': cyan}
	for _, h := range hunks {
		for i, line := range c.Unified(h) {
			if i == 0 && (h.Confirm || h.Problem != "") {
				s.line(yellow, "%s", line)
			} else {
				s.line(colours[line[0]], "%s", line)
			}
		}
	}
}

// review shows the proposal, gets the user's decisions and applies them. If
// yes is set, nothing is asked, and the ordinary hunks that it covers are accepted.
func (t *terminal) review(project *zones.Project, review *zones.Review, yes, real bool, covers func(*zones.Hunk) bool) (applied int, err error) {
	t.diff(review)
	if err := t.report(project); err != nil {
		return 0, err
	}
	if real {
		if err := t.realRun(project); err != nil {
			return 0, err
		}
	}
	if yes {
		for _, h := range review.Hunks() {
			if !h.Confirm && covers(h) {
				h.Accept()
			}
		}
	} else if discard := t.decide(review); discard {
		return 0, discardCommand{}.Run(t, project)
	}
	if applied, err = agent.Apply(project, review, nil); err != nil {
		return 0, errors.Join(err, errors.New("the proposal is kept: `cordon apply` in a terminal takes it hunk by hunk, and `cordon discard` drops it"))
	}
	if applied > 0 {
		t.out.line(green, "Applied %s. `cordon undo` takes that back.", count(applied, "hunk"))
	}
	rest, err := project.Review()
	if err != nil || len(rest.Changes) == 0 {
		return applied, err
	}
	if pending := rest.Hunks(); slices.ContainsFunc(pending, func(h *zones.Hunk) bool { return !h.Confirm }) {
		t.note("%s still pending: `cordon apply` or `cordon discard`.", count(len(pending), "hunk"))
	} else {
		t.warn("%s still pending, for your own consent: run `cordon apply` in a terminal.", count(len(pending), "confirm hunk"))
	}
	return applied, nil
}

// decide asks about the ordinary hunks together, and then about each confirm hunk.
func (t *terminal) decide(review *zones.Review) (discard bool) {
	if t.in == nil {
		return false
	}
	ordinary := slices.DeleteFunc(review.Hunks(), func(h *zones.Hunk) bool { return h.Confirm || h.Problem != "" })
	answer := "yes"
	if len(ordinary) > 0 {
		question := "Apply " + count(len(ordinary), "hunk") + "?"
		if len(ordinary) < len(review.Hunks()) {
			question = "Apply the " + count(len(ordinary), "ordinary hunk") + "?"
		}
		answer = t.choose(question, "yes", "pick", "discard", "no")
	}
	if answer == "discard" || answer == "no" {
		return answer == "discard"
	}
	for _, c := range review.Changes {
		for _, h := range c.Hunks {
			question, choices := "Apply this hunk?", []string{"yes", "no", "later"}
			switch {
			case h.Problem != "":
				question, choices = "This hunk cannot be applied.", []string{"drop it", "later"}
			case h.Confirm:
				question = "This hunk needs your own consent. Apply it?"
			case answer == "yes":
				h.Accept()
				continue
			}
			t.note("")
			t.err.hunks(c, h)
			switch t.choose(question, choices...) {
			case "yes":
				h.Accept()
			case "no", "drop it":
				h.Decline()
			}
		}
	}
	return false
}
