package agent

import (
	"path/filepath"

	"cordon/agent/internal/journal"
	"cordon/zones"
)

// An Entry is a request, a refusal, a command, a fetch or an install in the journal. Its JSON is that of `cordon log --json`.
type Entry = journal.Entry

func openJournal(stateDir string) *journal.Journal {
	return journal.Open(filepath.Join(stateDir, "journal"))
}

// Journal returns the project's entries, oldest first.
func Journal(project *zones.Project) ([]Entry, error) {
	return openJournal(project.StateDir()).Entries()
}

// Sent returns the exact bytes of the request with the given entry ID.
func Sent(project *zones.Project, id int) ([]byte, error) {
	return openJournal(project.StateDir()).Body(id)
}

// Apply is review.Apply that also journals the changes which it drops.
func Apply(project *zones.Project, review *zones.Review, editor zones.Editor) (applied int, err error) {
	if applied, err = review.Apply(editor); err != nil {
		return 0, err
	}
	for _, dropped := range review.Dropped {
		entry := Entry{Run: review.Run, Kind: journal.Refusal, Path: dropped.Path, Detail: "Refused at review: " + dropped.Why}
		if _, err := openJournal(project.StateDir()).Add(entry, nil); err != nil {
			return applied, err
		}
	}
	return applied, nil
}
