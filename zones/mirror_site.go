package zones

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"cordon/zones/internal/store"
	"cordon/zones/internal/tree"
	"cordon/zones/internal/zone"
)

// A Site is what a sandbox must know of the real project to bring its
// dependencies in and keep copies of it out. It holds paths and no text. Like
// any real path, they are not for the model.
type Site struct {
	Root string
	// Dependencies are the virtual environments and node_modules, by name, sorted. No mirror has their files.
	Dependencies []string
	// Manifests are the files, closed ones too, that name the project's packages.
	Manifests []string
	// Withheld are the files and folders that are closed by a lock or have concealed lines.
	Withheld []string
	// Private are the absolute paths of folders that no command may see.
	Private []string
}

var manifestNames = []string{"go.mod", "Cargo.toml", "package.json", "pom.xml", "pyproject.toml", "setup.cfg", "setup.py", "requirements.txt"}

// describe fills in site from the names that git lists. Only those that pass lead to dependencies.
func (s *survey) describe(site *Site, names []string, pass func(name string) bool) error {
	site.Root = s.Root()
	site.Private = append(site.Private, s.state.Dir, s.Root())
	for dir := filepath.Dir(s.Root()); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if store.Store(dir).Exists() {
			site.Private = append(site.Private, dir)
		}
	}
	folders := []string{"."}
	for _, name := range names {
		if slices.Contains(manifestNames, path.Base(name)) && !strings.Contains("/"+name, "/node_modules/") && !strings.Contains(name, "/site-packages/") {
			if site.Manifests = append(site.Manifests, name); pass(name) {
				folders = append(folders, path.Dir(name))
			}
		}
	}
	slices.Sort(folders)
	for _, dir := range slices.Compact(folders) {
		entries, _ := os.ReadDir(s.root.Abs(dir))
		for _, entry := range entries {
			if name := path.Join(dir, entry.Name()); !entry.Type().IsRegular() && s.dependency(name) {
				site.Dependencies = append(site.Dependencies, name)
			}
		}
	}
	slices.Sort(site.Dependencies)

	rules, err := s.tree.Rules()
	for _, h := range rules {
		if h.Open || h.Rule.Level != Closed {
			continue
		}
		if name, inside := s.root.Rel(h.Base.Abs(h.Rule.Path)); inside && !h.Rule.Glob && site.inDependency(name) {
			site.Withheld = append(site.Withheld, name)
		} else {
			site.Withheld = append(site.Withheld, s.tree.Matching(h.Base, h.Rule)...)
		}
	}
	for abs, file := range s.tracked {
		concealed := slices.ContainsFunc(file.Zones, func(z zone.Zone) bool { return z.Level.Concealed() })
		if name, inside := s.root.Rel(abs); inside && (concealed || file.doubt(name) != "") {
			site.Withheld = append(site.Withheld, name)
		}
	}
	slices.Sort(site.Withheld)
	return err
}

// dependency reports whether name is a folder of installed packages that no lock closes. An ignore file is no lock.
func (s *survey) dependency(name string) bool {
	real := tree.Real(s.root.Abs(name))
	if store.Store(real).Holds(s.Root()) {
		return false
	}
	if filepath.Base(real) != "node_modules" {
		// A file by this name must not be enough to have a folder of source mounted.
		_, err := os.Stat(filepath.Join(real, "pyvenv.cfg"))
		if _, noPython := os.Lstat(filepath.Join(real, "bin", "python")); err != nil || noPython != nil {
			return false
		}
	}
	info, err := os.Stat(real)
	v := s.tree.Verdict(name)
	return err == nil && info.IsDir() && (v.Level != Closed || v.Default)
}

func (site *Site) inDependency(name string) bool {
	return slices.ContainsFunc(site.Dependencies, func(dir string) bool { return under(dir, name) })
}
