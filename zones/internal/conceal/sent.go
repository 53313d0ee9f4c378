package conceal

import (
	"cmp"
	"maps"
	"slices"
	"sync"

	"cordon/zones/internal/ledger"
	"cordon/zones/internal/page"
	"cordon/zones/internal/policy"
	"cordon/zones/internal/secrets"
	"cordon/zones/internal/tree"
	"cordon/zones/internal/zone"
)

// A sentLog is what one conversation has been sent, and under which locks. mu guards it.
type sentLog struct {
	mu sync.Mutex
	// begun is set by the first Reader, and rules are the rules that concealed paths for every Reader.
	begun bool
	rules []tree.Held
	// listed has the words that were masked for every Reader.
	listed policy.Policy
	// allowed are the values that were no secrets for any Reader.
	allowed []string
	// files has each file by the name that the model knows.
	files map[string]*sentFile
	// words has the listed word for each token that the model has been shown.
	words map[string]secrets.Mask
	// mirrored is set once a command has had the whole view.
	mirrored *Mirrored
}

// Sent is a file of which a model has been sent all or part.
type Sent struct {
	Path string
	// Concealed is the number of its lines that were markers.
	Concealed int
}

type sentFile struct {
	Sent
	// Name is the real one. Zones are the IDs of the concealed zones, and Markers is how many markers there were.
	Name    string
	Zones   []string
	Markers int
	// Created is set for a file that the model made. The model must not learn whether a closed file has that name.
	Created bool
}

// Sent returns the files that the conversation has been sent, sorted.
func (c *Conversation) Sent() (files []Sent) {
	c.sent.mu.Lock()
	defer c.sent.mu.Unlock()
	for _, name := range slices.Sorted(maps.Keys(c.sent.files)) {
		files = append(files, c.sent.files[name].Sent)
	}
	return files
}

// Withdrawn reports whether the user has concealed, closed or listed anything that may have been sent, and if so it
// empties the log. It compares locks and never text, so the answer tells the model nothing.
func (c *Conversation) Withdrawn() (bool, error) {
	log := &c.sent
	log.mu.Lock()
	defer log.mu.Unlock()
	if !log.begun {
		return false, nil
	}
	r, err := c.Renderer()
	if err != nil {
		return false, err
	}
	allowed, err := c.Concealer.Allowed()
	if err != nil {
		return false, err
	}
	withdrawn := gained(log.rules, r.Snapshot.Concealing()) || gained(allowed, log.allowed) ||
		!(policy.Policy{Words: r.Words()}).Beyond(log.listed).Empty() ||
		log.mirrored != nil && log.mirrored.Withdrawn(r.Snapshot)
	for _, file := range log.files {
		if withdrawn {
			break
		} else if withdrawn, err = file.withdrawn(r); err != nil {
			return false, err
		}
	}
	if withdrawn {
		log.files, log.mirrored, log.allowed, log.begun = nil, nil, nil, false
	}
	return withdrawn, nil
}

func (was *sentFile) withdrawn(r *Renderer) (bool, error) {
	f, err := r.Snapshot.Source(was.Name)
	switch {
	case err != nil:
		return false, err
	case f.Verdict.Unparsed:
		return gained(was.Zones, concealedIDs(f.File)), nil
	case !f.Visible():
		return f.Closed() && !was.Created, nil
	case was.Created && len(f.Authored) == 0:
		return false, nil // The model's file was not applied, so this is some other one.
	case f.Verdict.Level == zone.Interface:
		return gained(was.Zones, concealedIDs(f.File)), nil // A new function there has a new marker, and was never sent.
	}
	zones, err := r.Zones(f)
	return page.Markers(zones) > was.Markers || gained(was.Zones, concealedIDs(f.File)), err
}

// gained reports whether now has an item that was lacks.
func gained[T comparable](was, now []T) bool {
	return slices.ContainsFunc(now, func(item T) bool { return !slices.Contains(was, item) })
}

func concealedIDs(f *ledger.File) (ids []string) {
	for _, z := range f.Zones {
		if z.Level.Concealed() {
			ids = append(ids, z.ID)
		}
		if z.ConcealsDocs() { // A store can turn documentation off, and keep the ID.
			ids = append(ids, z.ID+" docs")
		}
	}
	return ids
}

// begin notes what a new Reader may show.
func (log *sentLog) begin(r *Renderer, allowed []string) {
	log.mu.Lock()
	defer log.mu.Unlock()
	rules, listed := r.Snapshot.Concealing(), policy.Policy{Words: r.Words()}
	if log.begun {
		if added := listed.Beyond(log.listed); !added.Empty() {
			listed = listed.Beyond(added)
		}
		rules = slices.DeleteFunc(rules, func(h tree.Held) bool { return !slices.Contains(log.rules, h) })
	}
	log.rules, log.listed, log.begun = rules, listed, true
	log.allowed = slices.Compact(slices.Sorted(slices.Values(append(allowed, log.allowed...))))
}

// add counts a file as sent. Only what was concealed every time counts as never shown.
func (log *sentLog) add(h *Handle) {
	log.learn(slices.Collect(maps.Values(h.Masks)))
	// Once a new file is applied, the user can lock it.
	now := &sentFile{Sent: Sent{Path: h.Name}, Name: cmp.Or(h.Change.From, h.Change.To), Created: h.Source == nil}
	if h.Source != nil {
		now.Zones = concealedIDs(h.Source.File)
	}
	for _, seg := range h.Base.Concealed() {
		now.Markers, now.Concealed = now.Markers+1, now.Concealed+seg.Span.Len()
	}
	log.mu.Lock()
	defer log.mu.Unlock()
	if was, ok := log.files[now.Path]; ok {
		now.Markers = min(now.Markers, was.Markers)
		now.Zones = slices.DeleteFunc(now.Zones, func(id string) bool { return !slices.Contains(was.Zones, id) })
	} else if log.files == nil {
		log.files = map[string]*sentFile{}
	}
	log.files[now.Path] = now
}

// learn remembers the listed words among masks.
func (log *sentLog) learn(masks []secrets.Mask) {
	for _, m := range masks {
		if m.Word {
			log.mu.Lock()
			log.words[m.Token] = m
			log.mu.Unlock()
		}
	}
}

// word returns the listed word that token stands for.
func (log *sentLog) word(token string) (secrets.Mask, bool) {
	log.mu.Lock()
	defer log.mu.Unlock()
	mask, ok := log.words[token]
	return mask, ok
}
