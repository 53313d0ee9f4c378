package zones

import (
	"sync"
	"sync/atomic"

	"cordon/zones/internal/diff"
	"cordon/zones/internal/ledger"
	"cordon/zones/internal/page"
	"cordon/zones/internal/text"
	"cordon/zones/internal/zone"
)

// A memo is what was last worked out about one file. Files and maskers never
// change once they are shared, so their addresses are its keys.
type memo struct {
	copies                  derived[[]zone.Zone]
	secrets, visibleSecrets derived[[]string]
	page                    atomic.Pointer[keyedPage]
}

type pageKey struct {
	file   *ledger.File
	index  uint64
	masker *masker
}

type keyedPage struct {
	pageKey
	page *page.Page
}

// memo returns that of the file at abs. Only a tracked file keeps its own.
func (s *survey) memo(abs string) *memo {
	if _, tracked := s.tracked[abs]; !tracked {
		return new(memo)
	}
	m, _ := s.memos.LoadOrStore(abs, new(memo))
	return m.(*memo)
}

func (s *survey) forgetUntracked() {
	for abs := range s.memos.Range {
		if _, tracked := s.tracked[abs.(string)]; !tracked {
			s.memos.Delete(abs)
		}
	}
}

// A derived is a value that is computed from the lines of a file.
type derived[T any] struct {
	mu    sync.Mutex
	file  *ledger.File
	index uint64
	// lines are kept for a buffer, so that typing can be told from a change that matters.
	lines []string
	value T
}

// get returns compute(lines()). It keeps the last value if neither file nor
// index, which may be nil, has changed, or if inert says that the change does not matter.
func (d *derived[T]) get(file snapshot, index *copyIndex, lines func() []string, inert func(before, after []string, h diff.Hunk) bool, compute func([]string) T) T {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.index != index.serial() {
		d.file, d.lines = nil, nil
	}
	if d.file == file.File {
		return d.value
	}
	now := lines()
	whole := diff.Hunk{Old: text.Span{End: len(d.lines)}, New: text.Span{End: len(now)}}
	if d.lines == nil || !inert(d.lines, now, diff.Trim(d.lines, now, whole)) {
		d.value = compute(now)
	}
	if d.file, d.index, d.lines = file.File, index.serial(), now; !file.open {
		d.lines = nil
	}
	return d.value
}
