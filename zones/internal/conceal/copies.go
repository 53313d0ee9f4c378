package conceal

import (
	"fmt"
	"hash/maphash"
	"maps"
	"slices"
	"strings"
	"sync"

	"cordon/zones/internal/anchor"
	"cordon/zones/internal/copies"
	"cordon/zones/internal/ledger"
	"cordon/zones/internal/notebook"
	"cordon/zones/internal/page"
	"cordon/zones/internal/syntax"
	"cordon/zones/internal/text"
	"cordon/zones/internal/zone"
)

// A copyIndex recognises all that the user has concealed or closed.
type copyIndex struct {
	*copies.Index
	// sources are the texts that it knows, and origins names the file of each.
	sources []copies.Source
	origins []string
	number  uint64
	// inNotebooks is Index without the outputs of concealed cells, and outputs has each of those. Cells put out much
	// that is alike, so in a notebook only the very same output counts as a copy.
	inNotebooks *copies.Index
	outputs     map[string]bool

	// found caches the copies in recent texts, by hash, since an agent looks at the same files again and again.
	// mu guards it. It is never stale, because an index does not change.
	mu    sync.Mutex
	found map[uint64][]copies.Match
}

const maxFound = 20_000

var seed = maphash.MakeSeed()

// serial tells x, which may be nil, from the project's other indexes without keeping it in memory.
func (x *copyIndex) serial() uint64 {
	if x == nil {
		return 0
	}
	return x.number
}

// A copyCache has the latest index. mu guards it. It is stale once key, a hash of its sources, changes.
type copyCache struct {
	mu    sync.Mutex
	key   uint64
	index *copyIndex
}

// Conceals reports whether the project has any concealed or closed text. It makes the index of copies.
func (r *Renderer) Conceals() (bool, error) {
	index, err := r.index()
	return err == nil && len(index.origins) > 0, err
}

func (r *Renderer) copyIndex() (*copyIndex, error) {
	closed, err := r.closedFiles()
	if err != nil {
		return nil, err
	}
	s, c := r.Snapshot, &r.cache.copies
	c.mu.Lock()
	defer c.mu.Unlock()
	var key maphash.Hash
	key.SetSeed(seed)
	var sources []copies.Source
	add := func(abs string, source copies.Source) {
		source.Name, _ = s.Root.Rel(abs)
		sources = append(sources, source)
		key.WriteString(source.Name)
	}
	for _, abs := range s.TrackedPaths() {
		file := s.Tracked[abs]
		name, _ := s.Root.Rel(abs)
		for _, f := range slices.Compact([]*ledger.File{file.Saved.File, file.File}) {
			for _, source := range r.cache.sourcesOf(name, f) {
				add(abs, source)
			}
			for _, z := range f.Zones {
				if z.Level.Concealed() {
					fmt.Fprint(&key, z.ID, z.Level, z.Docs, z.Key)
					for _, line := range z.Text {
						key.WriteString(line)
					}
					maphash.WriteComparable(&key, file.Saved)
				}
			}
		}
		// Nobody knows which lines of a doubtful file are concealed, so none may leave by a copy.
		if file.Saved.Exists && file.Doubtful() {
			add(abs, wholeSource(withOutputs(file.Saved)))
			maphash.WriteComparable(&key, file.Saved)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(closed)) {
		abs, file := s.Root.Abs(name), closed[name]
		texts := append(slices.Clip(file.Past), ruledText{file.Lines, file.Concealed})
		// Unsaved text is concealed too. While it does not parse, the saved text has to do.
		if d := s.Tracked[abs]; file.Ruled && d.Open && !slices.Equal(d.Lines, file.Lines) {
			if unsaved := newRuledText(s.Project, abs, d.Lines); unsaved.Concealed != nil {
				texts = append(texts, unsaved)
				key.WriteString(strings.Join(d.Lines, "\n"))
			}
		}
		for _, t := range texts {
			add(abs, t.source(abs))
		}
		fmt.Fprint(&key, file.Digest, file.Ruled)
	}
	if sum := key.Sum64(); c.index == nil || c.key != sum {
		x := &copyIndex{number: c.index.serial() + 1, found: map[uint64][]copies.Match{}, outputs: map[string]bool{}}
		code := slices.Clip(sources)
		for _, abs := range s.TrackedPaths() {
			for _, output := range concealedOutputs(s.Tracked[abs]) {
				add(abs, wholeSource(output))
				x.outputs[strings.Join(output, "\n")] = true
			}
		}
		x.Index, x.sources = copies.NewIndex(sources), sources
		if x.inNotebooks = x.Index; len(x.outputs) > 0 {
			x.inNotebooks = copies.NewIndex(code)
		}
		for _, source := range sources {
			x.origins = append(x.origins, source.Name)
		}
		c.key, c.index = sum, x
	}
	return c.index, nil
}

func wholeSource(lines []string) copies.Source {
	return copies.Source{Lines: lines, Hidden: []text.Span{{End: len(lines)}}}
}

// signaturesOf returns what each of spans shows as an interface. The first call works that out for all of them, so that
// the text is parsed once and its tree is not kept.
func signaturesOf(spans []text.Span, zones []zone.Zone, finder func() syntax.Finder) func(text.Span) []string {
	all := sync.OnceValue(func() map[text.Span][]string {
		shown, find := map[text.Span][]string{}, finder()
		for _, span := range spans {
			tree, inTree := find(span)
			shown[span], _ = tree.Signatures(inTree)
			for _, doc := range page.Docs(tree, inTree, span, zones) {
				shown[span] = append(shown[span], strings.Split(doc, "\n")...)
			}
		}
		return shown
	})
	return func(span text.Span) []string { return all()[span] }
}

// sourcesOf returns the concealed zones of a file as one source, and each text that they once had as another.
func (c *Concealer) sourcesOf(name string, f *ledger.File) (sources []copies.Source) {
	placed := copies.Source{Lines: f.Lines}
	placed.Documented = slices.ContainsFunc(f.Zones, func(z zone.Zone) bool { return z.Docs })
	if len(f.Authored) > 0 {
		placed.Lines = f.Compared() // The lines around a zone are compared too, so none of them may be the model's.
	}
	for _, z := range withHoles(name, f.Lines, f.Zones) {
		if !z.Level.Concealed() {
			continue
		} else if sharesLines(f.Lines, z) {
			sources = append(sources, valueSources(f.Lines, z)...)
			continue
		}
		texts := z.Past
		switch {
		case z.Span.Empty():
			texts = append(slices.Clone(texts), z.Text)
		case z.Level == zone.Interface:
			placed.Interfaces = append(placed.Interfaces, z.Span)
		default:
			placed.Hidden = append(placed.Hidden, z.Span)
		}
		if len(f.Authored) > 0 {
			copy(z.Span.Of(placed.Lines), z.Span.Of(f.Lines))
		}
		for _, lines := range texts {
			source := wholeSource(lines)
			if z.Level == zone.Interface {
				source = copies.Source{Lines: lines, Interfaces: source.Hidden,
					Signatures: signaturesOf(source.Hidden, nil, func() syntax.Finder { return syntax.Parse(name, lines).Find })}
			}
			if z.Level == zone.Interface && !z.Span.Empty() {
				source.Signatures = func(text.Span) []string { return placed.Signatures(z.Span) }
				source.Documented = placed.Documented
			}
			sources = append(sources, source)
		}
	}
	if len(placed.Hidden)+len(placed.Interfaces) > 0 {
		placed.Signatures = signaturesOf(placed.Interfaces, f.Zones, func() syntax.Finder {
			return c.finder(name, f.Lines, placed.Interfaces)
		})
		sources = append(sources, placed)
	}
	return sources
}

// find returns a zone for each copy among the candidates, which are some lines of the named file. Its From names the
// file that was copied. It is hidden, unless it copies an interface and can be one itself.
func (x *copyIndex) find(c *Concealer, name string, lines, candidates []string) (zones []zone.Zone) {
	matches := x.matches(name, candidates)
	var spans []text.Span
	for _, m := range matches {
		spans = append(spans, m.Span)
	}
	find := c.finder(name, lines, spans)
	for _, m := range matches {
		z := zone.Zone{Record: zone.Record{Level: zone.Hidden}, Span: m.Span, From: x.origins[m.Source]}
		signatures := func() []string {
			tree, span := find(m.Span)
			shown, _ := tree.Signatures(span)
			return shown
		}
		if m.MayShow(signatures) {
			z.Level = zone.Interface
		}
		zones = append(zones, z)
	}
	return zones
}

func (x *copyIndex) matches(name string, lines []string) []copies.Match {
	var hash maphash.Hash
	hash.SetSeed(seed)
	hash.WriteString(name + "\n")
	for _, line := range lines {
		hash.WriteString(line)
		hash.WriteByte('\n')
	}
	x.mu.Lock()
	matches, known := x.found[hash.Sum64()]
	x.mu.Unlock()
	if known {
		return matches
	}
	if notebook.Named(name) || name == outputName {
		matches = x.inNotebooks.Find(name, lines)
	} else {
		matches = x.Find(name, lines)
	}
	x.mu.Lock()
	defer x.mu.Unlock()
	if len(x.found) == maxFound {
		clear(x.found)
	}
	x.found[hash.Sum64()] = matches
	return matches
}

// copyCandidates returns the lines of f, with those that cannot be a copy left blank.
func copyCandidates(f *ledger.File) []string {
	lines := f.Compared()
	blankConcealed(lines, f.Zones)
	if len(f.Released) > 0 {
		for i, line := range lines {
			if slices.Contains(f.Released, anchor.Normal(line)) {
				lines[i] = ""
			}
		}
	}
	return lines
}

func blankConcealed(lines []string, zones []zone.Zone) {
	for _, z := range zones {
		if z.Level.Concealed() {
			clear(z.Span.Of(lines))
		}
	}
}
