package lsp

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"cordon/agent"
	"cordon/zones"
)

var errNotShown = errors.New("the proposal is not the one that you were shown, so nothing was done; review it again")

// A verdict lists hunks by ID. Only those in confirm have a consent of their own.
type verdict struct{ accept, confirm, decline []string }

func (s *server) apply(c *invocation) (any, error) {
	c.detach()
	shown := s.activity(c.workspace).diff
	if shown == nil || shown.ID != c.Diff {
		return nil, errNotShown
	}
	return s.settle(c, shown, verdict{c.Accept, c.Confirm, c.Decline})
}

// settle carries out v, and then shows what is left or takes the user back to their file.
func (s *server) settle(c *invocation, shown *diff, v verdict) (any, error) {
	applied, err := s.carryOut(c, shown, v)
	if err != nil {
		return nil, err
	}
	left, err := s.prepareDiff(c, account{})
	if err != nil {
		return nil, err
	}
	message, pending := "applied "+plural(applied, "hunk"), 0
	if len(v.decline) > 0 {
		message += fmt.Sprint(", declined ", len(v.decline))
	}
	if left != nil {
		pending = len(left.Hunks)
		message += fmt.Sprint(", ", pending, " still pending")
	}
	if c.shows() {
		if left != nil && pathOf(shown.URI) == c.path {
			s.showDiff(c, left)
		} else {
			s.returnToSource(c)
		}
		s.tell(messageInfo, message)
	}
	return object{"applied": applied, "pending": pending}, nil
}

func (s *server) carryOut(c *invocation, shown *diff, v verdict) (applied int, err error) {
	c.applying.Lock()
	defer c.applying.Unlock()
	if s.activity(c.workspace).diff != shown || !shown.seen.Load() {
		return 0, errNotShown
	}
	review, err := c.Review()
	if err != nil {
		return 0, err
	}
	hunks := review.Hunks()
	for _, id := range slices.Concat(v.accept, v.confirm, v.decline) {
		was := slices.IndexFunc(shown.Hunks, func(h shownHunk) bool { return h.ID == id })
		now := slices.IndexFunc(hunks, func(h *zones.Hunk) bool { return h.ID == id })
		switch {
		case was < 0 || now < 0 || hunks[now].Confirm && !shown.Hunks[was].Confirm:
			return 0, errNotShown
		case slices.Contains(v.decline, id):
			hunks[now].Decline()
		case hunks[now].Confirm && !slices.Contains(v.confirm, id):
			return 0, fmt.Errorf("nothing was applied: %s needs a consent of its own", shown.Hunks[was])
		default:
			hunks[now].Accept()
		}
	}
	if applied, err = agent.Apply(c.Project, review, s.editor(c.workspace)); err == nil {
		// The IDs of equal hunks shift once one of them is gone.
		s.locked(func() { c.diff = nil })
	}
	return applied, err
}

func (s *server) returnToSource(c *invocation) {
	origin := s.activity(c.workspace).origin
	if _, err := os.Stat(pathOf(origin)); err == nil || s.source(origin) != nil {
		s.reveal(c.ctx, origin, 0)
	}
}

func (s *server) discard(c *invocation) (any, error) {
	c.detach()
	return nil, s.discardShown(c, s.activity(c.workspace).diff)
}

// discardShown drops the proposal, unless a newer one than shown has been put before the user.
func (s *server) discardShown(c *invocation, shown *diff) error {
	if s.activity(c.workspace).diff != shown {
		return errNotShown
	}
	found, err := c.Discard()
	if err != nil {
		return err
	}
	s.locked(func() { c.diff = nil })
	if c.shows() {
		s.returnToSource(c)
		s.tell(messageInfo, map[bool]string{true: "discarded the proposal", false: "there is no proposal"}[found])
	}
	return nil
}

func (s *server) undo(c *invocation) (any, error) {
	c.detach()
	c.applying.Lock()
	defer c.applying.Unlock()
	undone, err := c.Undo(c.Run, s.editor(c.workspace))
	if err != nil {
		return nil, err
	}
	if c.shows() {
		s.tell(messageInfo, "undid run "+undone.Run+" in "+strings.Join(undone.Files, ", "))
	}
	return object{"run": undone.Run, "files": undone.Files}, nil
}
