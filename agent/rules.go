package agent

import (
	"cmp"
	"fmt"
	"path"
	"strings"
)

// This file tells a model where it works, and what the project asks of agents there. It reads only the view.

// maxRules is how many bytes of one file of rules the model gets.
const maxRules = 32_000

// rulesIn returns the rules for agents in one folder, or "".
func (s *Session) rulesIn(folder string) (string, error) {
	for _, name := range []string{"AGENTS.md", "CLAUDE.md"} {
		page, err := s.draft.Read(path.Join(folder, name))
		if isRefusal(err) {
			continue
		} else if err != nil {
			return "", err
		}
		whose := "The project's own rules"
		if folder != "." {
			whose = "\nThe rules for work in " + folder + "/"
		}
		return fmt.Sprintf("\n%s, from %s:\n%.*s", whose, page.Path, maxRules, page.Text), nil
	}
	return "", nil
}

// newRules returns the rules of folder and of those above it that c has not had, the outermost first.
func (s *Session) newRules(c *conversation, folder string) (all string, err error) {
	for ; folder != "." && !c.visited[folder]; folder = path.Dir(folder) {
		rules, err := s.rulesIn(folder)
		if err != nil {
			return "", err
		}
		c.visited[folder], all = true, rules+all
	}
	return all, nil
}

// placeOf returns the sentences that say where the user is. They leave out the root, and what is closed.
func (s *Session) placeOf(task Task) (place string, err error) {
	folder, err := s.visible(task.Folder)
	if folder != "" {
		place = fmt.Sprintf("\n\n(The user started this task in the folder %s/. Paths and commands still start at the root.)",
			folder)
	}
	file, fileErr := s.visible(task.Open)
	if file != "" && task.Cursor > 0 {
		place += fmt.Sprintf("\n\n(The user has %s open, with the cursor on line %d.)", file, task.Cursor)
	} else if file != "" {
		place += fmt.Sprintf("\n\n(The user has %s open.)", file)
	}
	return place, cmp.Or(err, fileErr)
}

// visible returns the model's spelling of a path below the root, or "" if the model knows of no such path.
func (s *Session) visible(name string) (string, error) {
	if name == "" || name == "." {
		return "", nil
	}
	shown, err := s.draft.Spelling(name)
	if err == nil {
		_, err = s.draft.List(shown, "")
	}
	if isRefusal(err) {
		return "", nil
	}
	return strings.TrimSuffix(shown, "/"), err
}
