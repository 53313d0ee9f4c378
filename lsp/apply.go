package lsp

import (
	"errors"
	"fmt"
	"os"
	"slices"

	"cordon/agent"
	"cordon/zones"
	"cordon/zones/display"
)

var errNotShown = errors.New("the proposal is not the one that you were shown, so nothing was done; review it again")

// A verdict lists hunks by ID. One answer covers all those in accept, and each in confirm has had its own.
type verdict struct{ accept, confirm, decline []string }

func (v verdict) hunks() []string { return slices.Concat(v.accept, v.confirm, v.decline) }

// on returns a text that is the same for the same verdict on the same diff.
func (v verdict) on(diffID string) string { return fmt.Sprint(diffID, v) }

type applyResult struct {
	Applied int      `json:"applied"`
	Pending int      `json:"pending"`
	Unsaved []string `json:"unsaved,omitempty"`
}

func (c *invocation) apply() (any, error) {
	c.detach()
	shown, v := c.reviews.state().diff, verdict{c.Accept, c.Confirm, c.Decline}
	result, err := applyResult{}, errNotShown
	if shown != nil && shown.ID == c.Diff {
		result, err = c.applyAndShow(shown, v)
	}
	if now := c.reviews.state(); errors.Is(err, errNotShown) && now.settled == v.on(c.Diff) {
		return applyResult{Pending: now.pending}, nil // This is the second half of a double click.
	}
	return result, err
}

// applyAndShow carries out v, and then shows what is left or takes the user back to their file.
func (c *invocation) applyAndShow(shown *diff, v verdict) (result applyResult, err error) {
	result.Applied, err = c.reviews.apply(c.Project, shown, v, c.editBuffers)
	if err != nil {
		return result, err
	}
	left, err := c.prepareDiff(outcome{})
	if err != nil {
		return result, err
	}
	message := "applied " + display.Count(result.Applied, "hunk")
	if len(v.decline) > 0 {
		message += fmt.Sprint(", declined ", len(v.decline))
	}
	if left != nil {
		result.Pending = len(left.Hunks)
		message += fmt.Sprint(", ", result.Pending, " still pending")
	}
	if c.shows() && left != nil && pathOf(shown.URI) == c.path {
		c.showDiff(left)
	} else {
		c.returnToSource()
	}
	c.inform(message + c.unsavedNote())
	result.Unsaved = c.unsaved
	return result, nil
}

// apply carries out a verdict on the diff that the user saw. It does nothing if a hunk in v has changed since.
func (r *reviews) apply(project *zones.Project, shown *diff, v verdict, edit zones.Editor) (applied int, err error) {
	r.applying.Lock()
	defer r.applying.Unlock()
	if r.state().diff != shown || !shown.seen.Load() {
		return 0, errNotShown
	}
	review, err := project.Review()
	if err != nil {
		return 0, err
	}
	hunks := review.Hunks()
	for _, id := range v.hunks() {
		was := slices.IndexFunc(shown.Hunks, func(h shownHunk) bool { return h.ID == id })
		now := slices.IndexFunc(hunks, func(h *zones.Hunk) bool { return h.ID == id })
		switch {
		case was < 0 || now < 0 || hunks[now].Confirm && !shown.Hunks[was].Confirm:
			return 0, errNotShown // The hunk is gone, or the user saw it without its mark.
		case slices.Contains(v.decline, id):
			hunks[now].Decline()
		case slices.Contains(v.confirm, id):
			hunks[now].Accept()
		default:
			if left := review.AcceptTogether(hunks[now]); len(left) > 0 {
				return 0, fmt.Errorf("nothing was applied: %s needs a consent of its own", shown.Hunks[was])
			}
		}
	}
	if applied, err = agent.Apply(project, review, edit); err == nil {
		// The diff serves no longer, since the IDs of equal hunks shift once one of them is gone.
		r.mu.with(func() { r.current.diff, r.current.settled = nil, v.on(shown.ID) })
	}
	return applied, err
}

// returnToSource shows the file that the user was in before the review, unless the caller does the showing.
func (c *invocation) returnToSource() {
	origin := c.reviews.state().origin
	if _, err := os.Stat(pathOf(origin)); c.shows() && (err == nil || c.documents.source(origin) != nil) {
		c.editor.showDocument(c.ctx, origin, 0)
	}
}

func (c *invocation) discard() (any, error) {
	c.detach()
	return nil, c.discardShown(c.reviews.state().diff)
}

// discardShown drops the proposal, unless a newer one than shown has been put before the user.
func (c *invocation) discardShown(shown *diff) error {
	if c.reviews.state().diff != shown {
		return errNotShown
	}
	found, err := c.Discard()
	if err != nil {
		return err
	}
	c.reviews.dropDiff()
	if c.returnToSource(); found {
		c.inform("discarded the proposal")
	} else {
		c.inform("there is no proposal")
	}
	return nil
}
