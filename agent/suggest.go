package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"cordon/agent/internal/config"
	"cordon/agent/internal/journal"
	"cordon/agent/internal/model"
	"cordon/zones"
)

const (
	// These are how many bytes of the view a request holds on either side of the cursor.
	bytesBefore, bytesAfter = 6000, 2000
	// A suggestion has the first of these many tokens, or the second once the model has turned out to think.
	suggestionTokens, thinkingTokens = 128, 2048
	keptSuggestions                  = 64
	cursor                           = "<|cursor|>"
	// suggestionTime is how long the model has for one suggestion.
	suggestionTime = 30 * time.Second
	// After a failure no request is made for firstPause, and for twice as long after each further failure.
	firstPause, longestPause = 5 * time.Second, 2 * time.Minute
)

const suggestionPrompt = "You complete code. Reply with only the text to insert at " + cursor + ": at most a few " +
	"lines, with no explanation and no fence, repeating nothing that is before or after it. Reply with nothing if " +
	"nothing is needed. A marker such as <<ai-hidden:0:5 lines>> is code that you cannot see, and a token such as " +
	"masked_3f9a1c0b is a private value; never write either."

// An Off error says why there is no suggestion here. No request was made.
type Off struct{ error }

func (o Off) Unwrap() error { return o.error }

// ErrFailing is wrapped by the error of a failed suggestion, and by the Off errors during the pause after it.
var ErrFailing = errors.New("the model is failing")

// quoting matches the files that tools fill with lines of other files, such as a commit message with its diff.
var quoting = strings.Fields("*.diff *.patch *.rej *.orig *_EDITMSG *_MSG git-rebase-todo *.jjdescription")

// A Suggester makes inline suggestions for one project. It is safe for concurrent use.
type Suggester struct {
	project *zones.Project

	// mu guards the fields below, which are all reset when the settings change.
	mu       sync.Mutex
	settings config.Suggestions
	// client asks with the settings in asked, which have Cordon's defaults filled in.
	client *model.Client
	asked  config.Model
	// apis are the ways to ask that the server has not turned down, best first.
	apis []string
	// recent caches the last suggestions. One is reused only while the view around its cursor is the same.
	recent []suggestion
	// failure is returned in place of a request until pauseEnds.
	failure   error
	pause     time.Duration
	pauseEnds time.Time
}

// A suggestion is the model's text, with the view before and after the cursor, which was at offset.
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
	if _, _, err := s.spot(path, line, column); err != nil {
		return err
	}
	return s.barred()
}

// barred returns an Off if the project's policy keeps requests from the model.
func (s *Suggester) barred() error {
	s.mu.Lock()
	m := s.settings.Model
	s.mu.Unlock()
	if err := checkProvider(s.project, m); err != nil {
		return Off{err}
	}
	return nil
}

// Host names the server that suggestions would be asked of.
func (s *Suggester) Host() string {
	settings, err := config.Load()
	if u, bad := url.Parse(settings.Suggestions.Endpoint()); cmp.Or(err, bad, settings.Suggestions.Check()) == nil {
		return u.Host
	}
	return "your model"
}

// Ready is like Available, but checks only what does not depend on a position.
func (s *Suggester) Ready() error {
	_, err := s.ready()
	return err
}

func (s *Suggester) ready() (words []string, err error) {
	settings, err := loadFor(s.project)
	if err == nil && settings.Suggestions.Enabled != nil && !*settings.Suggestions.Enabled {
		err = errors.New("the configuration turns them off")
	}
	if err = cmp.Or(err, settings.Suggestions.Check()); err != nil {
		return nil, Off{err}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.configure(settings.Suggestions); time.Now().Before(s.pauseEnds) {
		return nil, Off{s.failure}
	}
	return settings.Words, nil
}

func (s *Suggester) spot(path string, line, column int) (_ *zones.View, spot *zones.Spot, _ error) {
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
	if err == nil {
		spot, err = view.Spot(path, line, column)
	}
	if err != nil {
		return nil, nil, Off{err}
	}
	return view, spot, nil
}

// configure starts afresh if the settings have changed. The caller holds mu.
func (s *Suggester) configure(settings config.Suggestions) {
	if s.settings.Equal(settings.Model) && s.settings.API == settings.API {
		return
	}
	s.settings, s.apis, s.recent = settings, []string{settings.API}, nil
	s.pause, s.pauseEnds = 0, time.Time{}
	if settings.API == config.Auto {
		s.apis = []string{config.Infill, config.Completions, config.Chat}
	}
	s.connect(suggestionTokens, "")
}

// connect makes the client, with these defaults for what the user has not set. The caller holds mu.
func (s *Suggester) connect(tokens int, effort string) {
	s.asked = s.settings.Model
	s.asked.MaxTokens, s.asked.Effort = cmp.Or(s.asked.MaxTokens, tokens), cmp.Or(s.asked.Effort, effort)
	s.client = model.New(s.asked, openDoor(s.project, openJournal(s.project)))
}

// reconnect is connect for a client that has failed. It returns the client to ask next, which may be the same.
func (s *Suggester) reconnect(failed *model.Client, tokens int, effort string) *model.Client {
	s.mu.Lock()
	defer s.mu.Unlock()
	if before := s.asked; s.client == failed {
		if s.connect(tokens, effort); s.asked.Equal(before) {
			s.client = failed
		}
	}
	return s.client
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
	request := requestOn(view, "suggestions")
	request.About = journal.About{Purpose: journal.ForSuggestion, Task: fmt.Sprintf("%s:%d", spot.Path, line+1)}
	switch now.text, err = s.ask(limited, request, now); {
	case err == nil:
	case errors.Is(err, errWithdrawn) || ctx.Err() != nil:
		return "", ctx.Err()
	case limited.Err() != nil:
		return "", s.fail(fmt.Errorf("it gave no answer in %v", suggestionTime))
	default:
		if off := s.barred(); off != nil { // The door has refused, and the model is not at fault.
			return "", off
		}
		return "", s.fail(err)
	}
	s.mu.Lock()
	s.pause = 0
	s.recent = append(s.recent[max(0, len(s.recent)-keptSuggestions+1):], now)
	s.mu.Unlock()
	return spot.Admit(now.text), nil
}

// fail starts a pause, and returns the error to give during it.
func (s *Suggester) fail(cause error) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.pause = min(max(2*s.pause, firstPause), longestPause)
	s.failure, s.pauseEnds = fmt.Errorf("%w: %w", ErrFailing, cause), time.Now().Add(s.pause)
	return s.failure
}

// recall returns a cached suggestion for the same view, less any start of it that the user has since typed.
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
	text := at.path + ":\n" + before + cursor + after
	request.System, request.Messages = suggestionPrompt, []model.Message{{Role: model.User, Text: text}}
	reply, err := client.Send(ctx, request, model.Events{})
	if err == nil && onlyThought(reply) {
		if next := s.reconnect(client, thinkingTokens, "low"); next != client {
			client = next
			reply, err = client.Send(ctx, request, model.Events{})
		}
	}
	if errors.Is(err, model.ErrEffort) {
		if next := s.reconnect(client, thinkingTokens, ""); next != client {
			reply, err = next.Send(ctx, request, model.Events{})
		}
	}
	if err == nil && onlyThought(reply) {
		err = errors.New("it spent all its tokens on thinking; under [suggestions] set reasoning_effort = \"none\", " +
			"raise max_tokens, or name a model that does not think")
	}
	return insertion(reply, before), err
}

// onlyThought reports whether a reply reached its limit before any text.
func onlyThought(reply model.Reply) bool {
	return reply.Truncated && strings.TrimSpace(reply.Message.Text) == ""
}

// insertion extracts the text to insert from a chat reply, which may be fenced or repeat the start of the line.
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
