package lsp

import (
	"path/filepath"
	"testing"
)

func TestMessagesNameTheEditorsOwnActionsWhereItHasThem(t *testing.T) {
	root := newRepository(t, map[string]string{"shop.py": shop})
	ed := startWith(t, root, inUTF16, object{"extension": true, "actions": object{"init": "<Set Up>", "unlock": "<Open>"}})
	uri := ed.open("shop.py")
	ed.fails("cordon.chat", saying(uri, "a", "go"), "run <Set Up>, or")
	contains(t, ed.result("cordon/status", object{"uri": uri}), "Set Up")
	ed.fails("cordon.unlockPath", arguments{URI: uri}, "`cordon zones` in a terminal lists")
	ed.do("cordon.lockPath", arguments{URI: uriOf(filepath.Join(root, "shop.py"))})
	for _, said := range []string{
		ed.hears("cordon/zones", "closed"), ed.result("cordon/view", object{"uri": uri}),
		ed.result("textDocument/hover", on(uri, 1)),
	} {
		contains(t, said, "Open")
		lacks(t, said, "cordon unlock", "is locked")
	}

	named := settings{actions: object{"unlock": "<Open>", "lock --replace": "<Re-lock>"}}
	equal(t, named.inOwnWords("`cordon lock a --cell N --replace`, `cordon unlock a --key k`"),
		"<Re-lock>, `cordon unlock a --key k` in a terminal")
}
