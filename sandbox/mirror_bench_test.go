package sandbox

import (
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"cordon/zones"
)

// BenchmarkACommand runs `true` as a new process would in the project at
// CORDON_BENCH_TREE, with one new file in it, beside a copy of that tree.
func BenchmarkACommand(b *testing.B) {
	tree := os.Getenv("CORDON_BENCH_TREE")
	if tree == "" {
		b.Skip("set CORDON_BENCH_TREE to a project")
	}
	check := func(err error) {
		if err != nil {
			b.Fatal(err)
		}
	}
	changed, err := os.CreateTemp(tree, "bench-*.txt")
	check(err)
	defer os.Remove(changed.Name())
	defer changed.Close()
	run := func() {
		_, err := changed.WriteString("a line\n")
		check(err)
		project, err := zones.Open(tree)
		check(err)
		draft, err := project.Draft(nil)
		check(err)
		_, err = Run(b.Context(), draft, Command{Args: []string{"true"}, Stdout: io.Discard})
		check(err)
	}
	run()
	b.Run("sandbox", func(b *testing.B) {
		for b.Loop() {
			run()
		}
	})
	b.Run("cp", func(b *testing.B) {
		for b.Loop() {
			check(exec.Command("cp", "-r", tree, filepath.Join(b.TempDir(), "copy")).Run())
		}
	})
}
