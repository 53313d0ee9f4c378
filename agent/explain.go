package agent

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"cordon/agent/internal/config"
	"cordon/agent/internal/model"
	"cordon/agent/internal/outbound"
	"cordon/agent/internal/shelf"
	"cordon/agent/internal/tools"
	"cordon/zones"
)

const explainPrompt = "Explain the given lines to a programmer who is new to this code, in one short paragraph: what they do, and anything surprising. " +
	"A marker such as <<ai-hidden:0:5 lines>> is code that you cannot see; do not guess at it."

// explainContext is how many lines above and below go with the lines to explain.
const explainContext = 40

// An excerpt is some lines as the model gets them. Its explanation is kept under their digest.
type excerpt struct {
	view       *zones.View
	page       *zones.Page
	start, end int
	shelf      shelf.Shelf
	key        string
}

func newExcerpt(project *zones.Project, path string, start, end int) (e excerpt, err error) {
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
	return e, nil
}

// Explanation returns the model's explanation of these very lines if it has given one, else "". It sends nothing.
func Explanation(project *zones.Project, path string, start, end int) (text string, err error) {
	e, err := newExcerpt(project, path, start, end)
	if err == nil {
		_, err = e.shelf.Get(e.key, &text)
	}
	return text, err
}

// Explain is Explanation, but asks the author model if need be.
func Explain(ctx context.Context, project *zones.Project, path string, start, end int) (text string, err error) {
	e, err := newExcerpt(project, path, start, end)
	if err != nil {
		return "", err
	}
	if found, err := e.shelf.Get(e.key, &text); found || err != nil {
		return text, err
	}
	settings, err := config.Load()
	if err = cmp.Or(err, settings.Author.Check()); err != nil {
		return "", err
	}
	request := requestOn(e.view, "explanations")
	request.System = explainPrompt
	request.Messages = []model.Message{{Role: model.User,
		Text: fmt.Sprintf("Explain lines %d-%d of %s", e.start, e.end, tools.Show(e.page, e.start-explainContext, e.end+explainContext))}}
	reply, err := model.New(settings.Author, outbound.New(openJournal(project.StateDir()))).Send(ctx, request, model.Events{})
	if err != nil {
		return "", err
	}
	if text = strings.TrimSpace(reply.Message.Text); text == "" {
		return "", errors.New("the model gave no explanation; ask again")
	}
	return text, e.shelf.Put(e.key, text)
}
