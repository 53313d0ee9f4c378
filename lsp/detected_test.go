package lsp

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const feeFormula = "def fee(order):\n    base = order.weight * 17.25 + surcharge_for(order.region)\n" +
	"    return round(base * loyalty_factor(order.customer), 2)\n"

const dbPassword = "hT7" + "x9Qw2LmZ4vB8"

const dbSettings = `password = "` + dbPassword + "\"\n"

func (ed *testEditor) detected() string { return ed.result("cordon/detected", object{}) }

func (ed *testEditor) uri(name string) string { return uriOf(filepath.Join(ed.root, name)) }

func TestListedZonesHaveTheNamesThatTheirDefinitionsHaveToday(t *testing.T) {
	ed, uri := openExtension(t, "cart.py", "class Cart:\n    def add(self):\n        self.n += 1\n        return self\n")
	ed.lock(uri, 5, 5, "readonly")
	ed.lock(uri, 9, 14, "confirm")
	ed.lock(ed.uri("cart.py"), 1, 4, "explain")
	ed.lock(ed.uri("cart.py"), 3, 3, "confirm")
	contains(t, ed.result("cordon/listZones", object{}),
		`"name":"in discount"`, `"name":"total, tax"`, `"name":"Cart"`, `"name":"in Cart.add"`)
	ed.typeAfter(uri, "def discount", "_for")
	contains(t, ed.result("cordon/listZones", object{}), `"name":"in discount_for"`)
}

func TestEveryMarkHasTheLevelThatBindsItsLine(t *testing.T) {
	ed, uri := openShop(t)
	ed.lock(uri, 4, 6, "hidden")
	ed.lock(uri, 5, 5, "explain")
	ed.lock(uri, 6, 10, "confirm")
	contains(t, ed.result("textDocument/inlayHint", on(uri, 1)), "■ hidden (overrides explain)")
	hover := ed.result("textDocument/hover", on(uri, 5))
	contains(t, hover, `"Cordon: **hidden**`, "Also explain, line 5; here hidden overrides it")
	lacks(t, hover, "The model reads", "explanation")
	contains(t, ed.result("cordon/listZones", object{}), `"head":7,"level":"confirm"`)

	ed.do("cordon.lockPath", arguments{URI: uri, Level: "readonly"})
	contains(t, ed.result("textDocument/codeLens", on(uri, 1)), "readonly (overrides confirm) · 5 lines")
	contains(t, ed.result("textDocument/hover", on(uri, 9)), `"Cordon: **readonly**, the whole file`)
	contains(t, ed.result("textDocument/hover", on(uri, 4)), `"Cordon: **hidden**`, "Also readonly, the whole file")
	ed.hears(published, "readonly (overrides confirm): lines 6-10")
	script(t)
	for line, why := range map[int]string{5: "these lines are hidden", 9: "the file is readonly"} {
		ed.asksUntil("cordon/status", object{"uri": uri, "position": object{"line": line - 1, "character": 0}}, why)
	}
}

func TestTheFirstCodeActionReleasesNothing(t *testing.T) {
	ed, uri := openExtension(t, "db.py", dbSettings, ".env", "MODE=test\n", "fee.py", feeFormula, "old.py", feeFormula)
	ed.lock(uri, 4, 6, "hidden")
	ed.lock(ed.uri("fee.py"), 1, 3, "hidden")
	equal(t, ed.actions(on(uri, 5))[0].Title, "Cordon: show what the model sees")
	equal(t, ed.actions(on(ed.open(".env"), 1))[0].Title, "Cordon: show the journal")
	contains(t, ed.actions(on(ed.open("old.py"), 1))[0].Title, "keep the copy")
	params := on(ed.open("db.py"), 1)
	params["context"] = object{"only": []string{"quickfix"}}
	fixes := ed.actions(params)
	equal(t, fixes[0].Title, "Cordon: show what the model sees")
	contains(t, fixes[1].Title, "Not a secret")
}

func TestTheCopiesOfAClosedFolderAreAnnouncedListedAndReleasedTogether(t *testing.T) {
	ed, _ := openExtension(t, "docs/fees.md", feeFormula, "fee.py", feeFormula, "old.py", feeFormula)
	lacks(t, ed.detected(), "old.py")
	ed.do("cordon.lockPath", arguments{URI: ed.uri("docs")})
	ed.hears("window/showMessage", "docs has 2 copies in 2 files")
	contains(t, ed.detected(), `"path":"docs"`, `"path":"old.py"`, `"name":"fee"`)

	uri := ed.open("old.py")
	ed.answers(always("Keep"))
	_, _ = ed.try("cordon.unlockCopies", arguments{URI: ed.uri("docs"), Ask: true})
	lacks(t, ed.view(uri), "17.25")
	ed.answers(always("Release"))
	ed.pick(uri, 1, "release all copies of docs")
	contains(t, ed.view(uri)+ed.view(ed.uri("fee.py")), feeFormula+feeFormula)
	lacks(t, ed.detected(), "old.py")

	ed.pick(uri, 1, "take back the release of docs: 2 copies in 2 files")
	lacks(t, ed.view(uri)+ed.view(ed.uri("fee.py")), "17.25")
	contains(t, ed.result("cordon/listZones", object{}), `"releases":[]`)
}

func TestSecretsAreListedWithoutTheirValuesAndClosedPathsByTheirCause(t *testing.T) {
	ed, _ := openExtension(t, "db.py", dbSettings, ".env", "A=1\n", ".gitignore", "deps/\n.env\n", "deps/a/b.js", "b\n",
		".aiignore", "data/\n", "data/1", "1", "data/2", "2", "data/3", "3", "data/more/4", "4")
	must(t, os.Mkdir(filepath.Join(ed.root, "empty"), 0o755))
	list := ed.detected()
	contains(t, list, `"masked":"password = \"masked_`, "ignored by git", `"path":"deps"`, "key files", `"path":".env"`,
		"listed in .aiignore", `"path":"data"`)
	lacks(t, list, dbPassword, "deps/a", "data/1", "empty", ".git\"")
	ed.do("cordon.unlockPath", arguments{URI: ed.uri("deps")})
	must(t, os.WriteFile(filepath.Join(ed.root, "deps/a/b.js"), []byte(dbSettings), 0o644))
	list = ed.detected()
	lacks(t, list, "ignored by git")
	contains(t, list, "deps/a/b.js")
}

func TestTheEditorIsServedWhileALargeProjectIsSearched(t *testing.T) {
	root := newLargeProject(t)
	must(t, os.WriteFile(filepath.Join(root, "db.py"), []byte(dbSettings), 0o644))
	release := holdListing(t)
	defer release()
	ed := startWith(t, root, inUTF16, object{"extension": true})
	uri := ed.open("shop.py")
	wait := later(func() (string, error) { return ed.call("cordon/detected", object{}) })
	contains(t, ed.result("textDocument/hover", on(uri, 5)), "**hidden**")
	release()
	list, err := wait()
	must(t, err)
	contains(t, list, "db.py")
}

func TestAKeyInAFolderWithNoGitIsMarkedAndOnlyASmallFolderIsSearched(t *testing.T) {
	for _, isHome := range []bool{false, true} {
		root := newProject(t, map[string]string{"db.py": dbSettings, "other.py": strings.ToUpper(dbSettings)})
		must(t, os.RemoveAll(filepath.Join(root, ".git")))
		if isHome {
			t.Setenv("HOME", root)
		}
		ed := startEditor(t, root, inUTF16)
		uri := ed.open("db.py")
		token := strings.Split(ed.view(uri), `"`)[1]
		ed.hears(published, "Masked as a secret: the model gets "+token)
		contains(t, ed.detected(), "db.py")
		equal(t, strings.Contains(ed.detected(), "other.py"), !isHome)
		ed.pick(uri, 1, "Not a secret")
		equal(t, ed.view(uri), dbSettings)
		ed.pick(uri, 1, "take back the release")
		lacks(t, ed.view(uri), dbPassword)
	}
}
