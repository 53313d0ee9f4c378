package agent

import (
	"regexp"
	"slices"

	"cordon/agent/internal/tools"
	"cordon/zones"
)

// A Remark is something that a model is told about a page, with the first line that it is about.
type Remark = tools.Remark

var (
	maskToken = regexp.MustCompile(`(?i)masked_[0-9a-f]{8}`)
	// tokenRule finds the line of the instructions that says what a token is.
	tokenRule = regexp.MustCompile(`A token such as .*`)
)

// Remarks returns what a model gets with the rows of a page: its name as the model knows it, the Legend,
// and what the instructions say of tokens if it has any.
func Remarks(page *zones.Page) []Remark {
	remarks := append([]Remark{{Text: tools.Heading(page)}}, tools.Remarks(page)...)
	hasToken := func(r Remark) bool { return maskToken.MatchString(r.Text) }
	if maskToken.MatchString(page.Text) || slices.ContainsFunc(remarks, hasToken) {
		remarks = append(remarks, Remark{Text: tokenRule.FindString(locksPrompt)})
	}
	return remarks
}
