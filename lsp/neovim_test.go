package lsp

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func TestNeovimGoesFromCodeActionToAppliedEditWithNoPlugin(t *testing.T) {
	nvim, err := exec.LookPath("nvim")
	if err != nil && os.Getenv("CI") == "" {
		t.Skip("nvim is not on PATH")
	}
	must(t, err)
	self, err := os.Executable()
	must(t, err)
	driver, err := filepath.Abs("testdata/neovim.lua")
	must(t, err)
	crlf := strings.NewReplacer("\n", "\r\n").Replace
	want := "# 漢😀\n" + strings.NewReplacer("* rate\n", "* rate\n    audit_77('😀')\n", "0.2", "0.25").Replace(shop)
	for name, c := range map[string]struct{ before, after string }{
		"plain":                             {shop, want},
		"BOM and CRLF with no last newline": {"\ufeff" + crlf(strings.TrimSuffix(shop, "\n")), "\ufeff" + crlf(want)},
	} {
		t.Run(name, func(t *testing.T) {
			file := filepath.Join(newProject(t, map[string]string{"shop.py": c.before}), "shop.py")
			sent := script(t, edits("0.2\n# cordon: raise the tax", "0.25"), done)
			ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
			defer cancel()
			command := exec.CommandContext(ctx, nvim, "--clean", "-l", driver, self, file)
			command.Dir = t.TempDir() // Neovim may put its log there
			out, _ := command.CombinedOutput()
			contains(t, string(out), "finished")
			saved, err := os.ReadFile(file)
			must(t, err)
			equal(t, string(saved), c.after)
			contains(t, sent(), "raise the tax")
			lacks(t, sent(), canary, "audit_77")
		})
	}
}
