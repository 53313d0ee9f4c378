package lsp

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"cordon/agent"
	"cordon/zones/display"
)

// saveTime is how long a reply that streams in goes without being saved.
const saveTime = time.Second

var chatID = regexp.MustCompile(`^[A-Za-z0-9_-]{1,64}$`)

// A liveChat keeps the model's side of a chat between its turns. Talk.Follows says whether it is stale.
type liveChat struct {
	id   string
	talk *agent.Talk
}

func (c *invocation) chat() (any, error) {
	c.Show, c.Chat = new(false), cmp.Or(c.Chat, strings.ToLower(rand.Text()))
	instruction := strings.TrimSpace(c.Instruction)
	switch {
	case !chatID.MatchString(c.Chat):
		return nil, errors.New(`a "chat" is up to 64 letters, digits, - and _`)
	case instruction == "" && c.Diagnostic == "" && c.Turn == 0:
		return nil, errors.New(`cordon.chat needs an "instruction"`)
	}
	c.detach()
	history, err := agent.LoadChat(c.Project, c.Chat)
	if err != nil && !errors.Is(err, agent.ErrNoChat) {
		return nil, err
	}
	history.ID, history.Model = c.Chat, cmp.Or(strings.TrimSpace(c.Model), history.Model)
	earlier, replaced := history, agent.Event{}
	if c.Turn != 0 {
		if earlier, replaced, err = history.Before(c.Turn); err != nil {
			return nil, err
		}
	}
	live, err := c.resume(earlier)
	if err != nil {
		return nil, err
	}
	defer c.runs.putChat(live)
	instruction = cmp.Or(instruction, replaced.Text, fixInstruction)
	return c.screenTask(live.talk.Session, instruction, func(task agent.Task) (any, error) {
		c.runs.takeChat(live.id) // A held question resumes here, after the chat was put back.
		c.place(&task, replaced)
		return c.runAndReview(job{
			session: live.talk.Session,
			task:    task,
			record:  func(e agent.Event) { c.record(&history, e) },
			do: func(ctx context.Context, report func(agent.Event)) (_ agent.Outcome, err error) {
				if c.Turn != 0 {
					if history, err = c.rewind(ctx, history); err != nil {
						return agent.Outcome{}, err
					}
				}
				return live.talk.Turn(ctx, history, task, report)
			},
		})
	})
}

// resume returns the model's side of history. Nobody else uses it until the caller passes it to putChat.
func (c *invocation) resume(history agent.Chat) (*liveChat, error) {
	if live := c.runs.takeChat(history.ID); live != nil && live.talk.Follows(history) {
		return live, nil
	}
	talk, err := agent.OpenTalk(c.Project, history)
	return &liveChat{history.ID, talk}, err
}

// place adds to a task where the user is. A message that replaces another is about what that one was about,
// unless it has lines of its own.
func (c *invocation) place(task *agent.Task, replaced agent.Event) {
	name, isFile := c.within(c.path)
	switch {
	case c.Range != nil:
		task.Path = cmp.Or(name, task.Path)
	case replaced.End > 0:
		task.Path, task.Start, task.End = replaced.Path, replaced.Start, replaced.End
	case c.Turn != 0:
		task.Open, task.Cursor = replaced.Path, replaced.Start
	case isFile && c.Position != nil:
		task.Open, task.Cursor = name, int(c.Position.Line)+1
	case isFile:
		task.Open = name
	}
	// The editor may have been opened on one package of a larger project.
	folders := slices.DeleteFunc(c.server.workspaces.allFolders(), func(folder string) bool {
		name, _ := c.within(folder)
		return name == ""
	})
	if isFile {
		folders = slices.DeleteFunc(folders, func(folder string) bool {
			return !strings.HasPrefix(filepath.Join(c.Root(), name), folder+string(filepath.Separator))
		})
	}
	if len(folders) == 1 {
		task.Folder, _ = c.within(folders[0])
	}
}

// within returns a path from the project's root, or "" if it is outside, and whether that is a file.
func (w *workspace) within(path string) (name string, isFile bool) {
	name, err := w.Name(path)
	if path == "" || err != nil { // To Name, an empty path is the root.
		return "", false
	}
	info, err := os.Stat(path)
	return name, err != nil || !info.IsDir()
}

// record adds an event to a chat, and saves the chat often enough that little is lost if the server dies.
func (c *invocation) record(history *agent.Chat, e agent.Event) {
	isPiece := e.Kind == agent.EventText || e.Kind == agent.EventThinking
	if last := len(history.Events) - 1; last >= 0 && isPiece && history.Events[last].Kind == e.Kind {
		history.Events[last].Text += e.Text
	} else {
		history.Events = append(history.Events, e)
	}
	opensOrEnds := e.Kind == agent.EventUser || e.Kind == eventDone || e.Kind == eventError
	if !opensOrEnds && time.Since(history.Time) < saveTime {
		return
	}
	history.Title, history.Time = cmp.Or(history.Title, display.Short(e.Text, 80)), time.Now()
	if err := agent.SaveChat(c.Project, *history); err != nil && opensOrEnds {
		c.editor.warn("this chat could not be saved: " + err.Error())
	}
}

// rewind returns history as it was before the command's turn, and puts the code back as it was then.
func (c *invocation) rewind(ctx context.Context, history agent.Chat) (agent.Chat, error) {
	c.reviews.applying.Lock()
	defer c.reviews.applying.Unlock()
	agrees := func(text string) bool { return c.approves(ctx, text) }
	return agent.GoBack(c.Project, history, c.Turn, agrees, c.editBuffers)
}

// A rewoundChat is the result of cordon.goBack.
type rewoundChat struct {
	agent.Chat
	// Message is the user's message that opened the first turn which is gone.
	Message agent.Event `json:"message"`
	Unsaved []string    `json:"unsaved,omitempty"`
}

func (c *invocation) goBack() (any, error) {
	c.detach()
	if err := c.runs.begin(c.Chat); err != nil {
		return nil, err
	}
	defer c.runs.end()
	history, err := agent.LoadChat(c.Project, c.Chat)
	if err != nil {
		return nil, err
	}
	_, message, _ := history.Before(c.Turn) // rewind has the same error.
	ctx, release := c.runs.jobs.add(c.ctx, "")
	defer release()
	history, err = c.rewind(ctx, history)
	return rewoundChat{history, message, c.unsaved}, err
}

func (c *invocation) listModels() (any, error) {
	c.detach()
	names, err := agent.Models(c.ctx, c.Project)
	return append([]string{}, names...), err
}

// insert proposes code from a reply at the command's range.
func (c *invocation) insert(lines span) (any, error) {
	c.detach()
	if c.runs.state().running {
		return nil, errBusy
	}
	run, err := agent.Insert(c.Project, c.path, lines.start, lines.end, !c.document.isCursor(*c.Range), c.Text)
	if err != nil {
		return nil, err
	}
	c.reviews.reload(c.Project)
	c.reviews.markOwn()
	out := outcome{Run: run}
	out.Review, err = c.offer(out)
	return out, err
}

func listChats(q query) (any, error)    { return agent.Chats(q.workspace.Project), nil }
func loadChat(q query) (any, error)     { return agent.LoadChat(q.workspace.Project, q.Chat) }
func listMentions(q query) (any, error) { return agent.Completions(q.workspace.Project, q.Typed) }
