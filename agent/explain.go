package agent

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"cordon/agent/internal/journal"
	"cordon/agent/internal/model"
	"cordon/agent/internal/shelf"
	"cordon/agent/internal/tools"
	"cordon/zones"
)

const explainPrompt = "Explain the given lines to a programmer who is new to this code, in one short paragraph: " +
	"what they do, and anything surprising. A marker such as <<ai-hidden:0:5 lines>> is code that you cannot see; " +
	"do not guess at it."

// explainContext is how many lines above and below go with the lines to explain.
const explainContext = 40

// An excerpt is some lines as the model gets them. Its explanation is cached on the shelf under key, a digest of
// those lines, so any change to them makes it stale. The shelf replaces files atomically and needs no lock.
type excerpt struct {
	view        *zones.View
	page        *zones.Page
	start, end  int
	shelf       shelf.Shelf
	key         string
	explanation string
}

func loadExcerpt(project *zones.Project, path string, start, end int) (e excerpt, err error) {
	if e.view, err = View(project); err != nil {
		return e, err
	}
	if e.page, e.start, e.end, err = e.view.Select(path, start, end); err != nil {
		return e, err
	}
	digest := sha256.New()
	for _, row := range e.page.Rows {
		if row.End >= e.start && row.Start <= e.end {
			fmt.Fprintln(digest, row.Text)
		}
	}
	e.key = fmt.Sprintf("%x", digest.Sum(nil))
	e.shelf = shelf.Shelf{Dir: filepath.Join(project.StateDir(), "explanations"), Keep: 1000}
	_, err = e.shelf.Get(e.key, &e.explanation)
	return e, err
}

// allHidden reports whether the lines have nothing that the model may read.
func (e excerpt) allHidden() bool {
	return !slices.ContainsFunc(e.page.Rows, func(row zones.Row) bool {
		return row.End >= e.start && row.Start <= e.end && row.Level != zones.Hidden && strings.TrimSpace(row.Text) != ""
	})
}

// Explanation returns the model's explanation of these very lines if it has given one, else "". It sends nothing.
func Explanation(project *zones.Project, path string, start, end int) (text string, err error) {
	e, err := loadExcerpt(project, path, start, end)
	return e.explanation, err
}

// Explain is like Explanation, but asks the author model if there is no explanation yet.
func Explain(ctx context.Context, project *zones.Project, path string, start, end int) (text string, err error) {
	e, err := loadExcerpt(project, path, start, end)
	if e.explanation != "" || err != nil {
		return e.explanation, err
	}
	if e.allHidden() {
		return "", errors.New("nothing was sent: all of these lines are hidden from the model")
	}
	author, err := Author()
	if err != nil {
		return "", err
	}
	question := fmt.Sprintf("Explain lines %d-%d of ", e.start, e.end)
	question += tools.Show(e.page, e.start-explainContext, e.end+explainContext)
	request := requestOn(e.view, "explanations")
	request.About = journal.About{Purpose: journal.ForExplanation,
		Task: fmt.Sprintf("%s:%d-%d", e.page.Path, e.start, e.end)}
	request.System, request.Messages = explainPrompt, []model.Message{{Role: model.User, Text: question}}
	reply, err := model.New(author, openDoor(project, openJournal(project))).Send(ctx, request, model.Events{})
	if err != nil {
		return "", err
	}
	if text = strings.TrimSpace(reply.Message.Text); text == "" {
		return "", errors.New("the model gave no explanation; ask again")
	}
	return text, e.shelf.Put(e.key, text)
}
