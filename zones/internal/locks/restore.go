package locks

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"cordon/zones/internal/anchor"
	"cordon/zones/internal/ledger"
	"cordon/zones/internal/text"
	"cordon/zones/internal/tree"
	"cordon/zones/internal/zone"
)

// An undo says how to take back a release of zones. Its spans are in Lines, the file's text at the time.
type undo struct {
	Lines text.Lines `json:"lines"`
	// Before are the zones as they were. After are the zones that took their place, if any did.
	Before []zone.Zone `json:"before,omitempty"`
	After  []zone.Zone `json:"after,omitempty"`
	// Parts are the released lines alone. They serve in place of Before once the user has changed any of After.
	Parts []zone.Zone `json:"parts,omitempty"`
	// Lost are the records that were dropped because they could not be found.
	Lost []zone.Record `json:"lost,omitempty"`
}

// Restore takes back the release with the given ID, or the latest if that is 0. It never releases anything.
func (u User) Restore(id int) (Release, error) {
	s, err := u.Snapshot()
	if err != nil {
		return Release{}, err
	}
	records, err := u.records(s)
	i := slices.IndexFunc(records, func(r record) bool { return r.ID == id || id == 0 })
	switch {
	case err != nil:
		return Release{}, err
	case i < 0 && id == 0:
		return Release{}, errors.New("there is no release to take back")
	case i < 0:
		return Release{}, fmt.Errorf("there is no release %d; `cordon releases` lists them", id)
	}
	r := records[i]
	switch {
	case r.Policy != nil:
		err = u.restorePolicy(r)
	case len(r.Rules) > 0:
		err = u.restoreRules(r)
	case len(r.CopiesIn) > 0:
		err = u.restoreCopies(r)
	case len(r.Values) > 0:
		err = u.Ledger.Update(func(tx *ledger.Tx) error {
			write, err := u.Concealer.Disallow(r.Values)
			tx.Writes = append(tx.Writes, write)
			return errors.Join(err, u.spend(tx, r))
		})
	default:
		err = u.restoreZones(r)
	}
	return r.Release, err
}

// spend adds to tx the writes that take r out of the log.
func (u User) spend(tx *ledger.Tx, r record) error {
	return u.reviseLog(tx, func(log *releaseLog) { u.forget(tx, log, r.ID) })
}

func (u User) restoreRules(r record) error {
	var remove, add []tree.Held
	for _, rule := range r.Rules {
		h, err := u.withOwnRule(u.held(rule))
		_, missing := os.Lstat(h.Base.Abs(h.Rule.Path))
		switch {
		case err != nil:
			return err
		case h.Open:
			remove = append(remove, h)
		case missing != nil && !h.Rule.Glob:
			return fmt.Errorf("there is no file or folder %s any more; if it has moved, lock it there", r.Path)
		default:
			add = append(add, h)
		}
	}
	err := u.Ledger.Update(func(tx *ledger.Tx) error { return errors.Join(tree.Revise(tx, remove, add), u.spend(tx, r)) })
	if err == nil {
		_, err = u.Concealer.RememberClosed()
	}
	return err
}

func (u User) restoreZones(r record) error {
	var how undo
	if err := u.State.Load(u.undoName(r.ID), &how); err != nil {
		return err
	} else if r.Zones && len(how.Before)+len(how.Lost) == 0 {
		return fmt.Errorf("%s is gone from the state folder; lock the lines again", u.undoName(r.ID))
	}
	// This has a write of its own, since publishing the other zones starts from the records that are on disk.
	if err := u.restoreLost(r.Path, how.Lost); err != nil {
		return err
	}
	return u.revise(filepath.FromSlash(r.Path), func(rev *revision) error {
		if !rev.doc.Exists() {
			return errors.Join(rev.restoreOrphans(how), u.spend(rev.tx, r))
		}
		rev.restore(how)
		rev.withdrawn = r.Copies
		return u.spend(rev.tx, r)
	})
}

// restoreLost puts records back in the store, which closes their file again unless they can now be found.
func (u User) restoreLost(name string, lost []zone.Record) error {
	if len(lost) == 0 {
		return nil
	}
	abs := u.Root.Abs(name)
	return u.Ledger.Update(func(tx *ledger.Tx) error {
		home := u.Ledger.Home(abs)
		stored, err := home.Records(abs)
		stored = slices.DeleteFunc(stored, func(r zone.Record) bool { return slices.Contains(lost, r) })
		tx.Writes = append(tx.Writes, home.PutRecords(abs, append(stored, lost...))...)
		return err
	})
}

// restore locks again what how has, at the lines where its text is now.
func (r *revision) restore(how undo) {
	zones, after := r.follow(how.Lines, how.Before), r.follow(how.Lines, how.After)
	// The zones that were left over make way for the whole ones, if they are still as the release left them.
	leftovers := slices.DeleteFunc(r.doc.Placed(), func(z zone.Zone) bool {
		same := func(o zone.Zone) bool {
			return o.Span == z.Span && o.Level == z.Level && o.Note == z.Note && o.Private == z.Private &&
				o.StandIn == z.StandIn
		}
		return !slices.ContainsFunc(after, same) ||
			!slices.ContainsFunc(zones, func(whole zone.Zone) bool { return whole.Span.Contains(z.Span) })
	})
	if len(leftovers) < len(after) {
		zones, leftovers = r.follow(how.Lines, how.Parts), nil
	}
	for _, z := range how.Before {
		if !r.doc.Has(z.ID) {
			r.revived = append(r.revived, z.ID)
		}
	}
	for _, z := range leftovers {
		r.retire(z)
	}
	for _, z := range zones {
		// The user, or git, may have locked the same lines again since.
		placed := r.doc.Placed()
		if i := slices.IndexFunc(placed, func(o zone.Zone) bool {
			return o.Span == z.Span && o.Level == z.Level && o.Key == z.Key && !slices.Contains(r.drop, o.ID)
		}); i >= 0 {
			again := placed[i]
			z.Note, z.Private = cmp.Or(again.Note, z.Note), cmp.Or(again.Private, z.Private)
			z.Docs, z.StandIn = z.Docs && again.Docs, cmp.Or(again.StandIn, z.StandIn)
			if z.Note == again.Note && z.Private == again.Private && z.Docs == again.Docs && z.StandIn == again.StandIn {
				continue
			}
			r.retire(again)
		}
		r.add = append(r.add, z)
	}
}

// follow returns zones of an earlier text at their places in the current one. Those whose text is gone are dormant.
func (r *revision) follow(lines []string, zones []zone.Zone) []zone.Zone {
	return slices.DeleteFunc(r.fileOf(lines, zones).Follow(r.doc.Abs, r.text).Zones, func(z zone.Zone) bool {
		return !z.Span.Empty() && r.blank(z.Span)
	})
}

// fileOf returns an earlier text of the file with some zones. One that has no ID gets a new one.
func (r *revision) fileOf(lines []string, zones []zone.Zone) *ledger.File {
	file, then := &ledger.File{Lines: lines}, anchor.NewText(r.doc.Abs, lines)
	for _, z := range zones {
		if z.Span.Empty() || anchor.Normal(z.Span.Of(lines)...) != "" {
			z.ID = cmp.Or(z.ID, ledger.NewID())
			file.Put(unshared(z, then), z.Span)
		}
	}
	return file
}

// restoreOrphans puts back the zones of a file that is gone, so that they are found wherever its text went.
func (r *revision) restoreOrphans(how undo) error {
	zones := how.Before
	if len(how.After) > 0 {
		zones = how.Parts
	}
	file := r.fileOf(how.Lines, zones)
	if !r.doc.Saved.Empty() {
		restored := file.Follow(r.doc.Abs, r.text)
		file = r.doc.Saved.Without()
		for _, z := range restored.Zones {
			file.Put(z, z.Span)
		}
	}
	_, err := r.tx.Publish(r.doc.Abs, file)
	return err
}
