package tools

import (
	"fmt"

	"cordon/zones"
)

// Heading is the first line that a model gets of a page.
func Heading(page *zones.Page) string {
	if len(page.Rows) == 0 {
		return page.Path + " is empty."
	}
	return fmt.Sprintf("%s (%d lines)", page.Path, page.Rows[len(page.Rows)-1].End)
}

// A Remark is something that a model is told about a page.
type Remark struct {
	// Line is the first line that it is about, from 1, or 0 if it is about none.
	Line int    `json:"line,omitempty"`
	Text string `json:"text"`
}

// Legend returns the texts of a page's Remarks.
func Legend(page *zones.Page) (lines []string) {
	for _, remark := range Remarks(page) {
		lines = append(lines, remark.Text)
	}
	return lines
}

// Remarks says which visible lines of a page are locked, and gives their notes. A marker needs no remark.
func Remarks(page *zones.Page) (remarks []Remark) {
	const wholeFile = "The whole file is"
	say := func(first int, what string, level zones.Level, note string) {
		line := what + " locked (readonly)."
		switch {
		case level == zones.Confirm:
			line = what + " locked (confirm): the user must approve each change separately."
		case level == zones.Explain && note != "":
			line = what + " free to change."
		case level == zones.Interface && what == wholeFile:
			line = what + " locked (interface): you get its imports and signatures, and cannot change it."
		case level != zones.ReadOnly:
			return
		}
		if note != "" {
			line += " Note: " + note
		}
		remarks = append(remarks, Remark{first, line})
	}
	say(1, wholeFile, page.Level, page.Note)
	for _, r := range page.Regions {
		say(r.Start, fmt.Sprintf("Lines %d-%d are", r.Start, r.End), r.Level, r.Note)
	}
	if page.Notebook {
		remarks = append(remarks, Remark{Text: `This notebook is shown, and edited, as cells. ` +
			`A line "# %%" starts a cell of code, and "# %% [markdown]" one of text, whose lines start with "# ". ` +
			`A line "# %% [output]" has what the cell above last put out; edits neither need it nor change it. ` +
			"Commands see the notebook as JSON."})
	}
	if page.Legacy {
		remarks = append(remarks, Remark{Text: "The file is not UTF-8. " +
			"An escape such as ⟦e9⟧ stands for one byte of its code page, and is saved as that byte."})
	}
	return remarks
}
