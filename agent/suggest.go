package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"cordon/agent/internal/config"
	"cordon/agent/internal/model"
	"cordon/agent/internal/outbound"
	"cordon/zones"
)

const (
	// How many bytes of the view go with a suggestion, on either side of the cursor.
	bytesBefore, bytesAfter = 6000, 2000
	suggestionTokens        = 128
	keptSuggestions         = 64
	cursor                  = "<|cursor|>"
)

const suggestionPrompt = "You complete code. Reply with only the text to insert at " + cursor +
	": at most a few lines, with no explanation and no fence, repeating nothing that is before or after it. Reply with nothing if nothing is needed. " +
	"A marker such as <<ai-hidden:0:5 lines>> is code that you cannot see, and a token such as masked_3f9a1c0b is a private value; never write either."

// An Off error says why there is no suggestion here. No request was made.
type Off struct{ error }

// A Suggester makes inline suggestions for one project. It is safe for concurrent use.
type Suggester struct {
	project *zones.Project

	mu       sync.Mutex
	settings config.Model
	api      string
	client   *model.Client
	// apis are the ways to ask that the server has not turned down, best first.
	apis   []string
	recent []suggestion
}

type suggestion struct{ path, before, after, text string }

// NewSuggester returns the suggester of project. It reads the configuration at each use.
func NewSuggester(project *zones.Project) *Suggester { return &Suggester{project: project} }

// Available returns nil if a suggestion could be asked for at a position, and
// else an Off. It sends nothing. Line and column count from 0, the column in bytes.
func (s *Suggester) Available(path string, line, column int) error {
	_, _, err := s.spot(path, line, column)
	return err
}

func (s *Suggester) spot(path string, line, column int) (*zones.View, *zones.Spot, error) {
	settings, err := config.Load()
	if err == nil && settings.Suggestions.Enabled != nil && !*settings.Suggestions.Enabled {
		err = errors.New("the configuration turns them off")
	}
	if err = cmp.Or(err, settings.Suggestions.Check()); err != nil {
		return nil, nil, Off{err}
	}
	s.configure(settings.Suggestions)
	view, err := s.project.View(settings.Words)
	if err != nil {
		return nil, nil, Off{err}
	}
	spot, err := view.Spot(path, line, column)
	if err != nil {
		return nil, nil, Off{err}
	}
	return view, spot, nil
}

func (s *Suggester) configure(settings config.Suggestions) {
	s.mu.Lock()
	defer s.mu.Unlock()
	settings.MaxTokens = cmp.Or(settings.MaxTokens, suggestionTokens)
	if s.settings == settings.Model && s.api == settings.API {
		return
	}
	s.settings, s.api, s.apis, s.recent = settings.Model, settings.API, []string{settings.API}, nil
	if s.api == config.Auto {
		s.apis = []string{config.Infill, config.Completions, config.Chat}
	}
	s.client = model.New(settings.Model, outbound.New(openJournal(s.project.StateDir())))
}

// Suggest returns the text to insert at a position, as for Available, or "". It has passed the guard.
func (s *Suggester) Suggest(ctx context.Context, path string, line, column int) (string, error) {
	view, spot, err := s.spot(path, line, column)
	if err != nil {
		return "", err
	}
	now := suggestion{path: spot.Path, before: spot.Before, after: spot.After}
	if text, ok := s.recall(now); ok {
		return spot.Admit(text), nil
	}
	if now.text, err = s.ask(ctx, requestOn(view, "suggestions"), now); errors.Is(err, errWithdrawn) {
		return "", nil
	} else if err != nil {
		return "", err
	}
	s.mu.Lock()
	s.recent = append(s.recent[max(0, len(s.recent)-keptSuggestions+1):], now)
	s.mu.Unlock()
	return spot.Admit(now.text), nil
}

// recall returns an earlier suggestion for the same view, or its rest if the user has typed its start.
func (s *Suggester) recall(now suggestion) (string, bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, old := range slices.Backward(s.recent) {
		typed, continued := strings.CutPrefix(now.before, old.before)
		rest, matches := strings.CutPrefix(old.text, typed)
		if old.path == now.path && old.after == now.after && continued && matches && (rest != "" || typed == "") {
			return rest, true
		}
	}
	return "", false
}

func (s *Suggester) ask(ctx context.Context, request model.Request, at suggestion) (string, error) {
	before := strings.ToValidUTF8(at.before[max(0, len(at.before)-bytesBefore):], "")
	after := strings.ToValidUTF8(at.after[:min(len(at.after), bytesAfter)], "")
	s.mu.Lock()
	client, apis := s.client, s.apis
	s.mu.Unlock()
	for ; apis[0] != config.Chat; apis = apis[1:] {
		text, err := client.Fill(ctx, apis[0], before, after, request)
		if !errors.Is(err, model.ErrNoFill) || len(apis) == 1 {
			return strings.TrimRight(text, " \t\n"), err
		}
		s.mu.Lock()
		if s.client == client {
			s.apis = apis[1:]
		}
		s.mu.Unlock()
	}
	request.System = suggestionPrompt
	request.Messages = []model.Message{{Role: model.User, Text: fmt.Sprintf("%s:\n%s%s%s", at.path, before, cursor, after)}}
	reply, err := client.Send(ctx, request, model.Events{})
	return insertion(reply, before), err
}

// insertion takes the text to insert out of a chat model's reply, which may come fenced or repeat the start of the line.
func insertion(reply model.Reply, before string) string {
	text := strings.ReplaceAll(reply.Message.Text, cursor, "")
	if fenced, ok := strings.CutPrefix(strings.TrimSpace(text), "```"); ok {
		_, text, _ = strings.Cut(fenced, "\n")
		text, _, _ = strings.Cut(text, "```")
	}
	if end := strings.LastIndex(text, "\n"); reply.Truncated && end > 0 {
		text = text[:end]
	}
	line := before[strings.LastIndex(before, "\n")+1:]
	for _, start := range []string{line, strings.TrimLeft(line, " \t")} {
		if rest, repeated := strings.CutPrefix(text, start); repeated && start != "" {
			text = rest
			break
		}
	}
	return strings.TrimRight(text, " \t\n")
}
