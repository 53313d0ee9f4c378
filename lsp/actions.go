package lsp

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"cordon/zones"
)

type codeAction struct {
	Title   string  `json:"title"`
	Kind    string  `json:"kind"`
	Command command `json:"command"`
}

// The kinds of code action. Helix and VS Code list quick fixes first.
const (
	kindFix    = "quickfix"
	kindCordon = "refactor.cordon"
)

// command returns a command that acts on d.
func (d *document) command(title, name string, a arguments) command {
	a.URI = d.uri
	return command{printable(title), name, []arguments{a}}
}

func (s *server) codeActions(r *request, p struct {
	documentParams
	Context struct {
		Only        []string
		Diagnostics []foreignDiagnostic
	}
}) (any, error) {
	var fixes, others []command
	switch d := s.document(p.TextDocument.URI); {
	case d == nil:
	case d.real == "":
		fixes = s.diffCommands(d, d.selected(p.Range))
	default:
		in := s.known(r, d)
		at := d.scope(p.Range)
		fixes = slices.Concat(s.answerCommands(d), s.workCommands(d), remedies(in, p.Range), fixCommands(in, p.Context.Diagnostics))
		ask, instructed := askCommand(in, at)
		if instructed {
			fixes, ask = append(fixes, ask...), nil
		}
		others = slices.Concat(zoneCommands(in, at), noteCommands(in, p.Range), ask, explainCommands(in, at),
			pathCommands(in), s.recordCommands(in), s.toggleCommands(d))
	}
	actions := []any{}
	add := func(kind string, commands []command) {
		asked := func(only string) bool { return only == "" || strings.HasPrefix(kind+".", only+".") }
		if len(p.Context.Only) > 0 && !slices.ContainsFunc(p.Context.Only, asked) {
			return
		}
		for _, c := range commands {
			if c.Title = "Cordon: " + c.Title; s.client.Capabilities.TextDocument.CodeAction.CodeActionLiteralSupport == nil {
				actions = append(actions, c)
			} else {
				actions = append(actions, codeAction{c.Title, kind, c})
			}
		}
	}
	add(kindFix, fixes)
	add(kindCordon, others)
	return actions, nil
}

// A scope is a selection or a cursor, with what it stands for.
type scope struct {
	selected span
	cursor   bool
	// lines are the selection, or else the innermost function at the cursor, or else the cursor's line.
	lines    span
	function string
}

func (d *document) scope(r textRange) scope {
	selected := d.selected(r)
	at := scope{selected: selected, cursor: d.isCursor(r), lines: selected}
	definitions, _ := d.workspace.DefinitionsAt(d.real, at.selected.start)
	for _, def := range definitions {
		if whole := (span{def.Start, def.End}); def.Function && (whole == at.selected || at.cursor && whole.has(at.selected.start)) {
			at.lines, at.function = whole, def.Name
		}
	}
	return at
}

// zoneCommands locks the lines of a scope, or changes the zone that it is in.
func zoneCommands(in *inspection, at scope) (commands []command) {
	d, lines := in.of, at.lines
	here := slices.DeleteFunc(in.zonesAt(at.selected), func(z zones.Zone) bool { return z.CopyOf != "" })
	levels := []zones.Level{zones.Hidden, zones.Interface, zones.ReadOnly, zones.Confirm, zones.Explain}
	subject, name, title := lines.String(), "cordon.lock", "lock %s as %s"
	if at.function != "" {
		subject, levels[0], levels[1] = brief(at.function), zones.Interface, zones.Hidden
	}
	switch {
	case len(here) > 0 && (at.cursor || zoneSpan(here[0]) == lines):
		lines = zoneSpan(here[0])
		subject, title = lines.String(), "change %s to %s"
		levels = slices.DeleteFunc(levels, func(l zones.Level) bool { return l == here[0].Level })
	case in.Lost:
		name, title = "cordon.relock", "re-lock the lost zone at %s as %s"
	case in.Level == zones.Closed:
		levels = nil
	}
	for _, level := range levels {
		commands = append(commands, d.command(fmt.Sprintf(title, subject, level), name, arguments{Range: rangeOf(lines), Level: level.String()}))
	}
	if len(here) > 0 {
		commands = append(commands, d.command("unlock "+lines.String(), "cordon.unlock", arguments{Range: rangeOf(lines)}))
	}
	return commands
}

// remedies answers the diagnostics at r.
func remedies(in *inspection, r textRange) (commands []command) {
	d, lines := in.of, in.of.selected(r)
	if in.Lost {
		commands = append(commands, d.command("drop the lost zone, and show this file to the model", "cordon.dropLost", arguments{}))
	}
	for _, z := range in.zonesAt(lines) {
		where := zoneSpan(z)
		again := arguments{Range: rangeOf(where), Level: z.Level.String()}
		switch {
		case z.CopyOf != "":
			commands = append(commands,
				d.command("keep the copy at "+where.String()+" hidden", "cordon.lock", again),
				d.command("release the copy at "+where.String()+" to the model", "cordon.unlock", arguments{Range: again.Range}))
		case z.Altered:
			commands = append(commands, d.command("accept the change to readonly "+where.String(), "cordon.lock", again))
		}
	}
	secrets := slices.CompactFunc(slices.Clone(in.Secrets), func(a, b zones.Secret) bool { return a.Line == b.Line })
	for _, secret := range secrets {
		if line := (span{secret.Line, secret.Line}); line.overlaps(lines) {
			commands = append(commands, d.command("Not a secret: show the value on "+line.String()+" to the model", "cordon.allowSecret", arguments{Range: rangeOf(line)}))
		}
	}
	return commands
}

// pathCommands closes the file or its folder, or lifts the rule that holds it.
func pathCommands(in *inspection) (commands []command) {
	d, root := in.of, in.of.workspace.Root()
	on := func(path, title, name string) {
		commands = append(commands, command{printable(title), name, []arguments{{URI: uriOf(path)}}})
	}
	switch {
	case in.Rule != "" && in.Rule != in.Path:
		on(filepath.Join(root, in.Rule), fmt.Sprintf("open all of %s (now %s)", in.Rule, in.Level), "cordon.unlockPath")
	case in.Level != zones.Free && !in.Fault:
		on(d.real, fmt.Sprintf("open this file (now %s)", in.Level), "cordon.unlockPath")
	}
	if in.Level != zones.Closed {
		on(d.real, "close this file to the model", "cordon.lockPath")
		if dir := filepath.Dir(d.real); dir != root {
			on(dir, "close the folder "+filepath.Base(dir)+" to the model", "cordon.lockPath")
		}
	}
	return commands
}

// workCommands are for a run in progress, or the proposal that one has left.
func (s *server) workCommands(d *document) []command {
	a := s.activity(d.workspace)
	switch {
	case a.running:
		return []command{d.command("stop the agent", "cordon.cancel", arguments{})}
	case a.pending == 0:
		return nil
	}
	commands := []command{d.command("review the proposal ("+plural(a.pending, "hunk")+")", "cordon.review", arguments{})}
	if a.diff != nil && a.diff.seen.Load() {
		commands = append(commands, a.diff.applyOrdinary(d)...)
	}
	return append(commands, d.command("discard the proposal", "cordon.discard", arguments{}),
		d.command("test the proposal on the real code", "cordon.realRun", arguments{}))
}

func (s *server) recordCommands(in *inspection) (commands []command) {
	d := in.of
	if in.Level != zones.Closed {
		commands = append(commands, d.command("show what the model sees", "cordon.view", arguments{}))
	}
	if last := s.activity(d.workspace).lastRun; last != nil {
		task, _, _ := strings.Cut(last.Task, "\n")
		commands = append(commands, d.command("undo the last run: "+brief(task), "cordon.undo", arguments{Run: last.Run}))
	}
	return append(commands, d.command("show the journal", "cordon.journal", arguments{}))
}
