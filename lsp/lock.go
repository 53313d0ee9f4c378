package lsp

import (
	"errors"
	"fmt"

	"cordon/agent"
	"cordon/zones"
)

// lock makes the zone first and adds the note after, so that the filter knows
// the lines that the note may quote, and so that they stay locked whatever the answer.
func (s *server) lock(c *invocation, replace bool) (any, error) {
	lines, err := c.lines()
	if err != nil {
		return nil, err
	}
	level, err := c.level(zones.Hidden)
	if err != nil {
		return nil, err
	}
	if c.Note != nil && len(*c.Note) > zones.MaxNote {
		return nil, fmt.Errorf("a note may have at most %d bytes", zones.MaxNote)
	}
	zone, warning, err := c.Lock(zones.Lock{Path: c.path, Start: lines.start, End: lines.end, Level: level, Replace: replace})
	if err != nil {
		return nil, err
	}
	if warning != "" {
		s.tell(messageWarning, warning)
	}
	if level == zones.Explain {
		s.explainSoon(*c, zoneSpan(zone))
	}
	if c.Note == nil || *c.Note == "" {
		return zone, nil
	}
	s.refreshSoon()
	return s.annotate(c, zone)
}

// setNotes changes the notes of the zone with just the given lines, or else the smallest one among them.
func (s *server) setNotes(c *invocation) (any, error) {
	lines, err := c.lines()
	if err != nil {
		return nil, err
	}
	var in inspection
	if in.Zones, err = c.FileZones(c.path); err != nil {
		return nil, err
	}
	found := in.zonesAt(lines)
	if len(found) == 0 {
		return nil, fmt.Errorf("there is no zone at %s; lock the lines first", lines)
	}
	zone := found[0]
	for _, z := range found {
		if zoneSpan(z) == lines {
			zone = z
		}
	}
	return s.annotate(c, zone)
}

// annotate gives zone the notes that c names. The one for the model goes through the filter.
func (s *server) annotate(c *invocation, zone zones.Zone) (any, error) {
	if c.PrivateNote != nil {
		zone.PrivateNote = *c.PrivateNote
	}
	if c.Note == nil {
		return zone, c.SetNotes(c.path, zone.Start, zone.End, zone.Note, zone.PrivateNote)
	}
	view, err := agent.View(c.Project)
	if err != nil {
		return nil, err
	}
	return s.screen(c, view.Screen, "note", *c.Note, func(note zones.Screened) (any, error) {
		if d := s.document(c.URI); d != nil && d != c.document {
			return nil, errors.New("the file has changed since, so the note was not saved; add it again")
		}
		zone.Note = note.String()
		return zone, c.SetNotes(c.path, zone.Start, zone.End, zone.Note, zone.PrivateNote)
	})
}

func (s *server) unlock(c *invocation) (any, error) {
	lines, err := c.lines()
	if err != nil {
		return nil, err
	}
	return nil, c.Unlock(c.path, lines.start, lines.end)
}

func (s *server) dropLost(c *invocation) (any, error) { return nil, c.DropLost(c.path) }

func (s *server) allowSecret(c *invocation) (any, error) {
	lines, err := c.lines()
	if err != nil {
		return nil, err
	}
	return nil, c.AllowSecret(c.path, lines.start)
}

func (s *server) lockPath(c *invocation) (any, error) {
	level, err := c.level(zones.Closed)
	if err != nil {
		return nil, err
	}
	rule, files, err := c.LockPath(c.path, level, "")
	if err != nil {
		return nil, err
	}
	if c.shows() {
		s.tell(messageInfo, fmt.Sprintf("%s is %s (%s)", rule.Path, level, plural(files, "file")))
	}
	s.forgetInspections()
	return rule, nil
}

func (s *server) unlockPath(c *invocation) (any, error) {
	done, err := c.UnlockPath(c.path)
	if err == nil {
		s.tell(messageInfo, done)
		s.forgetInspections()
	}
	return nil, err
}

// forgetInspections is for a change that may bear on any document.
func (s *server) forgetInspections() { s.locked(func() { clear(s.inspected) }) }
