package agent

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"cordon/agent/replay"
)

// converseOn plays the runs as the turns of a chat that is reopened for each. The user mentions and opens files,
// closed ones too, declines or applies and undoes, inserts a guess, and goes back.
// It returns the requests.
func converseOn(t *testing.T, w *twin, seed uint64, runs [][]replay.Turn, guesses []string) [][]byte {
	project, r := w.open(t), rand.New(rand.NewPCG(seed, 4))
	fakeNpm(t, project.Root())
	server := script(t, []string{"openai", "anthropic"}[seed%2], slices.Concat(runs...)...)
	paths := append([]string{"a.py", "lib", "lib/b.py", "core", "core/fee.py", "closed", "sub", "."}, closedFiles...)
	pick := func(from []string) string { return from[r.IntN(len(from))] }
	chat := Chat{ID: "a"}
	for i := range runs {
		talk, err := OpenTalk(project, chat)
		must(t, err)
		typed := []string{"Look at"}
		for range 6 {
			typed = append(typed, "@"+pick(paths), "@"+pick(paths)+"#"+nameIn(pick(w.visible)), "@a.py#"+nameIn(pick(guesses)))
		}
		next := task(t, talk.Session, strings.Join(typed, " "))
		next.Unchecked, next.Open, next.Cursor, next.Folder = true, pick(paths), r.IntN(9), pick(paths)
		_, err = talk.Turn(t.Context(), chat, next, func(e Event) { chat.Events = append(chat.Events, e) })
		must(t, err)
		must(t, SaveChat(project, chat))
		_, _ = Insert(project, "a.py", 1+r.IntN(12), 12, false, pick(guesses))
		if i == 0 && seed%4 < 2 {
			_, err = project.Discard()
			must(t, err)
		} else if i == 0 {
			approve(t, project)
			_, _ = project.Undo("", nil) // Nothing may have been applied.
		}
		chat, err = LoadChat(project, chat.ID)
		must(t, err)
		if i == 1 && seed%2 == 0 {
			chat, err = GoBack(project, chat, 2, func(string) bool { return true }, nil)
			must(t, err)
		}
	}
	return server.Requests()
}

func TestTwoSuchProjectsGiveTheSameRequestsInAChat(t *testing.T) {
	forSeeds(t, 7001, 1, func(t *testing.T, seed uint64) string {
		a, b, guesses, runs := twins(t, seed, "")
		requests := converseOn(t, a, seed, runs, guesses)
		has(t, string(bytes.Join(requests, nil)), "The user mentions")
		has(t, string(requests[len(requests)-1]), "Done.")
		return firstDifference(requests, converseOn(t, b, seed, runs, guesses))
	})
}
