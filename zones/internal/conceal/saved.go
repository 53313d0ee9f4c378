package conceal

import (
	"encoding/json"
	"maps"
	"path/filepath"

	"cordon/zones/internal/policy"
	"cordon/zones/internal/secrets"
	"cordon/zones/internal/tree"
)

// keptConversations is how many saved conversations a project keeps.
const keptConversations = 100

// A savedConversation is what a model has been sent and has said, together with the sentLog that covers it.
type savedConversation struct {
	Said json.RawMessage `json:"said"`
	// Locks are those at the time of saving. The log knows only of files, and the model may repeat what the user typed.
	Locks    []string                `json:"locks"`
	Rules    []tree.Held             `json:"rules"`
	Listed   policy.Policy           `json:"listed"`
	Allowed  []string                `json:"allowed"`
	Files    map[string]*sentFile    `json:"files"`
	Words    map[string]secrets.Mask `json:"words"`
	Mirrored *Mirrored               `json:"mirrored"`
}

func (c *Conversation) stateName(name string) string {
	return c.Concealer.Project.StateName(filepath.Join("conversations", filepath.Base(name)+".json"))
}

// Save keeps said under name. It may hold anything that the conversation has been sent since it last started afresh.
func (c *Conversation) Save(name string, said json.RawMessage) error {
	r, err := c.Reader(false)
	if err != nil {
		return err
	}
	log, folder := &c.sent, c.Concealer.Project.State
	log.mu.Lock()
	saved := savedConversation{said, Locks(r.snapshot), log.rules, log.listed, log.allowed, log.files, log.words,
		log.mirrored}
	writes := folder.PutAmong(c.stateName(name), saved, keptConversations)
	log.mu.Unlock()
	return folder.Save(writes...)
}

// Resume makes a new conversation go on from the one that was saved under name, and returns what was saved, or nil.
// If the user has concealed, closed or listed anything since, it returns nil and sets withdrawn.
func (c *Conversation) Resume(name string) (said json.RawMessage, withdrawn bool, err error) {
	var saved savedConversation
	if err := c.Concealer.Project.State.Load(c.stateName(name), &saved); err != nil || saved.Said == nil {
		return nil, false, err
	}
	r, err := c.Renderer()
	if err != nil {
		return nil, false, err
	}
	if gained(saved.Locks, Locks(r.Snapshot)) {
		return nil, true, nil
	}
	log := &c.sent
	log.mu.Lock()
	log.begun, log.rules, log.listed, log.allowed = true, saved.Rules, saved.Listed, saved.Allowed
	log.files, log.mirrored = saved.Files, saved.Mirrored
	maps.Copy(log.words, saved.Words)
	log.mu.Unlock()
	if withdrawn, err = c.Withdrawn(); withdrawn || err != nil {
		return nil, withdrawn, err
	}
	return saved.Said, false, nil
}
