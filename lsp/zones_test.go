package lsp

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"cordon/zones"
)

const published = "textDocument/publishDiagnostics"

func TestAFunctionIsLockedShownChangedAndUnlockedByCodeAction(t *testing.T) {
	ed, uri := openShop(t)
	equal(t, ed.actions(on(uri, 5))[0].Title, "Cordon: lock discount as interface")
	ed.pick(uri, 5, "as interface")
	contains(t, ed.result("textDocument/hover", on(uri, 6)), "**interface**", zones.Interface.Meaning(),
		"<<ai-hidden:0:3 lines | def discount(user, amount):>>")
	equal(t, ed.result("textDocument/hover", on(uri, 9)), "null")
	contains(t, ed.result("textDocument/inlayHint", on(uri, 1)), "▼ interface", "▲ interface")
	contains(t, ed.result("textDocument/codeLens", on(uri, 1)), "interface · 3 lines")
	ed.hears(published, "interface: lines 4-6")
	ed.hears("workspace/inlayHint/refresh", "")
	ed.pick(uri, 5, "change lines 4-6 to readonly")
	contains(t, ed.result("textDocument/hover", on(uri, 4)), "**readonly**")
	ed.pick(uri, 5, "unlock lines 4-6")
	equal(t, ed.result("textDocument/hover", on(uri, 4)), "null")
	equal(t, ed.disk("shop.py"), shop)
}

func TestLockDefaultsToHiddenAndRefusesWhatItDoesNotKnow(t *testing.T) {
	ed, uri := openShop(t)
	contains(t, ed.do("cordon.lock", object{"uri": uri, "range": between(12, 0, 500, 0)}), `"start":13`, `"end":14`,
		`"level":"hidden"`)
	ed.fails("cordon.lock", object{"uri": uri, "range": between(0, 0, 0, 0), "level": "secret"}, "not a level")
	ed.fails("cordon.lock", object{"uri": uri, "range": between(0, 0, 0, 0), "levl": "readonly"}, "levl")
	ed.fails("cordon.lock", object{"uri": uri}, `"range"`)
	ed.fails("cordon.lock", object{"uri": "untitled:1", "range": between(0, 0, 0, 0)}, "save the buffer")
}

func TestNotesComeFromCommentsAndStayText(t *testing.T) {
	ed, uri := openShop(t)
	ed.typeAfter(uri, "math\n\n", "# in cents ``` [x](command:y)")
	ed.lock(uri, 4, 6, "hidden")
	ed.pick(uri, 3, "note for the model: in cents")
	contains(t, ed.view(uri), "| note: in cents")
	contains(t, ed.result("textDocument/hover", on(uri, 4)), "````text\\nin cents ``` [x](command:y)\\n````")
	ed.do("cordon.setNotes", object{"uri": uri, "range": between(4, 0, 4, 0), "privateNote": "ask legal"})
	contains(t, ed.result("textDocument/hover", on(uri, 4)), "ask legal", "in cents")
	lacks(t, ed.view(uri), "ask legal")
}

func TestAStandInComesFromCommentsAndShowsOnHover(t *testing.T) {
	ed, uri := openShop(t)
	ed.typeAfter(uri, "math\n\n", "# stand-in: if amount:\n#     return 1\n# return 0")
	ed.lock(uri, 6, 8, "interface")
	ed.pick(uri, 7, "give discount a stand-in")
	lacks(t, ed.result("textDocument/hover", on(uri, 7)), "Stand-in")
	ed.pick(uri, 3, "stand-in: if amount")
	contains(t, ed.result("textDocument/hover", on(uri, 7)), "Stand-in", `if amount:\n    return 1\nreturn 0`)
	ed.pick(uri, 7, "remove the stand-in")
	lacks(t, ed.result("textDocument/hover", on(uri, 7)), "Stand-in")
}

func TestALastLineTypedInAConcealedFunctionIsConcealed(t *testing.T) {
	ed, uri := openShop(t)
	ed.lock(uri, 4, 6, "hidden")
	ed.typeAfter(uri, "amount * rate", "\n    audit_77(rate)")
	view := ed.view(uri)
	lacks(t, view, "audit_77", canary)
	contains(t, view, "4 lines", "def total")
	ed.with(func() { must(t, os.WriteFile(pathOf(uri), []byte(ed.buffers[uri]), 0o644)) })
	ed.notify("textDocument/didSave", on(uri, 1))
	ed.notify("textDocument/didClose", on(uri, 1))
	equal(t, ed.view(uri), view)
}

func TestTextAndZonesStayExactAfterEmojiAndCJK(t *testing.T) {
	for _, e := range []encoding{inBytes, inUTF16} {
		t.Run(string(e), func(t *testing.T) {
			const locked = "\n\nkept = '😀漢" + canary + "'\nalso = '𝒳'\n\n"
			parts := []string{"top 😀😀 漢字", locked, "end 漢😀"}
			ed := startEditor(t, newProject(t, map[string]string{"a.txt": strings.Join(parts, "")}), e)
			uri := ed.open("a.txt")
			ed.lock(uri, 3, 4, "hidden")
			random := rand.New(rand.NewPCG(9, 2))
			for step := range 300 {
				side, content := 2*random.IntN(2), strings.Join(parts, "")
				from, to := randomSpan(random, parts[side])
				typed, start := randomText(random, "\n", 8), len(strings.Join(parts[:side], ""))
				ed.change(uri, textRange{Start: positionOf(content, start+from, e), End: positionOf(content, start+to, e)}, typed)
				if parts[side] = parts[side][:from] + typed + parts[side][to:]; step%30 == 29 {
					want := parts[0] + "\n\n<<ai-hidden:0:2 lines>>\n\n" + parts[2]
					equal(t, strings.TrimSuffix(ed.view(uri), "\n"), strings.TrimSuffix(want, "\n"))
				}
			}
		})
	}
}

func TestAFullSyncKeepsZonesInPlace(t *testing.T) {
	ed, uri := openShop(t)
	ed.lock(uri, 4, 6, "hidden")
	for version, content := range []string{shop, "import os\n" + shop + "# end\n"} {
		ed.notify("textDocument/didChange",
			object{"textDocument": object{"uri": uri, "version": version + 2}, "contentChanges": []object{{"text": content}}})
	}
	contains(t, ed.view(uri), "import os\nimport math\n\n\n<<ai-hidden:0:3 lines>>\n\n\ndef total", "# end")
}

func TestLocksMadeElsewhereShowWithoutTyping(t *testing.T) {
	ed, uri := openShop(t)
	ed.actions(on(uri, 1))
	other, err := zones.Open(ed.root)
	must(t, err)
	_, _, err = other.Lock(zones.Lock{Path: "shop.py", Start: 9, End: 10, Level: zones.Confirm})
	must(t, err)
	ed.hears(published, "confirm: lines 9-10")
	_, _, err = other.LockPath("shop.py", zones.Closed, "")
	must(t, err)
	ed.hears(published, "This file is closed")
}

func TestEachFileBelongsToItsOwnProjectAndZonesFollowARename(t *testing.T) {
	ed, _ := openShop(t)
	second := newRepository(t, map[string]string{"lib/é b.py": shop})
	from, to := filepath.Join(second, "lib/é b.py"), filepath.Join(second, "c.py")
	ed.lock(uriOf(from), 4, 6, "readonly")
	must(t, os.Rename(from, to))
	ed.notify("workspace/didRenameFiles", object{"files": []object{{"oldUri": uriOf(from), "newUri": uriOf(to)}}})
	contains(t, ed.result("textDocument/hover", on(ed.open(to), 5)), "readonly")
	if _, err := os.Stat(filepath.Join(ed.root, ".cordon")); err == nil {
		t.Error("the first project got a store")
	}
}

func TestFilesAndFoldersAreClosedAndOpened(t *testing.T) {
	ed := startEditor(t, newProject(t, map[string]string{"lib/shop.py": shop}), inUTF16)
	uri := ed.open("lib/shop.py")
	for _, pair := range [][2]string{{"close this file", "open this file"}, {"close the folder lib", "open all of lib"}} {
		ed.pick(uri, 1, pair[0])
		ed.fails("cordon.view", arguments{URI: uri}, "closed")
		ed.pick(uri, 1, pair[1])
		equal(t, ed.view(uri), shop)
	}
}

func TestAFolderBecomesAnInterfaceAndHoverShowsItsMarkers(t *testing.T) {
	ed := startEditor(t, newProject(t, map[string]string{"lib/shop.py": shop}), inUTF16)
	uri := ed.open("lib/shop.py")
	ed.pick(uri, 1, "only the signatures in the folder lib")
	lacks(t, ed.view(uri), "sum(items)")
	ed.asksUntil("textDocument/hover", object{"textDocument": object{"uri": uri},
		"position": object{"line": 4, "character": 0}}, "def discount(")
	ed.pick(uri, 1, "open all of lib")
	equal(t, ed.view(uri), shop)
}

func TestEachDiagnosticHasItsRemedy(t *testing.T) {
	const formula = "def fee(order):\n    base = order.weight * 17.25 + surcharge_for(order.region)\n" +
		"    return round(base * loyalty_factor(order.customer), 2)\n"
	password := "hT7" + "x9Qw2LmZ4vB8"
	ed := startEditor(t, newProject(t, map[string]string{
		"shop.py": shop, "fee.py": formula, "copy.py": formula, "db.py": fmt.Sprintf("password = %q\n", password),
	}), inUTF16)

	ed.lock(ed.open("fee.py"), 1, 3, "hidden")
	uri := ed.open("copy.py")
	ed.hears(published, "copy of locked code in fee.py")
	lacks(t, ed.view(uri), "17.25")
	ed.pick(uri, 2, "release the copy")
	contains(t, ed.view(uri), "17.25")

	uri = ed.open("db.py")
	ed.hears(published, "Masked as a secret")
	ed.pick(uri, 1, "Not a secret")
	contains(t, ed.view(uri), password)

	uri = ed.open("shop.py")
	ed.lock(uri, 13, 14, "readonly")
	ed.typeAfter(uri, "0.2", "5")
	ed.hears(published, `"altered"`)
	ed.pick(uri, 14, "accept the change")
	lacks(t, ed.result("textDocument/codeAction", on(uri, 14)), "accept the change")
}

func TestALostZoneClosesItsFileUntilItIsRelockedOrDropped(t *testing.T) {
	remedies := map[string]bool{"re-lock the lost zone at rebate as hidden": false, "drop the lost zone": true}
	for remedy, shown := range remedies {
		root := newProject(t, map[string]string{"shop.py": shop})
		project, err := zones.Open(root)
		must(t, err)
		_, _, err = project.Lock(zones.Lock{Path: "shop.py", Start: 4, End: 6, Level: zones.Hidden})
		must(t, err)
		t.Setenv("XDG_STATE_HOME", t.TempDir()) // another machine, with no memory of the text
		must(t, os.WriteFile(filepath.Join(root, "shop.py"), []byte("def rebate(x):\n    return x * 0.07\n"), 0o644))
		ed := startEditor(t, root, inUTF16)
		uri := ed.open("shop.py")
		ed.hears(published, "cannot be found")
		equal(t, ed.actions(on(uri, 2))[0].Title, "Cordon: show the journal")
		ed.pick(uri, 2, remedy)
		equal(t, strings.Contains(ed.view(uri), "0.07"), shown)
	}
}
