package lsp

import (
	"errors"
	"fmt"
	"slices"

	"cordon/agent"
	"cordon/zones"
	"cordon/zones/display"
)

// lock makes the zone first and adds the note after, so that the filter knows
// the lines that the note may quote, and so that they stay locked whatever the answer.
func (c *invocation) lock(lines span, replace bool) (any, error) {
	level, err := c.level(zones.Hidden)
	if err != nil {
		return nil, err
	}
	if c.StandIn != nil {
		return nil, errors.New("lock the lines first, then give the stand-in to cordon.setStandIn")
	}
	if len(valueOf(c.Note)) > zones.MaxNote {
		return nil, fmt.Errorf("a note may have at most %d bytes", zones.MaxNote)
	}
	lock := zones.Lock{Path: c.path, Start: lines.start, End: lines.end, Level: level, Docs: c.Docs, Replace: replace}
	lock.Cell = c.Cell
	if c.From != "" {
		if err := lock.From.UnmarshalText([]byte(c.From)); err != nil {
			return nil, err
		}
	}
	if c.Ask && lock.From.Concealed() && !level.Concealed() {
		question := fmt.Sprintf("All of %s are %s. Make them %s, which the model can read?", lines, lock.From, level)
		if err := c.consent(question); err != nil {
			return nil, err
		}
	}
	zone, warning, err := c.Lock(lock)
	if err != nil {
		return nil, err
	}
	if warning != "" {
		c.editor.warn(warning)
	}
	if level.Concealed() {
		c.announceCopies(zone.Path)
	}
	if level == zones.Explain {
		c.explainSoon(zoneSpan(zone))
	}
	if valueOf(c.Note) == "" {
		return zone, nil
	}
	c.documents.refreshSoon()
	return c.annotate(zone)
}

// zoneAt returns the zone that has exactly these lines, or else the smallest that overlaps them.
func (c *invocation) zoneAt(lines span) (zone zones.Zone, err error) {
	all, err := c.FileZones(c.path)
	if err != nil {
		return zone, err
	}
	found := slices.DeleteFunc(zonesAt(all, lines), func(z zones.Zone) bool { return c.Cell != 0 && z.Cell != c.Cell })
	if len(found) == 0 {
		return zone, fmt.Errorf("there is no zone at %s; lock the lines first", lines)
	}
	zone = found[0]
	for _, z := range found {
		if zoneSpan(z) == lines {
			zone = z
		}
	}
	return zone, nil
}

func (c *invocation) setNotes(lines span) (any, error) {
	zone, err := c.zoneAt(lines)
	if err != nil {
		return nil, err
	}
	return c.annotate(zone)
}

// annotate gives zone the notes in the command's argument. The note for the model goes through the filter.
func (c *invocation) annotate(zone zones.Zone) (any, error) {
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
	return c.screen(view.Screen, "note", *c.Note, func(note zones.Screened) (any, error) {
		if d := c.documents.get(c.URI); d != nil && d != c.document {
			return nil, errors.New("the file has changed since, so the note was not saved; add it again")
		}
		zone.Note = note.String()
		return zone, c.SetNotes(c.path, zone.Start, zone.End, zone.Note, zone.PrivateNote)
	})
}

func (c *invocation) lockPath() (any, error) {
	level, err := c.level(zones.Closed)
	if err != nil {
		return nil, err
	}
	rule, files, err := c.LockPath(c.path, level, "")
	if err != nil {
		return nil, err
	}
	c.inform(fmt.Sprintf("%s is %s (%s)", rule.Path, level, display.Count(files, "file")))
	if level.Concealed() {
		c.announced.Delete(rule.Path) // A new rule is always news, unlike one more zone in a file.
		c.announceCopies(rule.Path)
	}
	c.documents.forgetInspections()
	return rule, nil
}
