package zones

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"sync"
	"time"
	"unicode/utf8"

	"cordon/zones/internal/diff"
	"cordon/zones/internal/ledger"
	"cordon/zones/internal/secrets"
	"cordon/zones/internal/text"
	"cordon/zones/internal/tree"
	"cordon/zones/internal/zone"
)

// maxSecretSource is the largest file whose secrets are also masked in other files. Its own are masked at any size.
const maxSecretSource = 1 << 20

// notSecrets names the values that the user has said are no secrets.
const notSecrets = "not-secrets.json"

type secretCache struct {
	mu sync.Mutex
	// files has what was found in each saved file, by name.
	files map[string]scanned
	// last is the latest masker, for which pages have been remembered.
	last *masker
}

// scans are kept between processes, unless another build, with other rules, made them.
type scans struct {
	Program string             `json:"program"`
	Files   map[string]scanned `json:"files"`
}

type scanned struct {
	Size   int64    `json:"s"`
	Time   int64    `json:"t"`
	Values []string `json:"v,omitempty"`
}

// A masker masks the user's words, and the secrets of the whole project: one
// that an assignment gives away is as secret in the test that compares it.
type masker struct {
	*secrets.Masker
	allowed []string
	// known are the secrets of the whole project, sorted.
	known, words []string
}

func (s *survey) newMasker(words []string) (*masker, error) {
	key, err := s.state.Key()
	if err != nil {
		return nil, err
	}
	m := &masker{words: words}
	if err := s.state.Load(s.stateName(notSecrets), &m.allowed); err != nil {
		return nil, err
	}
	known, err := s.scanSaved()
	if err != nil {
		return nil, err
	}
	for abs, file := range s.tracked {
		if name, inside := s.root.Rel(abs); inside && file.exists() && !file.asSaved() {
			known = append(known, s.secretsIn(&s.memo(abs).secrets, name, file, nil, file.Compared)...)
		}
	}
	slices.Sort(known)
	m.known = m.secret(slices.Compact(known))
	c := &s.secrets
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.last == nil || !slices.Equal(c.last.known, m.known) || !slices.Equal(c.last.words, words) || !slices.Equal(c.last.allowed, m.allowed) {
		m.Masker, c.last = secrets.NewMasker(key, words, m.known), m
	}
	return c.last, nil
}

// asSaved reports whether scanSaved finds the secrets of a tracked file.
func (s snapshot) asSaved() bool {
	return !s.open && len(s.Authored) == 0 && len(s.saved.Data) <= maxSecretSource
}

// scanSaved returns the secrets in the files that are as they were saved, reading only those that have changed.
func (s *survey) scanSaved() (known []string, err error) {
	names, err := s.names(".")
	if err != nil {
		return nil, err
	}
	entries, _ := os.ReadDir(s.Root())
	for _, entry := range entries {
		if secrets.KeyFile(entry.Name()) { // usually git-ignored, and so not among names
			names = append(names, entry.Name())
		}
	}
	for abs := range s.tracked {
		if name, inside := s.root.Rel(abs); inside {
			names = append(names, name) // git may ignore it
		}
	}
	s.infos()
	c, stateName := &s.secrets, s.stateName("secrets.json")
	c.mu.Lock()
	defer c.mu.Unlock()
	if kept := (scans{}); c.files == nil && s.state.Load(stateName, &kept) == nil && kept.Program == program() {
		c.files = kept.Files
	}
	results := make([]scanned, len(names))
	inParallel(len(names), func(i int) {
		abs, info := s.root.Abs(names[i]), s.lstat(names[i])
		if file, tracked := s.tracked[abs]; tracked && !file.asSaved() || info == nil || info.Size() > maxSecretSource {
			return
		}
		now := scanned{Size: info.Size(), Time: info.ModTime().UnixNano()}
		if was := c.files[names[i]]; was.Size == now.Size && was.Time == now.Time {
			results[i] = was
			return
		}
		if tree.Reserved(names[i]) {
			return
		}
		if ledger.Recent(info, time.Now()) {
			now.Time = 0
		}
		now.Values = secrets.Find(names[i], escaped(s.ledger.Plain(abs).Lines))
		results[i] = now
	})
	files := make(map[string]scanned, len(names))
	for i, result := range results {
		if known = append(known, result.Values...); result.Time != 0 {
			files[names[i]] = result
		}
	}
	same := maps.EqualFunc(files, c.files, func(a, b scanned) bool { return a.Size == b.Size && a.Time == b.Time })
	if c.files = files; same {
		return known, nil
	}
	return known, s.state.Locked(func() error { return s.state.Commit(s.state.Put(stateName, scans{program(), files})) })
}

// found returns the secrets in the visible lines of f. The index has found its zones.
func (s *survey) found(f *source, zones []zone.Zone, index *copyIndex) (values []string) {
	s.secrets.mu.Lock()
	was, cached := s.secrets.files[f.name]
	s.secrets.mu.Unlock()
	if cached && len(zones) == 0 && !f.open && f.Empty() && was.Time == f.saved.Time.UnixNano() {
		return was.Values
	}
	values = slices.Clone(s.secretsIn(&s.memo(f.abs).visibleSecrets, f.name, f.snapshot, index, func() []string {
		lines := f.Compared()
		blankConcealed(lines, zones)
		return lines
	}))
	for _, mask := range f.Masks {
		if !mask.Word {
			values = append(values, mask.Value)
		}
	}
	return values
}

func (s *survey) secretsIn(memo *derived[[]string], name string, file snapshot, index *copyIndex, lines func() []string) []string {
	inert := func(before, after []string, h diff.Hunk) bool {
		return secrets.Inert(name, escaped(after), h.New.Start, h.New.End, escaped(h.Old.Of(before)))
	}
	return memo.get(file, index, lines, inert, func(lines []string) []string { return secrets.Find(name, escaped(lines)) })
}

// secret returns values without those that the user has allowed.
func (m *masker) secret(values []string) []string {
	return slices.DeleteFunc(slices.Clone(values), func(v string) bool { return slices.Contains(m.allowed, v) })
}

func escaped(lines []string) []string {
	if !slices.ContainsFunc(lines, func(line string) bool { return !utf8.ValidString(line) }) {
		return lines
	}
	out := make([]string, len(lines))
	for i, line := range lines {
		out[i] = text.Escape(line)
	}
	return out
}

// AllowSecret records that the values masked on one line are no secrets. They
// then go to the model as they are, from every file of the project.
func (p *Project) AllowSecret(path string, line int) error {
	report, err := p.Inspect(path)
	if err != nil {
		return err
	}
	var values []string
	for _, secret := range report.Secrets {
		if secret.Line == line {
			values = append(values, secret.Value)
		}
	}
	if len(values) == 0 {
		return fmt.Errorf("no secret is masked at %s:%d", report.Path, line)
	}
	return p.state.Locked(func() error {
		var allowed []string
		if err := p.state.Load(p.stateName(notSecrets), &allowed); err != nil {
			return err
		}
		return p.state.Commit(p.state.Put(p.stateName(notSecrets), append(allowed, values...)))
	})
}
