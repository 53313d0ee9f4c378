package lsp

import (
	"cmp"
	"regexp"
	"strings"
)

// shellRemedy matches a command that a message names as its remedy, with the command's name and its last flag.
var shellRemedy = regexp.MustCompile("`cordon ([a-z]+)(?:[^`]*( --[a-z-]+))?[^`]*`")

// codeActions names the remedies that every editor has.
var codeActions = map[string]string{
	"lock --replace": `the code action "re-lock"`,
	"unlock --lost":  `the code action "drop"`,
	"unlock":         `the code action "open"`,
	"restore":        `the code action "take back the release"`,
	"log":            `the code action "show the journal"`,
}

// inOwnWords returns one of Cordon's messages with the editor's actions in place of the commands that do the same.
func (s settings) inOwnWords(message string) string {
	return shellRemedy.ReplaceAllStringFunc(message, func(command string) string {
		key := strings.Join(shellRemedy.FindStringSubmatch(command)[1:], "")
		action, _ := s.actions[key].(string)
		return cmp.Or(action, codeActions[key], command+" in a terminal")
	})
}
