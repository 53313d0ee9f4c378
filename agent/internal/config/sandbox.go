package config

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// Sandbox is the [sandbox] table. A limit of 0 is the default one.
type Sandbox struct {
	// Ask makes each of the model's commands wait for the user's consent.
	Ask            bool     `toml:"ask"`
	Mounts         []string `toml:"mounts"`
	TimeoutSeconds int      `toml:"timeout_seconds"`
	MemoryMB       int      `toml:"memory_mb"`
}

// tidy checks s, and makes its mounts absolute.
func (s *Sandbox) tidy() error {
	const most = 1 << 24
	if min(s.TimeoutSeconds, s.MemoryMB) < 0 || max(s.TimeoutSeconds, s.MemoryMB) > most {
		return fmt.Errorf("timeout_seconds and memory_mb under [sandbox] must be from 1 to %d", most)
	}
	home, _ := os.UserHomeDir()
	for i, mount := range s.Mounts {
		if rest, ok := strings.CutPrefix(mount, "~/"); ok {
			s.Mounts[i] = filepath.Join(home, rest)
		}
		if !filepath.IsAbs(s.Mounts[i]) {
			return fmt.Errorf("the mount %q under [sandbox] must start with / or ~/", mount)
		}
	}
	return nil
}
