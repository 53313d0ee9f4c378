package lsp

import (
	"cmp"
	"errors"
	"strings"

	"cordon/zones"
)

const fixInstruction = "Fix the problem that the editor reports."

// A foreignDiagnostic is one that the editor has, which may be another tool's.
type foreignDiagnostic struct {
	Range  textRange
	Source string
	// Message is a string, or markup with one as its value.
	Message any
}

func (f foreignDiagnostic) text() string {
	if markup, ok := f.Message.(object); ok {
		f.Message = markup["value"]
	}
	text, _ := f.Message.(string)
	return strings.TrimSpace(text)
}

func fixCommands(in *inspection, diagnostics []foreignDiagnostic) (commands []command) {
	offered := map[string]bool{"": true}
	for _, f := range diagnostics {
		if text := f.text(); f.Source != "cordon" && !offered[text] && in.Level != zones.Closed {
			offered[text] = true
			commands = append(commands, in.of.command("ask the agent to fix: "+brief(text), "cordon.fix",
				arguments{Range: rangeOf(in.of.selected(f.Range)), Diagnostic: text}))
		}
	}
	return commands
}

func (s *server) fix(c *invocation) (any, error) {
	if strings.TrimSpace(c.Diagnostic) == "" {
		return nil, errors.New(`cordon.fix needs the text of a "diagnostic"`)
	}
	c.Instruction = cmp.Or(strings.TrimSpace(c.Instruction), fixInstruction)
	return s.ask(c)
}
