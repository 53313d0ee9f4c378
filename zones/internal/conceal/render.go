// Package conceal is the only way from real text to the model's side, and back.
//
// A Renderer turns a file into a page: concealed zones and copies of them become markers, and secrets and listed
// words become tokens. A Reader hands those pages to packages view and draft, under the names that the model knows,
// and turns the rows of an edit back into real lines. A Conversation remembers what its Readers have handed out.
package conceal

import (
	"cmp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"cordon/zones/internal/diff"
	"cordon/zones/internal/hollow"
	"cordon/zones/internal/ledger"
	"cordon/zones/internal/page"
	"cordon/zones/internal/project"
	"cordon/zones/internal/secrets"
	"cordon/zones/internal/stub"
	"cordon/zones/internal/syntax"
	"cordon/zones/internal/text"
	"cordon/zones/internal/zone"
)

// A Concealer holds the caches for rendering one project. It is safe for concurrent use.
type Concealer struct {
	Project *project.Project

	copies copyCache
	closed closedCache
	scans  scanCache
	// memos maps the absolute path of each tracked file to its *memo.
	memos sync.Map
	// notebooks maps the absolute path of a notebook to its searched.
	notebooks sync.Map
	// definitions maps the absolute path of a file to its parsedDefinitions, and detections to its lastDetection.
	definitions, detections sync.Map
	// lastMaskers has the latest masker with no listed words, and the latest with some.
	// An equal masker is replaced by the one here, so that the pages made with that one stay valid.
	lastMaskers [2]atomic.Pointer[masker]
	// lastWords has the empty list of words, and the latest other one.
	lastWords [2]atomic.Pointer[wordList]
	// quickPage is the last page that was made while typing. Such a page holds a syntax tree, so only one is kept.
	quickPage atomic.Pointer[Rendered]
	// realTrees has syntax trees of real text, and pageTrees of pages. The guard's verdicts never draw on the first.
	realTrees, pageTrees syntax.Cache
}

// A Renderer makes the pages of one snapshot. Its index and its masker are made on first use.
type Renderer struct {
	Snapshot *project.Snapshot

	cache  *Concealer
	words  *wordList
	index  func() (*copyIndex, error)
	masker func() (*masker, error)
}

// Renderer takes a snapshot for the user, whose pages will have only the given words masked.
func (c *Concealer) Renderer(words []string) (*Renderer, error) {
	s, err := c.Project.Snapshot()
	if err != nil {
		return nil, err
	}
	return c.rendererOf(s, words, nil)
}

func (c *Concealer) rendererOf(s *project.Snapshot, ownWords, projectWords []string) (*Renderer, error) {
	words, err := c.wordList(ownWords, projectWords)
	if err != nil {
		return nil, err
	}
	for abs := range c.memos.Range {
		if _, tracked := s.Tracked[abs.(string)]; !tracked && !c.Project.IsRuled(abs.(string)) {
			c.memos.Delete(abs)
		}
	}
	r := &Renderer{Snapshot: s, cache: c, words: words}
	r.index = sync.OnceValues(r.copyIndex)
	r.masker = sync.OnceValues(r.newMasker)
	return r, nil
}

// RealTrees returns the syntax trees that are kept of a file's real text.
func (c *Concealer) RealTrees(name string) syntax.Series { return c.realTrees.Series(name) }

// Zones returns the placed zones of f, and a concealed one with no ID for each copy of concealed code.
func (r *Renderer) Zones(f *project.Source) ([]zone.Zone, error) {
	index, err := r.index()
	if err != nil || len(index.origins) == 0 {
		return withinCells(f, f.Placed()), err
	}
	harmless := func(before, after []string, h diff.Hunk) bool {
		return index.Inert(f.Name, before, after, h.New)
	}
	lines := func() []string { return copyCandidates(f.File) }
	find := func(lines []string) []zone.Zone { return index.find(r.cache, f.Name, f.Lines, lines) }
	copies := r.memo(f.Abs).copies.get(f.Document, index, lines, harmless, find)
	return withinCells(f, append(f.Placed(), copies...)), nil
}

// A Rendered is a page with the value of each token on it. It must not be changed.
type Rendered struct {
	Page  *page.Page
	Masks map[string]secrets.Mask
	// HasCopies is set if some of the page's markers stand for copies.
	HasCopies bool
	// key is what the page was made from. A cached page is stale once the key differs.
	key pageKey
}

// A pageKey can use addresses, since files and maskers never change once they are shared.
type pageKey struct {
	file   *ledger.File
	index  uint64
	masker *masker
}

func (r *Renderer) pageKey(d project.Document) (pageKey, error) {
	index, indexErr := r.index()
	m, err := r.masker()
	return pageKey{d.File, index.serial(), m}, cmp.Or(indexErr, err)
}

// cachedPage returns the page of d if it has been made already, and otherwise nil.
func (r *Renderer) cachedPage(d project.Document, quick bool) *Rendered {
	key, _ := r.pageKey(d)
	if last := r.memo(d.Abs).page.Load(); last != nil && last.key == key {
		return last
	}
	if last := r.cache.quickPage.Load(); quick && last != nil && last.key == key {
		return last
	}
	return nil
}

// Page returns the page of f. If quick is set, it may draw on the syntax tree of a slightly earlier text.
func (r *Renderer) Page(f *project.Source, quick bool) (*Rendered, error) {
	key, err := r.pageKey(f.Document)
	if err != nil {
		return nil, err
	}
	if cached := r.cachedPage(f.Document, quick); cached != nil {
		return cached, nil
	}
	zones, err := r.Zones(f)
	if err != nil {
		return nil, err
	}
	out := &Rendered{Masks: map[string]secrets.Mask{}, HasCopies: len(zones) > len(f.Placed()), key: key}
	file, found := r.fileMasker(key.masker, f, zones)
	keep := func(masked string, masks []secrets.Mask) string {
		for _, m := range masks {
			out.Masks[m.Token] = m.With(out.Masks[m.Token])
		}
		return masked
	}
	index, _ := r.index() // The zones came from it.
	trees := r.cache.RealTrees(f.Name)
	finder, slot := trees.Exact, &r.memo(f.Abs).page
	if quick {
		finder, slot = trees.Quick, &r.cache.quickPage
	} else if !f.Open {
		finder = func(lines []string) syntax.Finder { return r.cache.finder(f.Name, lines, concealedSpans(zones)) }
	}
	out.Page = page.Render(page.Source{
		Path: f.Name, Lines: f.Lines, Zones: withHoles(f.Name, f.Lines, zones), Authored: f.Authored, Syntax: finder(f.Lines),
		MaskLine: func(at int) string { return keep(file.Line(at)) },
		Mask:     func(s string) string { return keep(key.masker.maskLines("", s, found)) },
		MaskPart: func(s string) string {
			own := key.masker.withoutAllowed(secrets.Find(f.Name, strings.Split(s, "\n")))
			return keep(key.masker.maskLines(f.Name, s, append(own, found...)))
		},
		IsCopy: func(doc string) bool { return len(index.matches(f.Name, strings.Split(doc, "\n"))) > 0 },
	})
	if n := f.Saved.Decoded.Notebook; n != nil {
		out.showCells(n, zones, index, func(s string) string { return keep(key.masker.maskLines(outputName, s, found)) })
	} else if out.HasCopies {
		keepJSON(out.Page)
	}
	out.Page.Series = r.cache.pageTrees.Series(f.Name)
	for _, m := range f.Masks {
		// Only a token that the model can see may turn into its value.
		if _, known := out.Masks[m.Token]; !known && inAny(out.Page.Rows, m.Token) {
			out.Masks[m.Token] = m
		}
	}
	slot.Store(out)
	return out, nil
}

// finder returns a Finder for the given spans of a file. On first use it parses as little as it can.
func (c *Concealer) finder(name string, lines []string, spans []text.Span) syntax.Finder {
	if hollow.Applies(name) {
		return hollow.Around(name, lines, spans)
	}
	return c.RealTrees(name).Exact(lines)
}

func concealedSpans(zones []zone.Zone) (spans []text.Span) {
	for _, z := range zones {
		if z.Level.Concealed() {
			spans = append(spans, z.Span)
		}
	}
	return spans
}

// keepJSON turns the markers of a JSON file into strings, so that one that quotes concealed code still parses.
func keepJSON(p *page.Page) {
	var markers []int
	for _, seg := range p.Concealed() {
		if seg.Around == nil {
			markers = append(markers, p.RowsOf(seg.Span).Start)
		}
	}
	p.Rows = stub.AsJSON(p.Path, p.Rows, markers)
}

func inAny(rows []string, s string) bool {
	return slices.ContainsFunc(rows, func(row string) bool { return strings.Contains(row, s) })
}
