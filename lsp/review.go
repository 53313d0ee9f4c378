package lsp

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"

	"go.lsp.dev/protocol"

	"cordon/agent"
	"cordon/zones"
	"cordon/zones/display"
)

// These are the answers that a review offers.
const (
	answerApply   = "Apply"
	answerDecline = "Decline"
	answerDiscard = "Discard"
	answerLater   = "Decide in the diff"
)

// reviews holds what is known of one project's proposal, and what the user has been shown of it.
type reviews struct {
	// reloading allows one reload at a time, and applying one apply or undo.
	reloading, applying sync.Mutex

	mu      mutex
	current reviewState
}

type reviewState struct {
	// diff is the proposal as it was last put before the user, or nil.
	diff *diff
	// settled names the last verdict that was carried out.
	settled string
	// origin is the URI of the source file that the user was last in.
	origin string
	// ownProposal is what proposedBy was when a run of this server last ended.
	ownProposal string

	// The fields below cache the project's state folder. They are stale when the workspace's
	// fingerprint changes, and are reloaded then and after each command that changes something.
	loaded     bool
	pending    int              // the number of hunks in the proposal
	proposedBy string           // the run that changed the proposal last
	lastRun    *zones.UndoPoint // what undo would take back, or nil
}

func (r *reviews) state() (now reviewState) {
	r.mu.with(func() { now = r.current })
	return now
}

func (r *reviews) setOrigin(address string) { r.mu.with(func() { r.current.origin = address }) }
func (r *reviews) dropDiff()                { r.mu.with(func() { r.current.diff = nil }) }

func (r *reviews) setDiff(shown *diff, pending int) {
	r.mu.with(func() { r.current.diff, r.current.pending = shown, pending })
}

// markOwn notes that the proposal is this server's work, so that it is not announced as news.
func (r *reviews) markOwn() { r.mu.with(func() { r.current.ownProposal = r.current.proposedBy }) }

// followOrigin updates the origin if changes rename or delete that file.
func (r *reviews) followOrigin(changes []zones.BufferChange) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, change := range changes {
		if change.NewPath != change.Path && pathOf(r.current.origin) == change.Path {
			if r.current.origin = ""; change.NewPath != "" {
				r.current.origin = uriOf(change.NewPath)
			}
			return
		}
	}
}

// reload reads whether the project has a proposal to review, and a run to undo.
func (r *reviews) reload(project *zones.Project) {
	r.reloading.Lock()
	defer r.reloading.Unlock()
	// A proposal that cannot be read counts as one hunk, so that the user is led to the error and can discard it.
	pending, by := 1, ""
	if review, err := project.Review(); err == nil {
		pending, by = len(review.Hunks()), review.Run
	}
	var last *zones.UndoPoint
	if points, _ := project.UndoPoints(); len(points) > 0 {
		last = &points[0]
	}
	now := &r.current
	r.mu.with(func() { now.loaded, now.pending, now.proposedBy, now.lastRun = true, pending, by, last })
}

func (c *invocation) review() (any, error) {
	if c.detach(); c.shows() {
		defer c.publishEffects() // The user's answer may apply or discard the proposal.
	}
	return c.offer(outcome{})
}

// offer puts the proposal before the user. If the caller does the showing, offer returns its diff instead.
func (c *invocation) offer(out outcome) (*diff, error) {
	shown, err := c.prepareDiff(out)
	if err == nil && c.shows() {
		return nil, c.present(shown, out)
	}
	if shown != nil {
		shown.seen.Store(true)
	}
	return shown, err
}

// prepareDiff makes the pending proposal the workspace's diff. It returns nil if there is no hunk.
func (c *invocation) prepareDiff(out outcome) (shown *diff, err error) {
	review, err := c.Review()
	switch {
	case err != nil:
		return nil, err
	case len(review.Hunks()) > 0:
		report, unread := agent.LastReport(c.Project)
		if unread != nil {
			c.editor.warn("the report on the proposal cannot be read: " + unread.Error())
		}
		if shown, err = c.writeDiff(review, report, out); err != nil {
			return nil, err
		}
	case len(review.Dropped) > 0:
		for _, dropped := range review.Dropped {
			c.editor.warn(dropped.Path + " was dropped from the proposal: " + dropped.Why)
		}
		_, err = agent.Apply(c.Project, review, nil)
	}
	if shown != nil && shown.Report != nil {
		for i, line := range shown.Report.Lines {
			shown.Report.Lines[i] = c.editor.inOwnWords(line)
		}
	}
	c.reviews.setDiff(shown, len(review.Hunks()))
	c.server.publishStatus(c.workspace)
	c.documents.refreshSoon()
	return shown, err
}

// showDiff opens a diff in the editor, and reports whether that worked.
func (c *invocation) showDiff(shown *diff) bool {
	if !c.editor.showDocument(c.ctx, shown.URI, 0) {
		c.inform("to review the proposal, open " + pathOf(shown.URI) + " and use its code actions")
		return false
	}
	shown.seen.Store(true)
	return true
}

// present shows a diff, which may be nil, and asks what to do with it. Without an answer, the proposal stays pending.
func (c *invocation) present(shown *diff, out outcome) error {
	switch {
	case shown == nil && out.Run == "":
		c.inform("there is no proposal")
		return nil
	case shown == nil:
		message := "no change was proposed. The model says: " + cmp.Or(out.Reply, "(nothing)")
		if len(out.Refused) > 0 {
			message = display.Count(len(out.Refused), "edit") + " refused, and " + message
		}
		c.inform(message)
		return nil
	case !c.showDiff(shown):
		return nil
	}
	// After a run, the questions are about its own hunks. Those of earlier runs stay in the diff.
	own := slices.DeleteFunc(slices.Clone(shown.Hunks), func(h shownHunk) bool {
		return h.Earlier && out.Run == shown.Run
	})
	ordinary := slices.DeleteFunc(slices.Clone(own), func(h shownHunk) bool { return !h.isOrdinary })
	var v verdict
	if len(ordinary) > 0 {
		options := []string{answerApply, answerDiscard, answerLater}
		switch answer, _ := c.editor.choose(c.ctx, protocol.MessageTypeInfo, shown.question(ordinary), options...); {
		case answer == answerDiscard && len(own) == len(shown.Hunks):
			return c.discardShown(shown)
		case answer == answerDiscard:
			v.decline = idsOf(own)
		case answer == answerApply:
			v.accept = idsOf(ordinary)
		}
	}
	if len(v.accept) == len(ordinary) {
		c.askForEach(shown, own, &v)
	}
	if c.ctx.Err() != nil {
		return c.ctx.Err()
	}
	if len(v.hunks()) == 0 {
		c.inform("the proposal is pending; apply or discard it with a code action")
		return nil
	}
	_, err := c.applyAndShow(shown, v)
	return err
}

func idsOf(hunks []shownHunk) (ids []string) {
	for _, h := range hunks {
		ids = append(ids, h.ID)
	}
	return ids
}

// askForEach asks about each hunk that can be applied and is not ordinary, until one gets no answer.
func (c *invocation) askForEach(shown *diff, hunks []shownHunk, v *verdict) {
	for _, h := range hunks {
		if h.isOrdinary || h.Problem != "" {
			continue
		}
		c.editor.showDocument(c.ctx, shown.URI, h.lines.start)
		question := fmt.Sprintf("%s needs your separate consent (confirm): %q becomes %q. Apply this hunk?",
			h, brief(strings.Join(h.Old, " ")), brief(strings.Join(h.New, " ")))
		answer, _ := c.editor.choose(c.ctx, protocol.MessageTypeWarning, question, answerApply, answerDecline, answerLater)
		switch answer {
		case answerApply:
			v.confirm = append(v.confirm, h.ID)
		case answerDecline:
			v.decline = append(v.decline, h.ID)
		default:
			return
		}
	}
}

// question returns the one question that covers some ordinary hunks. There must be at least one.
func (f *diff) question(ordinary []shownHunk) string {
	var paths []string
	for _, h := range ordinary {
		if !slices.Contains(paths, h.Path) {
			paths = append(paths, h.Path)
		}
	}
	where := paths[0]
	if len(paths) > 1 {
		where = display.Count(len(paths), "file")
	}
	question := fmt.Sprintf("apply %s to %s?", display.Count(len(ordinary), "hunk"), where)
	if i := slices.IndexFunc(ordinary, func(h shownHunk) bool { return h.Runs }); i >= 0 {
		question += " Your editor or an agent may run " + ordinary[i].Path + " without asking."
	}
	if rest := len(f.Hunks) - len(ordinary); rest > 0 {
		question += fmt.Sprintf(" That leaves out %d marked in the diff.", rest)
	}
	return question
}
