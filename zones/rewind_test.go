package zones_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"cordon/zones"
)

// proposed returns the files as the model has them, with the proposal.
func (f *fixture) proposed() string {
	d, all := f.draft(), ""
	names, err := d.List(".", "")
	f.must(err)
	for _, name := range names {
		page, err := d.Read(name)
		f.must(err)
		all += fmt.Sprintf("%s: %q\n", name, page.Text)
	}
	return all
}

func (f *fixture) rewind(earlier []string, later ...string) *zones.Rewind {
	f.t.Helper()
	rewind, err := f.PlanRewind(earlier, later)
	f.must(err)
	f.must(rewind.Do(nil))
	return rewind
}

func TestGoingBackGivesTheFilesAndTheProposalOfThatTime(t *testing.T) {
	for seed := range uint64(25) {
		r := rand.New(rand.NewPCG(seed, 0))
		f := newFixture(t, "a.txt", "a1\na2\na3\na4\na5\n", "b.txt", "b1\r\nb2\r\nb3\r\n")
		var runs, states []string
		for n := range 4 {
			run := fmt.Sprint("r", n)
			f.must(f.Checkpoint(run))
			runs, states = append(runs, run), append(states, f.files()+f.proposed())
			for step := range 3 {
				d := f.inRun(run)
				names, _ := d.List(".", "")
				name, fresh := names[r.IntN(len(names))], fmt.Sprint(run, "s", step)
				page, err := d.Read(name)
				f.must(err)
				switch kind := r.IntN(8); {
				case kind == 0:
					f.must(d.Write(fresh+".txt", "x1\nx2\nx3\n"))
				case kind == 1:
					f.must(d.Rename(name, fresh+".txt"))
				case kind == 2 && len(names) > 1:
					f.must(d.Delete(name))
				default:
					_, err = d.Edit(name, page.Rows[r.IntN(len(page.Rows))].Text, fresh, false)
					f.must(err)
				}
			}
			review := f.review()
			for _, h := range review.Hunks() {
				[]func(){h.Accept, h.Accept, h.Decline, func() {}, func() {}}[r.IntN(5)]()
			}
			_, err := review.Apply(nil)
			f.must(err)
		}
		for _, turn := range []int{2 + r.IntN(2), r.IntN(2)} {
			equal(t, f.rewind(runs[:turn], runs[turn:]...).Exact, true)
			if runs = runs[:turn]; f.files()+f.proposed() != states[turn] {
				t.Fatalf("seed %d, turn %d:\n%s\nwas:\n%s", seed, turn, f.files()+f.proposed(), states[turn])
			}
		}
	}
}

func TestGoingBackSparesTheWorkOfOtherRunsAndOfTheUser(t *testing.T) {
	f := newFixture(t, "a.txt", "one\n\ntwo\n\nthree\n\nfour\n")
	f.replace("first", "a.txt", "one", "1")
	f.must(f.Checkpoint("second"))
	f.replace("second", "a.txt", "two", "2")
	f.replace("inline", "a.txt", "three", "3")
	f.write("a.txt", "one\n\ntwo\n\nthree\n\nmine\n")
	equal(t, f.rewind([]string{"first"}, "second").Exact, false)
	f.must(f.apply())
	equal(t, f.disk("a.txt"), "1\n\ntwo\n\n3\n\nmine\n")
}

func TestGoingBackChangesNothingIfTypedTextIsInTheWay(t *testing.T) {
	f := newFixture(t, "a.txt", "one\n", "b.txt", "two\n")
	f.must(f.Checkpoint("first"))
	f.replace("first", "a.txt", "one", "1")
	f.replace("second", "b.txt", "two", "2")
	f.must(f.apply())
	f.write("a.txt", "mine\n")
	rewind, err := f.PlanRewind(nil, []string{"first", "second"})
	f.must(err)
	fails(t, rewind.Do(nil), "a.txt", "nothing was changed")
	equal(t, f.disk("b.txt"), "2\n")
}

func TestGoingBackDoesNotBringBackADiscardedCopyOfWhatIsConcealedNow(t *testing.T) {
	const formula = "rate = base_rate * 0.1375 + loyalty_years\n"
	f := newFixture(t, "a.py", formula)
	f.must(f.inRun("first").Write("b.py", formula))
	f.must(f.Checkpoint("second"))
	_, err := f.Discard()
	f.must(err)
	f.lock("a.py", 1, 1, zones.Hidden)
	equal(t, f.rewind([]string{"first"}, "second").Exact, false)
	equal(t, strings.Contains(f.proposed(), "0.1375"), false)
}

func TestARunThatWasAppliedHunkByHunkIsOneUndoPointWithAllItsFiles(t *testing.T) {
	f := newFixture(t, "a.txt", "one\n\nthree\n", "b.txt", "two\n")
	f.replace("r", "a.txt", "one", "1")
	f.replace("r", "a.txt", "three", "3")
	f.replace("r", "b.txt", "two", "2")
	f.applyOneByOne()
	points, err := f.UndoPoints()
	f.must(err)
	equal(t, len(points), 1)
	equal(t, fmt.Sprint(slices.Sorted(slices.Values(points[0].Files)), points[0].Time.IsZero()), "[a.txt b.txt] false")
}

func TestGoingBackIsNotExactIfAnotherRunHasWorkedOnAFileThatGoes(t *testing.T) {
	f := newFixture(t, "a.txt", "one\n")
	f.must(f.Checkpoint("first"))
	f.must(f.inRun("first").Write("b.txt", "one\n\ntwo\n"))
	f.replace("other", "b.txt", "two", "2")
	rewind, err := f.PlanRewind(nil, []string{"first"})
	f.must(err)
	equal(t, rewind.Exact, false)
}

func TestGoingBackDoesNotBringBackADeclinedChangeOfAnotherRun(t *testing.T) {
	f := newFixture(t, "a.txt", "one\n", "b.txt", "two\n")
	f.replace("other", "a.txt", "one", "1")
	f.must(f.Checkpoint("first"))
	f.replace("first", "b.txt", "two", "2")
	_, err := f.Discard()
	f.must(err)
	f.rewind(nil, "first")
	equal(t, len(f.review().Hunks()), 0)
}

func TestGoingBackKeepsTheConflictsOfAnotherRun(t *testing.T) {
	f := newFixture(t, "a.txt", "one\n\ntwo\n\nthree\n")
	f.replace("before", "a.txt", "one", "1")
	f.must(f.Checkpoint("second"))
	f.replace("other", "a.txt", "two", "2")
	f.write("a.txt", "one\n\nmine\n\nthree\n")
	f.replace("second", "a.txt", "three", "3")
	f.rewind(nil, "second")
	equal(t, len(f.review().Hunks()), 2)
}

func TestGoingBackGivesANotebookAndAFileWithAByteOrderMarkTheirBytesBack(t *testing.T) {
	const book = `{"cells":[{"cell_type":"code","execution_count":1,"metadata":{},"outputs":[],` +
		`"source":["a = 1\n","\n","b = 2"]}],"metadata":{},"nbformat":4,"nbformat_minor":4}`
	f := newFixture(t, "my book.ipynb", book, "my file.py", "\ufeffa = 1\r\n\r\nb = 2")
	names := []string{"my book.ipynb", "my file.py"}
	for _, name := range names {
		f.replace("first", name, "a = 1", "a = 3")
	}
	f.must(f.Checkpoint("second"))
	then := f.files() + f.proposed()
	for _, name := range names {
		f.replace("second", name, "b = 2", "b = 4")
	}
	f.must(f.apply())
	equal(t, f.rewind([]string{"first"}, "second").Exact, true)
	equal(t, f.files()+f.proposed(), then)
}
