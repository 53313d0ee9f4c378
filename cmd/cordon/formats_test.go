package main

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"cordon/agent"
	"cordon/zones"
)

// sampleMachine lays out testdata/formats-v1.txtar, and returns where each of its files went.
func sampleMachine(t *testing.T) (*machine, map[string]string) {
	archive, err := txtar.ParseFile(filepath.Join("testdata", "formats-v1.txtar"))
	m := newMachine(t, t.TempDir())
	m.must(err)
	root := m.abs(".")
	id := sha256.Sum256([]byte(root))
	receipt := sha256.Sum256([]byte(root[1:] + "/local.py\n" +
		`{"sha256":"aca67c95c3572fbc5ba0b2000168da17112b8df593790e83136779dd55f76a45""regions":[["hidden"00]]}`))
	names := strings.NewReplacer("ROOT", root[1:], "/ID/", fmt.Sprintf("/%x/", id[:8]))
	contents := strings.NewReplacer("ROOT/", root[1:]+"/", `"/project"`, `"`+root+`"`,
		`"/state"`, `"`+filepath.Join(m.dir, "home/state/cordon")+`"`, "RECEIPT", fmt.Sprintf("%x", receipt[:16]))
	paths := map[string]string{}
	for _, file := range archive.Files {
		data := contents.Replace(string(file.Data))
		if head, _, summed := strings.Cut(data, `,"sum":`); summed && data != string(file.Data) {
			data = fmt.Sprintf(`%s,"sum":"%08x"}`, head, crc32.ChecksumIEEE([]byte(head)))
		}
		paths[file.Name] = filepath.Join(m.dir, names.Replace(file.Name))
		m.write(paths[file.Name], data)
	}
	// The acceptance is of a change to this commit.
	accepted, shop := m.read(m.abs(".cordon/accepted")), m.read(m.abs("shop.py"))
	m.must(os.Remove(m.abs(".cordon/accepted")))
	m.write(m.abs("shop.py"), strings.Replace(shop, "LIMIT = 20", "LIMIT = 10", 1))
	records := m.read(m.abs(".cordon/zones/shop.py.zones"))
	earlier := sha256.Sum256([]byte("3cy4adsdts6schbv\nLIMIT=10"))
	m.write(m.abs(".cordon/zones/shop.py.zones"),
		strings.Replace(records, "8992bcf4303cdfcf0b69ead01dad9e02", fmt.Sprintf("%x", earlier[:16]), 1))
	m.git("init", "add . :!.cordon/zones/half.txt.zones", "commit -m base")
	m.write(m.abs(".cordon/accepted"), accepted)
	m.write(m.abs("shop.py"), shop)
	m.write(m.abs(".cordon/zones/shop.py.zones"), records)
	return m, paths
}

func TestVersion1OfEachFormatOpensWhole(t *testing.T) {
	m, _ := sampleMachine(t)
	expect := func(what, got string, parts ...string) {
		t.Helper()
		for _, part := range parts {
			if !strings.Contains(got, part) {
				t.Errorf("%s lacks %q:\n%s", what, part, got)
			}
		}
	}
	run := func(args string, parts ...string) { t.Helper(); expect(args, m.cordon(args), parts...) }
	run("view half.txt", "half\n")
	run("view shop.py",
		"<<ai-hidden:0:3 lines | def fee(x): | note: in cents>>\n\n\nLIMIT = 20\nname = \"masked_dd4c165e\"\n")
	run("view old.py", "<<ai-hidden:0:1 lines>>")
	run("view .env", "MODE=test")
	run("view conf.py", "hunter2-sample")
	run("check", "1 accepted")
	m.cordon("unlock local.py") // git ignores it
	run("view local.py", "<<ai-hidden:0:1 lines>>")
	m.must(os.Rename(m.abs("private/plan.py"), m.abs("plan.py")))
	run("view plan.py", "<<ai-hidden:0:3 lines>>")
	expect("the outcome", m.outcome(), "PrivateNote:mine", "Start:6 End:6 Level:readonly",
		"{**/*.lock readonly generated} {private closed }")

	run("log", "2  request  scripted: 8201 characters, 7 tokens in, 3 out, 3 lines concealed (ok)\n      shop.py",
		"3  refusal  shop.py: Refused")
	run("log --show 1", `{"model":"scripted"}`)
	test, err := m.open().TestCommand()
	chat, chatErr := agent.LoadChat(m.open(), "one")
	m.must(errors.Join(err, chatErr))
	events := []agent.Event{{Kind: "user", Text: "first"}, {Kind: "step", Tool: "edit_file", Text: "shop.py"}}
	expect("the test command and the chat", fmt.Sprint(test, chat.Title, chat.Events), fmt.Sprint("truefirst", events))

	run("diff", "-two\n+2\n", "+new\n", "Tests: exit status 0")
	run("apply --yes", "Applied 2 hunks")
	run("undo 1225-1916-q53w", "gone.sh, shop.py")
	expect("the files", m.files(), `"one\n2\n"`, `"new\n"`, `"echo gone\n"`, `size = 1\n"`)
}

func TestWhatVersion1ReleasedIsListedAndTakenBack(t *testing.T) {
	m, _ := sampleMachine(t)
	if list := m.cordon("releases"); !strings.Contains(list, ".env: opened") || !strings.Contains(list, "not a secret") {
		t.Fatalf("the list is:\n%s", list)
	}
	m.cordon("restore 1 2")
	left := m.cordon("view conf.py") + m.cordon("zones")
	if strings.Contains(left, "hunter2") || strings.Contains(left, ".env") {
		t.Errorf("something is still released:\n%s", left)
	}
}

func TestVersion1StateBindsTheWholeRepositoryAndFollowsAMove(t *testing.T) {
	for name, c := range map[string]struct {
		// leave makes a checkout at dir. The private files of the project follow if it is the same folder.
		leave   func(m *machine, dir string)
		follows bool
	}{
		"a worktree":             {func(m *machine, dir string) { m.git("worktree add " + dir) }, false},
		"a clone":                {func(m *machine, dir string) { m.git("clone . " + dir) }, false},
		"moved before any use":   {func(m *machine, dir string) { m.must(os.Rename(m.abs("."), dir)) }, false},
		"moved after a last use": {func(m *machine, dir string) { m.open(); m.must(os.Rename(m.abs("."), dir)) }, true},
	} {
		t.Run(name, func(t *testing.T) {
			m, paths := sampleMachine(t)
			m.must(os.Remove(paths["home/state/cordon/intent.json"]))
			dir := filepath.Join(m.dir, "other")
			c.leave(m, dir)
			m.must(os.RemoveAll(filepath.Join(dir, ".cordon", "zones")))
			m.must(os.Remove(filepath.Join(dir, ".cordon", "paths")))
			project, err := zones.Open(dir)
			m.must(err)
			reports, listErr := project.List("shop.py", false)
			rules, rulesErr := project.Rules()
			points, undoErr := project.UndoPoints()
			review, reviewErr := project.Review()
			m.must(errors.Join(listErr, rulesErr, undoErr, reviewErr))
			locks := fmt.Sprintf("%+v %v", reports, rules)
			for _, part := range []string{"Start:1 End:3 Level:interface", "PrivateNote:mine", "{private closed }"} {
				if !strings.Contains(locks, part) {
					t.Errorf("the locks lack %q: %s", part, locks)
				}
			}
			_, noChat := agent.LoadChat(project, "one")
			_, noJournal := os.Stat(filepath.Join(project.StateDir(), "journal", "journal.jsonl"))
			for what, there := range map[string]bool{
				"undo point": len(points) > 0, "proposal": len(review.Changes) > 0, "chat": noChat == nil,
				"journal": noJournal == nil, "opened path": strings.Contains(locks, ".env"),
			} {
				if there != c.follows {
					t.Errorf("the %s is there: %t", what, there)
				}
			}
		})
	}
}

func TestAStoredFileThatCannotBeReadIsNamedAndNeverOverwritten(t *testing.T) {
	m, paths := sampleMachine(t)
	withIntent := m.save()
	m.open()
	start := m.save()
	for name, path := range paths {
		if !strings.Contains(name, "cordon/") || strings.Contains(name, "/.git") || strings.Contains(name, "half") ||
			strings.Contains(name, "/journal/") || strings.Contains(name, "/chats/") || strings.Contains(name, "/reports/") {
			continue
		}
		sound := string(withIntent[path].data)
		damages := map[string]string{
			"cut short":  sound[:len(sound)-4],
			"zeroed":     strings.Repeat("\x00", len(sound)),
			"conflicted": "<<<<<<< ours\n" + sound + "=======\n" + sound + ">>>>>>> theirs\n",
			"newer": strings.NewReplacer(`"v":1`, `"v":2`, `"version":1`, `"version":2`,
				"version = 1", "version = 2").Replace(sound),
		}
		if strings.Contains(sound, `"sum"`) {
			damages["altered"] = strings.Replace(sound, `"data":`, `"data": `, 1)
		}
		if strings.HasSuffix(name, ".toml") {
			damages["cut short"] = sound[:strings.LastIndex(sound, `"`)]
		}
		for how, damaged := range damages {
			m.restore(start)
			m.write(path, damaged)
			said := m.useEverything(how == "newer")
			if strings.Contains(said, "canary") || strings.Contains(said, "x = 41") {
				t.Errorf("with %s %s, concealed text is shown:\n%s", name, how, said)
			}
			if !strings.Contains(said, filepath.Base(path)) || how == "newer" && !strings.Contains(said, "upgrade Cordon") {
				t.Errorf("with %s %s, nothing names the cause:\n%s", name, how, said)
			}
			if now, _ := os.ReadFile(path); string(now) != damaged {
				t.Errorf("%s, %s, became %q", name, how, now)
			}
		}
	}
}

// useEverything tries each thing that reads or writes a stored file, and returns all views and errors.
func (m *machine) useEverything(discard bool) string {
	var said strings.Builder
	note := func(_ any, err error) { fmt.Fprintln(&said, err) }
	project, err := zones.Open(m.abs("."))
	if err != nil {
		return err.Error()
	}
	note(project.UnlockPath("local.py"))
	if view, err := agent.View(project); err != nil {
		note(nil, err)
	} else {
		for _, name := range []string{"shop.py", "old.py", "local.py", "private/plan.py"} {
			page, _, _, err := view.Select(name, 1, 1)
			fmt.Fprintln(&said, page, err)
		}
		done, err := project.Import(view, nil)
		fmt.Fprintln(&said, done, err)
	}
	if check, err := project.Check("", false); err != nil {
		note(nil, err)
	} else {
		note(nil, check.Accept())
	}
	if draft, err := project.Draft(nil); err == nil {
		note(draft.Edit("shop.py", "name", "title", false))
	}
	if review, err := project.Review(); err == nil {
		review.AcceptOrdinary()
		note(review.Apply(nil))
	}
	note(project.Undo("1225-1916-q53w", nil))
	for _, name := range []string{"shop.py", "old.py", "local.py"} {
		_, _, err := project.Lock(zones.Lock{Path: name, Start: 1, End: 1, Level: zones.Confirm})
		note(nil, errors.Join(err, project.Unlock(name, 1, 1)))
	}
	_, _, err = project.LockPath("notes.txt", zones.Closed, "")
	note(nil, errors.Join(err, project.AllowSecret("conf.py", 1)))
	note(project.UnlockPath("private"))
	note(project.TestCommand())
	if discard {
		note(project.Discard())
	}
	return said.String()
}
