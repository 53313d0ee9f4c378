package lsp

import (
	"os"
	"testing"
)

func shownAt(t *testing.T, uri string) string {
	t.Helper()
	content, err := os.ReadFile(pathOf(uri))
	must(t, err)
	return string(content)
}

func TestARequestIsListedByItsTaskAndOpensOnWhatWasNew(t *testing.T) {
	ed, uri := openShop(t)
	script(t, edits("no such text", ""), done)
	ed.do("cordon.ask", asking(uri, 1, 1, "tidy up"))
	contains(t, decoded[shownJournal](t, ed.do("cordon.journal", arguments{URI: uri})).Text, "  inline edit: tidy up\n")

	request := decoded[shownRequest](t, ed.do("cordon.journal", arguments{URI: uri, Request: 2}))
	ed.hears("window/showDocument", request.AddedURI)
	contains(t, shownAt(t, request.AddedURI), pathOf(request.URI), "It repeats request 1", "\nResult of edit_file")
	lacks(t, request.Added, "Instructions")
	contains(t, request.Text, `"messages"`)
	equal(t, shownAt(t, request.URI), request.Text)
}

func TestAnActionInTheJournalOpensTheRequestAtTheCursor(t *testing.T) {
	ed, uri := openShop(t)
	script(t, done)
	ed.do("cordon.ask", asking(uri, 1, 1, "tidy up"))
	journal := ed.open(pathOf(decoded[shownJournal](t, ed.do("cordon.journal", arguments{URI: uri})).URI))
	equal(t, len(ed.actions(on(journal, 1))), 0)
	ed.pick(journal, 4, "show what was new in request 1")
	ed.hears("window/showDocument", "request-1-")
}
