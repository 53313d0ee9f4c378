package tools

import (
	"context"
	"fmt"
	"regexp"
	"strings"

	"cordon/zones"
)

// These limit how much one answer holds.
const (
	maxFiles     = 500
	maxMatches   = 200
	maxRows      = 2000
	maxPageBytes = 100_000
	maxRowChars  = 2000
	maxHitChars  = 300
)

var (
	pathParam = param{"path", "string", "Path from the project's root.", true}
	globParam = param{"glob", "string", "Only files that match, such as *.py or src/**/*.go.", false}
)

var readingTools = []tool{{
	name:        "list_files",
	description: "List the files in a folder and all folders below it.",
	params:      []param{{"path", "string", "Folder from the project's root; . for all of it.", false}, globParam},
	run:         listFiles,
}, {
	name: "read_file",
	description: "Read a file. Each line starts with its number, its lock if it has one, and a tab; " +
		"none of those is part of the file.",
	params: []param{pathParam, {"start_line", "integer", "First line, from 1.", false},
		{"end_line", "integer", "Last line.", false}},
	run: func(_ context.Context, b *Box, a args) (string, error) {
		page, err := b.draft.Read(a.text("path"))
		if err != nil {
			return "", err
		}
		return Show(page, a.number("start_line"), a.number("end_line")), nil
	},
}, {
	name:        "search",
	description: "Find the lines that match a regular expression (RE2 syntax; start it with (?i) to ignore case).",
	params: []param{{"pattern", "string", "The regular expression.", true},
		{"path", "string", "File or folder to search.", false}, globParam},
	run: search,
}}

func listFiles(_ context.Context, b *Box, a args) (string, error) {
	names, err := b.draft.List(a.text("path"), a.text("glob"))
	switch {
	case err != nil:
		return "", err
	case len(names) == 0:
		return "No files.", nil
	case len(names) <= maxFiles:
		return strings.Join(names, "\n"), nil
	}
	// List only as many levels as fit, so that the model sees the shape of the whole tree.
	var best []string
	for depth := 1; ; depth++ {
		entries := folded(names, depth)
		if len(entries) > maxFiles {
			if len(best) <= 1 {
				best = entries[:maxFiles]
			}
			break
		}
		best = entries
	}
	const more = "%s\n(%d files in all; give a folder or a glob for the rest)"
	return fmt.Sprintf(more, strings.Join(best, "\n"), len(names)), nil
}

// folded returns the sorted names, with all files below each folder at the given depth folded into one entry.
func folded(names []string, depth int) (entries []string) {
	last, count := "", 0
	for _, name := range names {
		parts := strings.SplitAfterN(name, "/", depth+1)
		if len(parts) <= depth {
			entries, last = append(entries, name), ""
			continue
		}
		if dir := strings.Join(parts[:depth], ""); dir != last {
			entries, last, count = append(entries, ""), dir, 0
		}
		count++
		entries[len(entries)-1] = fmt.Sprintf("%s (%d files)", last, count)
	}
	return entries
}

func search(_ context.Context, b *Box, a args) (string, error) {
	pattern, err := regexp.Compile(a.text("pattern"))
	if err != nil {
		return "", Failure(err.Error())
	}
	matches, err := b.draft.Search(pattern, a.text("path"), a.text("glob"), maxMatches+1)
	if err != nil || len(matches) == 0 {
		return "No matches.", err
	}
	var out strings.Builder
	for _, m := range matches[:min(len(matches), maxMatches)] {
		fmt.Fprintf(&out, "%s:%d: %s\n", m.Path, m.Start, clip(m.Text, maxHitChars))
	}
	if len(matches) > maxMatches {
		out.WriteString("(more matches follow; narrow the pattern or the path)\n")
	}
	return out.String(), nil
}

// Show formats lines start to end of a page for a model; 0 stands for the page's own start or end.
func Show(page *zones.Page, start, end int) string {
	if len(page.Rows) == 0 {
		return Heading(page)
	}
	total := page.Rows[len(page.Rows)-1].End
	if end == 0 {
		end = total
	}
	if start > min(end, total) {
		return fmt.Sprintf("%s has lines 1-%d, and none of them is in that range.", page.Path, total)
	}
	var out strings.Builder
	out.WriteString(Heading(page) + "\n")
	for _, line := range Legend(page) {
		out.WriteString(line + "\n")
	}
	rows := 0
	for _, row := range page.Rows {
		if row.End < start || row.Start > end {
			continue
		}
		if rows++; rows > maxRows || out.Len() > maxPageBytes {
			fmt.Fprintf(&out, "(read on with start_line %d)\n", row.Start)
			break
		}
		fmt.Fprint(&out, row.Start)
		switch {
		case row.Level.Concealed():
			fmt.Fprintf(&out, "-%d\t%s\n", row.End, row.Text)
			continue
		case row.Level > zones.Explain:
			fmt.Fprintf(&out, " [%s]", row.Level)
		}
		fmt.Fprintf(&out, "\t%s\n", clip(row.Text, maxRowChars))
	}
	return out.String()
}

var editingTools = []tool{{
	name: "edit_file",
	description: "Replace a piece of a file. " +
		"old_string must match exactly, indentation included, and only once unless replace_all is set.",
	params: []param{pathParam,
		{"old_string", "string", "The text to replace, without line numbers.", true},
		{"new_string", "string", "The text to put in its place.", true},
		{"replace_all", "boolean", "Replace every occurrence.", false}},
	run: func(_ context.Context, b *Box, a args) (string, error) {
		if err := checkClips(a.text("old_string"), a.text("new_string")); err != nil {
			return "", err
		}
		n, err := b.draft.Edit(a.text("path"), a.text("old_string"), a.text("new_string"), a.flag("replace_all"))
		if n > 1 {
			return b.checked(fmt.Sprintf("Edited in %d places.", n), a.text("path"), err)
		}
		return b.checked("Edited.", a.text("path"), err)
	},
}, {
	name:        "write_file",
	description: "Create a file, or replace all of one. Keep each marker and each locked line exactly as it is.",
	params:      []param{pathParam, {"content", "string", "The whole text.", true}},
	run: func(_ context.Context, b *Box, a args) (string, error) {
		page, err := b.draft.Read(a.text("path"))
		if err != nil {
			page = &zones.Page{} // The file is new, or Write will fail in the same way.
		}
		content, err := rewritten(page, a.text("content"))
		if err != nil {
			return "", err
		}
		return b.checked("Written.", a.text("path"), b.draft.Write(a.text("path"), content))
	},
}, {
	name:        "delete_file",
	description: "Delete a file that has no locked lines.",
	params:      []param{pathParam},
	run: func(_ context.Context, b *Box, a args) (string, error) {
		return "Deleted.", b.draft.Delete(a.text("path"))
	},
}, {
	name:        "rename_file",
	description: "Move a file to a path that is free. Its locks go along.",
	params:      []param{pathParam, {"new_path", "string", "The new path from the project's root.", true}},
	run: func(_ context.Context, b *Box, a args) (string, error) {
		return "Renamed.", b.draft.Rename(a.text("path"), a.text("new_path"))
	},
}}

// checked returns the answer for an edit, with a warning if the file's syntax now seems broken.
func (b *Box) checked(answer, path string, err error) (string, error) {
	if err != nil {
		return "", err
	}
	line, err := b.draft.SyntaxError(path)
	if line > 0 {
		answer += fmt.Sprintf(" The file now seems to have a syntax error at line %d.", line)
	}
	return answer, err
}
