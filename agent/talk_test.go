package agent

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"cordon/agent/replay"
	"cordon/zones"
)

const (
	formula = "    rate = base_rate * 0.1375 + loyalty_years * surcharge_for(order.region)\n"
	feeFile = "def fee(order):\n    first = 1\n    return first\n\n\ndef rest(order):\n"
)

// reopenAndSay reopens a chat for one turn, and returns the first request. prepare may be nil.
func reopenAndSay(t *testing.T, project *zones.Project, chat *Chat, typed string, prepare func(*Talk, *Task),
	turns ...replay.Turn) string {
	t.Helper()
	server := script(t, "openai", turns...)
	talk, err := OpenTalk(project, *chat)
	must(t, err)
	next := task(t, talk.Session, typed)
	if next.Unchecked = true; prepare != nil {
		prepare(talk, &next)
	}
	_, err = talk.Turn(t.Context(), *chat, next, func(e Event) { chat.Events = append(chat.Events, e) })
	must(t, err)
	return string(server.Requests()[0])
}

func lacksFormula(t *testing.T, sent string) {
	t.Helper()
	if strings.Contains(sent, "0.1375") {
		t.Error("the reopened chat sent what is concealed now")
	}
}

func TestAReopenedChatLacksTextThatHasMovedUnderAnOlderLock(t *testing.T) {
	grown := strings.Replace(feeFile, "    return", formula+"    return", 1)
	other := strings.NewReplacer("first", "two").Replace
	for name, c := range map[string]struct {
		files map[string]string
		reply string
	}{
		"a zone that grew":         {map[string]string{"a.py": grown}, formula},
		"a zone in an unread file": {map[string]string{"a.py": feeFile, "b.py": other(grown)}, formula},
		"a closed folder":          {map[string]string{"a.py": "", "private/a.py": feeFile + formula}, formula},
		"a closed file":            {map[string]string{"a.py": feeFile, "private/x.py": formula}, "Fine."},
	} {
		t.Run(name, func(t *testing.T) {
			newMachine(t)
			project := newProject(t, map[string]string{
				"a.py": feeFile + formula, "b.py": other(feeFile), "private/x.py": "x = 1\n"})
			hide(t, project, "a.py", 1, 3)
			hide(t, project, "b.py", 1, 3)
			_, _, err := project.LockPath("private", zones.Closed, "")
			must(t, err)
			chat := &Chat{ID: "a"}
			has(t, reopenAndSay(t, project, chat, "Look at @a.py", nil, says(c.reply)), "0.1375")
			for name, content := range c.files {
				if write(t, filepath.Join(project.Root(), name), content); content == "" {
					must(t, os.Remove(filepath.Join(project.Root(), name)))
				}
			}
			lacksFormula(t, reopenAndSay(t, project, chat, "Go on.", nil, says("Done.")))
		})
	}
}

func TestAReopenedChatLacksRepliesToTypedTextThatTheFilterMasksNow(t *testing.T) {
	const code = "def fee(order):\n" + formula + "    return round(rate * order.weight, 2)\n"
	for name, asked := range map[string]bool{"a message": false, "an answer": true} {
		t.Run(name, func(t *testing.T) {
			newMachine(t)
			project, chat := newProject(t, map[string]string{"a.py": code}), &Chat{ID: "a"}
			hide(t, project, "a.py", 1, 3)
			reopenAndSay(t, project, chat, `Is password = "hunter2xK9vQ7pLm4Zr" fine at acme?`, nil, says("An early reply."))
			turns := []replay.Turn{turn(call("ask_user", "question", "Which?")), says("Why 0.1375?")}
			reopenAndSay(t, project, chat, "Ask me.", func(talk *Talk, next *Task) {
				talk.User.Filter = func(context.Context, []zones.Finding) zones.Choice { return zones.Send }
				if asked {
					talk.User.Answer = func(context.Context, string, []string) (string, bool) { return code, true }
				} else {
					next.Text, _ = talk.Screen(code, func([]zones.Finding) zones.Choice { return zones.Send })
				}
			}, turns...)
			sent := reopenAndSay(t, project, chat, "Go on.", nil, says("A late reply."))
			lacksFormula(t, sent)
			has(t, sent, "An early reply.")
			has(t, reopenAndSay(t, project, chat, "More.", nil, says("Done.")), "An early reply.", "A late reply.")
		})
	}
}

func TestAReopenedChatKeepsItsRepliesAndItsLinesOnceTheModelsRenameIsApplied(t *testing.T) {
	newMachine(t)
	project, chat := newProject(t, map[string]string{"a.py": feeFile, "b.py": "x = 1\n"}), &Chat{ID: "a"}
	selecting := func(_ *Talk, next *Task) { next.Path, next.Start, next.End = "a.py", 2, 3 }
	reopenAndSay(t, project, chat, "Move @b.py", selecting,
		turn(call("rename_file", "path", "b.py", "new_path", "c.py")), says("Moved."))
	review, err := project.Review()
	must(t, err)
	review.Hunks()[0].Accept()
	_, err = review.Apply(nil)
	must(t, err)
	has(t, reopenAndSay(t, project, chat, "Go on.", nil, says("Done.")), "Moved.", "lines 2-3 of a.py")
}

func TestInsertedCodeKeepsTheFilesFormAndGetsItsListedWordsBack(t *testing.T) {
	newMachine(t)
	project := newProject(t, map[string]string{"my file.py": "\ufeffx = 1\r\ny = 2", "b.py": "import acme\nAcme = 1\n"})
	draft, _, err := Sandbox(project)
	must(t, err)
	page, err := draft.Read("b.py")
	must(t, err)
	_, err = Insert(project, "my file.py", 1, 1, false, page.Text)
	must(t, err)
	review, err := project.Review()
	must(t, err)
	review.Hunks()[0].Accept()
	_, err = review.Apply(nil)
	must(t, err)
	if got := onDisk(project, "my file.py"); got != "\ufeffx = 1\r\nimport acme\r\nAcme = 1\r\ny = 2" {
		t.Errorf("got %q", got)
	}
}
