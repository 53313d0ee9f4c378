package zones_test

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"

	"cordon/zones"
	"cordon/zones/internal/text"
)

// grow makes a file larger than Cordon reads, with no use of the disk.
func (f *fixture) grow(name string) {
	f.t.Helper()
	f.must(os.Truncate(f.abs(name), text.MaxBytes+1))
}

func TestAFileTooLargeToKeepIsNeitherMovedNorDeleted(t *testing.T) {
	for name, attempt := range map[string]func(*zones.Draft) error{
		"rename": func(d *zones.Draft) error { return d.Rename("data.bin", "other.bin") },
		"delete": func(d *zones.Draft) error { return d.Delete("data.bin") },
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, "data.bin", "\x00")
			f.must(attempt(f.draft()))
			f.grow("data.bin")
			fails(t, f.apply(), "data.bin", "16 MB")
			equal(t, len(f.disk("data.bin")), text.MaxBytes+1)
			_, err := f.Discard()
			f.must(err)
			fails(t, attempt(f.draft()), "too large")
		})
	}
}

func TestABinaryFileMovesAndComesBackWhole(t *testing.T) {
	f := newFixture(t, "a.bin", "\x00\xff\r", "b.bin", "\x00b")
	f.must(errors.Join(f.draft().Rename("a.bin", "c.bin"), f.draft().Delete("b.bin"), f.apply()))
	equal(t, f.disk("a.bin")+f.disk("b.bin")+f.disk("c.bin"), "(missing)(missing)\x00\xff\r")
	_, err := f.Undo("", nil)
	f.must(err)
	equal(t, f.disk("a.bin")+f.disk("b.bin")+f.disk("c.bin"), "\x00\xff\r\x00b(missing)")
}

func TestFilesCanTradePlaces(t *testing.T) {
	f := newFixture(t, "a.txt", "a\nsecret\n", "b.txt", "b\n")
	f.lock("a.txt", 2, 2, zones.Hidden)
	d := f.draft()
	f.must(errors.Join(d.Rename("a.txt", "c.txt"), d.Rename("b.txt", "a.txt"), d.Rename("c.txt", "b.txt"), f.apply()))
	equal(t, f.view("a.txt")+f.view("b.txt"), "b\na\n<<ai-hidden:0:1 lines>>\n")
	_, err := f.Undo("", nil)
	f.must(err)
	equal(t, f.view("a.txt")+f.view("b.txt"), "a\n<<ai-hidden:0:1 lines>>\nb\n")
}

func TestAFileThatBecameAFolderComesBack(t *testing.T) {
	f := newFixture(t, "tool", "a file\n")
	f.must(errors.Join(f.draft().Delete("tool"), f.draft().Write("tool/bin/main.sh", "echo\n"), f.apply()))
	f.write("tool/mine", "mine\n")
	_, err := f.Undo("", nil)
	fails(t, err, "cannot undo", "tool")
	equal(t, f.disk("tool/bin/main.sh")+f.disk("tool/mine"), "echo\nmine\n")
	f.must(os.Remove(f.abs("tool/mine")))
	_, err = f.Undo("", nil)
	f.must(err)
	equal(t, f.disk("tool"), "a file\n")
}

func TestWhatIsSavedOrLockedWhileAnEditorDeclinesStays(t *testing.T) {
	f := newFixture(t, "open.txt", letters, "saved.txt", letters, "locked.txt", "one\ntwo\nthree\n")
	f.must(f.OpenBuffer("open.txt", 1, strings.Split(letters, "\n")))
	f.edit("open.txt", "alpha", "A")
	f.edit("saved.txt", "alpha", "A")
	f.edit("locked.txt", "one", "1\n1")
	review := f.review()
	review.AcceptOrdinary()
	_, err := review.Apply(func([]zones.BufferChange) error {
		f.write("saved.txt", "mine\n")
		f.lock("locked.txt", 4, 4, zones.Hidden)
		return errors.New("declined")
	})
	fails(t, err, "declined")
	equal(t, f.disk("saved.txt")+f.view("locked.txt"), "mine\n1\n1\ntwo\n<<ai-hidden:0:1 lines>>\n")
	equal(t, f.disk("locked.txt")+f.spans("locked.txt"), "one\ntwo\nthree\n3-3 hidden")
}

func TestTheLastHundredAppliesCanBeUndone(t *testing.T) {
	f := newFixture(t)
	d := f.draft()
	for i := range 102 {
		d.Begin(fmt.Sprint("run", i), "task")
		f.must(errors.Join(d.Write("a.txt", fmt.Sprintln(i)), f.apply()))
	}
	points, err := f.UndoPoints()
	f.must(err)
	equal(t, fmt.Sprint(len(points), " ", points[0].Run, " ", points[len(points)-1].Run), "100 run101 run2")
	_, err = f.Undo("run1", nil)
	fails(t, err, "nothing to undo")
	_, err = f.Undo("", nil)
	f.must(err)
	equal(t, f.disk("a.txt"), "100\n")
}
