package agent

import (
	"encoding/json"
	"strings"
	"testing"

	"cordon/zones"
)

func labels(t *testing.T, project *zones.Project) (all string) {
	entries, err := Journal(project)
	must(t, err)
	for _, e := range entries {
		all += e.Label() + "\n"
	}
	return all
}

func TestEachRequestSaysWhatItWasFor(t *testing.T) {
	newMachine(t)
	project := newProject(t, map[string]string{"a.py": "x = 1\ny = 2\n"})
	useReviewer(t, says("LGTM"))
	script(t, "openai", turn(call("write_file", "path", "b.txt", "content", "b\n")), says("Done."),
		says("Nothing."), says("Two names."), says("3"), turn(call("ping")))
	s := openSession(t, project)
	_, err := s.Run(t.Context(), task(t, s, "Greet\nacme."), ignore)
	must(t, err)
	edit := task(t, s, "Tidy.")
	edit.Path, edit.Start, edit.End, edit.Unchecked = "a.py", 1, 1, true
	_, err = s.Run(t.Context(), edit, ignore)
	must(t, err)
	_, err = Explain(t.Context(), project, "a.py", 1, 2)
	must(t, err)
	_, err = NewSuggester(project).Suggest(t.Context(), "a.py", 1, 5)
	must(t, err)
	must(t, s.Probe(t.Context()))
	has(t, labels(t, project), "task: Greet masked_", "review: Greet masked_", "not acme",
		"\ninline edit: Tidy.\nexplanation: a.py:1-2\nsuggestion: a.py:2\nset-up: try a tool call\n")
}

func TestAnAuditHasNoTask(t *testing.T) {
	newMachine(t)
	project := newProject(t, map[string]string{"a.py": "x = 1\n"})
	script(t, "openai", says("Done."))
	s := openSession(t, project)
	text, err := s.Screen("Prepare the takeover of acme.", func([]zones.Finding) zones.Choice { return zones.Send })
	must(t, err)
	_, err = s.Run(t.Context(), Task{Text: text}, ignore)
	must(t, err)
	has(t, labels(t, project), "takeover of acme")

	report, err := Audit(project)
	must(t, err)
	data, err := json.Marshal(report)
	must(t, err)
	page, err := report.HTML()
	must(t, err)
	has(t, strings.Join([]string{report.Text(), string(data), page}, "\n"), "not takeover", "not acme")
}
