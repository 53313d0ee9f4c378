package agent

import (
	"cmp"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"cordon/agent/internal/tools"
	"cordon/zones"
)

// maxCompletions is how many mentions Completions offers.
const maxCompletions = 30

// Completions returns mentions, with their @, for what the user has typed after one. Folders end in a slash.
// The best come first. No model gets any of it.
func Completions(project *zones.Project, typed string) ([]string, error) {
	draft, _, err := Sandbox(project)
	if err != nil {
		return nil, err
	}
	if typed, err = draft.Spelling(strings.Trim(typed, `"`)); err != nil {
		return nil, err
	}
	var names []string
	file, part, inFile := strings.Cut(typed, "#")
	if !inFile {
		if names, err = pathsIn(draft); err != nil {
			return nil, err
		}
		file, part = ".", typed
	}
	if inFile || len(part) > 1 && !strings.ContainsAny(part, "/.") {
		symbols, err := draft.Symbols(regexp.MustCompile("(?i)"+regexp.QuoteMeta(strings.ToValidUTF8(part, ""))), file)
		if err != nil && !isRefusal(err) {
			return nil, err
		}
		for _, d := range symbols {
			names = append(names, d.Path+"#"+d.Name)
		}
	}
	return best(names, strings.ToLower(part)), nil
}

// pathsIn returns the files and the folders of a view.
func pathsIn(view tools.View) ([]string, error) {
	names, err := view.List(".", "")
	folders := map[string]bool{}
	for _, name := range names {
		for dir := path.Dir(name); dir != "." && !folders[dir+"/"]; dir = path.Dir(dir) {
			folders[dir+"/"] = true
		}
	}
	return slices.AppendSeq(names, maps.Keys(folders)), err
}

// best returns mentions for the names that have part, which is in lower case. One whose last part starts with it
// comes first, then a path before a definition, then the shorter.
func best(names []string, part string) []string {
	rank := func(name string) (rank int) {
		name = strings.ToLower(strings.TrimSuffix(name, "/"))
		separators := "/"
		if strings.Contains(name, "#") {
			separators, rank = "#.", 1
		}
		if !strings.HasPrefix(name[strings.LastIndexAny(name, separators)+1:], part) {
			rank += 2
		}
		return rank
	}
	names = slices.DeleteFunc(names, func(name string) bool {
		return !strings.Contains(strings.ToLower(name), part) || strings.ContainsAny(name, "\"\n")
	})
	slices.SortFunc(names, func(a, b string) int { return cmp.Or(rank(a)-rank(b), len(a)-len(b), cmp.Compare(a, b)) })
	names, mentions := slices.Compact(names), []string{}
	for _, name := range names[:min(len(names), maxCompletions)] {
		if strings.ContainsAny(name, " \t") {
			name = `"` + name + `"`
		}
		mentions = append(mentions, "@"+name)
	}
	return mentions
}
