package lsp

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"cordon/zones"
)

func TestAnExtensionHearsOfZonesAsTheyAreMadeAndMoved(t *testing.T) {
	ed, uri := openExtension(t)
	contains(t, ed.hears("cordon/zones", `"zones":[]`), `"path":"shop.py"`, `"version":1`, `"root":"`+uriOf(ed.root)+`"`)
	ed.lock(uri, 4, 6, "hidden")
	ed.do("cordon.setNotes",
		object{"uri": uri, "range": rangeOf(span{5, 5}), "note": "in cents", "privateNote": "ask legal"})
	ed.hears("cordon/zones", `"zones":[{"start":4,"end":6,"level":"hidden","note":"in cents","privateNote":"ask legal"}]`)
	ed.typeAfter(uri, "math", "\n")
	contains(t, ed.hears("cordon/zones", `"start":5,"end":7`), `"version":2`)
	contains(t, ed.result("cordon/view", object{"uri": uri}), `"version":2`,
		`{"end":4,"start":4},{"end":7,"level":"hidden","start":5}`, "note: in cents")
	ed.do("cordon.lockPath", object{"uri": uri, "show": false})
	ed.hears("cordon/zones", `"level":"closed","rule":"shop.py"`)
	contains(t, ed.result("cordon/view", object{"uri": uri}), `{"closed":"shop.py is closed`)
	ed.fails("cordon.view", object{"uri": uri, "show": false}, "closed")
	equal(t, ed.all("window/showMessage"), "")
}

func TestAPlainClientGetsOnlyStandardMessages(t *testing.T) {
	ed, uri := openShop(t)
	script(t, done)
	ed.lock(uri, 4, 6, "hidden")
	ed.do("cordon.ask", asking(uri, 9, 10, "go"))
	ed.hears(published, "hidden")
	ed.with(func() {
		for method := range ed.heard {
			lacks(t, method, "cordon/")
		}
	})
}

func TestZonesAreListedForEachFolderOfTheWorkspace(t *testing.T) {
	ed, uri := openExtension(t)
	second := newRepository(t, map[string]string{"é [id]/b.py": shop, "c.py": shop})
	folders := []object{{"uri": uriOf(second)}}
	ed.notify("workspace/didChangeWorkspaceFolders", object{"event": object{"added": folders}})
	ed.lock(uri, 4, 6, "hidden")
	ed.lock(uriOf(filepath.Join(second, "c.py")), 9, 10, "confirm")
	ed.do("cordon.lockPath", object{"uri": uriOf(filepath.Join(second, "é [id]")), "level": "readonly"})
	list := func() []listedProject { return decoded[[]listedProject](t, ed.result("cordon/listZones", object{})) }
	both := list()
	equal(t, len(both), 2)
	equal(t, both[0].Files[0].URI, uri)
	equal(t, both[1].Files[0].Zones[0], drawnZone{Start: 9, End: 10, Level: zones.Confirm, Name: "total"})
	equal(t, both[1].Rules[0].Rule, zones.Rule{Path: "é [id]", Level: zones.ReadOnly})
	ed.do("cordon.unlockPath", arguments{URI: both[1].Rules[0].URI})
	equal(t, len(list()[1].Rules), 0)

	sent := script(t, edits("sum(items)", "fsum(items)"), done)
	ed.do("cordon.ask", object{"uri": uri, "range": rangeOf(span{9, 10}), "instruction": "go", "show": false})
	lacks(t, sent(), "c.py")
	contains(t, ed.result("cordon/status", object{"uri": uri}), `"pending":1`)
	contains(t, ed.result("cordon/status", object{"uri": uriOf(second)}), `"pending":0`)
	ed.notify("workspace/didChangeWorkspaceFolders", object{"event": object{"removed": folders}})
	equal(t, len(list()), 1)
}

func TestTwoEditorsOnOneProjectSeeEachOthersZonesAndProposals(t *testing.T) {
	first, uri := openExtension(t)
	second := startWith(t, first.root, inBytes, object{"extension": true})
	plain := startEditor(t, first.root, inUTF16)
	second.open("shop.py")
	plain.open("shop.py")
	second.typeAfter(uri, "math", "\n")
	first.lock(uri, 4, 6, "hidden")
	second.hears("cordon/zones", `"start":5,"end":7,"level":"hidden"`)
	second.lock(uri, 14, 15, "readonly")
	contains(t, first.hears("cordon/zones", `"start":13,"end":14,"level":"readonly"`), "hidden")

	script(t, edits("sum(items)", "fsum(items)"), done)
	second.forget("cordon/changed")
	first.do("cordon.ask", object{"uri": uri, "range": rangeOf(span{9, 10}), "instruction": "go", "show": false})
	second.hears("cordon/status", `"pending":1`)
	second.hears("cordon/changed", uriOf(first.root))
	plain.hears("window/showMessage", "has a proposal of 1 hunk")
	plain.answers(always(answerApply))
	second.forget("cordon/status")
	plain.pick(uri, 1, "review the proposal (1 hunk)")
	contains(t, plain.buffer(uri), "fsum")
	second.hears("cordon/status", `"pending":0,"canUndo":true`)
}

func TestAReviewHasBothSidesAndIsAppliedHunkByHunk(t *testing.T) {
	ed, uri := openExtension(t)
	script(t, edits("import math", "import math\nimport os", "sum(items)", "fsum(items)", "0.2", "0.3",
		"return amount * rate", "return 0"), done)
	ed.lock(uri, 4, 6, "readonly")
	ed.lock(uri, 13, 14, "confirm")
	told := decoded[outcome](t,
		ed.do("cordon.ask", object{"uri": uri, "range": rangeOf(span{9, 10}), "instruction": "go", "show": false}))
	contains(t, strings.Join(told.Refused, ""), "readonly")
	review := told.Review
	equal(t, review.Task, "go")
	equal(t, review.Files[0].Before, shop)
	equal(t, len(review.Hunks), 3)
	for _, h := range review.Hunks {
		equal(t, strings.Split(review.Files[0].After, "\n")[h.NewStart-1], h.New[0])
	}
	contains(t, strings.Split(review.Text, "\n")[1], review.Report.Lines[0], "Tests not run")
	applying := object{"uri": uri, "show": false, "review": review.ID, "accept": []string{review.Hunks[1].ID},
		"decline": []string{review.Hunks[0].ID}}
	equal(t, ed.do("cordon.apply", applying), `{"applied":1,"pending":1,"unsaved":["shop.py"]}`)
	contains(t, ed.do("cordon.apply", applying), `"applied":0`)
	review = decoded[*diff](t, ed.do("cordon.review", object{"uri": uri, "show": false}))
	equal(t, review.Report.Stale, true)
	ed.do("cordon.apply", object{"uri": uri, "show": false, "review": review.ID, "confirm": []string{review.Hunks[0].ID}})
	equal(t, ed.buffer(uri), strings.NewReplacer("sum(", "fsum(", "0.2", "0.3").Replace(shop))
	equal(t, ed.do("cordon.review", object{"uri": uri, "show": false}), "null")

	contains(t, ed.result("cordon/undoPoints", object{"uri": uri}),
		`{"files":["shop.py"],"run":"`+told.Run+`","task":"go","time":"`)
	ed.do("cordon.undo", object{"uri": uri, "show": false, "run": told.Run})
	equal(t, ed.buffer(uri), shop)
	contains(t, ed.do("cordon.journal", object{"uri": uri, "show": false}), `"kind":"request"`, `"kind":"refusal"`)
	contains(t, ed.do("cordon.journal", object{"uri": uri, "show": false, "request": 1}), "replay")
	equal(t, ed.all("window/showDocument")+ed.all("window/showMessageRequest")+ed.all("window/showMessage"), "")
}

func TestZonesFollowARenamedOpenFileWhicheverTheEditorReportsFirst(t *testing.T) {
	for _, reopensFirst := range []bool{false, true} {
		ed, _ := openExtension(t, "lib/a.py", "a = 1\nb = 2\nc = 3\n")
		uri := ed.open("lib/a.py")
		ed.lock(uri, 2, 2, "readonly")
		from, to := filepath.Join(ed.root, "lib"), filepath.Join(ed.root, "new lib")
		must(t, os.Rename(from, to))
		reopen := func() {
			ed.notify("textDocument/didClose", on(uri, 1))
			ed.typeAfter(ed.open("new lib/a.py"), "a = 1", "\n")
		}
		if reopensFirst {
			reopen()
		}
		ed.notify("workspace/didRenameFiles", object{"files": []object{{"oldUri": uriOf(from), "newUri": uriOf(to)}}})
		if !reopensFirst {
			reopen()
		}
		contains(t, ed.hears("cordon/zones", `"start":3,"end":3,"level":"readonly"`), `"path":"new lib/a.py"`)
	}
}

func TestAZoneThatIsCutAndPastedOrDeletedAndRestoredStaysConcealed(t *testing.T) {
	zone := strings.Join(strings.SplitAfter(shop, "\n")[3:6], "")
	for name, line := range map[string]int{"undone": 4, "pasted below": 12, "pasted above": 2} {
		t.Run(name, func(t *testing.T) {
			ed, uri := openShop(t)
			ed.lock(uri, 4, 6, "hidden")
			ed.change(uri, *rangeOf(span{4, 6}), "")
			lacks(t, ed.view(uri), "ai-hidden")
			ed.change(uri, *between(line-1, 0, line-1, 0), zone)
			lacks(t, ed.view(uri), canary, "discount")
			contains(t, ed.view(uri), "<<ai-hidden:0:3 lines>>", "def total", "def tax")
		})
	}
}
