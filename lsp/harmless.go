package lsp

import (
	"encoding/json"
	"slices"

	"cordon/zones"
)

// Editors select the first code action, so that a hasty Enter runs it. This file keeps releases out of that place.

// harmlessCommand returns a command that changes nothing, and works in the file of in.
func harmlessCommand(in *inspection) command {
	if in.Level == zones.Closed {
		return in.document.command("show the journal", "cordon.journal", arguments{})
	}
	return in.document.command("show what the model sees", "cordon.view", arguments{})
}

// harmlessFirst returns the quick fixes and the other commands, in an order that does not start with a release.
// A quick fix that releases nothing goes first if there is one, and otherwise harmless does.
func harmlessFirst(fixes, others []command, harmless command) ([]command, []command) {
	without := func(list []command, c command) []command {
		return slices.DeleteFunc(list, func(other command) bool { return other.Title == c.Title })
	}
	switch {
	case len(fixes) > 0 && releases(fixes[0]):
		if i := slices.IndexFunc(fixes, func(c command) bool { return !releases(c) }); i >= 0 {
			harmless = fixes[i]
		}
		return slices.Insert(without(fixes, harmless), 0, harmless), without(others, harmless)
	case len(fixes) == 0 && len(others) > 0 && releases(others[0]):
		return nil, slices.Insert(without(others, harmless), 0, harmless)
	}
	return fixes, others
}

// releases reports whether c may let the model read or change more than it can now.
func releases(c command) bool {
	var a arguments
	_ = json.Unmarshal(c.Arguments[0], &a) // newCommand wrote it.
	switch c.Command {
	case "cordon.unlock", "cordon.unlockZone", "cordon.unlockPath", "cordon.unlockCopies", "cordon.allowSecret",
		"cordon.dropLost", "cordon.relock":
		return true
	case "cordon.answer":
		return a.Choice == "send"
	case "cordon.lock":
		var from, to zones.Level
		_, _ = from.UnmarshalText([]byte(a.From)), to.UnmarshalText([]byte(a.Level)) // With no name, it stays Free.
		return to < from || valueOf(a.Docs)
	}
	return false
}
