package zones

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"cordon/zones/internal/diff"
	"cordon/zones/internal/guard"
	"cordon/zones/internal/match"
	"cordon/zones/internal/proposal"
	"cordon/zones/internal/secrets"
	"cordon/zones/internal/text"
	"cordon/zones/internal/tree"
)

// A Draft is a View that shows the proposal as if it were applied, and adds to
// it. Edits are matched against the view and judged by the guard from the view.
// A Draft never writes a project file.
type Draft struct {
	*View
	run, task string
}

// Draft returns a draft with words masked. Call Begin before the first edit.
func (p *Project) Draft(words []string) (*Draft, error) {
	v, err := p.View(words)
	v.pending = true
	return &Draft{View: v}, err
}

// Begin files later edits under a run, by which they can be undone, and the task that it was given.
func (d *Draft) Begin(run, task string) { d.run, d.task = run, task }

// Edit replaces old, which must occur once unless all is set, and returns how
// often it did. Whole lines match in spite of white space, if only one place does.
func (d *Draft) Edit(name, old, replacement string, all bool) (count int, err error) {
	old, replacement = plainEnds(old), plainEnds(replacement)
	err = d.update(func(r *reading) error {
		f, err := r.open(name)
		if err != nil {
			return err
		}
		content := strings.Join(f.page.Rows, "\n")
		switch count = strings.Count(content, old); {
		case old == "":
			return refuse("old_string is empty; to make a file, use write_file")
		case count == 0:
			count = 1
			return d.editLoosely(r, f, old, replacement)
		case count > 1 && !all:
			return refuse("old_string occurs %d times; add the lines around it, or set replace_all", count)
		}
		rows := strings.Split(strings.ReplaceAll(content, old, replacement), "\n")
		first := strings.Count(content[:strings.Index(content, old)], "\n")
		after := strings.Count(content[strings.LastIndex(content, old)+len(old):], "\n")
		return d.change(r, f, rows, diff.Hunk{
			Old: text.Span{Start: first, End: len(f.page.Rows) - after},
			New: text.Span{Start: first, End: len(rows) - after},
		})
	})
	return count, err
}

// editLoosely makes an edit whose old text has slips of white space, or else shows what is most like it.
func (d *Draft) editLoosely(r *reading, f *viewed, old, replacement string) error {
	if edit, ok := match.Loosely(f.page.Rows, old, replacement); ok {
		edits := []text.Edit{edit}
		return d.change(r, f, text.Splice(f.page.Rows, edits), diff.Of(edits)[0])
	}
	near := match.Nearest(f.page.Rows, old)
	if near.Empty() {
		return refuse("old_string is not in the file; read the file again and copy the text exactly, without line numbers")
	}
	d.served.add(f)
	return refuse("old_string is not in the file. The nearest match starts at line %d:\n%.4000s", f.page.Lines[near.Start]+1, strings.Join(near.Of(f.page.Rows), "\n"))
}

// Write makes content the whole view of a file, which it creates if the model knows of none.
func (d *Draft) Write(name, content string) error {
	rows := strings.Split(plainEnds(strings.TrimPrefix(content, "\ufeff")), "\n")
	return d.update(func(r *reading) error {
		f, err := r.open(name)
		if errors.Is(err, errNoFile) {
			f, err = d.create(r, name)
		}
		if err != nil {
			return err
		}
		return d.change(r, f, rows, diff.Hunk{Old: text.Span{End: len(f.page.Rows)}, New: text.Span{End: len(rows)}})
	})
}

// Delete removes a file that has no protected lines.
func (d *Draft) Delete(name string) error {
	return d.update(func(r *reading) error {
		f, err := r.whole(name)
		if err != nil {
			return err
		}
		if f.source != nil {
			zones, err := r.zones(f.source)
			if err != nil {
				return err
			}
			for _, z := range zones {
				if z.Level.Protected() {
					return guarded(fmt.Errorf("%s locked (%s), so the file cannot be deleted", guard.LinesAre(z.Span), z.Level))
				}
			}
			f.change.Base = f.source.Lines
		}
		f.change.To, f.change.Run, f.change.Edits, f.change.Conflicts = "", d.run, nil, nil
		r.keep(f.change)
		return nil
	})
}

// Rename gives a file a path that is free. Its zones go along.
func (d *Draft) Rename(name, newName string) error {
	return d.update(func(r *reading) error {
		f, err := r.whole(name)
		if err != nil {
			return err
		}
		if _, err := r.locate(newName); !errors.Is(err, errNoFile) {
			return cmp.Or(err, refuse("there is already a file at the new path"))
		}
		shown, real, err := r.vacancy(newName)
		if err != nil {
			return err
		}
		if f.source != nil && f.change.Base == nil {
			f.change.Base = f.source.Lines
		}
		f.change.To, f.change.Name, f.change.Run = real, shown, d.run
		r.keep(f.change)
		return nil
	})
}

// update lets do change the proposal, and saves it. If another process saved first, it starts over.
func (d *Draft) update(do func(*reading) error) error {
	for {
		r, err := d.begin()
		if err != nil {
			return err
		}
		if err := do(r); err != nil {
			return err
		}
		r.proposal.Run, r.proposal.Task = d.run, d.task
		if err := d.project.saveProposal(r.proposal); !errors.Is(err, errProposalChanged) {
			return err
		}
	}
}

// keep makes sure that the proposal has change, and no other that ends at its path.
func (r *reading) keep(change *proposal.File) {
	r.proposal.Files = slices.DeleteFunc(r.proposal.Files, func(f *proposal.File) bool {
		return f != change && f.To != "" && f.Name == change.Name && change.To != ""
	})
	if !slices.Contains(r.proposal.Files, change) {
		r.proposal.Files = append(r.proposal.Files, change)
	}
}

// whole finds a file that is to be deleted or renamed.
func (r *reading) whole(name string) (*viewed, error) {
	f, err := r.locate(name)
	if err != nil {
		return nil, err
	}
	if clean, _ := r.clean(name); clean != f.change.Name {
		return nil, refuse("the path is a link, which only the user can delete or rename")
	}
	if f.source != nil && f.source.saved.Unreadable != nil && f.source.saved.Data == nil {
		return nil, refuse("the file is too large or cannot be read, so only the user can delete or rename it")
	}
	return f, writable(f.level)
}

func writable(level Level) error {
	if level == ReadOnly {
		return guarded(errors.New("the path is locked (readonly) throughout"))
	}
	return nil
}

func guarded(err error) error { return &Refusal{Guard: true, reason: err.Error()} }

// vacancy checks a path at which the model knows of no file, and returns its
// two spellings. A closed path passes, as a missing one does; the review drops it.
func (r *reading) vacancy(name string) (shown, real string, err error) {
	const maxName, maxPath = 240, 1024
	shown, err = r.clean(name)
	real, _ = r.unmask(shown)
	target, inside := r.root.Rel(tree.Real(r.root.Abs(real)))
	if target != real && inside && r.tree.Verdict(real).Level != Closed && r.tree.Verdict(target).Level != Closed {
		shown, real = r.mask(target), target
	}
	switch {
	case err != nil || shown == "." || tree.Reserved(shown):
		return "", "", guarded(errors.New("no file can be made at that path; give one inside the project"))
	case len(path.Base(shown)) > maxName || len(shown) > maxPath:
		return "", "", refuse("the path is too long")
	case len(secrets.Tokens(real)) > 0:
		return "", "", refuse("the path has a mask token that stands for no listed word")
	}
	if _, err := r.list(shown, ""); !errors.Is(err, errNoFile) {
		return "", "", cmp.Or(err, refuse("the path is a folder"))
	}
	for dir := path.Dir(shown); dir != "."; dir = path.Dir(dir) {
		if _, err := r.locate(dir); !errors.Is(err, errNoFile) {
			return "", "", cmp.Or(err, refuse("%s is a file, not a folder", dir))
		}
	}
	return shown, real, writable(r.tree.Unclosed(real))
}

// create starts a new file. One that the proposal deletes comes back instead, to be overwritten.
func (d *Draft) create(r *reading, name string) (*viewed, error) {
	shown, real, err := r.vacancy(name)
	if err != nil {
		return nil, err
	}
	if deleted := r.proposal.Origin(real); deleted != nil && deleted.To == "" && deleted.Name == shown {
		deleted.To = real
		if f, err := r.open(shown); err == nil {
			return f, nil
		}
		deleted.To = ""
	}
	f := &viewed{change: &proposal.File{To: real, Name: shown, Run: d.run}}
	return f, r.render(f)
}

// change puts the change from f's page to rows through the guard and into the proposal.
func (d *Draft) change(r *reading, f *viewed, rows []string, window diff.Hunk) error {
	if err := writable(f.level); err != nil {
		return err
	}
	if len(rows) > text.MaxLines || len(strings.Join(rows, "\n")) > text.MaxBytes {
		return refuse("the file cannot be written: %v", text.ErrTooLarge)
	}
	edits, err := guard.Edit(f.page, rows, window)
	if err != nil {
		return guarded(err)
	}
	d.served.add(f)
	for _, e := range slices.Backward(edits) {
		real := make([]string, len(e.New))
		for i, row := range e.New {
			if real[i], err = d.realLine(f, row); err != nil {
				return err
			}
		}
		edit := proposal.Edit{Edit: text.Edit{Old: e.Old, New: real}, Shown: e.New, Run: d.run}
		f.change.Add(edit, func(lines text.Span) []string { return f.base.RowsOf(lines).Of(f.base.Rows) })
	}
	for _, mask := range f.base.Masks {
		f.remember(mask)
	}
	r.keep(f.change)
	return nil
}

// realLine turns a row that the model wrote into the line for the file: tokens
// become their values, a secret only in the file that it came from.
func (d *Draft) realLine(f *viewed, row string) (string, error) {
	had := func(s string) bool {
		return slices.ContainsFunc(f.base.Rows, func(old string) bool { return strings.Contains(old, s) })
	}
	if strings.Contains(row, "\x00") || strings.Contains(row, "\r") && !had("\r") {
		return "", refuse("the text has a NUL or a lone carriage return; write it as an escape")
	}
	if f.base.Legacy && strings.ContainsFunc(text.Bare(row), func(r rune) bool { return r > 0x7f && !had(string(r)) }) {
		return "", refuse("the file is in a legacy code page, so new text must be ASCII; escapes such as ⟦e9⟧ stand for its bytes and may be kept")
	}
	line := row
	for _, token := range secrets.Tokens(row) {
		mask, ok := f.base.Masks[token]
		if !ok {
			mask, ok = d.served.word(token)
		}
		if i := slices.IndexFunc(f.change.Masks, func(m secrets.Mask) bool { return m.Token == token && m.Word }); !ok && i >= 0 {
			mask, ok = f.change.Masks[i], true
		}
		if ok {
			line = strings.ReplaceAll(line, token, mask.Value)
			f.remember(mask)
		} else if !had(token) {
			return "", guarded(fmt.Errorf("%s stands for no value of this file; a masked secret can be used only in the file that it is in", token))
		}
	}
	if f.base.Legacy {
		line = text.Unescape(line)
	}
	return line, nil
}

func (f *viewed) remember(mask secrets.Mask) {
	if !slices.Contains(f.change.Masks, mask) {
		f.change.Masks = append(f.change.Masks, mask)
	}
}

func plainEnds(s string) string { return strings.ReplaceAll(s, "\r\n", "\n") }
