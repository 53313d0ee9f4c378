package zones

import (
	"fmt"
	"slices"
	"sync"

	"cordon/zones/internal/anchor"
	"cordon/zones/internal/diff"
	"cordon/zones/internal/ledger"
	"cordon/zones/internal/text"
	"cordon/zones/internal/zone"
)

// A buffer is a file as an editor has it. Take mu before the state lock, never after.
type buffer struct {
	mu      sync.Mutex
	version int
	file    *ledger.File
	// saved is the entry whose records file has.
	saved *ledger.Entry
}

// A LineEdit replaces the lines from Start up to, not including, End. They count from 0.
type LineEdit struct {
	Start, End int
	Lines      []string
}

// OpenBuffer makes lines the text of the file at path, until CloseBuffer.
// Lines have no line ends, and a text that ends in one has an empty last line.
func (p *Project) OpenBuffer(path string, version int, lines []string) error {
	name, err := p.Name(path)
	if err != nil {
		return err
	}
	abs := p.root.Abs(name)
	b := &buffer{version: version, saved: p.ledger.Load(abs)}
	if b.file = p.foreseen(abs, b.saved, lines); b.file == nil {
		b.file = b.saved.Follow(abs, anchor.NewText(abs, slices.Clone(lines)))
	}
	p.buffers.Store(abs, b)
	return nil
}

// EditBuffer makes one edit to an open buffer, and the zones follow it.
func (p *Project) EditBuffer(path string, version int, edit LineEdit) error {
	return p.withBuffer(path, func(abs string, b *buffer) error {
		old := text.Span{Start: edit.Start, End: edit.End}
		if old.Start < 0 || old.Len() < 0 || old.End > len(b.file.Lines) {
			return fmt.Errorf("the edit is outside the %d lines of %s", len(b.file.Lines), path)
		}
		b.reconcile(abs, p.ledger.Load(abs))
		edits := []text.Edit{{Old: old, New: edit.Lines}}
		lines := text.Splice(b.file.Lines, edits)
		file := p.foreseen(abs, b.saved, lines)
		if file == nil {
			file = b.file.Track(abs, lines, diff.Of(edits)[0])
		}
		b.file, b.version = file, version
		return nil
	})
}

// foreseen returns the file for lines if it is known better than by tracking:
// Cordon asked the editor for this very text, or placed its zones on disk.
func (p *Project) foreseen(abs string, saved *ledger.Entry, lines []string) *ledger.File {
	for _, known := range []*sync.Map{&p.expected, &p.suggested} {
		if file, ok := known.Load(abs); ok && slices.Equal(file.(*ledger.File).Lines, lines) {
			known.Delete(abs)
			return file.(*ledger.File).Reconcile(abs, saved.File)
		}
	}
	if saved.Exact && saved.Exists && slices.Equal(saved.Lines, lines) {
		return saved.File
	}
	return nil
}

// SaveBuffer records that the editor has saved the buffer, so that the store describes it.
func (p *Project) SaveBuffer(path string) error {
	return p.withBuffer(path, func(abs string, b *buffer) error {
		if b.file.Empty() {
			return nil
		}
		if err := p.ledger.Update(func(tx *ledger.Tx) error { return tx.Watched(abs, b.file) }); err != nil {
			return err
		}
		return p.ledger.Update(func(tx *ledger.Tx) error {
			saved := tx.Load(abs)
			now := anchor.NewText(abs, saved.Lines)
			if saved.Fault != nil || !saved.Exists || len(now.Conflicts()) > 0 {
				return saved.Fault
			}
			b.reconcile(abs, saved)
			file := *b.file.Follow(abs, now)
			file.Exact = slices.Equal(b.file.Lines, saved.Lines)
			_, err := tx.Publish(abs, &file)
			return err
		})
	})
}

// CloseBuffer returns the file at path to its saved text.
func (p *Project) CloseBuffer(path string) {
	if name, err := p.Name(path); err == nil {
		p.buffers.Delete(p.root.Abs(name))
	}
}

func (p *Project) withBuffer(path string, do func(abs string, b *buffer) error) error {
	name, err := p.Name(path)
	if err != nil {
		return err
	}
	abs := p.root.Abs(name)
	b := p.buffer(abs)
	if b == nil {
		return fmt.Errorf("%s is not open", name)
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	return do(abs, b)
}

func (p *Project) buffer(abs string) *buffer {
	found, _ := p.buffers.Load(abs)
	b, _ := found.(*buffer)
	return b
}

// reconcile takes over what was locked or released elsewhere.
func (b *buffer) reconcile(abs string, saved *ledger.Entry) {
	if saved != b.saved && saved.Fault == nil && (!saved.Empty() || !b.file.Empty()) {
		b.file = b.file.Reconcile(abs, saved.File)
	}
	b.saved = saved
}

// A snapshot is a file at one moment: the buffer if there is one, else the saved text.
type snapshot struct {
	*ledger.File
	abs     string
	saved   *ledger.Entry
	open    bool
	version int
}

func (p *Project) snapshot(abs string) snapshot {
	b := p.buffer(abs)
	if b == nil {
		saved := p.ledger.Load(abs)
		return snapshot{File: saved.File, abs: abs, saved: saved}
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.reconcile(abs, p.ledger.Load(abs))
	return snapshot{File: b.file, abs: abs, saved: b.saved, open: true, version: b.version}
}

func (s snapshot) exists() bool { return s.open || s.saved.Exists }

// doubt says why the file's zones are not certain, with the remedy, or is "".
func (s snapshot) doubt(name string) string {
	if s.saved.Fault != nil {
		return s.saved.Fault.Error()
	}
	if len(s.saved.Lost) == 0 {
		return ""
	}
	r := s.saved.Lost[0]
	where := fmt.Sprintf("lines %d-%d", r.Line, r.Line+r.Lines-1)
	if r.Symbol != "" {
		where += ", " + r.Symbol
	}
	return fmt.Sprintf("its %s zone (once %s) has changed and cannot be found; lock its new lines with `cordon lock %s:START-END --replace`, or drop it with `cordon unlock %[3]s --lost`",
		r.Level, where, name)
}

// lost returns the records that cannot be placed. The zero snapshot has none.
func (s snapshot) lost() []zone.Record {
	if s.saved == nil {
		return nil
	}
	return s.saved.Lost
}
