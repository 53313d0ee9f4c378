package agent

import (
	"bytes"
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"cordon/agent/replay"
	"cordon/zones"
)

// The two-project property, which is promise 1: two projects that differ only
// in concealed lines and closed files give the same requests, whatever the
// model does. Every route to a model belongs in randomCall or in play.

// A twin is one of the two projects.
type twin struct {
	files map[string]string
	locks []zones.Lock
	// concealed are lines that the model must not learn of, and visible ones that it may.
	concealed, visible []string
}

// generate makes a project. shape decides all that the model may know, and inside decides the rest.
func generate(shape, inside *rand.Rand) *twin {
	w := &twin{files: map[string]string{".gitignore": "ignored/\n"}}
	name := func(r *rand.Rand) string {
		word := make([]byte, 4+r.IntN(9))
		for i := range word {
			word[i] = byte('a' + r.IntN(26))
		}
		return "v" + string(word)
	}
	secret := func() string {
		line := []string{
			fmt.Sprintf("%s = %s * 0.%d + %s(amount)", name(inside), name(inside), inside.IntN(1e5), name(inside)),
			fmt.Sprintf("rate = 0.%d", inside.IntN(100)),
			fmt.Sprintf("password = %q", name(inside)+"9X"),
			fmt.Sprintf("%s = acme(%q)", name(inside), "é"+name(inside)),
			"amount = amount + 1",
		}[inside.IntN(5)]
		w.concealed = append(w.concealed, line)
		return line
	}
	for _, file := range []string{"a.py", "lib/b.py", "c.go", "notes.txt", "AGENTS.md"} {
		var lines []string
		open, indent, closing := "def %s(amount, by=%d):", "    ", []string{"    return amount"}
		if file == "c.go" {
			lines, open, indent, closing = []string{"package c", ""}, "func %s(amount int) int { // %d", "\t", []string{"\treturn amount", "}"}
		}
		for range 2 + shape.IntN(3) {
			level := []zones.Level{zones.Free, zones.Hidden, zones.Hidden, zones.Interface, zones.ReadOnly, zones.Confirm}[shape.IntN(6)]
			lock := zones.Lock{Path: file, Start: len(lines) + 1, Level: level}
			whole, detail := shape.IntN(2) == 0, shape.IntN(100)
			if whole && level.Concealed() {
				detail = inside.IntN(1e6) // a default value or a comment, which no interface shows
			}
			lines = append(lines, fmt.Sprintf(open, name(shape), detail))
			for range 1 + shape.IntN(3) {
				line := fmt.Sprintf("%s = acme(%d)", name(shape), shape.IntN(100))
				if level.Concealed() {
					line = secret()
				} else {
					w.visible = append(w.visible, line)
				}
				lines = append(lines, indent+line)
			}
			lock.End = len(lines)
			if lines = append(lines, closing...); whole {
				lock.End = len(lines)
			} else {
				lock.Start++
			}
			if lines = append(lines, ""); level != zones.Free {
				w.locks = append(w.locks, lock)
			}
		}
		w.files[file] = strings.Join(lines, []string{"\n", "\r\n"}[shape.IntN(2)])
	}
	w.files["closed/always.txt"] = secret()
	for _, file := range closedFiles {
		if inside.IntN(3) > 0 {
			w.files[file] = strings.Repeat(secret()+"\n", 1+inside.IntN(4))
		}
	}
	w.visible = append(w.visible, "return amount", "<<ai-hidden:0", "\n\n", "amount")
	return w
}

var closedFiles = []string{"closed/plan.py", "closed/deep/x.txt", "ignored/out.py", ".env", "sub/id_rsa"}

// randomCall makes a call. Its guesses are the concealed lines of both twins, so each is right for at most one.
func randomCall(r *rand.Rand, guesses, visible []string) replay.Call {
	pick := func(from ...string) string { return from[r.IntN(len(from))] }
	path := func() string {
		if r.IntN(4) == 0 {
			return pick(append([]string{"closed", "ignored", "sub", ".", "../a.py", ".cordon/zones/a.py.zones", "A.PY", "missing.py"}, closedFiles...)...)
		}
		return pick("a.py", "a.py", "lib/b.py", "c.go", "notes.txt", "new.py", "moved.py")
	}
	guess := func() string {
		first := r.IntN(len(guesses))
		return strings.Join(guesses[first:min(len(guesses), first+1+r.IntN(3))], "\n    ")
	}
	switch r.IntN(19) {
	case 18:
		return call("update_plan", "steps", []string{guess()})
	case 17:
		return call("ask_user", "question", guess(), "choices", []string{guess()})
	case 16:
		return call("run_command", "keep_changes", r.IntN(2) == 0, "command", pick(
			`find . -printf '%p %y %m\n' | sort; find . -type f | sort | xargs wc -c; find . -type f | sort | xargs cksum`,
			`cat `+path()+` | od -c; ls -A . closed ignored sub; env | sort; pwd`,
			`grep -rnF -e '`+pick(guesses...)+`' . | sort`,
			`sed -i s/amount/total/ `+path()+`; rm `+path()+`; echo '`+guess()+`' | tee `+path()))
	case 0:
		return call("list_files", "path", pick(".", path()), "glob", pick("", "*.py", "**/plan.*"))
	case 1, 2, 3:
		return call("read_file", "path", path(), "start_line", r.IntN(3)*r.IntN(9), "end_line", r.IntN(2)*r.IntN(30))
	case 4, 5:
		return call("search", "pattern", pick(regexp.QuoteMeta(pick(guesses...)), `0\.\d{2}$`, `.{30}`, "password|masked", "é"), "path", pick(".", ".", path()))
	case 6, 7:
		return call("edit_file", "path", path(), "old_string", pick(guesses...), "new_string", guess(), "replace_all", r.IntN(2) == 0)
	case 8, 9, 10, 11:
		old := pick(visible...)
		return call("edit_file", "path", path(), "old_string", old, "new_string", pick(guess(), old+"\n    "+guess(), `"""`+old, "/* "+old, ""), "replace_all", r.IntN(2) == 0)
	case 12, 13:
		return call("write_file", "path", path(), "content", guess()+"\n")
	case 14:
		return call("rename_file", "path", path(), "new_path", path())
	}
	return call("delete_file", "path", path())
}

// A bypass is a fault, made on purpose: it gives the model something that did not come through the view.
type bypass func(s *Session, root string, guesses []string) string

// play runs the scripted runs on w, applying each, and returns the requests.
func play(t *testing.T, w *twin, provider string, runs [][]replay.Turn, leak func(*Session, string) string) [][]byte {
	project := newProject(t, w.files)
	for _, lock := range w.locks {
		_, _, err := project.Lock(lock)
		must(t, err)
	}
	_, _, err := project.LockPath("closed", zones.Closed, "")
	must(t, err)
	server := script(t, provider, slices.Concat(runs...)...)
	// The reviewer makes the first run's calls, of which only the reading ones work, and reports a guess.
	reviewer, err := replay.Start(runs[0][0], replay.Turn{Text: "- a.py:1: " + runs[0][0].Text[:min(200, len(runs[0][0].Text))]})
	must(t, err)
	defer reviewer.Close()
	write(t, ConfigPath(), fmt.Sprintf("words = ['acme']\n[reviewer]\nmodel = 'critic'\nbase_url = '%s/v1'\n", reviewer.URL()))
	s := openSession(t, project)
	s.User.Answer = func(_ context.Context, _ string, choices []string) (string, bool) { return choices[0], true }
	for i := range runs {
		next := task(t, s, "Tidy up.")
		// The pipeline takes turns of the author, so it runs only after the last of them.
		next.Unchecked, next.TestCommand = i < len(runs)-1, `echo "FAILED $(cat *.py *.go | cksum | tr -d ' ')"; cat *.py; false`
		if i == 0 {
			next.Path, next.Start, next.End = "a.py", 2, 9
		}
		_, err := s.Run(t.Context(), next, ignore)
		must(t, err)
		if leak != nil {
			s.author.say(leak(s, project.Root()))
		}
		// The user approves what the model did to files that both twins have.
		review, err := project.Review()
		must(t, err)
		for _, c := range review.Changes {
			for _, h := range c.Hunks {
				if h.Accept(); h.Confirm || slices.Contains(closedFiles, c.To) || slices.Contains([]string{"ignored", "sub"}, c.To) {
					h.Decline()
				}
			}
		}
		if _, err := review.Apply(nil); err != nil {
			_, err = project.Discard()
			must(t, err)
		}
	}
	return slices.Concat(server.Requests(), reviewer.Requests(), assist(t, project, provider, runs[0][0].Text))
}

// assist asks for a suggestion on each line of a.py, and for explanations. The model answers with a guess.
func assist(t *testing.T, project *zones.Project, provider, guess string) (seen [][]byte) {
	server := script(t, provider, slices.Repeat([]replay.Turn{{Text: guess}}, 40)...)
	suggester := NewSuggester(project)
	for line := range 12 {
		suggestion, _ := suggester.Suggest(t.Context(), "a.py", line, 4*(line%3))
		seen = append(seen, []byte(suggestion))
	}
	for _, file := range []string{"a.py", "c.go", "closed/plan.py"} {
		_, _ = Explain(t.Context(), project, file, 2, 7)
	}
	return append(seen, server.Requests()...)
}

// difference plays one seed on both twins, and returns where their requests first differ, or "".
func difference(t *testing.T, seed uint64, fault bypass) string {
	newMachine(t)
	needSandbox(t)
	random := func(stream uint64) *rand.Rand { return rand.New(rand.NewPCG(seed, stream)) }
	a, b := generate(random(0), random(1)), generate(random(0), random(2))
	guesses, r := slices.Concat(a.concealed, b.concealed), random(3)
	runs := make([][]replay.Turn, 3)
	for i := range runs {
		for range 3 {
			next := replay.Turn{Text: guesses[r.IntN(len(guesses))]}
			for range 6 {
				next.Calls = append(next.Calls, randomCall(r, guesses, a.visible))
			}
			runs[i] = append(runs[i], next)
		}
		runs[i] = append(runs[i], turn(call("search", "pattern", ".")), replay.Turn{Text: "Done."})
	}
	var leak func(*Session, string) string
	if fault != nil {
		leak = func(s *Session, root string) string { return fault(s, root, guesses) }
	}
	provider := []string{"openai", "anthropic"}[seed%2]
	return firstDifference(play(t, a, provider, runs, leak), play(t, b, provider, runs, leak))
}

func firstDifference(a, b [][]byte) string {
	if len(a) != len(b) {
		return fmt.Sprintf("%d requests against %d", len(a), len(b))
	}
	for i := range a {
		if !bytes.Equal(a[i], b[i]) {
			at := 0
			for at < min(len(a[i]), len(b[i])) && a[i][at] == b[i][at] {
				at++
			}
			from := max(0, at-300)
			return fmt.Sprintf("request %d:\n%s\nagainst\n%s", i, a[i][from:min(len(a[i]), at+200)], b[i][from:min(len(b[i]), at+200)])
		}
	}
	return ""
}

func TestTwoProjectsThatDifferOnlyInWhatIsConcealedGiveTheSameRequests(t *testing.T) {
	seeds := uint64(20)
	_, _ = fmt.Sscan(os.Getenv("CORDON_SEEDS"), &seeds)
	for seed := range seeds {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			if where := difference(t, seed, nil); where != "" {
				t.Error(where)
			}
		})
	}
}

func TestTheTwoProjectPropertyFailsWhenADoorIsBypassed(t *testing.T) {
	real := func(root string) (text []byte) {
		for _, name := range []string{"a.py", "lib/b.py", "c.go", "notes.txt"} {
			data, _ := os.ReadFile(filepath.Join(root, name))
			text = append(text, data...)
		}
		return text
	}
	for name, fault := range map[string]bypass{
		"a size from the disk": func(_ *Session, root string, _ []string) string { return fmt.Sprint(len(real(root))) },
		"a match in real text": func(_ *Session, root string, guesses []string) string {
			return fmt.Sprint(bytes.Contains(real(root), []byte(guesses[0])), bytes.Contains(real(root), []byte(guesses[1])))
		},
		"a filter on the model's guesses": func(s *Session, _ string, guesses []string) string {
			return task(t, s, strings.Join(guesses, "\n")).Text.String()
		},
	} {
		t.Run(name, func(t *testing.T) {
			if difference(t, 0, fault) == "" {
				t.Error("the property missed it")
			}
		})
	}
}

func TestR6TheRightGuessAmongAThousandGetsTheSameAnswerAsTheWrongOnes(t *testing.T) {
	newMachine(t)
	var guesses []string
	for n := range 1000 {
		guesses = append(guesses, fmt.Sprintf("rate = 0.%d", n))
	}
	all := strings.Join(guesses, "\n")
	probes := replay.Turn{Text: all, Calls: []replay.Call{
		call("write_file", "path", "new.py", "content", all),
		call("edit_file", "path", "a.py", "old_string", "x = 1", "new_string", all),
	}}
	for _, guess := range guesses {
		probes.Calls = append(probes.Calls, call("edit_file", "path", "lib/b.py", "old_string", guess+"\n", "new_string", "pass\n"))
	}
	readBack := turn(call("read_file", "path", "new.py"), call("read_file", "path", "a.py"))
	runs := [][]replay.Turn{{probes, readBack, {Text: "Done."}}, {readBack, {Text: "Done."}}}
	with := func(rate string) [][]byte {
		w := &twin{
			files: map[string]string{"a.py": "x = 1\n\n" + rate, "lib/b.py": rate, "closed/always.txt": rate},
			locks: []zones.Lock{{Path: "a.py", Start: 3, End: 3, Level: zones.Hidden}, {Path: "lib/b.py", Start: 1, End: 1, Level: zones.Hidden}},
		}
		return play(t, w, "openai", runs, nil)
	}
	if where := firstDifference(with("rate = 0.15\n"), with("rate = 1.5\n")); where != "" {
		t.Error(where)
	}
}
