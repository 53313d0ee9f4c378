package project

import (
	"fmt"
	"io"
	"os"
	"path"
	"slices"
	"time"

	"github.com/bmatcuk/doublestar/v4"

	"cordon/zones/internal/built"
	"cordon/zones/internal/stamp"
	"cordon/zones/internal/store"
	"cordon/zones/internal/tree"
	"cordon/zones/internal/zone"
)

// newBuildFinder gives the Finder the locks, and not the names of the files that they close.
func (s *Snapshot) newBuildFinder() *built.Finder {
	var closures []built.Closure
	for _, h := range s.Concealing() {
		for _, rule := range store.Readings(h.Rule) {
			name, inside := s.Root.Rel(h.Base.Abs(rule.Path))
			if fixed, _ := doublestar.SplitPattern(rule.Path); !inside && rule.Glob &&
				store.Store(h.Base.Abs(fixed)).Holds(string(s.Root)) {
				name, inside = "**/"+path.Base(rule.Path), true
			}
			if inside {
				covers := func(name string) bool {
					return h.Covers(s.Root.Abs(name)) && (h.Rule.Level == zone.Closed || !hasSignatures(name))
				}
				closures = append(closures, built.Closure{Path: name, Covers: covers})
			}
		}
	}
	var concealed []string
	for name, d := range s.TrackedInside {
		if (d.Doubtful() || slices.ContainsFunc(d.Zones, func(z zone.Zone) bool { return z.Level.Concealed() })) &&
			!slices.ContainsFunc(closures, func(c built.Closure) bool { return c.Covers(name) }) {
			concealed = append(concealed, name)
		}
	}
	for _, h := range s.interfaces() {
		concealed = append(concealed, slices.DeleteFunc(s.Covered(h), func(name string) bool {
			return !hasSignatures(name) || s.Tree.Verdict(name).Level == zone.Closed
		})...)
	}
	slices.Sort(concealed)
	return built.NewFinder(slices.Compact(concealed), closures, savedFiles{s})
}

// closedAsBuild returns the verdict that closes a file which may be built from concealed code, if name is one.
// Such a file cannot be searched for copies, since a build renames and reorders what it takes in.
func (s *Snapshot) closedAsBuild(name string) (v tree.Verdict, closed bool) {
	if !built.MayBe(name) {
		return v, false
	}
	source := s.builds().Source(name)
	if source == "" || s.Tree.Opened(s.Root.Abs(name)) {
		return v, false
	}
	why := fmt.Sprintf("it looks like a build, and may hold concealed code such as that of %s; %s", source, tree.HowToOpen)
	return tree.Verdict{Level: zone.Closed, Default: true, Built: true, Cause: "built from concealed code", Why: why}, true
}

// IsBuild reports whether name is closed because it may be built from concealed code.
func (s *Snapshot) IsBuild(name string) bool { return built.MayBe(name) && s.verdictByName(name).Built }

// savedFiles implements built.Files.
type savedFiles struct{ *Snapshot }

func (p savedFiles) Closed(name string) bool { return p.Verdict(name).Level == zone.Closed }

func (p savedFiles) Start(name string, size int64) ([]byte, bool) {
	if !stamp.Of(os.Lstat(p.Root.Abs(name))).Regular() {
		return nil, false
	}
	file, err := os.OpenInRoot(string(p.Root), name)
	if err != nil {
		return nil, true
	}
	defer file.Close()
	start, _ := io.ReadAll(io.LimitReader(file, size))
	return start, true
}

// A form says whether a file was generated. It is stale once the file's stamp changes.
type form struct {
	stamp     stamp.Stamp
	generated bool
}

func (p savedFiles) Generated(name string) (generated, exists bool) {
	now := stamp.Of(os.Lstat(p.Root.Abs(name)))
	if was, known := p.Project.forms.Load(name); known && was.(form).stamp == now {
		return was.(form).generated, true
	}
	settled := now.Settled(time.Now())
	start, exists := p.Start(name, built.StartSize)
	if generated = built.IsGenerated(name, start); exists && settled {
		p.Project.forms.Store(name, form{now, generated})
	}
	return generated, exists
}
