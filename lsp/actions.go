package lsp

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"go.lsp.dev/protocol"

	"cordon/zones"
	"cordon/zones/display"
)

// kindCordon is the kind of every code action that is no quick fix. Helix and VS Code list quick fixes first.
const kindCordon protocol.CodeActionKind = "refactor.cordon"

// A command is what a code action or a code lens runs.
type command = protocol.Command

func newCommand(title, name string, a arguments) command {
	return command{Title: display.Line(title), Command: name, Arguments: []protocol.LSPAny{rawJSON(a)}}
}

// command returns a command that acts on d.
func (d *document) command(title, name string, a arguments) command {
	a.URI = d.uri
	return newCommand(title, name, a)
}

func (s *server) codeActions(r *request, p *protocol.CodeActionParams) (any, error) {
	var fixes, others []command
	var harmless command
	switch d := s.documents.get(string(p.TextDocument.URI)); {
	case d == nil:
	case d.real == "":
		fixes = append(diffCommands(d, d.selected(p.Range)), journalCommands(d, d.selected(p.Range))...)
	default:
		in, at := s.documents.inspectionFor(r, d), d.scope(p.Range)
		fixes = slices.Concat(answerCommands(d), workCommands(d), remedies(in, at.selected),
			fixCommands(in, p.Context.Diagnostics))
		ask, instructed := askCommand(in, at)
		if instructed {
			fixes, ask = append(fixes, ask...), nil
		}
		others = slices.Concat(lockCommands(in, at), unlockCommands(in, at), noteCommands(in, at.selected.start),
			standInCommands(in, at), docsCommands(in, at), ask, explainCommands(in, at),
			pathCommands(in), restoreCommands(in), historyCommands(in), s.toggleCommands(d))
		harmless = harmlessCommand(in)
	}
	if !isAsked(protocol.CodeActionKindQuickFix, p.Context.Only) {
		fixes = nil
	}
	if !isAsked(kindCordon, p.Context.Only) {
		others = nil
	}
	fixes, others = harmlessFirst(fixes, others, harmless)
	var actions []protocol.CommandOrCodeAction
	add := func(kind protocol.CodeActionKind, commands []command) {
		for _, c := range commands {
			if c.Title = "Cordon: " + c.Title; s.editor.takesActionLiterals {
				actions = append(actions, &protocol.CodeAction{Title: c.Title, Kind: &kind, Command: c})
			} else {
				actions = append(actions, &c)
			}
		}
	}
	add(protocol.CodeActionKindQuickFix, fixes)
	add(kindCordon, others)
	return actions, nil
}

// isAsked reports whether a request that is only for some kinds of action, or for all, takes the given one.
func isAsked(kind protocol.CodeActionKind, only []protocol.CodeActionKind) bool {
	return len(only) == 0 || slices.ContainsFunc(only, func(asked protocol.CodeActionKind) bool {
		return asked == "" || strings.HasPrefix(string(kind+"."), string(asked+"."))
	})
}

// A scope is a selection or a cursor, with the lines that it stands for.
type scope struct {
	selected span
	cursor   bool
	// lines are the selection, or else the innermost function at the cursor, or else the cursor's line.
	lines    span
	function string
}

func (d *document) scope(r protocol.Range) scope {
	selected := d.selected(r)
	at := scope{selected: selected, cursor: d.isCursor(r), lines: selected}
	definitions, _ := d.workspace.DefinitionsAt(d.real, selected.start)
	for _, def := range definitions {
		whole := span{def.Start, def.End}
		if def.Function && (whole == selected || at.cursor && whole.has(selected.start)) {
			at.lines, at.function = whole, def.Name
		}
	}
	return at
}

// lockCommands offers to lock the lines of a scope, or to change the zone that it is in.
// Only a command that says so takes the place of a lost zone.
func lockCommands(in *inspection, at scope) (commands []command) {
	lines, subject := at.lines, at.lines.String()
	levels := []zones.Level{zones.Hidden, zones.Interface, zones.ReadOnly, zones.Confirm, zones.Explain}
	if at.function != "" {
		subject, levels[0], levels[1] = brief(at.function), zones.Interface, zones.Hidden
	}
	offer := func(title, name string, from zones.Level) {
		for _, level := range levels {
			a := arguments{Range: rangeOf(lines), Level: level.String()}
			if from != zones.Free {
				a.From = from.String()
			}
			if level != from {
				commands = append(commands, in.document.command(fmt.Sprintf(title, subject, level), name, a))
			}
		}
	}
	here := slices.DeleteFunc(zonesAt(in.Zones, at.selected), func(z zones.Zone) bool {
		return isCopy(z) || !at.cursor && zoneSpan(z) != lines
	})
	switch {
	case len(here) > 0:
		lines, subject = zoneSpan(here[0]), zoneSpan(here[0]).String()
		offer("change %s to %s", "cordon.lock", here[0].Level)
	case in.Lost || in.Level != zones.Closed:
		offer("lock %s as %s", "cordon.lock", zones.Free)
	}
	if in.Lost {
		offer("re-lock the lost zone at %s as %s", "cordon.relock", zones.Free)
	}
	return commands
}

// docsCommands offers to show the model the documentation of the interface at a scope, or to conceal it again.
func docsCommands(in *inspection, at scope) []command {
	for _, z := range zonesAt(in.Zones, at.selected) {
		if z.Level == zones.Interface {
			title := "show the model the documentation in "
			if z.Docs {
				title = "conceal the documentation in "
			}
			a := arguments{Range: rangeOf(zoneSpan(z)), Level: z.Level.String(), From: z.Level.String(), Docs: new(!z.Docs)}
			return []command{in.document.command(title+zoneSpan(z).String(), "cordon.lock", a)}
		}
	}
	return nil
}

// remedies offers a way to resolve each of Cordon's diagnostics on some lines.
func remedies(in *inspection, lines span) (commands []command) {
	offer := func(title, name string, a arguments) {
		commands = append(commands, in.document.command(title, name, a))
	}
	if in.Lost {
		offer("drop the lost zone, and show this file to the model", "cordon.dropLost", arguments{Ask: true})
	}
	for _, z := range zonesAt(in.Zones, lines) {
		where := zoneSpan(z)
		again := arguments{Range: rangeOf(where), Level: z.Level.String()}
		switch {
		case isCopy(z):
			offer("keep the copy at "+where.String()+" hidden", "cordon.lock", again)
			offer("release the copy at "+where.String()+" to the model", "cordon.unlockZone", again)
			all := arguments{URI: in.document.workspace.uri(z.CopyGroup), Ask: true}
			commands = append(commands, newCommand("release all copies of "+z.CopyGroup, "cordon.unlockCopies", all))
		case z.Altered:
			offer("accept the change to readonly "+where.String(), "cordon.lock", again)
		}
	}
	for _, secret := range slices.Compact(slices.Clone(in.Secrets)) {
		line, value := span{secret.Line, secret.Line}, "the value"
		if slices.ContainsFunc(in.Secrets, func(o zones.Secret) bool { return o.Line == secret.Line && o != secret }) {
			value += " " + display.Short(secret.Value, 8)
		}
		if line.overlaps(lines) {
			title := fmt.Sprintf("Not a secret: show %s on %s to the model", value, line)
			offer(title, "cordon.allowSecret", arguments{Range: rangeOf(line), Token: secret.Token})
		}
	}
	return commands
}

// fixCommands offers to have the agent fix each diagnostic of another tool.
func fixCommands(in *inspection, diagnostics []protocol.Diagnostic) (commands []command) {
	d, offered := in.document, map[string]bool{"": true}
	for _, diagnostic := range diagnostics {
		var text string
		switch message := diagnostic.Message.(type) {
		case protocol.String:
			text = strings.TrimSpace(string(message))
		case *protocol.MarkupContent:
			text = strings.TrimSpace(message.Value)
		}
		if source, _ := diagnostic.Source.Get(); source != "cordon" && !offered[text] && in.Level != zones.Closed {
			offered[text] = true
			a := arguments{Range: rangeOf(d.selected(diagnostic.Range)), Diagnostic: text}
			commands = append(commands, d.command("ask the agent to fix: "+brief(text), "cordon.fix", a))
		}
	}
	return commands
}

// pathCommands offers to close the file or its folder, or to lift the rule that locks it.
func pathCommands(in *inspection) (commands []command) {
	d, root := in.document, in.document.workspace.Root()
	offer := func(path, title, name string) {
		commands = append(commands, newCommand(title, name, arguments{URI: uriOf(path), Ask: name == "cordon.unlockPath"}))
	}
	switch {
	case in.Rule != "" && in.Rule != in.Path:
		offer(filepath.Join(root, in.Rule), fmt.Sprintf("open all of %s (now %s)", in.Rule, in.Level), "cordon.unlockPath")
	case in.Level != zones.Free && !in.Fault:
		offer(d.real, fmt.Sprintf("open this file (now %s)", in.Level), "cordon.unlockPath")
	}
	if in.Level != zones.Closed {
		offer(d.real, "close this file to the model", "cordon.lockPath")
		if dir := filepath.Dir(d.real); dir != root {
			offer(dir, "close the folder "+filepath.Base(dir)+" to the model", "cordon.lockPath")
		}
	}
	if dir := filepath.Dir(d.real); !in.Level.Concealed() && dir != root {
		commands = append(commands, newCommand("show the model only the signatures in the folder "+filepath.Base(dir),
			"cordon.lockPath", arguments{URI: uriOf(dir), Level: zones.Interface.String()}))
	}
	return commands
}

// workCommands offers to stop a run, or to deal with the proposal that one has left. The first is also a code lens.
func workCommands(d *document) []command {
	if d.workspace.runs.state().running {
		return []command{d.command("stop the agent", "cordon.cancel", arguments{})}
	}
	now := d.workspace.reviews.state()
	if now.pending == 0 {
		return nil
	}
	title := "review the proposal (" + display.Count(now.pending, "hunk") + ")"
	commands := []command{d.command(title, "cordon.review", arguments{})}
	if now.diff != nil && now.diff.seen.Load() {
		commands = append(commands, now.diff.ordinaryCommands(d)...)
	}
	return append(commands, d.command("discard the proposal", "cordon.discard", arguments{}),
		d.command("test the proposal on the real code", "cordon.realRun", arguments{}))
}

// historyCommands offers to show what the model sees and has been sent, and to undo the last run.
func historyCommands(in *inspection) (commands []command) {
	d := in.document
	if in.Level != zones.Closed {
		commands = append(commands, d.command("show what the model sees", "cordon.view", arguments{}))
	}
	if last := d.workspace.reviews.state().lastRun; last != nil {
		task, _, _ := strings.Cut(last.Task, "\n")
		commands = append(commands, d.command("undo the last run: "+brief(task), "cordon.undo", arguments{Run: last.Run}))
	}
	return append(commands, d.command("show the journal", "cordon.journal", arguments{}))
}
