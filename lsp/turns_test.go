package lsp

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"go.lsp.dev/protocol"

	"cordon/agent"
	"cordon/agent/replay"
	"cordon/zones"
)

func says(text string) replay.Turn { return replay.Turn{Text: text} }

// settle applies the first hunks of the proposal, and declines the rest.
func (ed *testEditor) settle(uri string, accepted int) (arguments, string) {
	shown := decoded[*diff](ed.t, ed.do("cordon.review", arguments{URI: uri, Show: new(false)}))
	ids := idsOf(shown.Hunks)
	verdict := arguments{URI: uri, Show: new(false), Diff: shown.ID, Accept: ids[:accepted], Decline: ids[accepted:]}
	return verdict, ed.do("cordon.apply", verdict)
}

func TestAReopenedChatHasTheModelsRepliesUnlessSomethingWasConcealedSince(t *testing.T) {
	lock := func(name string, start, end int) func(*testEditor) {
		return func(ed *testEditor) { ed.lock(uriOf(filepath.Join(ed.root, name)), start, end, "hidden") }
	}
	for name, since := range map[string]func(*testEditor){
		"nothing":          func(*testEditor) {},
		"a zone":           lock("shop.py", 4, 6),
		"a zone elsewhere": lock("other.py", 1, 1),
		"a listed word":    func(ed *testEditor) { configure(ed.t, fmt.Sprintf("words = [%q]\n", canary)) },
		"a closed file":    func(ed *testEditor) { ed.do("cordon.lockPath", arguments{URI: uriOf(ed.root + "/shop.py")}) },
		"a file now ignored": func(ed *testEditor) {
			must(ed.t, os.WriteFile(filepath.Join(ed.root, ".gitignore"), []byte("shop.py\n"), 0o666))
		},
	} {
		t.Run(name, func(t *testing.T) {
			ed, uri := openExtension(t)
			must(t, os.WriteFile(filepath.Join(ed.root, "other.py"), []byte("x = 1\n"), 0o666))
			ed.lock(uri, 13, 14, "hidden")
			script(t, calling("read_file", object{"path": "shop.py"}), says("A keeps "+canary+", B drops it."))
			ed.do("cordon.chat", saying(uriOf(ed.root), "a", "what can we do?"))
			since(ed)
			sent := script(t, done, done)
			for range 2 {
				again := startWith(t, ed.root, inUTF16, object{"extension": true})
				again.do("cordon.chat", saying(uriOf(ed.root), "a", "Do B"))
			}
			contains(t, sent(), "what can we do?", "Do B")
			equal(t, strings.Contains(sent(), canary), name == "nothing")
			told := strings.Count(ed.result("cordon/chat", object{"uri": uri, "chat": "a"}), "You have concealed something")
			equal(t, told == 1, name != "nothing")
		})
	}
}

func TestAChatOfAnEarlierReleaseGoesOnAndCanGoBack(t *testing.T) {
	ed, uri := openExtension(t)
	project, err := zones.Open(ed.root)
	must(t, err)
	must(t, os.MkdirAll(filepath.Join(project.StateDir(), "chats"), 0o700))
	must(t, os.WriteFile(filepath.Join(project.StateDir(), "chats", "old.json"), []byte(`{"version":1,"data":{"id":"old",`+
		`"title":"hi","time":"2026-01-01T00:00:00Z","events":[{"kind":"user","text":"hi"},{"kind":"text","text":"Hello."},`+
		`{"kind":"done","text":""}]}}`), 0o600))
	sent := script(t, done)
	ed.do("cordon.chat", saying(uri, "old", "go on"))
	contains(t, sent(), "hi", "go on")
	ed.hears("cordon/event", "was not kept")
	ed.answers(always("Yes"))
	contains(t, ed.do("cordon.goBack", arguments{URI: uri, Chat: "old", Turn: 1}), `"text":"hi"`)
	ed.hears("cordon/question", "cannot be put back exactly")
}

func TestTheChatAndTheModelKnowWhatWasAppliedDeclinedUndoneAndStopped(t *testing.T) {
	ed, uri := openExtension(t)
	held, asked := gate(t)
	sent := script(t, edits("sum(items)", "fsum(items)", "0.2", "0.3"), done, done, held, done)
	ed.do("cordon.chat", saying(uri, "a", "go"))
	ed.settle(uri, 1)
	kinds, events := ed.history(uri, "a")
	contains(t, kinds, "done applied declined")
	equal(t, events[len(events)-1].Text, "Declined 1 hunk in shop.py")
	ed.do("cordon.chat", saying(uri, "a", "next"))
	contains(t, sent(), "- applied: changes of yours to shop.py", "- declined: changes of yours to shop.py, from line 14")

	ed.do("cordon.undo", arguments{URI: uri})
	wait := later(func() (string, error) { return ed.try("cordon.chat", saying(uri, "a", "again")) })
	asked()
	ed.do("cordon.cancel", arguments{URI: uri})
	_, _ = wait()
	contains(t, sent(), "- undone: changes of yours to shop.py")
	sent = script(t, done)
	startEditor(t, ed.root, inUTF16).do("cordon.chat", saying(uri, "a", "why?"))
	contains(t, sent(), "The user stopped your last turn", "- declined:", "- undone:")
	kinds, _ = ed.history(uri, "a")
	contains(t, kinds, "done applied declined user text done undone user done user text done")
}

func TestADecisionInAnotherProgramReachesTheChat(t *testing.T) {
	ed, uri := openExtension(t)
	script(t, edits("0.2", "0.3"), done)
	ed.do("cordon.chat", saying(uri, "a", "go"))
	project, err := zones.Open(ed.root)
	must(t, err)
	_, err = project.Discard()
	must(t, err)
	_, events := ed.history(uri, "a")
	equal(t, events[len(events)-1].Text, "Declined the changes in shop.py")
}

func TestARetryTakesBackTheTurnAndSendsItsMessageAndItsLinesAgain(t *testing.T) {
	ed, uri := openExtension(t)
	script(t, edits("0.2", "0.3"), says("Raised."), edits("0.3", "0.9"), says("Raised far."))
	ed.do("cordon.chat", saying(uri, "a", "raise it"))
	second := asking(uri, 13, 14, "some more")
	second.Chat = "a"
	ed.do("cordon.chat", second)
	sent := script(t, edits("0.3", "0.4"), says("Raised a little."))
	told := decoded[outcome](t, ed.do("cordon.chat", arguments{URI: uriOf(ed.root), Chat: "a", Turn: 2}))
	contains(t, sent(), "Raised.", "some more", "selected lines 13-14")
	lacks(t, sent(), "Raised far.", "0.9")
	contains(t, told.Review.Files[0].After, "0.4")
	lacks(t, ed.result("cordon/chat", object{"uri": uri, "chat": "a"}), "Raised far.")
	equal(t, ed.all("cordon/question"), "")
	ed.fails("cordon.chat", arguments{URI: uri, Chat: "a", Turn: 3}, "no turn 3")
}

func TestAnEditedMessageUndoesAppliedChangesOnlyIfTheUserAgrees(t *testing.T) {
	ed, uri := openExtension(t)
	ed.lock(uri, 4, 6, "hidden")
	script(t, edits("0.2", "0.3"), says("Raised."))
	ed.do("cordon.chat", saying(uri, "a", "raise it"))
	ed.settle(uri, 1)
	sent := script(t, says("Lowered."))
	for instruction, answer := range map[string]string{"lower it": "No", quoting: "Cancel"} {
		ed.answers(always(answer))
		ed.fails("cordon.chat", arguments{URI: uri, Chat: "a", Turn: 1, Instruction: instruction}, "cancelled")
		kinds, _ := ed.history(uri, "a")
		contains(t, ed.buffer(uri)+kinds, "0.3", "done applied")
	}
	ed.hears("cordon/question", "undone in shop.py")
	ed.answers(always("Yes"))
	ed.do("cordon.chat", arguments{URI: uri, Chat: "a", Turn: 1, Instruction: "lower it"})
	equal(t, ed.buffer(uri), shop)
	lacks(t, sent()+ed.result("cordon/chats", object{"uri": uri}), "raise it", "Raised.", "- applied")
}

func TestTheModelIsToldOfTheOpenFileAndFolderUnlessTheyAreClosed(t *testing.T) {
	root := newRepository(t, map[string]string{"web/app.py": "x = 1\n", "web/.env": "A=1\n"})
	ed := startEditor(t, filepath.Join(root, "web"), inUTF16)
	sent := script(t, done, done)
	at := saying(uriOf(root+"/web/app.py"), "", "look")
	at.Position = &protocol.Position{Line: 0}
	ed.do("cordon.chat", at)
	contains(t, sent(), "web/app.py open, with the cursor on line 1", "in the folder web/")
	lacks(t, sent(), "x = 1")
	ed.do("cordon.chat", saying(uriOf(root+"/web/.env"), "", "look"))
	lacks(t, sent(), "web/.env")
}

func TestAChatKeepsTheModelThatWasPickedForIt(t *testing.T) {
	ed, uri := openExtension(t)
	script(t, says("From the first."))
	ed.do("cordon.chat", saying(uri, "a", "one"))
	sent := script(t, done, done, done)
	ed.do("cordon.chat", arguments{URI: uri, Chat: "a", Instruction: "two", Model: "larger"})
	ed.do("cordon.chat", saying(uri, "a", "three"))
	ed.do("cordon.chat", saying(uri, "b", "apart"))
	equal(t, strings.Count(sent(), `"model":"larger"`), 2)
	contains(t, sent(), "From the first.")
}

func TestCodeFromAReplyIsInsertedThroughTheGuard(t *testing.T) {
	ed, uri := openExtension(t)
	ed.lock(uri, 4, 6, "hidden")
	ed.lock(uri, 9, 10, "readonly")
	insert := func(r *textRange, code string) object {
		return object{"uri": uri, "range": r, "text": code, "show": false}
	}
	ed.fails("cordon.insert", insert(between(8, 0, 8, 0), "    pass\n"), "readonly")
	ed.fails("cordon.insert", insert(between(3, 0, 6, 0), "pass\n"), "hidden")
	ed.fails("cordon.insert", insert(between(0, 0, 0, 0), " \n"), "no code")
	ed.do("cordon.insert", insert(between(13, 0, 13, 5), "    return 0\r\n"))
	ed.do("cordon.insert", insert(between(0, 3, 0, 3), "import os\n"))
	ed.do("cordon.insert", insert(between(14, 0, 14, 0), "END = 1"))
	equal(t, ed.buffer(uri), shop)
	ed.settle(uri, 3)
	lines := strings.Split(ed.buffer(uri), "\n")
	equal(t, fmt.Sprintf("%s %q", lines[1], lines[14:17]), `import os ["    return 0" "END = 1" ""]`)
}

func TestASecondClickOnApplyDoesNothingAndTheFirstNamesWhatIsUnsaved(t *testing.T) {
	ed, uri := openExtension(t)
	script(t, edits("0.2", "0.3"), calling("write_file", object{"path": "new.py", "content": "a = 1\n"}), done)
	ed.do("cordon.chat", saying(uri, "a", "go"))
	verdict, result := ed.settle(uri, 2)
	equal(t, result, `{"applied":2,"pending":0,"unsaved":["shop.py"]}`)
	equal(t, ed.do("cordon.apply", verdict), `{"applied":0,"pending":0}`)
	verdict.Accept, verdict.Decline = nil, verdict.Accept
	ed.fails("cordon.apply", verdict, "review it again")
}

func TestAnInlineEditLeavesAFailureInSightAndEarnsNoTick(t *testing.T) {
	ed, uri := openExtension(t)
	must(t, os.MkdirAll(filepath.Join(ed.root, ".cordon"), 0o777))
	must(t, os.WriteFile(filepath.Join(ed.root, ".cordon", "project.toml"), []byte(`test = "grep -q 0.2 shop.py"`), 0o666))
	script(t, edits("0.2", "0.3"), done, done, edits("0.3", "0.4"), done, edits("0.2", "0.5"), done)
	inline := func() *shownReport {
		edit := asking(uri, 13, 14, "raise it")
		edit.Show = new(false)
		return decoded[outcome](t, ed.do("cordon.ask", edit)).Review.Report
	}
	failed := decoded[outcome](t, ed.do("cordon.chat", saying(uri, "a", "go"))).Review.Report
	equal(t, failed.Clean, false)
	after := inline()
	equal(t, fmt.Sprint(after.Clean, after.Stale, after.Lines[1]), fmt.Sprint(false, true, failed.Lines[0]))
	ed.do("cordon.discard", arguments{URI: uri})
	alone := inline()
	equal(t, fmt.Sprint(alone.Clean, alone.Stale), "false false")
	contains(t, alone.Lines[0], "not run")
}

func TestAStepNamesItsFileOnlyIfThatIsInTheProject(t *testing.T) {
	ed, uri := openExtension(t)
	script(t, calling("read_file", object{"path": "/project/shop.py", "start_line": "9"}),
		calling("read_file", object{"path": "../secret.txt"}), done)
	ed.do("cordon.chat", saying(uri, "a", "go"))
	_, events := ed.history(uri, "a")
	equal(t, events[1], agent.Event{Kind: "step", Tool: "read_file", Text: "/project/shop.py", Path: "shop.py", Start: 9})
	equal(t, events[2].Text+" "+events[2].Path, "../secret.txt ")
}

func TestAChatStopsSendingPastedLinesOnceTheyAreLocked(t *testing.T) {
	ed, uri := openExtension(t)
	sent := script(t, says("It has "+canary+"."), done)
	ed.do("cordon.chat", saying(uriOf(ed.root), "a", quoting))
	before := len(sent())
	ed.lock(uri, 4, 6, "hidden")
	ed.do("cordon.chat", saying(uriOf(ed.root), "a", "go on"))
	contains(t, sent()[:before], canary)
	lacks(t, sent()[before:], canary)
}
