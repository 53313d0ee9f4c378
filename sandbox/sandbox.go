// Package sandbox runs commands on a mirror of a project, with no network, no
// home folder and none of the user's environment.
//
// Run takes a Draft, so its command has only what the model may know, and its
// output may go to the model. RunReal takes a Project, and its output is for
// the user alone. Neither writes to the project, and where there is no
// sandbox neither runs anything.
package sandbox

import (
	"cmp"
	"context"
	"errors"
	"io"
	"slices"
	"time"

	"cordon/sandbox/internal/jail"
	"cordon/sandbox/internal/supply"
	"cordon/zones"
)

// Settings are the user's own, never a project's. The zero value gives the defaults.
type Settings struct {
	// Mounts are absolute paths that commands may read too.
	Mounts   []string
	Timeout  time.Duration
	MemoryMB int
}

var defaults = jail.Limits{Time: 10 * time.Minute, Output: 64 << 20, Memory: 4 << 30, Disk: 2 << 30, Cache: 16 << 30, Processes: 512}

// A Command is a program to run.
type Command struct {
	Settings
	Args []string
	// Dir is the folder to start in, as a slash path from the project's root.
	Dir string
	// Stdin may be nil. If Stderr is nil, Stdout gets both streams in their order.
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	// Keep brings the files that the command changes into the proposal. RunReal ignores it.
	Keep     bool
	Progress zones.Progress

	// adjust lets a test lower the limits.
	adjust func(*jail.Spec)
}

// A Result is how a command ended.
type Result struct {
	Status int
	// Stopped names the limit at which it was stopped, as in "600 seconds", or is "".
	Stopped string
	// Kept has each file that it changed, if Keep was set and it was not stopped.
	Kept []zones.Kept
	// Stubs is set if the mirror had any.
	Stubs bool
	// RealRoot is set if the output may name the project by this path too, beside zones.MirrorPath.
	RealRoot string
}

// Unavailable is the error when this machine has no sandbox. It gives the cause and the remedy.
type Unavailable = jail.Unavailable

// Describe names the sandbox that this machine has.
func Describe() (string, error) { return jail.Describe() }

// Run runs c on the draft's view, with stubs for concealed lines. Of its errors
// only a zones.Refusal, which says why nothing was kept, is for the model.
func Run(ctx context.Context, draft *zones.Draft, c Command) (Result, error) {
	return c.run(ctx, draft.Mirror, draft)
}

// RunReal runs c on the real code with the proposal applied, with caches of its own.
func RunReal(ctx context.Context, project *zones.Project, c Command) (Result, error) {
	c.Keep = false
	return c.run(ctx, project.RealMirror, nil)
}

func (c Command) run(ctx context.Context, open func(context.Context, zones.Progress) (*zones.Mirror, error), draft *zones.Draft) (result Result, err error) {
	if err := jail.Check(); err != nil {
		return result, err
	}
	m, err := open(ctx, c.Progress)
	if err != nil {
		return result, err
	}
	defer func() { err = cmp.Or(err, m.Close()) }()
	spec := supply.For(m, c.Mounts)
	spec.Args, spec.Start, spec.Stdin, spec.Stdout, spec.Stderr = c.Args, c.Dir, c.Stdin, c.Stdout, c.Stderr
	spec.Limits = defaults
	spec.Limits.Time, spec.Limits.Memory = cmp.Or(c.Timeout, defaults.Time), cmp.Or(int64(c.MemoryMB)<<20, defaults.Memory)
	if c.adjust != nil {
		c.adjust(spec)
	}
	// Cargo and Maven go by times, and could take what they built from a file that the command changed for the mirror's own.
	byTimes := len(spec.Folders) > 0
	exit, err := jail.Run(ctx, spec)
	if err != nil {
		if byTimes && ctx.Err() != nil {
			err = errors.Join(err, m.Outdate(m.Names))
		}
		return result, err
	}
	defer exit.Close()
	result = Result{Status: exit.Status, Stopped: string(exit.Stopped), Stubs: len(m.Stubbed) > 0}
	if slices.Contains(spec.Mounts, jail.Mount{Kind: jail.Link, From: spec.Dir, To: m.Site.Root}) {
		result.RealRoot = m.Site.Root
	}
	if exit.Stopped == spec.Limits.CacheLimit() {
		return result, m.ClearCache()
	}
	if !byTimes && !c.Keep {
		return result, nil
	}
	changed := slices.DeleteFunc(m.Changed(exit.After), spec.Supplies)
	if byTimes {
		err = m.Outdate(changed)
	}
	if err == nil && c.Keep && exit.Stopped == "" {
		result.Kept, err = draft.Keep(m, exit.After, changed)
	}
	return result, err
}
