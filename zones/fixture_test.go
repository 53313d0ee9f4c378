package zones_test

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"cordon/zones"
)

// A fixture is a project in a temporary folder, with a home and state of its own.
type fixture struct {
	*zones.Project
	t *testing.T
}

// isolate gives the test a new machine: an empty home, and git with no configuration.
func isolate(t *testing.T) {
	home := t.TempDir()
	for name, value := range map[string]string{
		"HOME": home, "XDG_STATE_HOME": filepath.Join(home, "state"), "XDG_CONFIG_HOME": filepath.Join(home, "config"),
		"XDG_CACHE_HOME": filepath.Join(home, "cache"), "GIT_CONFIG_NOSYSTEM": "1",
		"GIT_AUTHOR_NAME": "test", "GIT_AUTHOR_EMAIL": "test@example.invalid",
		"GIT_COMMITTER_NAME": "test", "GIT_COMMITTER_EMAIL": "test@example.invalid",
	} {
		t.Setenv(name, value)
	}
}

// newFixture makes a project from pairs of a path and its content.
func newFixture(t *testing.T, files ...string) *fixture {
	t.Helper()
	isolate(t)
	f := openFixture(t, t.TempDir())
	for i := 0; i < len(files); i += 2 {
		f.write(files[i], files[i+1])
	}
	return f
}

// openFixture opens the project at dir, as a new process would.
func openFixture(t *testing.T, dir string) *fixture {
	t.Helper()
	p, err := zones.Open(dir)
	if err != nil {
		t.Fatal(err)
	}
	return &fixture{p, t}
}

func (f *fixture) must(err error) {
	f.t.Helper()
	if err != nil {
		f.t.Fatal(err)
	}
}

func (f *fixture) abs(name string) string { return filepath.Join(f.Root(), name) }

func (f *fixture) write(name, content string) {
	f.t.Helper()
	f.must(os.MkdirAll(filepath.Dir(f.abs(name)), 0o777))
	f.must(os.WriteFile(f.abs(name), []byte(content), 0o666))
}

// disk returns a file's bytes, or "(missing)".
func (f *fixture) disk(name string) string {
	data, err := os.ReadFile(f.abs(name))
	if err != nil {
		return "(missing)"
	}
	return string(data)
}

func (f *fixture) git(args ...string) string {
	f.t.Helper()
	cmd := exec.Command("git", append([]string{"-c", "init.defaultBranch=main"}, args...)...)
	cmd.Dir = f.Root()
	out, err := cmd.CombinedOutput()
	if err != nil {
		f.t.Fatalf("git %v: %v\n%s", args, err, out)
	}
	return string(out)
}

func (f *fixture) lock(name string, start, end int, level zones.Level) {
	f.t.Helper()
	_, _, err := f.Lock(zones.Lock{Path: name, Start: start, End: end, Level: level})
	f.must(err)
}

func (f *fixture) lockPath(pattern string, level zones.Level) {
	f.t.Helper()
	_, _, err := f.LockPath(pattern, level, "")
	f.must(err)
}

func (f *fixture) draft(words ...string) *zones.Draft {
	f.t.Helper()
	d, err := f.Draft(words)
	f.must(err)
	d.Begin("run", "task")
	return d
}

// view returns what the model gets of a file, or "(closed)".
func (f *fixture) view(name string, words ...string) string {
	f.t.Helper()
	page, err := f.draft(words...).Read(name)
	if _, refused := errors.AsType[*zones.Refusal](err); refused {
		return "(closed)"
	}
	f.must(err)
	return page.Text
}

// spans describes a file's zones, as "2-3 hidden, 5-5 readonly".
func (f *fixture) spans(name string) string {
	f.t.Helper()
	reports, err := f.List(name, false)
	f.must(err)
	var parts []string
	for _, r := range reports {
		for _, z := range r.Zones {
			parts = append(parts, fmt.Sprintf("%d-%d %s", z.Start, z.End, z.Level))
		}
	}
	return strings.Join(parts, ", ")
}

func (f *fixture) review() *zones.Review {
	f.t.Helper()
	r, err := f.Review()
	f.must(err)
	return r
}

// apply approves the ordinary hunks of the proposal.
func (f *fixture) apply() error {
	f.t.Helper()
	r := f.review()
	r.AcceptOrdinary()
	_, err := r.Apply(nil)
	return err
}

func equal[T comparable](t *testing.T, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("got:\n%v\nwant:\n%v", got, want)
	}
}

// fails checks that err mentions each of words.
func fails(t *testing.T, err error, words ...string) {
	t.Helper()
	for _, word := range words {
		if err == nil || !strings.Contains(err.Error(), word) {
			t.Errorf("got the error %v, want one that says %q", err, word)
		}
	}
}
