package zones_test

import (
	"os"
	"testing"

	"cordon/zones"
)

func TestAnEditorsRenameKeepsZonesWheneverItIsHeardOf(t *testing.T) {
	for name, meanwhile := range map[string]func(*fixture){
		"at once":                 func(*fixture) {},
		"after they were found":   func(f *fixture) { f.view("b.txt") },
		"after they were written": func(f *fixture) { f.spans("b.txt"); f.spans("b.txt") },
		"after it was heard of":   func(f *fixture) { f.must(f.Renamed("a.txt", "b.txt")) },
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, "a.txt", letters)
			f.git("init")
			f.lock("a.txt", 2, 3, zones.Hidden)
			f.lock("a.txt", 5, 5, zones.ReadOnly)
			f.edit("a.txt", "alpha", "the model's line") // which is remembered when the zones have left
			f.must(f.apply())
			f.must(os.Rename(f.abs("a.txt"), f.abs("b.txt")))
			meanwhile(f)
			f.must(f.Renamed("a.txt", "b.txt"))
			equal(t, f.spans("b.txt"), "2-3 hidden, 5-5 readonly")
			equal(t, f.disk(".cordon/zones/a.txt.zones"), "(missing)")
			isolate(t)
			equal(t, openFixture(t, f.Root()).spans("b.txt"), "2-3 hidden, 5-5 readonly")
		})
	}
}

func TestAnEditorsRenameKeepsWhatWasLockedSince(t *testing.T) {
	f := newFixture(t, "a.txt", letters)
	f.lock("a.txt", 2, 2, zones.Confirm)
	f.must(os.Rename(f.abs("a.txt"), f.abs("b.txt")))
	f.lock("b.txt", 4, 4, zones.Hidden)
	f.must(f.Renamed("a.txt", "b.txt"))
	equal(t, f.spans("b.txt"), "2-2 confirm, 4-4 hidden")
}
