package agent

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	"cordon/zones"
)

// Insert adds code from a model's reply to the proposal, through the guard, and returns the name of that run.
// With replace, the code takes the place of the user's lines start to end. Without, it goes below them,
// or in the place of the last one if that is blank.
func Insert(project *zones.Project, path string, start, end int, replace bool, code string) (run string, err error) {
	if strings.TrimSpace(code) == "" {
		return "", errors.New("there is no code to insert")
	}
	draft, _, err := Sandbox(project)
	if err != nil {
		return "", err
	}
	// A token stands for a listed word only in a view that has served it, and this view is new.
	for _, token := range slices.Compact(slices.Sorted(slices.Values(maskToken.FindAllString(code, -1)))) {
		if _, err := draft.Search(regexp.MustCompile(token), ".", "", 1); err != nil {
			return "", err
		}
	}
	page, start, end, err := draft.Select(path, start, end)
	if err != nil {
		return "", err
	}
	rowAt := func(line int) int {
		at, _ := slices.BinarySearchFunc(page.Rows, line, func(row zones.Row, line int) int { return row.End - line })
		return at
	}
	rows := strings.Split(page.Text, "\n")
	first, last := rowAt(start), min(rowAt(end)+1, len(page.Rows))
	if !replace {
		if first = last; last > 0 && rowAt(end) < last && strings.TrimSpace(rows[last-1]) == "" {
			first--
		}
	}
	rows = slices.Replace(rows, first, last, strings.TrimRight(code, "\r\n"))
	run = newRunName()
	draft.Begin(run, "Insert code from the chat")
	return run, draft.Write(page.Path, strings.Join(rows, "\n"))
}
