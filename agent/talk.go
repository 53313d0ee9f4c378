package agent

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"cordon/agent/internal/model"
	"cordon/zones"
)

// A Talk is the model's side of a Chat.
type Talk struct {
	*Session

	project *zones.Project
	id      string
	// chosenModel and configStamp are the chat's model and the configuration file's stamp when t was opened.
	chosenModel, configStamp string
	// typed has the user's messages, and masked what the filter made of those when the last turn began.
	typed, masked string
	// notice is for the user at the next turn.
	notice string
}

// A memory is what a later Talk is told of one turn, beside the user's own words. Tool calls and attached files are
// left out, since their text is out of date by then and may be concealed, and calls tie a conversation to one model.
type memory struct {
	Run     string `json:"run"`
	News    string `json:"news,omitempty"`
	Reply   string `json:"reply,omitempty"`
	Stopped bool   `json:"stopped,omitempty"`
	// Typed has all that the model got through the filter: the message, a diagnostic, and answers.
	Typed []string `json:"typed,omitempty"`
}

const reopened = "(This chat was reopened. Your earlier tool calls, their results and attached files are left out, " +
	"so read again what you need.)"

// OpenTalk returns a Talk that goes on from the turns of chat. The model gets its own earlier replies too,
// unless the user has concealed anything since. The user's messages pass the filter again.
func OpenTalk(project *zones.Project, chat Chat) (t *Talk, err error) {
	t = &Talk{project: project, id: chat.ID, chosenModel: chat.Model, configStamp: zones.Stamp(ConfigPath())}
	if t.Session, err = open(project, chat.Model); err != nil {
		return nil, err
	}
	messages := messagesIn(chat.Events)
	if len(messages) == 0 {
		return t, nil
	}
	memories, err := t.memories()
	if err != nil {
		return nil, err
	}
	for _, message := range messages {
		was := memory{Run: message.Run}
		if i := slices.IndexFunc(memories, func(m memory) bool { return m.Run == message.Run }); i >= 0 {
			was = memories[i]
		}
		if err := t.recall(message, was); err != nil {
			return nil, err
		}
	}
	t.author.say(reopened)
	return t, nil
}

// memories returns those that the model may still be told. If that is not all of them, it sets the notice.
func (t *Talk) memories() (memories []memory, err error) {
	saved, withdrawn, err := t.draft.Resume(t.id)
	switch {
	case withdrawn:
		t.notice = "You have concealed something since the last turn, or removed a file that the model has read, " +
			"so it gets your earlier messages but not its own replies."
		return nil, nil
	case err != nil || json.Unmarshal(saved, &memories) != nil:
		t.notice = "The model's side of this chat was not kept, so it gets your earlier messages but not its own replies."
		return nil, nil
	}
	for i, m := range memories {
		for _, typed := range m.Typed {
			// Any reply from here on may repeat what the filter masks now.
			if screened, err := t.Screen(typed, alwaysMask); err != nil || screened.String() != typed {
				t.notice = "Part of what you sent earlier is masked now, so the model does not get its own replies since then."
				return memories[:i], err
			}
		}
	}
	return memories, nil
}

// Follows reports whether t can take the next turn of chat. If not, OpenTalk gives one that can.
func (t *Talk) Follows(chat Chat) bool {
	same := func(e Event, task pastTask) bool { return e.Run == task.Run }
	if t.id != chat.ID || t.chosenModel != chat.Model || t.configStamp != zones.Stamp(ConfigPath()) ||
		!slices.EqualFunc(messagesIn(chat.Events), t.tasks, same) {
		return false
	}
	// A lock on lines that the user has pasted withdraws nothing from the view, unless the model has read their file.
	now, err := t.Screen(t.typed, alwaysMask)
	return err == nil && now.String() == t.masked
}

// Turn is like Session.Run, for the next turn of chat. Its first event is the user's message, and GoBack can return
// to it. The model is told what the user has done with its changes since the last turn.
func (t *Talk) Turn(ctx context.Context, chat Chat, task Task, report func(Event)) (Outcome, error) {
	run := newRunName()
	if err := t.project.Checkpoint(run); err != nil {
		return Outcome{}, err
	}
	if err := t.noteTyped(task); err != nil {
		return Outcome{}, err
	}
	message := Event{Kind: EventUser, Text: task.Text.String(), Run: run, Turn: len(messagesIn(chat.Events)) + 1}
	if message.Path, message.Start = task.Open, task.Cursor; task.Path != "" {
		message.Path, message.Start, message.End = task.Path, task.Start, task.End
	}
	report(message)
	if t.notice != "" {
		report(Event{Kind: EventNotice, Text: t.notice})
		t.notice = ""
	}
	news, err := t.news(chat.Events)
	if err != nil {
		return Outcome{}, err
	}
	outcome, err := t.newRun(ctx, run, task, report).work(news)
	if failure := t.save(); failure != nil {
		report(Event{Kind: EventNotice, Text: "The model's side of this chat could not be kept: " + failure.Error()})
	}
	return outcome, err
}

// noteTyped sets typed and masked, for the earlier tasks and next.
func (t *Talk) noteTyped(next Task) error {
	var texts []string
	for _, task := range t.tasks {
		texts = append(texts, task.Text.String())
	}
	t.typed = strings.Join(append(texts, next.Text.String()), "\n\n")
	masked, err := t.Screen(t.typed, alwaysMask)
	t.masked = masked.String()
	return err
}

func (t *Talk) save() error {
	if t.withdrawn {
		return nil // The view has started afresh and the conversation has yet to, so the view does not cover it.
	}
	var memories []memory
	for _, task := range t.tasks {
		task.Typed = append([]string{task.Text.String(), task.Diagnostic.String()}, task.Typed...)
		slices.Sort(task.Typed)
		task.Typed = slices.Compact(task.Typed)
		memories = append(memories, task.memory)
	}
	data, err := json.Marshal(memories)
	if err != nil {
		return err
	}
	return t.draft.Save(t.id, data)
}

// news tells the model of the decisions that follow the user's last message in events. It names only files that
// the conversation has been sent, so that it starts afresh if one of those is closed.
func (t *Talk) news(events []Event) (string, error) {
	var lines []string
	served := t.draft.Served()
	for _, e := range slices.Backward(events) {
		if e.Kind == EventUser {
			break
		} else if !isDecision(e) {
			continue
		}
		where, err := t.draft.Spelling(e.Path)
		if err != nil {
			return "", err
		}
		if !slices.ContainsFunc(served, func(file zones.Served) bool { return file.Path == where }) {
			where = "a file"
		} else if e.Kind == eventDeclined && e.Start > 0 {
			where += fmt.Sprint(", from line ", e.Start)
		}
		lines = slices.Insert(lines, 0, fmt.Sprintf("- %s: changes of yours to %s\n", e.Kind, where))
	}
	if len(lines) == 0 {
		return "", nil
	}
	return "(Since your last turn, the user has decided on your work:\n" + strings.Join(slices.Compact(lines), "") +
		"What is declined or undone is gone from the files. Do not make it again unless you are asked to.)\n\n", nil
}

// Models asks the author's server for the names of its models.
func Models(ctx context.Context, project *zones.Project) ([]string, error) {
	s, err := Open(project)
	if err != nil {
		return nil, err
	}
	return s.author.client.Names(ctx, model.Request{Run: "set-up"})
}
