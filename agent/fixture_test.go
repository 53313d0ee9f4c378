package agent

import (
	"os"
	"path/filepath"
	"testing"

	"cordon/agent/replay"
	"cordon/zones"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func write(t *testing.T, path, content string) {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(path), 0o777))
	must(t, os.WriteFile(path, []byte(content), 0o666))
}

// newMachine gives the test a home of its own, with "acme" as a listed word.
func newMachine(t *testing.T) {
	home := t.TempDir()
	t.Setenv("HOME", home)
	for _, name := range []string{"PROVIDER", "BASE_URL", "MODEL", "API_KEY"} {
		t.Setenv("CORDON_"+name, "")
	}
	for _, name := range []string{"STATE", "CONFIG", "CACHE"} {
		t.Setenv("XDG_"+name+"_HOME", filepath.Join(home, name))
	}
	write(t, filepath.Join(home, "CONFIG", "cordon", "config.toml"), `words = ["acme"]`)
}

func newProject(t *testing.T, files map[string]string) *zones.Project {
	t.Helper()
	root := t.TempDir()
	for name, content := range files {
		write(t, filepath.Join(root, name), content)
	}
	project, err := zones.Open(root)
	must(t, err)
	return project
}

func useModel(t *testing.T, provider, url string) {
	if provider == "openai" {
		url += "/v1"
	}
	t.Setenv("CORDON_PROVIDER", provider)
	t.Setenv("CORDON_BASE_URL", url)
	t.Setenv("CORDON_MODEL", "scripted")
	t.Setenv("CORDON_API_KEY", "test-key")
}

// script starts a scripted model and makes it the author.
func script(t *testing.T, provider string, turns ...replay.Turn) *replay.Server {
	server, err := replay.Start(turns...)
	must(t, err)
	t.Cleanup(server.Close)
	useModel(t, provider, server.URL())
	return server
}

// call makes a call from pairs of an argument's name and value.
func call(name string, pairs ...any) replay.Call {
	c := replay.Call{Name: name, Arguments: map[string]any{}}
	for i := 0; i < len(pairs); i += 2 {
		c.Arguments[pairs[i].(string)] = pairs[i+1]
	}
	return c
}

func turn(calls ...replay.Call) replay.Turn { return replay.Turn{Calls: calls} }

func openSession(t *testing.T, project *zones.Project) *Session {
	t.Helper()
	s, err := Open(project)
	must(t, err)
	return s
}

func task(t *testing.T, s *Session, typed string) Task {
	t.Helper()
	text, err := s.Screen(typed, func([]zones.Finding) zones.Choice { return zones.Mask })
	must(t, err)
	return Task{Text: text}
}

func ignore(Event) {}
