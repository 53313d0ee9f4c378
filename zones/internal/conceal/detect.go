package conceal

import (
	"cmp"
	"slices"
	"sync"
	"time"

	"cordon/zones/internal/copies"
	"cordon/zones/internal/project"
	"cordon/zones/internal/secrets"
	"cordon/zones/internal/text"
	"cordon/zones/internal/zone"
)

// This file tells the user, never a model, what is concealed in a file though nobody locked it.

// A Secret is a masked value, with its line from 0 and the row that the model gets for that.
type Secret struct {
	Line              int
	Value, Token, Row string
}

// Secrets returns the values that the page masks, without listed words.
func (r *Rendered) Secrets() (found []Secret) {
	for i, row := range r.Page.Rows {
		for _, token := range secrets.Tokens(row) {
			if mask, ok := r.Masks[token]; ok && !mask.Word {
				found = append(found, Secret{r.Page.Lines[i], mask.Value, token, row})
			}
		}
	}
	return found
}

// SecretsAlone returns the secrets that the visible lines of d give away by themselves. It looks at no other file.
func (c *Concealer) SecretsAlone(name string, d project.Document) (found []Secret, err error) {
	key, keyErr := c.Project.State.Key()
	allowed, err := c.Allowed()
	if err := cmp.Or(keyErr, err); err != nil || !d.Exists() {
		return nil, err
	}
	m, lines := &masker{allowed: allowed}, d.Compared()
	blankConcealed(lines, d.Zones)
	lines = escaped(lines)
	values, keys := m.withoutAllowed(secrets.Find(name, lines)), m.withoutAllowed(c.scans.keys())
	known := append(slices.DeleteFunc(slices.Clone(values), secrets.IsOrdinary), keys...)
	file := secrets.NewMasker(key, nil, known, keys...).File(name, lines, values)
	for i := range lines {
		row, masks := file.Line(i)
		for _, mask := range masks {
			found = append(found, Secret{i, mask.Value, mask.Token, row})
		}
	}
	return found, nil
}

// A lastDetection says that a saved file with no zones had neither copies nor secrets.
// It is stale once the file's stamp, the index of copies or the masker changes.
type lastDetection struct {
	stamp, index uint64
	masker       *masker
}

// Detect returns the file of e with its secrets, if it is visible and has copies or secrets. Otherwise f is nil.
func (r *Renderer) Detect(e project.Entry) (f *project.Source, found []Secret, err error) {
	key, err := r.pageKey(project.Document{})
	if err != nil {
		return nil, nil, err
	}
	now, settled := lastDetection{e.Stamp.Sum(e.Name), key.index, key.masker}, e.Stamp.Settled(time.Now())
	if last, _ := r.cache.detections.Load(e.Abs); !e.Tracked && last == now {
		return nil, nil, nil
	}
	if f, err = r.ReadableSource(e); f == nil {
		return nil, nil, err
	}
	rendered, err := r.Page(f, f.Open)
	if err != nil {
		return nil, nil, err
	}
	if found = rendered.Secrets(); len(found) > 0 || rendered.HasCopies {
		return f, found, nil
	}
	if settled && !e.Tracked && f.Empty() {
		r.cache.detections.Store(e.Abs, now)
	}
	return nil, nil, nil
}

// ReadableSource returns the file of e, or nil if that is closed or has no text of its own, as a link has not.
func (r *Renderer) ReadableSource(e project.Entry) (*project.Source, error) {
	if e.Stamp.Exists() && !e.Stamp.Regular() || r.Snapshot.Verdict(e.Name).Level == zone.Closed {
		return nil, nil
	}
	f, err := r.Snapshot.Source(e.Name)
	if err != nil || !f.Visible() || !f.Open && f.Saved.Unreadable != nil {
		return nil, err
	}
	return f, nil
}

// CopiesOf returns a function that finds the lines of a file which copy the files that from accepts. It leaves out a
// copy that repeats other concealed code too, since releasing it would release that.
func (r *Renderer) CopiesOf(from func(name string) bool) func(*project.Source) ([]text.Span, error) {
	others := sync.OnceValue(func() *copies.Index {
		index, _ := r.index() // The copies came from it.
		isPicked := func(s copies.Source) bool { return from(s.Name) }
		return copies.NewIndex(slices.DeleteFunc(slices.Clone(index.sources), isPicked))
	})
	return func(f *project.Source) (spans []text.Span, err error) {
		zones, err := r.Zones(f)
		for _, z := range zones {
			if z.ID == "" && z.From != "" && from(z.From) {
				spans = append(spans, z.Span)
			}
		}
		if len(spans) > 0 {
			for _, m := range others().Find(f.Name, copyCandidates(f.File)) {
				spans = slices.DeleteFunc(spans, m.Span.Overlaps)
			}
		}
		return spans, err
	}
}
