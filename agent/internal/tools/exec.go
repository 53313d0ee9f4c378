package tools

import (
	"context"
	"io"
	"strings"

	"cordon/sandbox"
	"cordon/zones"
)

// Ran is what came of a command that Cordon ran by itself.
type Ran struct {
	sandbox.Result
	// Output is all of it, and Excerpt the start and the end, for a model.
	Output, Excerpt string
	// Declined is set if the user did not let it run.
	Declined bool
}

// Exec runs a program on the mirror, as run_command would. label stands for it
// before the user and in the journal; only a look at what is installed has none.
func (b *Box) Exec(ctx context.Context, label string, args []string) (ran Ran, err error) {
	c := b.Commands
	if label != "" {
		if allowed, err := c.Before(ctx, label); err != nil || !allowed {
			return Ran{Declined: true}, err
		}
	}
	var excerpt output
	var whole strings.Builder
	ran.Result, err = sandbox.Run(ctx, b.draft, sandbox.Command{Settings: c.Settings, Args: args, Stdout: io.MultiWriter(&excerpt, &whole), Progress: c.Progress})
	ran.Output, ran.Excerpt = colours.ReplaceAllString(whole.String(), ""), excerpt.text(ran.RealRoot)
	if ran.RealRoot != "" {
		ran.Output = strings.ReplaceAll(ran.Output, ran.RealRoot+"/", zones.MirrorPath+"/")
	}
	return ran, err
}

// Keep runs a shell line as run_command does with keep_changes, and returns that tool's answer.
func (b *Box) Keep(ctx context.Context, line string) (string, error) {
	return b.runCommand(ctx, line, true)
}

// Shell returns the program and arguments that run a shell line. Models and people write for bash.
func Shell(line string) []string {
	return []string{"/bin/sh", "-c", `[ -x /bin/bash ] && exec /bin/bash -c "$1"; exec /bin/sh -c "$1"`, "sh", line}
}
