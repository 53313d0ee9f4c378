package agent

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"cordon/agent/internal/shelf"
	"cordon/zones"
	"cordon/zones/display"
)

// A Chat is a conversation as the user saw it. It is kept to be shown again. What a model is told of it
// later is kept apart, with the locks under which that was sent; see OpenTalk.
type Chat struct {
	ID    string    `json:"id"`
	Title string    `json:"title"`
	Time  time.Time `json:"time"`
	// Model, if it is set, is the name of the model that answers in place of the author, on the same server.
	Model string `json:"model,omitempty"`
	// Decided is the time of the last of the user's decisions that Events has.
	Decided time.Time `json:"decided,omitzero"`
	Events  []Event   `json:"events,omitempty"`
}

// EventUser is the kind of an event in a Chat that holds a message of the user's, as it was sent. It opens a turn.
const EventUser = "user"

// These kinds of event say what the user did with a turn's changes to a file. They are the kinds of zones.Decision.
const eventApplied, eventDeclined, eventUndone = "applied", "declined", "undone"

func isDecision(e Event) bool {
	return e.Kind == eventApplied || e.Kind == eventDeclined || e.Kind == eventUndone
}

// ErrNoChat says that no chat was saved under an ID.
var ErrNoChat = errors.New("there is no chat")

func chatShelf(project *zones.Project) shelf.Shelf {
	return shelf.Shelf{Dir: filepath.Join(project.StateDir(), "chats"), Keep: 100}
}

// SaveChat keeps chat among the project's last 100.
func SaveChat(project *zones.Project, chat Chat) error { return chatShelf(project).Put(chat.ID, chat) }

// LoadChat returns a chat that was saved, with an event for each decision on its changes that the user has made since.
func LoadChat(project *zones.Project, id string) (chat Chat, err error) {
	if found, err := chatShelf(project).Get(id, &chat); !found {
		return chat, cmp.Or(err, fmt.Errorf("%w %q", ErrNoChat, id))
	}
	decisions, _ := project.Decisions() // A chat is worth having without them.
	runs, known := runsOf(chat.Events), chat.Decided
	for _, d := range decisions {
		if d.Time.After(known) && slices.Contains(runs, d.Run) {
			chat.Events, chat.Decided = append(chat.Events, eventFor(d)), d.Time
		}
	}
	return chat, nil
}

func eventFor(d zones.Decision) Event {
	verb := map[string]string{eventApplied: "Applied", eventDeclined: "Declined", eventUndone: "Undid"}
	what := "the changes"
	if d.Hunks > 0 {
		what = display.Count(d.Hunks, "hunk")
	}
	text := fmt.Sprintf("%s %s in %s", verb[d.Kind], what, d.Path)
	return Event{Kind: d.Kind, Text: text, Run: d.Run, Path: d.Path, Start: d.Line}
}

// Chats returns the saved chats without their events, the latest first. One that cannot be read is left out.
func Chats(project *zones.Project) []Chat {
	chats, saved := []Chat{}, chatShelf(project)
	for _, id := range saved.Names() {
		var chat Chat
		if found, _ := saved.Get(id, &chat); found {
			chats = append(chats, Chat{ID: chat.ID, Title: chat.Title, Time: chat.Time})
		}
	}
	return chats
}

// messagesIn returns the user's messages among events.
func messagesIn(events []Event) []Event {
	return slices.DeleteFunc(slices.Clone(events), func(e Event) bool { return e.Kind != EventUser })
}

// runsOf returns the run of each turn among events. The turns of an earlier release have none.
func runsOf(events []Event) (runs []string) {
	for _, e := range messagesIn(events) {
		if e.Run != "" {
			runs = append(runs, e.Run)
		}
	}
	return runs
}

// Before returns c as it was before a turn, which counts from 1, and the user's message that opened that turn.
func (c Chat) Before(turn int) (earlier Chat, message Event, err error) {
	turns := 0
	for i, e := range c.Events {
		if e.Kind != EventUser {
			continue
		}
		if turns++; turns == turn {
			c.Events = slices.Clone(c.Events[:i])
			return c, e, nil
		}
	}
	return c, message, fmt.Errorf("this chat has no turn %d; it has %s", turn, display.Count(turns, "turn"))
}

// GoBack returns chat as it was before a turn, and puts the files and the proposal back as they were then.
// If that writes to a file or loses more than that one turn, it first asks the user, and fails with
// zones.ErrCancelled unless they agree. editor is as for zones.Review.Apply.
func GoBack(project *zones.Project, chat Chat, turn int, agrees func(question string) bool, editor zones.Editor) (
	Chat, error) {
	earlier, message, err := chat.Before(turn)
	if err != nil {
		return chat, err
	}
	dropped, kept := chat.Events[len(earlier.Events):], runsOf(earlier.Events)
	rewind, err := project.PlanRewind(kept, append([]string{cmp.Or(message.Run, "unknown")}, runsOf(dropped)...))
	if err != nil {
		return chat, err
	}
	if costs := costsOf(rewind, len(messagesIn(dropped))); costs != "" && !agrees(costs+"Go back?") {
		return chat, zones.ErrCancelled
	}
	if err := rewind.Do(editor); err != nil {
		return chat, err
	}
	for _, e := range dropped {
		// What the user has done with the changes of earlier turns may still hold.
		if isDecision(e) && slices.Contains(kept, e.Run) && (e.Kind == eventUndone || !rewind.Exact) {
			earlier.Events = append(earlier.Events, e)
		}
	}
	if turn == 1 {
		earlier.Title = ""
	}
	return earlier, SaveChat(project, earlier)
}

// costsOf returns the sentences that the user must read before a rewind that drops some turns, or "".
func costsOf(rewind *zones.Rewind, turns int) (costs string) {
	if turns > 1 {
		costs = fmt.Sprintf("This drops the last %d turns of the chat, with their changes. ", turns)
	}
	if len(rewind.Files) > 0 {
		costs += "What was applied since is undone in " + display.Short(strings.Join(rewind.Files, ", "), 300) + ". "
	}
	if !rewind.Exact {
		costs += "The proposal cannot be put back exactly, since that turn is too old, or the locks or another " +
			"task's changes have changed since. Earlier changes that it rewrote do not come back. "
	}
	return costs
}
