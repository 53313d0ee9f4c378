package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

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
	// suggestionTime is how long the model has for one suggestion.
	suggestionTime = 30 * time.Second
	// After a failure the model is left alone for firstRest, and twice as long after each further one.
	firstRest, longestRest = 5 * time.Second, 2 * time.Minute
)

const suggestionPrompt = "You complete code. Reply with only the text to insert at " + cursor +
	": at most a few lines, with no explanation and no fence, repeating nothing that is before or after it. Reply with nothing if nothing is needed. " +
	"A marker such as <<ai-hidden:0:5 lines>> is code that you cannot see, and a token such as masked_3f9a1c0b is a private value; never write either."

// An Off error says why there is no suggestion here. No request was made.
type Off struct{ error }

func (o Off) Unwrap() error { return o.error }

// ErrFailing is in the error of a suggestion that the model failed to give, and in the Off of the rest that follows.
var ErrFailing = errors.New("the model is failing")

// quoting are the files that tools fill with lines of other files, such as a commit message with its diff.
var quoting = []string{"*.diff", "*.patch", "*.rej", "*.orig", "*_EDITMSG", "*_MSG", "git-rebase-todo", "*.jjdescription"}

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
	// failure holds until restEnds.
	failure  error
	rest     time.Duration
	restEnds time.Time
}

// A suggestion has the text around the cursor that the model got. The cursor was at offset in the view.
type suggestion struct {
	path, before, after, text string
	offset                    int
}

func suggestionAt(spot *zones.Spot) suggestion {
	return suggestion{path: spot.Path, offset: len(spot.Before),
		before: strings.Clone(spot.Before[max(0, len(spot.Before)-bytesBefore):]),
		after:  strings.Clone(spot.After[:min(len(spot.After), bytesAfter)])}
}

// NewSuggester returns the suggester of project. It reads the configuration at each use.
func NewSuggester(project *zones.Project) *Suggester { return &Suggester{project: project} }

// Available returns nil if a suggestion could be asked for at a position, and
// else an Off. It sends nothing. Line and column count from 0, the column in bytes.
func (s *Suggester) Available(path string, line, column int) error {
	_, _, err := s.spot(path, line, column)
	return err
}

// Ready is Available for no position.
func (s *Suggester) Ready() error {
	_, err := s.ready()
	return err
}

func (s *Suggester) ready() (words []string, err error) {
	settings, err := config.Load()
	if err == nil && settings.Suggestions.Enabled != nil && !*settings.Suggestions.Enabled {
		err = errors.New("the configuration turns them off")
	}
	if err = cmp.Or(err, settings.Suggestions.Check()); err != nil {
		return nil, Off{err}
	}
	s.configure(settings.Suggestions)
	s.mu.Lock()
	defer s.mu.Unlock()
	if time.Now().Before(s.restEnds) {
		return nil, Off{s.failure}
	}
	return settings.Words, nil
}

func (s *Suggester) spot(path string, line, column int) (*zones.View, *zones.Spot, error) {
	words, err := s.ready()
	if err != nil {
		return nil, nil, err
	}
	for _, pattern := range quoting {
		if matches, _ := filepath.Match(pattern, filepath.Base(path)); matches {
			return nil, nil, Off{errors.New("a diff or a commit message may quote concealed lines")}
		}
	}
	view, err := s.project.View(words)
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
	s.rest, s.restEnds = 0, time.Time{}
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
	now := suggestionAt(spot)
	if text, ok := s.recall(now, spot.Before); ok {
		return spot.Admit(text), nil
	}
	spot.Prepare()
	limited, cancel := context.WithTimeout(ctx, suggestionTime)
	defer cancel()
	switch now.text, err = s.ask(limited, requestOn(view, "suggestions"), now); {
	case err == nil:
	case errors.Is(err, errWithdrawn) || ctx.Err() != nil:
		return "", ctx.Err()
	case limited.Err() != nil:
		return "", s.fail(fmt.Errorf("it gave no answer in %v", suggestionTime))
	default:
		return "", s.fail(err)
	}
	s.mu.Lock()
	s.rest = 0
	s.recent = append(s.recent[max(0, len(s.recent)-keptSuggestions+1):], now)
	s.mu.Unlock()
	return spot.Admit(now.text), nil
}

// fail starts a rest.
func (s *Suggester) fail(cause error) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.rest = min(max(2*s.rest, firstRest), longestRest)
	s.failure, s.restEnds = fmt.Errorf("%w: %w", ErrFailing, cause), time.Now().Add(s.rest)
	return s.failure
}

// recall returns an earlier suggestion for the same view, or its rest if the user has typed its start.
func (s *Suggester) recall(now suggestion, before string) (string, bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, old := range slices.Backward(s.recent) {
		typed, continued := strings.CutPrefix(before[min(len(before), old.offset-len(old.before)):], old.before)
		rest, matches := strings.CutPrefix(old.text, typed)
		if old.path == now.path && old.after == now.after && continued && matches && (rest != "" || typed == "") {
			return rest, true
		}
	}
	return "", false
}

func (s *Suggester) ask(ctx context.Context, request model.Request, at suggestion) (string, error) {
	before, after := strings.ToValidUTF8(at.before, ""), strings.ToValidUTF8(at.after, "")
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
