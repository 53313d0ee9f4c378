package zones

import (
	"errors"
	"os"

	"cordon/zones/internal/anchor"
	"cordon/zones/internal/ledger"
	"cordon/zones/internal/tree"
	"cordon/zones/internal/zone"
)

// Renamed moves the zones and rules of a file or folder that the user has renamed in an editor.
// If the old one is still there, as after "save as", it keeps them too, and the new one loses none of its own.
func (p *Project) Renamed(oldPath, newPath string) error {
	from, err := p.Name(oldPath)
	if err != nil {
		return err
	}
	to, err := p.Name(newPath)
	if err != nil {
		return err
	}
	s, err := p.survey(nil)
	if err != nil {
		return err
	}
	rules, err := s.tree.Rules()
	if err != nil {
		return err
	}
	left, leftErr := os.Lstat(p.root.Abs(from))
	arrived, _ := os.Lstat(p.root.Abs(to))
	stays := leftErr == nil && !os.SameFile(left, arrived)
	var remove, add []tree.Held
	for _, h := range rules {
		if name := p.pathOf(h); !stays && !h.Rule.Glob && under(from, name) {
			remove = append(remove, h)
			h.Base, h.Rule.Path = p.root, to+name[len(from):]
			add = append(add, h)
		}
	}
	// What a rule on a folder or a pattern held must not slip out from under it.
	if was := s.tree.Verdict(from); was.Rule.Rule.Path != "" && was.Level > s.tree.Verdict(to).Level {
		add = append(add, tree.Held{Base: p.root, Rule: zone.Rule{Path: to, Level: was.Level, Note: was.Rule.Rule.Note}})
	}
	return p.ledger.Update(func(tx *ledger.Tx) (err error) {
		if len(add) > 0 {
			if tx.Writes, err = tree.Revise(p.state, remove, add); err != nil {
				return err
			}
		}
		for abs := range s.tracked {
			name, inside := p.root.Rel(abs)
			if !inside || !under(from, name) {
				continue
			}
			saved, target := tx.Load(abs), p.root.Abs(to+name[len(from):])
			if saved.Empty() || saved.Fault != nil || len(saved.Lost) > 0 {
				continue
			}
			if there := tx.Load(target); !saved.Exists {
				err = errors.Join(err, tx.Forget(abs), tx.Arrive(target, joined(target, saved.File, there)))
			} else if stays && there.Empty() && there.Fault == nil && len(there.Lost) == 0 {
				err = errors.Join(err, tx.Arrive(target, saved.File))
			}
		}
		return err
	})
}

// joined returns a renamed file with the zones that stand at its new path. The editor's
// word can come after some of the file's own have been found there, or more were locked.
func joined(target string, renamed *ledger.File, there *ledger.Entry) *ledger.File {
	placed := there.Placed()
	if !there.Exists || len(placed) == 0 {
		return renamed
	}
	file := renamed.Follow(target, anchor.NewText(target, there.Lines)).Without()
	for _, z := range placed {
		z.From = "" // the old path is forgotten as a whole
		file.Put(z, z.Span)
	}
	return file
}
