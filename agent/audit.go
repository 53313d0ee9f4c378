package agent

import (
	"net/url"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"cordon/agent/internal/audit"
	"cordon/agent/internal/journal"
	"cordon/zones"
)

// An AuditReport says what is concealed, what was sent, and whether any text is both. Its JSON is what
// `cordon audit --json` prints, and its methods Text and HTML give the other forms.
type AuditReport = audit.Report

// Audit reads the whole project and the journal of its repository. It sends nothing.
func Audit(project *zones.Project) (*AuditReport, error) {
	settings, err := loadFor(project)
	if err != nil {
		return nil, err
	}
	in := audit.Input{Name: filepath.Base(project.Root()), Time: time.Now()}
	in.Allowed = func(provider *url.URL) bool { return project.CheckProvider(provider) == nil }
	if in.Entries, err = Journal(project); err != nil {
		return nil, err
	}
	siblings, err := project.Siblings()
	if err != nil {
		return nil, err
	}
	in.Subfolder = slices.ContainsFunc(siblings, func(s zones.Sibling) bool { return !filepath.IsLocal(s.Up) })
	if in.Policy, err = project.Policy(); err != nil {
		return nil, err
	}
	if in.Survey, err = project.Survey(settings.Words, audit.Paths(in.Entries)); err != nil {
		return nil, err
	}
	return audit.Make(in)
}

// A JournalFilter picks entries of the journal. A field that is not set lets all of them pass.
type JournalFilter struct {
	// File is a file or a folder, from the root. It picks the requests that hold it, and the refused edits of it.
	File string
	// Text must be in the recorded bytes, however JSON escapes it there, or in the entry's detail or task.
	Text string
	Run  string
	// Since is the earliest time, and Before is just past the latest.
	Since, Before time.Time
}

// Entries returns the entries of the project's repository that f picks, oldest first.
// unsearched counts the requests that only Text kept out, and whose bytes have expired.
func (f JournalFilter) Entries(project *zones.Project) (picked []Entry, unsearched int, err error) {
	entries, err := Journal(project)
	if err != nil {
		return nil, 0, err
	}
	spellings := []string{f.File}
	if f.File != "" {
		if spellings, err = spellingsOf(project, f.File); err != nil {
			return nil, 0, err
		}
	}
	picked = []Entry{}
	for _, e := range entries {
		if f.Run != "" && e.Run != f.Run || e.Time.Before(f.Since) || !f.Before.IsZero() && !e.Time.Before(f.Before) ||
			f.File != "" && !concerns(e, spellings) {
			continue
		}
		found := strings.Contains(e.Detail, f.Text) || strings.Contains(e.Path, f.Text) || strings.Contains(e.Task, f.Text)
		if !found {
			body, kept, err := journal.Bytes(e)
			if err != nil {
				return nil, 0, err
			} else if found = holds(body, f.Text); !kept && e.Kind == journal.Request {
				unsearched++
			}
		}
		if found {
			picked = append(picked, e)
		}
	}
	return picked, unsearched, nil
}

// spellingsOf returns a path as it is, and with tokens for listed words. The journal may have either.
func spellingsOf(project *zones.Project, name string) ([]string, error) {
	view, err := View(project)
	if err != nil {
		return nil, err
	}
	masked, err := view.Spelling(name)
	return []string{name, masked}, err
}

// concerns reports whether e names a file at or under any of paths.
func concerns(e Entry, paths []string) bool {
	under := func(name string) bool {
		return name != "" && slices.ContainsFunc(paths, func(p string) bool {
			return p == "." || strings.HasPrefix(path.Clean(name)+"/", p+"/")
		})
	}
	return under(e.Path) || slices.ContainsFunc(e.Files, func(f journal.File) bool { return under(f.Path) })
}

// holds reports whether body has text, as it is or inside up to two layers of JSON.
func holds(body []byte, text string) bool {
	var inside func(s string, layers int) bool
	inside = func(s string, layers int) bool {
		if found := strings.Contains(s, text); found || layers == 0 || !strings.HasPrefix(s, "{") {
			return found
		}
		texts := journal.Texts([]byte(s))
		return slices.ContainsFunc(slices.Concat(texts[:]...), func(s string) bool { return inside(s, layers-1) })
	}
	return inside(string(body), 2)
}
