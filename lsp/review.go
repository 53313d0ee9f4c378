package lsp

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"cordon/agent"
)

// The answers in a review.
const (
	answerApply   = "Apply"
	answerDecline = "Decline"
	answerDiscard = "Discard"
	answerLater   = "Decide in the diff"
)

func (s *server) review(c *invocation) (any, error) {
	c.detach()
	if c.shows() {
		return nil, s.present(c, account{})
	}
	return s.handOver(c, account{})
}

// handOver returns the proposal, or nil, to a caller that shows it itself.
func (s *server) handOver(c *invocation, told account) (*diff, error) {
	shown, err := s.prepareDiff(c, told)
	if shown != nil {
		shown.seen.Store(true)
	}
	return shown, err
}

// prepareDiff makes the pending proposal the workspace's diff. It returns nil if there is no hunk.
func (s *server) prepareDiff(c *invocation, told account) (shown *diff, err error) {
	review, err := c.Review()
	switch {
	case err != nil:
		return nil, err
	case len(review.Hunks()) > 0:
		report, unread := agent.LastReport(c.Project)
		if unread != nil {
			s.tell(messageWarning, "the report on the proposal cannot be read: "+unread.Error())
		}
		if shown, err = c.writeDiff(review, report, told); err != nil {
			return nil, err
		}
	case len(review.Dropped) > 0:
		for _, dropped := range review.Dropped {
			s.tell(messageWarning, dropped.Path+" was dropped from the proposal: "+dropped.Why)
		}
		_, err = agent.Apply(c.Project, review, nil)
	}
	s.locked(func() { c.diff, c.pending = shown, len(review.Hunks()) })
	s.publishStatus(c.workspace)
	s.refreshSoon()
	return shown, err
}

// showDiff reports whether the user now has shown in front of them.
func (s *server) showDiff(c *invocation, shown *diff) bool {
	if !s.reveal(c.ctx, shown.URI, 0) {
		s.tell(messageInfo, "to review the proposal, open "+pathOf(shown.URI)+" and use its code actions, or run `cordon apply`")
		return false
	}
	shown.seen.Store(true)
	return true
}

// present shows the proposal and asks what to do with it. No answer leaves it pending.
func (s *server) present(c *invocation, told account) error {
	shown, err := s.prepareDiff(c, told)
	switch {
	case err != nil:
		return err
	case shown == nil && told.Run == "":
		s.tell(messageInfo, "there is no proposal")
		return nil
	case shown == nil:
		message := "no change was proposed. The model says: " + cmp.Or(told.Reply, "(nothing)")
		if len(told.Refused) > 0 {
			message = plural(len(told.Refused), "edit") + " refused, and " + message
		}
		s.tell(messageInfo, message)
		return nil
	case !s.showDiff(c, shown):
		return nil
	}
	var v verdict
	if ordinary := shown.ordinary(); len(ordinary) > 0 {
		answer, _ := s.choose(c.ctx, messageInfo, shown.question(), answerApply, answerDiscard, answerLater)
		if answer == answerDiscard {
			return s.discardShown(c, shown)
		}
		if answer == answerApply {
			v.accept = ordinary
		}
	}
	if len(v.accept) > 0 || len(shown.ordinary()) == 0 {
		s.askForEach(c, shown, &v)
	}
	if c.ctx.Err() != nil {
		return c.ctx.Err()
	}
	if len(v.accept)+len(v.confirm)+len(v.decline) == 0 {
		s.tell(messageInfo, "the proposal is pending; apply or discard it with a code action")
		return nil
	}
	_, err = s.settle(c, shown, v)
	return err
}

// askForEach asks about the confirm hunks one by one, until one gets no answer.
func (s *server) askForEach(c *invocation, shown *diff, v *verdict) {
	for _, h := range shown.Hunks {
		if !h.Confirm || h.Problem != "" {
			continue
		}
		s.reveal(c.ctx, shown.URI, h.lines.start)
		question := fmt.Sprintf("%s needs your separate consent (confirm): %q becomes %q. Apply this hunk?",
			h, brief(strings.Join(h.Old, " ")), brief(strings.Join(h.New, " ")))
		switch answer, _ := s.choose(c.ctx, messageWarning, question, answerApply, answerDecline, answerLater); answer {
		case answerApply:
			v.confirm = append(v.confirm, h.ID)
		case answerDecline:
			v.decline = append(v.decline, h.ID)
		default:
			return
		}
	}
}

func (f *diff) question() string {
	ordinary := f.ordinary()
	var paths []string
	for _, h := range f.Hunks {
		if slices.Contains(ordinary, h.ID) && !slices.Contains(paths, h.Path) {
			paths = append(paths, h.Path)
		}
	}
	where := paths[0]
	if len(paths) > 1 {
		where = plural(len(paths), "file")
	}
	question := fmt.Sprintf("apply %s to %s?", plural(len(ordinary), "hunk"), where)
	if rest := len(f.Hunks) - len(ordinary); rest > 0 {
		question += fmt.Sprintf(" That leaves out %d marked in the diff.", rest)
	}
	return question
}
