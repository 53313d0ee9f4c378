package lsp

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"cordon/agent"
	"cordon/agent/replay"
)

func saying(uri, chat, instruction string) arguments {
	return arguments{URI: uri, Chat: chat, Instruction: instruction}
}

func calling(tool string, arguments object) replay.Turn {
	return replay.Turn{Calls: []replay.Call{{Name: tool, Arguments: arguments}}}
}

func (ed *testEditor) history(uri, chat string) (kinds string, events []agent.Event) {
	events = decoded[agent.Chat](ed.t, ed.result("cordon/chat", object{"uri": uri, "chat": chat})).Events
	for _, e := range events {
		kinds += e.Kind + " "
	}
	return strings.TrimSpace(kinds), events
}

func configure(t *testing.T, content string) {
	must(t, os.MkdirAll(filepath.Dir(agent.ConfigPath()), 0o700))
	must(t, os.WriteFile(agent.ConfigPath(), []byte(content), 0o600))
}

func TestAChatStreamsGoesOnAndIsKept(t *testing.T) {
	ed, uri := openExtension(t)
	ed.lock(uri, 4, 6, "hidden")
	sent := script(t, calling("read_file", object{"path": "shop.py"}),
		replay.Turn{Text: "It adds **up** the items of an order."}, done)
	told := decoded[outcome](t, ed.do("cordon.chat", saying(uriOf(ed.root), "", "what is total?")))
	contains(t, ed.hears("cordon/event", `"kind":"step","tool":"read_file"`), `"chat":"`+told.Chat+`"`)
	ed.hears("cordon/status", `"running":true,"chat":"`+told.Chat+`"`)
	ed.do("cordon.chat", saying(uri, told.Chat, "thanks"))
	contains(t, sent(), "adds **up**")
	lacks(t, sent(), canary)
	kinds, events := ed.history(uri, told.Chat)
	equal(t, kinds, "user step text done user text done")
	equal(t, events[2].Text, told.Reply)
	contains(t, ed.result("cordon/chats", object{"uri": uri}), `"title":"what is total?"`)
	ed.fails("cordon.chat", saying(uri, "../up", "go"), "64 letters")
	equal(t, ed.all("window/showMessage")+ed.all("$/progress"), "")

	sent = script(t, done)
	startEditor(t, ed.root, inUTF16).do("cordon.chat", saying(uri, told.Chat, "and tax?"))
	contains(t, sent(), "what is total?", "adds **up**", "thanks", "and tax?")
}

func TestWhatIsLockedOrListedDuringAChatIsInNoLaterRequest(t *testing.T) {
	for name, conceal := range map[string]func(*testEditor, string){
		"a zone": func(ed *testEditor, uri string) { ed.lock(uri, 4, 6, "hidden") },
		"a word": func(ed *testEditor, _ string) { configure(ed.t, fmt.Sprintf("words = [%q]\n", canary)) },
	} {
		t.Run(name, func(t *testing.T) {
			ed, uri := openExtension(t)
			read := calling("read_file", object{"path": "shop.py"})
			sent := script(t, read, done, read, done)
			ed.do("cordon.chat", saying(uri, "a", "read it"))
			before := sent()
			contains(t, before, canary)
			conceal(ed, uri)
			ed.do("cordon.chat", saying(uri, "a", "read it again"))
			contains(t, sent()[len(before):], "def total")
			lacks(t, sent()[len(before):], canary)
		})
	}
}

func TestTheFilterAsksAnExtensionAboutLinesOfAFileThatIsNotOpen(t *testing.T) {
	ed, uri := openExtension(t)
	ed.lock(uri, 4, 6, "hidden")
	ed.notify("textDocument/didClose", on(uri, 1))
	sent := script(t, done)
	ed.fails("cordon.chat", saying(uriOf(ed.root), "a", quoting), "cancelled")
	contains(t, ed.hears("cordon/question", `"kind":"filter"`), `"chat":"a"`, `"kind":"concealed code"`,
		`"path":"shop.py"`, `["Mask","Send","Cancel"]`)
	equal(t, sent()+ed.all("cordon/event"), "")
	ed.answers(always("Mask"))
	ed.do("cordon.chat", saying(uriOf(ed.root), "a", quoting))
	ed.hears("cordon/event", "[concealed code]")
	lacks(t, sent()+ed.result("cordon/chat", object{"uri": uri, "chat": "a"}), canary)
}

func TestTheModelsQuestionIsAnsweredThroughTheFilter(t *testing.T) {
	ed, uri := openExtension(t)
	ed.lock(uri, 4, 6, "hidden")
	sent := script(t, calling("ask_user", object{"question": "Which rate?", "choices": []string{"flat"}}), done)
	ed.answers(func(question string) string {
		if strings.Contains(question, `"kind":"filter"`) {
			return "Mask"
		}
		return quoting
	})
	ed.do("cordon.chat", saying(uri, "a", "go"))
	ed.hears("cordon/question", `"kind":"ask","text":"Which rate?","findings":[],"choices":["flat"],"freeText":true`)
	contains(t, sent(), "[concealed code]")
	lacks(t, sent()+ed.all("cordon/event"), canary)
	kinds, events := ed.history(uri, "a")
	equal(t, kinds, "user step question answer text done")
	contains(t, events[3].Text, "[concealed code]")
}

func TestAPlainClientAnswersTheModelByChoiceAndApprovesCommands(t *testing.T) {
	ed, uri := openShop(t)
	configure(t, "[sandbox]\nask = true\n")
	sent := script(t, calling("ask_user", object{"question": "Which?", "choices": []string{"flat", "tiered"}}),
		calling("run_command", object{"command": "echo $((6*7))x"}), done)
	ed.answers(func(question string) string {
		if strings.Contains(question, "Which?") {
			return "tiered"
		}
		return "No"
	})
	ed.do("cordon.ask", asking(uri, 9, 10, "go"))
	ed.hears("window/showMessageRequest", "Run this in the sandbox?")
	contains(t, ed.hears("window/showMessageRequest", "Which?"), "the model asks")
	contains(t, sent(), `"content":"tiered"`)
	lacks(t, sent(), "42x")
}

func TestStoppingEndsARunOrTheQuestionBeforeIt(t *testing.T) {
	ed, uri := openExtension(t)
	ed.lock(uri, 4, 6, "hidden")
	held, asked := gate(t)
	script(t, edits("sum(items)", "fsum(items)"), held)
	wait := later(func() (string, error) { return ed.try("cordon.chat", saying(uri, "a", "go")) })
	asked()
	ed.fails("cordon.chat", saying(uri, "a", "again"), "still at work")
	ed.do("cordon.cancel", arguments{URI: uri})
	_, err := wait()
	contains(t, fmt.Sprint(err), "cancelled")
	ed.hears("cordon/event", `"kind":"done","text":"stopped"`)
	ed.hears("cordon/status", `"running":false,"pending":1`)

	ed.answers(func(string) string { <-t.Context().Done(); return "" })
	wait = later(func() (string, error) { return ed.try("cordon.chat", saying(uri, "a", quoting)) })
	ed.hears("cordon/question", "filter")
	ed.do("cordon.cancel", arguments{URI: uri})
	_, err = wait()
	contains(t, fmt.Sprint(err), "cancelled")
}

func TestADiagnosticIsShownBeforeItIsSentAndNeverRecalled(t *testing.T) {
	const message = "cannot index " + canary
	for _, answer := range []string{"Mask", "Send"} {
		ed, uri := openExtension(t)
		ed.lock(uri, 4, 6, "hidden")
		sent := script(t, done, done)
		at := on(uri, 10)
		at["context"] = object{"diagnostics": []object{
			{"range": rangeOf(span{10, 10}), "source": "cordon", "message": "ours"},
			{"range": rangeOf(span{10, 10}), "source": "pyright", "message": message}}}
		lacks(t, ed.result("textDocument/codeAction", at), "ours")
		fix := ed.actions(at)[0]
		equal(t, fix.Kind+" "+fix.Command.Command, "quickfix cordon.fix")
		ed.answers(always(answer))
		ed.do("cordon.fix", fix.Command.Arguments[0])
		ed.hears("cordon/question", `{"kind":"diagnostic","text":"`+message)
		contains(t, sent(), "lines 10-10")
		equal(t, strings.Contains(sent(), canary), answer == "Send")

		ed.do("cordon.chat", arguments{URI: uri, Chat: "a", Diagnostic: message})
		sent = script(t, done)
		startEditor(t, ed.root, inUTF16).do("cordon.chat", saying(uri, "a", "go on"))
		contains(t, sent(), fixInstruction)
		lacks(t, sent(), canary)
	}
}

func TestAnExplanationIsFetchedOnMarkingOrOnDemandAndNeverByHover(t *testing.T) {
	ed, uri := openShop(t)
	ed.lock(uri, 4, 6, "hidden")
	sent := script(t, replay.Turn{Text: "It adds. ![x](y)"}, replay.Turn{Text: "It adds one more."})
	ed.lock(uri, 9, 10, "explain")
	ed.hears("window/showMessage", "explained lines 9-10")
	first := sent()
	contains(t, ed.result("textDocument/hover", on(uri, 10)), "```text\\nIt adds. ![x](y)\\n```")
	contains(t, ed.do("cordon.explain", object{"uri": uri, "range": between(9, 0, 9, 0), "show": false}), "It adds.")
	ed.typeAfter(uri, "sum(items)", " + 1")
	contains(t, ed.result("textDocument/hover", on(uri, 10)), "no explanation")
	equal(t, sent(), first)
	ed.pick(uri, 10, "explain lines 9-10")
	contains(t, ed.result("textDocument/hover", on(uri, 9)), "one more")
	lacks(t, sent(), canary)
}
