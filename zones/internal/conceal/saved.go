package conceal

import (
	"encoding/json"
	"maps"
	"path/filepath"

	"cordon/zones/internal/policy"
	"cordon/zones/internal/project"
	"cordon/zones/internal/secrets"
	"cordon/zones/internal/tree"
	"cordon/zones/internal/zone"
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
	// Text can also move under an older lock. Lengths has that of each concealed zone, and Gone has
	// the files that were already missing, or that the proposal moves or deletes.
	Lengths map[string]int `json:"lengths"`
	Gone    []string       `json:"gone"`
}

func (c *Conversation) stateName(name string) string {
	return c.Concealer.Project.StateName(filepath.Join("conversations", filepath.Base(name)+".json"))
}

// Save keeps said under name. It may hold anything that the conversation has been sent since it last started afresh.
func (c *Conversation) Save(name string, said json.RawMessage) error {
	r, err := c.Reader(true)
	if err != nil {
		return err
	}
	log, folder := &c.sent, c.Concealer.Project.State
	log.mu.Lock()
	saved := savedConversation{said, Locks(r.snapshot), log.rules, log.listed, log.allowed, log.files, log.words,
		log.mirrored, zoneLengths(r.snapshot), missing(r.snapshot, log.files)}
	for _, change := range r.Proposal.Files {
		if change.From != change.To {
			saved.Gone = append(saved.Gone, change.From)
		}
	}
	writes := folder.PutAmong(c.stateName(name), saved, keptConversations)
	log.mu.Unlock()
	return folder.Save(writes...)
}

// Resume makes a new conversation go on from the one that was saved under name, and returns what was saved, or nil.
// If the user has concealed, closed or listed anything since, or removed a file that was sent, it returns nil and
// sets withdrawn.
func (c *Conversation) Resume(name string) (said json.RawMessage, withdrawn bool, err error) {
	var saved savedConversation
	if err := c.Concealer.Project.State.Load(c.stateName(name), &saved); err != nil || saved.Said == nil {
		return nil, false, err
	}
	r, err := c.Renderer()
	if err != nil {
		return nil, false, err
	}
	if gained(saved.Locks, Locks(r.Snapshot)) || gained(saved.Gone, missing(r.Snapshot, saved.Files)) {
		return nil, true, nil
	}
	for id, length := range zoneLengths(r.Snapshot) {
		if length > saved.Lengths[id] {
			return nil, true, nil
		}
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

// zoneLengths returns the number of lines of each concealed zone, by its ID. It counts only what markers reveal.
func zoneLengths(s *project.Snapshot) map[string]int {
	lengths := map[string]int{}
	for abs, d := range s.Tracked {
		name, _ := s.Root.Rel(abs)
		if !s.Root.Holds(abs) || !d.Exists() || len(concealedIDs(d.File)) == 0 || s.Verdict(name).Level == zone.Closed {
			continue
		}
		for _, z := range d.Zones {
			if z.Level.Concealed() {
				lengths[z.ID] += z.Span.Len()
			}
		}
	}
	return lengths
}

// missing returns the real names of those of the user's files that were sent, and are no longer there.
func missing(s *project.Snapshot, files map[string]*sentFile) (names []string) {
	for _, f := range files {
		if !f.Created && !s.Project.Document(s.Root.Abs(f.Name)).Exists() {
			names = append(names, f.Name)
		}
	}
	return names
}
