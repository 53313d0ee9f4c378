package lsp

import "testing"

func TestTheViewShowsTheNoteOfAVisibleZoneAndNoPrivateNote(t *testing.T) {
	ed, uri := openShop(t)
	lock := asking(uri, 4, 6, "")
	lock.Level, lock.Note, lock.PrivateNote = "readonly", new("set by law"), new("ask legal")
	ed.do("cordon.lock", lock)
	const remark = "Lines 4-6 are locked (readonly). Note: set by law"

	shown := decoded[shownView](t, ed.do("cordon.view", arguments{URI: uri}))
	equal(t, shown.Text, ed.disk("shop.py"))
	equal(t, shownAt(t, shown.URI), shown.Text+shown.Legend)
	contains(t, shown.Legend, remark)
	lacks(t, shown.Legend, "ask legal", "token")
	contains(t, ed.result("cordon/view", object{"uri": uri}), `"remarks":["`+remark+`"],"start":4`)
}
