package agent

import (
	"path/filepath"

	"cordon/agent/internal/journal"
	"cordon/zones"
)

// An Entry is a request, a refusal, a command, a fetch, an install or a verdict.
// Its JSON is what `cordon log --json` prints.
type Entry = journal.Entry

func openJournal(project *zones.Project) *journal.Journal {
	j := journal.Open(filepath.Join(project.StateDir(), "journal"))
	j.Root = project.Root()
	j.Siblings = func() (siblings []journal.Sibling, err error) {
		projects, err := project.Siblings()
		for _, p := range projects {
			siblings = append(siblings, journal.Sibling{Dir: filepath.Join(p.StateDir, "journal"), Root: p.Root, Up: p.Up})
		}
		return siblings, err
	}
	j.Trace = func(body []byte) ([]journal.File, int) { return traceBody(project, body) }
	return j
}

// Journal returns the entries of the project's repository, oldest first.
func Journal(project *zones.Project) ([]Entry, error) { return openJournal(project).Entries() }

// Sent returns the exact bytes of the request with the given entry ID.
func Sent(project *zones.Project, id int) ([]byte, error) { return openJournal(project).Body(id) }

// recordRefusal journals that something which the named model wanted in a run was refused.
func recordRefusal(j *journal.Journal, run, model, path, why string) error {
	_, err := j.Add(Entry{Run: run, Kind: journal.Refusal, Model: model, Path: path, Detail: why}, nil)
	return err
}

// Apply calls review.Apply, and journals the changes that it drops.
func Apply(project *zones.Project, review *zones.Review, editor zones.Editor) (applied int, err error) {
	if applied, err = review.Apply(editor); err != nil {
		return 0, err
	}
	for _, d := range review.Dropped {
		if err := recordRefusal(openJournal(project), review.Run, "", d.Path, "Refused at review: "+d.Why); err != nil {
			return applied, err
		}
	}
	return applied, nil
}
