package locks

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"cordon/zones/display"
	"cordon/zones/internal/ledger"
	"cordon/zones/internal/policy"
	"cordon/zones/internal/project"
	"cordon/zones/internal/store"
	"cordon/zones/internal/tree"
	"cordon/zones/internal/zone"
)

// A Release is something that the user has opened to the model, and can take back.
type Release struct {
	ID int `json:"id"`
	// Time is zero if it is not known.
	Time time.Time `json:"time,omitzero"`
	// Path is the file, folder or pattern. It is empty for a value whose file is not known.
	Path string `json:"path"`
	// What describes the release in one line, with the lines as they were then. It holds no secret.
	What string `json:"what"`
}

// A record is a release as the state folder keeps it.
type record struct {
	Release
	// Zones is set if the release has an undo, which is in a file of its own because it holds the file's whole text.
	Zones bool `json:"zones,omitempty"`
	// Rules are those that were removed, or the one that opened the path.
	Rules []relativeRule `json:"rules,omitempty"`
	// Copies are normalised lines that no longer count as a copy, and Values are no longer masked.
	Copies []string `json:"copies,omitempty"`
	Values []string `json:"values,omitempty"`
	// CopiesIn is Copies for a release in several files, by their names.
	CopiesIn map[string][]string `json:"copies_in,omitempty"`
	// Policy has the limits that the project.toml at Path no longer stated.
	Policy *policy.Policy `json:"policy,omitempty"`
}

// A relativeRule is a tree.Held whose base is a path from the project's root.
type relativeRule struct {
	Base string    `json:"base"`
	Rule zone.Rule `json:"rule"`
	Open bool      `json:"open,omitempty"`
}

func (u User) relative(h tree.Held) relativeRule {
	base, _ := u.Root.Rel(string(h.Base))
	return relativeRule{base, h.Rule, h.Open}
}

func (u User) held(r relativeRule) tree.Held {
	return tree.Held{Base: store.Store(u.Root.Abs(r.Base)), Rule: r.Rule, Open: r.Open}
}

const openedHere = ": opened on this machine"

// standing reports whether r made an exception that holds until it is taken back. Such a record is never forgotten.
func (r record) standing() bool {
	return len(r.Copies)+len(r.CopiesIn)+len(r.Values) > 0 || len(r.Rules) > 0 && r.Rules[0].Open
}

// copies returns the lines of the named file that r released from counting as a copy.
func (r record) copies(name string) []string {
	if r.CopiesIn == nil && r.Path == name {
		return r.Copies
	}
	return r.CopiesIn[name]
}

// A releaseLog has the project's releases, the earliest first.
type releaseLog struct {
	LastID  int      `json:"last_id"`
	Records []record `json:"records"`
}

// maxReleases is how many releases of zones and rules are kept.
const maxReleases = 200

func (u User) logName() string { return u.StateName("releases.json") }

func (u User) undoName(id int) string {
	return u.StateName(filepath.Join("releases", fmt.Sprint(id, ".json")))
}

// reviseLog adds to tx the writes that make a change to the log.
func (u User) reviseLog(tx *ledger.Tx, change func(*releaseLog)) error {
	var log releaseLog
	if err := u.State.Load(u.logName(), &log); err != nil {
		return err
	}
	change(&log)
	tx.Writes = append(tx.Writes, u.State.Put(u.logName(), log))
	return nil
}

func (log *releaseLog) add(r *record) {
	log.LastID++
	r.ID = log.LastID
	log.Records = append(log.Records, *r)
}

// write adds to tx the writes that record a release. If it has an ID already, only the record itself is renewed.
func (u User) write(tx *ledger.Tx, r *record, how *undo) error {
	return u.reviseLog(tx, func(log *releaseLog) {
		if i := slices.IndexFunc(log.Records, func(old record) bool { return old.ID == r.ID }); i >= 0 {
			log.Records[i] = *r
			return
		}
		r.Time, r.Zones = time.Now().Truncate(time.Second), how != nil && len(how.Before)+len(how.Lost) > 0
		if log.add(r); r.Zones {
			tx.Writes = append(tx.Writes, u.State.Put(u.undoName(r.ID), how))
		}
		if passing := slices.DeleteFunc(slices.Clone(log.Records), record.standing); len(passing) > maxReleases {
			u.forget(tx, log, passing[0].ID)
		}
	})
}

func (u User) forget(tx *ledger.Tx, log *releaseLog, id int) {
	log.Records = slices.DeleteFunc(log.Records, func(r record) bool { return r.ID == id })
	tx.Writes = append(tx.Writes, u.State.Drop(u.undoName(id)))
}

// Releases returns what the user has released and can take back, the latest first.
func (u User) Releases() ([]Release, error) {
	s, err := u.Snapshot()
	if err != nil {
		return nil, err
	}
	records, err := u.records(s)
	releases := []Release{}
	for _, r := range records {
		releases = append(releases, r.Release)
	}
	return releases, err
}

// releasesOf returns the releases that bear on one file. A log that cannot be read is reported when it is listed.
func (u User) releasesOf(s *project.Snapshot, f *project.Source) []Release {
	records, _ := u.records(s)
	return u.bearingOn(records, f.Name, f.Document)
}

func (u User) bearingOn(records []record, name string, f project.Document) (releases []Release) {
	covers := func(r relativeRule) bool { return u.held(r).Covers(f.Abs) }
	isHere := func(value string) bool {
		return slices.ContainsFunc(f.Lines, func(line string) bool { return strings.Contains(line, value) })
	}
	for _, r := range records {
		if r.Path == name || r.CopiesIn[name] != nil ||
			slices.ContainsFunc(r.Rules, covers) || slices.ContainsFunc(r.Values, isHere) {
			releases = append(releases, r.Release)
		}
	}
	return releases
}

// records returns the releases that can be taken back, the latest first. Each exception that stands has one, though
// it may have come by another way: from an earlier Cordon, from another checkout, or with a file that was renamed.
func (u User) records(s *project.Snapshot) ([]record, error) {
	standing, err := u.exceptions(s)
	if err != nil {
		return nil, err
	}
	var log releaseLog
	if err := u.State.Load(u.logName(), &log); err != nil {
		return nil, err
	}
	if len(log.unrecorded(standing)) > 0 {
		err = u.Ledger.Update(func(tx *ledger.Tx) error {
			return u.reviseLog(tx, func(current *releaseLog) {
				for _, r := range current.unrecorded(standing) {
					current.add(&r)
				}
				log = *current
			})
		})
	}
	records := slices.DeleteFunc(log.Records, func(r record) bool {
		return r.standing() && !r.Zones && !slices.ContainsFunc(standing, r.shares)
	})
	slices.SortFunc(records, func(a, b record) int { return cmp.Or(b.Time.Compare(a.Time), b.ID-a.ID) })
	return records, err
}

// exceptions returns a record, with no ID, for each opened path, each allowed value and each file's released copies.
func (u User) exceptions(s *project.Snapshot) (records []record, err error) {
	for _, h := range s.Rules() {
		if name := u.RulePath(h); h.Open {
			records = append(records,
				record{Release: Release{Path: name, What: name + openedHere}, Rules: []relativeRule{u.relative(h)}})
		}
	}
	files := maps.Collect(s.TrackedInside)
	maps.DeleteFunc(files, func(_ string, d project.Document) bool { return len(d.Saved.Released) == 0 || !d.Exists() })
	for _, name := range slices.Sorted(maps.Keys(files)) {
		records = append(records,
			record{Release: Release{Path: name, What: name + ": copies"}, Copies: files[name].Saved.Released})
	}
	values, err := u.Concealer.Allowed()
	for _, value := range slices.Compact(slices.Sorted(slices.Values(values))) {
		what := display.Short(value, 4) + ": not a secret"
		records = append(records, record{Release: Release{What: what}, Values: []string{value}})
	}
	return records, err
}

// shares reports whether r made any of the exception e.
func (r record) shares(e record) bool {
	return overlap(r.Values, e.Values) || overlap(r.Rules, e.Rules) || overlap(r.copies(e.Path), e.Copies)
}

func overlap[T comparable](a, b []T) bool {
	return slices.ContainsFunc(a, func(item T) bool { return slices.Contains(b, item) })
}

// unrecorded returns those of the exceptions, or the parts of them, that no record made.
func (log *releaseLog) unrecorded(exceptions []record) (missing []record) {
	for _, e := range exceptions {
		for _, r := range log.Records {
			if r.shares(e) {
				e.Values, e.Rules = nil, nil
				e.Copies = slices.DeleteFunc(slices.Clone(e.Copies), func(line string) bool {
					return slices.Contains(r.copies(e.Path), line)
				})
			}
		}
		if e.standing() {
			missing = append(missing, e)
		}
	}
	return missing
}
