package agent

import (
	"errors"
	"fmt"
	"path/filepath"
	"time"

	"cordon/agent/internal/shelf"
	"cordon/zones"
)

// A Chat is a conversation as the user saw it. It is kept to be shown again;
// a model gets none of it but the user's own messages, through Session.Recall.
type Chat struct {
	ID     string    `json:"id"`
	Title  string    `json:"title"`
	Time   time.Time `json:"time"`
	Events []Event   `json:"events,omitempty"`
}

// EventUser is the kind of an event in a Chat that holds a message of the user's, as it was sent.
const EventUser = "user"

// ErrNoChat says that no chat was saved under an ID.
var ErrNoChat = errors.New("there is no chat")

func chatShelf(project *zones.Project) shelf.Shelf {
	return shelf.Shelf{Dir: filepath.Join(project.StateDir(), "chats"), Keep: 100}
}

// SaveChat keeps chat among the project's last 100.
func SaveChat(project *zones.Project, chat Chat) error { return chatShelf(project).Put(chat.ID, chat) }

// LoadChat returns a chat that was saved.
func LoadChat(project *zones.Project, id string) (chat Chat, err error) {
	found, err := chatShelf(project).Get(id, &chat)
	if err == nil && !found {
		err = fmt.Errorf("%w %q", ErrNoChat, id)
	}
	return chat, err
}

// Chats returns the saved chats without their events, the latest first. One that cannot be read is left out.
func Chats(project *zones.Project) []Chat {
	chats := []Chat{}
	for _, id := range chatShelf(project).Names() {
		if chat, err := LoadChat(project, id); err == nil {
			chat.Events = nil
			chats = append(chats, chat)
		}
	}
	return chats
}
