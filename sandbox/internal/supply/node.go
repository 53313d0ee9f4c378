package supply

import (
	"os"
	"path/filepath"
	"slices"
)

// searchModules covers the project's copies in a node_modules folder, at any
// depth, and the caches in which tools keep its compiled code. A link to the
// project needs no cover: in the sandbox it leads to the mirror.
func (p *plan) searchModules(dir string) {
	if !p.once(dir) {
		return
	}
	for _, name := range p.packages.node {
		p.hide(filepath.Join(dir, name))
	}
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		switch at := filepath.Join(dir, entry.Name()); {
		case entry.Type() == os.ModeSymlink:
			target, _ := os.Readlink(at)
			p.rooted = p.rooted || within(p.Site.Root, target)
		case entry.Name() == ".bin":
		case slices.Contains([]string{".pnpm", ".store", ".bun"}, entry.Name()), entry.Name()[0] == '@':
			for _, inner := range list(at) {
				p.searchNested(filepath.Join(at, inner))
			}
			p.hide(filepath.Join(at, "lock.yaml"))
		case entry.Name()[0] == '.':
			p.hide(at) // a cache, or a list of download addresses that may have credentials
		default:
			p.searchNested(at)
		}
	}
}

func (p *plan) searchNested(installed string) {
	if info, err := os.Lstat(installed); err == nil && info.IsDir() && exists(installed, "node_modules") {
		p.searchModules(filepath.Join(installed, "node_modules"))
	}
}
