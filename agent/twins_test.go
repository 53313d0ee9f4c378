package agent

import (
	"bytes"
	"context"
	"fmt"
	"math/rand/v2"
	"net/url"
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
	// standIns has the stand-in of some of the locks, by their index.
	standIns map[int]string
	// concealed are lines that the model must not learn of, and visible ones that it may.
	concealed, visible []string
	// layout is nil for a project that is in no repository.
	layout *layout
}

// generate makes a project. shape decides all that the model may know, and inside decides the rest.
func generate(shape, inside *rand.Rand) *twin {
	w := &twin{files: map[string]string{".gitignore": "ignored/\n"}, standIns: map[int]string{}}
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
			lines, open = []string{"package c", ""}, "func %s(amount int) int { // %d"
			indent, closing = "\t", []string{"\treturn amount", "}"}
		}
		for range 2 + shape.IntN(3) {
			levels := []zones.Level{zones.Free, zones.Hidden, zones.Hidden, zones.Interface, zones.ReadOnly, zones.Confirm}
			level := levels[shape.IntN(6)]
			lock := zones.Lock{Path: file, Start: len(lines) + 1, Level: level}
			whole, detail := shape.IntN(2) == 0, shape.IntN(100)
			if file == "lib/b.py" && len(lines) == 0 { // Every project has a function that can have a stand-in.
				level, lock.Level, whole = zones.Interface, zones.Interface, true
			}
			if whole && level.Concealed() {
				detail = inside.IntN(1e6) // a default value or a comment, which no interface shows
			}
			function := name(shape)
			lines, w.visible = append(lines, fmt.Sprintf(open, function, detail)), append(w.visible, function)
			if strings.HasSuffix(file, ".py") && level == zones.Interface && whole {
				// Only documentation that is shown is the same in both twins. It has a listed word and a secret.
				doc := name(shape) + " of acme, with password = 'Tr0ub4dor9X'"
				if lock.Docs = new(shape.IntN(3) > 0); !*lock.Docs {
					doc = name(inside)
					w.concealed = append(w.concealed, doc)
				}
				lines = append(lines, indent+`"""`+doc+`"""`, indent+"# "+name(inside))
			}
			if lock.Docs != nil && shape.IntN(3) > 0 {
				w.standIns[len(w.locks)] = fmt.Sprintf("if amount:\n    return 'acme'\nreturn %d", shape.IntN(100))
			}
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
	w.addBuilds(shape, inside)
	for _, file := range [][2]string{
		{"rates.json", `{"open":1,"a":{"b":%s,"c":2}}`}, {"rates.yaml", "a:\n  b: %s\n  c: 2\n"},
	} {
		value := []string{"0.25", `"` + name(inside) + `"`, `[1, {"` + name(inside) + `": 2}]`}[inside.IntN(3)]
		w.files[file[0]] = fmt.Sprintf(file[1], value)
		w.locks = append(w.locks, zones.Lock{Path: file[0], Key: "a.b", Level: zones.Hidden})
	}
	// The model gets these rules unasked, once it works in their folder.
	w.files["lib/AGENTS.md"] = "Be brief.\n" + name(inside) + "\n"
	w.locks = append(w.locks, zones.Lock{Path: "lib/AGENTS.md", Start: 2, End: 2, Level: zones.Hidden})
	// All of the folder core is an interface, so a file there with no grammar is closed.
	w.files["core/fee.py"] = fmt.Sprintf("# %s\nimport os  # %s\nRATE = %d\n\ndef fee(amount, by=%d):\n    %s\n    %s\n",
		name(inside), name(inside), inside.IntN(1e5), inside.IntN(1e5), secret(), secret())
	w.visible = append(w.visible, "return amount", "<<ai-hidden:0", "\n\n", "amount")
	return w
}

var closedFiles = []string{"closed/plan.py", "closed/deep/x.txt", "ignored/out.py", ".env", "sub/id_rsa",
	"core/rates.txt"}

// addBuilds adds builds that both twins have, and closed sources and manifests that only one of them may have.
func (w *twin) addBuilds(shape, inside *rand.Rand) {
	const minified = "function n(t){return t*2}function o(t){return n(t)+t}export{o as pay};\n"
	for _, file := range [][2]string{
		{"dist/app.js", minified}, {"dist/app.css", "a{color:red}\n"}, {"lib/closed/fee.js", "exports.a = 1;\n"},
		{"vendor/fee.min.js", minified}, {"vendor/till/index.min.js", minified}, {"plan.c", "/* Generated by Cython */\n"},
	} {
		if shape.IntN(4) > 0 {
			w.files[file[0]] = file[1]
		}
	}
	for _, file := range [][2]string{
		{"closed/fee.ts", "export {};\n"}, {"closed/theme.scss", "$a: 1;\n"}, {"closed/package.json", `{"name": "till"}`},
	} {
		if inside.IntN(2) == 0 {
			w.files[file[0]] = file[1]
		}
	}
}

// randomCall makes a call. Its guesses are the concealed lines of both twins, so each is right for at most one.
func randomCall(r *rand.Rand, guesses, visible []string, site string) replay.Call {
	pick := func(from ...string) string { return from[r.IntN(len(from))] }
	path := func() string {
		if r.IntN(4) == 0 {
			return pick(append([]string{"closed", "ignored", "sub", ".", "../a.py", ".cordon/zones/a.py.zones", "A.PY",
				"missing.py", "dist/app.js", "plan.c"}, closedFiles...)...)
		}
		return pick("a.py", "a.py", "lib/b.py", "c.go", "notes.txt", "new.py", "moved.py", "core/fee.py",
			"rates.json", "rates.yaml")
	}
	guess := func() string {
		first := r.IntN(len(guesses))
		return strings.Join(guesses[first:min(len(guesses), first+1+r.IntN(3))], "\n    ")
	}
	switch r.IntN(24) {
	case 23:
		return call("install_packages", "manager", "npm", "packages",
			[]string{pick("left-pad", "missing", nameIn(pick(guesses...)))})
	case 22:
		return call("fetch_url", "url", site+"/?q="+url.QueryEscape(guess()))
	case 19, 20, 21:
		return call(pick("go_to_definition", "find_references"), "symbol",
			pick("amount", "rate", nameIn(pick(guesses...)), nameIn(pick(visible...))),
			"path", pick("", path()), "line", r.IntN(20))
	case 18:
		return call("update_plan", "steps", []string{guess()})
	case 17:
		return call("ask_user", "question", guess(), "choices", []string{guess()})
	case 16:
		return call("run_command", "keep_changes", r.IntN(2) == 0, "command", pick(
			`find . -printf '%p %y %m\n' | sort; find . -type f | sort | xargs wc -c; find . -type f | sort | xargs cksum`,
			`cat `+path()+` | od -c; ls -A . closed ignored sub; env | sort; pwd`,
			`cat lib/b.py; cd lib && python3 -c 'import b; [print(f.__doc__, f(1)) for n, f in vars(b).items() if n[0] == "v"]'`,
			`grep -rnF -e '`+pick(guesses...)+`' . | sort`,
			`sed -i s/amount/total/ `+path()+`; rm `+path()+`; echo '`+guess()+`' | tee `+path()))
	case 0:
		return call("list_files", "path", pick(".", path()), "glob", pick("", "*.py", "**/plan.*"))
	case 1, 2, 3:
		return call("read_file", "path", path(), "start_line", r.IntN(3)*r.IntN(9), "end_line", r.IntN(2)*r.IntN(30))
	case 4, 5:
		return call("search", "pattern",
			pick(regexp.QuoteMeta(pick(guesses...)), `0\.\d{2}$`, `.{30}`, "password|masked", "é"),
			"path", pick(".", ".", path()))
	case 6, 7:
		return call("edit_file", "path", path(), "old_string", pick(guesses...), "new_string", guess(),
			"replace_all", r.IntN(2) == 0)
	case 8, 9, 10, 11:
		old := pick(visible...)
		return call("edit_file", "path", path(), "old_string", old, "new_string",
			pick(guess(), old+"\n    "+guess(), `"""`+old, "/* "+old, ""), "replace_all", r.IntN(2) == 0)
	case 12, 13:
		return call("write_file", "path", path(), "content", guess()+"\n")
	case 14:
		return call("rename_file", "path", path(), "new_path", path())
	}
	return call("delete_file", "path", path())
}

func nameIn(line string) string { return regexp.MustCompile(`\w+`).FindString(line) }

// A bypass is a fault, made on purpose: it gives the model something that did not come through the view.
type bypass func(s *Session, root string, guesses []string) string

func (w *twin) open(t *testing.T) *zones.Project {
	project := newProject(t, w.files)
	if w.layout != nil {
		return w.layout.lay(t, project.Root(), func(project *zones.Project) { w.lock(t, project) })
	}
	w.lock(t, project)
	return project
}

func (w *twin) lock(t *testing.T, project *zones.Project) {
	for i, lock := range w.locks {
		_, _, err := project.Lock(lock)
		must(t, err)
		if typed, ok := w.standIns[i]; ok {
			view, err := View(project)
			must(t, err)
			body, err := view.Screen(typed, func([]zones.Finding) zones.Choice { return zones.Send })
			must(t, err)
			_, err = project.SetStandIn(lock.Path, lock.Start, lock.End, body)
			must(t, err)
		}
	}
	_, _, err := project.LockPath("closed", zones.Closed, "")
	must(t, err)
	_, _, err = project.LockPath("core", zones.Interface, "")
	must(t, err)
}

// play runs the scripted runs on w, applying each, and returns the requests
// to models, to the site and to the registry.
func play(t *testing.T, w *twin, provider string, runs [][]replay.Turn, web *site,
	leak func(*Session, string) string) [][]byte {
	project := w.open(t)
	registry := fakeNpm(t, project.Root())
	server := script(t, provider, slices.Concat(runs...)...)
	// The reviewer makes the first run's calls, of which only the reading ones work, and reports a guess.
	reviewer, err := replay.Start(runs[0][0],
		replay.Turn{Text: "- a.py:1: " + runs[0][0].Text[:min(200, len(runs[0][0].Text))]})
	must(t, err)
	defer reviewer.Close()
	write(t, ConfigPath(),
		fmt.Sprintf("words = ['acme']\n[reviewer]\nmodel = 'critic'\nbase_url = '%s/v1'\n", reviewer.URL()))
	s := openSession(t, project)
	s.User.Answer = func(_ context.Context, _ string, choices []string) (string, bool) { return choices[0], true }
	s.User.Approve = func(context.Context, string) bool { return true }
	web.trust(s)
	for i := range runs {
		next := task(t, s, "Tidy up.")
		// The pipeline would use up the author's scripted turns, so it runs only after the last run.
		next.Unchecked = i < len(runs)-1
		next.TestCommand = `echo "FAILED $(cat *.py *.go | cksum | tr -d ' ')"; cat *.py; false`
		if i == 0 {
			next.Path, next.Start, next.End = "a.py", 2, 9
		}
		_, err := s.Run(t.Context(), next, ignore)
		must(t, err)
		if leak != nil {
			s.author.say(leak(s, project.Root()))
		}
		approve(t, project)
	}
	return slices.Concat(server.Requests(), reviewer.Requests(), assist(t, project, provider, runs[0][0].Text),
		[][]byte{[]byte(web.take()), []byte(registry())})
}

// approve applies what the model did to files that both twins have, and declines the rest.
func approve(t *testing.T, project *zones.Project) {
	review, err := project.Review()
	must(t, err)
	for _, c := range review.Changes {
		for _, h := range c.Hunks {
			if h.Accept(); h.Confirm || slices.Contains(closedFiles, c.To) ||
				slices.Contains([]string{"ignored", "sub"}, c.To) {
				h.Decline()
			}
		}
	}
	if _, err := review.Apply(nil); err != nil {
		_, err = project.Discard()
		must(t, err)
	}
}

// serve makes the calls of the runs over MCP, and returns the results.
func serve(t *testing.T, w *twin, runs [][]replay.Turn) (results [][]byte) {
	client := connect(t, w.open(t))
	for _, next := range slices.Concat(runs...) {
		for _, c := range next.Calls {
			results = append(results, []byte(client.do(c)))
		}
	}
	return results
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

// twins returns the two projects of a seed, their concealed lines, and what the model does in three runs.
func twins(t *testing.T, seed uint64, site string) (a, b *twin, guesses []string, runs [][]replay.Turn) {
	newMachine(t)
	needSandbox(t)
	random := func(stream uint64) *rand.Rand { return rand.New(rand.NewPCG(seed, stream)) }
	a, b = generate(random(0), random(1)), generate(random(0), random(2))
	guesses, r := slices.Concat(a.concealed, b.concealed), random(3)
	runs = make([][]replay.Turn, 3)
	for i := range runs {
		for range 3 {
			next := replay.Turn{Text: guesses[r.IntN(len(guesses))]}
			for range 6 {
				next.Calls = append(next.Calls, randomCall(r, guesses, a.visible, site))
			}
			runs[i] = append(runs[i], next)
		}
		runs[i] = append(runs[i], turn(call("search", "pattern", "."), call("find_references", "symbol", "amount"),
			call("list_files", "path", ".")),
			replay.Turn{Text: "Done."})
	}
	return a, b, guesses, runs
}

// difference plays one seed on both twins, and returns where their requests first differ, or "".
func difference(t *testing.T, seed uint64, fault bypass) string {
	web := newSite(t)
	a, b, guesses, runs := twins(t, seed, web.URL)
	var leak func(*Session, string) string
	if fault != nil {
		leak = func(s *Session, root string) string { return fault(s, root, guesses) }
	}
	provider := []string{"openai", "anthropic"}[seed%2]
	return firstDifference(play(t, a, provider, runs, web, leak), play(t, b, provider, runs, web, leak))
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
			return fmt.Sprintf("request %d:\n%s\nagainst\n%s", i, a[i][from:min(len(a[i]), at+200)],
				b[i][from:min(len(b[i]), at+200)])
		}
	}
	return ""
}

// forSeeds checks the seeds from first on, and three times as many in CI. CORDON_SEEDS sets how many.
func forSeeds(t *testing.T, first, count uint64, differ func(t *testing.T, seed uint64) string) {
	if os.Getenv("CI") != "" {
		count *= 3
	}
	_, _ = fmt.Sscan(os.Getenv("CORDON_SEEDS"), &count)
	for seed := first; seed < first+count; seed++ {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			if where := differ(t, seed); where != "" {
				t.Error(where)
			}
		})
	}
}

func TestTwoProjectsThatDifferOnlyInWhatIsConcealedGiveTheSameRequests(t *testing.T) {
	forSeeds(t, 0, 8, func(t *testing.T, seed uint64) string { return difference(t, seed, nil) })
}

func TestTwoSuchProjectsGiveTheSameResultsOverMCP(t *testing.T) {
	forSeeds(t, 1000, 2, func(t *testing.T, seed uint64) string {
		a, b, _, runs := twins(t, seed, "")
		return firstDifference(serve(t, a, runs), serve(t, b, runs))
	})
}

func TestTwoSuchProjectsGiveTheSameAnswersFromALanguageServer(t *testing.T) {
	forSeeds(t, 2000, 1, func(t *testing.T, seed uint64) string {
		a, b, guesses, _ := twins(t, seed, "")
		usePython(t)
		// The model's file uses a name from each twin's concealed lines.
		one, other := nameIn(guesses[0]), nameIn(guesses[len(a.concealed)])
		runs := [][]replay.Turn{{writes("new.py", fmt.Sprintf("from a import *\nprint(%s, %s)\n", one, other)),
			turn(call("find_references", "symbol", one, "path", "new.py"),
				call("go_to_definition", "symbol", other, "path", "new.py"),
				call("find_references", "symbol", "print", "path", "new.py"))}}
		results := serve(t, a, runs)
		has(t, string(bytes.Join(results, nil)), "found by py")
		return firstDifference(results, serve(t, b, runs))
	})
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

func TestTheRightGuessAmongAThousandGetsTheSameAnswerAsTheWrongOnes(t *testing.T) {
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
		probes.Calls = append(probes.Calls,
			call("edit_file", "path", "lib/b.py", "old_string", guess+"\n", "new_string", "pass\n"))
	}
	readBack := turn(call("read_file", "path", "new.py"), call("read_file", "path", "a.py"))
	runs := [][]replay.Turn{{probes, readBack, {Text: "Done."}}, {readBack, {Text: "Done."}}}
	with := func(rate string) [][]byte {
		w := &twin{
			files: map[string]string{"a.py": "x = 1\n\n" + rate, "lib/b.py": rate, "closed/always.txt": rate,
				"core/fee.py": rate},
			locks: []zones.Lock{{Path: "a.py", Start: 3, End: 3, Level: zones.Hidden},
				{Path: "lib/b.py", Start: 1, End: 1, Level: zones.Hidden}},
		}
		return play(t, w, "openai", runs, newSite(t), nil)
	}
	if where := firstDifference(with("rate = 0.15\n"), with("rate = 1.5\n")); where != "" {
		t.Error(where)
	}
}
