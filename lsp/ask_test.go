package lsp

import (
	"encoding/json"
	"os"
	"strings"
	"testing"

	"go.lsp.dev/jsonrpc2"

	"cordon/agent/replay"
)

func TestASelectionAcrossAZoneInAnUnsavedBufferSendsOnlyTheMarker(t *testing.T) {
	ed, uri := openShop(t)
	sent := script(t, done)
	ed.typeAfter(uri, "import math", "\nimport unsaved_module")
	ed.lock(uri, 5, 7, "hidden")
	ed.do("cordon.ask", asking(uri, 1, 11, "tidy up"))
	contains(t, sent(), "<<ai-hidden:0:3 lines>>", "unsaved_module", "tidy up")
	lacks(t, sent(), canary, "discount")
	ed.hears("window/showMessage", "no change was proposed")
	contains(t, ed.do("cordon.journal", arguments{URI: uri}), "shop.py (3 lines concealed)")
}

func TestACommentIsAnInstructionOnlyWhereTheModelCanSeeIt(t *testing.T) {
	ed, uri := openShop(t)
	sent := script(t, done)
	ed.lock(uri, 4, 6, "hidden")
	ed.typeAfter(uri, "user.tier)", "  # cordon: mention the merger")
	ed.fails("cordon.ask", asking(uri, 4, 6, ""), "outside any concealed zone")
	equal(t, sent(), "")
	ed.typeAfter(uri, "rate\n\n", "# Cordon: add a\n# docstring")
	ed.pick(uri, 8, "ask the agent: add a docstring")
	contains(t, sent(), "add a docstring", "Remove that comment", "lines 8-11")
	lacks(t, sent(), "merger")
}

func TestWithNoModelAMessageSaysWhatToSet(t *testing.T) {
	ed, uri := openShop(t)
	ed.fails("cordon.ask", asking(uri, 9, 10, "go"), "CORDON_MODEL")
	ed.hears("window/showMessage", "CORDON_MODEL")
}

const quoting = `explain rate = lookup("` + canary + `", user.tier)`

func TestTheFilterAsksAndNoAnswerSendsNothing(t *testing.T) {
	for _, answer := range []string{"Mask", "Send", "Cancel", ""} {
		ed, uri := openShop(t)
		sent := script(t, done)
		ed.lock(uri, 4, 6, "hidden")
		ed.answers(always(answer))
		_, err := ed.try("cordon.ask", asking(uri, 9, 10, quoting))
		ed.hears("window/showMessageRequest", "concealed code")
		goesOn := answer == "Mask" || answer == "Send"
		equal(t, err == nil, goesOn)
		equal(t, sent() != "", goesOn)
		equal(t, strings.Contains(sent(), canary), answer == "Send")
	}
}

func TestWhereTheEditorCannotAskTheFilterUsesCodeActions(t *testing.T) {
	ed, uri := openShop(t)
	sent := script(t, done)
	ed.lock(uri, 4, 6, "hidden")
	ed.do("cordon.ask", asking(uri, 9, 10, quoting))
	ed.hears(published, howToAnswer)
	stale := ed.actions(on(uri, 9))[1].Command
	ed.typeAfter(uri, "math", " ")
	ed.fails(stale.Command, stale.Arguments[0], "lapsed")
	equal(t, sent(), "")
	ed.do("cordon.ask", asking(uri, 9, 10, quoting))
	ed.pick(uri, 9, "mask what the filter found")
	contains(t, sent(), "[concealed code]")
	lacks(t, sent(), canary)
}

func TestANoteThatQuotesItsOwnZoneIsFilteredAndTheLockHolds(t *testing.T) {
	ed, uri := openShop(t)
	ed.do("cordon.lock", object{"uri": uri, "range": rangeOf(span{4, 6}), "note": quoting})
	contains(t, ed.view(uri), "<<ai-hidden:0:3 lines>>")
	ed.pick(uri, 4, "mask what the filter found")
	contains(t, ed.view(uri), "note: explain")
	lacks(t, ed.view(uri), canary)
}

func TestARunCanBeCancelledInThreeWaysAndKeepsItsEdits(t *testing.T) {
	const id = 1 << 30
	for name, cancel := range map[string]func(ed *testEditor, uri string){
		"code action": func(ed *testEditor, uri string) { ed.pick(uri, 1, "stop the agent") },
		"request":     func(ed *testEditor, _ string) { ed.notify("$/cancelRequest", object{"id": id}) },
		"progress": func(ed *testEditor, _ string) {
			ed.notify("window/workDoneProgress/cancel", json.RawMessage(ed.hears("window/workDoneProgress/create", "")))
		},
	} {
		t.Run(name, func(t *testing.T) {
			ed, uri := openShop(t)
			held, asked := gate(t)
			script(t, edits("sum(items)", "fsum(items)"), held)
			params, _ := json.Marshal(object{"command": "cordon.ask", "arguments": []any{asking(uri, 9, 10, "go")}})
			_, err := newStream(nil, ed.raw).Write(t.Context(),
				jsonrpc2.NewCall(jsonrpc2.NewNumberID(id), "workspace/executeCommand", params))
			must(t, err)
			asked()
			ed.fails("cordon.ask", asking(uri, 9, 10, "again"), "still at work")
			cancel(ed, uri)
			ed.hears("$/progress", `"end"`)
			equal(t, ed.buffer(uri), shop)
			contains(t, ed.do("cordon.review", object{"uri": uri, "show": false}), "fsum")
		})
	}
}

func TestARunOutlivesAnEditorThatGivesUpWaiting(t *testing.T) {
	usual := editorTimeOut
	t.Cleanup(func() { editorTimeOut = usual })
	editorTimeOut = 0
	const id = 1 << 30
	ed, uri := openShop(t)
	asked, gaveUp := make(chan bool), make(chan bool)
	slow := edits("sum(items)", "fsum(items)")
	slow.Before = func() { close(asked); <-gaveUp }
	script(t, slow, done)
	ed.answers(always(answerApply))
	params, _ := json.Marshal(object{"command": "cordon.ask", "arguments": []any{asking(uri, 9, 10, "go")}})
	_, err := newStream(nil, ed.raw).Write(t.Context(),
		jsonrpc2.NewCall(jsonrpc2.NewNumberID(id), "workspace/executeCommand", params))
	must(t, err)
	<-asked
	ed.notify("$/cancelRequest", object{"id": id})
	ed.view(uri) // The server has now read the cancellation.
	close(gaveUp)
	ed.hears("workspace/applyEdit", "fsum")
	ed.hears("window/showMessage", "applied 1 hunk") // The editor has finished with the edit.
}

func TestAnApprovedEditGoesToTheBufferAndCanBeUndone(t *testing.T) {
	content := strings.ReplaceAll(strings.TrimSuffix(shop, "\n"), "\n", "\r\n")
	ed := startEditor(t, newProject(t, map[string]string{"shop.py": content}), inUTF16)
	uri := ed.open("shop.py")
	script(t, edits("sum(items)", "fsum(items)", "amount * 0.2", "amount * 0.2\n# \u202e end"), done)
	ed.answers(always(answerApply))
	ed.do("cordon.ask", asking(uri, 9, 10, "go"))
	equal(t, ed.buffer(uri), strings.Replace(content, "sum(", "fsum(", 1)+"\r\n# \u202e end")
	equal(t, ed.disk("shop.py"), content)
	contains(t, ed.hears("window/showDocument", ""), uri)
	diff, lineWith := ed.openDiff()
	lineWith(`+# \u202e end`)
	info, err := os.Stat(pathOf(diff))
	must(t, err)
	equal(t, info.Mode().Perm(), 0o400)
	ed.pick(uri, 1, "undo the last run: go")
	equal(t, ed.buffer(uri), content)
}

func TestWhatTheUserTypesOrLocksWhileTheAgentWorksStays(t *testing.T) {
	ed, uri := openShop(t)
	script(t, edits("sum(items)", "fsum(items)", "0.2", "0.3"), replay.Turn{Text: "Done.", Before: func() {
		ed.typeAfter(uri, "import math", "\nimport mine")
		_, _ = ed.try("cordon.lock", arguments{URI: uri, Range: rangeOf(span{14, 15}), Level: "readonly"})
	}})
	ed.answers(func(string) string {
		ed.typeAfter(uri, "import mine", "\nimport later")
		return answerApply
	})
	ed.do("cordon.ask", asking(uri, 9, 14, "go"))
	contains(t, ed.buffer(uri), "import mine\nimport later\n", "fsum(items)", "0.2")
	_, lineWith := ed.openDiff()
	lineWith("now locked (readonly)")
}

// withConfirm runs the agent to a proposal of an ordinary hunk and a confirm hunk.
func withConfirm(t *testing.T, answer func(string) string) (*testEditor, string) {
	ed, uri := openShop(t)
	script(t, edits("sum(items)", "fsum(items)", "0.2", "0.3"), done)
	ed.lock(uri, 13, 14, "confirm")
	ed.answers(answer)
	ed.do("cordon.ask", asking(uri, 9, 14, "go"))
	return ed, uri
}

func TestAConfirmHunkIsWrittenOnlyOnItsOwnYes(t *testing.T) {
	for _, answer := range []string{answerApply, answerDecline, answerLater, ""} {
		ed, uri := withConfirm(t, func(question string) string {
			if strings.Contains(question, "separate consent") {
				return answer
			}
			return answerApply
		})
		contains(t, ed.buffer(uri), "fsum")
		equal(t, strings.Contains(ed.buffer(uri), "0.3"), answer == answerApply)
		equal(t, ed.disk("shop.py"), shop)
	}
}

func TestWhereTheEditorCannotAskApprovalIsByCodeAction(t *testing.T) {
	ed, uri := withConfirm(t, nil)
	equal(t, ed.buffer(uri), shop)
	contains(t, ed.result("textDocument/codeAction", on(uri, 1)), "review the proposal (2 hunks)", "apply all ordinary",
		"discard")
	first, _ := ed.openDiff()
	contains(t, ed.result("textDocument/codeLens", on(first, 1)), "apply all ordinary hunks (1 of 2)",
		"confirm and apply", "decline this hunk")
	ed.pick(first, 1, "apply all ordinary")
	equal(t, ed.buffer(uri), strings.Replace(shop, "sum(", "fsum(", 1))
	lacks(t, ed.result("textDocument/codeAction", on(first, 1)), "cordon.apply")
	rest, lineWith := ed.openDiff()
	ed.pick(rest, lineWith("0.3"), "confirm and apply this hunk")
	contains(t, ed.buffer(uri), "0.3")
	contains(t, ed.hears("window/showDocument", ""), uri)
}

func TestOnlyHunksThatWereShownCanBeApproved(t *testing.T) {
	ed, uri := withConfirm(t, nil)
	var shown diff
	must(t, json.Unmarshal([]byte(ed.do("cordon.review", object{"uri": uri, "show": false})), &shown))
	ordinary, confirm := shown.Hunks[0].ID, shown.Hunks[1].ID
	ed.fails("cordon.apply", arguments{URI: uri, Diff: shown.ID, Accept: []string{ordinary, confirm}},
		"consent of its own")
	ed.fails("cordon.apply", arguments{URI: uri, Diff: "other", Accept: []string{ordinary}}, "review it again")

	script(t, edits("import math", "import unseen"), done)
	startEditor(t, ed.root, inUTF16).do("cordon.ask",
		object{"uri": uri, "range": rangeOf(span{1, 1}), "instruction": "more", "show": false})
	ed.with(func() { ed.refuses = true })
	ed.fails("cordon.apply", arguments{URI: uri, Diff: shown.ID, Accept: []string{ordinary}}, "refused the edit")
	equal(t, ed.buffer(uri), shop)
	ed.with(func() { ed.refuses = false })
	ed.pick(uri, 1, "apply all ordinary")
	equal(t, ed.buffer(uri), strings.Replace(shop, "sum(", "fsum(", 1))
	ed.pick(uri, 1, "discard the proposal")
	lacks(t, ed.result("textDocument/codeAction", on(uri, 1)), "proposal")
}

func TestAnOpenFileIsRenamedOrDeletedOnlyByAnEditorThatCan(t *testing.T) {
	ed, uri := openShop(t)
	ed.answers(always(answerApply))
	script(t, replay.Turn{Calls: []replay.Call{{Name: "delete_file", Arguments: object{"path": "shop.py"}}}}, done,
		replay.Turn{Calls: []replay.Call{{Name: "rename_file",
			Arguments: object{"path": "shop.py", "new_path": "store.py"}}}}, done)
	ed.fails("cordon.ask", asking(uri, 1, 1, "delete"), "cannot delete an open file")
	equal(t, ed.disk("shop.py"), shop)
	ed.pick(uri, 1, "discard")
	ed.do("cordon.ask", asking(uri, 1, 1, "rename"))
	contains(t, ed.hears("workspace/applyEdit", `"kind":"rename"`), "store.py")
}

func TestMaskingACommentThatQuotesConcealedCodeSendsNothing(t *testing.T) {
	ed, uri := openShop(t)
	sent := script(t, done)
	ed.lock(uri, 4, 6, "hidden")
	ed.typeAfter(uri, "sum(items)", "  # cordon: "+quoting)
	ed.answers(always("Mask"))
	ed.fails("cordon.ask", asking(uri, 9, 10, ""), "cannot be masked")
	equal(t, sent(), "")
}
