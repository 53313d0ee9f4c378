package zones

import (
	"slices"
	"strings"

	"cordon/zones/internal/diff"
	"cordon/zones/internal/page"
	"cordon/zones/internal/secrets"
	"cordon/zones/internal/zone"
)

// zones returns the placed zones of f, and a hidden one for each copy of concealed code.
func (s *survey) zones(f *source) ([]zone.Zone, error) {
	index, err := s.index()
	if err != nil || len(index.origins) == 0 {
		return f.Placed(), err
	}
	inert := func(before, after []string, h diff.Hunk) bool {
		return slices.EqualFunc(h.Old.Of(before), h.New.Of(after), index.Inert)
	}
	copies := s.memo(f.abs).copies.get(f.snapshot, index, func() []string { return searched(f.File) }, inert, index.findIn)
	return append(f.Placed(), copies...), nil
}

// knownPage returns the view of a tracked file if it has been made already, and otherwise nil.
func (s *survey) knownPage(f snapshot) *page.Page {
	if last := s.memo(f.abs).page.Load(); last != nil && last.pageKey == s.keyOf(f) {
		return last.page
	}
	if last := s.typedPage.Load(); s.typing && last != nil && last.pageKey == s.keyOf(f) {
		return last.page
	}
	return nil
}

func (s *survey) keyOf(f snapshot) pageKey {
	index, _ := s.index()
	m, _ := s.masker()
	return pageKey{f.File, index.serial(), m}
}

// page returns the view of f, which must not be changed.
func (s *survey) page(f *source) (*page.Page, error) {
	index, err := s.index()
	if err != nil {
		return nil, err
	}
	m, err := s.masker()
	if err != nil {
		return nil, err
	}
	if known := s.knownPage(f.snapshot); known != nil {
		return known, nil
	}
	zones, err := s.zones(f)
	if err != nil {
		return nil, err
	}
	found, series := m.secret(s.found(f, zones, index)), s.realTrees.Series(f.name)
	source := page.Source{Path: f.name, Lines: f.Lines, Zones: zones, Authored: f.Authored, Syntax: series.Exact(f.Lines),
		Mask: func(line string) (string, []secrets.Mask) { return m.Line(line, found) }}
	if s.typing {
		source.Syntax = series.Quick(f.Lines)
	}
	p := page.Render(source)
	p.Series = s.viewTrees.Series(f.name)
	for _, mask := range f.Masks {
		// Only a token that the model can see may turn into its value.
		if slices.ContainsFunc(p.Rows, func(row string) bool { return strings.Contains(row, mask.Token) }) {
			p.Masks[mask.Token] = mask
		}
	}
	if keyed := (&keyedPage{s.keyOf(f.snapshot), p}); s.typing {
		s.typedPage.Store(keyed)
	} else {
		s.memo(f.abs).page.Store(keyed)
	}
	return p, nil
}
