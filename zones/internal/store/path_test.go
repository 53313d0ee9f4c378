package store

import (
	"math/rand/v2"
	"path/filepath"
	"testing"
)

func TestTheShortCutsForPathsAgreeWithFilepath(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	parts := []string{"/", "/", ".", "..", "a", "ab", "é", " ", "\xff"}
	for range 20_000 {
		name := ""
		for range random.IntN(7) {
			name += parts[random.IntN(len(parts))]
		}
		s := []Store{"/", "/a", "/a/ab"}[random.IntN(3)]
		if got, want := s.Abs(name), filepath.Join(string(s), name); got != want {
			t.Fatalf("%q in %s is %q, not %q", name, s, got, want)
		}
		for _, abs := range []string{"/" + name, string(s) + name, string(s) + "/" + name} {
			want, _ := filepath.Rel(string(s), abs)
			got, inside := s.Rel(abs)
			if got != want || inside != filepath.IsLocal(want) || s.Holds(abs) != inside {
				t.Fatalf("%q from %s is %q (inside: %t, held: %t), not %q", abs, s, got, inside, s.Holds(abs), want)
			}
		}
	}
}
